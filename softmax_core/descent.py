"""Batch, mini-batch and stochastic gradient descent, as one method."""

import copy
import itertools
import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from softmax_core.driver import Iterate
from softmax_core.objective import BLOCK, Objective, softmax

Batch = tuple[np.ndarray, np.ndarray, np.ndarray]  # rows with a leading 1 (b, n+1), one-hot labels (k, b), weights


def descent(
    objective: Objective,
    start: np.ndarray,
    *,
    rate: float,
    batch_size: int | None = None,
    momentum: float = 0.0,
    seed: int = 0,
) -> Iterator[Iterate]:
    """Step against the gradient of all the rows, or of `batch_size` rows drawn with replacement."""
    m, theta, velocity = len(objective.y), np.array(start, float), np.zeros(start.shape)
    decay = np.full(start.shape, objective.l2) * (np.arange(start.shape[1]) > 0)
    batches = _drawn(objective, batch_size, seed) if batch_size else None
    if batches is None and objective.X.size < 2**24:  # convert the rows once, where a copy is affordable
        objective = copy.copy(objective)
        objective.X = objective.X.astype(objective.precision, copy=False)
        if m * start.size <= BLOCK and objective.offsets is None:  # few enough that the loss is half of a step's work
            batches = itertools.cycle(_gathered(objective, np.arange(m)[None], "F"))
    for step in itertools.count():
        checking = not batch_size and step % 10 == 0
        if batches is None or checking:
            loss, gradient = objective.value_and_gradient(theta)
            yield Iterate(theta, step, loss, objective.gap(gradient) if checking else math.inf)
        else:
            Z, Y, weights = next(batches)
            S, gradient = np.dot(theta, Z.T), decay * theta
            # The penalty and one row's scores are enough to show divergence.
            yield Iterate(theta, step * len(Z) / m, np.vdot(gradient, theta) / 2 + abs(S[0, 0] - S[1, 0]) / m)
            errors = (softmax(S, 0) - Y) * weights
            gradient += np.dot(errors, Z) if batch_size else np.vecdot(errors[:, None], Z.T)  # BLAS is slow on slivers
        gradient *= rate
        velocity = momentum * velocity + gradient if momentum else gradient
        theta = theta - velocity


def _drawn(objective: Objective, size: int, seed: int) -> Iterator[Batch]:
    """Many batches are drawn at once, because drawing one costs more than its step."""
    (m, n), random = objective.X.shape, np.random.default_rng(seed)
    count = 1 + BLOCK // (16 * size * (n + objective.classes))
    while True:
        yield from _gathered(objective, random.integers(m, size=(count, size)))


def _gathered(objective: Objective, rows: np.ndarray, order: Literal["C", "F"] = "C") -> Iterator[Batch]:
    """A batch for each line of row numbers, with weights that keep the gradient unbiased."""
    Z = np.ones((*rows.shape, objective.X.shape[1] + 1), order=order)
    Z[..., 1:] = objective.X[rows]
    Y = 1.0 * (objective.y[rows][:, None] == np.arange(objective.classes)[:, None])
    return zip(Z, Y, objective.shares[rows] * (len(objective.y) / rows.shape[1]), strict=True)
