"""Plain L-BFGS, Newton's method and `fit`: one line-search method with three kinds of inverse Hessian."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from softmax_core.curvature import Curvature, Inverse
from softmax_core.driver import TOLERANCE, Fit, Iterate, minimise
from softmax_core.objective import FLATTEST, Objective

MAX_HESSIAN_SIDE = 2000
STEPS = 1000
MEMORY = 12  # steps that L-BFGS learns from
EFFORT = 3.0  # passes' worth of work on the curvature, until slow progress calls for more

Pair = tuple[np.ndarray, np.ndarray, float]  # a step, the gradient's change along it, and their product


def _direction(gradient: np.ndarray, pairs: list[Pair], inverse: Inverse, rescale: bool) -> np.ndarray:
    """The two-loop recursion of L-BFGS: `inverse` of the gradient, corrected by what the latest steps have shown."""
    q, alphas = gradient.copy(), []
    for s, u, su in reversed(pairs):
        alphas.append(np.vdot(s, q) / su)
        q -= alphas[-1] * u
    q = inverse(q)
    if pairs and rescale:
        s, u, su = pairs[-1]
        q *= su / np.vdot(u, inverse(u))
    for s, u, su in pairs:
        q += (alphas.pop() - np.vdot(u, q) / su) * s
    return q


def _search(
    objective: Objective,
    start: np.ndarray,
    renew: Callable[[np.ndarray, list[float]], Inverse | None],
    memory: int = MEMORY,
    caution: float = FLATTEST,
) -> Iterator[Iterate]:
    """Descend until rounding error prevents it. `renew` sees the losses so far, and may give a new inverse Hessian."""
    theta, passes, idle = np.array(start, float), 1, 0
    loss, gradient = objective.value_and_gradient(theta)
    losses, pairs = [loss], list[Pair]()
    inverse: Inverse = np.copy
    while idle < 5:
        if renewed := renew(theta, losses):
            inverse, pairs = renewed, pairs[-1:] if losses[max(len(losses) - 5, 0)] > 1.2 * loss else pairs
        q = _direction(gradient, pairs, inverse, rescale=not renewed)
        slope = float(np.vdot(gradient, q))
        # This step should gain half the slope. The more steps it took to get here, the more such gains are to come.
        gap = abs(slope) * (0.4 + len(losses) / 10)
        yield Iterate(theta, passes, loss, max(gap, caution * objective.gap(gradient)))
        length = 1.0
        for _ in range(60):
            new_loss, new_gradient = objective.value_and_gradient(theta - length * q)
            passes += 1
            # A convex loss that still falls at the step's end fell all along it, even if rounding hides that.
            if new_loss < loss - 1e-4 * length * slope or np.vdot(new_gradient, q) >= 0:
                break
            length *= min(0.5, max(0.1, length * slope / 2 / (new_loss - loss + length * slope or 1)))
        else:
            return
        s, u = -length * q, new_gradient - gradient
        if memory and (su := float(np.vdot(s, u))) > 0:
            pairs = [*pairs, (s, u, su)][-memory:]
        idle = 0 if new_loss < min(losses) else idle + 1
        theta, loss, gradient = theta + s, new_loss, new_gradient
        losses.append(loss)


def lbfgs(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """Plain L-BFGS, which knows only the curvature that its own steps reveal."""
    return _search(objective, start, lambda theta, losses: None, caution=1.0)


def newton(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """Newton's method with a line search."""
    if start.size > MAX_HESSIAN_SIDE:
        raise ValueError(f"Newton's method takes at most {MAX_HESSIAN_SIDE:,} weights. This model has {start.size:,}.")

    def renew(theta: np.ndarray, losses: list[float]) -> Inverse:
        H = objective.hessian(theta)
        H += np.diag(1e-12 * H.diagonal() + 1e-14)  # a shift of all the classes has no curvature

        def solve(gradient: np.ndarray) -> np.ndarray:
            step = np.linalg.solve(H, gradient.ravel()).reshape(theta.shape)
            return step - step.mean(0) + (theta.mean(0) * (np.arange(theta.shape[1]) > 0) if objective.l2 else 0)

        return solve

    return _search(objective, start, renew, memory=0)


class _Problem:
    """Checked data, and what is learned about it that serves every penalty."""

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, classes: int | None) -> None:
        self.X, self.y, self.weights, self.classes = _checked(X, y, weights, classes)
        with np.errstate(all="ignore"):
            self.rough = self.X.astype(np.float32) if self.X.itemsize > 4 else self.X
            squares = np.einsum("ij,ij->j", self.rough, self.rough, dtype=np.float32, casting="unsafe")
            if not squares.sum() < np.inf:
                squares = np.einsum("ij,ij->j", self.X, self.X, dtype=float, casting="unsafe")
        if not np.isfinite(squares).all():
            raise ValueError(f"Column {np.isfinite(squares).argmin()} of X holds NaN, infinity or a number over 1e150.")
        self.squares = squares.astype(float) / len(self.y)
        self.curvatures: dict[type, Curvature] = {}

    def objective(self, l2: float, precision: type = np.float64) -> Objective:
        X = self.X if precision is np.float64 else self.rough
        return Objective(X, self.y, l2, self.weights, self.classes, precision=precision)

    def useful(self, start: np.ndarray | None) -> np.ndarray | None:
        """A caller's start without its shift, or None if it predicts far worse than even odds do."""
        if start is None:
            return None
        if np.shape(start) != (shape := (self.classes, self.X.shape[1] + 1)) or not np.isfinite(start).all():
            raise ValueError(f"start must hold finite numbers in the shape {shape}, with the intercepts in column 0.")
        start = start - np.mean(start, 0)
        return start if self.objective(0).value(start) < 2 * math.log(self.classes) else None

    def solve(
        self,
        l2: float,
        start: np.ndarray | None,
        tolerance: float,
        steps: int = STEPS,
        snapshots: int = 0,
        on_step: Callable[[int], object] | None = None,
    ) -> Fit:
        if not 0 <= l2 < math.inf:
            raise ValueError(f"l2 must be a finite number, zero or more, but is {l2}.")
        # The penalty is the least curvature of any weight. float32 is safe while its rounding error is far below that.
        objective = self.objective(l2, np.float32 if self.squares.sum() < 1e11 * l2 else np.float64)
        iterates = self._iterates(objective, start)
        return minimise(objective, iterates, steps=steps, tolerance=tolerance, snapshots=snapshots, on_step=on_step)

    def _iterates(self, objective: Objective, theta: np.ndarray | None) -> Iterator[Iterate]:
        """A guess, then steps on a sample, in float32 and in float64. Each stage goes as far as it can be trusted."""
        passes, m = 0.0, len(self.y)
        if theta is None:
            yield Iterate(np.zeros((self.classes, self.X.shape[1] + 1)), passes)
            curvature = self._curvature(objective)
            theta, sample = curvature.guess(objective.l2), curvature.sample
            if 10 * theta.size < len(sample.y) < m / 3:
                for last in itertools.islice(_search(sample, theta, self._renewer(objective)), 10):
                    theta, passes = last.theta, last.passes * len(sample.y) / m
                    if last.gap < 1e-2 * last.loss:
                        break
                    yield Iterate(theta, passes)
        if objective.precision is np.float32:
            for last in _search(objective, theta, self._renewer(objective)):
                yield Iterate(last.theta, passes + last.passes, last.loss, max(last.gap, 1e-6 * last.loss))
                if last.gap < 1e-6 * last.loss:
                    break
            theta, passes, objective = last.theta, passes + last.passes, self.objective(objective.l2)
        for last in _search(objective, theta, self._renewer(objective)):
            yield last._replace(passes=passes + last.passes)

    def _curvature(self, objective: Objective, effort: float = EFFORT) -> Curvature:
        known = self.curvatures.get(objective.precision)
        if known is None or effort > 2.5 * known.effort:
            known = self.curvatures[objective.precision] = Curvature(objective, self.squares, effort)
        return known

    def _renewer(self, objective: Objective) -> Callable[[np.ndarray, list[float]], Inverse | None]:
        """The blocks are renewed when the loss has fallen far or they have grown old, and enlarged if it falls slowly."""
        then = 0

        def renew(theta: np.ndarray, losses: list[float]) -> Inverse | None:
            nonlocal then
            now = len(losses) - 1
            if now and losses[now] > 0.8 * losses[then] and now < then + max(8, then // 2):
                return None
            then, slow = now, now >= 8 and losses[-5] - losses[-1] > 0.2 * (losses[-9] - losses[-5])
            return self._curvature(objective, now if slow else EFFORT).inverse(theta, objective.l2)

        return renew


def _checked(
    X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, classes: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, int]:
    X, y = np.asarray(X), np.asarray(y)
    if X.ndim != 2 or X.dtype.kind not in "biuf" or not len(X):
        raise ValueError(f"X must be a matrix of numbers with at least one row, not {X.dtype} of shape {X.shape}.")
    if y.shape != (len(X),):
        raise ValueError(f"y must hold one label for each of the {len(X):,} rows of X, but has the shape {y.shape}.")
    if y.dtype.kind not in "biuf" or not 0 <= y.min() <= y.max() < math.inf or (y.dtype.kind == "f" and (y % 1).any()):
        raise ValueError("y must hold class numbers 0, 1, 2, … np.unique(y, return_inverse=True) numbers other labels.")
    if classes is None and y.max() > len(y) + 100:
        raise ValueError(f"y must number the classes 0, 1, 2, …, but holds {y.max()} among {len(y):,} rows.")
    classes = int(y.max()) + 1 if classes is None else classes
    if classes < 2 or y.max() >= classes:
        raise ValueError(f"There must be at least two classes, and every label must be below their number, {classes}.")
    if weights is not None:
        weights = np.asarray(weights, float)
        if weights.shape != y.shape or not (weights.min() >= 0 and 0 < weights.sum() < math.inf):
            raise ValueError("weights must hold one finite number for each row, none negative and not all zero.")
    return X, y.astype(np.intp, copy=False), weights, classes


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
    """Minimise the penalised loss, with nothing to tune. Input that can't be used raises ValueError."""
    problem = _Problem(X, y, weights, classes)
    return problem.solve(l2, problem.useful(start), tolerance, steps, snapshots, on_step)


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
    """One fit for each penalty in turn, each starting where the line through the last two leads."""
    problem, path = _Problem(X, y, weights, classes), list[tuple[float, np.ndarray]]()
    start = problem.useful(start)
    for l2 in l2s:
        if len(path) == 2 and path[0][0] > path[1][0] > l2 > 0:
            (first, before), (second, start) = path
            start = start + min(1, math.log(l2 / second) / math.log(second / first)) * (start - before)
        result = problem.solve(l2, start, tolerance, on_step=on_step)
        start, path = result.theta, [*path[-1:], (l2, result.theta)]
        yield result
