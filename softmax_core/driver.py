"""The one loop that runs any optimiser: it owns stopping and history."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from softmax_core.objective import Objective, scores, softmax

TOLERANCE = 4e-5  # of the estimated gap, relative to the loss: a margin below the aim of 1e-4
ROUGH = 1e-6  # the least such gap that float32 is trusted with


class Stop(StrEnum):
    """Why a run ended."""

    CONVERGED = "converged"
    OUT_OF_STEPS = "out of steps"
    DIVERGED = "diverged"
    SEPARABLE = "separable"  # with no penalty every row is classified rightly, so the loss has no minimum
    STALLED = "stalled"  # rounding error hides any further descent


class Iterate(NamedTuple):
    """What an optimiser yields: its start, then one of these after each step."""

    theta: np.ndarray
    passes: float  # over the rows, so far
    loss: float = 0.0  # while the gap is unknown, only a sign of divergence
    gap: float = math.inf  # an estimate of how far the loss is above its least


class Snapshot(NamedTuple):
    """An iterate kept for plotting."""

    step: int
    passes: float
    seconds: float
    theta: np.ndarray


@dataclass(frozen=True, eq=False)
class Fit:
    """Where a run ended, and why."""

    theta: np.ndarray
    stop: Stop
    steps: int
    passes: float
    seconds: float
    history: tuple[Snapshot, ...] = ()
    rough: bool = False  # float32 was accurate enough to fit, so it is to predict float32 rows

    @property
    def weights(self) -> np.ndarray:
        return self.theta[:, 1:]

    @property
    def intercept(self) -> np.ndarray:
        return self.theta[:, 0]

    @property
    def converged(self) -> bool:
        return self.stop is Stop.CONVERGED

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Each row's probability of each class, (m, k)."""
        X, n = np.asarray(X), self.weights.shape[1]
        if X.ndim != 2 or X.shape[1] != n:
            raise ValueError(f"X must have the shape (rows, {n}), as in training, but has {X.shape}.")
        S, precision = np.zeros((len(self.theta), len(X))), np.float32 if self.rough and X.itemsize <= 4 else np.float64
        S[1:] = scores(self.theta[1:] - self.theta[0], X, precision).T
        return softmax(S, 0).T


def minimise(
    objective: Objective,
    iterates: Iterator[Iterate],
    *,
    steps: int,
    tolerance: float = TOLERANCE,
    snapshots: int = 0,
    on_step: Callable[[int], object] | None = None,
) -> Fit:
    """Run an optimiser until it converges, diverges or has taken `steps` steps."""
    began, stop, history = time.perf_counter(), Stop.OUT_OF_STEPS, []
    kept = {round(steps * (i / snapshots) ** 2) for i in range(snapshots)}
    # Below this loss, even the lightest row has more than half of its probability on its own class.
    separating = 0 if objective.l2 else math.log(2) * objective.shares.min(where=objective.shares > 0, initial=1)
    with np.errstate(all="ignore"):
        for step, (theta, passes, loss, gap) in enumerate(iterates):
            if step and not loss < 1e12:
                stop = Stop.DIVERGED
                break
            last = Snapshot(step, passes, time.perf_counter() - began, theta)
            if snapshots and (step in kept or step < snapshots / 3):
                history.append(last)
            if on_step:
                on_step(step)
            if gap < math.inf and loss < separating:
                stop = Stop.SEPARABLE
                break
            if gap < tolerance * max(loss, 1e-10):
                stop = Stop.CONVERGED
                break
            if step >= steps:
                break
        else:
            stop = Stop.STALLED
    if snapshots and history[-1] is not last:
        history.append(last)
    rough = objective.precision is np.float32 and tolerance > ROUGH
    return Fit(last.theta, stop, last.step, last.passes, last.seconds, tuple(history), rough)
