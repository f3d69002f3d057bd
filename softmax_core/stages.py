"""The optimiser behind `fit`: preconditioned L-BFGS, in stages that each go as far as they can be trusted.

It starts from the preconditioner's guess, takes steps on a sample if the rows far outnumber it, goes on with all the
rows in float32, and finishes in float64 if more digits are asked for.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from softmax_core.block_preconditioner import BlockPreconditioner
from softmax_core.diagonal_preconditioner import DiagonalPreconditioner
from softmax_core.driver import FLOAT32_GAP, Fit, Iterate, minimise
from softmax_core.line_search import CachedLogits, FullPasses, Line
from softmax_core.matrices import BLOCK
from softmax_core.objective import FLATTEST, Objective
from softmax_core.products import FEW_VECTORS, Precision
from softmax_core.quasi_newton import MEMORY, InverseHessian, quasi_newton
from softmax_core.validation import TrainingRows

# λ is the least curvature of any weight. float32 is safe while the rows' mean squared length is below this many λ.
FLOAT32_CONDITION = 1e11
SAMPLE_STEPS = 10  # at most; by then the sample's noise is all that is left
SAMPLE_GAP = 1e-2  # relative: about how far the sample's optimum is from that of all the rows
SAMPLE_ROWS_FOR_EACH_WEIGHT = 10  # with fewer, steps on the sample only overfit it
EFFORT = 3.0  # passes' worth of work on the blocks, until slow progress calls for more
MORE_EFFORT = 2.5  # the factor of effort that is worth building new blocks for
SLOW_PROGRESS = 0.2  # four steps that gain over this share of what the four before them did
OVERSHOT = 0.3  # a step that had to be cut to this length shows that the blocks miss some curvature
DAMPING = 10  # times the recent fall of the loss: what a step as long as theta itself is then charged
REFRESH_AGE = 5  # steps after which the preconditioner is rebuilt; later ones last longer
# It is also rebuilt when the loss has fallen to this share. The cheaper that is beside a pass, the sooner.
REFRESH_FALL, TWO_CLASS_REFRESH_FALL, SPARSE_REFRESH_FALL = 0.6, 0.8, 0.4
SPARSE_MEMORY = 6  # steps that L-BFGS learns from; theta is large beside a sparse X, and more steps gain little
MOST_CACHED_LOGITS = 2**25  # three arrays of this size take 400 MB


class Problem:
    """Fits one set of training rows for any penalty, reusing their objectives and preconditioners."""

    def __init__(self, data: TrainingRows) -> None:
        self.data, self.dense = data, isinstance(data.X, np.ndarray)
        self._objectives: dict[Precision, Objective] = {}
        self._preconditioners: dict[Precision, BlockPreconditioner | DiagonalPreconditioner] = {}

    def fit(self, l2: float, start: np.ndarray | None, tolerance: float, **options: Any) -> Fit:
        """Minimise the loss with the penalty l2, from `start` (k, n+1) or a guess. The options are `minimise`'s."""
        two_classes = self.data.classes == 2
        if two_classes:  # logistic regression: theta is one row w, which stands for the rows −w/2 and w/2
            l2, start = l2 / 2, None if start is None else start[1:] - start[:1]
        objective = self.objective(l2)
        result = minimise(objective, self._iterates(objective, start, tolerance), tolerance=tolerance, **options)
        return result.mapped(lambda w: np.concatenate([-w, w]) / 2) if two_classes else result

    def objective(self, l2: float, exact: bool = False) -> Objective:
        """The objective with that penalty: in float32, unless that is unsafe or `exact` forbids it."""
        data = self.data
        precision = np.float64 if exact or data.mean_squares.sum() >= FLOAT32_CONDITION * l2 else np.float32
        if precision not in self._objectives:
            X = data.X32 if precision is np.float32 else data.X
            self._objectives[precision] = Objective(X, data.y, l2, data.weights, data.classes, precision=precision)
        return self._objectives[precision].with_l2(l2)

    def _iterates(self, objective: Objective, theta: np.ndarray | None, tolerance: float) -> Iterator[Iterate]:
        """The iterates of all the stages, from theta or, if that is None, from zero."""
        passes, (m, n), k = 0.0, objective.X.shape, objective.classes
        if theta is None:
            yield Iterate(np.zeros((k if k > 2 else 1, n + 1)), passes)
            preconditioner = self._preconditioner(objective)
            theta = preconditioner.start(objective.l2)
            sample = preconditioner.sample if isinstance(preconditioner, BlockPreconditioner) else objective
            if SAMPLE_ROWS_FOR_EACH_WEIGHT * k * (n + 1) < len(sample.y) < m / 3:
                for last in itertools.islice(self._descend(sample, theta, objective, 0.0), SAMPLE_STEPS):
                    theta, passes = last.theta, last.passes * len(sample.y) / m
                    if last.gap < SAMPLE_GAP * last.loss:
                        break
                    yield Iterate(theta, passes)
        if objective.precision is np.float32:
            for last in self._descend(objective, theta, objective, max(tolerance, FLOAT32_GAP)):
                yield Iterate(last.theta, passes + last.passes, last.loss, max(last.gap, FLOAT32_GAP * last.loss))
                if last.gap < FLOAT32_GAP * last.loss:
                    break
            theta, passes, objective = last.theta, passes + last.passes, self.objective(objective.l2, exact=True)
            if k > 2:  # no step would take out the shift of all the classes that rounding has left
                theta = theta - theta.mean(0, float)
        for last in self._descend(objective, theta, objective, tolerance):
            yield last._replace(passes=passes + last.passes)

    def _descend(self, part: Objective, start: np.ndarray, whole: Objective, tolerance: float) -> Iterator[Iterate]:
        """L-BFGS on `part`, which is `whole` or its sample, with the preconditioner of `whole`."""
        (m, n), k, built_at = part.X.shape, part.classes, 0
        dense_fall = REFRESH_FALL if k > 2 else TWO_CLASS_REFRESH_FALL
        fall = dense_fall if self.dense else SPARSE_REFRESH_FALL

        def refresh(line: Line, losses: list[float], shortest: float) -> InverseHessian | None:
            nonlocal built_at
            step = len(losses) - 1
            if step and losses[step] > fall * losses[built_at] and step < built_at + REFRESH_AGE + built_at // 3:
                return None
            built_at = step
            slow = step >= 8 and losses[-5] - losses[-1] > SLOW_PROGRESS * (losses[-9] - losses[-5])
            preconditioner = self._preconditioner(whole, step if slow else EFFORT)
            if isinstance(preconditioner, DiagonalPreconditioner):
                return preconditioner.inverse(line)
            # Once a step has overshot, as outliers make it do, steps are damped for as long as the loss falls fast.
            recent_fall = max(losses[-4:][0] - losses[-1], 0) if shortest < OVERSHOT else 0
            return preconditioner.inverse(line, DAMPING * recent_fall)

        def gap_floor(gradient: np.ndarray) -> float:
            hidden = self._preconditioner(whole).gap_floor(gradient, whole.l2)
            return max(hidden, FLATTEST * part.gap(gradient)) if self.dense else hidden

        # Cached logits are faster where the products cost far more than the softmax. But they read X twice per step,
        # and with few classes, fetching a large X is most of the cost.
        costly_products = not self.dense or (n > 4 * k and (k > FEW_VECTORS or m * n <= BLOCK))
        line = (CachedLogits if costly_products and m * k < MOST_CACHED_LOGITS else FullPasses)(part, start)
        return quasi_newton(line, refresh, gap_floor, MEMORY if self.dense else SPARSE_MEMORY, tolerance)

    def _preconditioner(
        self, objective: Objective, effort: float = EFFORT
    ) -> BlockPreconditioner | DiagonalPreconditioner:
        """The preconditioner for the objective's precision. Blocks are built anew if far more effort is asked for."""
        known, mean_squares = self._preconditioners.get(objective.precision), self.data.mean_squares
        if not self.dense:
            known = known or DiagonalPreconditioner(objective, mean_squares)
        elif not isinstance(known, BlockPreconditioner) or effort > MORE_EFFORT * known.effort:
            known = BlockPreconditioner(objective, mean_squares, effort)
        self._preconditioners[objective.precision] = known
        return known

    def is_good_start(self, theta: np.ndarray, l2: float) -> bool:
        """Whether theta (k, n+1) is worth starting from: its cross-entropy must be at most twice that of zeros."""
        with np.errstate(all="ignore"):
            return self.objective(l2).cross_entropy(theta) <= 2 * math.log(self.data.classes)
