"""One line-search method, Θ ← Θ − t H⁻¹ ∇J, for any approximation of the inverse Hessian H⁻¹.

Plain L-BFGS starts from the identity, Newton's method uses the exact Hessian, and `fit` uses a preconditioner.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from softmax_core.driver import LEAST_LOSS, Iterate
from softmax_core.line_search import FullPasses, Line, search
from softmax_core.objective import FLATTEST, Objective
from softmax_core.products import Precision

MAX_HESSIAN_SIDE = 2000  # solving with a larger Hessian takes seconds for each step
MEMORY = 12  # steps that L-BFGS learns from; more gain nothing
FEWEST_REMEMBERED = 4  # of those steps, however large theta is
MEMORY_NUMBERS = 2**22  # beyond this many in the remembered steps, reading them costs more than they save
PATIENCE = 5  # steps without a lower loss, after which rounding error is assumed to prevent progress
STEEP_FALL = 1.2  # once the loss has fallen by this factor within four steps, older steps no longer match the curvature
# The next step should gain half its slope. The more steps it took to get here, the more such gains are still to come.
FIRST_GAP_FACTOR, GAP_FACTOR_GROWTH = 0.4, 0.1
SCALE_CHANGE = (0.3, 3.0)  # the most that one step may say the preconditioner is too long or too short by

InverseHessian = Callable[[np.ndarray], np.ndarray]  # a gradient (k, n+1) to a new array: the step that it calls for
# From the line, the losses so far and the shortest length so far: a new approximation, or None to keep this one.
Refresh = Callable[[Line, list[float], float], InverseHessian | None]


class StepMemory:
    """The latest steps s, and the changes u of the gradient along them, all flattened.

    This is L-BFGS in its compact form, which takes four matrix products where the two-loop recursion takes 4 × size
    vector operations. With the steps as the rows of S and U, R the upper triangle of S Uᵀ and D its diagonal:

        H⁻¹ = (I − Sᵀ R⁻ᵀ U) H₀⁻¹ (I − Uᵀ R⁻¹ S) + Sᵀ R⁻ᵀ D R⁻¹ S
    """

    def __init__(self, size: int, length: int, precision: Precision) -> None:
        self.steps, self.changes = np.empty((size, length), precision), np.empty((size, length), precision)
        self.curvatures = np.zeros(size, precision)  # D
        self.inverse_triangle = np.zeros((size, size), precision)  # R⁻¹
        self.used, self.newest = 0, -1

    def add(self, direction: np.ndarray, length: float, gradient: np.ndarray, new_gradient: np.ndarray) -> None:
        """Remember the step −length × direction in place of the oldest."""
        if len(self.steps):
            slot = self.newest = (self.newest + 1) % len(self.steps)
            self.used = max(self.used, slot + 1)
            np.multiply(direction, -length, out=self.steps[slot])
            np.subtract(new_gradient, gradient, out=self.changes[slot])
            self._extend_triangle()

    def keep_only_newest(self) -> None:
        """Forget all steps but the last."""
        if self.used > 1:
            self.steps[0], self.changes[0] = self.steps[self.newest], self.changes[self.newest]
            self.used, self.newest = 1, 0
            self._extend_triangle()

    def direction(self, gradient: np.ndarray, initial: InverseHessian, scale: float | None) -> np.ndarray:
        """H⁻¹ times a flat gradient. H₀⁻¹ is `initial` times `scale`, which None fits to the newest step."""
        if not (used := self.used):
            return initial(gradient)
        S, U, inverse = self.steps[:used], self.changes[:used], self.inverse_triangle[:used, :used]
        if scale is None:
            change = U[self.newest]
            scale = self.curvatures[self.newest] / change.dot(initial(change)) if self.curvatures[self.newest] else 1
        along = inverse.dot(S.dot(gradient))
        direction = initial(gradient - along.dot(U))
        direction *= scale
        direction += (self.curvatures[:used] * along - U.dot(direction)).dot(inverse).dot(S)
        return direction

    def _extend_triangle(self) -> None:
        """Put the newest step into D and R⁻¹. A step without positive curvature gets zeros, so is ignored."""
        slot, inverse = self.newest, self.inverse_triangle[: self.used, : self.used]
        products = self.steps[: self.used].dot(self.changes[slot])
        inverse[slot] = inverse[:, slot] = self.curvatures[slot] = 0
        if (curvature := products[slot]) > 0:
            inverse[:, slot] = inverse.dot(products) / -curvature
            inverse[slot, slot], self.curvatures[slot] = 1 / curvature, curvature


def quasi_newton(
    line: Line,
    refresh: Refresh,
    gap_floor: Callable[[np.ndarray], float],
    memory: int = MEMORY,
    tolerance: float = math.inf,
) -> Iterator[Iterate]:
    """Yield the line's theta, then theta after each step, until rounding error prevents any further descent.

    `gap_floor` gives the gap that a gradient leaves open, however small a gain the step promises. It is only asked
    once the gap seems to be below `tolerance` times the loss.
    """
    shape, order, size = line.theta.shape, line.objective.order, line.theta.size
    past = StepMemory(min(memory, max(FEWEST_REMEMBERED, MEMORY_NUMBERS // size)), size, line.objective.precision)
    losses, idle, scale, shortest = [line.loss], 0, 1.0, 1.0
    inverse: InverseHessian = np.copy

    def flat_inverse(vector: np.ndarray) -> np.ndarray:
        return inverse(vector.reshape(shape, order=order)).astype(vector.dtype, copy=False).ravel(order)

    while idle < PATIENCE:
        if refreshed := refresh(line, losses, shortest):
            inverse = refreshed
            if losses[-5:][0] > STEEP_FALL * line.loss:
                past.keep_only_newest()
        gradient = line.gradient.ravel(order)
        direction = past.direction(gradient, flat_inverse, None if inverse is np.copy else scale)
        slope = float(direction.dot(gradient))
        gap = abs(slope) * (FIRST_GAP_FACTOR + GAP_FACTOR_GROWTH * len(losses))
        if gap < tolerance * max(line.loss, LEAST_LOSS):
            gap = max(gap, gap_floor(line.gradient))
        yield Iterate(line.theta, line.passes, line.loss, gap)
        line.set_direction(direction.reshape(shape, order=order))
        if not (found := search(line, slope)):
            return
        length, derivative = found
        line.accept()
        past.add(direction, length, gradient, line.gradient.ravel(order))
        if slope + derivative > 0:  # move half way, on a log scale, to the length that would have been best
            scale *= math.sqrt(min(max(length * slope / (slope + derivative), SCALE_CHANGE[0]), SCALE_CHANGE[1]))
        idle, shortest = 0 if line.loss < min(losses) else idle + 1, min(shortest, length)
        losses.append(line.loss)


def lbfgs(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """The iterates of plain L-BFGS from `start` (k, n+1). Its initial inverse Hessian is a scaled identity."""
    return quasi_newton(FullPasses(objective, start), lambda line, losses, shortest: None, objective.gap)


def newton(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """The iterates of Newton's method with a line search, from `start` (k, n+1)."""
    if start.size > MAX_HESSIAN_SIDE:
        raise ValueError(f"Newton's method takes at most {MAX_HESSIAN_SIDE:,} weights. This model has {start.size:,}.")

    def exact_inverse(line: Line, losses: list[float], shortest: float) -> InverseHessian:
        theta = line.theta
        H = objective.hessian(theta)
        H += np.diag(1e-12 * H.diagonal() + 1e-14)  # a shift of all the classes has no curvature

        def solve(gradient: np.ndarray) -> np.ndarray:
            step = np.linalg.solve(H, gradient.ravel()).reshape(theta.shape)
            step -= step.mean(0)
            if objective.l2:  # the best shift is known exactly: only the penalty feels it, and wants none
                step[:, 1:] += theta[:, 1:].mean(0)
            return step

        return solve

    return quasi_newton(
        FullPasses(objective, start), exact_inverse, lambda gradient: FLATTEST * objective.gap(gradient), memory=0
    )
