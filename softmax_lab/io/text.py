"""Delimited text: decoded by chardet, judged by its first lines, and then parsed whole."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import chardet

from softmax_lab.errors import InputError
from softmax_lab.io.digits import digit_grid, digit_head
from softmax_lab.io.grid import to_table
from softmax_lab.io.headers import Layout, find_layout
from softmax_lab.io.parsing import parse, unguarded
from softmax_lab.io.quoting import as_csv
from softmax_lab.io.records import records
from softmax_lab.io.separators import SEPARATORS, find_separator
from softmax_lab.io.sizes import check_shape, check_stream
from softmax_lab.tables.table import Column, Dialect, Table
from softmax_lab.wording import quoted

_DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "cp932", "cp949"),
)
ENCODINGS = (*_DETECTED, "cp1250", "big5", "cp850", "mac-roman")  # detecting these spoils more than it mends
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 100_000, 400
_MARKUP = re.compile(
    r'\s*(?:(?P<JSON>[\[{]\s*[\[{]?\s*"[^"\n]*"\s*:|\[\s*\[)|(?P<HTML>(?i:<!doctype|<html|<\?xml|<table)))'
)


def read_text(data: bytes, name: str, dialect: Dialect, expect: Sequence[str]) -> Table:
    check_stream(io.BytesIO(data))
    grid = None
    if head := digit_head(data):  # if the rest is digits too, it needs no decoding
        text, encoding, separator, layout = _judge(head, dialect, expect)
        grid = digit_grid(data, separator, layout.start, len(layout.names))
    if grid is None:
        text, encoding, separator, layout = _judge(data, dialect, expect)
        check_shape(text.count("\n") - layout.start, len(layout.names))
        grid = parse(text, separator, layout.start, len(layout.names))
    table = to_table(name, grid, layout, expect)
    notices = () if dialect.encoding else _guess_notice(text, encoding)
    return replace(table, dialect=Dialect(encoding, separator, layout.header), notices=notices + table.notices)


def _judge(data: bytes, dialect: Dialect, expect: Sequence[str]) -> tuple[str, str, str, Layout]:
    """The text, its encoding, and the separator and layout that its first lines show."""
    encoding = dialect.encoding or _encoding(data)
    text = as_csv(_decoded(data, encoding))
    head = _head(text, dialect.header or 0)
    separator = dialect.separator or find_separator(head[max((dialect.header or 1) - 1, 0) :] or head, expect)
    if separator not in SEPARATORS and (len(separator.encode()) != 1 or separator in '"\r\0'):
        raise InputError(f"The separator must be one plain character, not “{separator}”.")
    sample = list(records(head, separator))
    check_shape(1, max((len(record.cells) for record in sample), default=0))
    layout = find_layout(sample, dialect.header, expect)
    layout = replace(layout, names=unguarded(Column.of("", layout.names)).cells())
    return text, encoding, separator, layout


def _encoding(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data), include_encodings=_DETECTED, compat_names=False)["encoding"]
    if found is None:
        raise InputError("This file is not a table. Use CSV or other delimited text, an Excel workbook or Parquet.")
    return found


def _decoded(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"There is no encoding called “{encoding}”. Try one of {', '.join(ENCODINGS)}.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not {encoding} text. Choose another encoding.") from None
    if found := _MARKUP.match(text[:200]):
        raise InputError(f"This file holds {found.lastgroup}, not a table. Save the table as CSV or .xlsx.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _guess_notice(text: str, encoding: str) -> tuple[str, ...]:
    if encoding.startswith(("ascii", "utf")) or not (found := re.search(r"[^\x00-\x7f]", text)):
        return ()
    around = text[max(found.start() - 12, 0) : found.end() + 12]
    word = re.findall(r"[a-zA-Z]*[^\x00-\x7f]+[a-zA-Z]*", around)[0]
    return (f"The file is not UTF-8, and was read as {encoding}. If {quoted(word)} looks wrong, set the encoding.",)


def _head(text: str, skip: int) -> list[str]:
    """The first lines: enough to judge by, but few if they are long."""
    head: list[str] = []
    filled = size = 0
    for found in islice(re.finditer(r"(.*)\n?", text), _SAMPLE_LINES + skip + 10_000):
        head.append(found[1])
        filled, size = filled + bool(found[1].strip()), size + len(found[1])
        if filled - skip >= (
            _SAMPLE_LINES if size < _SAMPLE_CHARACTERS else 30 if size < 50 * _SAMPLE_CHARACTERS else 5
        ):
            break
    check_shape(1, min(max(map(line.count, ",;\t|")) + 1 for line in head[-3:-1] or head))  # before any splitting
    return head
