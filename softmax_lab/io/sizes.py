"""Refusals of input past the stated limits."""

from io import BufferedIOBase
from typing import IO

import numpy as np

from softmax_lab import limits
from softmax_lab.errors import InputError

_WAY_OUT = "Use a part of it, or raise the limit with the environment variable SOFTMAX_LAB_MAX_MB."


def check_file(size: int) -> None:
    """Refuse a file of more bytes than the limit."""
    if size > limits.FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB. {_WAY_OUT}")


def check_unpacked(size: int) -> None:
    """Refuse a packed file that grows to more bytes than the limit."""
    if size > limits.UNPACKED_BYTES:
        limit = limits.UNPACKED_BYTES // limits.MEGABYTE
        raise InputError(f"Unpacked, the file is larger than the limit of {limit:,} MB. {_WAY_OUT}")


def check_stream(stream: IO[bytes] | BufferedIOBase) -> None:
    """Refuse too many bytes, too many lines or too long a line, with no more than a block of them in memory."""
    size = lines = unbroken = 0
    while block := stream.read(limits.MEGABYTE):
        breaks = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) or block.count(b"\r")
        size, lines, unbroken = size + len(block), lines + breaks, 0 if breaks else unbroken + len(block)
        check_unpacked(size)
        if lines > limits.ROWS + 1:
            raise InputError(f"The file has more lines than the limit of {limits.ROWS:,}. {_WAY_OUT}")
        check_line(unbroken, lines + 1)


def check_line(size: int, line: int) -> None:
    """Refuse a line of more bytes than the limit."""
    if size >= limits.LINE_BYTES:
        limit = limits.LINE_BYTES // limits.MEGABYTE
        raise InputError(f"Line {line:,} is longer than the limit of {limit} MB. A table has a row on each line.")


def check_shape(rows: int, columns: int) -> None:
    """Refuse too many rows, columns or cells."""
    if columns > limits.COLUMNS:
        raise InputError(f"The table has {columns:,} columns, and the limit is {limits.COLUMNS:,}.")
    if rows > limits.ROWS:
        raise InputError(f"The table has {rows:,} rows, and the limit is {limits.ROWS:,}. {_WAY_OUT}")
    if rows * columns > limits.CELLS:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns, "
            f"and the limit is {limits.CELLS:,} cells. {_WAY_OUT}"
        )
