"""Notices on cells that could be read in two ways, or that are not spelled as in the training file."""

from collections.abc import Iterator

import numpy as np

from softmax_lab.features.dates import Date
from softmax_lab.features.numbers import Number
from softmax_lab.features.rows import Rows
from softmax_lab.models.model import Model
from softmax_lab.schema.context import contested
from softmax_lab.schema.dates import ambiguous_date, distinct_dates
from softmax_lab.schema.numbers import ambiguous_number, converted_number
from softmax_lab.tables.arrays import first_of
from softmax_lab.wording import quoted

Doubt = tuple[int | None, str]  # which of a column's values shows it, if any does, and the rest of the sentence

UNLIKE_TRAINING = ", as other cells of this file suggest, and not as in the training file"


def on_spelling(model: Model, rows: Rows) -> Iterator[str]:
    for source in model.encoder.sources:
        if not isinstance(source, Number | Date):
            continue
        column = rows.column(source.name)
        for index, rest in _on_numbers(source, rows) if isinstance(source, Number) else _on_dates(source, rows):
            if index is not None:
                cell = quoted(column.values[index].as_py())
                yield f"In {quoted(column.name)}, {cell} was read as {_reading(source, rows, index)}{rest}"


def _on_numbers(source: Number, rows: Rows) -> Iterator[Doubt]:
    column, numbers = rows.column(source.name), source.distinct(rows)
    remedy = UNLIKE_TRAINING * (numbers.decimal != source.decimal) + ". Set the decimal mark if this is wrong."
    index = ambiguous_number(column)
    yield first_of(source.contested(rows)) if index is None else index, remedy
    yield converted_number(column, numbers), f" {numbers.unit}."
    if numbers.unit != source.unit:
        rest = f". The model keeps no unit for it, so check that it was trained on {numbers.unit}."
        yield first_of(np.isfinite(numbers.values)), rest
    if numbers.percent != source.percent:
        whose = "had per cent signs, and this file has none" if source.percent else "had no per cent signs"
        rest = f"{'%' * source.percent}. The training file {whose}: spell the cells as it did if this is wrong."
        yield first_of(np.abs(numbers.values) > 0), rest


def _on_dates(source: Date, rows: Rows) -> Iterator[Doubt]:
    column, remedy = rows.column(source.name), ". Set the date order if this is wrong."
    dates, alone = (distinct_dates(column, source.day_first, since) for since in (source.century, None))
    yield ambiguous_date(column), remedy
    if source.day_first is not None and column.context.chosen.day_first is None:
        as_trained = distinct_dates(column.spelled(day_first=source.day_first), since=source.century)
        yield first_of(contested(dates.values, as_trained.values)), UNLIKE_TRAINING + remedy
    rest = ", to fit the training dates. Write years in full if this is wrong."
    yield first_of(np.isfinite(dates.values) & (dates.values != alone.values)), rest


def _reading(source: Number | Date, rows: Rows, index: int) -> str:
    if isinstance(source, Number):
        return f"{source.distinct(rows).values[index]:g}"
    return f"{distinct_dates(rows.column(source.name), source.day_first, source.century).values[index].item():%d %B %Y}"
