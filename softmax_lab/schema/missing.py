"""Cells that mean "no value": markers such as n/a, and numeric codes such as 999."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from softmax_lab.tables import Column, trimmed
from softmax_lab.tables.arrays import Flags, Floats, Ints, matching, remembered

_MARKERS = (
    r"|\?+|[-–—.*_]+|n\.?/?[ad]\.?|nan|nat|null|none|nil|missing|unknown|not available|<na>|\\n|k\.? ?a\.?|\(?blank\)?"
    r"|#(n/a|nv|div/0!|value!|ref!|num!|null!|name\?)|\.[a-z]"
)
_NUMERIC_CODE = re.compile(r"-?\d+(?:[.,]\d+)?")
_CUSTOMARY_CODE = re.compile(r"-1|-?(?:9+|9{2,}\.9+|9+[5-8]|7{2,}|8{2,})")
_COMPANION_CODE = re.compile(r"[78]|-[2-8]")  # "refused" and "don't know", which count only beside a customary code

# How far a code must lie from the other values.
OBVIOUS_GAP = 10  # times their range: this far out, even one row is a code
TAIL_GAP = 6  # times the range of their top decile, since a long tail can end in a real, top-coded 99999
MANY_VALUES = 8  # with fewer, they must be the steps of a scale: 3, 6 and 9 may be doses


@remembered
def missing_markers(values: pa.Array) -> Flags:
    """Return which strings say "no value" in a column of numbers or dates, such as "", "?" and "n/a"."""
    return matching(trimmed(values), _MARKERS)


def stated_codes(column: Column) -> tuple[str, ...]:
    """Return the missing codes that the column's file declares, and those that the user gave for the whole file."""
    return tuple(dict.fromkeys([*column.declared.missing, *(column.context.chosen.missing or ())]))


def code_values(codes: Sequence[str]) -> list[float]:
    """Return the values of those codes that are numbers."""
    return [float(code.replace(",", ".")) for code in map(str.strip, codes) if _NUMERIC_CODE.fullmatch(code)]


def is_code(values: pa.Array, codes: Sequence[str]) -> Flags:
    """Return which strings spell one of the codes, whatever their case and padding. 999.0 spells 999."""
    if not codes:
        return np.zeros(len(values), bool)
    patterns = []
    for code in map(str.strip, codes):
        literal = "".join(rf"\x{{{ord(character):x}}}" for character in code)
        patterns.append(literal + r"(?:[.,]00?)?" if code.removeprefix("-").isdecimal() else literal)
    return matching(trimmed(values), "|".join(patterns))


def detect_codes(values: Floats, counts: Ints) -> tuple[str, ...]:
    """Return the numbers in a column that stand for "no answer": customary codes that lie apart from the rest.

    `values` (cells,) are the column's numbers in rising order, and `counts` (cells,) their numbers of rows.
    """
    values, starts = np.unique(values, return_index=True)  # 999 and 999.0 are one value
    counts = np.add.reduceat(counts, starts)
    low = _codes_at_top(-values[::-1], counts[::-1], sign=-1)
    high = _codes_at_top(values[low:], counts[low:], sign=1)
    return tuple(f"{value:.15g}" for value in (*values[:low], *values[len(values) - high :]))


def _codes_at_top(values: Floats, counts: Ints, sign: int) -> int:
    """Return how many of the largest values are codes. With a `sign` of -1, the values are the column's, negated."""
    spellings = []
    for value in values[:1:-1]:  # two values at least are real
        spelling = f"{sign * value:.15g}"
        if value <= 0 or not (_CUSTOMARY_CODE.fullmatch(spelling) or _COMPANION_CODE.fullmatch(spelling)):
            break
        spellings.append(spelling)
    for size in range(len(spellings), 0, -1):
        customary = any(map(_CUSTOMARY_CODE.fullmatch, spellings[:size]))
        if customary and _lies_apart(values[-size], counts[-size:].sum(), values[:-size], counts[:-size]):
            return size
    return 0


def _lies_apart(code: float, rows: int, others: Floats, counts: Ints) -> bool:
    """Whether a positive value that fills `rows` rows is far enough above the other values to be a missing code.

    `others` are the column's remaining distinct values in ascending order, and `counts` their numbers of rows.
    """
    gap, width = code - others[-1], others[-1] - others[0]
    if gap / OBVIOUS_GAP >= width:
        return True
    is_scale = (others % 1 == 0).all() and len(others) >= 0.75 * (width + 1)
    alone_in_sign = others[-1] <= 0
    if rows < 2 or not (is_scale or len(others) >= MANY_VALUES or (alone_in_sign and code > 9)):
        return False
    if alone_in_sign:  # but -1 next to 0 may be one more step
        return bool(gap > 1)
    tail = others[-1] - others[np.searchsorted(np.cumsum(counts), 0.9 * counts.sum())]
    return bool(gap >= width and gap / TAIL_GAP >= tail)
