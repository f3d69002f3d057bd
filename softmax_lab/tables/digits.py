"""A fast way through wide tables of short whole numbers, such as pixels and counts.

A cell of up to three digits, read as a numeral whose digits run from 1 to 10, is its own index in the list
"", "0", … "9", "00", … "999". So whole blocks of bytes become codes by arithmetic, with no cell hashed or copied.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from softmax_lab.tables.arrays import strings
from softmax_lab.tables.table import Column

_LEAST_WIDTH = 64  # in a narrower table, carrying 1,111 values a column would cost more than it saves
_BLOCK = 1 << 18  # bytes at a time, so that the work stays in the processor's cache


def digit_columns(data: bytes, start: int, separator: str, width: int) -> list[Column] | None:
    """The columns of the lines from byte `start` on, or None unless every line is just `width` such cells."""
    if width < _LEAST_WIDTH or len(separator) != 1:
        return None
    end = len(data)
    while end > start and data[end - 1] in b"\r\n":
        end -= 1
    cuts = [start]
    while cuts[-1] < end:
        cuts.append(data.find(b"\n", cuts[-1] + _BLOCK, end) + 1 or end)

    def parse(span: tuple[int, int]) -> NDArray[np.int16] | None:
        return _codes(data[span[0] : span[1]], ord(separator), width)

    spans = list(pairwise(cuts))
    if not spans or parse(spans[0]) is None:
        return None
    with ThreadPoolExecutor(2) as pool:
        blocks = [block for block in pool.map(parse, spans) if block is not None]
    if len(blocks) < len(spans):
        return None
    values = strings(["".join(digits) for length in range(4) for digits in product("0123456789", repeat=length)])
    return [Column("", values, codes) for codes in np.concatenate(blocks, axis=1)]


def _codes(block: bytes, separator: int, width: int) -> NDArray[np.int16] | None:
    """(width, rows) codes for some whole lines."""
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
    return np.ascontiguousarray(codes.take(ends).reshape(rows, width).T)
