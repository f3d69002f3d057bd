"""How far to go along a direction: the length t that makes J(Θ − t D) small.

There are two ways to evaluate J along that line. Both keep theta, its loss and its gradient.
"""

import math

import numpy as np

from softmax_core.logits import losses_and_errors
from softmax_core.objective import Objective

SUFFICIENT_DECREASE = 1e-4  # Armijo's rule: the share of the gain promised by the slope that a step must achieve
MOST_TRIALS = 60  # each failed one at least halves the step, so by then it is below rounding error
MOST_REFINEMENTS = 5  # trials after which any length will do that lowers the loss
ACCURACY = 0.2  # where trials are cheap, they go on until the slope is down to this share of its first value


class FullPasses:
    """Evaluates each trial length by a full pass over the rows, and accepts the first that lowers the loss."""

    accuracy = math.inf

    def __init__(self, objective: Objective, start: np.ndarray) -> None:
        self.objective, self.passes = objective, 1
        self.theta = np.array(start, objective.precision, order=objective.order)
        self.loss, self.gradient = objective.value_and_gradient(self.theta)

    def set_direction(self, direction: np.ndarray) -> None:
        """Choose the direction D, which has theta's shape."""
        self.direction = direction

    def trial(self, length: float) -> tuple[float, float]:
        """The loss at that length along the line, and its derivative by the length."""
        theta = self.theta - (self.direction if length == 1 else length * self.direction)
        loss, gradient = self.objective.value_and_gradient(theta)
        self._tried, self.passes = (theta, loss, gradient), self.passes + 1
        return loss, -inner(self.direction, gradient)

    def accept(self) -> None:
        """Move to the last trial."""
        self.theta, self.loss, self.gradient = self._tried

    def errors(self) -> list[np.ndarray]:
        """w (P − Y)ᵀ at theta, (k, b) for each block of rows."""
        return self.objective.errors(self.theta)


class CachedLogits:
    """Evaluates trial lengths from stored logits. They are linear in theta, so one product with D serves all."""

    def __init__(self, objective: Objective, start: np.ndarray) -> None:
        self.objective, self.passes, self.accuracy = objective, 1, ACCURACY
        self.theta = np.array(start, objective.precision, order=objective.order)
        self._logits, self._penalty = objective.logits(self.theta), objective.penalty(self.theta)
        cross_entropy, self._errors = self._cross_entropy_and_errors(self._logits)
        self.loss = cross_entropy + self._penalty
        self.gradient = objective.gradient_from_errors(self.theta, self._errors)

    def set_direction(self, direction: np.ndarray) -> None:
        """Choose the direction D, which has theta's shape."""
        self.direction, self._changes = direction, self.objective.logits(direction)
        self._cross_term = self.objective.l2 * inner(self.theta[:, 1:], direction[:, 1:])
        self._square_term = self.objective.l2 * inner(direction[:, 1:], direction[:, 1:])

    def trial(self, length: float) -> tuple[float, float]:
        """The loss at that length along the line, and its derivative by the length."""
        self._errors.clear()  # before the new ones are made
        logits = [
            old - (change if length == 1 else length * change)
            for old, change in zip(self._logits, self._changes, strict=True)
        ]
        cross_entropy, self._errors = self._cross_entropy_and_errors(logits)
        penalty = self._penalty - length * self._cross_term + length**2 * self._square_term / 2
        self._tried = (length, cross_entropy + penalty, penalty, logits)
        derivative = length * self._square_term - self._cross_term - sum(map(inner, self._errors, self._changes))
        return cross_entropy + penalty, derivative

    def accept(self) -> None:
        """Move to the last trial."""
        length, self.loss, self._penalty, self._logits = self._tried
        self.theta = self.theta - (self.direction if length == 1 else length * self.direction)
        self._changes.clear()
        self.gradient, self.passes = self.objective.gradient_from_errors(self.theta, self._errors), self.passes + 1

    def errors(self) -> list[np.ndarray]:
        """w (P − Y)ᵀ at theta, (k, b) for each block of rows."""
        return self._errors

    def _cross_entropy_and_errors(self, logits: list[np.ndarray]) -> tuple[float, list[np.ndarray]]:
        """The cross-entropy and each block's errors, from each block's logits, which are shifted in place."""
        total, all_errors = 0.0, []
        for part, block in zip(logits, self.objective.row_blocks, strict=True):
            losses, errors = losses_and_errors(part, block.true_positions, block.weights)
            total += float(self.objective.normalised_weights[block.rows].dot(losses))
            all_errors.append(errors)
        return total, all_errors


Line = FullPasses | CachedLogits


def search(line: Line, slope: float) -> tuple[float, float] | None:
    """Find a good length, and leave it as the line's last trial. The loss starts by falling at the rate `slope`.

    It returns the length and the derivative there, or None if rounding error hides any descent.
    """
    low, low_loss, low_derivative = 0.0, line.loss, -slope  # the loss still falls here
    high, high_derivative, length = math.inf, math.inf, 1.0  # and rises here
    for trial in range(MOST_TRIALS):
        loss, derivative = line.trial(length)
        # A convex loss that still falls at the step's end fell all along it, even if rounding hides that.
        lower = derivative <= 0 or loss < line.loss - SUFFICIENT_DECREASE * length * slope
        if lower and (not abs(derivative) > line.accuracy * abs(slope) or trial >= MOST_REFINEMENTS):
            return length, derivative
        if derivative <= 0:
            low, low_loss, low_derivative = length, loss, derivative
        else:
            high, high_derivative = length, derivative
        if high == math.inf:  # on to where the derivative would vanish, but at most three times as far
            length *= slope / max(slope + derivative, slope / 3) if slope > 0 else 1
        elif lower:  # to where it vanishes between the two ends, but not very near either
            length = low + (high - low) * min(0.9, max(0.2, low_derivative / (low_derivative - high_derivative or -1)))
        else:  # back to the lowest point of the parabola through what is known, but between a tenth and half way
            fall = -low_derivative * (high - low)
            length = low + (high - low) * min(0.5, max(0.1, fall / 2 / (loss - low_loss + fall or 1)))
    return None


def inner(a: np.ndarray, b: np.ndarray) -> float:
    """The sum of the products of two 2-D arrays of one shape."""
    if a.flags.forc and a.strides == b.strides:
        return float(a.ravel("K").dot(b.ravel("K")))
    return float(np.add.reduce(np.vecdot(a, b)))
