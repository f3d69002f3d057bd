"""The cross-entropy: of a few rows that can be checked by hand, and of the whole training set."""

import math
from dataclasses import dataclass

import numpy as np

from softmax_core import cross_entropy, scores, softmax
from softmax_lab.teaching.formulas.lesson_data import row_numbers
from softmax_lab.teaching.formulas.worked_example import WorkedExample

OTHER_ROWS = 4


@dataclass(frozen=True, eq=False)
class LossTable:
    """The chosen row and a few training rows, and the loss of all the training rows."""

    numbers: np.ndarray  # (few,): the rows that are shown, the chosen one first
    y: np.ndarray  # (few,)
    P: np.ndarray  # (few, k)
    shown_losses: np.ndarray  # (few,)
    losses: np.ndarray  # of every training row
    mean: float  # L
    penalty: float  # J − L
    guessing: float  # the L of equal probabilities
    worst_share: float  # of L, from the worst twentieth of the rows

    @property
    def true_probabilities(self) -> np.ndarray:
        """What each shown row gives to its true class, (few,). Their product is those rows' likelihood."""
        return self.P[np.arange(len(self.y)), self.y]

    @property
    def likelihood_exponent(self) -> float:
        """The base-10 logarithm of the likelihood of all the training rows."""
        return -self.mean * len(self.losses) / math.log(10)


def loss_table(example: WorkedExample) -> LossTable:
    """Return the losses under the example's weights."""
    data, row = example.data, example.row
    train, numbers, logits = data.train, row_numbers(data.train), scores(example.theta, data.X)
    others = _pick_varied_rows(train.y, np.isin(train.y, example.classes) & (numbers != row.number))
    shown, y = np.vstack([example.logits, logits[others]]), np.append(row.label, train.y[others])
    losses = cross_entropy(logits, train.y)
    weighted = np.sort(losses if train.weights is None else losses * train.weights)
    return LossTable(
        numbers=np.append(row.number, numbers[others]),
        y=y,
        P=softmax(shown),
        shown_losses=cross_entropy(shown, y),
        losses=losses,
        mean=float(np.average(losses, weights=train.weights)),
        penalty=data.objective.penalty(example.theta),
        guessing=math.log(len(example.names)),
        worst_share=float(weighted[-math.ceil(len(weighted) / 20) :].sum() / (weighted.sum() or 1)),
    )


def _pick_varied_rows(y: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Return the indices of up to OTHER_ROWS rows where `allowed` is true, taken round-robin from the classes."""
    queues = [np.flatnonzero(allowed & (y == label))[:OTHER_ROWS] for label in np.unique(y[allowed])]
    turns = sorted((turn, row) for queue in queues for turn, row in enumerate(queue))
    return np.array(sorted(row for _, row in turns[:OTHER_ROWS]), dtype=np.intp)
