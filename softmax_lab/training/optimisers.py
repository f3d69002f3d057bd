"""Running the optimiser that a spec names."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from softmax_core import Fit, Objective, descent, lbfgs, minimise, newton
from softmax_lab.errors import InputError
from softmax_lab.training.specs import ManualFit

NAMES: dict[str, str] = {
    "automatic": "Automatic",
    "batch": "Gradient descent",
    "mini-batch": "Mini-batch gradient descent",
    "stochastic": "Stochastic gradient descent",
    "lbfgs": "L-BFGS",
    "newton": "Newton's method",
}


def starting_point(objective: Objective, spec: ManualFit, seed: int) -> NDArray[np.float64]:
    """Return the first weights, (classes, 1 + features): zeros, or uniform between 0 and 1."""
    shape = (objective.classes, objective.X.shape[1] + 1)
    return np.random.default_rng(seed).random(shape) if spec.start == "random" else np.zeros(shape)


def optimise(objective: Objective, spec: ManualFit, seed: int, snapshots: int, on_step: Callable[[int], None]) -> Fit:
    """Minimise the objective with the spec's optimiser, keeping about `snapshots` of the iterates."""
    start = starting_point(objective, spec, seed)
    if spec.optimiser == "lbfgs":
        iterates = lbfgs(objective, start)
    elif spec.optimiser == "newton":
        try:
            iterates = newton(objective, start)
        except ValueError as error:
            raise InputError(str(error)) from None
    else:
        size = {"batch": None, "mini-batch": spec.batch_size, "stochastic": 1}[spec.optimiser]
        iterates = descent(objective, start, rate=spec.rate, batch_size=size, momentum=spec.momentum, seed=seed)
    return minimise(objective, iterates, steps=spec.steps, snapshots=snapshots, on_step=on_step)
