"""What the columns of one file can tell each other about how it spells numbers, dates and gaps."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from softmax_lab.schema.dates import ambiguous_date, could_hold_dates, distinct_dates, order_evidence
from softmax_lab.schema.numbers import ambiguous_number, decimal_evidence, distinct_numbers
from softmax_lab.tables import AUTOMATIC, Column, Context, Dialect, Table
from softmax_lab.tables.arrays import holds, matching, plain_numbers

Clue = TypeVar("Clue")
_FEW = 0.15  # of the rows


def with_context(table: Table, chosen: Dialect) -> Table:
    """Return the table with each column's `context` set: the user's reading options and the other columns' evidence.

    The decimal mark and the date order that were assumed are recorded in the table's dialect.
    """
    found = table.dialect or AUTOMATIC
    evidence = ((decimal_evidence(column), column) for column in table.columns)
    marks: list[str] = [mark for mark, column in evidence if mark in (".", ",") and _mostly_numbers(column)]
    dated = [
        column for column in table.columns if plain_numbers(column.values) is None and could_hold_dates(column.values)
    ]
    orders = [order for column in dated if (order := order_evidence(column)) is not None]
    seen = Dialect(separator=found.separator, decimal=_unanimous(marks), day_first=_unanimous(orders))
    context = Context(Dialect(decimal=chosen.decimal, day_first=chosen.day_first, missing=chosen.missing), seen)
    numbers_use_na = any(_rows_with_na(column) and _mostly_numbers(column) for column in table.columns)
    columns = tuple(
        replace(
            column,
            context=replace(context, na_missing=True) if numbers_use_na and _na_looks_missing(column) else context,
        )
        for column in table.columns
    )

    if not marks:
        marks = [distinct_numbers(column).format.decimal for column in columns if ambiguous_number(column) is not None]
    dated = [replace(column, context=context) for column in dated]
    orders += [bool(distinct_dates(column).format.day_first) for column in dated if ambiguous_date(column) is not None]
    # With no fraction to go by, a semicolon marks a country that writes decimal commas.
    decimal = chosen.decimal or max(
        dict.fromkeys(marks), key=marks.count, default="," if found.separator == ";" else "."
    )
    day_first = chosen.day_first if chosen.day_first is not None else max(orders, key=orders.count, default=None)
    dialect = replace(found, decimal=decimal, day_first=day_first, missing=chosen.missing)
    return replace(table, columns=columns, dialect=dialect)


def _mostly_numbers(column: Column) -> bool:
    """Whether more of the column's distinct cells parse as numbers than fail to."""
    if plain_numbers(column.values) is not None:
        return len(column.values) > 1 or not column.empty
    numbers = distinct_numbers(column)
    return bool(np.isfinite(numbers.values).sum() > numbers.unreadable.sum())


def _rows_with_na(column: Column) -> int:
    """Return the number of rows whose cell is "NA", in capitals."""
    return int(column.counts[matching(column.values, r"(?-i:\s*NA\s*)")].sum()) if holds(column.values, "N") else 0


def _na_looks_missing(column: Column) -> bool:
    """Whether NA is in few rows, and is not one abbreviation among others, as beside EU and APAC."""
    return (
        0 < _rows_with_na(column) < _FEW * len(column) and not matching(column.values, r"\s*(?-i:[A-Z]{2,5})?\s*").all()
    )


def _unanimous(clues: Sequence[Clue]) -> Clue | None:
    """Return what all the clues say, or None if they disagree or there are none."""
    return clues[0] if len(set(clues)) == 1 else None
