"""One step of descent, on all the rows or on the chosen one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from softmax_core import scores
from softmax_lab.teaching.formulas.material import row_losses
from softmax_lab.teaching.formulas.scene import Scene


@dataclass(frozen=True)
class Standing:
    """How good some weights are."""

    penalised: float
    cross_entropy: float
    row_loss: float


@dataclass(frozen=True, eq=False)
class Update:
    step: np.ndarray
    theta: np.ndarray  # after it
    before: Standing
    after: Standing


@dataclass(frozen=True, eq=False)
class Descent:
    """A gradient, and the penalised loss after a step of each size against it."""

    gradient: np.ndarray
    rates: np.ndarray
    values: np.ndarray

    @property
    def best_rate(self) -> float:
        return float(self.rates[self.values.argmin()])


def descents(scene: Scene, rates: Sequence[float]) -> dict[str, Descent]:
    lesson, theta = scene.lesson, scene.theta
    train, objective = lesson.train, lesson.objective
    S, start = scores(theta, train.X), objective.value(theta)

    def along(gradient: np.ndarray) -> Descent:
        change = scores(gradient, train.X)  # scores are linear in the weights, so one product serves every rate
        values: list[float] = []
        for rate in rates:
            loss = np.average(row_losses(S - rate * change, train.y), weights=train.weights)
            values.append(float(loss) + objective.penalty(theta - rate * gradient))
            if values[-1] > 3 * start:  # J is convex, so it only rises from here
                break
        return Descent(gradient, np.array(rates[: len(values)]), np.array(values))

    alone = scene.row.objective(len(theta), lesson.model.l2)
    return {"batch": along(objective.gradient(theta)), "stochastic": along(alone.gradient(theta))}


def update(scene: Scene, descent: Descent, rate: float) -> Update:
    objective, alone = scene.lesson.objective, scene.row.objective(len(scene.names))

    def standing(theta: np.ndarray) -> Standing:
        loss = objective.cross_entropy(theta)
        return Standing(loss + objective.penalty(theta), loss, alone.cross_entropy(theta))

    step = -rate * descent.gradient
    return Update(step, scene.theta + step, standing(scene.theta), standing(scene.theta + step))
