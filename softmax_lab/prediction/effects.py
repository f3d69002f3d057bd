"""What the model makes of each column over many rows: how much it matters, and which way it moves each class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_lab.features.categories import Category
from softmax_lab.features.dates import Date
from softmax_lab.features.numbers import Number
from softmax_lab.features.rows import Rows
from softmax_lab.features.words import Words
from softmax_lab.models.model import Model
from softmax_lab.prediction import cases
from softmax_lab.prediction.cases import Value, sampled
from softmax_lab.prediction.reasons import explain, terms_of
from softmax_lab.prediction.remarks import word_in_prose
from softmax_lab.wording import quoted

WEIGHED_ROWS = 2000
FEWEST_ROWS, CHANGED_ROWS = 50, 500
CHANGED_CELLS = 200_000  # a wide model changes fewer rows
POINTS = 24
MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Importance:
    """The mean size of each column's contribution to the log-odds of winner against runner-up, the largest first."""

    names: list[str]
    sizes: NDArray[np.float64]
    rows: int  # that it was measured on


@dataclass(frozen=True, eq=False)
class Effect:
    """Each class's mean probability when one column is set to the same value in every row."""

    column: str
    classes: tuple[str, ...]
    labels: list[str]  # each value in words
    points: list[Value]  # the values themselves in rising order, if they are numbers or dates
    probabilities: NDArray[np.float64]  # (values, classes)
    rows: int

    @property
    def finding(self) -> str:
        """The largest swing of any class. Two classes swing alike, and the second is usually the one of interest."""
        swings = np.ptp(self.probabilities, axis=0)
        moved = int(swings.argmax()) if len(swings) > 2 else 1
        chances = self.probabilities[:, moved]
        if swings[moved] < 0.005:
            return "moves no mean probability by as much as one point"
        start, end = sorted([chances.argmin(), chances.argmax()])
        return (
            f"moves the mean probability of {quoted(self.classes[moved])} from {chances[start]:.0%} "
            f"({self.labels[start]}) to {chances[end]:.0%} ({self.labels[end]})"
        )


def importance(model: Model, rows: Rows) -> Importance:
    sample = _sample(model, rows, WEIGHED_ROWS)
    sizes = np.sum([np.abs(block.contributions).sum(axis=0) for block in explain(model, sample)], axis=0) / len(sample)
    order, terms = np.argsort(-sizes, kind="stable"), terms_of(model.encoder)
    return Importance([terms[number].name for number in order], sizes[order], len(sample))


def effect(model: Model, rows: Rows, column: str) -> Effect:
    """The values are a category's commonest levels, a text's weightiest words, or points along the training range."""
    source = cases.changeable(model)[column]
    sample = _sample(model, rows, int(np.clip(CHANGED_CELLS // model.encoder.width, FEWEST_ROWS, CHANGED_ROWS)))
    points: list[Value] = []
    if isinstance(source, Words):
        words = _weightiest(model, source)
        grid: list[Value] = [None, *words]
        labels = ["no text", *(f"only {word_in_prose(word)}" for word in words)]
    elif isinstance(source, Category):
        grid = _levels(source)
        labels = ["missing" if level is None else str(level) for level in grid]
    else:
        amounts = _points(source)
        grid = points = [cases.amount(source, amount) for amount in amounts]
        labels = [f"at {cases.amount_in_words(source, amount)}" for amount in amounts]
    cells = [value for value in grid for _ in range(len(sample))]
    copies = cases.changed(model, sample.take(np.tile(sample.index, len(labels))), {column: cells})
    means = model.probabilities(copies).reshape(len(labels), len(sample), -1).mean(axis=1)
    return Effect(column, model.classes, labels, points, means, len(sample))


def _sample(model: Model, rows: Rows, most: int) -> Rows:
    return cases.excerpt(model, sampled(rows, most))


def _points(source: Number | Date) -> list[float]:
    """The training rows' quantiles and even steps between them, as whole numbers or days where those are."""
    quantiles = np.array(source.scale.quantiles)
    # An extreme that lies far beyond the rest would squeeze them into a corner of the chart.
    reach = quantiles[-2] - quantiles[1] or np.inf
    low, high = max(quantiles[0], quantiles[1] - reach), min(quantiles[-1], quantiles[-2] + reach)
    points, steps = np.unique(quantiles.clip(low, high)), np.linspace(low, high, POINTS)
    if isinstance(source, Date) and high - low > 7 * POINTS:
        # Every point on one weekday, so that a weekly pattern doesn't pass for a jagged trend.
        points, steps = points[:1], low + (steps - low) // 7 * 7
    if isinstance(source, Date) or np.array_equal(quantiles, quantiles.round()):
        points, steps = (points.round(), steps.round()) if high - low >= 1 else (points, steps)
    return np.union1d(points, steps).tolist()


def _levels(source: Category) -> list[Value]:
    commonest = np.sort(np.argsort(source.shares[:-2], kind="stable")[::-1][:MOST_LEVELS])
    return [*(source.levels[number] for number in commonest), *[None] * bool(source.shares[-1] or not source.levels)]


def _weightiest(model: Model, source: Words) -> list[str]:
    """Words that are strong and not rare, by the class that they favour. A number's length is no word to write."""
    start = model.encoder.starts[model.encoder.sources.index(source)]
    features = slice(start, start + len(source.words))
    weights = model.theta[:, 1:][:, features]
    ranked = np.argsort(-np.ptp(weights, axis=0) * np.abs(model.means[features]) ** 0.25, kind="stable")
    chosen = [number for number in ranked if set(source.words[number]) != {"#"}][: MOST_LEVELS - 1]
    return [source.words[number] for number in sorted(chosen, key=lambda number: weights[:, number].argmax())]
