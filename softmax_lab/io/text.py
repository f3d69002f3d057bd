"""Text files: decoded, judged by their first lines, and then parsed whole."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from softmax_lab.errors import InputError
from softmax_lab.io.arff import is_arff, read_arff
from softmax_lab.io.decoding import as_utf8, detect_encoding, encoding_notices, with_line_feeds
from softmax_lab.io.digits import digit_grid, digit_head
from softmax_lab.io.grid import to_table
from softmax_lab.io.header_rules import USUAL_NAMES
from softmax_lab.io.headers import Layout, find_layout, line_with_names
from softmax_lab.io.json_lines import is_json_lines, read_json_lines
from softmax_lab.io.parsing import TextLines, parse, unguarded
from softmax_lab.io.quoting import rewriter
from softmax_lab.io.records import Record, records
from softmax_lab.io.separators import SEPARATORS, find_separator
from softmax_lab.io.sizes import check_shape, check_stream
from softmax_lab.progress import Progress
from softmax_lab.tables import GAPS, NO_HEADER, ONE_COLUMN, SPACES, Column, Dialect, Table, folded

_SAMPLE_BYTES, _SAMPLE_LINES = 100_000, 400
_MARKUP = re.compile(
    rb'\s*(?:(?P<JSON>[\[{]\s*[\[{]?\s*"[^"\n]*"\s*:|\[\s*\[)|(?P<HTML>(?i:<!doctype|<html|<\?xml|<table)))'
)


@dataclass(frozen=True)
class Delimited:
    """What the first lines of a delimited file show."""

    separator: str
    layout: Layout
    rewrite: Callable[[str], str] | None = None  # turns another way of quoting into CSV's

    def as_csv(self, text: bytes) -> bytes:
        """Return the UTF-8 text quoted as CSV is, line for line."""
        return self.rewrite(text.decode()).encode() if self.rewrite else text


def read_text(
    data: bytes, name: str, chosen: Dialect, expect: Sequence[str], messages: bool, progress: Progress
) -> Table:
    """Read delimited text, ARFF or JSON Lines. The arguments are those of `softmax_lab.io.read`."""
    check_stream(io.BytesIO(data))
    if not messages and (table := _read_digits(data, name, chosen, expect)) is not None:
        return table
    encoding = chosen.encoding or detect_encoding(data)
    text = with_line_feeds(as_utf8(data, encoding))
    progress(0.1, "Reading the rows")
    if is_arff(text):
        table = read_arff(text.decode(), name)
    elif is_json_lines(text):
        table = read_json_lines(text, name, progress)
    else:
        form = judge_delimited(text, chosen, expect, messages)
        layout, lines = form.layout, TextLines(form.as_csv(text))
        grid = parse(lines, form.separator, layout.start, len(layout.names), layout.taken_back, progress)
        progress(0.9, "Looking at the rows")
        table = to_table(name, grid, layout, chosen.keep, expect)
        table = replace(table, dialect=Dialect(separator=form.separator, header=layout.header))
    return with_encoding(table, text, encoding, chosen)


def with_encoding(table: Table, text: bytes, encoding: str, chosen: Dialect) -> Table:
    """Return the table with its encoding recorded, and with a notice if that was guessed from `text`."""
    notices = () if chosen.encoding else encoding_notices(text, encoding)
    dialect = replace(table.dialect or Dialect(), encoding=encoding)
    return replace(table, dialect=dialect, notices=notices + table.notices)


def _read_digits(data: bytes, name: str, chosen: Dialect, expect: Sequence[str]) -> Table | None:
    """Read a wide table of short whole numbers, of which only the head needs decoding. Any other gives None."""
    if not (head := digit_head(data)):
        return None
    encoding = chosen.encoding or detect_encoding(head)
    text = with_line_feeds(as_utf8(head, encoding))
    if is_arff(text) or (form := judge_delimited(text, chosen, expect)).layout.taken_back:
        return None
    if (grid := digit_grid(data, form.separator, form.layout.start, len(form.layout.names))) is None:
        return None
    table = to_table(name, grid, form.layout, chosen.keep, expect)
    table = replace(table, dialect=Dialect(separator=form.separator, header=form.layout.header))
    return with_encoding(table, text, encoding, chosen)


def judge_delimited(text: bytes, chosen: Dialect, expect: Sequence[str], messages: bool = False) -> Delimited:
    """Find the quoting, the separator and the header from the first lines of UTF-8 text."""
    if found := _MARKUP.match(text[:200]):
        raise InputError(f"This file holds {found.lastgroup}, not a table. Save it as CSV, .xlsx or JSON Lines.")
    head = _head(text, chosen.header or 0)
    if rewrite := rewriter("\n".join([*head, ""])):
        head = rewrite("\n".join(head)).split("\n")
    separator = chosen.separator or find_separator(head[max((chosen.header or 1) - 1, 0) :] or head, expect)
    if separator not in SEPARATORS and (len(separator.encode()) != 1 or separator in '"\r\0'):
        raise InputError(f"The separator must be one plain character, not “{separator}”.")
    sample = list(records(head, separator))
    if messages and not (chosen.separator or chosen.header) and _is_bare_messages(sample, separator, expect):
        return Delimited(ONE_COLUMN, Layout(NO_HEADER, expect, 1))
    check_shape(1, max((len(record.cells) for record in sample), default=0))
    layout = find_layout(sample, chosen, expect)
    return Delimited(separator, replace(layout, names=unguarded(Column.of("", layout.names)).cells()), rewrite)


def _is_bare_messages(sample: Sequence[Record], separator: str, expect: Sequence[str]) -> bool:
    """Whether each line is just a message: there is no header, and any commas are those of prose."""
    if not sample or line_with_names(sample, expect):
        return False
    if separator in (SPACES, GAPS, ONE_COLUMN):
        return len(sample) == 1 or folded(" ".join(sample[0].cells)) not in USUAL_NAMES
    if any(folded(cell) in USUAL_NAMES for cell in sample[0].cells) and len(sample) > 1:
        return False
    # Prose puts a space after its commas, or digits round them, and has no tabs.
    in_table = [any(_is_field_break(*pair) for pair in zip(row.cells, row.cells[1:], strict=False)) for row in sample]
    is_even = len({len(row.cells) for row in sample}) == 1
    if separator == "\t":
        return not is_even
    return not (len(sample) > 1 and is_even and sum(in_table) > 0.8 * len(sample))


def _is_field_break(before: str, after: str) -> bool:
    """Whether a comma between these texts looks like a separator, and not like prose or a number's comma."""
    return not after.startswith(" ") and not (before[-1:].isdigit() and after[:1].isdigit())


def _head(text: bytes, skip: int) -> list[str]:
    """Return the first lines after `skip` of them too: enough to judge by, but few if they are long."""
    head: list[str] = []
    filled = size = 0
    for line in islice(io.BytesIO(text), _SAMPLE_LINES + skip + 10_000):
        head.append(line.removesuffix(b"\n").decode())
        filled, size = filled + (not line.isspace()), size + len(line)
        enough = _SAMPLE_LINES if size < _SAMPLE_BYTES else 30 if size < 10 * _SAMPLE_BYTES else 8
        if filled - skip >= enough:
            break
    if not filled:
        raise InputError("The file is empty.")
    check_shape(1, min(max(map(line.count, ",;\t|")) + 1 for line in head[-3:-1] or head))  # before any splitting
    return head
