"""Batch, mini-batch and stochastic gradient descent, as one method."""

import copy
import itertools
import math
from collections.abc import Iterator

import numpy as np

from softmax_core.driver import Iterate
from softmax_core.objective import BLOCK, Objective, softmax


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
    batches = _batches(objective, batch_size, seed) if batch_size else None
    if batches is None and objective.X.size < 2**24:  # convert the rows once, where a copy is affordable
        objective = copy.copy(objective)
        objective.X = objective.X.astype(objective.precision, copy=False)
    for step in itertools.count():
        if batches is None:
            loss, gradient = objective.value_and_gradient(theta)
            yield Iterate(theta, step, loss, math.inf if step % 10 else objective.gap(gradient))
        else:
            Z, Y, weights = next(batches)
            S, gradient = np.dot(theta, Z.T), decay * theta
            # The penalty and one row's scores are enough to show divergence.
            yield Iterate(theta, step * len(Z) / m, np.vdot(gradient, theta) / 2 + abs(S[0, 0] - S[1, 0]) / m)
            gradient += np.dot((softmax(S, 0) - Y) * weights, Z)
        gradient *= rate
        velocity = momentum * velocity + gradient if momentum else gradient
        theta = theta - velocity


def _batches(objective: Objective, size: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Rows with a leading 1 (b, n+1), their one-hot labels (k, b), and weights that keep the gradient unbiased.

    Many batches are drawn at once, because drawing one costs more than its step.
    """
    (m, n), k, random = objective.X.shape, objective.classes, np.random.default_rng(seed)
    while True:
        rows = random.integers(m, size=(1 + BLOCK // (16 * size * (n + k)), size))
        Z = np.ones((*rows.shape, n + 1))
        Z[..., 1:] = objective.X[rows]
        Y = 1.0 * (objective.y[rows][:, None] == np.arange(k)[:, None])
        yield from zip(Z, Y, objective.shares[rows] * (m / size), strict=True)
