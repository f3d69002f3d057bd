"""The three kinds of feature matrix: a NumPy array, a SciPy sparse matrix, and the two side by side.

SciPy is never imported. A sparse matrix is known by its `tocsr` method, and makes others of its own class.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

SparseMatrix: TypeAlias = Any  # a SciPy sparse matrix or array
Matrix: TypeAlias = Any  # an array, a SparseMatrix or a MixedMatrix

BLOCK = 2**19  # numbers in a block of rows: it stays in the cache between the forward and the backward product
FEWEST_BLOCK_ROWS = 128  # below this, BLAS spends its time on the weights and not on the rows


@dataclass(frozen=True, eq=False)
class MixedMatrix:
    """An (m, n) matrix with some columns held densely and the others as CSR. `hstack` makes one."""

    dense: np.ndarray
    sparse: SparseMatrix
    dense_columns: np.ndarray  # where the columns of `dense` stand among all n
    sparse_columns: np.ndarray

    ndim = 2
    __array_ufunc__ = None  # so that NumPy leaves `array @ mixed` to __rmatmul__

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.dense), len(self.dense_columns) + len(self.sparse_columns)

    @property
    def dtype(self) -> np.dtype:
        return np.result_type(self.dense.dtype, self.sparse.dtype)

    @property
    def nbytes(self) -> int:
        return self.dense.nbytes + self.sparse.data.nbytes + self.sparse.indices.nbytes + self.sparse.indptr.nbytes

    def __getitem__(self, key: Any) -> "MixedMatrix":
        """`X[rows]` or `X[rows, columns]`, each a slice, an array of numbers or a mask."""
        rows, columns = key if isinstance(key, tuple) else (key, None)
        everything = isinstance(rows, slice) and rows == slice(None)
        dense, sparse = (self.dense, self.sparse) if everything else (self.dense[rows], self.sparse[rows])
        if columns is None:
            return MixedMatrix(dense, sparse, self.dense_columns, self.sparse_columns)
        stored = np.argsort(np.concatenate([self.dense_columns, self.sparse_columns]))[columns]
        in_dense = stored < dense.shape[1]
        dense, sparse = dense[:, stored[in_dense]], sparse[:, stored[~in_dense] - dense.shape[1]]
        return MixedMatrix(dense, sparse, np.flatnonzero(in_dense), np.flatnonzero(~in_dense))

    def __matmul__(self, right: np.ndarray) -> np.ndarray:
        return self.dense @ right[self.dense_columns] + self.sparse @ right[self.sparse_columns]

    def __rmatmul__(self, left: np.ndarray) -> np.ndarray:
        return self._in_order(left @ self.dense, left @ self.sparse)

    def astype(self, dtype: DTypeLike, copy: bool = True) -> "MixedMatrix":
        """The same matrix with both parts in that type."""
        sparse = with_values(self.sparse, self.sparse.data.astype(dtype, copy=copy))
        return MixedMatrix(self.dense.astype(dtype, copy=copy), sparse, self.dense_columns, self.sparse_columns)

    def toarray(self) -> np.ndarray:
        """Every cell, as an (m, n) array."""
        return self._in_order(self.dense, self.sparse.toarray())

    def _in_order(self, of_dense: np.ndarray, of_sparse: np.ndarray) -> np.ndarray:
        """Join values for the dense columns and for the sparse ones along the last axis, each in its column's place."""
        joined = np.empty((*of_dense.shape[:-1], self.shape[1]), np.result_type(of_dense, of_sparse))
        joined[..., self.dense_columns], joined[..., self.sparse_columns] = of_dense, of_sparse
        return joined


def as_matrix(X: Any) -> Matrix:
    """X as an array, a CSR matrix or a MixedMatrix. It is copied only if it is none of these."""
    if isinstance(X, np.ndarray) or not (isinstance(X, MixedMatrix) or hasattr(X, "tocsr")):
        return np.asarray(X)
    return X if isinstance(X, MixedMatrix) else X.tocsr()


def as_mixed(X: Matrix) -> MixedMatrix:
    """A CSR matrix as a MixedMatrix with no dense columns. A MixedMatrix is returned as it is."""
    if isinstance(X, MixedMatrix):
        return X
    return MixedMatrix(np.empty((X.shape[0], 0), X.dtype), X, np.arange(0), np.arange(X.shape[1]))


def to_dense(X: Matrix) -> np.ndarray:
    """Every cell of X as an array. It is meant for a few rows or a few columns."""
    return X if isinstance(X, np.ndarray) else X.toarray()


def stored_numbers(X: Matrix) -> int:
    """How many cells X holds in memory: all of a dense part, and the non-zeros of a sparse one."""
    return X.dense.size + X.sparse.nnz if isinstance(X, MixedMatrix) else X.size


def with_dtype(X: Matrix, dtype: DTypeLike) -> Matrix:
    """X in that type, copied only if it has another. SciPy's own `astype` would first sort X in place."""
    if isinstance(X, np.ndarray | MixedMatrix):
        return X.astype(dtype, copy=False)
    return X if X.dtype == dtype else with_values(X, X.data.astype(dtype))


def with_values(X: SparseMatrix, values: np.ndarray) -> SparseMatrix:
    """A CSR or CSC matrix with X's pattern of non-zeros, and these values in their places."""
    return type(X)((values, X.indices, X.indptr), shape=X.shape)


def blocks(rows: int, width: int) -> list[slice]:
    """Consecutive slices that cover `rows` rows of `width` numbers, each of about BLOCK numbers."""
    size = max(FEWEST_BLOCK_ROWS, BLOCK // max(width, 1))
    return [slice(first, first + size) for first in range(0, rows, size)]


def hstack(parts: Sequence[Matrix]) -> Matrix:
    """Matrices of m rows side by side: an array if all are dense, CSR if all are sparse, or else a MixedMatrix."""
    dense, sparse, dense_columns, sparse_columns, width = [], [], [], [], 0
    for part in map(as_matrix, parts):
        if isinstance(part, np.ndarray):
            dense.append(part)
            dense_columns.append(width + np.arange(part.shape[1]))
        else:
            part = as_mixed(part)
            sparse.append(part.sparse)
            sparse_columns.append(width + part.sparse_columns)
            if part.dense_columns.size:
                dense.append(part.dense)
                dense_columns.append(width + part.dense_columns)
        width += part.shape[1]
    if not sparse:
        return np.hstack(dense)
    joined, places = _hstack_sparse(sparse), np.concatenate(sparse_columns)
    if len(places) == width and (np.diff(places) > 0).all():
        return joined
    dense_part = np.hstack(dense) if dense else np.empty((joined.shape[0], 0), joined.dtype)
    return MixedMatrix(dense_part, joined, np.concatenate([np.arange(0), *dense_columns]), places)


def _hstack_sparse(parts: Sequence[SparseMatrix]) -> SparseMatrix:
    """CSR matrices side by side, as one of the first one's class."""
    if len(parts) == 1:
        return parts[0]
    count, shape = sum(part.nnz for part in parts), (parts[0].shape[0], sum(part.shape[1] for part in parts))
    index_type: Any = np.int32 if max(count, shape[1]) < 2**31 else np.int64
    row_starts = np.array([part.indptr for part in parts], index_type).sum(axis=0, dtype=index_type)
    values, columns = np.empty(count, np.result_type(*(part.dtype for part in parts))), np.empty(count, index_type)
    next_free, first_column = row_starts[:-1].copy(), 0
    for part in parts:
        lengths = np.diff(part.indptr)
        places = np.repeat(next_free - part.indptr[:-1], lengths) + np.arange(part.nnz, dtype=index_type)
        values[places], columns[places] = part.data[: part.nnz], part.indices[: part.nnz] + first_column
        next_free += lengths
        first_column += part.shape[1]
    return type(parts[0])((values, columns, row_starts), shape=shape)
