"""Multi-select columns, in which a form lists each row's ticked boxes: Email;Chat."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from softmax_lab.schema.categories import UNSEEN, as_categories, match
from softmax_lab.schema.formats import ColumnFormat
from softmax_lab.schema.missing import is_code, missing_markers
from softmax_lab.tables import Column, folded
from softmax_lab.tables.arrays import Flags, Ints, holds, lengths, to_arrow

SEPARATORS = ";|\n,"
MOST_CHOICES = 200
MOST_WORDS = 5  # in an average choice between commas; longer parts are the clauses of sentences
RECURRING_SHARE = 2 / 3  # of the distinct cells' ticks; the rest may be written in under "Other"
REPEATING_SHARE = 0.1  # of the distinct cells may name a part twice, which a form never does
LONGEST_CELL = 500  # bytes, on average; longer cells are prose, and slow to split
_SAMPLE = 1000  # distinct cells


@dataclass(frozen=True, eq=False)
class Choices:
    """A multi-select column. The arrays have an entry for each distinct cell or for each row, as the function says."""

    levels: tuple[str, ...]
    ticked: Flags  # (cells, levels)
    blank: Flags  # (cells,) nothing is ticked
    unseen: Flags  # (cells,) something is ticked that is not among `levels`


def choice_separator(column: Column) -> str:
    """Return the character that separates a multi-select column's choices, or "" if it is not such a column."""
    separators = [separator for separator in SEPARATORS if holds(column.values, separator)]
    if not separators or lengths(column.values).mean() > LONGEST_CELL:
        return ""
    present = np.flatnonzero((column.counts > 0) & ~missing_markers(column.values))
    cells = column.values.take(to_arrow(present[:: len(present) // _SAMPLE + 1])).to_pylist()
    return next((separator for separator in separators if _is_multi_select(cells, separator)), "")


def distinct_choices(column: Column, format: ColumnFormat, levels: Sequence[str] | None = None) -> Choices:
    """Parse each of `column.values` into its ticked choices.

    Without `levels`, they are the column's own, less the written-in answers that only one row has.
    """
    coded = is_code(column.values, format.missing_codes)
    lists = [
        [] if skip else _split(cell, format.separator)
        for cell, skip in zip(column.values.to_pylist(), coded.tolist(), strict=True)
    ]
    if levels is None:
        cells, parts = _flattened(lists)
        found = as_categories(parts)
        known = found.codes >= 0
        rows = np.bincount(found.codes[known], column.counts[cells[known]], len(found.levels))
        commonest = np.sort(np.argsort(-rows, kind="stable")[:MOST_CHOICES])
        levels = [found.levels[level] for level in commonest if rows[level] > 1]
    # Another export of the same form may join the choices with another character.
    names = set(map(folded, levels))
    lists = [
        [piece for part in parts for piece in ([part] if folded(part) in names else _split(part, SEPARATORS))]
        for parts in lists
    ]
    cells, parts = _flattened(lists)
    codes = match(parts, levels)
    ticked, unseen = np.zeros((len(lists), len(levels)), bool), np.zeros(len(lists), bool)
    ticked[cells[codes >= 0], codes[codes >= 0]] = True
    unseen[cells[codes == UNSEEN]] = True
    return Choices(tuple(levels), ticked, ~ticked.any(axis=1) & ~unseen, unseen)


def _split(cell: str, separators: str) -> list[str]:
    """Split a cell at any of the separators. One inside brackets, as in "Post (letter, parcel)", doesn't count."""
    parts = re.findall(rf"(?:\([^()]*\)|[^{re.escape(separators)}])+", cell)
    return [part for part in map(str.strip, parts) if part]


def _flattened(lists: list[list[str]]) -> tuple[Ints, Column]:
    """Return which list each part is in, and all the parts as one column."""
    owners = np.repeat(np.arange(len(lists)), [len(parts) for parts in lists])
    return owners, Column.of("", [part for parts in lists for part in parts])


def _is_multi_select(cells: list[str], separator: str) -> bool:
    """Whether the distinct cells, split at `separator`, are combinations of a few choices.

    A choice recurs in several cells, at different positions. The parts of "Leeds, UK" always keep their positions.
    """
    lists = [_split(cell.casefold(), separator) for cell in cells]
    combinations, positions = Counter[str](), defaultdict[str, set[int]](set)
    for parts in lists:
        combinations.update(parts)
        for position, part in enumerate(parts):
            positions[part].add(position)
    choices = [part for part, count in combinations.items() if count > 1]
    if not 2 <= len(choices) <= min(MOST_CHOICES, len(cells) - 1):
        return False
    if separator == "," and np.mean([len(choice.split()) for choice in choices]) > MOST_WORDS:
        return False
    recurring = sum(combinations[choice] for choice in choices) / combinations.total()
    moving = np.mean([len(positions[choice]) > 1 for choice in choices])
    repeating = np.mean([len(set(parts)) < len(parts) for parts in lists])
    return bool(recurring >= RECURRING_SHARE and moving >= 0.5 and repeating < REPEATING_SHARE)
