"""The folds that one search validates its candidates on, and how a candidate did on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from softmax_core import Fit, Matrix, cross_entropy, fit_path, metrics, scores
from softmax_core.selection import hold_out
from softmax_lab.training.dataset import Dataset, Index
from softmax_lab.training.specs import SplitSpec
from softmax_lab.training.splits import validation_positions

SEARCHED_ROWS = 100_000  # longer tables are searched on a sample
ENOUGH_ROWS = 3000  # further folds are skipped once this many rows have been validated
TOLERANCE = 1e-3  # of the fits: far finer than the differences that are being compared

FoldMatrices = tuple[Matrix, Matrix]  # the features of a fold's training rows and of its validation rows


def search_sample(dataset: Dataset, seed: int) -> Dataset:
    """Return the dataset, or a stratified sample of it if it is too long to search."""
    if len(dataset) <= SEARCHED_ROWS:
        return dataset
    return dataset.take(hold_out(dataset.y, dataset.groups, 1 - SEARCHED_ROWS / len(dataset), seed)[0])


@dataclass(frozen=True, eq=False)
class Fold:
    """Training and validation rows, with their positions in the dataset that is searched."""

    train: Dataset
    test: Dataset
    train_positions: Index
    test_positions: Index

    def split(self, X: Matrix) -> FoldMatrices:
        """Return this fold's two parts of the whole dataset's matrix."""
        return X[self.train_positions], X[self.test_positions]


@dataclass(frozen=True, eq=False)
class Outcome:
    """How a candidate did on each validated row, averaged over the repeats of the folds. Both are (rows,)."""

    losses: NDArray[np.float64]  # cross-entropy, times the row's weight
    right: NDArray[np.float64]  # the share of its predictions that were right

    @property
    def loss(self) -> float:
        """The weighted mean cross-entropy."""
        return float(self.losses.mean())


@dataclass(frozen=True, eq=False)
class Validation:
    """A dataset with its folds. Every candidate meets the same rows, so that their losses can be paired."""

    dataset: Dataset
    folds: tuple[Fold, ...]

    @classmethod
    def of(cls, dataset: Dataset, split: SplitSpec, repeats: int = 1, enough_rows: int = ENOUGH_ROWS) -> "Validation":
        """Fold the dataset, or a sample of a long one, `repeats` times. There are no folds if no row can validate."""
        dataset, folds = search_sample(dataset, split.seed), []
        for repeat in range(repeats):
            validated = 0
            for train, test in validation_positions(dataset, split, split.seed + repeat):
                # A class that the training rows lack can't tell candidates apart, and a message counts once.
                test = test[np.isin(dataset.y[test], dataset.y[train]) & ~dataset.is_repeated_message[test]]
                if len(test) and validated < enough_rows:
                    folds.append(Fold(dataset.take(train), dataset.take(test), train, test))
                    validated += len(test)
        return cls(dataset, tuple(folds))

    @property
    def rows(self) -> int:
        """The number of different rows that are validated."""
        return len(self._validated)

    def outcome(self, logits: Iterable[NDArray[np.float64]]) -> Outcome:
        """Return a candidate's outcome, given each fold's logits for its validation rows, (rows, classes)."""
        S, y, turns = (
            np.concatenate(list(logits)),
            self._validated.y[self._row_indices],
            np.bincount(self._row_indices),
        )
        losses, right = (
            np.bincount(self._row_indices, each) / turns for each in (cross_entropy(S, y), S.argmax(1) == y)
        )
        weights = self._validated.weights
        return Outcome(losses if weights is None else losses * weights, right)

    def l2_path(
        self, matrices: Sequence[FoldMatrices], l2s: Sequence[float], on_step: Callable[[int], object]
    ) -> Iterator[Outcome]:
        """Yield the outcome of each L2 penalty in turn, given each fold's matrices. Fits are made only on demand."""
        paths = [
            fit_path(
                X, fold.train.y, l2s, weights=fold.train.weights, classes=len(fold.train.classes),
                tolerance=TOLERANCE, on_step=on_step,
            )
            for fold, (X, _) in zip(self.folds, matrices, strict=True)
        ]  # fmt: skip
        for fits in zip(*paths, strict=True):
            yield self.outcome_of_fits(fits, matrices)

    def outcome_of_fits(self, fits: Sequence[Fit], matrices: Sequence[FoldMatrices]) -> Outcome:
        """Return the outcome of one fit for each fold."""
        return self.outcome(scores(fit.theta, X, np.float32) for fit, (_, X) in zip(fits, matrices, strict=True))

    def accuracy(self, outcome: Outcome) -> float:
        """Return an outcome's weighted accuracy."""
        return float(np.average(outcome.right, weights=self._validated.case_weights))

    def interval(self, outcome: Outcome) -> tuple[float, float]:
        """Return the 95% interval of an outcome's accuracy. Repeating the folds adds no rows, so it is no narrower."""
        return metrics.interval(outcome.right, self._validated.groups, self._validated.case_weights)

    @cached_property
    def _positions(self) -> Index:
        """The dataset positions of every fold's validation rows, one fold after another."""
        return np.concatenate([np.empty(0, np.intp), *(fold.test_positions for fold in self.folds)])

    @cached_property
    def _validated(self) -> Dataset:
        """The rows that some fold validates, each once."""
        return self.dataset.take(np.unique(self._positions))

    @cached_property
    def _row_indices(self) -> Index:
        """The index into `_validated` of each entry of `_positions`."""
        return np.unique(self._positions, return_inverse=True)[1]
