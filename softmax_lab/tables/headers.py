"""Where a table starts, and whether its first row holds names or data."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.tables.dates import as_dates
from softmax_lab.tables.numbers import as_numbers
from softmax_lab.tables.records import Record
from softmax_lab.tables.separators import COMMENT, usual_width
from softmax_lab.tables.table import NO_HEADER, PLACEHOLDER, Column, folded
from softmax_lab.tables.wording import counted, on_lines, quoted

_HASH = re.compile(r"^\s*#\s+(?!of\b)(?=\S)")  # as NumPy and gnuplot write a header
# What Orange and SurveyMonkey write under the names.
_SUBHEADINGS = {"c", "d", "s", "t", "continuous", "discrete", "string", "time", "class", "meta", "ignore"}
_SUBHEADINGS |= {"response", "open-ended response"}
_USUAL_NAMES = {"text", "message", "label", "class", "target", "name", "id", "review", "category", "sentence"}


@dataclass(frozen=True)
class Layout:
    header: int  # its line, or NO_HEADER
    names: Sequence[str]  # as typed, one for each column; all empty without a header
    start: int  # the first line of data
    notices: tuple[str, ...]


def find_layout(sample: Sequence[Record], header: int | None, expect: Sequence[str]) -> Layout:
    """`sample` is the file's first records, `header` the user's choice if any, and `expect` names to look for."""
    rows = [row for row in sample if _filled(row)]
    if not rows:
        raise InputError("The file is empty.")
    width = usual_width([row.cells for row in rows if not row.cells[0].startswith(COMMENT)] or [rows[-1].cells])
    evidence = _Evidence.of(rows, width)
    if header is None:
        place = _expected_header(rows, expect)
        if place is None:
            place = _likely_header(rows, evidence, all(map(PLACEHOLDER.fullmatch, expect or [""])))
    elif header == NO_HEADER:
        place = None
    elif (place := next((place for place, row in enumerate(rows) if row.line == header), None)) is None:
        raise InputError(f"Line {header} can't be the header: no row of names starts there.")

    if place is None:
        # A comment can have as many commas as a row, but then other comments follow it.
        comments = [row.line for row in takewhile(_commented, rows) if evidence.is_title(row)]
        data = (place for place, row in enumerate(rows) if row.line > max(comments, default=0))
        first = next((place for place in data if not evidence.is_title(rows[place])), 0)
        return Layout(NO_HEADER, [""] * width, rows[first].line, _skipped(rows[:first], "above the table"))
    below = rows[place + 1 :]
    units = below[: next((count for count, row in enumerate(below[:3]) if not evidence.is_subheading(row)), 0)]
    below = below[len(units) :]
    names, notices = _fitted(rows[place].cells, [row.cells for row in below])
    if units and len(units[0].cells) == len(names):  # a question's options stand under one heading
        names = [name if name.strip() else lower for name, lower in zip(names, units[0].cells, strict=True)]
    notices += _skipped(rows[:place], "above the header") + _skipped(units, "of units or remarks under the header")
    # Without rows in the sample, the data starts after the last line that the header spans.
    after = rows[place].line + 1 + sum(cell.count("\n") for cell in rows[place].cells)
    return Layout(rows[place].line, names, below[0].line if units else after, notices)


def _filled(row: Record) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _commented(row: Record) -> bool:
    return row.cells[0].startswith(COMMENT) and len(row.cells[0].strip()) > 1


def _skipped(rows: Sequence[Record], where: str) -> tuple[str, ...]:
    if not rows:
        return ()
    text, lines = " ".join(rows[0].cells), on_lines([row.line for row in rows])
    return (f"Skipped {counted(len(rows), 'line')} {where}: {quoted(text, 60)} ({lines}).",)


def _fitted(header: list[str], rows: Sequence[list[str]]) -> tuple[list[str], tuple[str, ...]]:
    """The header's names, made as many as the rows have fields where the reason for a difference is plain."""
    width = usual_width(rows) if rows else len(header)
    if header[0].strip() == "#" and len(header) == width + 1:
        return header[1:], ()
    names = [_HASH.sub("", header[0]), *header[1:]]
    usual = [cells for cells in rows if len(cells) == width]
    if width <= len(names) or sum(len(cells) == len(names) for cells in rows) >= 0.2 * len(rows):
        return names, ()
    used = max((place + 1 for cells in usual for place, cell in enumerate(cells) if cell.strip()), default=0)
    if used <= len(names):  # a separator ends each row, but not the header
        return names + [""] * (width - len(names)), ()
    if used == len(names) + 1 and len(usual) > 1:
        notice = "The header is one name short, so the first column was taken to have none and is called “column_1”."
        return ["", *names] + [""] * (width - used), (notice,)
    return names, ()


def _expected_header(rows: Sequence[Record], expect: Sequence[str]) -> int | None:
    if not (wanted := {folded(name) for name in expect}):
        return None
    found = [len(wanted.intersection(map(folded, row.cells))) for row in rows[:50]]
    return found.index(max(found)) if max(found) > len(wanted) / 2 else None


def _likely_header(rows: Sequence[Record], evidence: "_Evidence", nameless: bool) -> int | None:
    """The fullest row of names above the first full row of data. `nameless` says that no header is expected."""
    best, best_merit, data_above = None, 0.0, False
    for place, row in enumerate(rows[:200]):
        if evidence.is_title(row) and not (_HASH.match(" ".join(row.cells)) and _filled(row) >= evidence.width):
            continue
        vote = evidence.vote(row)
        twin = place + 1 < len(rows) and rows[place + 1].cells == row.cells
        undecided = vote == 0 and best is None and not (nameless or twin or evidence.has_values(row))
        commented = _commented(row)
        if (
            commented
            and place + 1 < len(rows)
            and _commented(rows[place + 1])
            and len(rows[place + 1].cells) != len(row.cells)
        ):
            continue
        # Only a word over numbers can outweigh what came before: any rare row looks like a header among categories.
        if (vote > 0 or undecided) and (evidence.misfits(row) or (not data_above and (best is None or best_merit % 1))):
            names = min(len({cell.strip() for cell in row.cells} - {""}), evidence.width)
            adjoins = place + 1 == len(rows) or rows[place + 1].line == row.line + 1
            merit = names - 0.5 * commented - 0.25 * (not adjoins) - 0.6 * (len(row.cells) != evidence.width)
            best, best_merit = (place, merit) if merit > best_merit else (best, best_merit)
        elif not commented:
            if best_merit >= evidence.width - 1 or (
                len(row.cells) == evidence.width and _filled(row) >= evidence.filled
            ):
                break
            data_above = True
    return best


@dataclass(frozen=True)
class _Evidence:
    """What the rows of the sample are like, column by column."""

    width: int
    filled: float  # how many cells a usual row fills
    body: Sequence[Record]
    places: Sequence[int]  # the columns looked at
    numbers: Mapping[str, float]  # the cells that are numbers or dates; NaN for a date
    words: frozenset[str]  # the cells that are neither, nor missing

    @staticmethod
    def of(rows: Sequence[Record], width: int) -> "_Evidence":
        body = [row for row in rows if len(row.cells) == width and _filled(row) >= min(width, 2)] or list(rows)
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
        filled = median(map(_filled, body))
        return _Evidence(width, filled, body, places, numbers, frozenset(np.array(texts, object)[words & ~dates]))

    def is_title(self, row: Record) -> bool:
        """A comment, or a row too bare to be names or data."""
        if row.cells[0].startswith(COMMENT) and len(row.cells) != self.width:
            return True
        if len(row.cells) < self.width - 1:
            return len(row.cells) <= max(self.width / 2, 1) or self.width == 3
        lone = _filled(row) == 1 and bool(row.cells[0].strip()) and row.cells[0] not in self.numbers
        return lone and self.width > 1 and (self.filled > 2 or len(row.cells) < self.width or self.vote(row) >= 0)

    def is_subheading(self, row: Record) -> bool:
        """Words over numbers, such as units, or another program's marks; and no cell recurs as a category."""
        if self.has_values(row) or len(self.body) <= 5:
            return False
        columns = self._columns(row)
        marks = [(cell, below) for cell, below in columns if cell.casefold() in _SUBHEADINGS]
        telling = len(marks) > 1 or (marks and _filled(row) < len(row.cells))  # one “C” in a full row is a mere grade
        if telling and not any(cell in below for cell, below in marks):
            return True
        if any(cell in below and not self._numeric(below) for cell, below in columns):
            return False
        dashes = sum(cell.strip(" []()") == "-" for cell in row.cells)
        return self.width > 1 and self.misfits(row) + dashes >= min(2, _filled(row))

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
    if _shape(cell) in set(map(_shape, below)) and any(map(str.isdigit, cell)):
        return -1
    if median(map(len, below)) > 25:
        return -1 if len(text.split()) > 3 or len(text) > 25 else 1
    return 0


def _shape(cell: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", cell.strip()))
