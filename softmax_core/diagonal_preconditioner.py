"""A diagonal approximation of the inverse Hessian, for sparse and mixed matrices.

Class j's block of the Hessian is Σ_i c_ij x_i x_iᵀ + λĨ, with the row curvatures c_ij = w_i p_ij (1 − p_ij). Centring
the features on their mean under c_j separates the intercept from them exactly, and removes the largest eigenvalue. What
remains is taken to be diagonal. Dense columns, which are often correlated, are first turned to their principal axes.
The centring is applied to gradients and steps, never to X, so X stays sparse.
"""

import numpy as np

from softmax_core.logits import cross_entropy, scores
from softmax_core.matrices import MixedMatrix
from softmax_core.objective import FLATTEST, Objective
from softmax_core.products import MANY_CLASSES, MixedProducts, SparseProducts, column_moments
from softmax_core.quasi_newton import InverseHessian, row_curvatures

MOST_TURNED_COLUMNS = 1000  # finding the principal axes of more takes longer than the fit
TURNED_NUMBERS = 2**23  # the most that are kept of the turned rows; the rest are skipped evenly
PENALTY_SPREAD = 300  # a column with less variance than this many λ is held down by the penalty, whatever its axis
START_NUMBERS = 2**14  # about how many logits judge the length of the first step
HIDDEN_SHARE = 0.03  # of ‖∇J‖² / λ, which is twice the most that can be left; measured gaps stay below this share


class DiagonalPreconditioner:
    """What is learned about an objective's rows that serves every theta and every penalty."""

    def __init__(self, objective: Objective, mean_squares: np.ndarray) -> None:
        self.objective, X = objective, objective.X
        self.cells = [_sparse_part(block.X) for block in objective.row_blocks]
        self.squared_cells = [cells.squared() for cells in self.cells]
        self.dense = _TurnedColumns(X, objective) if isinstance(X, MixedMatrix) and X.dense.size else None
        sparse_squares = mean_squares if self.dense is None else mean_squares[X.sparse_columns]
        self.flattest = FLATTEST * sparse_squares.sum() / max(len(sparse_squares), 1) + 1e-300
        self.least_variance = (1e-12 * mean_squares + (mean_squares == 0)).astype(objective.precision)

    def start(self, l2: float) -> np.ndarray:
        """A first theta: the classes' shares, plus one preconditioned step of the length that suits a sample best."""
        objective = self.objective.with_l2(l2)
        theta, k = objective.intercepts_only(), objective.classes
        step = self.inverse(theta, l2, 0.0)(objective.gradient(theta))
        rows = np.flatnonzero(objective.normalised_weights)
        rows = rows[:: 1 + len(rows) // max(START_NUMBERS // k, 4 * k)]
        weights = objective.normalised_weights[rows] / objective.normalised_weights[rows].sum()
        change, penalty = scores(step, objective.X[rows], objective.precision), objective.penalty(step)

        def loss(length: float) -> float:
            return weights @ cross_entropy(theta[:, 0] - length * change, objective.y[rows]) + length**2 * penalty

        length, least = 1.0, loss(1.0)
        for factor in (0.5, 2.0, 0.5**0.5, 2**0.5):
            while 1e-4 < length < 1e2 and (tried := loss(length * factor)) < least:
                length, least = length * factor, tried
        return theta - length * step

    def inverse(self, theta: np.ndarray, l2: float, damping: float) -> InverseHessian:
        """The approximate inverse Hessian at theta (k, n+1). A diagonal is cautious enough to need no `damping`."""
        objective, k = self.objective, len(theta)
        curvatures = [
            row_curvatures(objective.block_probabilities(theta, X, rows), own) * weights
            for rows, X, own, weights in objective.row_blocks
        ]
        totals = np.sum([np.add.reduce(part, 1, keepdims=True) for part in curvatures], axis=0)
        means, variances = _summed(self.cells, curvatures), _summed(self.squared_cells, curvatures)
        means /= totals
        variances /= totals
        variances -= (1 - 8 * np.finfo(means.dtype).eps) * np.square(means)  # a margin for rounding error
        variances += self.least_variance
        variances *= totals
        variances += l2
        inverse_variances, dense = np.reciprocal(variances, out=variances), self.dense
        if dense:
            means[:, dense.columns], dense_inverse = dense.moments(np.concatenate(curvatures, 1), totals, l2)

        def step_for(gradient: np.ndarray) -> np.ndarray:
            gradient = gradient[: len(means)]
            step = np.empty_like(gradient)
            weights = np.multiply(means, -gradient[:, :1], out=step[:, 1:])
            weights += gradient[:, 1:]
            if dense:
                dense_weights = (weights[:, dense.columns] @ dense.basis * dense_inverse) @ dense.basis.T
            weights *= inverse_variances
            if dense:
                weights[:, dense.columns] = dense_weights
            step[:, 0] = gradient[:, 0] / totals[:, 0] - np.einsum("jf,jf->j", weights, means)
            if k == 2:
                return np.concatenate([step, -step])
            step -= np.full(k, 1 / k, step.dtype) @ step  # the optimum sums to zero over the classes
            return step

        return step_for

    def gap_floor(self, gradient: np.ndarray, l2: float) -> float:
        """Loss that the diagonal may hide, along directions in which only the penalty curves."""
        flat = gradient.ravel("K")
        squares = float(flat.dot(flat)) - float(np.square(gradient[:, 0]).sum())
        if self.dense:
            squares -= float(np.square(gradient[:, 1 + self.dense.columns]).sum())
        return HIDDEN_SHARE * squares / (l2 + self.flattest)


class _TurnedColumns:
    """A mixed matrix's dense columns, standardised and turned to their principal axes."""

    def __init__(self, X: MixedMatrix, objective: Objective) -> None:
        self.columns, self.stride = X.dense_columns, 1 + X.dense.size // TURNED_NUMBERS
        mean, variance = column_moments(X.dense, objective.normalised_weights.astype(objective.precision))
        spread = variance + PENALTY_SPREAD * objective.l2
        scale = np.where(spread > 0, spread, 1) ** -0.5
        self.mean, self.rows = mean.astype(objective.precision), X.dense[:: self.stride]
        standardised = (self.rows - self.mean) * scale.astype(objective.precision)
        axes = np.eye(len(scale))
        if len(scale) <= MOST_TURNED_COLUMNS:
            axes = np.linalg.eigh((standardised.T @ standardised).astype(float))[1]
            standardised = standardised @ axes.astype(objective.precision)
        self.turned, self.basis = standardised, (axes * scale[:, None]).astype(objective.precision)
        self.to_columns = (axes.T / scale).astype(objective.precision)  # the inverse of `basis`

    def moments(self, curvatures: np.ndarray, totals: np.ndarray, l2: float) -> tuple[np.ndarray, np.ndarray]:
        """For each class, the columns' means and the inverse curvature along each axis, (k, d) each."""
        shares = curvatures[:, :: self.stride] + np.finfo(curvatures.dtype).tiny ** 0.5
        shares /= np.add.reduce(shares, 1, keepdims=True)
        means, squares = shares @ self.turned, shares @ np.square(self.turned)
        variances = np.maximum(squares - means**2, 1e-6 * squares) + 1e-10  # a margin for rounding error
        penalty = l2 * np.add.reduce(np.square(self.basis))
        return self.mean + means @ self.to_columns, 1 / (totals * variances + penalty)


def _sparse_part(X: object) -> SparseProducts:
    """The products of the sparse columns, at the full width of the matrix."""
    cells = X.sparse if isinstance(X, MixedProducts) else X
    assert isinstance(cells, SparseProducts)
    return cells


def _summed(parts: list[SparseProducts], curvatures: list[np.ndarray]) -> np.ndarray:
    """Each class's curvatures times the rows, summed over the blocks, (k, n)."""
    total = parts[0].backward(curvatures[0])
    for part, more in zip(parts[1:], curvatures[1:], strict=True):
        total += part.backward(more)
    return total if len(total) >= MANY_CLASSES else np.ascontiguousarray(total)
