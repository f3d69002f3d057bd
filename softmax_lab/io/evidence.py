"""What a file's first rows are like, column by column, and so whether any one of them is names, a title or data."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from softmax_lab.io.records import COMMENT, Record
from softmax_lab.schema.dates import as_dates
from softmax_lab.schema.numbers import as_numbers
from softmax_lab.tables.table import Column

# What Orange and SurveyMonkey write under the names.
_SUBHEADINGS = {"c", "d", "s", "t", "continuous", "discrete", "string", "time", "class", "meta", "ignore"}
_SUBHEADINGS |= {"response", "open-ended response"}
_USUAL_NAMES = {"text", "message", "label", "class", "target", "name", "id", "review", "category", "sentence"}


@dataclass(frozen=True)
class Evidence:
    width: int
    filled: float  # how many cells a usual row fills
    body: Sequence[Record]
    places: Sequence[int]  # the columns looked at
    numbers: Mapping[str, float]  # the cells that are numbers or dates; NaN for a date
    words: frozenset[str]  # the cells that are neither, nor missing

    @staticmethod
    def of(rows: Sequence[Record], width: int) -> "Evidence":
        body = [row for row in rows if len(row.cells) == width and row.filled >= min(width, 2)] or list(rows)
        places = [place for place in range(width) if place < 20 or place >= width - 20]
        texts = list({cell for row in rows for cell in row.cells[:21] + row.cells[-22:]})
        cells = Column.of("", texts)
        point, comma = (as_numbers(cells.spelled(decimal=mark)) for mark in ".,")
        words = point.unreadable & comma.unreadable
        values = np.fmax(point.values, comma.values)
        dates = np.zeros(len(texts), bool)
        for order in (True, False):
            dates |= np.isfinite(as_dates(cells.spelled(day_first=order)).values)
        numbers = {texts[index]: values[index] for index in np.flatnonzero(np.isfinite(values) | dates)}
        filled = median(row.filled for row in body)
        return Evidence(width, filled, body, places, numbers, frozenset(np.array(texts, object)[words & ~dates]))

    def is_title(self, row: Record) -> bool:
        """A comment, or a row too bare to be names or data."""
        if row.cells[0].startswith(COMMENT) and len(row.cells) != self.width:
            return True
        if len(row.cells) < self.width - 1:
            return len(row.cells) <= max(self.width / 2, 1) or self.width == 3
        lone = row.filled == 1 and bool(row.cells[0].strip()) and row.cells[0] not in self.numbers
        return lone and self.width > 1 and (self.filled > 2 or len(row.cells) < self.width or self.vote(row) >= 0)

    def is_subheading(self, row: Record) -> bool:
        """Words over numbers, such as units, or another program's marks; and no cell recurs as a category."""
        if self.has_values(row) or len(self.body) <= 5:
            return False
        columns = self._columns(row)
        marks = [(cell, below) for cell, below in columns if cell.casefold() in _SUBHEADINGS]
        telling = len(marks) > 1 or (marks and row.filled < len(row.cells))  # one “C” in a full row is a mere grade
        if telling and not any(cell in below for cell, below in marks):
            return True
        if any(cell in below and not self._numeric(below) for cell, below in columns):
            return False
        dashes = sum(cell.strip(" []()") == "-" for cell in row.cells)
        return self.width > 1 and self.misfits(row) + dashes >= min(2, row.filled)

    def has_values(self, row: Record) -> bool:
        return any(cell in self.numbers for cell in row.cells)

    def misfits(self, row: Record) -> int:
        """How many of the row's cells are words at the top of a column of numbers or dates."""
        return sum(cell in self.words and self._numeric(below) for cell, below in self._columns(row))

    def vote(self, row: Record) -> float:
        """Above zero if the row looks like names, and below if it looks like data."""
        columns = self._columns(row)
        numbers = [self.numbers[cell] for cell, _ in columns if cell in self.numbers]
        steps = {round(b - a, 6) for a, b in pairwise(numbers[:15])}
        # Names can be numbers too, such as years, wavelengths or 0, 1, 2: they rise steadily.
        series = len(steps) == 1 and min(steps) > 0 and (len(numbers) > 2 or numbers == [0, 1])
        series = series or (len(numbers) > 9 and min(steps) > 0)
        total = 0.0
        for cell, below in columns:
            if not below or not (cell in self.words or cell in self.numbers):
                continue
            if not self._numeric(below):
                total += _word_vote(cell, below)
            elif cell in self.words:
                total += 3 if cell not in below else -1
            elif not series:
                total -= 1
            elif numbers[0] == 0 and steps == {1} and len(numbers) > 2:
                total += ("." not in cell and sum("." in other for other in below) > 0.9 * len(below)) or -0.1
        return total

    def _columns(self, row: Record) -> list[tuple[str, list[str]]]:
        """Each of the row's cells, with the filled cells below it."""
        cells = [""] * (len(row.cells) == self.width - 1) + row.cells
        rows = [other.cells for other in self.body if other.line > row.line and other.cells != row.cells]
        return [
            (cells[place], [other[place] for other in rows if place < len(other) and self._holds(other[place])])
            for place in self.places
            if place < len(cells)
        ]

    def _holds(self, cell: str) -> bool:
        return cell in self.numbers or cell in self.words

    def _numeric(self, cells: Sequence[str]) -> bool:
        return bool(cells) and sum(cell in self.numbers for cell in cells) >= 0.8 * len(cells)


def _word_vote(cell: str, below: Sequence[str]) -> float:
    """How much a cell looks like the name of a column of strings, rather than one of them."""
    text, counts = cell.strip().casefold(), Counter(other.strip().casefold() for other in below)
    if text in counts:
        return -1
    if text in _USUAL_NAMES:
        return 2
    if len(counts) <= len(below) / 3:
        return 1
    if any(map(str.isdigit, cell)):
        stems = set(map(_stem, counts))
        if len(stems) <= len(below) / 5 and _stem(text) not in stems:  # Q7 over codes such as L186
            return 1
        if _shape(cell) in set(map(_shape, below)):
            return -1
    if median(map(len, below)) > 25:
        return -1 if len(text.split()) > 3 or len(text) > 25 else 1
    return 0


def _stem(cell: str) -> str:
    return re.sub(r"\d+", "9", cell.strip())


def _shape(cell: str) -> str:
    return re.sub(r"[^\W\d]+", "a", _stem(cell))
