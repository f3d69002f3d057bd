"""The losses and the weights at each kept step of a run."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_core import Objective
from softmax_core.objective import blocks
from softmax_lab.features.rows import Rows
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.run import HoldoutFit

Floats = NDArray[np.float64]

MOST_ROWS = 20_000
MOST_CELLS = 20_000_000  # of the features of the rows that are measured
REPLAY_WEIGHTS = 300_000  # a replay of a large model keeps fewer steps, down to FEWEST_STEPS
FEWEST_STEPS = 30
FAINTEST = -40  # the exponentials of lower scores add nothing, and would turn subnormal, which is slow


@dataclass(frozen=True, eq=False)
class History:
    """The arrays have one entry for each kept step."""

    steps: NDArray[np.int32]
    thetas: Floats
    loss: Floats  # L of the training rows
    penalised: Floats  # J, which is what the optimiser lowers
    held_loss: Floats
    held_accuracy: Floats
    accuracy: float  # on the training rows, at the last step
    rows: int  # that were measured, training and held out together
    sampled: bool


def sample(dataset: Dataset, most: int) -> Dataset:
    """At most that many of the rows, drawn at random, with a row of every class among them."""
    if len(dataset) <= most:
        return dataset
    order = np.random.default_rng(0).permutation(len(dataset))
    firsts = np.unique(dataset.y[order], return_index=True)[1]
    return dataset.take(np.sort(np.concatenate([order[firsts], np.delete(order, firsts)])[: max(most, len(firsts))]))


def features(holdout: HoldoutFit, *datasets: Dataset) -> list[NDArray[np.float32]]:
    """Each dataset's matrix. Encoding them together reads the table only once."""
    rows = Rows.of(holdout.train.rows.table, np.concatenate([dataset.rows.index for dataset in datasets]))
    return np.split(
        holdout.model.encoder.encode(rows), np.cumsum([len(dataset) for dataset in datasets[:-1]], dtype=int)
    )


def kept_steps(holdout: HoldoutFit) -> tuple[NDArray[np.int32], Floats]:
    """The numbers of the steps that a replay shows, and their weights (steps, classes, 1 + features)."""
    history = holdout.fit.history
    count = min(len(history), max(FEWEST_STEPS, REPLAY_WEIGHTS // holdout.fit.theta.size))
    kept = [history[index] for index in np.linspace(0, len(history) - 1, count).round().astype(int)]
    return np.array([snapshot.step for snapshot in kept], np.int32), np.array([snapshot.theta for snapshot in kept])


def measure(holdout: HoldoutFit) -> History:
    most, model = min(MOST_ROWS, MOST_CELLS // holdout.model.encoder.width), holdout.model
    train, test = sample(holdout.train, most), sample(holdout.test, most)
    training, held = (
        Objective(X, dataset.y, model.l2, dataset.weights, len(model.classes))
        for X, dataset in zip(features(holdout, train, test), (train, test), strict=True)
    )
    steps, thetas = kept_steps(holdout)
    loss, right = judge(training, thetas)
    penalised = loss + [training.penalty(theta) for theta in thetas]
    rows = len(train) + len(test)
    sampled = rows < len(holdout.train) + len(holdout.test)
    return History(steps, thetas, loss, penalised, *judge(held, thetas), float(right[-1]), rows, sampled)


def judge(objective: Objective, thetas: Floats) -> tuple[Floats, Floats]:
    """The cross-entropy and the accuracy of many sets of weights at once. Single precision does for plotting."""
    count, k, _ = thetas.shape
    centred = (thetas - thetas.mean(axis=1, keepdims=True)).astype(np.float32)
    centred[:, :, 0] -= 1e-30 * np.arange(k)  # where all the scores are zero, the first class wins
    weights, intercepts = centred[:, :, 1:].reshape(count * k, -1), centred[:, :, :1]
    loss, right = np.zeros(count), np.zeros(count)
    for rows in blocks(len(objective.y), 2 * count * k):
        y = objective.y[rows]
        scores = (weights @ objective.X[rows].T).reshape(count, k, -1)
        scores += intercepts
        scores -= scores.max(axis=1, keepdims=True)
        own = scores.reshape(count, -1).take(y * len(y) + np.arange(len(y)), axis=1)
        np.exp(np.maximum(scores, FAINTEST, out=scores), out=scores)
        loss += (np.log(scores.sum(axis=1)) - own) @ objective.shares[rows].astype(np.float32)
        right += np.count_nonzero(own == 0, axis=1)
    return loss, right / len(objective.y)
