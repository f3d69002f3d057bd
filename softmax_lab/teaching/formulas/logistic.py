"""Softmax between two classes, set against the sigmoid of logistic regression."""

from dataclasses import dataclass

import numpy as np

from softmax_core import scores, softmax
from softmax_lab.teaching.formulas.worked_example import WorkedExample


@dataclass(frozen=True, eq=False)
class TwoClasses:
    """The probabilities of a pair of classes, computed both by softmax and by the sigmoid.

    Each per-row array has an entry for the chosen row, and then one for each training row of the two classes.
    """

    classes: tuple[int, int]
    difference: np.ndarray  # θ′, the second class's weights minus the first's, (1 + n,)
    y: np.ndarray
    logits: np.ndarray  # θ′·x
    by_softmax: np.ndarray  # the probability of the second class
    by_sigmoid: np.ndarray

    @property
    def largest_gap(self) -> float:
        """The largest difference between the two ways to compute a probability."""
        return float(np.abs(self.by_softmax - self.by_sigmoid).max())


def sigmoid(z: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + exp(−z)). It makes no use of softmax, so that their agreement is a real check."""
    return np.exp(-np.logaddexp(0, -z))


def two_classes(example: WorkedExample, rival: int) -> TwoClasses:
    """Compare softmax with the sigmoid for the row's true class and the class index `rival`, in ascending order."""
    data, (first, second) = example.data, sorted((example.row.label, rival))
    rows, theta = np.flatnonzero(np.isin(data.train.y, (first, second))), example.theta[[first, second]]
    logits = np.vstack([theta @ example.row.x, scores(theta, data.X[rows])])
    z, y = logits[:, 1] - logits[:, 0], np.append(example.row.label, data.train.y[rows])
    return TwoClasses((first, second), theta[1] - theta[0], y, z, softmax(logits)[:, 1], sigmoid(z))
