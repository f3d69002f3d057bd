"""Numbers as people spell them. The decimal mark is decided for a whole column, never for one cell."""

import contextlib
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.schema import units
from softmax_lab.schema.units import NEARLY_ALL, SPACE
from softmax_lab.tables.arrays import Flags, Floats, first_of, holds, lengths, matching, remembered, to_arrow, to_numpy
from softmax_lab.tables.table import GLANCE, Column, trimmed

_MISSING = (
    r"|\?+|[-–—.*_]+|n\.?/?[ad]\.?|nan|nat|null|none|nil|missing|unknown|not available|<na>|\\n|k\.? ?a\.?|\(?blank\)?"
    r"|#(n/a|nv|div/0!|value!|ref!|num!|null!|name\?)|\.[a-z]"
)
_SIGN = (
    r"(?:(?:US|[ACRS]|AU|CA|NZ|HK|NT|MX)?\p{Sc}|[%％‰元円]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN"
    r"|kr\.?|zł|Kč|Rs\.?|руб\.?)"
)
_POINT_ONLY = r"-?(?:0\.\d{3}|\d{1,15}\.(?:\d\d?|\d{4,}))"  # the point can't be grouping thousands
_CLOCK = (
    r"(?i)^(?:(?P<day>-?\d{1,6}) days?,? \+?)?(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?:\.\d+)?)?(?:\pZ?(?P<half>[ap])m)?$"
)
_BARE = (  # rewritten in this order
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


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Floats  # (rows,) NaN where missing or unreadable
    unreadable: Flags  # (rows,) something was typed, and it is neither a number nor a way of saying 'missing'
    decimal: str
    percent: bool  # written with the sign, so that 45% is 45 here, where a workbook would hold 0.45
    reading: str  # the unit that they were read in, '' or units.BARE

    @property
    def unit(self) -> str:
        return units.name(self.reading)


def as_numbers(column: Column, decimal: str | None = None, unit: str | None = None) -> Numbers:
    """`decimal` only breaks a tie, as in a column of cells like 1,234 in a file that holds no other clue.

    Cells with units are turned into `unit`, or by default into the column's commonest. With '', a sole unit is dropped.
    """
    distinct = distinct_numbers(column, decimal, unit)
    unreadable = distinct.unreadable.take(column.codes) if distinct.unreadable.any() else np.zeros(len(column), bool)
    return replace(distinct, values=distinct.values.take(column.codes), unreadable=unreadable)


def distinct_numbers(column: Column, decimal: str | None = None, unit: str | None = None) -> Numbers:
    """As `as_numbers`, for each of `column.values`."""
    mark = settled_decimal(column) or decimal or _customary_decimal(column)
    values = _parse(column.values, mark)
    if column.native is not None and mark != ".":
        values = np.where(column.native, _parse(column.values, "."), values)
    if units.any_in(cells := _narrowed(column.values)):
        if unit is None:
            unit = units.commonest(cells, np.isfinite(values) * column.counts)
        unit = unit or units.sole(cells, ~missing(column.values))
        values = values * units.factors(cells, unit)
    unread, percent = np.isnan(values), holds(column.values, "%")
    if percent:  # shares such as 0.45 among cells such as 45%
        bare = ~matching(column.values, ".*%.*") & ~unread
        if (np.abs(values[bare]) <= 1).all() and (values[bare] % 1).any():
            values = np.where(bare, 100 * values, values)
    return Numbers(values, unread & ~missing(column.values) if unread.any() else unread, mark, percent, unit or "")


def converted_number(column: Column, distinct: Numbers) -> int | None:
    """The index of a value, such as 500 g, that was turned into another unit."""
    if not distinct.unit:
        return None
    changed = units.factors(_narrowed(column.values), distinct.unit) != 1
    return first_of(np.isfinite(distinct.values) & changed)


@remembered
def missing(values: pa.Array) -> Flags:
    """Which cells say 'no value' in a column of numbers or dates."""
    return matching(trimmed(values), _MISSING)


def decimal_evidence(column: Column) -> str | None:
    """The mark that reads more of the column's distinct cells, if either does."""
    if not holds(column.values, ".,") or (column.native is not None and column.native.all()):
        return None
    return _likelier_mark(column.values if column.native is None else column.values.filter(to_arrow(~column.native)))


@remembered
def _likelier_mark(values: pa.Array) -> str | None:
    sure = 0 if holds(values, ",") else matching(values[:GLANCE], _POINT_ONLY).sum()
    if sure and sure > np.isnan(_parse(values, ".")).sum():  # the usual case, and reading by commas is slow
        return "."
    if len(values) > GLANCE:
        point, comma = _readable(values[:GLANCE])
        # The first cells settle it if they are all words, or if they favour the only mark that occurs.
        if point == comma == 0:
            return None
        if point != comma and not holds(values, "," if point > comma else "."):
            return "." if point > comma else ","
    point, comma = _readable(values)
    return None if point == comma else "." if point > comma else ","


def _readable(values: pa.Array) -> list[int]:
    """How many are numbers with a decimal point, and how many with a comma."""
    return [int(np.isfinite(_parse(values, mark)).sum()) for mark in ".,"]


def settled_decimal(column: Column) -> str | None:
    """The decimal mark, if the user, the column or the rest of its file says which it is."""
    chosen, seen = column.context.chosen, column.context.seen
    if mark := chosen.decimal or decimal_evidence(column) or seen.decimal:
        return mark
    return "." if seen.separator == "," and not holds(column.values, ",") else None


def _customary_decimal(column: Column) -> str:
    return "," if column.context.seen.separator == ";" and holds(column.values, ",") else "."


def ambiguous_number(column: Column) -> int | None:
    """The index of a value, such as 1,234, that was read one way for want of any evidence."""
    if not holds(column.values, ".,") or settled_decimal(column):
        return None
    differs = np.abs(_parse(column.values, ".") - _parse(column.values, ",")) > 0
    return first_of(differs if column.native is None else differs & ~column.native)


@remembered
def _parse(values: pa.Array, mark: str) -> Floats:
    """Each value as a finite number with this decimal mark, or NaN."""
    if not holds(_narrowed(values), "0123456789"):
        return np.full(len(values), np.nan)
    if mark == "." or not holds(values, "."):
        with contextlib.suppress(pa.ArrowInvalid):
            return _finite(pc.replace_substring(trimmed(values), ",", ".") if mark == "," else trimmed(values))
    if holds(values, ":") and (hours := _hours(values)) is not None:
        return hours
    other = "," if mark == "." else r"\."
    whole = rf"\d+|[1-9]\d{{0,2}}(?:(?:{other}\d{{3}})+|(?:'\d{{3}})+)|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}"
    bare = _bare(values)
    good = matching(bare, rf"-?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?")
    digits = pc.replace_substring_regex(bare.filter(to_arrow(good)), f"{other}|'", "")
    numbers = np.full(len(values), np.nan)
    numbers[good] = _finite(pc.replace_substring(digits, ",", "."))
    return numbers


@remembered
def _hours(values: pa.Array) -> Floats | None:
    """Times of day and durations as hours, if the column holds little else.

    45:10 is unclear beside 1:02:03, so only one form is read: the one with seconds, unless it is rare.
    """
    parts = pc.extract_regex(trimmed(values), _CLOCK)
    found, parts = to_numpy(parts.is_valid()), parts.drop_null()
    if len(parts) < 0.9 * (~missing(values)).sum() or not len(parts):
        return None
    names = ("day", "hour", "minute", "second")
    day, hour, minute, second = (_finite(pc.utf8_lpad(parts.field(name), 1, "0")) for name in names)
    morning, afternoon = (matching(parts.field("half"), letter) for letter in "ap")
    exact = lengths(parts.field("second")) > 0
    hour = 24 * day + np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    hours = np.full(len(values), np.nan)
    hours[found] = np.where(exact == ((~exact).mean() < NEARLY_ALL), hour + minute / 60 + second / 3600, np.nan)
    return hours


@remembered
def _bare(values: pa.Array) -> pa.Array:
    """Without currency, per cent signs and units, with a plain minus in front and ' for a space among the digits."""
    bare = _narrowed(values)
    if matching(bare, r"-?[\d.,]*(?:e[-+]?\d+)?|\D*|.{40,}").all():
        return bare
    bare = units.stripped(bare)
    for pattern, replacement in _BARE:
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    return bare


@remembered
def _narrowed(values: pa.Array) -> pa.Array:
    """Trimmed, and with the full-width digits of East Asian keyboards made plain."""
    cells = trimmed(values)
    if not holds(cells, "０") or not matching(cells, r".*[０-９].*").any():
        return cells
    for plain in "0123456789.,-+":
        cells = pc.replace_substring(cells, chr(ord(plain) + 0xFEE0), plain)
    return cells


def _finite(digits: pa.Array) -> Floats:
    numbers = to_numpy(digits.cast(pa.float64()))
    return np.where(np.isfinite(numbers), numbers, np.nan)
