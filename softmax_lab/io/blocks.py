"""Reading a file of any length as a run of tables, so that memory does not grow with it."""

import codecs
import gzip
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import BinaryIO, cast

import pyarrow as pa

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.io.archives import GZIP, UNPACKING_ERRORS, ZIP, damaged
from softmax_lab.io.arff import is_arff
from softmax_lab.io.decoding import as_utf8, detect_encoding, with_line_feeds
from softmax_lab.io.grid import Part, real_columns, to_table
from softmax_lab.io.json_lines import is_json_lines
from softmax_lab.io.parquet import PARQUET, PARQUET_ERRORS, arrow_table, damaged_parquet, open_parquet
from softmax_lab.io.parsing import TextLines, parse
from softmax_lab.io.reading import read
from softmax_lab.io.sizes import check_line, check_shape
from softmax_lab.io.spss_stata import SPSS, STATA
from softmax_lab.io.text import judge_delimited, with_encoding
from softmax_lab.io.workbooks import XLS
from softmax_lab.schema.context import with_context
from softmax_lab.schema.dates import ambiguous_date, could_hold_dates, settled_order
from softmax_lab.schema.numbers import ambiguous_number, settled_decimal
from softmax_lab.tables import AUTOMATIC, Column, Dialect, Table

BLOCK_BYTES = 4 * limits.MEGABYTE  # of text. A shorter file is read whole
BLOCK_CELLS = 600_000  # of Parquet
# The end of a block is read again with the next, since it may be half a quoted cell, or the start of a footer.
_OVERLAP_LINES = 2000
_LEAST_LINES = 100  # so that a wide table's blocks have rows enough to repay the work on each column


@dataclass(frozen=True, eq=False)
class Block:
    """Some consecutive rows of a file."""

    table: Table
    share_read: float  # of the file, up to its last row
    is_last: bool


def read_blocks(
    file: BinaryIO, name: str = "", dialect: Dialect = AUTOMATIC, *, expect: Sequence[str] = (), messages: bool = False
) -> Iterator[Block]:
    """Yield a seekable file's rows in order, in blocks with the same columns. The arguments are those of `read`.

    Delimited text, gzipped or not, and Parquet may be of any length. Other formats come whole, within the limits.
    """

    def blocks() -> Iterator[Block]:
        return _blocks(cast(BinaryIO, io.BufferedReader(_View(file))), name, dialect, expect, messages)

    return _with_consistent_formats(blocks)


class _View(io.RawIOBase):
    """A file with a position of its own, so that two readers can share it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(self._position)
        self._position = self._file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._file.seek(self._position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _blocks(file: BinaryIO, name: str, chosen: Dialect, expect: Sequence[str], messages: bool) -> Iterator[Block]:
    """Yield the file's blocks: in parts for Parquet and long delimited text, and otherwise as one."""
    size, _ = file.seek(0, io.SEEK_END), file.seek(0)
    start, _ = file.read(len(PARQUET)), file.seek(0)
    if start == PARQUET:
        yield from _parquet_blocks(file, name, chosen)
        return
    stream = cast(BinaryIO, gzip.GzipFile(fileobj=file)) if start.startswith(GZIP) else file
    try:
        head = stream.read(BLOCK_BYTES + 1)
        if len(head) > BLOCK_BYTES and _is_delimited(head):
            stream.seek(0)
            for table, is_last in _text_tables(_text_chunks(stream, chosen.encoding), name, chosen, expect, messages):
                yield Block(with_context(table, chosen), file.tell() / size, is_last)
            return
    except UNPACKING_ERRORS as error:
        raise damaged(error) from None
    file.seek(0)
    yield Block(
        read(file.read(min(size, limits.FILE_BYTES + 1)), name, chosen, expect=expect, messages=messages), 1, True
    )


def _is_delimited(head: bytes) -> bool:
    """Whether a file that starts with `head` is none of the binary formats, ARFF or JSON Lines."""
    text = head.removeprefix(codecs.BOM_UTF8)
    is_binary = head.startswith((ZIP, XLS, PARQUET)) or SPSS.match(head) or STATA.match(head)
    return not (is_binary or is_arff(text) or is_json_lines(text))


def _parquet_blocks(file: BinaryIO, name: str, chosen: Dialect) -> Iterator[Block]:
    """Yield a Parquet file's rows in batches of about BLOCK_CELLS cells."""
    try:
        parquet = open_parquet(file)
        rows, schema, done = parquet.metadata.num_rows, parquet.metadata.schema.to_arrow_schema(), 0
        check_shape(1, len(schema))
        if not rows:
            raise InputError("The Parquet file has no rows.")
        for batch in parquet.iter_batches(max(BLOCK_CELLS // len(schema), _LEAST_LINES)):
            table = arrow_table(name, pa.Table.from_batches([batch]), schema, done + 1, keep_all=True)
            done += len(batch)
            yield Block(with_context(table, chosen), done / rows, done == rows)
    except PARQUET_ERRORS as error:
        raise damaged_parquet(error) from None


def _text_chunks(stream: BinaryIO, encoding: str | None) -> Iterator[tuple[bytes, str]]:
    """Yield the text as whole lines of UTF-8, with the encoding so far: plain ASCII may turn out to be another."""
    decoder, rest, lines = None, b"", 0
    while raw := stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES // 4):
        if decoder is None and (encoding or not raw.isascii() or b"\0" in raw):
            as_utf8(b"", encoding := encoding or detect_encoding(raw))  # which refuses an unknown name
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(raw).encode(errors="replace") if decoder else raw
        except UnicodeError as error:
            line = lines + raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"Line {line} is not {encoding} text. Choose another encoding.") from None
        text = rest + text if lines or rest else text.removeprefix(codecs.BOM_UTF8)
        end = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1
        text, rest = with_line_feeds(text[:end]), text[end:]
        lines += text.count(b"\n")
        check_line(len(rest), lines + 1)
        if text:
            yield text, encoding or "ascii"
    if rest := with_line_feeds(rest):
        yield rest, encoding or "ascii"


def _text_tables(
    chunks: Iterator[tuple[bytes, str]], name: str, chosen: Dialect, expect: Sequence[str], messages: bool
) -> Iterator[tuple[Table, bool]]:
    """Yield the tables of delimited text, each with whether it is the last."""
    first = next(chunks)
    form = judge_delimited(first[0], chosen, expect, messages)
    layout, width, part, pending = form.layout, len(form.layout.names), Part(), b""
    current, rows = first, 0
    for following in chain(chunks, [None]):
        lines, encoding = TextLines(pending + form.as_csv(current[0])), current[1]
        current, pending = following or current, lines.data
        overlap = min(_OVERLAP_LINES, len(lines) // 4)
        if following and len(lines) - layout.start < _LEAST_LINES:
            continue
        grid = parse(lines, form.separator, layout.start, width, layout.taken_back, lines_before=part.lines_before)
        part = replace(part, places=part.places or real_columns(grid.columns, layout, expect))
        held = grid.lines[grid.lines > part.lines_before + len(lines) - overlap]
        if following and not len(held):  # the last record is longer than the overlap
            held = grid.lines[-1:]
        until = int(held[0]) if following and len(held) else None
        table = to_table(name, grid, layout, chosen.keep, expect, replace(part, until=until))
        done = len(lines) if until is None else until - part.lines_before - 1
        pending = bytes(lines.span(done, len(lines)))
        part = replace(part, lines_before=part.lines_before + done)
        layout = replace(layout, start=1, titles=(), subheadings=(), taken_back=(), notices=(), empty_lines=())
        table = replace(table, dialect=Dialect(separator=form.separator, header=layout.header))
        if len(table):
            rows += len(table)
            yield with_encoding(table, lines.data, encoding, chosen), following is None
    if not rows:
        raise InputError("The file has a header but no rows under it.")


def _with_consistent_formats(blocks: Callable[[], Iterator[Block]]) -> Iterator[Block]:
    """Yield the blocks with each column's decimal mark and date order inferred from the whole file.

    When a block has such cells and nothing so far settles them, the rest of the file is searched once.
    """
    marks: dict[str, str] = {}
    orders: dict[str, bool] = {}
    has_searched = False

    def learn(table: Table) -> None:
        """Record in `marks` and `orders` the decimal marks and date orders that this table settles."""
        for column in table.columns:
            if column.name not in marks and (mark := settled_decimal(column)) in (".", ","):
                marks[column.name] = mark
            if (
                column.name not in orders
                and could_hold_dates(column.values)
                and (order := settled_order(column)) is not None
            ):
                orders[column.name] = order

    def told(column: Column) -> Column:
        """Return the column with the decimal mark and date order found so far in its context."""
        seen = column.context.seen
        wanted = replace(
            seen, decimal=marks.get(column.name, seen.decimal), day_first=orders.get(column.name, seen.day_first)
        )
        return column if wanted == seen else replace(column, context=replace(column.context, seen=wanted))

    def is_open(column: Column) -> bool:
        """Whether the column's decimal mark or date order is still ambiguous."""
        column = told(column)
        return ambiguous_number(column) is not None or (
            could_hold_dates(column.values) and ambiguous_date(column) is not None
        )

    for block in blocks():
        table = block.table
        learn(table)
        if not (has_searched or block.is_last) and (unsettled := list(filter(is_open, table.columns))):
            has_searched = True
            for other in blocks():
                learn(other.table)
                if not any(map(is_open, unsettled)):
                    break
        yield replace(block, table=replace(table, columns=tuple(map(told, table.columns))))
