"""Six optimisers on one problem, from one start."""

import math
from dataclasses import dataclass, replace

import numpy as np

from softmax_core import MAX_HESSIAN_SIDE, Objective, Stop, fit
from softmax_lab.exploration.plane import Floats
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.training.history import sample
from softmax_lab.training.optimisers import NAMES, optimise
from softmax_lab.training.run import HoldoutFit
from softmax_lab.training.specs import ManualFit

PASSES = 100
MOST_STEPS = 10_000
MOST_ROWS = 4000
MOST_PRODUCTS = 10_000_000  # rows times weights
USUAL_MOMENTUM = 0.9
SNAPSHOTS = 45


@dataclass(frozen=True, eq=False)
class Lane:
    """One optimiser's run. The arrays have an entry for each kept step, the start being the first."""

    name: str
    stop: Stop
    steps: int
    passes: Floats
    seconds: Floats
    losses: Floats  # J


@dataclass(frozen=True, eq=False)
class Race:
    lanes: list[Lane]  # without Newton's method when the Hessian would be too large
    optimum: float
    attained: bool  # False when the loss has no minimum, or it was not found; `optimum` is then the lowest known
    momentum: float
    rows: int
    sampled: bool


def race(holdout: HoldoutFit, rate: float, progress: Progress = unwatched) -> Race:
    """The descents share the learning rate. Each runner gets PASSES passes over the rows, or MOST_STEPS."""
    dataset = sample(holdout.train, min(MOST_ROWS, MOST_PRODUCTS // holdout.fit.theta.size))
    chosen = holdout.spec.manual or ManualFit()
    objective, usual = holdout.objective(dataset), replace(chosen, rate=rate, momentum=0.0, steps=PASSES)
    momentum = chosen.momentum or USUAL_MOMENTUM

    def steps(batch_size: int) -> int:
        return min(math.ceil(PASSES * len(dataset) / batch_size), MOST_STEPS)

    runners = {
        NAMES["batch"]: replace(usual, optimiser="batch"),
        NAMES["mini-batch"]: replace(usual, optimiser="mini-batch", steps=steps(usual.batch_size)),
        NAMES["stochastic"]: replace(usual, optimiser="stochastic", steps=steps(1)),
        "Batch with momentum": replace(usual, optimiser="batch", momentum=momentum),
        NAMES["lbfgs"]: replace(usual, optimiser="lbfgs"),
        NAMES["newton"]: replace(usual, optimiser="newton"),
    }
    if holdout.fit.theta.size > MAX_HESSIAN_SIDE:
        del runners[NAMES["newton"]]
    lanes = []
    for number, (name, spec) in enumerate(runners.items()):
        lanes.append(_run(name, objective, spec, holdout.spec.split.seed, part(progress, number / 7, (number + 1) / 7)))
    best = fit(
        objective.X,
        objective.y,
        objective.l2,
        weights=objective.weights,
        classes=objective.classes,
        tolerance=1e-9,
        on_step=lambda _: progress(6 / 7, "Finding the optimum"),
    )
    lowest = min(objective.value(best.theta), *(float(lane.losses.min()) for lane in lanes))
    attained = best.stop not in (Stop.SEPARABLE, Stop.OUT_OF_STEPS)
    return Race(lanes, lowest, attained, momentum, len(dataset), len(dataset) < len(holdout.train))


def _run(name: str, objective: Objective, spec: ManualFit, seed: int, progress: Progress) -> Lane:
    result = optimise(objective, spec, seed, SNAPSHOTS, lambda step: progress(step / spec.steps, name))
    passes, seconds = np.array([(snapshot.passes, snapshot.seconds) for snapshot in result.history]).T
    losses = np.array([objective.value(snapshot.theta) for snapshot in result.history])
    return Lane(name, result.stop, result.steps, passes, seconds, losses)
