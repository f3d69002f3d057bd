"""From lines of text to records of fields, with line numbers, and without letting a stray quote swallow rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from softmax_lab import limits
from softmax_lab.tables import GAPS, ONE_COLUMN, SPACES

csv.field_size_limit(min(limits.UNPACKED_BYTES, 2**31 - 1))

COMMENT = ("#", "//", "%", "@")
_SPACED_FIELD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|([^ \t]+)')
_GAP = re.compile(r"[ \t]{2,}|\t")


class Lines(Protocol):
    """The lines of a text, without their line feeds. A line may end in a carriage return."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> str: ...


class Record(NamedTuple):
    """The fields of one line, or of several if a quoted cell spans them."""

    line: int  # where it starts, counted from 1
    cells: list[str]
    span: int = 1  # how many lines it takes

    @property
    def filled(self) -> int:
        """How many cells are not empty."""
        return len(self.cells) - list(map(str.strip, self.cells)).count("")

    @property
    def commented(self) -> bool:
        """Whether it starts with a comment's mark. A mark alone in its cell is a name, as # often is."""
        return self.cells[0].startswith(COMMENT) and len(self.cells[0].strip()) > 1


def delimiter(separator: str) -> str:
    """Return the one character between fields. Where there is none, it is one that text does not hold."""
    return "\x1f" if separator in (SPACES, GAPS, ONE_COLUMN) else separator


def records(lines: Sequence[str], separator: str) -> Iterator[Record]:
    """Yield every record that is not an empty line."""
    splitter, index = Splitter(lines, separator), 0
    while index < len(lines):
        cells, span = splitter.at(index)
        if lines[index].strip():
            yield Record(index + 1, cells, span)
        index += span


class Splitter:
    """Splits the record that starts on any given line."""

    def __init__(self, lines: Lines, separator: str, width: int | None = None) -> None:
        self._lines, self._separator, self._width = lines, separator, width
        self._delimiter = delimiter(separator)
        self._unclosed_until = 0  # a search for a closing quote has failed up to here, and is not repeated

    def at(self, index: int) -> tuple[list[str], int]:
        """Return the fields of the record that starts on this line (from 0), and how many lines it spans."""
        line = self._lines[index].removesuffix("\r")
        if self._separator == GAPS:
            return [_unquoted(cell) for cell in _GAP.split(line.strip())], 1
        if self._separator == SPACES:
            if '"' not in line:
                return line.split() if line.isascii() else re.findall(r"[^ \t]+", line), 1
            return [bare or inside.replace('""', '"') for inside, bare in _SPACED_FIELD.findall(line)], 1
        if '"' not in line:
            return line.split(self._delimiter), 1
        end = len(self._lines) if index >= self._unclosed_until else index + 1
        padded = f'{self._delimiter} "' in line
        following = (self._lines[place] + "\n" for place in range(index, end))
        reader = csv.reader(following, delimiter=self._delimiter, strict=True, skipinitialspace=padded)
        try:
            cells = next(reader)
        except csv.Error:
            self._unclosed_until = max(self._unclosed_until, index + reader.line_num - 1)
            return self._misquoted(line), 1
        if reader.line_num > 1 and self._all_whole_rows(index, reader.line_num):
            return self._misquoted(line), 1
        if self._width not in (None, len(cells)) and reader.line_num == 1:
            return self._misquoted(line), 1
        return cells, reader.line_num

    def _all_whole_rows(self, index: int, span: int) -> bool:
        """Whether two stray quotes, such as ditto marks, have enclosed lines that are each a row."""
        counts = {self._lines[place].count(self._delimiter) + 1 for place in range(index, index + span)}
        return counts == {self._width} and min(counts) > 2 and (min(counts) - 1) * (span - 1) >= 4

    def _misquoted(self, line: str) -> list[str]:
        """Split one line whose quotes break the rules, in the first way that gives the table's width."""
        line = line.replace("\r", " ")  # which the csv module would take for the line's end
        mark, literal = self._delimiter, line.split(self._delimiter)
        lenient = next(csv.reader([line], delimiter=mark))
        backslashed = next(csv.reader([line.replace('\\"', '""')], delimiter=mark))
        field = f'(?:^|{re.escape(mark)})( *".*?" *(?={re.escape(mark)}|$)|[^{re.escape(mark)}]*)'
        outermost = [_unquoted(cell) for cell in re.findall(field, line)] if len(line) < 10_000 else literal
        readings = [backslashed, outermost, lenient, literal] if '\\"' in line else [outermost, lenient, literal]
        return next((cells for cells in readings if len(cells) == self._width), readings[0])


def _unquoted(cell: str) -> str:
    bare = cell.strip()
    return bare[1:-1].replace('""', '"') if len(bare) > 1 and bare[0] == bare[-1] == '"' else cell
