"""Dates in their common spellings. Day against month is decided for a whole column, never for one cell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from softmax_lab.schema.numbers import missing
from softmax_lab.tables.arrays import Flags, Ints, first_of, holds, matching, remembered, to_arrow, to_numpy
from softmax_lab.tables.table import Column, trimmed

Moments = NDArray[np.datetime64]

EARLIEST_MIDDLE = 1945  # of a run of two-digit years: 40 to 99 are births, and 25 to 55 are due dates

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
    values: Moments  # (rows,) in seconds, by the clock as written; NaT where missing or unreadable
    unreadable: Flags
    day_first: bool | None  # None if it makes no difference, as in 2024-01-31


def as_dates(column: Column, day_first: bool | None = None, since: int | None = None) -> Dates:
    """`day_first` only breaks a tie, as in a column of cells like 01/02/2024 in a file that holds no other clue.

    Years of two digits fall in the hundred that begin with `since`, or else where they lie closest together.
    """
    distinct = distinct_dates(column, day_first, since)
    return Dates(distinct.values.take(column.codes), distinct.unreadable.take(column.codes), distinct.day_first)


def distinct_dates(column: Column, day_first: bool | None = None, since: int | None = None) -> Dates:
    """As `as_dates`, for each of `column.values`."""
    order = next(o for o in (settled_order(column), day_first, _customary_order(column)) if o is not None)
    *readings, short = _parse(column.values)
    moments, matters = readings[order].copy(), not np.array_equal(readings[0], readings[1], equal_nan=True)
    if (short := short & np.isfinite(moments)).any():
        moments[short] = _in_century(moments[short], since)
    return Dates(moments, np.isnat(moments) & ~missing(column.values), order if matters else None)


def _in_century(moments: Moments, since: int | None) -> Moments:
    months, years = moments.astype("datetime64[M]"), moments.astype("datetime64[Y]").astype(int) + 1970
    if since is None:
        seen = np.unique(years)
        gaps = np.diff(seen, prepend=seen[-1] - 100)
        middle = int(seen[gaps.argmax()] + (100 - gaps.max()) // 2)
        since = int(seen[gaps.argmax()]) - (middle - EARLIEST_MIDDLE) // 100 * 100
    return months - (1200 * ((years - since) // 100)).astype("timedelta64[M]") + (moments - months)


@remembered
def could_hold_dates(values: pa.Array) -> bool:
    """A cheap test that spares most columns the full parse: it looks for two breaks between digits or words."""
    head = values[:200]
    return (
        holds(head, "0123456789") and holds(head, "/-. ") and bool(matching(head, r".*\w[-/. ]+\w+[-/., ]+\d.*").any())
    )


def order_evidence(column: Column) -> bool | None:
    """Whether more of the column's distinct cells are dates with the day first, or None for a tie."""
    month_first, day_first = (np.isfinite(moments).sum() for moments in _parse(column.values)[:2])
    return None if month_first == day_first else bool(day_first > month_first)


def settled_order(column: Column) -> bool | None:
    clues = column.context.chosen.day_first, order_evidence(column), column.context.seen.day_first
    return next((clue for clue in clues if clue is not None), None)


def _customary_order(column: Column) -> bool:
    """Month first is the custom only with slashes, and not where lists take semicolons or decimals take commas."""
    seen = column.context.seen
    return not holds(column.values, "/") or seen.separator == ";" or seen.decimal == ","


def ambiguous_date(column: Column) -> int | None:
    """The index of a value, such as 01/02/2024, that was read one way for want of any evidence."""
    month_first, day_first, _ = _parse(column.values)
    return first_of((month_first != day_first) & np.isfinite(day_first)) if settled_order(column) is None else None


def ambiguous_century(column: Column, distinct: Dates) -> int | None:
    """The index of a two-digit year from 30 to 68, which is in one century for Excel and in another for strptime."""
    years = distinct.values.astype("datetime64[Y]").astype(int) + 1970
    return first_of(_parse(column.values)[2] & np.isfinite(distinct.values) & (abs(years % 100 - 49) < 20))


@remembered
def _parse(values: pa.Array) -> tuple[Moments, Moments, Flags]:
    """Each value as a moment or NaT, with the month first and with the day first, and whether its century is open."""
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
    a_digits, b_digits, c_digits = (part(name, lambda cell: len(cell) * cell.isdigit()) for name in "abc")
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
