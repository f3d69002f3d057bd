"""Columns of dates in their common spellings: working out their format, and parsing them by it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs
from numpy.typing import NDArray

from softmax_lab.schema.formats import ColumnFormat, Kind
from softmax_lab.schema.missing import is_code, missing_markers, stated_codes
from softmax_lab.tables import Column, trimmed
from softmax_lab.tables.arrays import Flags, Ints, first_of, holds, matching, remembered, to_arrow, to_numpy

Moments = NDArray[np.datetime64]

EARLIEST_MIDDLE = 1945  # of a column of two-digit years, so that 40 to 99 are 1900s and 25 to 55 are 2000s

_MONTH_NAMES = (  # English, German, French, Spanish, Portuguese, Italian and Dutch; three letters or more will do
    "january januar jänner janvier enero janeiro gennaio januari",
    "february februar février fevrier febrero fevereiro febbraio februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dezembro dicembre",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_GAP = r"(?:\.? de |[-/.,年月년월] ?| |\., )"
_MONTH = "[a-zà-ÿ]{3,10}"  # a pattern for any alphabet's letters would take longer to compile than a file to read
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    rf"(?P<a>\d{{1,4}}|{_MONTH})(?:st|nd|rd|th|er)?{_GAP}(?P<b>\d{{1,4}}|{_MONTH})(?:st|nd|rd|th|月)?"
    rf"(?:{_GAP}(?P<c>\d{{1,4}})[日일.]?)?"
    r"(?:(?:t|,? +| at |:)(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r"[ \x{202f}]?(?:(?P<half>[ap])\.? ?m\.?)? ?(?:z|utc|[a-z]{2,3}t)? ?(?:[-+]\d\d?(?::?\d\d)?)?)?$"
)
_REWRITES = (
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3"),  # 20240131
    (r"^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r"^(\d\d?)([a-z]{3})(\d\d)", r"\1-\2-\3"),  # 31JAN2024
    (r"^([a-z]{3} [a-z]{3}) +(\d+) ([\d:]+) (?:\S+ )?(\d{4})$", r"\1 \2 \4 \3"),  # Wed Jan 31 09:00:00 2024
)


@dataclass(frozen=True, eq=False)
class Dates:
    """Parsed cells. The arrays have an entry for each distinct cell or for each row, as the function says."""

    values: Moments  # in seconds, by the clock as written; NaT where missing or unreadable
    unreadable: Flags  # something was typed, and it is neither a date nor a way of saying "missing"
    format: ColumnFormat


def parse_dates(column: Column, format: ColumnFormat) -> Dates:
    """Parse each of the column's distinct cells, `column.values`, by a format."""
    month_first, day_first, short_year = _parse_both_orders(column.values)
    preferred, other = (day_first, month_first) if format.day_first else (month_first, day_first)
    moments = np.where(np.isnat(preferred), other, preferred)
    if format.pattern:
        declared = _by_pattern(column.values, format.pattern)
        moments = np.where(np.isnat(declared), moments, declared)
        short_year = short_year & np.isnat(declared)
    coded = is_code(column.values, format.missing_codes)
    moments[coded] = np.datetime64("NaT", "s")
    if (short_year := short_year & np.isfinite(moments)).any():
        moments[short_year] = _in_century(moments[short_year], format.first_year)
    return Dates(moments, np.isnat(moments) & ~coded & ~missing_markers(column.values), format)


def distinct_dates(column: Column, missing_codes: tuple[str, ...] | None = None) -> Dates:
    """Parse each of `column.values` by the column's own spelling, and give the format that a model would save."""
    month_first, day_first, _ = _parse_both_orders(column.values)
    order = settled_order(column)
    if np.array_equal(month_first, day_first, equal_nan=True):
        order = None
    elif order is None:
        order = _customary_order(column)
    codes = stated_codes(column) if missing_codes is None else missing_codes
    dates = parse_dates(column, ColumnFormat(Kind.DATE, codes, day_first=order, pattern=column.declared.date_format))
    known = dates.values[np.isfinite(dates.values) & (column.counts > 0)]
    if not len(known):
        return dates
    return replace(dates, format=structs.replace(dates.format, first_year=first_year(known.min(), known.max())))


def as_dates(column: Column) -> Dates:
    """As `distinct_dates`, with an entry for each row."""
    distinct = distinct_dates(column)
    return Dates(distinct.values.take(column.codes), distinct.unreadable.take(column.codes), distinct.format)


def first_year(earliest: np.datetime64, latest: np.datetime64) -> int | None:
    """Return the first year of the 100-year window in which to read two-digit years, or None if none is wide enough.

    The window holds both dates and, if there is room, at least ten years after the latest.
    """
    first, last = (int(moment.astype("datetime64[Y]").astype(int)) + 1970 for moment in (earliest, latest))
    return min(first, max((first + last - 99) // 2, last - 89)) if last - first < 100 else None


def _by_pattern(values: pa.Array, pattern: str) -> Moments:
    """Parse each string by a `strptime` pattern, by the clock as written. One that doesn't fit gives NaT."""

    def parse(cell: str) -> datetime | None:
        try:
            return datetime.strptime(cell, pattern).replace(tzinfo=None)
        except (ValueError, re.error):  # the second is for a pattern that repeats a field
            return None

    return np.array([parse(cell) for cell in trimmed(values).to_pylist()], "datetime64[s]")


def _in_century(moments: Moments, since: int | None) -> Moments:
    """Shift dates by whole centuries into the 100 years from `since` or, if it is None, into the narrowest span."""
    months, years = moments.astype("datetime64[M]"), moments.astype("datetime64[Y]").astype(int) + 1970
    if since is None:
        seen = np.unique(years)
        gaps = np.diff(seen, prepend=seen[-1] - 100)
        middle = int(seen[gaps.argmax()] + (100 - gaps.max()) // 2)
        since = int(seen[gaps.argmax()]) - (middle - EARLIEST_MIDDLE) // 100 * 100
    return months - (1200 * ((years - since) // 100)).astype("timedelta64[M]") + (moments - months)


@remembered
def could_hold_dates(values: pa.Array) -> bool:
    """Whether any of the first 200 cells has three separated parts, like a date. This is a quick filter for parsing."""
    head = values[:200]
    return (
        holds(head, "0123456789") and holds(head, "/-. ") and bool(matching(head, r".*\w[-/. ]+\w+[-/., ]+\d.*").any())
    )


def order_evidence(column: Column) -> bool | None:
    """Return True if more distinct cells are valid day first, False if more are month first, or None for a tie."""
    month_first, day_first = (np.isfinite(moments).sum() for moments in _parse_both_orders(column.values)[:2])
    return None if month_first == day_first else bool(day_first > month_first)


def settled_order(column: Column) -> bool | None:
    """Return whether the day comes first, according to the user, the column or its file, or None if none says."""
    clues = column.context.chosen.day_first, order_evidence(column), column.context.seen.day_first
    return next((clue for clue in clues if clue is not None), None)


def _customary_order(column: Column) -> bool:
    """Guess whether the day comes first: yes, unless dates have slashes and the file has no ";" or decimal comma."""
    seen = column.context.seen
    return not holds(column.values, "/") or seen.separator == ";" or seen.decimal == ","


def dates_both_ways(column: Column) -> Flags:
    """Return which of `column.values` are one date with the day first, and another with the month first."""
    month_first, day_first, _ = _parse_both_orders(column.values)
    differ = np.isfinite(month_first) & np.isfinite(day_first) & (month_first != day_first)
    return differ & (not column.declared.date_format)


def ambiguous_date(column: Column) -> int | None:
    """Return the index of a distinct cell, such as 01/02/2024, whose order nothing in the file settles."""
    return first_of(dates_both_ways(column)) if settled_order(column) is None else None


def conflicting_dates(column: Column) -> tuple[int, int] | None:
    """Return the indices of a cell that must be day first and one that must be month first, if both occur."""
    month_first, day_first = (
        np.isfinite(moments) & (column.counts > 0) for moments in _parse_both_orders(column.values)[:2]
    )
    by_day, by_month = first_of(day_first & ~month_first), first_of(month_first & ~day_first)
    return None if by_day is None or by_month is None else (by_day, by_month)


def ambiguous_century(column: Column, distinct: Dates) -> int | None:
    """Return the index of a cell with a year from 30 to 68, which Excel and strptime put in different centuries."""
    years = distinct.values.astype("datetime64[Y]").astype(int) + 1970
    return first_of(_parse_both_orders(column.values)[2] & np.isfinite(distinct.values) & (abs(years % 100 - 49) < 20))


@remembered
def _parse_both_orders(values: pa.Array) -> tuple[Moments, Moments, Flags]:
    """Return the strings parsed month first, parsed day first (NaT if invalid), and a mask of two-digit years."""
    nothing, short = np.full(len(values), np.datetime64("NaT", "s")), np.zeros(len(values), bool)
    if not holds(values, "0123456789"):
        return nothing, nothing, short
    text = pc.utf8_lower(trimmed(values))
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    parts = pc.extract_regex(text, _DATE)
    found = to_numpy(parts.is_valid())
    parts = parts.drop_null()

    def part(name: str, convert: Callable[[str], int]) -> Ints:
        encoded = parts.field(name).dictionary_encode()
        return np.array([convert(cell) for cell in encoded.dictionary.to_pylist()], int)[to_numpy(encoded.indices)]

    a, b, c = (part(name, lambda cell: int(cell) if cell.isdigit() else _MONTHS.get(cell, -1)) for name in "abc")
    a_digits, b_digits, c_digits = (part(name, lambda cell: len(cell) if cell.isdigit() else 0) for name in "abc")
    hour, minute, second = (part(name, lambda cell: int(cell or 0)) for name in ("hour", "minute", "second"))
    half = part("half", ["", "a", "p"].index)
    seconds = np.where(half > 0, hour % 12 + 12 * (half - 1), hour) * 3600 + minute * 60 + second

    no_day, year_first = c_digits == 0, a_digits == 4
    year = np.select([year_first, no_day], [a, b], c)
    year_digits = np.select([year_first, no_day], [a_digits, b_digits], c_digits)
    year, short[found] = np.where(year_digits == 2, year + 2000, year), year_digits == 2
    # Two numbers with a point between them are a decimal, and two short numbers could be anything.
    pointed = to_numpy(pc.match_substring_regex(text, r"^\d+[., ]+\d+$"))[found]
    sound = ((year_digits == 4) | ((year_digits == 2) & (~no_day | (a_digits == 0)))) & ~pointed
    sound &= (year >= 1000) & (hour <= 24) & (minute < 60) & (second <= 60)

    serial = matching(text, r"[1-5]\d{4}(?:[.,]\d+)?")  # a spreadsheet's count of days, from 1927 to 2064
    days = to_numpy(pc.replace_substring(text.filter(to_arrow(serial)), ",", ".").cast(pa.float64()))

    def reading(day_first: bool) -> Moments:
        month_second = year_first | (b_digits == 0) | (day_first & (a_digits > 0) & ~no_day)
        month = np.where(month_second, b, a)
        day = np.select([no_day, year_first, month_second], [1, c, a], b)
        start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        date = start.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
        real = sound & (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == start)
        moments = nothing.copy()
        moments[serial] = np.datetime64("1899-12-30") + np.rint(days * 86400).astype("timedelta64[s]")
        moments[found] = np.where(real, date + seconds.astype("timedelta64[s]"), np.datetime64("NaT", "s"))
        return moments

    return reading(False), reading(True), short
