"""Proximal gradient descent for the group lasso, with Barzilai and Borwein's step lengths.

The loss is J + Σ_g λ_g ‖W_g‖, where W_g holds the weights of one group of features for all the classes. A step goes
down J's gradient and then shrinks each group towards zero, which it can reach exactly:

    V = W − t_g ∇J          W_g ← V_g · max(0, 1 − t_g λ_g / ‖V_g‖)

t_g is the step length over the group's variance, so that units don't matter. Features should be centred.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from softmax_core.driver import Iterate
from softmax_core.line_search import SUFFICIENT_DECREASE, inner

FIRST_LENGTH = 2.0  # J curves by at most 1/2 along one standardised feature
LONGEST = 1e12  # a step length; only a loss that is flat to rounding error asks for more
RECENT_LOSSES = 10  # a step must end below the worst of these: the method is fast only if the loss may rise at times
RECENT_LENGTHS = 30  # steps whose long lengths estimate the least curvature
ALIGNED = 0.5  # the long length is safe when the squared cosine between a step and the gradient's change exceeds this
GAP_MARGIN = 2.5  # the smallest curvature seen along the steps overestimates the true smallest
PATIENCE = 100  # passes without a lower loss, after which rounding error is assumed to prevent progress


@dataclass(frozen=True, eq=False)
class Groups:
    """Consecutive runs of features, whose weights are zero together."""

    sizes: np.ndarray  # (g,)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """A value for each feature (n,), summed within each group (g,)."""
        return values if len(values) == len(self.sizes) else np.add.reduceat(values, self.sizes.cumsum() - self.sizes)

    def norms(self, weights: np.ndarray) -> np.ndarray:
        """The length of each group's part of the weights (k, n), as (g,)."""
        return np.sqrt(self.sums(np.add.reduce(weights * weights)))

    def spread(self, values: np.ndarray, features: int) -> np.ndarray:
        """A value for each group (g,), repeated for each of its features (n,)."""
        return values if features == len(values) else values.repeat(self.sizes)


@dataclass
class StepLengths:
    """Step lengths from the curvature met by the latest steps. They carry over from one penalty to the next."""

    length: float = FIRST_LENGTH
    long: deque[float] = field(default_factory=lambda: deque([FIRST_LENGTH], RECENT_LENGTHS))

    def learn(self, ss: float, su: float, uu: float) -> None:
        """Choose the next length, from the inner products of a step s and the gradient's change u along it."""
        if su > 0 and uu > 0:
            long, short = min(ss / su, LONGEST), min(su / uu, LONGEST)
            self.long.append(long)
            self.length = long if short > ALIGNED * long else short


def proximal_descent(
    value_and_gradient: Callable[[np.ndarray], tuple[float, np.ndarray]],
    theta: np.ndarray,
    groups: Groups,
    l1s: np.ndarray,
    variances: np.ndarray,
    lengths: StepLengths,
) -> Iterator[Iterate]:
    """Yield theta (k, n+1), then its value after each step, until rounding error prevents any further descent.

    `l1s` and `variances` (g,) are each group's penalty and its features' mean variance. Theta sets the precision.
    """
    n, tiny = theta.shape[1] - 1, np.finfo(theta.dtype).tiny
    l1s, thresholds = l1s.astype(theta.dtype), (l1s / variances).astype(theta.dtype)
    metric = np.concatenate([[1], groups.spread(variances, n)]).astype(theta.dtype)
    value, gradient = value_and_gradient(theta)
    scaled_gradient = gradient / metric
    losses = deque([value + float(l1s.dot(groups.norms(theta[:, 1:])))], RECENT_LOSSES)
    passes, least, idle, moved = 1, losses[0], 0, True
    while idle < PATIENCE:
        length = lengths.length
        candidate = theta - length * scaled_gradient
        weights = candidate[:, 1:]
        norms = groups.norms(weights)
        shrunk = np.maximum(norms - length * thresholds, 0)
        weights *= groups.spread(shrunk / (norms + tiny), n)
        step = candidate - theta
        squared_step = inner(step * metric, step)
        if moved:  # step / length estimates the gradient g, and the gap is at most g² / (2 × smallest curvature)
            yield Iterate(theta, passes, losses[-1], GAP_MARGIN * squared_step / length**2 * max(lengths.long) / 2)
        value, new_gradient = value_and_gradient(candidate)
        loss, change = value + float(l1s.dot(shrunk)), new_gradient - gradient
        curvature = inner(step, change)
        passes, idle = passes + 1, 0 if loss < least else idle + 1
        # The second test proves a fall from convexity alone, even if rounding hides it.
        moved = loss < max(losses) - SUFFICIENT_DECREASE * squared_step / length or curvature <= squared_step / length
        if moved:
            lengths.learn(squared_step, curvature, inner(change / metric, change))
            theta, gradient, scaled_gradient, least = candidate, new_gradient, new_gradient / metric, min(least, loss)
            losses.append(loss)
        else:
            lengths.length = min(length / 2, squared_step / curvature) if math.isfinite(curvature) else length / 10
