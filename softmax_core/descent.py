"""Batch, mini-batch and stochastic gradient descent, as one method."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from softmax_core.driver import Iterate
from softmax_core.objective import Objective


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
    m, random = len(objective.y), np.random.default_rng(seed)
    theta, velocity = np.array(start, float), np.zeros(start.shape)
    for step in itertools.count():
        if batch_size is None:
            loss, gradient = objective.value_and_gradient(theta)
        else:
            loss, gradient = objective.penalty(theta), objective.gradient(theta, random.integers(m, size=batch_size))
        yield Iterate(theta, step * (batch_size or m) / m, loss, math.inf)
        velocity = momentum * velocity - rate * gradient
        theta = theta + velocity
