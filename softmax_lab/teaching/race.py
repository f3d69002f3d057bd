"""Six optimisers on one problem, from one start."""

import math
from dataclasses import dataclass, replace

import numpy as np

from softmax_core import MAX_HESSIAN_SIDE, Objective, Stop, fit
from softmax_lab.errors import InputError
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.training.history import sample
from softmax_lab.training.optimisers import NAMES, optimise
from softmax_lab.training.run import HoldoutFit
from softmax_lab.training.specs import ManualFit

EPOCHS = 100
MOST_STEPS = 10_000
MOST_ROWS = 4000
MOST_PRODUCTS = 10_000_000  # rows times weights
MOST_WEIGHTS = 100_000  # beyond this, too few rows are left for a race that means anything
USUAL_MOMENTUM = 0.9
SNAPSHOTS = 45


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One optimiser's run. The arrays have an entry for each kept step, the start being the first."""

    name: str
    stop: Stop
    steps: int
    epochs: np.ndarray
    seconds: np.ndarray
    losses: np.ndarray  # J


@dataclass(frozen=True, eq=False)
class Race:
    """The learning curves of the optimisers, and the minimum that they aim at."""

    curves: list[LearningCurve]  # without Newton's method when the Hessian would be too large
    minimum: float
    attained: bool  # False when the loss has no minimum, or it was not found; `minimum` is then the lowest known
    momentum: float
    rows: int
    sampled: bool  # whether the rows are fewer than the training set


def race(holdout: HoldoutFit, rate: float, progress: Progress = unwatched) -> Race:
    """Run each optimiser on the fit's training set for EPOCHS epochs, or MOST_STEPS. The descents share `rate`."""
    size = holdout.fit.theta.size
    if size > MOST_WEIGHTS:
        raise InputError(f"This model has {size:,} weights, and a race is limited to {MOST_WEIGHTS:,}.")
    dataset = sample(holdout.train, min(MOST_ROWS, MOST_PRODUCTS // size))
    objective = holdout.objective(dataset)
    chosen = holdout.spec.manual or ManualFit()
    plain = replace(chosen, rate=rate, momentum=0.0, steps=EPOCHS)
    momentum = chosen.momentum or USUAL_MOMENTUM

    def steps(batch_size: int) -> int:
        return min(math.ceil(EPOCHS * len(dataset) / batch_size), MOST_STEPS)

    specs = {
        NAMES["batch"]: replace(plain, optimiser="batch"),
        NAMES["mini-batch"]: replace(plain, optimiser="mini-batch", steps=steps(plain.batch_size)),
        NAMES["stochastic"]: replace(plain, optimiser="stochastic", steps=steps(1)),
        "With momentum": replace(plain, optimiser="batch", momentum=momentum),
        NAMES["lbfgs"]: replace(plain, optimiser="lbfgs"),
    }
    if size <= MAX_HESSIAN_SIDE:
        specs[NAMES["newton"]] = replace(plain, optimiser="newton")
    share = 1 / (len(specs) + 1)  # of the progress bar, whose last part is for finding the minimum
    curves = [
        _learning_curve(name, objective, spec, holdout.spec.split.seed, part(progress, i * share, (i + 1) * share))
        for i, (name, spec) in enumerate(specs.items())
    ]
    best = fit(
        objective.X,
        objective.y,
        objective.l2,
        weights=objective.weights,
        classes=objective.classes,
        tolerance=1e-9,
        on_step=lambda _: progress(1 - share, "Finding the minimum"),
    )
    lowest = min(objective.value(best.theta), *(float(curve.losses.min()) for curve in curves))
    attained = best.stop not in (Stop.SEPARABLE, Stop.OUT_OF_STEPS)
    return Race(curves, lowest, attained, momentum, len(dataset), len(dataset) < len(holdout.train))


def _learning_curve(name: str, objective: Objective, spec: ManualFit, seed: int, progress: Progress) -> LearningCurve:
    """Run one optimiser on the objective, and return J, the epochs and the seconds at each of its snapshots."""
    result = optimise(objective, spec, seed, SNAPSHOTS, lambda step: progress(step / spec.steps, name))
    epochs, seconds = np.array([(snapshot.passes, snapshot.seconds) for snapshot in result.history]).T
    losses = np.array([objective.value(snapshot.theta) for snapshot in result.history])
    return LearningCurve(name, result.stop, result.steps, epochs, seconds, losses)
