"""Each column's importance and partial dependence, averaged over many rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_lab.models.model import Model
from softmax_lab.prediction.reasons import contributors_of, explain
from softmax_lab.schema import TypedRows, Value
from softmax_lab.wording import quoted

WEIGHED_ROWS = 2000
FEWEST_ROWS, CHANGED_ROWS = 50, 500
CHANGED_CELLS = 200_000  # a wide model changes fewer rows


@dataclass(frozen=True, eq=False)
class Importance:
    """Each column's mean absolute contribution to the log-odds of predicted class to runner-up, largest first."""

    names: list[str]
    sizes: NDArray[np.float64]
    rows: int  # that it was measured on


@dataclass(frozen=True, eq=False)
class PartialDependence:
    """Each class's mean probability when one column is set to the same value in every row."""

    column: str
    classes: tuple[str, ...]
    labels: list[str]  # each value in words
    points: list[Value]  # the values themselves in rising order, if they are numbers or dates
    probabilities: NDArray[np.float64]  # (values, classes)
    rows: int

    @property
    def finding(self) -> str:
        """The largest swing of any class, in words. Of two classes, which swing alike, it is the second's."""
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


def importance(model: Model, rows: TypedRows) -> Importance:
    """Measure how much each column contributes to the predictions, on a sample of the rows."""
    sample = rows.in_terms_of(model.formats).sample(WEIGHED_ROWS).excerpt()
    sizes = np.sum([np.abs(block.contributions).sum(axis=0) for block in explain(model, sample)], axis=0) / len(sample)
    order, contributors = np.argsort(-sizes, kind="stable"), contributors_of(model.encoder)
    return Importance([contributors[number].name for number in order], sizes[order], len(sample))


def partial_dependence(model: Model, rows: TypedRows, column: str) -> PartialDependence:
    """Set a column to each of several values in a sample of the rows, and average the probabilities.

    The values are a category's commonest levels, a text's strongest words, or points along the training range.
    """
    span = model.encoder.slices[column]
    grid = model.encoder[column].grid(model.theta[:, 1:][:, span], model.means[span])
    most = int(np.clip(CHANGED_CELLS // max(model.encoder.dense_width, 1), FEWEST_ROWS, CHANGED_ROWS))
    sample = rows.in_terms_of(model.formats).sample(most).excerpt()
    copies = sample.take(np.tile(sample.index, len(grid.values)))
    copies = copies.with_values({column: [value for value in grid.values for _ in range(len(sample))]})
    means = model.probabilities(copies).reshape(len(grid.values), len(sample), -1).mean(axis=1)
    points = grid.values if grid.ordered else []
    return PartialDependence(column, model.classes, grid.labels, points, means, len(sample))
