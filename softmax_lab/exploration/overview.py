"""A first look at a table, before any training. Each result is kept for as long as its table lives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.exploration.plane import Plane, through_columns
from softmax_lab.features.images import find_pixels, pictures
from softmax_lab.schema import (
    ColumnFormat,
    Kind,
    TypedRows,
    all_notices,
    as_categories,
    as_dates,
    as_numbers,
    labels,
    profile,
)
from softmax_lab.schema.kinds import CodeChanges, KindChanges
from softmax_lab.tables import Table
from softmax_lab.tables.arrays import Floats, Ints, remembered
from softmax_lab.training.history import sample
from softmax_lab.training.run import Run

MOST_POINTS = 1500
MOST_BARS = 20
GALLERY = 5, 10  # rows and columns of pictures
_SAMPLE = 5000  # rows that a column's distribution is drawn from


@dataclass(frozen=True, eq=False)
class Overview:
    """A table's classes, and what needs attention before training."""

    sizes: dict[str, int]  # rows in each class; empty when there is no usable target
    y: Ints  # (rows,) class indices, or -1
    objection: str | None  # why the target can't be used
    doubts: dict[int, str]  # row index -> why it is left out of training, in order
    pixels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Points:
    """Some labelled rows, in two columns."""

    names: tuple[str, str]
    xy: Floats  # (points, 2)
    y: Ints


@dataclass(frozen=True, eq=False)
class Gallery:
    """Some of a table's pictures, laid out as one."""

    headings: tuple[str, ...]  # the class of each column of pictures, if there are classes
    mosaic: NDArray[np.float32]  # from 0 to 1, with NaN between the pictures
    step: int  # from one picture to the next


@remembered
def overview(table: Table, target: str) -> Overview:
    """Return the classes of `target`, or why it has none, and the rows that training would leave out."""
    pixels, doubts = find_pixels(table, target), dict(table.problems)
    try:
        if not target:
            raise InputError("No column looks like a set of classes. Choose the one to predict.")
        found = labels(table, target)
    except InputError as error:
        return Overview({}, np.full(len(table), -1), str(error), doubts, pixels)
    doubts = dict.fromkeys(np.flatnonzero(found.y < 0).tolist(), "It has no label.") | doubts
    return Overview(found.sizes, found.y, None, doubts, pixels)


@remembered
def table_notices(table: Table, target: str, kinds: KindChanges, missing: CodeChanges) -> list[str]:
    """Return the notices on the file, on its labels if `target` can be used, and on its columns as now set."""
    return all_notices(table, None if overview(table, target).objection else target, kinds, missing)


@remembered
def telling_points(
    table: Table, target: str, numbers: tuple[str, ...], kinds: KindChanges = (), missing: CodeChanges = ()
) -> Points | None:
    """Return a sample of labelled rows in the two of `numbers` that best separate the classes, or None if too few."""
    y, profiles = overview(table, target).y, profile(table, kinds, missing)
    names = [name for name in numbers if profiles[name].distinct > 10 or len(numbers) == 2][:200]
    rows = np.flatnonzero(y >= 0)
    if len(names) < 2 or not len(rows):
        return None
    rows = np.sort(np.random.default_rng(0).choice(rows, min(len(rows), MOST_POINTS), replace=False))
    typed = TypedRows.of(table, rows, kinds=kinds, missing=missing)
    X, y = np.column_stack([typed.numbers(name) for name in names]), y[rows]
    ranks = np.where(np.isnan(X), len(X) / 2, X.argsort(0).argsort(0))  # so that no outlier or unit counts
    ranks -= ranks.mean(0)
    first = _between_classes(ranks, y).argmax()
    lead = ranks[:, first]
    rest = _between_classes(ranks - np.outer(lead, lead @ ranks / max(lead @ lead, 1)), y)
    rest[first] = -1
    pair = sorted([first, rest.argmax()])
    return Points((names[pair[0]], names[pair[1]]), X[:, pair], y)


def trained_plane(run: Run, names: tuple[str, str]) -> tuple[Plane, NDArray[np.intp]]:
    """Return the model's plane through two columns, with some rows on it, and their classes."""
    shown = sample(run.dataset, MOST_POINTS)
    return through_columns(run.model, shown.rows, names), shown.y


def _between_classes(centred: Floats, y: Ints) -> Floats:
    """Return the between-class sum of squares of each centred column: (rows, columns) -> (columns,)."""
    sums = np.zeros((y.max() + 1, centred.shape[1]))
    np.add.at(sums, y, centred)
    return (sums**2 / np.maximum(np.bincount(y), 1)[:, None]).sum(0)


@remembered
def gallery(table: Table, target: str) -> Gallery:
    """Return a mosaic with a column of images for each class or, with under five classes, of the first images."""
    found, (down, across) = overview(table, target), GALLERY
    headings = tuple(found.sizes)[:across] if len(found.sizes) >= across / 2 else ()
    groups = [np.flatnonzero(found.y == index)[:down] for index in range(len(headings))]
    groups = groups or [np.arange(len(table))[start::across][:down] for start in range(min(across, len(table)))]
    images = pictures(table, found.pixels, np.concatenate(groups))
    images = (images - images.min()) / max(np.ptp(images), 1e-30)
    side, step = images.shape[1], images.shape[1] * 8 // 7
    mosaic = np.full((down * step, len(groups) * step), np.nan, np.float32)
    places = [(row, column) for column, group in enumerate(groups) for row in range(len(group))]
    for (row, column), image in zip(places, images, strict=True):
        mosaic[row * step : row * step + side, column * step : column * step + side] = image
    return Gallery(headings, mosaic, step)


@remembered
def distribution(table: Table, name: str, format: ColumnFormat) -> tuple[int, ...]:
    """Return bar heights: a histogram of numbers, dates or lengths of text, or the sizes of the largest categories."""
    rows, kind = TypedRows(table, _sample_rows(table), {name: format}), format.kind
    column = table[name].take(rows.index)
    if kind == Kind.NUMBER:
        values = rows.numbers(name)
    elif kind == Kind.DATE:
        values = (rows.dates(name) - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    elif kind == Kind.TEXT:
        values = np.array([len(cell.strip()) or np.nan for cell in column.cells()])
    elif format.separator:
        return tuple(sorted(rows.choices(name).ticked.sum(axis=0).tolist(), reverse=True)[:MOST_BARS])
    else:
        codes = as_categories(column.compact(), format.missing_codes).codes
        return tuple(sorted(np.bincount(codes[codes >= 0]).tolist(), reverse=True)[:MOST_BARS])
    values = values[np.isfinite(values)]
    levels, sizes = np.unique(values, return_counts=True)
    if len(levels) <= MOST_BARS:
        return tuple(sizes.tolist())
    if (levels % 1 == 0).all() and np.abs(levels).max() < 1e9:  # bars of equally many whole numbers, to avoid aliasing
        return tuple(np.bincount(((values - levels[0]) // (np.ptp(levels) // MOST_BARS + 1)).astype(int)).tolist())
    places = (values / 2 - levels[0] / 2) / (levels[-1] / 2 - levels[0] / 2)  # halved, so that nothing overflows
    return tuple(np.histogram(places, MOST_BARS)[0].tolist())


@remembered
def possible_kinds(table: Table, name: str) -> tuple[Kind, ...]:
    """Return the kinds that the user may choose for a column: its detected kind, and any that its cells parse as."""
    found, column = profile(table)[name], table[name].glance()
    fits = {
        Kind.NUMBER: np.isfinite(as_numbers(column).values).any(),
        Kind.CATEGORY: True,
        Kind.DATE: np.isfinite(as_dates(column).values).any(),
        Kind.TEXT: found.kind != Kind.NUMBER,
    }
    return tuple(kind for kind in Kind if kind == found.kind or fits.get(kind))


@remembered
def _sample_rows(table: Table) -> NDArray[np.intp]:
    """Return up to _SAMPLE row indices. They are random, since a fixed stride could follow a pattern in the table."""
    return np.random.default_rng(0).choice(len(table), min(len(table), _SAMPLE), replace=False)
