"""What the columns of one file can tell each other about how it spells numbers, dates and gaps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from softmax_lab.schema.dates import ambiguous_date, could_hold_dates, distinct_dates, order_evidence
from softmax_lab.schema.numbers import ambiguous_number, decimal_evidence, distinct_numbers
from softmax_lab.tables.arrays import Flags, holds, matching
from softmax_lab.tables.table import AUTOMATIC, Column, Context, Dialect, Table

Clue = TypeVar("Clue")
_FEW = 0.15  # of the rows


def with_context(table: Table, chosen: Dialect) -> Table:
    """Tell each column what the user chose and what the other columns show, and record what was assumed."""
    found = table.dialect or AUTOMATIC
    marks = [mark for column in table.columns if (mark := decimal_evidence(column)) and _mostly_numbers(column)]
    dated = [column for column in table.columns if could_hold_dates(column.values)]
    orders = [order for column in dated if (order := order_evidence(column)) is not None]
    seen = Dialect(separator=found.separator, decimal=_unanimous(marks), day_first=_unanimous(orders))
    context = Context(Dialect(decimal=chosen.decimal, day_first=chosen.day_first), seen)
    as_r_does = any(_rows_with_na(column) and _mostly_numbers(column) for column in table.columns)
    columns = tuple(
        replace(column, context=replace(context, na_missing=as_r_does and _na_stands_out(column)))
        for column in table.columns
    )

    marks = marks or [distinct_numbers(column).decimal for column in columns if ambiguous_number(column) is not None]
    dated = [replace(column, context=context) for column in dated]
    orders += [bool(distinct_dates(column).day_first) for column in dated if ambiguous_date(column) is not None]
    # With no fraction to go by, a semicolon marks a country that writes decimal commas.
    decimal = chosen.decimal or max(marks, key=marks.count, default="," if found.separator == ";" else ".")
    day_first = chosen.day_first if chosen.day_first is not None else max(orders, key=orders.count, default=None)
    return replace(table, columns=columns, dialect=replace(found, decimal=decimal, day_first=day_first))


def contested(taken: NDArray[Any], other: NDArray[Any]) -> Flags:
    """Of two readings, the values that differ, unless they are outnumbered by those that read only as `taken`."""
    read, both = np.isfinite(taken), np.isfinite(taken) & np.isfinite(other)
    differing = both & (taken != other)
    return differing & (differing.sum() >= (read & ~both).sum())


def _mostly_numbers(column: Column) -> bool:
    numbers = distinct_numbers(column)
    return bool(np.isfinite(numbers.values).sum() > numbers.unreadable.sum())


def _rows_with_na(column: Column) -> int:
    return int(column.counts[matching(column.values, r"(?-i:\s*NA\s*)")].sum()) if holds(column.values, "N") else 0


def _na_stands_out(column: Column) -> bool:
    """It is in few rows, and not one abbreviation among others, as beside EU and APAC."""
    return (
        0 < _rows_with_na(column) < _FEW * len(column) and not matching(column.values, r"\s*(?-i:[A-Z]{2,5})?\s*").all()
    )


def _unanimous(clues: Sequence[Clue]) -> Clue | None:
    return clues[0] if len(set(clues)) == 1 else None
