"""The column to predict: suggesting one, and reading its classes."""

import difflib
from dataclasses import dataclass

import numpy as np

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.schema.categories import BLANK, as_categories
from softmax_lab.schema.identifiers import name_words
from softmax_lab.schema.kinds import CodeChanges, Kind, KindChanges, Profile, profile
from softmax_lab.schema.numbers import distinct_numbers
from softmax_lab.tables import Column, Table, folded
from softmax_lab.tables.arrays import Floats, Ints, remembered
from softmax_lab.wording import counted, on_lines, quoted, some, vocabulary

_TARGETS = vocabulary("target label labels class classes y outcome clase classe klasse 标签 类别")
_OUTCOMES = vocabulary("species variety diagnosis survived churn churned exited attrition default fraud spam digit")
_OUTCOMES |= vocabulary("sentiment result response approved disease quality purchase purchased decision choice")
_OUTCOMES |= vocabulary("queue intent topic")  # what messages are sorted into
_UNLIKELY = vocabulary("id year quarter month week day hour comment comments note notes remark remarks")
_SETTINGS = vocabulary(
    "country currency source version unit units file site study batch language split"
)  # often constant
_FEW_GAPS = 0.05  # of the rows
_FEW_ROWS = 20


@dataclass(frozen=True, eq=False)
class Labels:
    """A target column's classes, and each row's class."""

    classes: tuple[str, ...]
    y: Ints  # (rows,) indices into classes; -1 for a row with no label or with fields that can't be trusted
    notices: tuple[str, ...] = ()

    @property
    def sizes(self) -> dict[str, int]:
        """How many rows each class has."""
        return dict(zip(self.classes, np.bincount(self.y[self.y >= 0]).tolist(), strict=True))


def column_named(table: Table, name: str) -> Column:
    """Return the column of this name, whatever its case. Raises InputError, naming like ones, if there is none."""
    if (column := table.find(name)) is not None:
        return column
    names = {folded(known): known for known in table.names}
    near = [names[key] for key in difflib.get_close_matches(folded(name), names, 2)]
    hint = f" Did you mean {' or '.join(map(quoted, near))}?" if near else ""
    raise InputError(f"There is no column called {quoted(name)}.{hint} The columns are {some(table.names, 20)}.")


@remembered
def suggest_target(table: Table) -> str | None:
    """Return the column that was most likely meant as the target, going by its name, its place and what it holds.

    That may be a column with a single class, which `labels` then refuses by name: to predict another column in its
    place would answer a question that nobody asked.
    """
    if len(table.problems) > len(table) / 2:
        return None
    profiles, table = profile(table), table.take(table.trusted) if table.problems else table
    names = [name for name in table.names if profiles[name].used or _could_be_one_class(table, name, profiles[name])]
    worded = {name for name in names if profiles[name].kind in (Kind.CATEGORY, Kind.CONSTANT)}
    first, last = (next((name for name in order if _name_points(name) >= 0), None) for order in (names, names[::-1]))
    with_gaps = [name for name in names if profiles[name].missing > _FEW_GAPS * len(table)]

    def target_score(name: str) -> float:
        """How likely a column is to be the target, by its name, missing cells, position, kind and levels."""
        found, is_at_edge = profiles[name], name in (first, last)
        is_coordinate = name_words(name) == ["y"] and name != names[-1] and table.find("x") is not None
        points = 0 if is_coordinate else _name_points(name)
        # Gaps speak against a column, unless they look like the rows that are still to be labelled.
        is_part_labelled = is_at_edge and with_gaps == [name] and len(table) - found.missing >= 3 * found.distinct
        gap_points = 0 if points > 0 else 2 if is_part_labelled else -8 * found.missing / len(table)
        place_points = 3 if name == last else 1.5 if name == first else 0
        word_points = 0 if name not in worded else 3 if len(worded) == 1 and is_at_edge else 1
        size_points = 1 / max(found.distinct, 2) - (1 if found.distinct > 12 else 0)
        return points + gap_points + place_points + word_points + size_points

    def has_few_values(name: str) -> bool:
        """Whether a column has few enough distinct values to be classes. Numbers must also repeat."""
        found = profiles[name]
        most = {Kind.CATEGORY: limits.CLASSES, Kind.NUMBER: min(max(len(table) / 4, 4), limits.CLASSES)}
        return found.distinct <= most.get(found.kind, 1) and (
            found.distinct > 1 or _could_be_one_class(table, name, found)
        )

    ranked = sorted(filter(has_few_values, reversed(names)), key=target_score, reverse=True)  # later columns win ties
    return next(
        (
            name
            for name in ranked
            if profiles[name].distinct < 2 or not _why_not_target(table[name], profiles[name].distinct)
        ),
        None,
    )


def _name_points(name: str) -> int:
    """Return a score for a column's name: positive if it suggests a target, negative if it suggests otherwise."""
    words = name_words(name)
    if " ".join(words) in _TARGETS:
        return 6
    if words[-1] in _UNLIKELY:
        return -5
    return 4 if words[-1] in _TARGETS or _OUTCOMES.intersection(words) else 0


def _could_be_one_class(table: Table, name: str, found: Profile) -> bool:
    """Whether a column with one value or none is named like a target, or comes last and holds a word, 0 or 1."""
    if found.distinct > 1 or len(table) < 2:
        return False
    if _name_points(name) or name != table.names[-1] or found.distinct == 0:
        return _name_points(name) > 0
    first = table[name].cells([int(np.argmin(table[name].blank[table[name].codes]))])[0].strip()
    return name_words(name)[-1] not in _SETTINGS and (first in ("0", "1") or first[:1].isalpha())


def labels(table: Table, target: str) -> Labels:
    """Return the classes of the `target` column. Raises InputError, with the reason, if it can't be a target."""
    column = column_named(table, target)
    trusted = table.trusted
    if len(table.problems) > len(table) / 2:
        raise InputError(
            f"Most rows don't have as many fields as the header has names. {next(iter(table.problems.values()))} "
            "Check the separator and the header line, and that cells which hold the separator are in quotes."
        )
    kept = column.take(trusted)
    if (spellings := int(np.count_nonzero(kept.counts))) > 20 * limits.CLASSES:
        raise InputError(_why_not_target(kept, spellings))
    categories = as_categories(kept)
    if objection := _why_not_target(kept, len(categories.levels)):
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


def _why_not_target(column: Column, classes: int) -> str | None:
    """Return why a column with this many distinct labels can't be a target, or None if it can."""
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
        if filled <= _FEW_ROWS and not numeric:
            return f"{name} has only one row of each class, so there is nothing to learn from yet. Add more rows."
        return (
            f"{name} is different in every row, like an identifier, so no class has rows to learn from. "
            "Choose a column whose values repeat."
        )
    if numeric and (
        _looks_continuous(column.counts[read], amounts) or (fractional and (classes > 20 or classes > rows / 3))
    ):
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


def _looks_continuous(sizes: Ints, amounts: Floats) -> bool:
    """Whether distinct numbers are measurements and not class labels, given each one's number of rows in `sizes`.

    They are if there are over 30, and either most are rare, or some are rare and they are not numbered from 0 or 1.
    """
    numbering = amounts.min() in (0, 1) and len(amounts) >= 0.98 * (np.ptp(amounts) + 1)
    return len(amounts) > 30 and bool(np.median(sizes) < 5 or (not numbering and sizes.min() < 3))


def all_notices(
    table: Table, target: str | None = None, kinds: KindChanges = (), missing: CodeChanges = ()
) -> list[str]:
    """Return everything worth telling about the file, its labels, and its columns as the user has set them."""
    notices = list(table.notices)
    if table.problems:
        rows = sorted(table.problems)
        notices.append(
            f"{counted(len(rows), 'row')} with too few or too many fields will not be used for training, but will "
            f"still be scored ({on_lines(table.lines[rows])})."
        )
    chosen = None if target is None else column_named(table, target).name
    notices += [
        notice for name, found in profile(table, kinds, missing).items() if name != chosen for notice in found.notices
    ]
    return notices if chosen is None else [*notices, *labels(table, chosen).notices]
