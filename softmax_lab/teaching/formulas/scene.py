"""One row and one moment of training, and the corner of the model that there is room to show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softmax_core import scores, softmax
from softmax_lab.models.weights import centred
from softmax_lab.teaching.formulas.material import Lesson, Row

MOST_CLASSES = 5
MOST_FEATURES = 3


@dataclass(frozen=True, eq=False)
class Scene:
    lesson: Lesson
    row: Row
    moment: int = -1  # a place in the history

    @property
    def theta(self) -> np.ndarray:
        return self.lesson.history[self.moment].theta

    @property
    def names(self) -> tuple[str, ...]:
        return self.lesson.model.classes

    @cached_property
    def scores(self) -> np.ndarray:
        return self.scores_at(self.theta)

    @property
    def probabilities(self) -> np.ndarray:
        return softmax(self.scores)

    def scores_at(self, theta: np.ndarray) -> np.ndarray:
        """The row's score for each class."""
        return scores(theta, self.row.x[None, 1:])[0]

    # What is shown is chosen by the final weights, so that it stays in place while the moment changes.

    @cached_property
    def rivals(self) -> np.ndarray:
        """The classes other than the row's own, the likeliest first."""
        order = np.argsort(-self.scores_at(self.lesson.model.theta), kind="stable")
        return order[order != self.row.label]

    @cached_property
    def classes(self) -> np.ndarray:
        """The classes to show: the row's own and its nearest rivals."""
        return np.sort(np.append(self.rivals[: MOST_CLASSES - 1], self.row.label))

    @cached_property
    def strongest(self) -> np.ndarray:
        """The columns of Θ, without the intercept's, that do most to this row's scores."""
        ranking = self.lesson.ranking
        sway = np.abs(self.row.x[1:]) * np.linalg.norm(centred(self.lesson.model), axis=0)
        return ranking[np.argsort(-sway[ranking], kind="stable")[:MOST_FEATURES]] + 1

    @cached_property
    def columns(self) -> np.ndarray:
        """The columns of Θ to show."""
        return np.append(0, np.sort(self.strongest))

    def corner(self, matrix: np.ndarray) -> np.ndarray:
        """The shown part of a matrix shaped like Θ."""
        return matrix[np.ix_(self.classes, self.columns)]
