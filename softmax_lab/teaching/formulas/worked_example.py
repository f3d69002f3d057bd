"""One row under the weights of one training step, and the part of Θ that there is room to show."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softmax_core import cross_entropy, softmax
from softmax_lab.teaching.formulas.lesson_data import ChosenRow, LessonData

MOST_CLASSES = 5
FEATURES_ON_A_PAGE = 4


@dataclass(frozen=True, eq=False)
class WorkedExample:
    """One row under the weights of one training step, with the numbers that all the Explain sections share.

    The features to show are ranked by the final weights, so they stay the same when the step changes.
    """

    data: LessonData
    row: ChosenRow
    step: int  # one of `data.steps`
    page: int = 1  # of the features, counted from 1

    @cached_property
    def theta(self) -> np.ndarray:
        """The weights after `step`, (k, 1 + n)."""
        return self.data.holdout.fit.history[self.data.steps.index(self.step)].theta

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the k classes."""
        return self.data.model.classes

    @cached_property
    def logits(self) -> np.ndarray:
        """The row's logit for each class, (k,)."""
        return self.theta @ self.row.x

    @property
    def probabilities(self) -> np.ndarray:
        """The row's probability of each class, (k,)."""
        return softmax(self.logits)

    @property
    def prediction(self) -> int:
        """The class with the largest logit."""
        return int(self.logits.argmax())

    @property
    def loss(self) -> float:
        """The row's cross-entropy."""
        return float(cross_entropy(self.logits[None], self.row.dataset.y)[0])

    @cached_property
    def rivals(self) -> np.ndarray:
        """The class indices other than the true class, (k − 1,), by decreasing logit under the final weights."""
        order = np.argsort(-(self.data.model.theta @ self.row.x), kind="stable")
        return order[order != self.row.label]

    @cached_property
    def classes(self) -> np.ndarray:
        """The sorted indices of the classes to show: the true class, the predicted class and the closest rivals."""
        wanted = dict.fromkeys([self.row.label, self.prediction, *self.rivals[:MOST_CLASSES].tolist()])
        return np.sort(list(wanted)[:MOST_CLASSES])

    @cached_property
    def influential(self) -> np.ndarray:
        """The indices of Θ's feature columns, by decreasing contribution to this row's logits.

        Where they fill more than a page, those that are 0 in this row are left out: they add nothing to its logits.
        """
        ranking, x = self.data.ranking, self.row.x[1:]
        if len(x) > FEATURES_ON_A_PAGE and x.any():
            ranking = ranking[x[ranking] != 0]
        return ranking[np.argsort(-np.abs(x[ranking]) * self.data.weight_sizes[ranking], kind="stable")] + 1

    @property
    def pages(self) -> int:
        """How many pages the `influential` features fill."""
        return math.ceil(len(self.influential) / FEATURES_ON_A_PAGE)

    @cached_property
    def columns(self) -> np.ndarray:
        """The columns of Θ to show: the intercept's, and those of the features on `page`."""
        first = (min(self.page, self.pages) - 1) * FEATURES_ON_A_PAGE
        return np.append(0, np.sort(self.influential[first : first + FEATURES_ON_A_PAGE]))

    def shown(self, matrix: np.ndarray) -> np.ndarray:
        """Return the shown `classes` and `columns` of a matrix that is shaped like Θ."""
        return matrix[np.ix_(self.classes, self.columns)]
