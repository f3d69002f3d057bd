"""The gradient: one weight's slope by both derivations, and the matrix against finite differences."""

from dataclasses import dataclass

import numpy as np

from softmax_lab.teaching.formulas.scene import Scene


@dataclass(frozen=True)
class Routes:
    """The lines of both derivations, for one row and one weight θ_jf."""

    x: float
    indicator: float
    p: float
    loss: float
    slope: float  # ∂ℓ/∂θ_jf, as training computes it

    # The first route: the slopes of the loss's two parts.
    own_score: float
    log_sum: float

    # The second route: the slope of log p_c.
    same_class: float
    other_class: float

    @property
    def first(self) -> float:
        return self.own_score + self.log_sum

    @property
    def second(self) -> float:
        return -self.indicator * self.same_class - (1 - self.indicator) * self.other_class


@dataclass(frozen=True, eq=False)
class Check:
    """The shown corner of ∇J."""

    formula: np.ndarray
    measured: np.ndarray

    @property
    def gap(self) -> float:
        return float(np.abs(self.formula - self.measured).max())


def routes(scene: Scene, label: int, column: int) -> Routes:
    row, k = scene.row, len(scene.names)
    x, p, indicator = float(row.x[column]), float(scene.probabilities[label]), float(row.label == label)

    def slope(true_class: int) -> float:
        return float(row.objective(k, label=true_class).gradient(scene.theta)[label, column])

    loss = row.objective(k).cross_entropy(scene.theta)
    return Routes(
        x, indicator, p, loss, slope(row.label), -x * indicator, x * p, -slope(label), -slope((label + 1) % k)
    )


def check(scene: Scene, nudge: float) -> Check:
    lesson, theta = scene.lesson, scene.theta[:, scene.columns]
    part = lesson.part(scene.theta, scene.columns, lesson.model.l2)
    measured = np.empty((len(scene.classes), len(scene.columns)))
    for place, column in np.ndindex(measured.shape):
        step = np.zeros(theta.shape)
        step[scene.classes[place], column] = nudge
        measured[place, column] = (part.value(theta + step) - part.value(theta - step)) / (2 * nudge)
    return Check(scene.corner(lesson.objective.gradient(scene.theta)), measured)
