"""Single cells as numbers, in the many ways that people spell them.

Each function takes a column's distinct strings and gives one result for each. `numbers` chooses between the readings.
"""

import contextlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.schema import units
from softmax_lab.schema.units import NEARLY_ALL, SPACE
from softmax_lab.tables import trimmed
from softmax_lab.tables.arrays import Flags, Floats, holds, lengths, matching, remembered, to_arrow, to_numpy

_SIGN = (
    r"(?:(?:US|[ACRS]|AU|CA|NZ|HK|NT|MX)?\p{Sc}|[%％‰元円]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN"
    r"|kr\.?|zł|Kč|Rs\.?|руб\.?)"
)
_CLOCK = (
    r"(?i)^(?:(?P<day>-?\d{1,6}) days?,? \+?)?(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?:\.\d+)?)?(?:\pZ?(?P<half>[ap])m)?$"
)
_REWRITES = (  # applied in this order
    (r"[−–]", "-"),
    (rf"^{_SIGN}{SPACE}*-$|^-{SPACE}*{_SIGN}$", "0"),  # accountants' zero
    (rf"^(.*\d){SPACE}*(?:(?:CR|Cr)|(DR|Dr))$", r"\1\2"),  # a bank's credits and debits
    (rf"^([-+(]?){SPACE}*{_SIGN}{SPACE}*", r"\1"),
    (rf"{SPACE}*{_SIGN}(\)?)$", r"\1"),
    (r"^\(([\d.,].*)\)$|^([\d.,]+)(?:-|DR|Dr)$", r"-\1\2"),  # accountants' negatives
    (rf"^\+{SPACE}*|^'|^(-){SPACE}+", r"\1"),
    (r"(\d)[kK]$", r"\1e3"),
    (r"(\d)M$", r"\1e6"),
    (rf"{SPACE}|’", "'"),
)
_BELOW, _ABOVE = r"(?:[<＜]=?|=<|[≤≦⩽]|less than|under|below)", r"(?:[>＞]=?|[≥≧⩾]|(?:more|greater) than|over|above)"
_TRUE = r"1(?:[.,]0)?|true|t|yes|y|wahr|vrai|verdadero|verdadeiro|vero|waar|prawda|истина"
_FALSE = r"0(?:[.,]0)?|false|f|no|n|falsch|faux|falso|onwaar|fałsz|ложь"


@dataclass(frozen=True, eq=False)
class Limits:
    """The censored cells, which give a bound in place of a number, such as <1.0 or 90+."""

    cells: pa.Array  # (distinct,) every cell, without its limit sign
    below: Flags  # (distinct,) those that are somewhere below their number
    above: Flags


def limits(values: pa.Array) -> Limits:
    """Return which cells are censored, and all the cells trimmed, with ASCII digits and without their limit signs."""
    changed, below, above = _find_limits(values)
    return Limits(values if changed is None else changed, below, above)


@remembered
def _find_limits(values: pa.Array) -> tuple[pa.Array | None, Flags, Flags]:
    """Return the fields of `Limits`, with None for the cells if they are unchanged.

    A cached result that referred to its own argument would never be freed.
    """
    cells = _with_ascii_digits(trimmed(values))
    below = above = np.zeros(len(values), bool)
    if holds(cells, "<>≤＜+ ") and holds(cells, "0123456789"):
        below, above = matching(cells, rf"{_BELOW}.*\d.*"), matching(cells, rf"{_ABOVE}.*\d.*|[\d.,]+ ?\+")
    if below.any() or above.any():
        cells = pc.replace_substring_regex(cells, rf"(?i)^(?:{_BELOW}|{_ABOVE}){SPACE}*|^([\d.,]+) ?\+$", r"\1")
    return None if cells is values else cells, below, above


def _with_ascii_digits(cells: pa.Array) -> pa.Array:
    """Return the cells with the full-width digits of East Asian keyboards made plain."""
    if not holds(cells, "０") or not matching(cells, r".*[０-９].*").any():
        return cells
    for character in "0123456789.,-+":
        cells = pc.replace_substring(cells, chr(ord(character) + 0xFEE0), character)
    return cells


@remembered
def with_mark(cells: pa.Array, mark: str) -> Floats:
    """Read each cell with this decimal mark, "." or ",". A cell that is no finite number that way gives NaN."""
    if not holds(cells, "0123456789"):
        return np.full(len(cells), np.nan)
    if mark == "." or not holds(cells, "."):
        with contextlib.suppress(pa.ArrowInvalid):
            return _to_finite_floats(pc.replace_substring(cells, ",", ".") if mark == "," else cells)
    other = "," if mark == "." else r"\."
    whole = rf"\d+|[1-9]\d{{0,2}}(?:(?:{other}\d{{3}})+|(?:'\d{{3}})+)|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}"
    bare = _bare(cells)
    good = matching(bare, rf"-?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?")
    digits = pc.replace_substring_regex(bare.filter(to_arrow(good)), f"{other}|'", "")
    numbers = np.full(len(cells), np.nan)
    numbers[good] = _to_finite_floats(pc.replace_substring(digits, ",", "."))
    return numbers


def is_time(cells: pa.Array) -> Flags:
    """Return which cells are times of day or durations, such as 9:30 or 1 day, 2:00:00."""
    return matching(cells, _CLOCK) if holds(cells, ":") else np.zeros(len(cells), bool)


@remembered
def hours(cells: pa.Array) -> Floats:
    """Read times of day and durations as hours. Any other cell gives NaN.

    45:10 is unclear beside 1:02:03, so only one form is read: the one with seconds, unless it is rare.
    """
    values = np.full(len(cells), np.nan)
    if not (found := is_time(cells)).any():
        return values
    parts = pc.extract_regex(cells, _CLOCK).drop_null()
    names = ("day", "hour", "minute", "second")
    day, hour, minute, second = (_to_finite_floats(pc.utf8_lpad(parts.field(name), 1, "0")) for name in names)
    morning, afternoon = (matching(parts.field("half"), letter) for letter in "ap")
    hour = 24 * day + np.where(morning | afternoon, hour % 12 + np.where(afternoon, 12, 0), hour)
    has_seconds = lengths(parts.field("second")) > 0
    wants_seconds = (~has_seconds).mean() < NEARLY_ALL
    values[found] = np.where(has_seconds == wants_seconds, hour + minute / 60 + second / 3600, np.nan)
    return values


def truth_values(values: pa.Array) -> Floats:
    """Return 1 for each cell that says true as some program spells it, 0 for false, and NaN for any other."""
    cells = trimmed(values)
    return np.select([matching(cells, _TRUE), matching(cells, _FALSE)], [1.0, 0.0], np.nan)


def _bare(cells: pa.Array) -> pa.Array:
    """Return the cells without currencies, per cent signs or units, with a leading minus, and ' for a digit space."""
    return cells if matching(cells, r"-?[\d.,]*(?:e[-+]?\d+)?|\D*|.{40,}").all() else _rewritten(cells)


@remembered
def _rewritten(cells: pa.Array) -> pa.Array:
    """Return the cells without their units, after applying each of _REWRITES."""
    cells = units.stripped(cells)
    for pattern, replacement in _REWRITES:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _to_finite_floats(digits: pa.Array) -> Floats:
    """Cast strings to floats, with NaN for an infinite one. Raises ArrowInvalid if any is not a number."""
    numbers = to_numpy(digits.cast(pa.float64()))
    return np.where(np.isfinite(numbers), numbers, np.nan)
