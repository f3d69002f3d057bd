"""A paired comparison of two models on the test rows that they share."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_core import metrics
from softmax_lab.evaluation.metrics import Index
from softmax_lab.tables.arrays import Floats
from softmax_lab.training.run import Run

FEWEST_ROWS = 30


@dataclass(frozen=True, eq=False)
class RowScores:
    """A run's result on each test row, which is all that a later run needs to be compared with it."""

    subject: str  # a digest that runs share if their test rows come from one table, with the same classes and weights
    rows: Index  # (rows,) positions in that table
    right: NDArray[np.bool_]  # (rows,) whether the likeliest class was the label
    losses: NDArray[np.float32]  # (rows,) the cross-entropy

    @classmethod
    def of(cls, run: Run) -> "RowScores":
        """Return the scores of a run's test rows."""
        tested = run.tested
        subject = (
            tested.table.digest,
            tested.spec.target,
            tested.classes,
            tested.spec.weights,
            tested.frequency_column,
        )
        losses = metrics.log_losses(tested.y, run.probabilities).astype(np.float32)
        digest = hashlib.sha256(repr(subject).encode()).hexdigest()
        return cls(digest, tested.rows.index, run.probabilities.argmax(axis=1) == tested.y, losses)


@dataclass(frozen=True)
class Difference:
    """A mean difference with its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """One run's metrics minus another's."""

    rows: int  # that both were tested on
    accuracy: Difference
    log_loss: Difference

    def sentence(self) -> str:
        """Return the comparison in words, with the first run as "this run"."""
        accuracy, loss = self.accuracy, self.log_loss
        better, worse = accuracy.low > 0 or loss.high < 0, accuracy.high < 0 or loss.low > 0
        verdicts = {
            (True, False): "This run is clearly better",
            (False, True): "This run is clearly worse",
            (True, True): "Accuracy and log loss disagree",
            (False, False): "The difference may be chance",
        }
        figures = (
            f"{100 * accuracy.mean:+.1f} points (95% interval {100 * accuracy.low:+.1f} to {100 * accuracy.high:+.1f})"
            f" and log loss by {loss.mean:+.3f} ({loss.low:+.3f} to {loss.high:+.3f})"
        ).replace("-", "−")
        return f"{verdicts[better, worse]}. On the {self.rows:,} rows that tested both, accuracy differs by {figures}."


def compare(run: Run, other: RowScores) -> Comparison | None:
    """Return the run's metrics minus the other's on the test rows that they share, or None if those are too few."""
    own, tested = RowScores.of(run), run.tested
    if own.subject != other.subject:
        return None
    mine = theirs = np.arange(len(tested))
    if not np.array_equal(own.rows, other.rows):
        _, mine, theirs = np.intersect1d(own.rows, other.rows, return_indices=True)
    if len(mine) < min(FEWEST_ROWS, len(tested)):
        return None
    weights = np.ones(len(mine)) if tested.case_weights is None else tested.case_weights[mine]

    def difference(first: np.ndarray, second: np.ndarray) -> Difference:
        values = first[mine].astype(float) - second[theirs]
        mean = float(np.average(values, weights=weights))
        return Difference(mean, *paired_interval(values, tested.groups[mine], weights))

    return Comparison(len(mine), difference(own.right, other.right), difference(own.losses, other.losses))


def paired_interval(differences: Floats, groups: Index, weights: Floats) -> tuple[float, float]:
    """Return the 95% interval of the weighted mean of row-by-row differences. All three arrays are (rows,).

    The standard error is clustered by group. It is computed under the null hypothesis of no difference, as in
    McNemar's test, so that a few rows that all favour one model are not significant.
    """
    totals = np.bincount(groups, weights * differences) / weights.sum()
    mean, margin = float(totals.sum()), metrics.Z95 * float(np.linalg.norm(totals))
    return mean - margin, mean + margin
