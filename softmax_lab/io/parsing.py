"""From the lines under a header to columns. Arrow parses them, once the few irregular ones are made regular."""

import csv
import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from softmax_lab.io.grid import Grid
from softmax_lab.io.records import Record, Splitter, delimiter
from softmax_lab.io.sizes import check_shape
from softmax_lab.io.writing import looks_like_formula
from softmax_lab.progress import Progress, unwatched
from softmax_lab.tables import GAPS, SPACES, Column, Original
from softmax_lab.tables.arrays import Flags, Ints, holds, matching, to_arrow, to_numpy
from softmax_lab.wording import counted, on_lines

_BLOCK = 1 << 22  # bytes that Arrow parses at a time
_ROWS_IN_A_BLOCK = 1000  # at least
_MOST_REPEATS = 1000  # that Arrow's patterns allow
_REPORT_EVERY = 20_000  # irregular lines


class TextLines:
    """The lines of UTF-8 text, as a view of its bytes."""

    def __init__(self, data: bytes) -> None:
        self.data = data if data.endswith(b"\n") else data + b"\n"
        text = np.frombuffer(self.data, np.uint8)
        ends = [np.flatnonzero(text[at : at + _BLOCK] == ord("\n")) + at + 1 for at in range(0, len(text), _BLOCK)]
        self.starts = np.concatenate([[0], *ends])  # (lines + 1,) offsets

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> str:
        return self.data[self.starts[index] : self.starts[index + 1] - 1].decode()

    def span(self, start: int, end: int) -> memoryview:
        """Return the bytes of the lines from `start` up to `end`, counted from 0."""
        return memoryview(self.data)[self.starts[start] : self.starts[end]]

    def regular(self, mark: str, width: int) -> Flags:
        """Return which lines are a whole record of the right width, with any quotes where they belong."""
        buffers = [None, pa.py_buffer(self.starts), pa.py_buffer(self.data)]
        lines = pa.Array.from_buffers(pa.large_binary(), len(self), buffers)
        if width > _MOST_REPEATS:
            return (to_numpy(pc.count_substring(lines, mark)) == width - 1) & ~to_numpy(pc.match_substring(lines, '"'))
        between = f"\\x{ord(mark):02x}"
        field = rf'(?:"(?:[^"]|"")*"|[^"\r{between}]*)'
        whole = to_numpy(pc.match_substring_regex(lines, rf"^{field}(?:{between}{field}){{{width - 1}}}\r?\n$"))
        return whole if width > 1 else whole & to_numpy(pc.match_substring_regex(lines, r"\S"))


def parse(
    lines: TextLines,
    separator: str,
    start: int,
    width: int,
    taken_back: Sequence[Record] = (),
    progress: Progress = unwatched,
    *,
    lines_before: int = 0,
) -> Grid:
    """Return the records from line `start` on, after those `taken_back` from above it, as `width` columns.

    `lines_before` is added to the grid's line numbers, for text that is not the start of its file.
    """
    check_shape(len(lines) - start, width)
    grid, mended = None, np.zeros(0, int)
    if not taken_back and separator not in (SPACES, GAPS):
        grid = _plain_grid(lines, separator, min(start - 1, len(lines)), width)
    if grid is None:
        grid, mended = _checked_grid(lines, separator, start, width, taken_back, progress)
    how = "doubled tabs were read as one" if separator == "\t" else "commas were read as part of the last cell's text"
    notice = f"In {counted(len(mended), 'row')} with too many fields, {how} ({on_lines(mended + lines_before)})."
    return replace(
        grid,
        lines=grid.lines + lines_before,
        blank_lines=grid.blank_lines + lines_before,
        notices=(notice,) if len(mended) else (),
    )


def _checked_grid(
    lines: TextLines, separator: str, start: int, width: int, taken_back: Sequence[Record], progress: Progress
) -> tuple[Grid, Ints]:
    """Rewrite each irregular line before Arrow sees it. Also returns the lines whose surplus fields were mended."""
    progress(0.2, "Reading the rows")
    mark = delimiter(separator)
    regular = np.zeros(len(lines), bool) if separator in (SPACES, GAPS) else lines.regular(mark, width)
    fields = np.append(0, regular * width)  # by line: how many if a record starts there, -1 inside one, 0 if blank
    fields[:start] = 0
    splitter, out = Splitter(lines, separator, width), io.BytesIO()
    rewritten = io.TextIOWrapper(out, "utf-8", newline="", write_through=True)
    writer = csv.writer(rewritten, delimiter=mark)
    surplus: dict[int, list[str]] = {}
    mended: list[int] = []

    def rewrite(record: Record) -> None:
        """Write the record with exactly `width` fields, and note its real field count and any surplus cells."""
        cells = record.cells
        if len(cells) > width and (whole := _mended(cells, width, separator)):
            cells = whole
            mended.append(record.line)
        if len(cells) > width:
            surplus[record.line] = cells[width:]
        writer.writerow(cells[:width] + [""] * (width - len(cells)))
        fields[record.line] = len(cells)
        fields[record.line + 1 : record.line + record.span] = -1

    for record in taken_back:
        rewrite(record)
    done = min(start - 1, len(lines))
    for count, index in enumerate(np.flatnonzero(~regular).tolist()):
        if count % _REPORT_EVERY == 0:
            progress(0.3 + 0.4 * index / len(lines), "Reading the rows")
        if index >= done:
            out.write(lines.span(done, index))
            done = index + 1
            if lines[index].strip():
                rewrite(record := Record(index + 1, *splitter.at(index)))
                done = index + record.span
    if out.tell():
        out.write(lines.span(done, len(lines)))
    text = out.getbuffer() if out.tell() else lines.span(done, len(lines))

    progress(0.7, "Reading the rows")
    starts = np.flatnonzero(fields > 0)
    by_row = dict(zip(np.searchsorted(starts, list(surplus)).tolist(), surplus.values(), strict=True))
    cells = _split(text, mark, width, _block_size(lines, starts), spanning=b"\r" in lines.data or fields.min() < 0)
    return Grid(_encoded(cells), starts, fields[starts], by_row, np.flatnonzero(fields[start:] == 0) + start), np.array(
        mended, int
    )


def _plain_grid(lines: TextLines, separator: str, first: int, width: int) -> Grid | None:
    """Parse text that has no quotes and a full record on every line, by Arrow alone. Other text gives None."""
    if width == 1 or first == len(lines) or lines.data.find(b'"', lines.starts[first]) >= 0:
        return None
    numbers = np.arange(first, len(lines)) + 1
    try:
        cells = _split(lines.span(first, len(lines)), separator, width, _block_size(lines, numbers), spanning=False)
    except pa.ArrowInvalid:
        return None
    is_blank = np.diff(lines.starts[first:]) <= 2
    is_blank[is_blank] = [not lines[index].removesuffix("\r") for index in numbers[is_blank] - 1]
    rows = numbers[~is_blank]
    return Grid(_encoded(cells), rows, np.full(len(rows), width), blank_lines=numbers[is_blank])


def _block_size(lines: TextLines, starts: Ints) -> int:
    """Return how many bytes Arrow should parse at a time.

    Arrow refuses a record that spans its blocks, and makes an array for each column of each block.
    """
    longest = int(np.diff(lines.starts[starts - 1], append=len(lines.data)).max(initial=0))
    return min(max(_BLOCK, _ROWS_IN_A_BLOCK * longest), len(lines.data) + _BLOCK, 2**31 - 1)


def _mended(cells: list[str], width: int, separator: str) -> list[str] | None:
    """Return a row with too many fields at the right width, if there is only one way to read it."""
    if separator == "\t" and cells[-1] and len(filled := [cell for cell in cells if cell]) == width:
        return filled
    opens_with_space = [cell.startswith(" ") for cell in cells[1:]]
    if separator == "," and opens_with_space[width - 1] and not any(opens_with_space[: width - 1]):
        return [*cells[: width - 1], ",".join(cells[width - 1 :])]
    return None


def _split(text: memoryview, mark: str, width: int, block: int, *, spanning: bool) -> list[pa.ChunkedArray]:
    """Split regular CSV text into `width` columns of strings.

    Unless records are `spanning` lines, Arrow can cut its blocks without following the quotes.
    """
    if not text:
        return [pa.chunked_array([], pa.string())] * width
    names = [str(place) for place in range(width)]
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)),
        pyarrow.csv.ReadOptions(column_names=names, block_size=block),
        pyarrow.csv.ParseOptions(delimiter=mark, newlines_in_values=bool(spanning)),
        pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    ).columns


def _encoded(cells: Sequence[pa.ChunkedArray]) -> list[Column]:
    """Dictionary-encode columns of strings, in threads if they are long."""

    def column(texts: pa.ChunkedArray) -> Column:
        return unguarded(Column.from_arrow("", texts))

    if len(cells[0]) < 10_000:  # too few rows to repay threads
        return list(map(column, cells))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(column, cells))


def unguarded(column: Column) -> Column:
    """Return the column without what shields a cell from a spreadsheet: the ' of '=1+2 and the wrapping of ="007"."""
    if not holds(column.values, "'="):
        return column
    typed = pc.replace_substring_regex(column.values, r'^="(\d+)"$', r"\1")
    rest = pc.utf8_slice_codeunits(typed, 1)
    if (guarded := matching(typed, "'.*") & looks_like_formula(rest)).any():
        column = replace(column, original=Original(typed, column.codes))
    values = pc.if_else(to_arrow(guarded), rest, typed)
    return column if values.equals(column.values) else replace(column, values=values).compact()
