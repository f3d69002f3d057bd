"""One line-search method, Θ ← Θ − t H⁻¹ ∇J, for any approximation of the inverse Hessian H⁻¹.

Plain L-BFGS starts from the identity, Newton's method uses the exact Hessian, and `fit` uses a preconditioner.
"""

from collections.abc import Callable, Iterator

import numpy as np

from softmax_core.driver import Iterate
from softmax_core.objective import FLATTEST, Objective
from softmax_core.products import Precision

MAX_HESSIAN_SIDE = 2000  # solving with a larger Hessian takes seconds for each step
MEMORY = 12  # steps that L-BFGS learns from; more gain nothing
FEWEST_REMEMBERED = 4  # of those steps, however large theta is
MEMORY_NUMBERS = 2**22  # beyond this many in the remembered steps, reading them costs more than they save
SUFFICIENT_DECREASE = 1e-4  # Armijo's rule: the share of the gain promised by the slope that a step must achieve
MOST_BACKTRACKS = 60  # each at least halves the step, so by then it is below rounding error
PATIENCE = 5  # steps without a new least loss, after which rounding error is taken to have won
STEEP_FALL = 1.2  # once the loss has fallen by this factor within four steps, older steps tell of another curvature
CLASS_COUPLING = 1.3  # what one class gains others lose, which curves the loss more than its own block shows
WRONG_ROW_CURVATURE = 0.2  # times its squared error: a badly wrong row has little curvature, but more along the step
LEAST_CURVATURE = 1e-16  # keeps the block of a class with no probability invertible

InverseHessian = Callable[[np.ndarray], np.ndarray]  # a gradient (k, n+1) to a new array: the step that it calls for
# Given theta, the losses so far and the passes so far: a new approximation, or None to keep the present one.
Refresh = Callable[[np.ndarray, list[float], int], InverseHessian | None]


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

    def add(self, step: np.ndarray, change: np.ndarray) -> None:
        """Remember a step in place of the oldest, unless it shows no curvature."""
        if not len(self.steps) or not (curvature := step.dot(change)) > 0:
            return
        slot = self.newest = (self.newest + 1) % len(self.steps)
        self.used = max(self.used, slot + 1)
        self.steps[slot], self.changes[slot], self.curvatures[slot] = step, change, curvature
        inverse = self.inverse_triangle[: self.used, : self.used]
        inverse[slot] = inverse[:, slot] = 0
        inverse[:, slot] = inverse.dot(self.steps[: self.used].dot(change)) / -curvature
        inverse[slot, slot] = 1 / curvature

    def keep_only_newest(self) -> None:
        """Forget all steps but the last."""
        if self.used > 1:
            newest, self.used, self.newest = self.newest, 0, -1
            self.add(self.steps[newest], self.changes[newest])

    def direction(self, gradient: np.ndarray, initial: InverseHessian, rescale: bool) -> np.ndarray:
        """H⁻¹ times a flat gradient. `initial` is H₀⁻¹, and `rescale` first fits its scale to the newest step."""
        if not (used := self.used):
            return initial(gradient)
        S, U, inverse = self.steps[:used], self.changes[:used], self.inverse_triangle[:used, :used]
        along = inverse.dot(S.dot(gradient))
        direction = initial(gradient - along.dot(U))
        if rescale:
            direction *= self.curvatures[self.newest] / U[self.newest].dot(initial(U[self.newest]))
        direction += (self.curvatures[:used] * along - U.dot(direction)).dot(inverse).dot(S)
        return direction


def row_curvatures(P: np.ndarray, own: np.ndarray) -> np.ndarray:
    """How much each row curves each class's block of the Hessian: about p (1 − p), for probabilities (k, m).

    `own` is from `label_positions`. The result is (k, m), or (1, m) for two classes, which share one block.
    """
    k, errors = len(P), P.copy()
    errors.ravel()[own] -= 1
    if k == 2:
        return 2 * P[:1] * P[1:] + WRONG_ROW_CURVATURE / 10 * np.square(errors[:1]) + LEAST_CURVATURE
    curvatures = 1 - P
    curvatures *= P
    curvatures *= max(CLASS_COUPLING, k / (k - 1))
    np.square(errors, out=errors)
    errors *= WRONG_ROW_CURVATURE
    curvatures += errors
    curvatures += LEAST_CURVATURE
    return curvatures


def line_search_method(
    objective: Objective,
    start: np.ndarray,
    refresh: Refresh,
    gap_floor: Callable[[np.ndarray], float],
    memory: int = MEMORY,
) -> Iterator[Iterate]:
    """Yield `start` (k, n+1), then theta after each step, until rounding error prevents any further descent.

    `gap_floor` gives the gap that a gradient leaves open, however small a gain the step promises.
    """
    shape, order = start.shape, objective.order
    theta = np.array(start, objective.precision, order=order)
    remembered = min(memory, max(FEWEST_REMEMBERED, MEMORY_NUMBERS // theta.size))
    past = StepMemory(remembered, theta.size, objective.precision)
    loss, gradient = objective.value_and_gradient(theta)
    losses, passes, idle = [loss], 1, 0
    inverse: InverseHessian = np.copy

    def flat_inverse(vector: np.ndarray) -> np.ndarray:
        return inverse(vector.reshape(shape, order=order)).astype(vector.dtype, copy=False).ravel(order)

    while idle < PATIENCE:
        if refreshed := refresh(theta, losses, passes):
            inverse = refreshed
            if losses[-5:][0] > STEEP_FALL * loss:
                past.keep_only_newest()
        direction = past.direction(gradient.ravel(order), flat_inverse, rescale=not refreshed)
        slope = float(direction.dot(gradient.ravel(order)))
        # This step should gain half the slope. The more steps it took to get here, the more such gains are to come.
        gap = abs(slope) * (0.4 + len(losses) / 10)
        yield Iterate(theta, passes, loss, max(gap, gap_floor(gradient)))
        length = 1.0
        for _ in range(MOST_BACKTRACKS):
            step = direction * -length
            new_theta = theta + step.reshape(shape, order=order)
            new_loss, new_gradient = objective.value_and_gradient(new_theta)
            passes += 1
            # A convex loss that still falls at the step's end fell all along it, even if rounding hides that.
            if new_loss < loss - SUFFICIENT_DECREASE * length * slope or direction.dot(new_gradient.ravel(order)) >= 0:
                break
            # Back to the lowest point of the parabola through what is known, but to between a tenth and a half.
            length *= min(0.5, max(0.1, length * slope / 2 / (new_loss - loss + length * slope or 1)))
        else:
            return
        past.add(step, (new_gradient - gradient).ravel(order))
        idle = 0 if new_loss < min(losses) else idle + 1
        theta, loss, gradient = new_theta, new_loss, new_gradient
        losses.append(loss)


def lbfgs(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """The iterates of plain L-BFGS from `start` (k, n+1). It knows only the curvature that its own steps reveal."""
    return line_search_method(objective, start, lambda theta, losses, passes: None, objective.gap)


def newton(objective: Objective, start: np.ndarray) -> Iterator[Iterate]:
    """The iterates of Newton's method with a line search, from `start` (k, n+1)."""
    if start.size > MAX_HESSIAN_SIDE:
        raise ValueError(f"Newton's method takes at most {MAX_HESSIAN_SIDE:,} weights. This model has {start.size:,}.")

    def exact_inverse(theta: np.ndarray, losses: list[float], passes: int) -> InverseHessian:
        H = objective.hessian(theta)
        H += np.diag(1e-12 * H.diagonal() + 1e-14)  # a shift of all the classes has no curvature

        def solve(gradient: np.ndarray) -> np.ndarray:
            step = np.linalg.solve(H, gradient.ravel()).reshape(theta.shape)
            step -= step.mean(0)
            if objective.l2:  # the best shift is known exactly: only the penalty feels it, and wants none
                step[:, 1:] += theta[:, 1:].mean(0)
            return step

        return solve

    return line_search_method(
        objective, start, exact_inverse, lambda gradient: FLATTEST * objective.gap(gradient), memory=0
    )
