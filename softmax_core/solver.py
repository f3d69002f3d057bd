"""`fit` and `fit_path`: softmax regression with an L2 penalty, and nothing to tune. `stages.py` has the method."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from softmax_core.driver import TOLERANCE, Fit
from softmax_core.matrices import Matrix
from softmax_core.row_space import RowSpace, row_space_is_faster
from softmax_core.stages import Problem
from softmax_core.validation import check_penalty, check_start, check_training_rows

STEPS = 1000  # most fits take 10 to 50
USUAL_PATH_LENGTH = 5  # assumed of penalties that come from a generator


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
    """Minimise the penalised loss of features X (m, n), dense, sparse or mixed, and class indices y (m,).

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
    tolerance: float = TOLERANCE,
    steps: int = STEPS,
    **options: Any,
) -> Iterator[Fit]:
    """Lazily yield `fit`'s result for each penalty. Each starts from the ones before, so let the penalties fall."""
    data = check_training_rows(X, y, weights, classes)
    problem, space, path = Problem(data), None, list[tuple[float, np.ndarray]]()
    if start is not None:
        start = check_start(start, data)
    if problem.dense and row_space_is_faster(data.X.shape, operator.length_hint(l2s, USUAL_PATH_LENGTH)):
        space = RowSpace(data.X)
        reduced = Problem(check_training_rows(space.features, data.y, data.weights, data.classes))
    for l2 in l2s:
        check_penalty("l2", l2)
        if path:
            start = _extrapolate_start(path, l2)
        elif start is not None and not problem.is_good_start(start, l2):
            start = None
        if space and space.is_exact_for(l2):
            result = reduced.fit(l2, None if start is None else space.reduced(start), tolerance, steps=steps, **options)
            result = replace(result.mapped(space.expanded), float32=False)
        else:
            result = problem.fit(l2, start, tolerance, steps=steps, **options)
        path = [*path[-1:], (l2, result.theta)]
        yield replace(result, column_names=data.column_names)


def _extrapolate_start(path: list[tuple[float, np.ndarray]], l2: float) -> np.ndarray:
    """A start for l2 from the last one or two (penalty, theta): on the line through them in log λ, if they fall."""
    (earlier_l2, earlier), (last_l2, last) = path[0], path[-1]
    if not earlier_l2 > last_l2 > l2 > 0:
        return last
    start = last - earlier
    start *= min(1, math.log(l2 / last_l2) / math.log(last_l2 / earlier_l2))
    start += last
    return start
