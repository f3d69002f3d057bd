"""Columns of numbers: working out their format, and parsing them by it."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from msgspec import structs

from softmax_lab.schema import numerals, units
from softmax_lab.schema.formats import ColumnFormat, DecimalMark, Extent, Kind, LimitRule
from softmax_lab.schema.missing import code_values, detect_codes, is_code, missing_markers, stated_codes
from softmax_lab.tables import GLANCE, Column
from softmax_lab.tables.arrays import (
    Flags,
    Floats,
    Ints,
    first_of,
    holds,
    matching,
    plain_numbers,
    remembered,
    to_arrow,
)

LARGEST_SHARE = 1.5  # a column that goes no higher holds shares, in which 45% is 0.45
CLOCK_SHARE = 0.9  # of a column's distinct cells must be times, for it to be read as hours
VALUES_BESIDE_LIMITS = 8  # with fewer whole numbers, cells such as >3 are the levels of a category

_POINT_ONLY = r"-?(?:0\.\d{3}|\d{1,15}\.(?:\d\d?|\d{4,}))"  # the point can't be grouping thousands
_GROUPED = r".*\d[.,]\d+[.,]\d.*"


@dataclass(frozen=True, eq=False)
class Numbers:
    """Parsed cells. The arrays have an entry for each distinct cell or for each row, as the function says."""

    values: Floats  # NaN where missing or unreadable
    unreadable: Flags  # something was typed, and it is neither a number nor a way of saying "missing"
    format: ColumnFormat

    @property
    def unit(self) -> str:
        """The unit of the values, or ""."""
        return self.format.unit_name


def parse_numbers(column: Column, format: ColumnFormat) -> Numbers:
    """Parse each of the column's distinct cells, `column.values`, by a format."""
    needs_no_rule = not (format.clock or format.missing_codes or (format.shares and format.percent))
    if needs_no_rule and (plain := _plain_values(column, format.decimal)) is not None:
        return Numbers(plain, np.zeros(len(plain), bool), format)
    limits = numerals.limits(column.values)
    cells = limits.cells
    values = numerals.hours(cells) if format.clock else _with_decimal(column, format.decimal)
    if format.binary and np.isnan(values).any():
        values = np.where(np.isnan(values), numerals.truth_values(column.values), values)
    coded = np.zeros(len(values), bool)
    if format.missing_codes:
        coded = np.where(
            np.isnan(values),
            is_code(column.values, format.missing_codes),
            np.isin(values, code_values(format.missing_codes)) & ~limits.below & ~limits.above,
        )
        values = np.where(coded, np.nan, values)
    if units.any_in(cells):
        values = values * units.factors(cells, format.unit)
    if format.shares and format.percent:
        values = np.where(has_percent_sign(column), values, 100 * values)
    elif format.shares and holds(cells, "%"):
        values = np.where(has_percent_sign(column), values / 100, values)
    if format.limits == "missing":
        values = np.where(limits.below | limits.above, np.nan, values)
    elif format.limits == "half" and limits.below.any():
        values = np.where(limits.below & (values > 0), values / 2, values)
    unread = np.isnan(values)
    return Numbers(values, unread & ~coded & ~missing_markers(column.values) if unread.any() else unread, format)


def distinct_numbers(column: Column, missing_codes: tuple[str, ...] | None = None) -> Numbers:
    """Parse each of `column.values` by the column's own spelling. Only stated missing codes count as missing."""
    codes = stated_codes(column) if missing_codes is None else missing_codes
    format = ColumnFormat(Kind.NUMBER, codes, decimal=settled_decimal(column) or _customary_decimal(column))
    if _plain_values(column, format.decimal) is not None:
        return parse_numbers(column, format)
    cells = numerals.limits(column.values).cells
    format = structs.replace(format, percent=holds(cells, "%"), clock=is_clock(column))
    if units.any_in(cells):
        readable = np.isfinite(numerals.hours(cells) if format.clock else _with_decimal(column, format.decimal))
        format = structs.replace(format, unit=units.commonest(cells, np.where(readable, column.counts, 0)))
    numbers = parse_numbers(column, format)
    shares = format.percent and look_like_shares(numbers.values[~has_percent_sign(column)])
    limits = _limit_rule(column, numbers.values)
    if (shares, limits) == (format.shares, format.limits):
        return numbers
    return parse_numbers(column, structs.replace(format, shares=shares, limits=limits))


def as_numbers(column: Column) -> Numbers:
    """As `distinct_numbers`, with an entry for each row."""
    distinct = distinct_numbers(column)
    unreadable = distinct.unreadable.take(column.codes) if distinct.unreadable.any() else np.zeros(len(column), bool)
    return replace(distinct, values=distinct.values.take(column.codes), unreadable=unreadable)


def training_numbers(column: Column, missing_codes: tuple[str, ...] | None = None) -> Numbers:
    """Parse each of `column.values` for training, and give the whole format that a model would save.

    Codes such as 999 are detected, unless `missing_codes` or the reading options say which there are.
    """
    numbers = distinct_numbers(column, missing_codes)
    read = np.isfinite(numbers.values) & (column.counts > 0)
    if not read.any():
        return numbers
    order = np.argsort(values := numbers.values[read])
    values, counts = values[order], column.counts[read][order]
    if missing_codes is None and column.context.chosen.missing is None and (found := detect_codes(values, counts)):
        return training_numbers(column, (*numbers.format.missing_codes, *found))
    return replace(numbers, format=with_extent(numbers.format, values, counts))


def with_extent(format: ColumnFormat, values: Floats, counts: Ints) -> ColumnFormat:
    """Return the format with `extent`, `binary` and `shares` set from the training numbers, for use in scoring.

    `values` (distinct,) are finite and in rising order, and `counts` (distinct,) are their numbers of rows.
    """
    low, high, nonzero = float(values[0]), float(values[-1]), values != 0
    size = _weighted_median(np.abs(values[nonzero]), counts[nonzero]) if low or high else 0
    return structs.replace(
        format,
        extent=Extent(low, high, float(size)),
        binary=(low, high) == (0, 1) and bool((values[nonzero] == 1).all()),
        shares=format.shares if format.percent else 0 < max(-low, high) <= LARGEST_SHARE,
    )


def _weighted_median(values: Floats, counts: Ints) -> float:
    order = values.argsort()
    running = counts[order].cumsum()
    return values[order[running.searchsorted(running[-1] / 2)]]


def _plain_values(column: Column, decimal: DecimalMark) -> Floats | None:
    """Return the distinct cells as numbers if all are plain, such as -1.5, and `decimal` changes none; or else None."""
    if decimal != "." and holds(column.values, ".") and not _is_native(column):
        return None
    return plain_numbers(column.values)


def _is_native(column: Column) -> bool:
    """Whether all cells came as numbers and not as text, as from a DataFrame."""
    return column.native is not None and bool(column.native.all())


def has_percent_sign(column: Column) -> Flags:
    """Return which of `column.values` have a per cent sign."""
    return matching(column.values, ".*%.*")


def look_like_shares(values: Floats) -> bool:
    """Whether numbers without a per cent sign are fractions such as 0.45: all within ±1, and not all whole."""
    known = values[np.isfinite(values)]
    return bool((np.abs(known) <= 1).all() and (known % 1).any())


def is_clock(column: Column) -> bool:
    """Whether the column holds little but times of day or durations."""
    times = numerals.is_time(numerals.limits(column.values).cells).sum()
    return bool(times and times >= CLOCK_SHARE * (~missing_markers(column.values)).sum())


def holds_truths(column: Column) -> bool:
    """Whether every non-missing cell spells true or false. So a column of "m" and "f" is not boolean."""
    said = np.isfinite(numerals.truth_values(column.values)) | missing_markers(column.values)
    return bool(said[column.counts > 0].all())


def converted_number(column: Column, distinct: Numbers) -> int | None:
    """Return the index of a distinct cell, such as 500 g, that was converted to another unit."""
    if not distinct.unit:
        return None
    changed = units.factors(numerals.limits(column.values).cells, distinct.unit) != 1
    return first_of(np.isfinite(distinct.values) & changed)


def decimal_evidence(column: Column) -> DecimalMark | None:
    """Return the decimal mark that the column's own cells show, if they show one."""
    if column.native is None and _shows_decimal_point(column.values):
        return "."
    if not holds(column.values, ".,") or _is_native(column):
        return None
    cells = numerals.limits(column.values).cells
    return _likelier_mark(cells if column.native is None else cells.filter(to_arrow(~column.native)))


def settled_decimal(column: Column) -> DecimalMark | None:
    """Return the decimal mark if the user, the column or the rest of its file says which it is."""
    chosen, seen = column.context.chosen, column.context.seen
    if mark := _as_mark(chosen.decimal) or decimal_evidence(column) or _as_mark(seen.decimal):
        return mark
    return "." if seen.separator == "," and not holds(column.values, ",") else None


def ambiguous_number(column: Column) -> int | None:
    """Return the index of a distinct cell, such as 1,234, whose decimal mark nothing in the file settles."""
    if not holds(column.values, ".,") or _is_native(column) or settled_decimal(column):
        return None
    return first_of(readable_both_ways(column))


def readable_both_ways(column: Column) -> Flags:
    """Return which of `column.values` are one number with a decimal point, and another with a decimal comma."""
    point, comma = _with_decimal(column, "."), _with_decimal(column, ",")
    return np.isfinite(point) & (point != comma)


def _as_mark(text: str | None) -> DecimalMark | None:
    if text is None:
        return None
    return "," if text == "," else "."


def _customary_decimal(column: Column) -> DecimalMark:
    """Guess the decimal mark: a comma if the file is separated by semicolons and the column has commas."""
    return "," if column.context.seen.separator == ";" and holds(column.values, ",") else "."


def _with_decimal(column: Column, decimal: DecimalMark) -> Floats:
    """Read each distinct cell in the one way that it can be read, or else with this decimal mark."""
    cells = numerals.limits(column.values).cells
    values = numerals.with_mark(cells, decimal[0])
    if decimal == ".,":
        values = np.where(matching(cells, r"[^.]*,[^.]*"), np.nan, values)
    other = "." if decimal == "," else ","
    if holds(cells, ".,") and np.isnan(values).any() and (np.isnan(values) & ~missing_markers(column.values)).any():
        values = np.where(np.isnan(values), numerals.with_mark(cells, other), values)
    if column.native is not None and decimal == ",":
        values = np.where(column.native, numerals.with_mark(cells, "."), values)
    return values


@remembered
def _shows_decimal_point(values: pa.Array) -> bool:
    """Whether all cells are plain, and one is below 1 or has over three decimals, so its point groups no thousands."""
    if (plain := plain_numbers(values)) is None or not holds(values, "."):
        return False
    return any(0 < abs(value) < 1 or (abs(value) < 1e6 and round(value, 3) != value) for value in plain[:50].tolist())


@remembered
def _likelier_mark(cells: pa.Array) -> DecimalMark | None:
    """Return the decimal mark under which more cells parse, or None for a tie.

    The result is ".," if some cells need each mark, and no cell groups its thousands.
    """
    sure = 0 if holds(cells, ",") else matching(cells[:GLANCE], _POINT_ONLY).sum()
    if sure and sure > np.isnan(numerals.with_mark(cells, ".")).sum():  # the usual case, and reading commas is slow
        return "."
    if len(cells) > GLANCE:
        point, comma = (np.isfinite(numerals.with_mark(cells[:GLANCE], mark)).sum() for mark in ".,")
        # The first cells settle it if they are all words, or if they favour the only mark that occurs.
        if point == comma == 0:
            return None
        if point != comma and not holds(cells, "," if point > comma else "."):
            return "." if point > comma else ","
    by_point, by_comma = (np.isfinite(numerals.with_mark(cells, mark)) for mark in ".,")
    point, comma = (by_point & ~by_comma).sum(), (by_comma & ~by_point).sum()
    if point and comma and not matching(cells, _GROUPED)[by_point | by_comma].any():
        return ".,"
    if point == comma:
        return None
    return "." if point > comma else ","


def _limit_rule(column: Column, values: Floats) -> LimitRule:
    """Decide how cells such as <1.0 are read, given the distinct cells' values with those at their limits.

    Half the limit is the custom for measurements, which lie between zero and the limit. It would be absurd for years.
    """
    limits = numerals.limits(column.values)
    if not (limits.below.any() or limits.above.any()):
        return "limit"
    read = np.isfinite(values) & (column.counts > 0)
    limited = read & (limits.below | limits.above)
    exact, below = values[read & ~limited], values[read & limits.below]
    measured = len(exact) >= VALUES_BESIDE_LIMITS or (len(exact) >= 3 and (exact % 1).any())
    if limited.any() and not measured:
        return "missing"
    return "half" if len(below) and exact.min() >= 0 and below.min() / 2 <= np.ptp(exact) else "limit"
