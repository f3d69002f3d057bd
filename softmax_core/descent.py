"""Batch, mini-batch and stochastic gradient descent, as one method. `reference.py` has them in their plainest form."""

import itertools
import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from softmax_core.driver import Iterate
from softmax_core.logits import scores, softmax
from softmax_core.matrices import BLOCK, Matrix
from softmax_core.objective import Objective

CHECK_EVERY = 10  # steps of batch descent between tests of convergence, each of which costs about a step
CONVERTED_NUMBERS = 2**24  # up to here, a copy of X in the objective's precision is affordable

Batch = tuple[np.ndarray, np.ndarray, np.ndarray]  # rows with a leading 1 (b, n+1), one-hot labels (k, b), weights (b,)


def descent(
    objective: Objective,
    start: np.ndarray,
    *,
    rate: float,
    batch_size: int | None = None,
    momentum: float = 0.0,
    seed: int = 0,
) -> Iterator[Iterate]:
    """Yield `start` (k, n+1), then theta after each step against the gradient, with the learning rate `rate`.

    The gradient is that of all the rows, or of `batch_size` rows drawn with replacement.
    """
    m, theta, velocity = len(objective.y), np.array(start, float), np.zeros(start.shape)
    decay = np.full(start.shape, objective.l2)
    decay[:, 0] = 0
    batches = _random_batches(objective, batch_size, seed) if batch_size else None
    if batches is None and isinstance(objective.X, np.ndarray) and objective.X.size < CONVERTED_NUMBERS:
        objective = _with_converted_rows(objective)
        if m * start.size <= BLOCK and objective.offsets is None:  # skipping the loss halves a small step's time
            batches = itertools.cycle(_batches(objective, np.arange(m)[None], "F"))
    for step in itertools.count():
        checking = not batch_size and step % CHECK_EVERY == 0
        if batches is None or checking:
            loss, gradient = objective.value_and_gradient(theta)
            yield Iterate(theta, step, loss, objective.gap(gradient) if checking else math.inf)
        else:
            X, Y, weights = next(batches)
            dense, gradient = isinstance(X, np.ndarray), decay * theta
            logits = np.dot(theta, X.T) if dense else scores(theta, X).T
            # The penalty and one row's logits are enough to show divergence.
            lower_bound = np.vdot(gradient, theta) / 2 + abs(logits[0, 0] - logits[1, 0]) / m
            yield Iterate(theta, step * len(weights) / m, lower_bound)
            errors = (softmax(logits, 0) - Y) * weights
            if not dense:
                gradient += np.column_stack([errors.sum(1), errors @ X])
            elif batch_size:
                gradient += np.dot(errors, X)
            else:  # BLAS is slow on a matrix with many rows and very few columns
                gradient += np.vecdot(errors[:, None], X.T)
        gradient *= rate
        velocity = momentum * velocity + gradient if momentum else gradient
        theta = theta - velocity


def _with_converted_rows(objective: Objective) -> Objective:
    """The same objective with a dense X in its own precision, so that no step has to convert it."""
    X, precision = objective.X.astype(objective.precision, copy=False), objective.precision
    return Objective(
        X,
        objective.y,
        objective.l2,
        objective.weights,
        objective.classes,
        offsets=objective.offsets,
        precision=precision,
    )


def _random_batches(objective: Objective, size: int, seed: int) -> Iterator[Batch]:
    """Endless batches of `size` random rows. Many are drawn at once, because drawing one costs more than its step."""
    (m, n), random = objective.X.shape, np.random.default_rng(seed)
    count = 1 + BLOCK // (16 * size * (n + objective.classes))
    while True:
        yield from _batches(objective, random.integers(m, size=(count, size)))


def _batches(objective: Objective, rows: np.ndarray, order: Literal["C", "F"] = "C") -> Iterator[Batch]:
    """A batch for each line of the row numbers (count, b), with weights that keep the gradient unbiased.

    Sparse rows stay sparse, and get no leading 1.
    """
    if isinstance(objective.X, np.ndarray):
        X: Matrix = np.ones((*rows.shape, objective.X.shape[1] + 1), order=order)
        X[..., 1:] = objective.X[rows]
    else:
        X = [objective.X[line] for line in rows]
    Y = (objective.y[rows][:, None] == np.arange(objective.classes)[:, None]).astype(float)
    return zip(X, Y, objective.normalised_weights[rows] * (len(objective.y) / rows.shape[1]), strict=True)
