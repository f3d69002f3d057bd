"""From a table to the complete rows, classes and terms that inference uses."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from softmax_core import MAX_HESSIAN_SIDE
from softmax_lab.errors import InputError
from softmax_lab.schema import Kind, as_categories, as_dates, as_numbers, column_named, labels, match, profile
from softmax_lab.tables import Column, Table
from softmax_lab.wording import counted, listed, quoted, some

MOST_LEVELS = 50  # of a category that nobody asked for
MOST_WORK = 1e11  # rows × the Hessian's side², a few seconds of arithmetic
MOST_CELLS = 5e7
YEAR = 365.2425 * 86400
_UNUSABLE = {Kind.TEXT: "free text", Kind.IDENTIFIER: "an identifier", Kind.CONSTANT: "constant"}


class TooLarge(InputError):
    """The Hessian would be too large. `fewer` are some columns that would fit."""

    def __init__(self, message: str, fewer: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.fewer = tuple(fewer)


@dataclass(frozen=True)
class Term:
    """The intercept, a number column, or one level of a category against its baseline."""

    column: str | None = None
    level: str | None = None
    baseline: str | None = None
    spread: float = 1.0  # a number's standard deviation
    unit: str = ""

    @property
    def name(self) -> str:
        if self.column is None:
            return "Intercept"
        return self.column if self.level is None else f"{self.column}={self.level}"

    @property
    def label(self) -> str:
        """What an odds ratio in a plot or a paper's table is of."""
        if self.level is not None:
            return f"{self.column}: {self.level} vs {self.baseline}"
        return self.name if self.change == "1" else f"{self.name} (per {self.change})"

    @property
    def change(self) -> str:
        """The step in words, such as '10 kg' or '1 year'."""
        unit = self.unit[:-1] if self.step == 1 and self.unit in ("days", "weeks", "months", "years") else self.unit
        return f"{self.step:,.10g} {unit}".rstrip()

    @property
    def step(self) -> float:
        """The change that sentences and plots speak of: one unit, unless that is far from the column's own scale."""
        return 1.0 if 0.3 <= self.spread < 100 else 10.0 ** math.floor(math.log10(self.spread))


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    values: np.ndarray  # (rows,) numbers, or indices into levels; NaN where missing
    levels: tuple[str, ...] = ()
    unit: str = ""

    @property
    def width(self) -> int:
        return len(self.levels) - 1 if self.levels else 1

    def by_class(self, y: np.ndarray) -> np.ndarray:
        """A category's rows in each level and class, (levels, k)."""
        k = y.max() + 1
        return np.bincount(self.values * k + y, minlength=len(self.levels) * k).reshape(-1, k)

    def take(self, rows: np.ndarray) -> "Variable":
        """Levels that are in none of `rows` go."""
        if not self.levels:
            return Variable(self.name, self.values[rows], unit=self.unit)
        present, codes = np.unique(self.values[rows].astype(int), return_inverse=True)
        return Variable(self.name, codes, tuple(self.levels[level] for level in present))


@dataclass(frozen=True, eq=False)
class Design:
    target: str
    classes: tuple[str, ...]
    y: np.ndarray
    variables: tuple[Variable, ...]
    terms: tuple[Term, ...]  # one for each column of X
    X: np.ndarray  # in original units, with no column of ones
    left_out: int
    notices: tuple[str, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)


def usable_columns(table: Table, target: str, kinds: Mapping[str, Kind] | None = None) -> dict[str, Kind]:
    """The columns that can have coefficients: numbers, categories and dates."""
    target = column_named(table, target).name
    return {name: kind for name, kind in _kinds(table, kinds).items() if name != target and kind not in _UNUSABLE}


def default_columns(table: Table, target: str, kinds: Mapping[str, Kind] | None = None) -> list[str]:
    """The usable columns, less those that would cost most of the rows or bring a crowd of thin levels."""
    return [name for name, kind in usable_columns(table, target, kinds).items() if not _drawback(table, name, kind)]


def find_level(name: str, levels: Sequence[str], noun: str, column: str) -> int:
    """Where a class or level that someone typed lies among `levels`."""
    if (index := int(match(Column.of("", [name]), levels)[0])) < 0:
        raise InputError(
            f"{quoted(column)} has no {noun} {quoted(name)} in the rows used. Choose from {some(levels, 30)}."
        )
    return index


def build(
    table: Table,
    target: str,
    columns: Sequence[str] | None = None,
    kinds: Mapping[str, Kind] | None = None,
    baselines: Mapping[str, str] | None = None,
    ignore: Sequence[str] = (),
) -> Design:
    target = column_named(table, target).name
    labelled = labels(table, target)
    baselines = {column_named(table, name).name: level for name, level in (baselines or {}).items()}
    ignored = {column_named(table, name).name for name in ignore} if columns is None else set()
    known = {name: kind for name, kind in _kinds(table, kinds).items() if name not in ignored}
    chosen, notices = _choose(table, target, columns, known, baselines)
    # A column takes one term at least, so a table of pixels is refused before any of it is gathered.
    if len(labelled.classes) * (len(chosen) + 1) > MAX_HESSIAN_SIDE:
        _check_size(table, dict.fromkeys(chosen, 1), len(table), len(labelled.classes))
    variables = [_read(table[name], kind) for name, kind in chosen.items()]
    rows, missing = _complete(variables, labelled.y >= 0)
    outcome = Variable(target, labelled.y, labelled.classes).take(rows)
    if len(outcome.levels) < 2:
        raise InputError(f"{missing} That leaves fewer than two classes. Leave out the emptiest columns.")
    notices += [missing] if missing else []
    if lost := [name for name in labelled.classes if name not in outcome.levels]:
        notices.append(f"No complete row is of class {some(lost)}, so the table says nothing about it.")

    variables = [variable.take(rows) for variable in variables]
    if constant := [variable.name for variable in variables if not np.ptp(variable.values)]:
        notices.append(f"Left out, being constant in the rows used: {some(constant)}.")
    if not (variables := [variable for variable in variables if variable.name not in constant]):
        raise InputError(" ".join(["There is no column of numbers, categories or dates to estimate from.", *notices]))
    _check_size(table, {v.name: v.width for v in variables}, len(outcome.values), len(outcome.levels))
    terms, features = zip(
        *(pair for v in variables for pair in _expand(v, baselines.get(v.name), outcome.values)), strict=True
    )
    X, left_out = np.array(features, float).T, len(table) - len(outcome.values)
    return Design(target, outcome.levels, outcome.values, tuple(variables), terms, X, left_out, tuple(notices))


def _kinds(table: Table, kinds: Mapping[str, Kind] | None) -> dict[str, Kind]:
    return {name: (kinds or {}).get(name, found.kind) for name, found in profile(table).items()}


def _drawback(table: Table, name: str, kind: Kind) -> str | None:
    found = profile(table)[name]
    if kind in _UNUSABLE:
        return _UNUSABLE[kind]
    if found.missing > len(table) / 2:
        return f"empty in {found.missing / len(table):.0%} of rows"
    if kind == Kind.CATEGORY and found.distinct > np.clip(len(table) / 10, 12, MOST_LEVELS):
        return counted(found.distinct, "level")
    return None


def _choose(
    table: Table, target: str, columns: Sequence[str] | None, kinds: dict[str, Kind], baselines: Mapping[str, str]
) -> tuple[dict[str, Kind], list[str]]:
    """The columns to use with their kinds, and notices on the others. Giving a baseline makes a column a category."""
    kinds = kinds | dict.fromkeys(baselines, Kind.CATEGORY)
    if columns is None:
        names = [name for name in kinds if name != target]
        reasons = {name: _drawback(table, name, kinds[name]) for name in names if name not in baselines}
    else:
        names = list(dict.fromkeys(column_named(table, name).name for name in columns))
        if target in names:
            raise InputError(f"{quoted(target)} is the target, so it can't also be one of the columns.")
        for name in names:  # 1, 2, 3 … looks like a row number, but whoever asks for it means a dose or a trend
            if kinds[name] == Kind.IDENTIFIER and not as_numbers(table[name]).unreadable.any():
                kinds[name] = Kind.NUMBER
        reasons = {name: _UNUSABLE.get(kinds[name]) for name in names}
    chosen = {name: kinds[name] for name in names if not reasons.get(name)}
    if stray := [name for name in baselines if name not in chosen]:
        raise InputError(f"A baseline was given for {some(stray)}, but the columns in use are {some(chosen, 20)}.")
    notices = []
    if left := [f"{quoted(name)} ({reason})" for name, reason in reasons.items() if reason]:
        notices.append(f"Columns left out: {listed(left, 10)}.")
    if dated := [name for name, kind in chosen.items() if kind == Kind.DATE]:
        notices.append(f"Dates are counted in calendar years, as in 2024.5: {some(dated)}.")
    return chosen, notices


def _read(column: Column, kind: Kind) -> Variable:
    if kind == Kind.CATEGORY:
        found = as_categories(column)
        return Variable(column.name, np.where(found.codes >= 0, found.codes, np.nan), found.levels)
    if kind == Kind.DATE:
        seconds = (as_dates(column).values - np.datetime64("2000-01-01")) / np.timedelta64(1, "s")
        return Variable(column.name, 2000 + seconds / YEAR)
    numbers = as_numbers(column)
    return Variable(column.name, numbers.values, unit=numbers.unit)


def _complete(variables: Sequence[Variable], labelled: np.ndarray) -> tuple[np.ndarray, str]:
    """The labelled rows with no missing cell, and a sentence on the rest."""
    rows, gaps = labelled.copy(), {}
    for variable in variables:
        present = np.isfinite(variable.values)
        gaps[variable.name] = np.count_nonzero(labelled & ~present)
        rows &= present
    causes = [f"{gaps[name]:,} with no {quoted(name)}" for name in sorted(gaps, key=lambda n: -gaps[n]) if gaps[name]]
    if not labelled.all():
        causes.insert(0, f"{np.count_nonzero(~labelled):,} with no usable label")
    lost = np.count_nonzero(~rows)
    return rows, f"Incomplete rows left out: {lost:,} of {len(rows):,} ({listed(causes)})." if lost else ""


def _check_size(table: Table, widths: Mapping[str, int], rows: int, classes: int) -> None:
    room = int(min(min(MAX_HESSIAN_SIDE, (MOST_WORK / rows) ** 0.5) / classes, MOST_CELLS / rows)) - 1
    if (terms := sum(widths.values())) > room:
        reason = (
            f"This is too large for standard errors, which need the whole Hessian. With {counted(rows, 'row')} and "
            f"{classes} classes there is room for {counted(max(room, 0), 'term')}, and these columns make "
            f"{terms:,} or more."
        )
        raise too_large(reason, table, widths, room)


def too_large(reason: str, table: Table, widths: Mapping[str, int], room: int) -> TooLarge:
    """A refusal that offers some columns, of so many terms each, that fit in `room` terms."""
    fewer, used = [], 0
    for name in sorted(widths, key=lambda name: 10 * int(table[name].counts.max()) // len(table)):  # the varied first
        if used + widths[name] <= min(room, 12):
            fewer.append(name)
            used += widths[name]
    offer = f"Choose fewer columns, such as {some(fewer, 12)}." if fewer else "Choose fewer levels, classes or rows."
    return TooLarge(f"{reason} {offer}", fewer)


def _usual_baseline(variable: Variable, y: np.ndarray) -> int:
    """The commonest of the levels that hold the most classes: a class that the baseline lacks costs every estimate."""
    counts = variable.by_class(y)
    return int(np.lexsort((-counts.sum(1), (counts == 0).sum(1)))[0])


def _expand(variable: Variable, baseline: str | None, y: np.ndarray) -> list[tuple[Term, np.ndarray]]:
    name, values, levels = variable.name, variable.values, variable.levels
    if not levels:
        size = np.abs(values).max()  # squares of very large or very small numbers would leave the range of floats
        return [(Term(name, spread=float(size * np.std(values / size, ddof=1)), unit=variable.unit), values)]
    base = _usual_baseline(variable, y) if baseline is None else find_level(baseline, levels, "level", name)
    return [(Term(name, level, levels[base]), values == code) for code, level in enumerate(levels) if code != base]
