"""The L2 penalty beside the L1 penalty: their geometry for two weights, and their effect on a table's columns."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from softmax_core import Fit, Objective, fit_path, largest_l1, lasso_path
from softmax_lab.training.run import HoldoutFit

BUDGETS = np.linspace(0.2, 1.8, 33)
STRENGTHS = np.geomspace(0.001, 0.5, 46)
CORNERS = 96  # of the polygon that stands for a circle or a contour. A multiple of 4, to include the diamond's corners
DIRECTIONS = np.column_stack([np.cos(turns := np.arange(CORNERS) * 2 * np.pi / CORNERS), np.sin(turns)])


@dataclass(frozen=True, eq=False)
class ConstrainedFit:
    """The two weights of lowest loss within a budget."""

    weights: np.ndarray  # (2,)
    region: np.ndarray  # (CORNERS, 2): the edge of the weights that the budget allows
    contour: np.ndarray  # (CORNERS, 2): the weights with the same loss as the fit's


@dataclass(frozen=True, eq=False)
class PenaltyGeometry:
    """A two-class problem with two weights, fitted within each of BUDGETS under each penalty."""

    optimum: np.ndarray  # (2,), with no penalty
    contours: list[np.ndarray]  # of the loss, each (CORNERS, 2)
    fits: dict[str, list[ConstrainedFit]]  # for "l1" and "l2"


@dataclass(frozen=True, eq=False)
class PenalisedFit:
    """A table's model under one penalty of one strength."""

    sizes: np.ndarray  # (features,): the length of each feature's weights across the classes
    test_accuracy: float


def two_weight_problem() -> Objective:
    """Return generated rows of two classes, with a strong and a weak feature.

    Each row comes with its mirror image in the other class, so the optimal intercept is zero, leaving two weights.
    """
    random = np.random.RandomState(1)
    X = random.multivariate_normal([0, 0], [[1, -0.2], [-0.2, 1]], 400)
    y = (X @ [1.9, 0.8] + random.logistic(size=len(X)) > 0).astype(int)
    return Objective(np.vstack([X, -X]), np.concatenate([y, 1 - y]))


@cache
def penalty_geometry() -> PenaltyGeometry:
    """Return the L2- and L1-constrained fits for each budget. The weights are θ of class 1 minus θ of class 0."""
    problem = two_weight_problem()
    X, y = problem.X, problem.y
    paths = {
        "l2": fit_path(X, y, np.geomspace(10, 1e-7, 120), tolerance=1e-9),
        "l1": lasso_path(X, y, largest_l1(X, y) * np.geomspace(0.999, 1e-3, 120), tolerance=1e-9),
    }
    weights = {name: np.array([fit.weights[1] - fit.weights[0] for fit in path]) for name, path in paths.items()}
    optimum = weights["l2"][-1]
    fits: dict[str, list[ConstrainedFit]] = {}
    for name, order in (("l2", 2), ("l1", 1)):
        # A penalised fit is also the constrained optimum for its own norm, so the path is interpolated by norm.
        sizes = np.linalg.norm(weights[name], order, axis=1)
        best = np.column_stack([np.interp(BUDGETS, sizes, column) for column in weights[name].T])
        unit_region = DIRECTIONS / np.linalg.norm(DIRECTIONS, order, axis=1, keepdims=True)
        contours = _contours(problem, optimum, _losses(problem, best))
        fits[name] = [
            ConstrainedFit(*parts) for parts in zip(best, BUDGETS[:, None, None] * unit_region, contours, strict=True)
        ]
    levels = _losses(problem, np.outer([0.85, 0.65, 0.45, 0.25], optimum))
    return PenaltyGeometry(optimum, list(_contours(problem, optimum, levels)), fits)


def penalised_fits(holdout: HoldoutFit) -> dict[str, list[PenalisedFit]]:
    """Return the fits of the run's training set at each of STRENGTHS, under the penalties "l2" and "l1"."""
    train, test = holdout.objective(holdout.train), holdout.objective(holdout.test)

    def summary(fit: Fit) -> PenalisedFit:
        accuracy = np.mean(fit.predict_proba(test.X).argmax(axis=1) == test.y)
        return PenalisedFit(np.linalg.norm(fit.weights, axis=0), float(accuracy))

    strongest_first = STRENGTHS[::-1]
    paths = {"l2": fit_path(train.X, train.y, strongest_first), "l1": lasso_path(train.X, train.y, strongest_first)}
    return {name: [summary(fit) for fit in path][::-1] for name, path in paths.items()}


def _losses(problem: Objective, weights: np.ndarray) -> np.ndarray:
    """The loss (count,) of each pair of weights (count, 2)."""
    thetas = np.zeros((len(weights), 2, 3))
    thetas[:, 1, 1:] = weights
    return problem.losses_and_accuracies(thetas)[0]


def _contours(problem: Objective, optimum: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return the loss's contour at each level, (levels, CORNERS, 2), by interpolating along rays from the optimum."""
    distances = np.linspace(0, 4, 60) ** 2
    rays = optimum + DIRECTIONS[:, None] * distances[:, None]
    losses = _losses(problem, rays.reshape(-1, 2)).reshape(CORNERS, -1)
    # Near the optimum the loss rises as a square, so its root is the better thing to interpolate.
    lowest = losses[0, 0]
    heights = np.sqrt(np.maximum(levels - lowest, 0))
    radii = np.array([np.interp(heights, np.sqrt(np.maximum(ray - lowest, 0)), distances) for ray in losses])
    return optimum + radii.T[:, :, None] * DIRECTIONS
