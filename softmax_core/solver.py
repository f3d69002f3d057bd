"""L-BFGS, Newton's method and `fit`."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from softmax_core.driver import TOLERANCE, Fit, Iterate, minimise
from softmax_core.objective import Objective

MAX_HESSIAN_SIDE = 2000
STEPS = 1000


def _search(
    objective: Objective, start: np.ndarray, guess: Callable[[np.ndarray, np.ndarray], np.ndarray], memory: int
) -> Iterator[Iterate]:
    theta, passes = np.array(start, float), 1
    loss, gradient = objective.value_and_gradient(theta)
    pairs: list[tuple[np.ndarray, np.ndarray, float]] = []
    while True:
        q, alphas = gradient, []
        for s, y, sy in reversed(pairs):
            alphas.append(np.vdot(s, q) / sy)
            q = q - alphas[-1] * y
        q = guess(theta, q)
        if pairs:
            s, y, sy = pairs[-1]
            q = q * sy / np.vdot(y, guess(theta, y))
        for (s, y, sy), alpha in zip(pairs, reversed(alphas), strict=True):
            q = q + s * (alpha - np.vdot(y, q) / sy)
        slope = float(np.vdot(gradient, q))
        yield Iterate(theta, passes, loss, slope * (10 if memory else 1))
        for length in 0.5 ** np.arange(50):
            new_loss, new_gradient = objective.value_and_gradient(theta - length * q)
            passes += 1
            if new_loss <= loss - 1e-4 * length * slope:
                break
        s, y = -length * q, new_gradient - gradient
        if memory and np.vdot(s, y) > 0:
            pairs = [*pairs[1 - memory :], (s, y, float(np.vdot(s, y)))]
        theta, loss, gradient = theta + s, new_loss, new_gradient


def lbfgs(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """Plain L-BFGS."""
    return _search(objective, start, lambda theta, q: q, 10)


def newton(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """Newton's method with a line search."""
    if start.size > MAX_HESSIAN_SIDE:
        raise ValueError(f"Newton's method takes at most {MAX_HESSIAN_SIDE:,} weights. This model has {start.size:,}.")

    def solve(theta: np.ndarray, q: np.ndarray) -> np.ndarray:
        H = objective.hessian(theta)
        return np.linalg.solve(H + np.diag(1e-9 * H.diagonal() + 1e-12), q.ravel()).reshape(q.shape)

    return _search(objective, start, solve, 0)


def _whitened(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    X = np.column_stack([np.ones(len(objective.y)), objective.X])
    H = X.T @ X / (10 * len(X)) + objective.l2 * np.eye(X.shape[1])
    inverse = np.linalg.inv(H + np.diag(1e-9 * H.diagonal() + 1e-12))
    return _search(objective, start, lambda theta, q: q @ inverse, 10)


def fit(
    X: np.ndarray,
    y: np.ndarray,
    l2: float = 1e-3,
    *,
    weights: np.ndarray | None = None,
    classes: int | None = None,
    start: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
    steps: int = STEPS,
    snapshots: int = 0,
    on_step: Callable[[int], object] | None = None,
) -> Fit:
    """Minimise the penalised loss, with nothing to tune."""
    objective = Objective(X, y, l2, weights, classes)
    iterates = _whitened(objective, np.zeros((objective.classes, X.shape[1] + 1)) if start is None else start)
    return minimise(objective, iterates, steps=steps, tolerance=tolerance, snapshots=snapshots, on_step=on_step)


def fit_path(
    X: np.ndarray,
    y: np.ndarray,
    l2s: Iterable[float],
    *,
    weights: np.ndarray | None = None,
    classes: int | None = None,
    start: np.ndarray | None = None,
    tolerance: float = TOLERANCE,
    on_step: Callable[[int], object] | None = None,
) -> Iterator[Fit]:
    """One fit for each penalty in turn, each starting from the one before."""
    for l2 in l2s:
        result = fit(X, y, l2, weights=weights, classes=classes, start=start, tolerance=tolerance, on_step=on_step)
        start = result.theta
        yield result
