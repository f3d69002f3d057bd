"""From the user's costs and target accuracy to the decision rule that is saved with the model."""

from dataclasses import dataclass, replace

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.evaluation.results import Evaluation
from softmax_lab.evaluation.review import Promise, choose_threshold
from softmax_lab.models.decision import CostMatrix, DecisionRule
from softmax_lab.progress import Progress, unwatched
from softmax_lab.tables.arrays import Floats
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.run import Run, cross_validate
from softmax_lab.training.splits import fold_positions


@dataclass(frozen=True)
class DecisionSpec:
    """What the user asks of the decision rule. None of it changes the fit or the probabilities."""

    costs: CostMatrix | None = None
    target_accuracy: float | None = None  # if given, it decides the review threshold
    review_below: float = 0.0


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """The rows that may choose a review threshold, with probabilities from models that were fitted without them."""

    dataset: Dataset
    probabilities: Floats  # (rows, classes)

    @classmethod
    def of(cls, run: Run, progress: Progress = unwatched) -> "OutOfFold":
        """Return the run's cross-validated probabilities if it has any, or else cross-validate its training set."""
        if run.cross_validated is not None:
            return cls(run.tested, run.probabilities)
        training = run.holdout.train
        probabilities = cross_validate(training, run.refit, run.spec.split.seed, progress)
        return cls(training.without_repeated_messages(), probabilities[~training.is_repeated_message])


def decide(
    result: Evaluation, spec: DecisionSpec, progress: Progress = unwatched, out_of_fold: OutOfFold | None = None
) -> Evaluation:
    """Return the evaluation under the rule that the spec asks for. Its `model` carries that rule.

    A target accuracy needs `out_of_fold`, which is worked out here unless the caller has kept it.
    """
    if spec.costs and result.run.spec.data.balanced:
        raise InputError(
            "Costs need the true probabilities, which weighing the classes equally distorts. Use costs alone: they "
            "can favour a rare class as much as you like."
        )
    rule = DecisionRule(spec.costs, spec.review_below)
    if spec.target_accuracy is None:
        return replace(result, rule=rule, promise=None)
    promise = _choose_promise(result, out_of_fold or OutOfFold.of(result.run, progress), rule, spec.target_accuracy)
    return replace(result, rule=DecisionRule(spec.costs, promise.threshold, spec.target_accuracy), promise=promise)


def _choose_promise(result: Evaluation, out_of_fold: OutOfFold, rule: DecisionRule, target: float) -> Promise:
    """Choose the review threshold for a target accuracy on the out-of-fold rows, and apply it to the test rows.

    If those are the same rows, each fold is tested at a threshold that was chosen on the other folds.
    """
    dataset, decisions = out_of_fold.dataset, rule.decide(out_of_fold.probabilities)
    weights = np.ones(len(dataset)) if dataset.case_weights is None else dataset.case_weights
    right = decisions.predicted == dataset.y

    def choose(rows: np.ndarray | slice) -> tuple[float, float]:
        return choose_threshold(decisions.confidence[rows], right[rows], dataset.groups[rows], weights[rows], target)

    threshold, best = choose(slice(None))
    thresholds = np.full(len(result.y), threshold)
    if dataset is result.run.tested and best >= target:
        for others, fold in fold_positions(dataset, result.run.spec.split.seed):
            thresholds[fold] = choose(others)[0]
    return Promise(threshold, best, len(dataset), rule.decide(result.probabilities).confidence >= thresholds)
