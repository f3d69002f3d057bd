"""`fit` and `fit_path`: preconditioned L-BFGS, from a good start, in float32 for as long as that can be trusted."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from softmax_core import row_space
from softmax_core.curvature import Curvature as BlockPreconditioner
from softmax_core.diagonal_preconditioner import DiagonalPreconditioner
from softmax_core.driver import FLOAT32_GAP, TOLERANCE, Fit, Iterate, minimise
from softmax_core.matrices import Matrix
from softmax_core.objective import FLATTEST, Objective
from softmax_core.products import Precision
from softmax_core.quasi_newton import InverseHessian, lbfgs, line_search_method, newton
from softmax_core.validation import TrainingRows, check_penalty, check_training_rows

__all__ = ["fit", "fit_path", "lbfgs", "newton"]  # TRANSITIONAL: import the last two from softmax_core

STEPS = 1000
EFFORT = 3.0  # passes' worth of work on the curvature, until slow progress calls for more
USUAL_PATH_LENGTH = 5


class _Problem:
    """The data, and what is learned about it that serves every penalty."""

    def __init__(self, data: TrainingRows) -> None:
        self.data, self.dense = data, isinstance(data.X, np.ndarray)
        self.objectives: dict[Precision, Objective] = {}
        self.preconditioners: dict[Precision, Any] = {}

    def objective(self, l2: float, exact: bool = False) -> Objective:
        """The penalty is the least curvature of any weight. float32 is safe while its rounding is far below that."""
        data = self.data
        precision = np.float64 if exact or data.mean_squares.sum() >= 1e11 * l2 else np.float32
        if precision not in self.objectives:
            X = data.X32 if precision is np.float32 else data.X
            self.objectives[precision] = Objective(X, data.y, l2, data.weights, data.classes, precision=precision)
        return self.objectives[precision].with_l2(l2)

    def fit(self, l2: float, start: np.ndarray | None, options: dict[str, Any]) -> Fit:
        objective = self.objective(l2)
        return minimise(objective, self.iterates(objective, start), **options)

    def iterates(self, objective: Objective, theta: np.ndarray | None) -> Iterator[Iterate]:
        """A guess, then steps on a sample, in float32 and in float64. Each stage goes as far as it can be trusted."""
        passes, (m, n) = 0.0, objective.X.shape
        if theta is None:
            yield Iterate(np.zeros((objective.classes, n + 1)), passes)
            theta = self._preconditioner(objective).start(objective.l2)
            sample = self._preconditioner(objective).sample if self.dense else objective
            if 10 * theta.size < len(sample.y) < m / 3:
                for last in itertools.islice(self._descend(sample, theta, objective), 10):
                    theta, passes = last.theta, last.passes * len(sample.y) / m
                    if last.gap < 1e-2 * last.loss:
                        break
                    yield Iterate(theta, passes)
        if objective.precision is np.float32:
            for last in self._descend(objective, theta, objective):
                yield Iterate(last.theta, passes + last.passes, last.loss, max(last.gap, FLOAT32_GAP * last.loss))
                if last.gap < FLOAT32_GAP * last.loss:
                    break
            theta, passes, objective = last.theta, passes + last.passes, self.objective(objective.l2, exact=True)
            theta = theta - theta.mean(0, float)
        for last in self._descend(objective, theta, objective):
            yield last._replace(passes=passes + last.passes)

    def _preconditioner(self, whole: Objective, effort: float = EFFORT) -> Any:
        known = self.preconditioners.get(whole.precision)
        if not self.dense:
            known = known or DiagonalPreconditioner(whole, self.data.mean_squares)
        elif known is None or effort > 2.5 * known.effort:
            known = BlockPreconditioner(whole, self.data.mean_squares, effort)
        self.preconditioners[whole.precision] = known
        return known

    def _descend(self, part: Objective, start: np.ndarray, whole: Objective) -> Iterator[Iterate]:
        """The blocks are renewed once the loss has fallen far or they are old, and enlarged if it falls slowly."""
        then, far = 0, 0.8 if whole.classes == 2 else 0.6  # a single block is cheaper to renew

        def refresh(theta: np.ndarray, losses: list[float], passes: int) -> InverseHessian | None:
            nonlocal then
            now = len(losses) - 1
            if now and losses[now] > far * losses[then] and now < then + 5 + then // 3:
                return None
            then, slow = now, now >= 8 and losses[-5] - losses[-1] > 0.2 * (losses[-9] - losses[-5])
            # Once a step has overshot, steps are damped for as long as the loss falls fast.
            damping = 10 * max(losses[-4:][0] - losses[-1], 0) if passes > len(losses) else 0
            return self._preconditioner(whole, now if slow else EFFORT).inverse(theta, whole.l2, damping)

        def gap_floor(gradient: np.ndarray) -> float:
            hidden = self._preconditioner(whole).gap_floor(gradient, whole.l2)
            return max(FLATTEST * part.gap(gradient), hidden) if self.dense else hidden

        return line_search_method(part, start, refresh, gap_floor)


def fit(
    X: Matrix,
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
    """Minimise the penalised loss of features X (m, n), dense, sparse or mixed, and class numbers y (m,).

    `weights` (m,) weigh the rows, `classes` is k and `start` is a theta (k, n+1). The other options are `minimise`'s.
    Input that can't be used raises ValueError.
    """
    (result,) = fit_path(
        X, y, [l2], weights=weights, classes=classes, start=start, tolerance=tolerance, steps=steps,
        snapshots=snapshots, on_step=on_step,
    )  # fmt: skip
    return result


def fit_path(
    X: Matrix,
    y: np.ndarray,
    l2s: Iterable[float],
    *,
    weights: np.ndarray | None = None,
    classes: int | None = None,
    start: np.ndarray | None = None,
    steps: int = STEPS,
    **options: Any,
) -> Iterator[Fit]:
    """Lazily yield `fit`'s result for each penalty.

    Along falling penalties, each fit starts on the line through the last two.
    """
    data, path = check_training_rows(X, y, weights, classes), list[tuple[float, np.ndarray]]()
    problem, options = _Problem(data), {"steps": steps, **options}
    space = None
    if problem.dense and row_space.pays(len(data.y), data.X.shape[1], operator.length_hint(l2s, USUAL_PATH_LENGTH)):
        space = row_space.RowSpace(data.X)
        reduced = _Problem(check_training_rows(space.features, data.y, data.weights, data.classes))
    if start is not None:
        if np.shape(start) != (shape := (data.classes, data.X.shape[1] + 1)) or not np.isfinite(start).all():
            raise ValueError(f"start must hold finite numbers in the shape {shape}, with the intercepts in column 0.")
        start = start - np.mean(start, 0)
        if problem.objective(0).value(start) > 2 * math.log(data.classes):  # far worse than even odds
            start = None
    for l2 in l2s:
        check_penalty("l2", l2)
        if len(path) == 2 and path[0][0] > path[1][0] > l2 > 0:
            (first, before), (second, start) = path
            start = start + min(1, math.log(l2 / second) / math.log(second / first)) * (start - before)
        if space and space.is_exact_for(l2):
            result = space.expanded_fit(reduced.fit(l2, None if start is None else space.reduced(start), options))
        else:
            result = problem.fit(l2, start, options)
        start, path = result.theta, [*path[-1:], (l2, result.theta)]
        yield replace(result, column_names=data.column_names)
