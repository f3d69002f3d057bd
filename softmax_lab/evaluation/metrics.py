"""The metrics of some labelled rows, from their class probabilities and a decision rule."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softmax_core import metrics
from softmax_lab.models.decision import DecisionRule, Decisions
from softmax_lab.progress import Progress, unwatched
from softmax_lab.tables.arrays import Floats

Index = NDArray[np.intp]

POINTS = 250  # that a curve keeps for drawing; its area comes from all of them


@dataclass(frozen=True, eq=False)
class Ranking:
    """The ROC and precision-recall curves of one class against the rest. Each array has a point for each threshold."""

    thresholds: Floats
    false_positive_rate: Floats
    recall: Floats
    precision: Floats
    auc: float
    average_precision: float


@dataclass(frozen=True, eq=False)
class Calibration:
    """A reliability curve: the mean predicted probability (`stated`) and the observed frequency in each bin.

    With two classes, the probability is that of the rarer one, `label`. With more, it is that of the likeliest class.
    """

    label: str | None
    stated: Floats
    observed: Floats
    rows: Index

    @property
    def error(self) -> float:
        """The expected calibration error: the mean distance between stated and observed, over the rows."""
        return float(np.average(np.abs(self.stated - self.observed), weights=self.rows))

    @property
    def intervals(self) -> tuple[Floats, Floats]:
        """The lower and upper ends of a 95% interval for each observed share, (bins,) each."""
        return metrics.wilson(self.observed, self.rows)

    @property
    def excess(self) -> float:
        """The part of the error that chance does not explain: how far the diagonal lies outside the intervals."""
        return float(np.average(np.abs(self.stated - self.stated.clip(*self.intervals)), weights=self.rows))


@dataclass(frozen=True, eq=False)
class ClassificationMetrics:
    """How well a rule's predictions match the labels. `counts` and `support` count rows; the rest is weighted."""

    classes: tuple[str, ...]
    y: Index  # (rows,)
    probabilities: Floats  # (rows, classes)
    weights: Floats  # (rows,)
    groups: Index  # (rows,) cluster ids: rows that share one are not independent, which widens the intervals
    rankings: tuple[Ranking, ...]  # one for each class; they don't depend on the rule
    rule: DecisionRule

    @staticmethod
    def of(classes: tuple[str, ...], y: Index, probabilities: Floats, rule: DecisionRule) -> "ClassificationMetrics":
        """Return the metrics of independent rows of equal weight."""
        weights = np.ones(len(y))
        curves = rank_classes(y, probabilities, weights)
        return ClassificationMetrics(classes, y, probabilities, weights, np.arange(len(y)), curves, rule)

    @cached_property
    def decisions(self) -> Decisions:
        """Each row's predicted class, runner-up, confidence and need of review under the rule."""
        return self.rule.decide(self.probabilities)

    @property
    def predicted(self) -> Index:
        """Each row's predicted class, (rows,)."""
        return self.decisions.predicted

    @property
    def confidence(self) -> Floats:
        """The probability of each row's predicted class, (rows,)."""
        return self.decisions.confidence

    @property
    def right(self) -> NDArray[np.bool_]:
        """Which rows were predicted rightly, (rows,)."""
        return self.predicted == self.y

    @property
    def accuracy(self) -> float:
        """The share of rows that were predicted rightly."""
        return float(np.average(self.right, weights=self.weights))

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval."""
        return metrics.interval(self.right, self.groups, self.weights)

    @cached_property
    def log_loss(self) -> float:
        """The mean cross-entropy."""
        return metrics.log_loss(self.y, self.probabilities, self.weights)

    @cached_property
    def counts(self) -> Index:
        """The confusion matrix, (classes, classes), with a row for each actual class."""
        return metrics.confusion(self.y, self.predicted, len(self.classes))

    @cached_property
    def weighted_counts(self) -> Floats:
        """The confusion matrix with sums of weights in place of counts."""
        return metrics.confusion(self.y, self.predicted, len(self.classes), self.weights)

    @property
    def support(self) -> Index:
        """The number of rows in each class, (classes,)."""
        return self.counts.sum(axis=1)

    @property
    def errors(self) -> Index:
        """The confusion matrix without its diagonal."""
        return self.counts - np.diag(self.counts.diagonal())

    @property
    def precision(self) -> Floats:
        """Each class's precision, (classes,); NaN for a class that is never predicted."""
        return metrics.precision_recall_f1(self.weighted_counts)[0]

    @property
    def recall(self) -> Floats:
        """Each class's recall, (classes,); NaN for a class with no rows."""
        return metrics.precision_recall_f1(self.weighted_counts)[1]

    @property
    def f1(self) -> Floats:
        """Each class's F1 score, (classes,)."""
        return metrics.precision_recall_f1(self.weighted_counts)[2]

    @property
    def auc(self) -> Floats:
        """The area under each class's ROC curve, (classes,)."""
        return np.array([ranking.auc for ranking in self.rankings])

    @property
    def average_precision(self) -> Floats:
        """The area under each class's precision-recall curve, (classes,)."""
        return np.array([ranking.average_precision for ranking in self.rankings])

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' recalls."""
        return float(np.nanmean(self.recall))

    @property
    def macro_f1(self) -> float:
        """The mean of the classes' F1 scores."""
        return float(np.nanmean(self.f1))

    @cached_property
    def calibration(self) -> Calibration:
        """The reliability curve of the probabilities. It does not depend on the rule."""
        y, P = self.y, self.probabilities
        if len(self.classes) > 2:
            return Calibration(None, *metrics.calibration(P.argmax(axis=1) == y, P.max(axis=1), weights=self.weights))
        rarer = int(self.support.argmin())
        return Calibration(self.classes[rarer], *metrics.calibration(y == rarer, P[:, rarer], weights=self.weights))

    @cached_property
    def trade_off(self) -> tuple[Floats, Floats, Floats]:
        """Falling review thresholds, the share of rows that reach each, and the accuracy on those rows."""
        thresholds, hits, taken = metrics.sweep(self.right, self.confidence, self.weights)
        kept = _evenly_spaced_indices(taken)
        return thresholds[kept], taken[kept] / taken[-1], hits[kept] / taken[kept]

    def record(self) -> dict[str, Any]:
        """Return the metrics in types that JSON has. A figure that does not exist is None."""
        figures = {"precision": self.precision, "recall": self.recall, "f1": self.f1, "auc": self.auc}
        figures["average_precision"] = self.average_precision
        return {
            "rows": len(self.y),
            "accuracy": self.accuracy,
            "interval": self.interval,
            "log_loss": self.log_loss,
            "balanced_accuracy": self.balanced_accuracy,
            "macro_f1": self.macro_f1,
            "calibration_error": self.calibration.error,
            "classes": [
                {"class": name, "rows": int(rows)} | {key: or_none(values[index]) for key, values in figures.items()}
                for index, (name, rows) in enumerate(zip(self.classes, self.support, strict=True))
            ],
            "confusion": self.counts.tolist(),
        }


def or_none(figure: float) -> float | None:
    """Return the figure as JSON has it: None in place of NaN."""
    return None if np.isnan(figure) else float(figure)


def rank_classes(
    y: Index, probabilities: Floats, weights: Floats, progress: Progress = unwatched
) -> tuple[Ranking, ...]:
    """Return each class's ROC and precision-recall curves, from labels (rows,) and probabilities (rows, classes)."""
    rankings = []
    for index, column in enumerate(probabilities.T):
        progress(index / probabilities.shape[1], "Ranking the rows for each class")
        rankings.append(_ranking(y == index, column, weights))
    return tuple(rankings)


def _ranking(positive: NDArray[np.bool_], score: Floats, weights: Floats) -> Ranking:
    """Return one class's ROC and precision-recall curves, thinned for drawing, from its mask and probabilities."""
    thresholds, hits, taken = metrics.sweep(positive, score, weights)
    false_positives, recall, auc = metrics.roc(hits, taken)
    precision, _, average_precision = metrics.precision_recall(hits, taken)
    kept = _evenly_spaced_indices(
        np.nan_to_num(false_positives + recall + np.abs(np.diff(precision, prepend=1)).cumsum())
    )
    return Ranking(thresholds[kept], false_positives[kept], recall[kept], precision[kept], auc, average_precision)


def _evenly_spaced_indices(distance: Floats) -> Index:
    """Return the indices of up to POINTS evenly spaced points on a curve, given their cumulative distances along it."""
    return np.unique(np.searchsorted(distance, np.linspace(distance[0], distance[-1], POINTS)))
