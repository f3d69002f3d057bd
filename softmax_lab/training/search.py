"""Choosing the shape of the features and the penalty by cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_core import fit_path, log_softmax, scores
from softmax_core.selection import hold_out, simplest_good, until_worse
from softmax_lab import limits
from softmax_lab.features.encoder import CURVE_CELLS, Encoder, FeatureSet, affordable_pieces
from softmax_lab.features.products import PAIR_CELLS
from softmax_lab.features.scales import FEWEST_PIECES
from softmax_lab.progress import Progress, part
from softmax_lab.schema import Kind
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec, design
from softmax_lab.training.specs import AutoFit, SplitSpec
from softmax_lab.training.splits import validation_folds

PENALTIES = tuple(float(f"{10 ** (-half / 2):.0e}") for half in range(-1, 17))  # 3, 1, 0.3, 0.1, …, 1e-8
SEARCHED_ROWS = 100_000  # longer tables are searched on a sample
ENOUGH_ROWS = 3000  # further folds are skipped once this many rows have been validated
TOLERANCE = 1e-3  # far finer than the differences that are being compared
WORDS: dict[FeatureSet, str] = {
    "plain": "plain features",
    "curves": "curves",
    "pairs": "curves and pairs",
    "strokes": "stroke directions",
}


@dataclass(frozen=True)
class Curve:
    """One shape's validation loss along the penalties that were tried."""

    shape: FeatureSet
    l2s: tuple[float, ...]
    losses: tuple[float, ...]

    @property
    def best_l2(self) -> float:
        return self.l2s[int(np.argmin(self.losses))]


@dataclass(frozen=True)
class Choice:
    """The features and the penalty that a model is fitted with, and the validation losses that chose them."""

    features: FeatureSpec
    l2: float
    curves: tuple[Curve, ...] = ()  # empty when there was nothing to choose
    validated: int = 0  # rows

    @property
    def shape(self) -> FeatureSet:
        """The shape of the chosen features."""
        return self.features.shape

    @property
    def description(self) -> list[str]:
        """Short phrases that name the features and the penalty."""
        return [WORDS[self.shape], f"λ = {self.l2:g}"]

    @property
    def searched(self) -> list[str]:
        """Short phrases that name what validation had a choice of."""
        options = {"the shape": len(self.curves) > 1, "λ": any(len(curve.l2s) > 1 for curve in self.curves)}
        return [words for words, varied in options.items() if varied]


def choose(dataset: Dataset, spec: AutoFit, split: SplitSpec, progress: Progress) -> Choice:
    """The simplest shape that is not clearly beaten, with its best penalty. It sees only the dataset's rows."""
    shapes = _shapes(dataset) if spec.shape == "auto" else [spec.shape]
    sample = dataset
    if len(dataset) > SEARCHED_ROWS:
        sample = dataset.take(hold_out(dataset.y, dataset.groups, 1 - SEARCHED_ROWS / len(dataset), split.seed)[0])
    folds = [(train, test.without_repeated_messages()) for train, test in validation_folds(sample, split)]
    folds = folds[: 1 + int(np.searchsorted(np.cumsum([len(test) for _, test in folds]), ENOUGH_ROWS))]
    judged = sum(np.isin(test.y, train.y).sum() for train, test in folds)
    if not judged or (len(shapes) == 1 and not spec.choose_l2):
        return Choice(FeatureSpec(shapes[0]), 1 / len(dataset) if spec.choose_l2 else spec.l2)
    l2s = tuple(l2 for l2 in PENALTIES if l2 <= max(300 / len(dataset), 1e-4)) if spec.choose_l2 else (spec.l2,)
    tried = tuple(l2 * len(dataset) / len(sample) for l2 in l2s)  # λ times the rows is what stays comparable
    curves, best = [], []
    for number, shape in enumerate(shapes):
        stretch = part(progress, number / len(shapes), (number + 1) / len(shapes))
        paths = zip(*(_validate(train, test, shape, tried, stretch) for train, test in folds), strict=True)
        losses = list(until_worse(map(np.concatenate, paths)))
        curves.append(Curve(shape, l2s[: len(losses)], tuple(float(loss.mean()) for loss in losses)))
        best.append(min(losses, key=np.mean))
    chosen = curves[simplest_good(best)]
    return Choice(FeatureSpec(chosen.shape), chosen.best_l2, tuple(curves), int(judged))


def _shapes(dataset: Dataset) -> list[FeatureSet]:
    """The shapes that would differ on these columns and that fit in memory, simplest first."""
    if dataset.pixels:
        return ["plain", "strokes"]
    kinds = list(dataset.kinds.values())
    numbers = kinds.count(Kind.NUMBER) + kinds.count(Kind.DATE)
    shapes: list[FeatureSet] = ["plain"]
    if numbers > 200 or affordable_pieces(dataset.rows, dataset.kinds) < FEWEST_PIECES:
        return shapes
    cells = (
        len(dataset.rows.table) * Encoder.learn(dataset.rows, dataset.kinds, (), "plain").width
        + CURVE_CELLS
        + PAIR_CELLS
    )
    if cells <= limits.MATRIX_CELLS:
        shapes += ["curves"] if numbers else []
        shapes += ["pairs"] if numbers + kinds.count(Kind.CATEGORY) > 1 else []
    return shapes


def _validate(
    train: Dataset, test: Dataset, shape: FeatureSet, l2s: tuple[float, ...], progress: Progress
) -> Iterator[NDArray]:
    """Each validation row's loss, for each penalty in turn. A class that training lacks can't judge a choice."""
    done = 0

    def report(_step: int = 0) -> None:
        progress(done / len(l2s), f"Trying {WORDS[shape]} with λ = {l2s[min(done, len(l2s) - 1)]:.1g}")

    report()
    test = test.take(np.flatnonzero(np.isin(test.y, train.y)))
    encoder, X = design(train, FeatureSpec(shape))
    X_test = encoder.encode(test.rows)
    weights = 1.0 if test.case_weights is None else test.case_weights
    if train.spec.balanced:
        weights = weights * len(train) / train.class_totals[test.y] / len(train.classes)
    k = len(train.classes)
    for result in fit_path(X, train.y, l2s, weights=train.weights, classes=k, tolerance=TOLERANCE, on_step=report):
        done += 1
        yield -weights * log_softmax(scores(result.theta, X_test))[np.arange(len(test)), test.y]
