"""The one loop that runs any optimiser: it owns stopping and history."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from softmax_core.logits import scores, softmax
from softmax_core.matrices import Matrix
from softmax_core.objective import Objective
from softmax_core.validation import ColumnNames, check_rows_to_predict

TOLERANCE = 4e-5  # of the estimated gap, relative to the loss: a margin below the aim of 1e-4
FLOAT32_GAP = 1e-6  # the least such gap that float32, with its seven digits, is trusted with
LEAST_LOSS = 1e-10  # a smaller loss counts as this, so that a relative gap can be reached
DIVERGED_LOSS = 1e12  # no run comes back from here, and the weights are still far from overflow
SNAPSHOT_NUMBERS = 2**23  # about the most that a history holds, which is 64 MB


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

    theta: np.ndarray  # (k, n+1) float64, with the intercepts in column 0
    stop: Stop
    steps: int
    passes: float
    seconds: float
    history: tuple[Snapshot, ...] = ()
    float32: bool = False  # it was accurate enough to fit, so it is to predict float32 rows
    column_names: ColumnNames = None  # if the training rows were a DataFrame

    @property
    def weights(self) -> np.ndarray:
        """(k, n)"""
        return self.theta[:, 1:]

    @property
    def intercept(self) -> np.ndarray:
        """(k,)"""
        return self.theta[:, 0]

    @property
    def converged(self) -> bool:
        return self.stop is Stop.CONVERGED

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> "Fit":
        """The same run, with `change` applied to its theta and to those of its history."""
        history = tuple(snapshot._replace(theta=change(snapshot.theta)) for snapshot in self.history)
        return replace(self, theta=change(self.theta), history=history)

    def predict_proba(self, X: Matrix) -> np.ndarray:
        """Each row's probability of each class, (m, k), for X (m, n). Other columns or NaN raise a ValueError."""
        X = check_rows_to_predict(X, self.weights.shape[1], self.column_names)
        precision = np.float32 if self.float32 and X.dtype.itemsize <= 4 else np.float64
        with np.errstate(all="ignore"):
            if len(self.theta) == 2:  # one product for the difference, in place of two
                logits = np.zeros((2, X.shape[0]))
                logits[1:] = scores(self.theta[1:] - self.theta[0], X, precision).T
            else:
                logits = scores(self.theta, X, precision).T
            if not np.isfinite(logits).all():
                row = np.isfinite(logits).all(axis=0).argmin()
                raise ValueError(f"Row {row} of X holds NaN, infinity or a number so large that its logits overflow.")
        return softmax(logits, 0).T


def minimise(
    objective: Objective,
    iterates: Iterator[Iterate],
    *,
    steps: int,
    tolerance: float = TOLERANCE,
    snapshots: int = 0,
    on_step: Callable[[int], object] | None = None,
    has_minimum: bool = False,
) -> Fit:
    """Run an optimiser until it converges, diverges or has taken `steps` steps.

    It converges when its estimated gap is below `tolerance` times the loss. About `snapshots` iterates are kept in the
    history, or fewer if they are large. `on_step` is called with each step's number. `has_minimum` says that the
    optimiser adds a penalty of its own, so that separable rows are no reason to stop.
    """
    began, stop, history = time.perf_counter(), Stop.OUT_OF_STEPS, []
    snapshots = min(snapshots, max(1, SNAPSHOT_NUMBERS // (objective.classes * (objective.X.shape[1] + 1))))
    # Most changes come early, so the first steps are all kept and later ones ever more thinly.
    kept = {round(steps * (i / snapshots) ** 2) for i in range(snapshots)} | set(range(math.ceil(snapshots / 3)))
    separable_below = 0.0 if has_minimum else objective.separable_below()
    with np.errstate(all="ignore"):
        for step, (theta, passes, loss, gap) in enumerate(iterates):
            if step and not loss < DIVERGED_LOSS:
                stop = Stop.DIVERGED
                break
            last = Snapshot(step, passes, time.perf_counter() - began, theta)
            if step in kept:
                history.append(last._replace(theta=theta.astype(float, copy=False)))
            if on_step:
                on_step(step)
            if gap < math.inf and loss < separable_below:
                stop = Stop.SEPARABLE
                break
            if gap < tolerance * max(loss, LEAST_LOSS):
                stop = Stop.CONVERGED
                break
            if step >= steps:
                break
        else:
            stop = Stop.STALLED
    theta = last.theta.astype(float, copy=False)
    if snapshots and history[-1].step != last.step:
        history.append(last._replace(theta=theta))
    float32 = objective.precision is np.float32 and tolerance > FLOAT32_GAP
    return Fit(theta, stop, last.step, last.passes, last.seconds, tuple(history), float32)
