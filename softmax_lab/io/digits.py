"""A fast parser for wide tables of short whole numbers, such as pixels and counts.

A cell of up to three digits, read as a numeral whose digits run from 1 to 10, is its own index in the list
"", "0", … "9", "00", … "999". So whole blocks of bytes become codes by arithmetic, with no cell hashed or copied.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from softmax_lab.io.grid import Grid
from softmax_lab.io.sizes import check_shape
from softmax_lab.tables import Column
from softmax_lab.tables.arrays import strings

# In a table of under 64 columns, carrying 1,111 values in each would cost more than it saves.
_WIDE_LINE = re.compile(rb"\n(?:\d{0,3}[,;\t| ]){63,}\d{0,3}\r?\n")
_FEWEST_ROWS = 1000  # likewise
_HEAD = 1 << 20  # bytes
_BLOCK = 1 << 18  # bytes at a time, so that the work stays in the processor's cache


def digit_head(data: bytes) -> bytes | None:
    """Return the file's first megabyte of lines if the last has 64 or more numbers of up to 3 digits, else None."""
    end = data.rfind(b"\n", 0, _HEAD) + 1
    start = data.rfind(b"\n", 0, max(end - 3, 0))
    return data[:end] if _WIDE_LINE.match(data, start, end) else None


def digit_grid(data: bytes, separator: str, start: int, width: int) -> Grid | None:
    """Parse the lines from `start` on, if each is just `width` whole numbers of up to 3 digits; else None."""
    above = re.match(rb"(?:[^\r\n]*\r?\n){%d}" % (start - 1), data)
    if not above or len(separator) != 1:
        return None
    end = len(data)
    while end > above.end() and data[end - 1] in b"\r\n":
        end -= 1
    cuts = [above.end()]
    while cuts[-1] < end:
        cuts.append(data.find(b"\n", cuts[-1] + _BLOCK, end) + 1 or end)
    text = np.frombuffer(data, np.uint8)
    firsts = np.cumsum([0, *(np.count_nonzero(text[a : b - 1] == ord("\n")) + 1 for a, b in pairwise(cuts))])
    rows = int(firsts[-1])
    check_shape(rows, width)
    if rows < _FEWEST_ROWS:
        return None
    codes = np.empty((width, rows), np.int16)

    def fill(index: int) -> bool:
        """Parse one block into `codes`, and return whether all its lines had the expected form."""
        block = _parse_block(data[cuts[index] : cuts[index + 1]], ord(separator), width)
        if block is not None:
            codes[:, firsts[index] : firsts[index + 1]] = block.T
        return block is not None

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        if not rows or not all(pool.map(fill, range(len(cuts) - 1))):
            return None
        numerals = ["".join(digits) for length in range(4) for digits in product("0123456789", repeat=length)]
        values = strings(numerals[: codes.max() + 1])
        columns = [Column("", values, column) for column in codes]
        list(pool.map(lambda column: column.counts, columns))  # every later step needs them, and they are remembered
    return Grid(
        columns,
        np.arange(rows) + start,
        np.full(rows, width),
        blank_lines=np.arange(max(data.count(b"\n", end) - 1, 0)) + start + rows,
    )


def _parse_block(block: bytes, separator: int, width: int) -> NDArray[np.int16] | None:
    """Return each cell's index in the list of numerals, (rows, width), or None if a line has any other form."""
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n")
    text = np.frombuffer(b"\n\n\n" + block.removesuffix(b"\n") + b"\n", np.uint8)
    is_digit = text - ord("0") < 10
    digit = (text - (ord("0") - 1)) * is_digit
    # Each of these is aligned with text[3:], and looks back from there.
    two = is_digit[2:-1] & is_digit[1:-2]
    if (two & is_digit[:-3] & is_digit[3:]).any():
        return None
    ends = np.flatnonzero(~is_digit[3:])
    rows = len(ends) // width
    if len(ends) != rows * width or np.count_nonzero(text == separator) != rows * (width - 1):
        return None
    if (text[3:][ends[width - 1 :: width]] != ord("\n")).any():
        return None
    codes = (digit[:-3] * two).astype(np.int16) * 100 + (digit[2:-1] + 10 * digit[1:-2] * two)
    return codes.take(ends).reshape(rows, width)
