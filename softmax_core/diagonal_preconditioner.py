"""A diagonal approximation of the inverse Hessian, for sparse and mixed matrices.

For each class, the features are centred on their mean under its row curvatures. That separates the intercept from them
exactly, and removes the block's largest eigenvalue. What remains is taken to be diagonal. Dense columns, which are
often correlated, are first rotated to their principal axes. Gradients and steps are centred, so X stays sparse.
"""

import numpy as np

from softmax_core.curvature import HIDDEN_SHARE, column_scales, row_curvatures
from softmax_core.line_search import Line
from softmax_core.logits import label_positions, losses_and_errors, scores, softmax
from softmax_core.matrices import MixedMatrix, as_mixed
from softmax_core.objective import FLATTEST, Objective
from softmax_core.products import MANY_CLASSES, MixedProducts, SparseProducts, column_moments
from softmax_core.quasi_newton import InverseHessian

CAUTION, TWO_CLASS_CAUTION = 0.5, 0.15  # for `row_curvatures`
DIAGONAL_SHARE = 0.5  # words come together, so most directions curve less than the diagonal says, and a few far more
ROUNDING_MARGIN = 8  # times the machine epsilon: the relative error of a variance found from a mean square
MOST_ROTATED_COLUMNS = 1000  # finding the principal axes of more takes longer than the fit
ROTATED_NUMBERS = 2**23  # the most that are kept of the rotated rows; the other rows are skipped evenly
START_LOGITS = 2**12  # about how many judge the length of the first step
START_LENGTHS = (1e-4, 1e2)  # the limits of that length


class DiagonalPreconditioner:
    """Builds diagonal inverse Hessians of a sparse or mixed objective, for any theta and penalty.

    `mean_squares` (n,) are those of the features.
    """

    def __init__(self, objective: Objective, mean_squares: np.ndarray) -> None:
        self.objective, X = objective, as_mixed(objective.X)
        parts = (block.X.sparse if isinstance(block.X, MixedProducts) else block.X for block in objective.row_blocks)
        self.cells = [part for part in parts if isinstance(part, SparseProducts)]
        self.squared_cells = [cells.squared() for cells in self.cells]
        self.dense = _RotatedColumns(X, objective) if X.dense.size else None
        self.least_variance = (1e-12 * mean_squares + (mean_squares == 0)).astype(objective.precision)
        typical_square = mean_squares[X.sparse_columns].sum() / max(len(X.sparse_columns), 1)
        self.flattest = float(FLATTEST * typical_square + np.finfo(float).tiny)

    def start(self, l2: float) -> np.ndarray:
        """A first theta: the classes' shares, and one preconditioned step. For two classes it is their difference."""
        objective = self.objective.with_l2(l2)
        theta = objective.intercepts_only()
        intercepts = theta[:, :1].copy()
        theta = theta[1:] - theta[:1] if len(theta) == 2 else theta
        errors = [softmax(intercepts, 0) * block.weights for block in objective.row_blocks]
        for part, block in zip(errors, objective.row_blocks, strict=True):
            part.ravel()[block.true_positions] -= block.weights
        step = self._inverse(errors, l2)(objective.gradient_from_errors(theta, errors))
        step *= -_best_length(objective, intercepts, step)
        step[:, 0] += theta[:, 0]
        return step

    def inverse(self, line: Line) -> InverseHessian:
        """The approximate inverse Hessian at the line's theta."""
        return self._inverse(line.errors(), line.objective.l2)

    def gap_floor(self, gradient: np.ndarray, l2: float) -> float:
        """A floor for the gap estimate, from the sparse columns, where the penalty may be the only curvature."""
        squares = np.einsum("jf,jf->f", gradient[:, 1:], gradient[:, 1:])
        if self.dense:
            squares[self.dense.columns] = 0
        return HIDDEN_SHARE * float(squares.sum()) / (l2 + self.flattest)

    def _inverse(self, errors: list[np.ndarray], l2: float) -> InverseHessian:
        """The approximate inverse Hessian where each block of rows has these errors."""
        k, blocks, dense = self.objective.classes, self.objective.row_blocks, self.dense
        caution = CAUTION if k > 2 else TWO_CLASS_CAUTION
        curvatures = [row_curvatures(part, block.weights, caution) for part, block in zip(errors, blocks, strict=True)]
        totals = np.sum([np.add.reduce(part, 1, keepdims=True) for part in curvatures], axis=0)
        means, diagonal = _weighted_sums(self.cells, curvatures), _weighted_sums(self.squared_cells, curvatures)
        means /= totals
        diagonal /= totals
        diagonal -= (1 - ROUNDING_MARGIN * np.finfo(means.dtype).eps) * np.square(means)
        diagonal += self.least_variance
        diagonal *= DIAGONAL_SHARE * totals
        diagonal += l2
        if dense:
            means[:, dense.columns], dense_diagonal = dense.moments(curvatures, totals, l2)

        def step_for(gradient: np.ndarray) -> np.ndarray:
            step = np.empty_like(gradient)
            weights = np.multiply(means, -gradient[:, :1], out=step[:, 1:])
            weights += gradient[:, 1:]
            if dense:
                dense_weights = (weights[:, dense.columns] @ dense.basis / dense_diagonal) @ dense.basis.T
            weights /= diagonal
            if dense:
                weights[:, dense.columns] = dense_weights
            step[:, 0] = gradient[:, 0] / totals[:, 0] - np.einsum("jf,jf->j", weights, means)
            if k > 2:  # the optimum sums to zero over the classes, so every step does too
                step -= np.full(k, 1 / k, step.dtype) @ step
            return step

        return step_for


class _RotatedColumns:
    """A mixed matrix's d dense columns, standardised and rotated to their principal axes."""

    def __init__(self, X: MixedMatrix, objective: Objective) -> None:
        precision, self.columns, self.stride = objective.precision, X.dense_columns, 1 + X.dense.size // ROTATED_NUMBERS
        mean, variance = column_moments(X.dense, objective.normalised_weights.astype(precision))
        self.mean, self.scale = mean.astype(precision), column_scales(variance, objective.l2).astype(precision)
        self.rotated, self.axes = (X.dense[:: self.stride] - self.mean) * self.scale, np.eye(len(mean), dtype=precision)
        if len(mean) <= MOST_ROTATED_COLUMNS:
            self.axes = np.linalg.eigh(self.rotated.T @ self.rotated).eigenvectors
            self.rotated = self.rotated @ self.axes
        self.basis = self.axes * self.scale[:, None]

    def moments(self, curvatures: list[np.ndarray], totals: np.ndarray, l2: float) -> tuple[np.ndarray, np.ndarray]:
        """For each class, the columns' means and the curvature along each axis, (k, d) each."""
        weights = np.concatenate(curvatures, axis=1)[:, :: self.stride] + np.finfo(totals.dtype).tiny ** 0.5
        weights /= np.add.reduce(weights, 1, keepdims=True)
        means, squares = weights @ self.rotated, weights @ np.square(self.rotated)
        variances = np.maximum(squares - means**2, 1e-6 * squares) + 1e-10  # margins for rounding error
        penalty = l2 * np.add.reduce(np.square(self.basis))
        return self.mean + means @ self.axes.T / self.scale, totals * variances + penalty


def _weighted_sums(blocks: list[SparseProducts], weights: list[np.ndarray]) -> np.ndarray:
    """Each class's weights (k, b) times the rows, summed over the blocks: (k, n), laid out as theta is."""
    total = blocks[0].backward(weights[0])
    for block, more in zip(blocks[1:], weights[1:], strict=True):
        total += block.backward(more)
    return total if len(total) >= MANY_CLASSES else np.ascontiguousarray(total)


def _best_length(objective: Objective, intercepts: np.ndarray, step: np.ndarray) -> float:
    """The t that minimises the loss of intercepts (k, 1) − t × step on a sample of the rows, to within 20%."""
    k, rows = objective.classes, np.flatnonzero(objective.normalised_weights)
    rows = rows[:: 1 + len(rows) // max(START_LOGITS // k, 4 * k)]
    weights = objective.normalised_weights[rows] / objective.normalised_weights[rows].sum()
    changes = np.zeros((k, len(rows)), objective.precision)
    changes[-len(step) :] = scores(step, objective.X[rows], objective.precision).T
    true_positions, penalty = label_positions(objective.y[rows]), objective.penalty(step)

    def loss(length: float) -> float:
        return weights.dot(losses_and_errors(intercepts - length * changes, true_positions)[0]) + length**2 * penalty

    length, least = 1.0, loss(1.0)
    for factor in (0.5, 2.0, 0.5**0.5, 2**0.5):
        while START_LENGTHS[0] < length < START_LENGTHS[1] and (tried := loss(length * factor)) < least:
            length, least = length * factor, tried
    return length
