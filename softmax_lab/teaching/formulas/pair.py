"""Softmax between two classes, set against the sigmoid."""

from dataclasses import dataclass

import numpy as np

from softmax_core import scores, softmax
from softmax_lab.teaching.formulas.scene import Scene


@dataclass(frozen=True, eq=False)
class Pair:
    """The arrays have an entry for the chosen row, and then one for each training row of the two classes."""

    classes: tuple[int, int]
    difference: np.ndarray  # θ′
    y: np.ndarray
    scores: np.ndarray  # θ′·x
    by_softmax: np.ndarray  # the probability of the second class
    by_sigmoid: np.ndarray

    @property
    def gap(self) -> float:
        return float(np.abs(self.by_softmax - self.by_sigmoid).max())


def sigmoid(z: np.ndarray) -> np.ndarray:
    """Written apart from softmax, so that their agreement is a finding."""
    return np.exp(-np.logaddexp(0, -z))


def pair(scene: Scene, rival: int) -> Pair:
    """The row's own class and a rival, in the model's order."""
    train, (first, second) = scene.lesson.train, sorted((scene.row.label, rival))
    rows, theta = np.isin(train.y, (first, second)), scene.theta[[first, second]]
    X, difference = np.vstack([scene.row.x[1:], train.X[rows]]), theta[1] - theta[0]
    z = scores(difference[None], X)[:, 0]
    y = np.append(scene.row.label, train.y[rows])
    return Pair((first, second), difference, y, z, softmax(scores(theta, X))[:, 1], sigmoid(z))
