"""The column to predict: suggesting one, and reading its classes."""

import difflib
from dataclasses import dataclass

import numpy as np

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.schema.categories import BLANK, as_categories
from softmax_lab.schema.identifiers import name_words
from softmax_lab.schema.kinds import Kind, profile
from softmax_lab.schema.numbers import distinct_numbers
from softmax_lab.tables.arrays import Floats, Ints, remembered
from softmax_lab.tables.table import Column, Table, folded
from softmax_lab.wording import counted, on_lines, quoted, some, vocabulary

_TARGETS = vocabulary("target label labels class classes y outcome clase classe klasse 标签 类别")
_OUTCOMES = vocabulary("species variety diagnosis survived churn churned exited attrition default fraud spam digit")
_OUTCOMES |= vocabulary("sentiment result response approved disease quality purchase purchased decision")
_UNLIKELY = vocabulary("id year quarter month week day hour")


@dataclass(frozen=True, eq=False)
class Labels:
    classes: tuple[str, ...]
    y: Ints  # (rows,) indices into classes; -1 for a row with no label or with fields that can't be trusted
    notices: tuple[str, ...] = ()

    @property
    def sizes(self) -> dict[str, int]:
        """How many rows each class has."""
        return dict(zip(self.classes, np.bincount(self.y[self.y >= 0]).tolist(), strict=True))


def column_named(table: Table, name: str) -> Column:
    """As `Table.find`, but a name that is not there gets an explanation."""
    if (column := table.find(name)) is not None:
        return column
    names = {folded(known): known for known in table.names}
    near = [names[key] for key in difflib.get_close_matches(folded(name), names, 2)]
    hint = f" Did you mean {' or '.join(map(quoted, near))}?" if near else ""
    raise InputError(f"There is no column called {quoted(name)}.{hint} The columns are {some(table.names, 20)}.")


@remembered
def suggest_target(table: Table) -> str | None:
    """The likeliest column that would do as a target, going by its name, its place and what it holds."""
    if len(table.problems) > len(table) / 2:
        return None
    profiles, table = profile(table), table.take(table.trusted) if table.problems else table
    used = [name for name in table.names if profiles[name].used]
    categories = [name for name in used if profiles[name].kind == Kind.CATEGORY]

    def promise(name: str) -> float:
        words, found = name_words(name), profiles[name]
        called = 6 if " ".join(words) in _TARGETS else 4 * (words[-1] in _TARGETS) or 4 * bool(_OUTCOMES & set(words))
        if words == ["y"] and name != used[-1] and table.find("x") is not None:
            called = 0  # a coordinate
        place = 3 * (name == used[-1]) + 1.5 * (name == used[0])
        worded = (found.kind == Kind.CATEGORY) * (3 if len(categories) == 1 and name in (used[0], used[-1]) else 1)
        doubt = 5 * (words[-1] in _UNLIKELY) + (found.distinct > 12) + 8 * found.missing / len(table)
        return called + place + worded + 1 / found.distinct - doubt

    def few_enough(name: str) -> bool:
        """Numbers that seldom repeat are amounts, even in a table too small to prove it."""
        found = profiles[name]
        most = {Kind.CATEGORY: limits.CLASSES, Kind.NUMBER: min(max(len(table) / 4, 4), limits.CLASSES)}
        return 2 <= found.distinct <= most.get(found.kind, 0)

    ranked = sorted(filter(few_enough, reversed(used)), key=promise, reverse=True)  # of equals, the later
    return next((name for name in ranked if not _objection(table[name], profiles[name].distinct)), None)


def labels(table: Table, target: str) -> Labels:
    column = column_named(table, target)
    trusted = table.trusted
    if len(table.problems) > len(table) / 2:
        raise InputError(
            f"Most rows don't have as many fields as the header has names. {next(iter(table.problems.values()))} "
            "Check the separator and the header line, and that cells which hold the separator are in quotes."
        )
    kept = column.take(trusted)
    if (spellings := int(np.count_nonzero(kept.counts))) > 20 * limits.CLASSES:
        raise InputError(_objection(kept, spellings))
    categories = as_categories(kept)
    if objection := _objection(kept, len(categories.levels)):
        raise InputError(objection)
    y = np.full(len(table), BLANK)
    y[trusted] = categories.codes

    notices = list(categories.notices)
    if len(blank := table.lines[trusted & (y == BLANK)]):
        notices.append(
            f"{counted(len(blank), 'row')} with no label in {quoted(column.name)} will not be used for training "
            f"({on_lines(blank)})."
        )
    if "NA" in categories.levels:
        notices.append(f"In {quoted(column.name)}, “NA” is taken as a class. Empty those cells if it means no label.")
    sizes = np.bincount(y[y >= 0])
    if lone := [level for level, size in zip(categories.levels, sizes, strict=True) if size == 1]:
        lines = table.lines[(y >= 0) & (sizes[y] == 1)]
        notices.append(f"In {quoted(column.name)}, a class has only one row: {some(lone)} ({on_lines(lines)}).")
    return Labels(categories.levels, y, tuple(notices))


def _objection(column: Column, classes: int) -> str | None:
    """Why a column with this many distinct labels can't be a target, if it can't."""
    name, numbers = quoted(column.name), distinct_numbers(column)
    if classes < 2:
        held = f"only one class, {quoted(as_categories(column).levels[0])}" if classes else "no labels"
        return f"{name} has {held}, so there is nothing to tell apart. Choose a column with two classes or more."
    read = np.isfinite(numbers.values) & (column.counts > 0)
    amounts, rows = numbers.values[read], int(column.counts[read].sum())
    numeric = len(amounts) >= 0.9 * classes
    filled = rows if numeric else int(column.counts[~column.blank].sum())
    fractional = bool((amounts != np.round(amounts)).any())
    if classes >= filled > 2 and not (numeric and fractional):
        return (
            f"{name} is different in every row, like an identifier, so no class has rows to learn from. "
            "Choose a column whose values repeat."
        )
    if numeric and (_measured(column.counts[read], amounts) or (fractional and (classes > 20 or classes > rows / 3))):
        return (
            f"{name} is continuous: it holds {classes:,} different numbers from {amounts.min():g} to "
            f"{amounts.max():g}. Softmax regression predicts classes, not amounts. Choose another column, or group "
            "these numbers into a few bands first."
        )
    if classes > limits.CLASSES:
        return (
            f"{name} has {classes:,} classes, and the limit is {limits.CLASSES}. Merge some, or choose another column."
        )
    if classes > 20 and classes > filled / 2:
        return (
            f"{name} is different in nearly every row ({classes:,} values in {filled:,} rows), so its classes have "
            "too few rows to learn from. Choose a column whose values repeat."
        )
    return None


def _measured(sizes: Ints, amounts: Floats) -> bool:
    """Whole numbers are amounts, not class numbers, when they are many, and rare or with a thin tail."""
    numbering = amounts.min() in (0, 1) and len(amounts) >= 0.98 * (np.ptp(amounts) + 1)
    return len(amounts) > 30 and bool(np.median(sizes) < 5 or (not numbering and sizes.min() < 3))


def all_notices(table: Table, target: str | None = None) -> list[str]:
    """Everything worth telling about the file, its columns and its labels."""
    notices = list(table.notices)
    if table.problems:
        rows = sorted(table.problems)
        notices.append(
            f"{counted(len(rows), 'row')} with too few or too many fields will not be used for training, but will "
            f"still be scored ({on_lines(table.lines[rows])})."
        )
    chosen = None if target is None else column_named(table, target).name
    notices += [notice for name, found in profile(table).items() if name != chosen for notice in found.notices]
    return notices if chosen is None else [*notices, *labels(table, chosen).notices]
