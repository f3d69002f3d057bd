"""The figures behind a run's score. All come from the held-out rows, weighted by their case weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from softmax_core import metrics
from softmax_lab.progress import Progress, unwatched
from softmax_lab.tables.arrays import Floats
from softmax_lab.training.dataset import Index
from softmax_lab.training.run import Run

POINTS = 250  # that a curve keeps for drawing; its area comes from all of them


@dataclass(frozen=True, eq=False)
class Ranking:
    """One class against the rest, as the probability that it needs falls."""

    thresholds: Floats
    false_alarms: Floats
    recall: Floats
    precision: Floats
    auc: float
    average_precision: float


@dataclass(frozen=True, eq=False)
class Calibration:
    """Bins of the stated probability: that of the rarer of two classes, or else that of the predicted class."""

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


@dataclass(frozen=True)
class Review:
    """What comes of sending the rows below some confidence to a person."""

    below: float
    accepted: int
    sent: int
    slipped: int  # mistakes among the accepted rows
    caught: int
    coverage: float  # the accepted share
    accuracy: float  # of the accepted rows; NaN when there are none
    interval: tuple[float, float] | None  # of that accuracy


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A run's metrics. `counts` and `support` count rows; every share and score is weighted."""

    run: Run
    predicted: Index  # (tested,)
    confidence: Floats  # (tested,) the predicted class's probability
    interval: tuple[float, float]  # of the accuracy
    counts: Index  # (classes, classes), a row for each true class
    precision: Floats  # (classes,), NaN where there is no such figure
    recall: Floats
    f1: Floats
    rankings: tuple[Ranking, ...]
    calibration: Calibration
    trade_off: tuple[Floats, Floats, Floats]  # the least confidence accepted, the coverage and the accuracy

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes' names."""
        return self.run.dataset.classes

    @property
    def weights(self) -> Floats:
        """What each tested row weighs, with mean 1, (tested,)."""
        weights = self.run.tested.case_weights
        return np.ones(len(self.predicted)) if weights is None else weights

    @property
    def right(self) -> NDArray[np.bool_]:
        """Which tested rows were predicted rightly, (tested,)."""
        return self.predicted == self.run.tested.y

    @property
    def support(self) -> Index:
        """The number of tested rows in each class, (classes,)."""
        return self.counts.sum(axis=1)

    @property
    def errors(self) -> Index:
        """The confusion matrix without its diagonal."""
        return self.counts - np.diag(self.counts.diagonal())

    @property
    def auc(self) -> Floats:
        """The area under each class's ROC curve against the rest, (classes,)."""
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

    @property
    def baseline_log_loss(self) -> float:
        """The log loss of giving every row the classes' shares of the table."""
        totals, tested = self.run.dataset.without_repeated_messages().class_totals, self.run.tested
        shares = np.broadcast_to(totals / totals.sum(), self.run.probabilities.shape)
        return metrics.log_loss(tested.y, shares, tested.case_weights)

    @property
    def commonest(self) -> int:
        """The class that the baseline always guesses."""
        return self.run.commonest

    @property
    def beats_baseline(self) -> bool:
        """Whether the accuracy is clearly above the baseline: by its interval, or by a paired test of the rows."""
        tested = self.run.tested
        gains = np.bincount(tested.groups, self.weights * (self.right.astype(float) - (tested.y == self.commonest)))
        return bool(self.interval[0] > self.run.estimate.baseline or gains.sum() > metrics.Z95 * np.linalg.norm(gains))

    @property
    def worst_cell(self) -> tuple[int, int]:
        """The true and the predicted class of the commonest mistake, or the fullest cell if there is none."""
        return divmod(int((self.errors if self.errors.any() else self.counts).argmax()), len(self.classes))

    @property
    def ranked_classes(self) -> list[int]:
        """The classes that have curves: some of the tested rows are of that class, and some are not."""
        return np.flatnonzero(np.isfinite(self.auc)).tolist()

    def most_confused(self, most: int) -> Index:
        """The classes behind the commonest mistakes, in their own order."""
        cells = np.argsort(-self.errors.ravel(), kind="stable")[: min(most**2, np.count_nonzero(self.errors))]
        wanted = np.append(np.column_stack(np.divmod(cells, len(self.classes))), np.argsort(-self.support))
        return np.sort(list(dict.fromkeys(wanted.tolist()))[:most])

    def telling_classes(self, most: int = 6) -> list[int]:
        """The classes whose curves are worth drawing first: the rarer of two, or else the hardest."""
        known = np.array(self.ranked_classes, dtype=np.intp)
        if len(self.classes) == 2:
            return [int(self.support.argmin())] if len(known) else []
        return sorted(known[np.argsort(self.average_precision[known], kind="stable")[:most]].tolist())

    def cell(self, actual: int, predicted: int) -> Index:
        """Return the positions of the tested rows in one cell of the confusion matrix, the most confident first."""
        return self._surest((self.run.tested.y == actual) & (self.predicted == predicted))

    def mistakes(self) -> Index:
        """Return the positions of the tested rows that were predicted wrongly, the most confident first."""
        return self._surest(~self.right)

    def _surest(self, chosen: NDArray[np.bool_]) -> Index:
        return np.flatnonzero(chosen)[np.argsort(-self.confidence[chosen], kind="stable")]

    def review(self, below: float) -> Review:
        """Return what comes of sending the tested rows under this confidence to a person."""
        taken, right, weights = self.confidence >= below, self.right, self.weights
        accepted, slipped = int(taken.sum()), int(np.sum(taken & ~right))
        interval = metrics.interval(right[taken], self.run.tested.groups[taken], weights[taken]) if accepted else None
        coverage, accuracy = (
            weights[taken].sum() / weights.sum(),
            metrics.ratio(weights @ (taken & right), weights @ taken),
        )
        caught = int(np.sum(~right)) - slipped
        return Review(below, accepted, len(taken) - accepted, slipped, caught, coverage, float(accuracy), interval)

    def record(self) -> dict[str, Any]:
        """The held-out figures, in types that JSON has."""
        figures = {"precision": self.precision, "recall": self.recall, "f1": self.f1, "auc": self.auc}
        figures["average_precision"] = self.average_precision
        return structs.asdict(self.run.estimate) | {
            "interval": self.interval,
            "baseline_log_loss": self.baseline_log_loss,
            "balanced_accuracy": self.balanced_accuracy,
            "macro_f1": self.macro_f1,
            "calibration_error": self.calibration.error,
            "classes": [
                {"class": name, "rows": int(rows)}
                | {key: None if np.isnan(values[index]) else float(values[index]) for key, values in figures.items()}
                for index, (name, rows) in enumerate(zip(self.classes, self.support, strict=True))
            ],
            "confusion": self.counts.tolist(),
        }


def evaluate(run: Run, progress: Progress = unwatched) -> Evaluation:
    """Return the metrics of the run's held-out predictions."""
    y, P, weights, k = run.tested.y, run.probabilities, run.tested.case_weights, len(run.dataset.classes)
    predicted, confidence = P.argmax(axis=1), P.max(axis=1)
    right, counts = predicted == y, metrics.confusion(y, predicted, k)
    rankings = []
    for index in range(k):
        progress(index / k, "Ranking the rows for each class")
        rankings.append(_ranking(y == index, P[:, index], weights))
    if k == 2:
        rarer = int(counts.sum(axis=1).argmin())
        calibration = Calibration(
            run.dataset.classes[rarer], *metrics.calibration(y == rarer, P[:, rarer], weights=weights)
        )
    else:
        calibration = Calibration(None, *metrics.calibration(right, confidence, weights=weights))
    least, hits, taken = metrics.sweep(right, confidence, weights)
    kept = _thinned(taken / len(y))
    trade_off = least[kept], taken[kept] / len(y), hits[kept] / taken[kept]
    interval = metrics.interval(right, run.tested.groups, weights)
    figures = metrics.precision_recall_f1(metrics.confusion(y, predicted, k, weights))
    return Evaluation(run, predicted, confidence, interval, counts, *figures, tuple(rankings), calibration, trade_off)


def _ranking(positive: NDArray[np.bool_], score: Floats, weights: Floats | None) -> Ranking:
    thresholds, hits, taken = metrics.sweep(positive, score, weights)
    false_alarms, recall, auc = metrics.roc(hits, taken)
    precision, _, average_precision = metrics.precision_recall(hits, taken)
    kept = _thinned(np.nan_to_num(false_alarms + recall + np.abs(np.diff(precision, prepend=1)).cumsum()))
    return Ranking(thresholds[kept], false_alarms[kept], recall[kept], precision[kept], auc, average_precision)


def _thinned(distance: Floats) -> Index:
    """Points evenly spread along a curve, given how far along it each one lies."""
    return np.unique(np.searchsorted(distance, np.linspace(distance[0], distance[-1], POINTS)))
