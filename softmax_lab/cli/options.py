"""What the commands share: reading a table, telling the user things, and writing a file whole or not at all."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.io import read
from softmax_lab.tables import NO_HEADER, SPACES, Dialect, Table

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "spaces": SPACES}


def file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table: CSV or other text, .xlsx, Parquet or .gz")
    group = parser.add_argument_group("how the file is written (worked out unless given)")
    group.add_argument("--encoding", help="such as utf-8, cp1252 or gbk")
    group.add_argument(
        "--separator", type=lambda text: SEPARATORS.get(text, text), help="a character, or tab or spaces"
    )
    group.add_argument("--header", type=_header, metavar="LINE", help="the header's line, or none")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    group.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="whether 01/02/2024 is in February")
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument(
        "--missing", nargs="*", action="extend", metavar="VALUE", help="the codes that mean no answer; none if empty"
    )


def _header(text: str) -> int:
    return NO_HEADER if text == "none" else int(text)


def read_table(options: argparse.Namespace, expect: Sequence[str] = ()) -> Table:
    with options.file.open("rb") as file:
        data = file.read(limits.FILE_BYTES + 1)  # one byte past the limit is enough to be refused
    dialect = Dialect(
        encoding=options.encoding,
        separator=options.separator,
        header=options.header,
        decimal=options.decimal,
        day_first=options.day_first,
        sheet=options.sheet,
        missing=None if options.missing is None else tuple(options.missing),
    )
    return read(data, options.file.name, dialect, expect=expect)


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        print(notice, file=sys.stderr)


def show_progress(share: float, message: str) -> None:
    """One line that rewrites itself, on a terminal only."""
    if sys.stderr.isatty():
        print(f"\r\033[K{share:4.0%} {message}" if message else "\r\033[K", end="", file=sys.stderr, flush=True)


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def check_output(path: Path, *inputs: Path) -> None:
    """Refuse, before any slow work, an output that can't be written or that would replace an input."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(
            f"Can't write {path}: " + ("it is a folder." if path.is_dir() else "its folder does not exist.")
        )
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is also an input, and writing to it would destroy it. Choose another name.")


def save(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
        path.write_bytes(data)
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
