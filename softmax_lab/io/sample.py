"""A file's first rows, arranged so that any one line can be compared with the columns under it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from softmax_lab.io.records import Record
from softmax_lab.schema.dates import as_dates
from softmax_lab.schema.numbers import as_numbers
from softmax_lab.tables import Column

_EDGE_COLUMNS = 20  # of a wide table, only so many columns at each side are looked at
_MOSTLY = 0.8
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


@dataclass(frozen=True)
class ComparedCell:
    """A cell that is not missing, and the cells below it in its column that are not missing either."""

    text: str
    value: float | None  # None for a word, and NaN for a date
    below: Sequence[str]
    over_numbers: bool  # the column holds numbers or dates

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(cell.strip().casefold() for cell in self.below)

    @property
    def recurs(self) -> bool:
        """Whether the same word, or a number in a column of words, is also found below."""
        return (self.value is None or not self.over_numbers) and self.text.strip().casefold() in self._counts

    @property
    def over_categories(self) -> bool:
        """Whether the column holds words that repeat."""
        return not self.over_numbers and 0 < len(self._counts) <= len(self.below) / 3


@dataclass(frozen=True)
class ComparedLine:
    """A line of the file, with each of its cells beside the column under it."""

    record: Record
    width: int  # the table's
    cells: Sequence[ComparedCell]

    @property
    def names(self) -> int:
        """How many columns it could give different names to."""
        return min(len({cell.strip() for cell in self.record.cells} - {""}), self.width)

    @property
    def has_values(self) -> bool:
        """Whether any cell is a number or a date."""
        return any(cell.value is not None for cell in self.cells)

    @property
    def words_over_numbers(self) -> int:
        """How many cells are words above a column of numbers or dates that does not use that word."""
        return sum(cell.value is None and cell.over_numbers and not cell.recurs for cell in self.cells)

    @property
    def numbers_over_numbers(self) -> list[float]:
        """The values of the cells that are numbers or dates above a column of such."""
        return [cell.value for cell in self.cells if cell.value is not None and cell.over_numbers]

    @property
    def recurring(self) -> int:
        """How many cells are found again below."""
        return sum(cell.recurs for cell in self.cells)

    @property
    def numbers_are_a_series(self) -> bool:
        """Whether its numbers rise as names do: years, wavelengths, or 0, 1, 2."""
        numbers = self.numbers_over_numbers[:15]
        steps = {round(later - earlier, 6) for earlier, later in pairwise(numbers)}
        if not steps or not all(step > 0 for step in steps):
            return False
        return numbers == [0, 1] or len(numbers) > 9 or (len(numbers) > 2 and len(steps) == 1)


class Sample:
    """The first rows of a table that is `width` fields wide."""

    def __init__(self, rows: Sequence[Record], width: int) -> None:
        self.width = width
        self.body = [row for row in rows if len(row.cells) == width and row.filled >= min(width, 2)] or list(rows)
        self.usual_filled = median(row.filled for row in self.body)
        self._indices = sorted({*range(min(width, _EDGE_COLUMNS)), *range(max(width - _EDGE_COLUMNS, 0), width)})
        edge = _EDGE_COLUMNS + 2  # a line may be a field short or long
        self._values = _values({cell for row in rows for cell in row.cells[:edge] + row.cells[-edge:]})

    def compare(self, row: Record) -> ComparedLine:
        """Return `row` beside the rows under it. One that is a field short lacks its first, as R's header does."""
        cells = ["", *row.cells] if len(row.cells) == self.width - 1 > 1 else row.cells
        under = [other.cells for other in self.body if other.line > row.line and other.cells != row.cells]
        compared = []
        for place in self._indices:
            if place < len(cells) and cells[place] in self._values:
                below = [other[place] for other in under if place < len(other) and other[place] in self._values]
                numbers = sum(self._values[cell] is not None for cell in below)
                over_numbers = bool(below) and numbers >= _MOSTLY * len(below)
                compared.append(ComparedCell(cells[place], self._values[cells[place]], below, over_numbers))
        return ComparedLine(row, self.width, compared)


def _values(cells: set[str]) -> dict[str, float | None]:
    """Map each cell to its number, to NaN for a date or to None for a word. Missing cells are left out."""
    values: dict[str, float | None] = {cell: float(cell) for cell in cells if _PLAIN_NUMBER.fullmatch(cell)}
    others = sorted(cells - values.keys())
    column = Column.of("", others)
    point, comma = (as_numbers(column.spelled(decimal=mark)) for mark in ".,")
    numbers = np.fmax(point.values, comma.values)
    dates = np.any([np.isfinite(as_dates(column.spelled(day_first=order)).values) for order in (True, False)], axis=0)
    values |= {others[index]: None for index in np.flatnonzero(point.unreadable & comma.unreadable)}
    return values | {others[index]: float(numbers[index]) for index in np.flatnonzero(np.isfinite(numbers) | dates)}
