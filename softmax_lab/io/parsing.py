"""From the lines under a header to columns. Arrow parses them, once the few irregular ones are made regular."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from softmax_lab.io.grid import Grid
from softmax_lab.io.records import Splitter, delimiter
from softmax_lab.tables.arrays import Flags, Ints, holds, to_numpy
from softmax_lab.tables.table import GAPS, SPACES, Column
from softmax_lab.wording import counted, on_lines

_BLOCK = 1 << 23  # bytes
_MOST_REPEATS = 1000  # that Arrow's patterns allow


class _Lines:
    """A text's lines, as a view of its bytes."""

    def __init__(self, text: str) -> None:
        self._data = text.encode(errors="replace") + b"\n" * (not text.endswith("\n"))
        self._starts = np.append(0, np.flatnonzero(np.frombuffer(self._data, np.uint8) == ord("\n")) + 1)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> str:
        return self._data[self._starts[index] : self._starts[index + 1] - 1].decode()

    def span(self, start: int, end: int) -> memoryview:
        return memoryview(self._data)[self._starts[start] : self._starts[end]]

    def longest(self, firsts: Ints) -> int:
        """The most bytes in any record, given the line on which each starts."""
        return int(np.diff(self._starts[firsts], append=len(self._data)).max(initial=0))

    def regular(self, mark: str, width: int) -> Flags:
        """Which lines are a whole record of the right width, with any quotes where they belong."""
        buffers = [None, pa.py_buffer(self._starts), pa.py_buffer(self._data)]
        lines = pa.Array.from_buffers(pa.large_binary(), len(self), buffers)
        if width > _MOST_REPEATS:
            return (to_numpy(pc.count_substring(lines, mark)) == width - 1) & ~to_numpy(pc.match_substring(lines, '"'))
        between = re.escape(mark)
        field = f'(?:"(?:[^"]|"")*"|[^"{between}]*)'
        whole = to_numpy(pc.match_substring_regex(lines, rf"^{field}(?:{between}{field}){{{width - 1}}}\n$"))
        return whole if width > 1 else whole & to_numpy(pc.match_substring_regex(lines, r"\S"))


def parse(text: str, separator: str, start: int, width: int) -> Grid:
    """The rows of `text` from line `start` on."""
    lines, mark = _Lines(text), delimiter(separator)
    regular = np.zeros(len(lines), bool) if separator in (SPACES, GAPS) else lines.regular(mark, width)
    fields = np.append(0, regular * width)  # by line: how many if a record starts there, -1 inside one, 0 if empty
    fields[:start] = 0
    splitter, out = Splitter(lines, separator, width), io.BytesIO()
    rewritten = io.TextIOWrapper(out, "utf-8", newline="", write_through=True)
    writer = csv.writer(rewritten, delimiter=mark, lineterminator="\n")
    surplus: dict[int, list[str]] = {}
    mended: list[int] = []
    done = min(start - 1, len(lines))
    for index in np.flatnonzero(~regular).tolist():
        if index < done:
            continue
        out.write(lines.span(done, index))
        line = done = index + 1
        if not lines[index].strip():
            continue
        cells, span = splitter.at(index)
        if len(cells) > width and (whole := _mended(cells, width, separator)):
            cells = whole
            mended.append(line)
        if len(cells) > width:
            surplus[line] = cells[width:]
        writer.writerow(cells[:width] + [""] * (width - len(cells)))
        fields[line], done = len(cells), index + span
        fields[line + 1 : line + span] = -1
    out.write(lines.span(done, len(lines)))

    starts = np.flatnonzero(fields > 0)
    by_row = dict(zip(np.searchsorted(starts, list(surplus)).tolist(), surplus.values(), strict=True))
    how = "doubled tabs were read as one" if separator == "\t" else "commas were read as part of the last cell's text"
    notices = (f"In {counted(len(mended), 'row')} with too many fields, {how} ({on_lines(mended)}).",) if mended else ()
    after_gap = (fields[starts - 1] == 0) & (starts > start)
    block = max(_BLOCK, 2 * lines.longest(starts - 1))  # Arrow refuses a record that spans its blocks
    columns = _columns(out.getbuffer(), mark, width, block, spanning=bool((fields < 0).any()))
    return Grid(columns, starts, fields[starts], by_row, after_gap, notices)


def _mended(cells: list[str], width: int, separator: str) -> list[str] | None:
    """A row with too many fields at the right width, if there is only one way to read it."""
    if separator == "\t" and cells[-1] and len(filled := [cell for cell in cells if cell]) == width:
        return filled
    opens_with_space = [cell.startswith(" ") for cell in cells[1:]]
    if separator == "," and opens_with_space[width - 1] and not any(opens_with_space[: width - 1]):
        return [*cells[: width - 1], ",".join(cells[width - 1 :])]
    return None


def _columns(regular: memoryview, mark: str, width: int, block: int, *, spanning: bool) -> list[Column]:
    """Unless records are `spanning` lines, Arrow can cut its blocks without following the quotes."""
    if not regular:
        return [Column.of("", [])] * width
    names = [str(place) for place in range(width)]
    parsed = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(regular)),
        pyarrow.csv.ReadOptions(column_names=names, block_size=block),
        pyarrow.csv.ParseOptions(delimiter=mark, newlines_in_values=spanning),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
        ),
    )
    return [unguarded(Column.from_arrow("", cells)) for cells in parsed.columns]


def unguarded(column: Column) -> Column:
    """Without what shields a cell from a spreadsheet: the apostrophe of '=1+2 and the wrapping of ="007"."""
    if not holds(column.values, "'="):
        return column
    values = pc.replace_substring_regex(column.values, r"""(?s)^'(\s*[-=+@].*|[\t\r].*)$|^="(\d+)"$""", r"\1\2")
    return column if values.equals(column.values) else replace(column, values=values).compact()
