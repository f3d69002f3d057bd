"""Plain L-BFGS, Newton's method and `fit`: one line-search method with three kinds of inverse Hessian."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from softmax_core.curvature import Curvature, Inverse
from softmax_core.driver import ROUGH, TOLERANCE, Fit, Iterate, minimise
from softmax_core.objective import FLATTEST, Objective

MAX_HESSIAN_SIDE = 2000
STEPS = 1000
MEMORY = 12  # steps that L-BFGS learns from
EFFORT = 3.0  # passes' worth of work on the curvature, until slow progress calls for more

Pair = tuple[np.ndarray, np.ndarray, float]  # a step, the gradient's change along it, and their product
Renew = Callable[[np.ndarray, list[float], int], Inverse | None]  # given theta, and the losses and passes so far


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
    objective: Objective, start: np.ndarray, renew: Renew, doubt: Callable[[np.ndarray], float], memory: int = MEMORY
) -> Iterator[Iterate]:
    """Descend until rounding error prevents it. `doubt` gives a gap that a gradient leaves open, whatever the step."""
    theta, passes, idle = np.array(start, float), 1, 0
    loss, gradient = objective.value_and_gradient(theta)
    losses, pairs = [loss], list[Pair]()
    inverse: Inverse = np.copy
    while idle < 5:
        if renewed := renew(theta, losses, passes):  # after a steep fall, old steps tell of another curvature
            inverse, pairs = renewed, pairs[-1:] if losses[-5:][0] > 1.2 * loss else pairs
        q = _direction(gradient, pairs, inverse, rescale=not renewed)
        slope = float(np.vdot(gradient, q))
        # This step should gain half the slope. The more steps it took to get here, the more such gains are to come.
        gap = abs(slope) * (0.4 + len(losses) / 10)
        yield Iterate(theta, passes, loss, max(gap, doubt(gradient)))
        length = 1.0
        for _ in range(60):
            new_loss, new_gradient = objective.value_and_gradient(theta - length * q)
            passes += 1
            # A convex loss that still falls at the step's end fell all along it, even if rounding hides that.
            if new_loss < loss - 1e-4 * length * slope or np.vdot(new_gradient, q) >= 0:
                break
            # Back to the lowest point of the parabola through what is known, within limits.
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
    return _search(objective, start, lambda theta, losses, passes: None, objective.gap)


def newton(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """Newton's method with a line search."""
    if start.size > MAX_HESSIAN_SIDE:
        raise ValueError(f"Newton's method takes at most {MAX_HESSIAN_SIDE:,} weights. This model has {start.size:,}.")

    def renew(theta: np.ndarray, losses: list[float], passes: int) -> Inverse:
        H = objective.hessian(theta)
        H += np.diag(1e-12 * H.diagonal() + 1e-14)  # a shift of all the classes has no curvature

        def solve(gradient: np.ndarray) -> np.ndarray:
            step = np.linalg.solve(H, gradient.ravel()).reshape(theta.shape)
            # The shift is known exactly: only the penalty feels it, and wants none.
            return step - step.mean(0) + (theta.mean(0) * (np.arange(theta.shape[1]) > 0) if objective.l2 else 0)

        return solve

    return _search(objective, start, renew, lambda gradient: FLATTEST * objective.gap(gradient), memory=0)


class _Problem:
    """The data, and what is learned about it that serves every penalty."""

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray | None, classes: int) -> None:
        self.X, self.y, self.weights, self.classes = X, y, weights, classes
        with np.errstate(all="ignore"):
            self.rough = X.astype(np.float32) if X.itemsize > 4 else X
            squares = np.einsum("ij,ij->j", self.rough, self.rough, dtype=np.float32, casting="unsafe")
            if not squares.sum() < np.inf:
                squares = np.einsum("ij,ij->j", X, X, dtype=float, casting="unsafe")
        if not np.isfinite(squares).all():
            raise ValueError(f"Column {np.isfinite(squares).argmin()} of X holds NaN, infinity or a number over 1e150.")
        self.squares, self.curvatures = squares.astype(float) / len(y), dict[type, Curvature]()

    def objective(self, l2: float, exact: bool = False) -> Objective:
        """The penalty is the least curvature of any weight. float32 is safe while its rounding is far below that."""
        if exact or self.squares.sum() >= 1e11 * l2:
            return Objective(self.X, self.y, l2, self.weights, self.classes)
        return Objective(self.rough, self.y, l2, self.weights, self.classes, precision=np.float32)

    def iterates(self, objective: Objective, theta: np.ndarray | None) -> Iterator[Iterate]:
        """A guess, then steps on a sample, in float32 and in float64. Each stage goes as far as it can be trusted."""
        passes, m = 0.0, len(self.y)
        if theta is None:
            yield Iterate(np.zeros((self.classes, self.X.shape[1] + 1)), passes)
            theta, sample = self._curvature(objective).guess(objective.l2), self._curvature(objective).sample
            if 10 * theta.size < len(sample.y) < m / 3:
                for last in itertools.islice(self._descend(sample, theta, objective), 10):
                    theta, passes = last.theta, last.passes * len(sample.y) / m
                    if last.gap < 1e-2 * last.loss:
                        break
                    yield Iterate(theta, passes)
        if objective.precision is np.float32:
            for last in self._descend(objective, theta, objective):
                yield Iterate(last.theta, passes + last.passes, last.loss, max(last.gap, ROUGH * last.loss))
                if last.gap < ROUGH * last.loss:
                    break
            theta, passes, objective = last.theta, passes + last.passes, self.objective(objective.l2, exact=True)
        for last in self._descend(objective, theta, objective):
            yield last._replace(passes=passes + last.passes)

    def _curvature(self, whole: Objective, effort: float = EFFORT) -> Curvature:
        known = self.curvatures.get(whole.precision)
        if known is None or effort > 2.5 * known.effort:
            known = self.curvatures[whole.precision] = Curvature(whole, self.squares, effort)
        return known

    def _descend(self, part: Objective, start: np.ndarray, whole: Objective) -> Iterator[Iterate]:
        """The blocks are renewed once the loss has fallen far or they are old, and enlarged if it falls slowly."""
        then, far = 0, 0.8 if whole.classes == 2 else 0.6  # a single block is cheaper to renew

        def renew(theta: np.ndarray, losses: list[float], passes: int) -> Inverse | None:
            nonlocal then
            now = len(losses) - 1
            if now and losses[now] > far * losses[then] and now < then + 5 + then // 3:
                return None
            then, slow = now, now >= 8 and losses[-5] - losses[-1] > 0.2 * (losses[-9] - losses[-5])
            # Once a step has overshot, steps are damped for as long as the loss falls fast.
            damping = 10 * max(losses[-4:][0] - losses[-1], 0) if passes > len(losses) else 0
            return self._curvature(whole, now if slow else EFFORT).inverse(theta, whole.l2, damping)

        def doubt(gradient: np.ndarray) -> float:
            return max(FLATTEST * part.gap(gradient), self._curvature(whole).doubt(gradient, whole.l2))

        return _search(part, start, renew, doubt)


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
    (result,) = fit_path(
        X, y, [l2], weights=weights, classes=classes, start=start, tolerance=tolerance, steps=steps,
        snapshots=snapshots, on_step=on_step,
    )  # fmt: skip
    return result


def fit_path(
    X: np.ndarray,
    y: np.ndarray,
    l2s: Iterable[float],
    *,
    weights: np.ndarray | None = None,
    classes: int | None = None,
    start: np.ndarray | None = None,
    steps: int = STEPS,
    **options: Any,
) -> Iterator[Fit]:
    """`fit` for each penalty in turn. Along falling penalties, each starts on the line through the last two."""
    problem, path = _Problem(*_checked(X, y, weights, classes)), list[tuple[float, np.ndarray]]()
    if start is not None:
        if np.shape(start) != (shape := (problem.classes, len(problem.squares) + 1)) or not np.isfinite(start).all():
            raise ValueError(f"start must hold finite numbers in the shape {shape}, with the intercepts in column 0.")
        start = start - np.mean(start, 0)
        if problem.objective(0).value(start) > 2 * math.log(problem.classes):  # far worse than even odds
            start = None
    for l2 in l2s:
        if not 0 <= l2 < math.inf:
            raise ValueError(f"l2 must be a finite number, zero or more, but is {l2}.")
        if len(path) == 2 and path[0][0] > path[1][0] > l2 > 0:
            (first, before), (second, start) = path
            start = start + min(1, math.log(l2 / second) / math.log(second / first)) * (start - before)
        objective = problem.objective(l2)
        result = minimise(objective, problem.iterates(objective, start), steps=steps, **options)
        start, path = result.theta, [*path[-1:], (l2, result.theta)]
        yield result
