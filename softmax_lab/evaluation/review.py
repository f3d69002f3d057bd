"""Automating the confident rows and sending the rest to a person, at a threshold that keeps a promised accuracy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softmax_core import metrics
from softmax_lab.evaluation.metrics import ClassificationMetrics, Index, or_none
from softmax_lab.models.decision import REVIEW_ALL, DecisionRule
from softmax_lab.tables.arrays import Flags, Floats

CANDIDATES = 200  # thresholds that are tried, so coverage moves in steps of half a point
DECIMALS = 4  # of a threshold


@dataclass(frozen=True, eq=False)
class Review:
    """The counts and metrics that result from automating some rows and sending the others to a person."""

    automated: int  # rows
    sent: int
    slipped: int  # mistakes among the automated rows
    caught: int  # mistakes among the rows that are sent
    coverage: float  # the automated share
    accuracy: float  # of the automated rows; NaN when there are none
    interval: tuple[float, float] | None  # of that accuracy
    counts: Index  # the confusion matrix of the automated rows
    precision: Floats  # (classes,) among the automated rows; NaN for a class that is never predicted there
    recall: Floats  # (classes,) among the automated rows; NaN for a class that has none

    def below(self, target: float) -> tuple[Index, Index]:
        """Return the classes whose automated rows are right less often than `target`, the worst first.

        A class's rows are those that are predicted as it, or those that really are of it, whichever do worse. The
        first array has the classes whose whole 95% interval is below the target, and the second has the others.
        """
        shares = np.nan_to_num([self.precision, self.recall], nan=1.0)
        rows = np.array([self.counts.sum(axis=0), self.counts.sum(axis=1)])
        clearly = metrics.wilson(shares, rows)[1].min(axis=0) < target
        worst = shares.min(axis=0)
        order = np.argsort(worst, kind="stable")
        return order[clearly[order]], order[((worst < target) & ~clearly)[order]]

    def record(self, classes: tuple[str, ...], rule: DecisionRule) -> dict[str, Any]:
        """Return the figures in types that JSON has."""
        record: dict[str, Any] = {
            "review_below": rule.review_below,
            "automated": self.coverage,
            "accuracy": or_none(self.accuracy),
            "interval": self.interval,
        }
        if target := rule.target_accuracy:
            record |= {"target_accuracy": target, "attainable": rule.review_below != REVIEW_ALL}
            record["classes_below_target"] = [classes[index] for index in np.concatenate(self.below(target))]
        return record


@dataclass(frozen=True, eq=False)
class Promise:
    """A review threshold that was chosen to give a target accuracy."""

    threshold: float  # REVIEW_ALL if the target can't be promised
    best: float  # the highest accuracy that could be promised at any threshold
    rows: int  # that chose the threshold
    automated: Flags  # (tested,) which test rows reach a threshold that they had no part in choosing


def review(result: ClassificationMetrics, automated: NDArray[np.bool_]) -> Review:
    """Return the counts and metrics of automating the rows in the mask `automated` (rows,) and reviewing the rest."""
    y, predicted, weights = result.y[automated], result.predicted[automated], result.weights[automated]
    right, k = y == predicted, len(result.classes)
    precision, recall, _ = metrics.precision_recall_f1(metrics.confusion(y, predicted, k, weights))
    return Review(
        automated=len(y),
        sent=len(automated) - len(y),
        slipped=int(np.sum(~right)),
        caught=int(np.sum(~result.right & ~automated)),
        coverage=float(weights.sum() / result.weights.sum()),
        accuracy=float(metrics.ratio(weights @ right, weights.sum())),
        interval=metrics.interval(right, result.groups[automated], weights) if len(y) else None,
        counts=metrics.confusion(y, predicted, k),
        precision=precision,
        recall=recall,
    )


def choose_threshold(
    confidence: Floats, right: Flags, groups: Index, weights: Floats, target: float
) -> tuple[float, float]:
    """Return the lowest threshold that promises `target`, and the highest accuracy that any threshold promises.

    A threshold promises the lower end of the 95% interval for the accuracy of the rows that reach it. That is the
    margin for chance. If none promises the target, the threshold is REVIEW_ALL. All four arrays are (rows,).
    """
    quantiles = np.quantile(confidence, np.linspace(0, 1, CANDIDATES, endpoint=False), method="lower")
    thresholds = np.unique(np.append(0, np.floor(quantiles[1:] * 10**DECIMALS) / 10**DECIMALS))
    reaching = (confidence >= threshold for threshold in thresholds)
    promised = np.array(
        [metrics.interval(right[rows], groups[rows], weights[rows])[0] for rows in reaching if rows.any()]
    )
    enough = np.flatnonzero(promised >= target)
    return float(thresholds[enough[0]]) if len(enough) else REVIEW_ALL, float(promised.max())
