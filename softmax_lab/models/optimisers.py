"""Running the optimiser that a recipe names."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from softmax_core import Fit, Objective, descent, fit, lbfgs, minimise, newton
from softmax_lab.errors import InputError
from softmax_lab.models.recipe import Optimiser, Recipe

NAMES: dict[Optimiser, str] = {
    "automatic": "Automatic",
    "batch": "Batch descent",
    "mini-batch": "Mini-batch descent",
    "stochastic": "Stochastic descent",
    "lbfgs": "L-BFGS",
    "newton": "Newton's method",
}


def starting_point(objective: Objective, recipe: Recipe) -> NDArray[np.float64]:
    shape = (objective.classes, objective.X.shape[1] + 1)
    return np.random.default_rng(recipe.seed).random(shape) if recipe.start == "random" else np.zeros(shape)


def optimise(objective: Objective, recipe: Recipe, snapshots: int, on_step: Callable[[int], None]) -> Fit:
    if recipe.automatic:
        X, y, l2, k = objective.X, objective.y, objective.l2, objective.classes
        return fit(X, y, l2, weights=objective.weights, classes=k, snapshots=snapshots, on_step=on_step)
    start = starting_point(objective, recipe)
    if recipe.optimiser == "lbfgs":
        iterates = lbfgs(objective, start)
    elif recipe.optimiser == "newton":
        try:
            iterates = newton(objective, start)
        except ValueError as error:
            raise InputError(str(error)) from None
    else:
        size = {"batch": None, "mini-batch": recipe.batch_size, "stochastic": 1}[recipe.optimiser]
        iterates = descent(
            objective, start, rate=recipe.rate, batch_size=size, momentum=recipe.momentum, seed=recipe.seed
        )
    return minimise(objective, iterates, steps=recipe.steps, snapshots=snapshots, on_step=on_step)
