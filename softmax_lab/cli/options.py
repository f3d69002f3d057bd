"""The options that say which table a command reads, and how."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from softmax_lab import limits
from softmax_lab.cli.output import STANDARD_STREAM
from softmax_lab.io import read
from softmax_lab.tables import NO_HEADER, SPACES, Dialect, Table

_SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "spaces": SPACES}


def file_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the FILE argument and the reading options to a command's parser."""
    parser.add_argument(
        "file", type=Path, help="a table: CSV or other text, Excel, Parquet, SPSS or Stata; - for standard input"
    )
    add = parser.add_argument_group("how the file is written (worked out unless given)").add_argument
    add("--encoding", help="such as utf-8, cp1252 or gbk")
    add("--separator", type=lambda text: _SEPARATOR_NAMES.get(text, text), help="a character, or tab or spaces")
    add("--header", type=_header_line, metavar="LINE", help="the header's line, or none")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    add("--day-first", action=argparse.BooleanOptionalAction, help="whether 01/02/2024 is in February")
    add("--sheet", help="the sheet of a workbook")
    add("--missing", nargs="*", action="extend", metavar="VALUE", help="the codes that mean no answer; none if empty")
    add("--keep-lines", nargs="+", action="extend", type=int, metavar="LINE", help="skipped lines to read as rows")


def _header_line(text: str) -> int:
    """Parse --header: a line's number, or "none"."""
    if text != "none" and not text.isdecimal():
        raise argparse.ArgumentTypeError("must be a line's number, or none")
    return NO_HEADER if text == "none" else int(text)


def chosen_dialect(options: argparse.Namespace) -> Dialect:
    """Return the reading options that the user gave."""
    return Dialect(
        encoding=options.encoding,
        separator=options.separator,
        header=options.header,
        decimal=options.decimal,
        day_first=options.day_first,
        sheet=options.sheet,
        missing=None if options.missing is None else tuple(options.missing),
        keep=tuple(options.keep_lines or ()),
    )


@contextmanager
def open_seekable(path: Path) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`, so that it can be read twice. A pipe is copied to a temporary file."""
    with _open_input(path) as file:
        if file.seekable() and not file.tell():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            yield copy


def _open_input(path: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb")


def read_table(options: argparse.Namespace, expect: Sequence[str] = (), path: Path | None = None) -> Table:
    """Read the command's FILE, or `path`, with the reading options. `expect` is as in `softmax_lab.io.read`."""
    path = path or options.file
    with _open_input(path) as file:
        data = file.read(limits.FILE_BYTES + 1)  # one byte past the limit is enough to be refused
    return read(data, "table" if path == STANDARD_STREAM else path.name, chosen_dialect(options), expect=expect)
