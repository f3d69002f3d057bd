"""Rows as plain values, to be changed and scored again: for what-if edits, and for the effect of a column."""

import datetime
from collections.abc import Mapping, Sequence

import numpy as np

from softmax_lab.features.categories import Category
from softmax_lab.features.dates import EPOCH, Date
from softmax_lab.features.encoder import Source
from softmax_lab.features.numbers import Number
from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.models.model import Model
from softmax_lab.tables import BLANK, Table, match

Value = float | datetime.datetime | str | None  # None is a missing cell


def values(model: Model, rows: Rows) -> dict[str, list[Value]]:
    """The cells of the model's columns as the model reads them, free of their file's spelling."""
    found: dict[str, list[Value]] = {}
    for source in model.encoder.sources:
        if isinstance(source, Picture):
            found |= _pixels(source, source.images(rows))
        else:
            found[source.name] = _read(source, rows)
    return found


def typical(model: Model) -> dict[str, Value]:
    """A row of medians and commonest values, with no text. Stroke features keep no average picture, so that is blank."""
    row: dict[str, Value] = {}
    for source, start in zip(model.encoder.sources, model.encoder.starts, strict=False):
        if isinstance(source, Picture):
            size = len(source.pixels)
            ink = np.zeros(size) if source.strokes else model.means[start : start + size]
            row |= {name: cells[0] for name, cells in _pixels(source, ink[None]).items()}
        elif isinstance(source, Number | Date):
            row[source.name] = amount(source, source.scale.median)
        elif isinstance(source, Category) and source.levels:
            row[source.name] = source.levels[int(np.argmax(source.shares[:-2]))]
        else:
            row[source.name] = None
    return row


def as_rows(cells: Mapping[str, Sequence[Value]]) -> Rows:
    return Rows.of(Table.of("", cells))


def amount(source: Number | Date, value: float) -> Value:
    """A point on a column's scale, in the user's units."""
    if np.isnan(value):
        return None
    return value if isinstance(source, Number) else (EPOCH + np.timedelta64(round(value * 86_400), "s")).item()


def _read(source: Source, rows: Rows) -> list[Value]:
    if isinstance(source, Number | Date):
        return [amount(source, value) for value in source.values(rows).tolist()]
    column = rows.column(source.name)
    typed = column.cells(rows.index)
    if not isinstance(source, Category):
        return [cell or None for cell in typed]
    known = source.levels + source.rare
    codes = match(column.take(rows.index).compact(), known).tolist()
    return [
        known[code] if code >= 0 else None if code == BLANK else cell for code, cell in zip(codes, typed, strict=True)
    ]


def _pixels(source: Picture, images: np.ndarray) -> dict[str, list[Value]]:
    cells = source.paper + images.reshape(len(images), -1).astype(np.float64) * (source.ink - source.paper)
    return dict(zip(source.pixels, cells.T.tolist(), strict=True))
