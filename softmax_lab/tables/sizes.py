"""Refusals of input past the stated limits."""

from softmax_lab import limits
from softmax_lab.errors import InputError

_WAY_OUT = "Use a part of it, or raise the limit with the environment variable SOFTMAX_LAB_MAX_MB."


def check_file(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB. {_WAY_OUT}")


def check_unpacked(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        limit = limits.UNPACKED_BYTES // limits.MEGABYTE
        raise InputError(f"Unpacked, the file is larger than the limit of {limit:,} MB. {_WAY_OUT}")


def check_shape(rows: int, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise InputError(f"The table has {columns:,} columns, and the limit is {limits.COLUMNS:,}.")
    if rows > limits.ROWS:
        raise InputError(f"The table has {rows:,} rows, and the limit is {limits.ROWS:,}. {_WAY_OUT}")
    if rows * columns > limits.CELLS:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns, "
            f"and the limit is {limits.CELLS:,} cells. {_WAY_OUT}"
        )
