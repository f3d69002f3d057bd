"""The figures behind a run's score. All of them come from the rows that chose nothing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from softmax_core import metrics
from softmax_lab.progress import Progress, unwatched
from softmax_lab.training.dataset import Index
from softmax_lab.training.run import Run

Floats = NDArray[np.float64]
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
        return float(np.average(np.abs(self.stated - self.observed), weights=self.rows))

    @property
    def intervals(self) -> tuple[Floats, Floats]:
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
    interval: tuple[float, float] | None  # of the accuracy; None when nothing is accepted

    @property
    def coverage(self) -> float:
        return self.accepted / (self.accepted + self.sent)

    @property
    def accuracy(self) -> float:
        return 1 - self.slipped / self.accepted if self.accepted else np.nan


@dataclass(frozen=True, eq=False)
class Evaluation:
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
        return self.run.dataset.classes

    @property
    def right(self) -> NDArray[np.bool_]:
        return self.predicted == self.run.tested.y

    @property
    def support(self) -> Index:
        return self.counts.sum(axis=1)

    @property
    def errors(self) -> Index:
        """The confusion matrix without its diagonal."""
        return self.counts - np.diag(self.counts.diagonal())

    @property
    def auc(self) -> Floats:
        return np.array([ranking.auc for ranking in self.rankings])

    @property
    def average_precision(self) -> Floats:
        return np.array([ranking.average_precision for ranking in self.rankings])

    @property
    def balanced_accuracy(self) -> float:
        return float(np.nanmean(self.recall))

    @property
    def macro_f1(self) -> float:
        return float(np.nanmean(self.f1))

    @property
    def baseline_log_loss(self) -> float:
        """Of giving every row the classes' shares of the table."""
        shares = np.bincount(self.run.dataset.y) / len(self.run.dataset)
        return float(-np.log(shares[self.run.tested.y]).mean())

    @property
    def commonest(self) -> int:
        """The class that the baseline always guesses."""
        run = self.run
        return int(np.bincount(run.dataset.y if run.tested is run.dataset else run.holdout.train.y).argmax())

    @property
    def beats_baseline(self) -> bool:
        """Where nearly all rows are of one class, only a paired test of the rows that differ can show it."""
        tested = self.run.tested
        gains = np.bincount(tested.groups, self.right.astype(float) - (tested.y == self.commonest))
        return bool(self.interval[0] > self.run.estimate.baseline or gains.sum() > metrics.Z95 * np.linalg.norm(gains))

    @property
    def worst_cell(self) -> tuple[int, int]:
        """The true and the predicted class of the commonest mistake, or the fullest cell if there is none."""
        return divmod(int((self.errors if self.errors.any() else self.counts).argmax()), len(self.classes))

    @property
    def ranked_classes(self) -> list[int]:
        """Those that have curves: some of the rows tested are of that class, and some are not."""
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
        """Positions among the tested rows, the most confident first."""
        return self._surest((self.run.tested.y == actual) & (self.predicted == predicted))

    def mistakes(self) -> Index:
        return self._surest(~self.right)

    def _surest(self, chosen: NDArray[np.bool_]) -> Index:
        return np.flatnonzero(chosen)[np.argsort(-self.confidence[chosen], kind="stable")]

    def review(self, below: float) -> Review:
        taken, right = self.confidence >= below, self.right
        accepted, slipped = int(taken.sum()), int(np.sum(taken & ~right))
        interval = metrics.interval(right[taken], self.run.tested.groups[taken]) if accepted else None
        return Review(below, accepted, len(taken) - accepted, slipped, int(np.sum(~right)) - slipped, interval)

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
    y, P, k = run.tested.y, run.probabilities, len(run.dataset.classes)
    predicted, confidence = P.argmax(axis=1), P.max(axis=1)
    right, counts = predicted == y, metrics.confusion(y, predicted, k)
    rankings = []
    for index in range(k):
        progress(index / k, "Ranking the rows for each class")
        rankings.append(_ranking(y == index, P[:, index]))
    if k == 2:
        rarer = int(counts.sum(axis=1).argmin())
        calibration = Calibration(run.dataset.classes[rarer], *metrics.calibration(y == rarer, P[:, rarer]))
    else:
        calibration = Calibration(None, *metrics.calibration(right, confidence))
    least, hits, taken = metrics.sweep(right, confidence)
    kept = _thinned(taken / len(y))
    trade_off = least[kept], taken[kept] / len(y), hits[kept] / taken[kept]
    interval = metrics.interval(right, run.tested.groups)
    figures = metrics.precision_recall_f1(counts)
    return Evaluation(run, predicted, confidence, interval, counts, *figures, tuple(rankings), calibration, trade_off)


def _ranking(positive: NDArray[np.bool_], score: Floats) -> Ranking:
    thresholds, hits, taken = metrics.sweep(positive, score)
    false_alarms, recall, auc = metrics.roc(hits, taken)
    precision, _, average_precision = metrics.precision_recall(hits, taken)
    kept = _thinned(np.nan_to_num(false_alarms + recall + np.abs(np.diff(precision, prepend=1)).cumsum()))
    return Ranking(thresholds[kept], false_alarms[kept], recall[kept], precision[kept], auc, average_precision)


def _thinned(distance: Floats) -> Index:
    """Points evenly spread along a curve, given how far along it each one lies."""
    return np.unique(np.searchsorted(distance, np.linspace(distance[0], distance[-1], POINTS)))
