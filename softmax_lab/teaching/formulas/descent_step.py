"""One step of gradient descent, on all the training rows or on the chosen one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from softmax_core import cross_entropy, scores
from softmax_lab.teaching.formulas.worked_example import WorkedExample

FAR_UPHILL = 3  # a curve of J against α ends once J is this many times what it was


@dataclass(frozen=True, eq=False)
class DescentDirection:
    """A gradient, and the penalised loss J after a step against it at each learning rate."""

    gradient: np.ndarray  # (k, 1 + n)
    rates: np.ndarray
    values: np.ndarray  # J, for each rate

    @property
    def best_rate(self) -> float:
        """The learning rate whose step lowers J most."""
        return float(self.rates[self.values.argmin()])


@dataclass(frozen=True, eq=False)
class DescentStep:
    """One update of the weights. Each pair is (before, after)."""

    change: np.ndarray  # −α times the gradient, (k, 1 + n)
    theta: np.ndarray  # after the step
    penalised_loss: tuple[float, float]
    row_loss: tuple[float, float]


def descent_direction(example: WorkedExample, rates: Sequence[float], stochastic: bool) -> DescentDirection:
    """Return the gradient, and J after one step at each of the ascending `rates`, until J is far above its start.

    The gradient is that of all the training rows or, if `stochastic`, of the chosen row alone.
    """
    data, theta, objective = example.data, example.theta, example.data.objective
    gradient = (example.row.objective(data.model.l2) if stochastic else objective).gradient(theta)
    # Logits are linear in the weights and the penalty is quadratic, so the same matrix products serve every rate.
    logits, logit_change, start = scores(theta, data.X), scores(gradient, data.X), objective.value(theta)
    penalty, quadratic_term = objective.penalty(theta), objective.penalty(gradient)
    linear_term = data.model.l2 * float(np.vdot(theta[:, 1:], gradient[:, 1:]))
    values: list[float] = []
    for rate in rates:
        loss = np.average(cross_entropy(logits - rate * logit_change, data.train.y), weights=data.train.weights)
        values.append(float(loss) + penalty - rate * linear_term + rate**2 * quadratic_term)
        if values[-1] > FAR_UPHILL * start:  # J is convex, so it only rises from here
            break
    return DescentDirection(gradient, np.array(rates[: len(values)]), np.array(values))


def descent_step(example: WorkedExample, gradient: np.ndarray, rate: float) -> DescentStep:
    """Return the step Θ ← Θ − rate × gradient from the example's weights."""
    objective, change = example.data.objective, -rate * gradient
    theta = example.theta + change
    return DescentStep(
        change=change,
        theta=theta,
        penalised_loss=(objective.value(example.theta), objective.value(theta)),
        row_loss=(example.loss, example.row.objective().cross_entropy(theta)),
    )
