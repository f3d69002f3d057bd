"""The cross-entropy: a few rows of Y and P, and the mean over all of them."""

import math
from dataclasses import dataclass

import numpy as np

from softmax_core import scores, softmax
from softmax_lab.teaching.formulas.material import row_losses
from softmax_lab.teaching.formulas.scene import Scene

OTHER_ROWS = 4


@dataclass(frozen=True, eq=False)
class Cost:
    numbers: np.ndarray  # of the rows that are shown, the chosen one first
    Y: np.ndarray
    P: np.ndarray
    shown_losses: np.ndarray
    losses: np.ndarray  # of every training row
    cross_entropy: float
    penalty: float
    guessing: float  # the cross-entropy of equal probabilities
    worst_share: float  # of the cross-entropy, from the worst twentieth of the rows


def cost(scene: Scene) -> Cost:
    train, row, k = scene.lesson.train, scene.row, len(scene.names)
    S, objective = scores(scene.theta, train.X), scene.lesson.objective
    others = _varied(train.y, np.isin(train.y, scene.classes) & (train.numbers != row.number))
    shown, y = np.vstack([scene.scores, S[others]]), np.append(row.label, train.y[others])
    losses = row_losses(S, train.y)
    paid = np.sort(losses if train.weights is None else losses * train.weights)
    return Cost(
        numbers=np.append(row.number, train.numbers[others]),
        Y=(y[:, None] == np.arange(k)).astype(float),
        P=softmax(shown),
        shown_losses=row_losses(shown, y),
        losses=losses,
        cross_entropy=objective.cross_entropy(scene.theta),
        penalty=objective.penalty(scene.theta),
        guessing=math.log(k),
        worst_share=float(paid[-math.ceil(len(paid) / 20) :].sum() / (paid.sum() or 1)),
    )


def _varied(y: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """A few of the allowed rows, taking the classes in turn."""
    queues = [np.flatnonzero(allowed & (y == label))[:OTHER_ROWS] for label in np.unique(y[allowed])]
    turns = sorted((turn, row) for queue in queues for turn, row in enumerate(queue))
    return np.array(sorted(row for _, row in turns[:OTHER_ROWS]), dtype=np.intp)
