"""How a model's probabilities become a prediction, and which predictions a person should review."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

LARGEST_COST = 1e15
REVIEW_ALL = 2.0  # a review threshold that no probability reaches

Cost = Annotated[float, Meta(ge=0, le=LARGEST_COST)]
CostMatrix = tuple[tuple[Cost, ...], ...]  # a row for each actual class and a column for each predicted one


@dataclass(frozen=True, eq=False)
class Decisions:
    """A decision rule's output for some rows. Every array is (rows,)."""

    predicted: NDArray[np.intp]
    runner_up: NDArray[np.intp]  # the class that would be predicted if the first were ruled out
    confidence: NDArray[np.float64]  # the probability of the predicted class
    needs_review: NDArray[np.bool_]


class DecisionRule(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """Predict the class of least expected cost, and send rows of low confidence to a person.

    Without costs every mistake costs the same, so the prediction is the argmax. The default rule reviews nothing.
    """

    costs: CostMatrix | None = None
    review_below: Annotated[float, Meta(ge=0, le=REVIEW_ALL)] = 0.0
    target_accuracy: Annotated[float, Meta(gt=0, lt=1)] | None = None  # that `review_below` was chosen to give

    def __post_init__(self) -> None:
        if self.costs is not None and any(len(row) != len(self.costs) for row in self.costs):
            raise ValueError("the costs are not a square table")

    @cached_property
    def cost_matrix(self) -> NDArray[np.float64] | None:
        """The costs as an array, (actual classes, predicted classes)."""
        return None if self.costs is None else np.array(self.costs, dtype=np.float64)

    def suits(self, classes: int) -> bool:
        """Whether the rule can be applied to a model with this many classes."""
        return self.costs is None or len(self.costs) == classes

    def predict(self, probabilities: NDArray[np.floating]) -> NDArray[np.intp]:
        """Return each row's predicted class, (rows,), from its probabilities, (rows, classes). Ties go to the first."""
        return self._preferences(probabilities).argmax(axis=1)

    def decide(self, probabilities: NDArray[np.floating]) -> Decisions:
        """Return each row's prediction, runner-up, confidence and need of review, from its probabilities."""
        preferences, rows = self._preferences(probabilities).copy(), np.arange(len(probabilities))
        predicted = preferences.argmax(axis=1)
        preferences[rows, predicted] = -np.inf
        confidence = probabilities[rows, predicted].astype(np.float64)
        return Decisions(predicted, preferences.argmax(axis=1), confidence, confidence < self.review_below)

    def _preferences(self, probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
        """How good each prediction would be, (rows, classes): minus its expected cost, or else its probability."""
        return probabilities if self.cost_matrix is None else -(probabilities @ self.cost_matrix)
