"""All that the solvers ask of a matrix, each in the way that is fastest for its kind.

    forward(W)  = W Xᵀ      weights (k, n) to logits (k, m)
    backward(R) = R X       errors (k, m) to gradients (k, n)

Classes run along the first axis, so that sums over the classes run along whole arrays.
"""

from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np

from softmax_core.matrices import Matrix, MixedMatrix, SparseMatrix, blocks, with_dtype, with_values

Precision: TypeAlias = type[np.floating]

FEW_VECTORS = 3  # BLAS multiplies this few one at a time faster than as a matrix, which it would first repack
MANY_CLASSES = 16  # from here on, NumPy's loops along the classes are long enough to be fast
CACHED_NUMBERS = 2**21  # comfortably within the last-level CPU cache
TILE = 2**15  # numbers that are transposed at a time, so that both copies stay in the cache


class DenseProducts:
    """Products with an array."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X

    def converted(self, precision: Precision) -> "DenseProducts":
        """These products with X cast to that precision. Callers do so block by block, to avoid a full copy."""
        return self if self.X.dtype == precision else DenseProducts(self.X.astype(precision))

    def forward(self, weights: np.ndarray) -> np.ndarray:
        """Weights (k, n) times the rows, as (k, m)."""
        if 1 < len(weights) <= FEW_VECTORS:
            return (self.X @ weights[:, :, None])[:, :, 0]
        if self.X.shape[1] > 4 * len(weights):  # BLAS prefers the long side first
            return (self.X @ weights.T).T
        return weights @ self.X.T

    def backward(self, errors: np.ndarray) -> np.ndarray:
        """The rows summed with each class's errors (k, m) as their weights, as (k, n)."""
        if 1 < len(errors) <= FEW_VECTORS:
            return (errors[:, None] @ self.X)[:, 0]
        if self.X.dtype == np.float64 and self.X.shape[1] > 4 * len(errors):  # a quarter faster, in float64 only
            return (self.X.T @ errors.T).T
        return errors @ self.X


class SparseProducts:
    """Products with a CSR matrix. With `repeated`, a CSC copy is kept to speed up later products."""

    def __init__(self, X: SparseMatrix, repeated: bool) -> None:
        self.X, self.repeated = X, repeated

    def converted(self, precision: Precision) -> Self:
        """Return self, since `products` has already converted the sparse values to this precision."""
        return self

    def forward(self, weights: np.ndarray) -> np.ndarray:
        """Weights (k, n) times the rows, as (k, m)."""
        X, (m, n) = self.X, self.X.shape
        if X.nnz < n / 2:  # a few rows need only their own words' weights, and not a copy of them all
            compact = type(X)((X.data, np.arange(X.nnz, dtype=X.indptr.dtype), X.indptr), shape=(m, X.nnz))
            return (compact @ weights.T[X.indices].astype(X.dtype, copy=False)).T
        if self.repeated and len(weights) > 1 and m * len(weights) < CACHED_NUMBERS:
            X = self._csc  # CSC is faster: in CSR, consecutive additions write to the same output row
        return (X @ contiguous(weights.T).astype(X.dtype, copy=False)).T

    def backward(self, errors: np.ndarray) -> np.ndarray:
        """The rows summed with each class's errors (k, m) as their weights, as (k, n)."""
        return (self._transposed @ contiguous(errors.T)).T

    def squared(self) -> "SparseProducts":
        """Products with the square of each cell."""
        return SparseProducts(with_values(self.X, np.square(self.X.data)), self.repeated)

    @cached_property
    def _csc(self) -> SparseMatrix:
        return self.X.tocsc()

    @cached_property
    def _transposed(self) -> SparseMatrix:
        return self.X.T


class MixedProducts:
    """Products with a MixedMatrix. Its sparse part is widened with empty columns, so that no weights are moved."""

    def __init__(self, X: MixedMatrix, repeated: bool) -> None:
        columns = X.sparse_columns.astype(X.sparse.indices.dtype)[X.sparse.indices]
        widened = type(X.sparse)((X.sparse.data, columns, X.sparse.indptr), shape=X.shape)
        self.dense, self.sparse = DenseProducts(X.dense), SparseProducts(widened, repeated)
        self.dense_columns = X.dense_columns

    def converted(self, precision: Precision) -> Self:
        """Return self, since `products` has already converted both parts to this precision."""
        return self

    def forward(self, weights: np.ndarray) -> np.ndarray:
        """Weights (k, n) times the rows, as (k, m)."""
        logits = self.sparse.forward(weights)
        logits += (self.dense.X @ weights.T[self.dense_columns].astype(logits.dtype, copy=False)).T
        return logits

    def backward(self, errors: np.ndarray) -> np.ndarray:
        """The rows summed with each class's errors (k, m) as their weights, as (k, n)."""
        gradients = self.sparse.backward(errors)
        gradients[:, self.dense_columns] = self.dense.backward(errors)
        return gradients


Products: TypeAlias = DenseProducts | SparseProducts | MixedProducts


def products(X: Matrix, precision: Precision, repeated: bool = False) -> Products:
    """The products of an array, a CSR matrix or a MixedMatrix. Call `converted(precision)` on it before each use."""
    if isinstance(X, np.ndarray):
        return DenseProducts(X)
    X = with_dtype(X, precision)
    return MixedProducts(X, repeated) if isinstance(X, MixedMatrix) else SparseProducts(X, repeated)


def row_blocks(X: Matrix, classes: int) -> list[tuple[slice, Matrix]]:
    """X cut into blocks of rows, each with its slice, so that no temporary array grows with the rows."""
    m, n = X.shape
    if isinstance(X, np.ndarray):
        slices = blocks(m, n + 2 * classes)
    else:  # each block's gradient is as large as the weights, so it needs as many rows as there are columns
        size = max(n, CACHED_NUMBERS // classes)
        slices = [slice(first, first + size) for first in range(0, m, size)]
    return [(rows, X if len(slices) == 1 else X[rows]) for rows in slices]


def memory_order(X: Matrix, classes: int) -> Literal["C", "F"]:
    """The fastest memory order for (k, n) weights: F for sparse X with many classes, and otherwise C."""
    return "C" if isinstance(X, np.ndarray) or classes < MANY_CLASSES else "F"


def contiguous(array: np.ndarray) -> np.ndarray:
    """A 2-D array in C order. For a long transposed one, this is several times faster than `ascontiguousarray`."""
    rows, columns = array.shape
    if array.flags.c_contiguous or array.size < TILE / 8:
        return np.ascontiguousarray(array)
    result = np.empty(array.shape, array.dtype)
    if columns < MANY_CLASSES / 2:
        for column in range(columns):
            result[:, column] = array[:, column]
    else:
        size = max(TILE // rows, 4 * MANY_CLASSES)
        for first in range(0, columns, size):
            result[:, first : first + size] = array[:, first : first + size]
    return result


def column_moments(X: Matrix, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's weighted mean and variance, (n,) float64. The weights (m,) sum to 1, and set the precision."""
    mean, square = np.zeros((2, X.shape[1]))
    if isinstance(X, MixedMatrix):
        for columns, part in ((X.dense_columns, X.dense), (X.sparse_columns, X.sparse)):
            mean[columns], square[columns] = column_moments(part, weights)
        return mean, square
    if isinstance(X, np.ndarray):
        origin = X[weights.argmax()].astype(weights.dtype)  # subtracting one of the rows avoids cancellation
        for rows in blocks(*X.shape):
            block = X[rows] - origin
            mean += weights[rows] @ block
            square += weights[rows] @ np.square(block, out=block)
        return origin + mean, np.maximum(square - mean**2, 0)
    cells = SparseProducts(with_dtype(X, float), repeated=False)
    (mean,), (square,) = cells.backward(weights[None]), cells.squared().backward(weights[None])
    return mean, np.maximum(square - mean**2, 0)
