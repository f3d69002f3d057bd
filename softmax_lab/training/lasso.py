"""Choosing columns with the grouped lasso. All the features of a column enter the model together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_core import Fit, Matrix, largest_l1, lasso_path
from softmax_core.products import column_moments
from softmax_lab.features.encoder import Encoder
from softmax_lab.training.dataset import Dataset, Index

Norms = NDArray[np.float64]  # (columns,) the size of each column's weights in one fit; zero for a column left out

L1_RATIO = 0.8  # between one penalty of a path and the next
L1_STEPS = 31  # which takes the path down to a thousandth of the largest useful penalty
TOLERANCE = 1e-3
# The first columns to enter a path include lucky ones. Once this many times the wanted number are in, the lucky ones
# have stayed small and the real ones have grown, so their sizes rank them better than their order of entry.
RANKING_DEPTH = 3


@dataclass(frozen=True, eq=False)
class ColumnGroups:
    """Which features belong to which column, and each column's lasso penalty factor."""

    names: tuple[str, ...]
    owners: Index  # (features,) indices into `names`
    penalty_factors: NDArray[np.float64]  # (columns,)

    @classmethod
    def of(cls, encoder: Encoder, X: Matrix) -> "ColumnGroups":
        """Group the features of an encoder that has no products. X is its matrix of the training rows.

        A column's penalty factor is the root of its features' total variance. A column that says nothing about the
        class is then as likely to enter whether it has one feature or hundreds.
        """
        names, (with_features, owners) = list(encoder.slices), np.unique(encoder.owners, return_inverse=True)
        spreads = np.sqrt(np.bincount(owners, column_moments(X, np.full(X.shape[0], 1 / X.shape[0]))[1]))
        return cls(tuple(names[column] for column in with_features), owners, np.where(spreads > 1e-6, spreads, 1.0))

    def penalties(self, X: Matrix, dataset: Dataset) -> NDArray[np.float64]:
        """Return a path's falling penalties, from just below the one that leaves every column out."""
        largest = largest_l1(X, dataset.y, **self._solver_options(dataset))
        return max(largest, 1e-12) * L1_RATIO ** np.arange(1, L1_STEPS + 1)

    def path(
        self, X: Matrix, dataset: Dataset, l1s: Iterable[float], on_step: Callable[[int], object]
    ) -> Iterator[Fit]:
        """Yield the lasso's fit to the dataset, whose matrix is X, for each penalty in turn."""
        return lasso_path(X, dataset.y, l1s, tolerance=TOLERANCE, on_step=on_step, **self._solver_options(dataset))

    def norms(self, fit: Fit) -> Norms:
        """Return the size of each column's weights in a fit, in logits for a typical change of the column."""
        squares = np.bincount(self.owners, np.einsum("kn,kn->n", fit.weights, fit.weights), len(self.names))
        return np.sqrt(squares) * self.penalty_factors

    def choose(self, X: Matrix, dataset: Dataset, count: int, on_step: Callable[[int], object]) -> Index:
        """Follow the lasso's path on the dataset, and return the indices of its top `count` columns."""
        path = self.path(X, dataset, self.penalties(X, dataset), on_step)
        return top_columns(map(self.norms, path), count)

    def named(self, columns: Index) -> tuple[str, ...]:
        """Return the names of the columns at these indices, in the table's order."""
        return tuple(self.names[column] for column in np.sort(columns))

    def features(self, columns: Sequence[int] | Index) -> Index:
        """Return the indices of the features of the columns at these indices."""
        return np.flatnonzero(np.isin(self.owners, columns))

    def _solver_options(self, dataset: Dataset) -> dict:
        """Return the keywords that tell the core's lasso about the groups, row weights and classes."""
        groups = {"groups": self.owners, "penalty_factors": self.penalty_factors}
        return groups | {"weights": dataset.weights, "classes": len(dataset.classes)}


def top_columns(path: Iterable[Norms], count: int) -> Index:
    """Return the indices of the `count` largest columns, largest first, at the point of a path that ranks them.

    The path is read no further than that point. There are fewer if fewer ever enter, but always one.
    """
    for norms in path:
        if is_deep_enough(norms, count):
            break
    return np.argsort(-norms, kind="stable")[: max(1, min(count, np.count_nonzero(norms)))]


def is_deep_enough(norms: Norms, count: int) -> bool:
    """Whether the nonzero columns number RANKING_DEPTH times `count`, or are halfway from `count` to all columns."""
    return bool(np.count_nonzero(norms) >= min(RANKING_DEPTH * count, (count + len(norms)) / 2))
