"""What the model makes of each column over many rows: how much it matters, and which way it moves each class."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from softmax_lab.features.categories import Category
from softmax_lab.features.dates import Date
from softmax_lab.features.numbers import Number
from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.features.words import Words
from softmax_lab.models import cases
from softmax_lab.models.cases import Value
from softmax_lab.models.model import Model
from softmax_lab.models.reasons import explain, terms_of
from softmax_lab.models.remarks import word_in_prose
from softmax_lab.tables import Column

Changeable = Number | Category | Date | Words

WEIGHED_ROWS = 2000
CHANGED_ROWS = 200
CHANGED_CELLS = 40_000  # a wide model changes fewer rows
POINTS = 30
MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Importance:
    """The mean size of each column's contribution to the log-odds of winner against runner-up, the largest first."""

    names: list[str]
    sizes: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Effect:
    """Each class's mean probability when one column is set to each of `values` in every row."""

    column: str
    classes: tuple[str, ...]
    values: list[Value]  # numbers or dates in rising order if `continuous`, and otherwise labels
    probabilities: NDArray[np.float64]  # (values, classes)
    continuous: bool


def importance(model: Model, rows: Rows) -> Importance:
    sample = _sample(rows, WEIGHED_ROWS)
    sizes = np.sum([np.abs(block.contributions).sum(axis=0) for block in explain(model, sample)], axis=0) / len(sample)
    order, terms = np.argsort(-sizes, kind="stable"), terms_of(model.encoder)
    return Importance([terms[number].name for number in order], sizes[order])


def changeable(model: Model) -> dict[str, Changeable]:
    """The columns that have an effect to show: all but a picture's."""
    return {source.name: source for source in model.encoder.sources if not isinstance(source, Picture)}


def effect(model: Model, rows: Rows, column: str) -> Effect:
    """For text, each value is one of its weightiest words, added to what every row says."""
    source = changeable(model)[column]
    count = int(np.clip(CHANGED_CELLS // model.encoder.width, 30, CHANGED_ROWS))
    sample = cases.values(model, _sample(rows, count))
    count = len(sample[column])
    if isinstance(source, Words):
        words = _weightiest(model, source)
        shown: list[Value] = ["as written", *(f"with {word_in_prose(word)}" for word in words)]
        cells: list[Value] = [f"{text or ''} {word}" for word in ["", *words] for text in sample[column]]
    else:
        grid = _levels(source) if isinstance(source, Category) else _points(source)
        shown, cells = ["(missing)" if v is None else v for v in grid], [v for v in grid for _ in range(count)]
    table = cases.as_rows(sample).table.take(np.tile(np.arange(count), len(shown)))
    columns = tuple(Column.of(column, cells) if other.name == column else other for other in table.columns)
    probabilities = model.probabilities(Rows.of(replace(table, columns=columns)))
    means = probabilities.reshape(len(shown), count, -1).mean(axis=1)
    return Effect(column, model.classes, shown, means, isinstance(source, Number | Date))


def _sample(rows: Rows, most: int) -> Rows:
    return rows.take(np.sort(np.random.default_rng(0).permutation(len(rows))[:most]))


def _points(source: Number | Date) -> list[Value]:
    """The training rows' quantiles, and even steps between them unless the column has only a few values."""
    quantiles = np.array(source.scale.quantiles)
    # An extreme that lies far beyond the rest would squeeze them into a corner of the chart.
    reach = quantiles[-2] - quantiles[1] or np.inf
    low, high = max(quantiles[0], quantiles[1] - reach), min(quantiles[-1], quantiles[-2] + reach)
    points, steps = np.unique(quantiles.clip(low, high)), np.linspace(low, high, POINTS)
    if isinstance(source, Date) or np.array_equal(quantiles, quantiles.round()):
        points, steps = (points.round(), steps.round()) if high - low >= 1 else (points, steps)
    return [cases.amount(source, point) for point in np.union1d(points, steps).tolist()]


def _levels(source: Category) -> list[Value]:
    commonest = np.sort(np.argsort(source.shares[:-2], kind="stable")[::-1][:MOST_LEVELS])
    return [*(source.levels[number] for number in commonest), *[None] * bool(source.shares[-1] or not source.levels)]


def _weightiest(model: Model, source: Words) -> list[str]:
    """Words that are both strong and common. A number's length is no word that could be added."""
    start = model.encoder.starts[model.encoder.sources.index(source)]
    features = slice(start, start + len(source.words))
    weight = np.ptp(model.theta[:, 1:][:, features], axis=0) * np.sqrt(np.abs(model.means[features]))
    ranked = (source.words[number] for number in np.argsort(-weight, kind="stable"))
    return [word for word in ranked if set(word) != {"#"}][: MOST_LEVELS - 1]
