"""A run's metrics on its test rows, beside those of guessing."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from softmax_core import metrics
from softmax_lab.evaluation.comparison import paired_interval
from softmax_lab.evaluation.costs import MeanCosts, mean_costs
from softmax_lab.evaluation.metrics import ClassificationMetrics, Index, rank_classes
from softmax_lab.evaluation.review import Promise, Review, review
from softmax_lab.models.decision import DecisionRule
from softmax_lab.models.model import Model
from softmax_lab.progress import Progress, unwatched
from softmax_lab.tables.arrays import Floats
from softmax_lab.training.run import Run

IMBALANCED = 0.8  # when one class has this share of the rows, accuracy says little


@dataclass(frozen=True, eq=False)
class Evaluation(ClassificationMetrics):
    """The metrics of a run's test rows under a decision rule."""

    run: Run
    promise: Promise | None = None  # set when the review threshold was chosen for a target accuracy

    @cached_property
    def model(self) -> Model:
        """The model to save: the run's, with this decision rule and the accuracy that the rule gives."""
        estimate = structs.replace(self.run.estimate, accuracy=self.accuracy)
        return structs.replace(self.run.model, decision=self.rule, estimate=estimate)

    @cached_property
    def class_shares(self) -> Floats:
        """Each class's share of the table, (classes,): the baseline's probabilities for every row."""
        totals = self.run.dataset.without_repeated_messages().class_totals
        return totals / totals.sum()

    @property
    def commonest(self) -> int:
        """The class that the baseline always guesses."""
        return self.run.commonest

    @property
    def is_imbalanced(self) -> bool:
        """Whether one class is so common that what matters is finding the others."""
        return bool(self.class_shares[self.commonest] >= IMBALANCED and (self.y != self.commonest).any())

    @cached_property
    def _baseline_losses(self) -> Floats:
        return metrics.log_losses(self.y, np.broadcast_to(self.class_shares, self.probabilities.shape))

    @property
    def baseline_log_loss(self) -> float:
        """The log loss of giving every row the classes' shares of the table."""
        return float(np.average(self._baseline_losses, weights=self.weights))

    @cached_property
    def beats_baseline(self) -> bool:
        """Whether the model is clearly better than guessing, by a paired test of the rows.

        The test is of log loss where accuracy is not the aim, as with a rare class or with costs. Otherwise it is of
        accuracy, and an interval that lies above the baseline does too.
        """
        if self.is_imbalanced or self.rule.costs:
            gains = self._baseline_losses - metrics.log_losses(self.y, self.probabilities)
        elif self.interval[0] > self.run.estimate.baseline:
            return True
        else:
            gains = self.right.astype(float) - (self.y == self.commonest)
        return paired_interval(gains, self.groups, self.weights)[0] > 0

    @property
    def minority(self) -> tuple[float, float]:
        """The recall and the precision of all classes but the commonest, taken together."""
        others, counts = np.arange(len(self.classes)) != self.commonest, self.weighted_counts
        found = counts.diagonal()[others].sum()
        return float(metrics.ratio(found, counts[others].sum())), float(metrics.ratio(found, counts[:, others].sum()))

    @cached_property
    def costs(self) -> MeanCosts | None:
        """What the mistakes cost under this rule and under simpler ones; None if the rule has no costs."""
        if self.rule.cost_matrix is None:
            return None
        return mean_costs(self, self.rule.cost_matrix, self.class_shares)

    @cached_property
    def review(self) -> Review:
        """The coverage and accuracy of the automated rows, when those that need review go to a person."""
        return review(self, self.promise.automated if self.promise else ~self.decisions.needs_review)

    @property
    def worst_cell(self) -> tuple[int, int]:
        """The true and the predicted class of the commonest mistake, or the fullest cell if there is none."""
        return divmod(int((self.errors if self.errors.any() else self.counts).argmax()), len(self.classes))

    @property
    def ranked_classes(self) -> list[int]:
        """The classes that have curves: some of the tested rows are of that class, and some are not."""
        return np.flatnonzero(np.isfinite(self.auc)).tolist()

    def most_confused(self, most: int) -> Index:
        """Return the sorted indices of up to `most` classes: those in the commonest mistakes, then the largest."""
        cells = np.argsort(-self.errors.ravel(), kind="stable")[: min(most**2, np.count_nonzero(self.errors))]
        wanted = np.append(np.column_stack(np.divmod(cells, len(self.classes))), np.argsort(-self.support))
        return np.sort(list(dict.fromkeys(wanted.tolist()))[:most])

    def classes_to_plot(self, most: int = 6) -> list[int]:
        """Return the classes whose curves are worth drawing first: the rarer of two, or else the hardest."""
        known = np.array(self.ranked_classes, dtype=np.intp)
        if len(self.classes) == 2:
            return [int(self.support.argmin())] if len(known) else []
        return sorted(known[np.argsort(self.average_precision[known], kind="stable")[:most]].tolist())

    def cell(self, actual: int, predicted: int) -> Index:
        """Return the positions of the tested rows in one cell of the confusion matrix, the most confident first."""
        return self._most_confident_first((self.y == actual) & (self.predicted == predicted))

    def mistakes(self) -> Index:
        """Return the positions of the tested rows that were predicted wrongly, the most confident first."""
        return self._most_confident_first(~self.right)

    def _most_confident_first(self, chosen: NDArray[np.bool_]) -> Index:
        return np.flatnonzero(chosen)[np.argsort(-self.confidence[chosen], kind="stable")]

    def record(self) -> dict[str, Any]:
        """Return the metrics, the baselines and what the decision rule does, in types that JSON has."""
        record = super().record() | structs.asdict(self.run.estimate)
        record |= {"accuracy": self.accuracy, "baseline_log_loss": self.baseline_log_loss}
        record["better_than_guessing"] = self.beats_baseline
        if self.costs:
            record["cost_per_1000_rows"] = self.costs.record()
        if self.rule.review_below or self.promise:
            record["review"] = self.review.record(self.classes, self.rule)
        return record


def evaluate(run: Run, progress: Progress = unwatched) -> Evaluation:
    """Return the metrics of the run's test rows when the likeliest class is predicted. `decide` changes that rule."""
    tested, probabilities = run.tested, run.probabilities
    weights = np.ones(len(tested)) if tested.case_weights is None else tested.case_weights
    rankings = rank_classes(tested.y, probabilities, weights, progress)
    return Evaluation(
        run.dataset.classes, tested.y, probabilities, weights, tested.groups, rankings, DecisionRule(), run
    )
