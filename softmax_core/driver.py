"""The one loop that runs any optimiser: it owns stopping and history."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from softmax_core.objective import Objective, scores, softmax

TOLERANCE = 1e-5


class Stop(StrEnum):
    """Why a run ended."""

    CONVERGED = "converged"
    OUT_OF_STEPS = "out of steps"
    DIVERGED = "diverged"
    SEPARABLE = "separable"


class Iterate(NamedTuple):
    """What an optimiser yields: its start, then one of these after each step."""

    theta: np.ndarray
    passes: float
    loss: float
    gap: float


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
        return softmax(scores(self.theta, X))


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
            if gap < tolerance * loss:
                stop = Stop.CONVERGED
                break
            if objective.l2 == 0 and 0 < loss < math.log(2) / len(objective.y):
                stop = Stop.SEPARABLE
                break
            if step >= steps:
                break
    if snapshots and history[-1] is not last:
        history.append(last)
    return Fit(last.theta, stop, last.step, last.passes, last.seconds, tuple(history))
