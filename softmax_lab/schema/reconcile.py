"""The format of a scored file's column: the file's own evidence where it has some, and else the saved format."""

import numpy as np
from msgspec import structs

from softmax_lab.schema import numerals, units
from softmax_lab.schema.dates import (
    ambiguous_date,
    dates_both_ways,
    distinct_dates,
    order_evidence,
    parse_dates,
    settled_order,
)
from softmax_lab.schema.formats import ColumnFormat, DecimalMark, Extent, Kind
from softmax_lab.schema.missing import missing_markers, stated_codes
from softmax_lab.schema.notices import limit_notices, order_conflict
from softmax_lab.schema.numbers import (
    LARGEST_SHARE,
    ambiguous_number,
    converted_number,
    has_percent_sign,
    holds_truths,
    is_clock,
    look_like_shares,
    parse_numbers,
    readable_both_ways,
    settled_decimal,
)
from softmax_lab.tables import Column
from softmax_lab.tables.arrays import Flags, Floats, first_of, holds
from softmax_lab.wording import quoted

PLAUSIBLE = 5  # a value is plausible within this factor of the training range; rival readings differ by 100 or more
_UNLIKE_TRAINING = ", as other cells of this file suggest, and not as in the training file"


def scoring_format(column: Column, saved: ColumnFormat, *, from_workbook: bool = False) -> ColumnFormat:
    """Return the format by which to parse a scored column, so that its values are in the training file's terms."""
    format = saved
    if stated := stated_codes(column):
        format = structs.replace(saved, missing_codes=tuple(dict.fromkeys([*saved.missing_codes, *stated])))
    if saved.kind is Kind.DATE:
        orders = settled_order(column), saved.day_first
        order = next((order for order in orders if order is not None), distinct_dates(column).format.day_first)
        return structs.replace(format, day_first=order, pattern=column.declared.date_format or saved.pattern)
    if saved.kind is not Kind.NUMBER:
        return format
    cells = numerals.limits(column.values).cells
    unit = saved.unit or (units.sole(cells, ~missing_markers(column.values)) if units.any_in(cells) else "")
    clock = bool(numerals.is_time(cells).any()) if saved.clock else is_clock(column)
    format = structs.replace(format, unit=unit, clock=clock, binary=saved.binary and holds_truths(column))
    format = structs.replace(format, decimal=_choose_decimal_mark(column, format))
    return _with_percent(column, format, from_workbook) if saved.percent or holds(cells, "%") else format


def scoring_notices(column: Column, saved: ColumnFormat, format: ColumnFormat) -> list[str]:
    """Return a sentence on each guess, and on each conflict with the saved format, in parsing a column by `format`."""
    if saved.kind is Kind.NUMBER:
        return _number_notices(column, saved, format)
    return _date_notices(column, saved, format) if saved.kind is Kind.DATE else []


def _choose_decimal_mark(column: Column, saved: ColumnFormat) -> DecimalMark:
    """Return the file's own decimal mark, unless its evidence is weak and the training range favours the saved one."""
    own = settled_decimal(column)
    if own is None or own == saved.decimal:
        return saved.decimal
    if (contested := _contested_numbers(column)).any():
        by_own, by_saved = (parse_numbers(column, form).values for form in (structs.replace(saved, decimal=own), saved))
        if _range_prefers(by_saved[contested], by_own[contested], saved.extent):
            return saved.decimal
    return own


def _contested_numbers(column: Column) -> Flags:
    """Return a mask of the ambiguous distinct cells, such as 8,500.

    It is all False if the user chose a decimal mark, or if more cells than these show which mark is used.
    """
    if column.context.chosen.decimal or not (either := readable_both_ways(column)).any():
        return np.zeros(len(column.values), bool)
    cells = numerals.limits(column.values).cells
    decisive = np.isfinite(numerals.with_mark(cells, ".")) != np.isfinite(numerals.with_mark(cells, ","))
    return either & (either.sum() >= decisive.sum())


def _with_percent(column: Column, saved: ColumnFormat, from_workbook: bool) -> ColumnFormat:
    """Return the format that says whether 0.45 is the same as 45%, where either file has per cent signs."""
    signs, typed = has_percent_sign(column), parse_numbers(column, structs.replace(saved, shares=False)).values
    unlike_training = typed[(signs != saved.percent) & (np.abs(typed) > 0)]
    shares = _holds_shares(unlike_training, saved, from_workbook)
    if (saved.percent or not shares) and signs.any() and look_like_shares(typed[~signs]):
        return structs.replace(saved, percent=True, shares=True)  # the file shows it, by cells of both sorts
    return structs.replace(saved, shares=shares)


def _holds_shares(typed: Floats, saved: ColumnFormat, from_workbook: bool) -> bool:
    """Whether numbers without a per cent sign are fractions (0.45 for 45%), when only one of the two files has signs.

    `typed` are the scored file's nonzero numbers that have a sign where training had none, or the reverse.
    """
    if not len(typed) or saved.extent is None or not saved.extent.size:
        return saved.shares
    converted, size = typed * 100 if saved.percent else typed / 100, np.median(np.abs(typed))
    if _range_prefers(converted, typed, saved.extent) or _range_prefers(typed, converted, saved.extent):
        return _range_prefers(converted, typed, saved.extent)
    if not saved.percent:
        return saved.shares
    # A workbook holds 45% as 0.45. Elsewhere, numbers are shares if that brings them nearer to training's in ratio.
    nearer = bool(size < saved.extent.size / 10)
    return (from_workbook or nearer) if size <= LARGEST_SHARE else (nearer and len(typed) > 1)


def _range_prefers(values: Floats, rivals: Floats, extent: Extent | None) -> bool:
    """Whether most cells lie in the training range when read as `values`, and far outside it when read as `rivals`."""
    if extent is None:
        return False
    low, high = extent.low, extent.high
    lowest, highest = min(low / PLAUSIBLE, low * PLAUSIBLE), max(high / PLAUSIBLE, high * PLAUSIBLE)
    return bool(np.mean((low <= values) & (values <= high) & ((rivals < lowest) | (rivals > highest))) >= 0.5)


def _number_notices(column: Column, saved: ColumnFormat, format: ColumnFormat) -> list[str]:
    numbers, notices = parse_numbers(column, format), []
    read = np.isfinite(numbers.values)

    def tell(index: int | None, rest: str) -> None:
        if index is not None and read[index]:
            notices.append(f"{_notice_prefix(column, index)} {numbers.values[index]:g}{rest}")

    remedy = ". Set the decimal mark if this is wrong."
    tell(ambiguous_number(column), remedy)
    if settled_decimal(column) not in (None, saved.decimal):
        tell(
            first_of(_contested_numbers(column)),
            remedy if format.decimal == saved.decimal else _UNLIKE_TRAINING + remedy,
        )
    tell(converted_number(column, numbers), f" {numbers.unit}.")
    if numbers.unit != saved.unit_name:
        tell(first_of(read), f". The model keeps no unit for it, so check that it was trained on {numbers.unit}.")
    if saved.percent != holds(column.values, "%"):
        remedy = "spell the cells as it did if this is wrong."
        if saved.percent:
            rest = f"%. The training file had per cent signs, and this file has none: {remedy}"
        else:
            rest = f". The training file had no per cent signs: {remedy}"
        tell(first_of((np.abs(numbers.values) > 0) & (has_percent_sign(column) != saved.percent)), rest)
    return notices + limit_notices(column, numbers)


def _date_notices(column: Column, saved: ColumnFormat, format: ColumnFormat) -> list[str]:
    dates = parse_dates(column, format)
    notices, read = order_conflict(column, dates), np.isfinite(dates.values)

    def tell(index: int | None, rest: str) -> None:
        if index is not None and read[index]:
            notices.append(f"{_notice_prefix(column, index)} {dates.values[index].item():%d %B %Y}{rest}")

    remedy = ". Set the date order if this is wrong."
    if not notices:
        tell(ambiguous_date(column), remedy)
    if saved.day_first not in (None, format.day_first) and column.context.chosen.day_first is None:
        either = dates_both_ways(column)
        if order_evidence(column) is None or either.sum() >= (read & ~either).sum():
            tell(first_of(either), _UNLIKE_TRAINING + remedy)
    alone = parse_dates(column, structs.replace(format, first_year=None))
    tell(
        first_of(read & (dates.values != alone.values)),
        ", to fit the training dates. Write years in full if this is wrong.",
    )
    return notices


def _notice_prefix(column: Column, index: int) -> str:
    return f"In {quoted(column.name)}, {quoted(column.values[index].as_py())} was read as"
