"""Checks of what callers pass in. Input that can't be used raises a ValueError that names the cause."""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from softmax_core.matrices import Matrix, MixedMatrix, as_matrix, with_dtype

ColumnNames = tuple[Hashable, ...] | None


class TrainingRows(NamedTuple):
    """The checked input of a fit."""

    X: Matrix  # (m, n), as given
    X32: Matrix  # the same in at most four bytes a number
    y: np.ndarray  # (m,)
    weights: np.ndarray | None  # (m,)
    classes: int
    mean_squares: np.ndarray  # (n,): each column's mean square
    column_names: ColumnNames


def column_names(X: Any) -> ColumnNames:
    """The names of a DataFrame's columns, or None for any other matrix."""
    return tuple(X.columns) if hasattr(X, "columns") and hasattr(X, "dtypes") else None


def check_matrix(X: Any) -> Matrix:
    """X as a 2-D array, CSR matrix or MixedMatrix of real numbers."""
    X = as_matrix(X)
    if X.dtype == object:  # as from a DataFrame that holds both booleans and floats
        try:
            X = X.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"X must be a matrix of numbers, with none missing: {error}.") from error
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise ValueError(f"X must be a matrix of numbers, not {X.dtype} of shape {X.shape}.")
    return X


def check_training_rows(X: Any, y: Any, weights: Any, classes: int | None) -> TrainingRows:
    """Check features (m, n), class indices (m,), optional row weights (m,) and the optional number of classes."""
    names, X, y = column_names(X), check_matrix(X), np.asarray(y)
    m = X.shape[0]
    if not m:
        raise ValueError("X must have at least one row.")
    if y.shape != (m,):
        raise ValueError(f"y must hold one label for each of the {m:,} rows of X, but has the shape {y.shape}.")
    if y.dtype.kind not in "biuf" or not 0 <= y.min() <= y.max() < math.inf or (y.dtype.kind == "f" and (y % 1).any()):
        raise ValueError("y must hold class numbers 0, 1, 2, … np.unique(y, return_inverse=True) numbers other labels.")
    greatest = int(y.max())
    if classes is None and greatest > m + 100:  # such as postcodes, which would ask for millions of empty classes
        raise ValueError(f"y must number the classes 0, 1, 2, …, but holds {greatest} among {m:,} rows.")
    classes = greatest + 1 if classes is None else classes
    if classes < 2 or greatest >= classes:
        raise ValueError(f"There must be at least two classes, and every label must be below their number, {classes}.")
    if weights is not None:
        weights = np.asarray(weights, float)
        if weights.shape != y.shape or not (weights.min() >= 0 and 0 < weights.sum() < math.inf):
            raise ValueError("weights must hold one finite number for each row, none negative and not all zero.")
    with np.errstate(all="ignore"):
        X32 = X if isinstance(X, np.ndarray) and X.itemsize <= 4 else with_dtype(X, np.float32)
        squares = _sums_of_squares(X32, np.float32)
        if not squares.sum() < math.inf:
            squares = _sums_of_squares(X, np.float64)
            if not (finite := np.isfinite(squares)).all():
                raise ValueError(f"Column {finite.argmin()} of X holds NaN, infinity or a number over 1e150.")
    return TrainingRows(X, X32, y.astype(np.intp, copy=False), weights, classes, squares.astype(float) / m, names)


def check_penalty(name: str, value: float) -> None:
    """A penalty must be finite and not negative."""
    if not 0 <= value < math.inf:
        raise ValueError(f"{name} must be a finite number, zero or more, but is {value}.")


def check_start(start: Any, data: TrainingRows) -> np.ndarray:
    """A theta (k, n+1) to start from, shifted so that it sums to zero over the classes."""
    shape = (data.classes, data.X.shape[1] + 1)
    if np.shape(start) != shape or not np.isfinite(start).all():
        raise ValueError(f"start must hold finite numbers in the shape {shape}, with the intercepts in column 0.")
    return start - np.mean(start, 0)


def check_groups(groups: Any, factors: Any, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's group (n,), renumbered with no gaps, and each of those groups' penalty factor."""
    groups = np.arange(features) if groups is None else np.asarray(groups)
    if groups.shape != (features,) or groups.dtype.kind not in "iu" or groups.min(initial=0) < 0:
        raise ValueError(f"groups must hold a whole number, zero or more, for each of the {features:,} columns of X.")
    used, numbers = np.unique(groups, return_inverse=True)
    if factors is None:
        return numbers, np.ones(len(used))
    factors = np.asarray(factors, float)
    if factors.ndim != 1 or len(factors) <= used.max(initial=-1):
        raise ValueError(f"penalty_factors must hold a number for each group, from 0 to {used.max(initial=0)}.")
    if not ((factors[used] > 0) & (factors[used] < math.inf)).all():
        raise ValueError("penalty_factors must be finite and above zero.")
    return numbers, factors[used]


def check_rows_to_predict(X: Any, features: int, trained_names: ColumnNames) -> Matrix:
    """X as a matrix with the training rows' width, and with their column names in their order if both have names."""
    names, X = column_names(X), check_matrix(X)
    if X.shape[1] != features:
        raise ValueError(f"X must have the shape (rows, {features}), as in training, but has {X.shape}.")
    if names is not None and trained_names is not None and names != trained_names:
        place = next(place for place in range(features) if names[place] != trained_names[place])
        raise ValueError(
            f"X must have the columns of training, in the same order. "
            f"Column {place} was {trained_names[place]!r}, but is {names[place]!r}."
        )
    return X


def _sums_of_squares(X: Matrix, precision: type[np.floating]) -> np.ndarray:
    """Each column's sum of squares, (n,). It is not finite if the column holds NaN or infinity, or overflows."""
    if isinstance(X, np.ndarray):
        return np.einsum("ij,ij->j", X, X, dtype=precision, casting="unsafe")
    if isinstance(X, MixedMatrix):
        squares = np.empty(X.shape[1])
        squares[X.dense_columns] = _sums_of_squares(X.dense, precision)
        squares[X.sparse_columns] = _sums_of_squares(X.sparse, precision)
        return squares
    squared = type(X)((np.square(X.data, dtype=precision), X.indices, X.indptr), shape=X.shape)
    return squared.T @ np.ones(X.shape[0], precision)
