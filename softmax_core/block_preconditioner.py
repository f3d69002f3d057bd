"""A block-diagonal approximation of the inverse Hessian, for dense matrices: one block for each class.

The blocks are built from a sample of the rows, on standardised features. Where the features are too many, the blocks
cover their principal axes, and a diagonal stands in for all the other directions.
"""

import numpy as np

from softmax_core.block_plan import ROWS_FOR_EACH_RANK, plan, stratified_sample
from softmax_core.curvature import HIDDEN_SHARE, column_scales, row_curvatures
from softmax_core.line_search import Line
from softmax_core.linear_algebra import invert_lower, principal_axes, safe_cholesky
from softmax_core.objective import EMPTY_CLASS_SHARE, Objective
from softmax_core.products import column_moments
from softmax_core.quasi_newton import InverseHessian

CAUTION, TWO_CLASS_CAUTION = 0.2, 0.01  # for `row_curvatures`; the one block of two classes is exact, and needs less
OFF_AXIS_MARGIN = 2.5  # off the axes, a safe step follows the greatest variance, which is this much above the mean
START_SHRINKAGE = 0.8  # the share of the variance between classes that is taken out; all of it would be too sure
START_PENALTY = 8  # times k λ: the penalty on the scale of a covariance, since p (1 − p) averages about 1 / 8k
START_RIDGE = 1e-4  # keeps the start finite where a class has no variance
ROUNDING_MARGIN = 8  # times the machine epsilon: the relative error of a block's diagonal
GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples fill (0, 1) more evenly than random numbers do


class BlockPreconditioner:
    """Builds block-diagonal inverse Hessians for any theta and penalty, from one prepared sample of the rows.

    It costs about as much as `effort` passes over the rows. `mean_squares` (n,) are those of all the rows' features.
    """

    def __init__(self, objective: Objective, mean_squares: np.ndarray, effort: float) -> None:
        rank, sample_rows, self.draws = plan(objective, effort)
        self.effort, self.sample, precision = effort, stratified_sample(objective, sample_rows), objective.precision
        X, self.weights = self.sample.X, self.sample.normalised_weights.astype(precision)
        mean, variance = column_moments(X, self.weights)
        # A column that the sample barely sees, such as a rare level, would look flat and draw huge steps.
        unseen = mean_squares * ((mean_squares > 2 * (variance + mean**2)) + (variance == 0) / len(objective.y))
        spread = variance + unseen
        if len(X) <= rank < X.shape[1]:  # the axes span every row, and with one scale the penalty splits exactly too
            spread[:] = spread.mean()
        scale = column_scales(spread, objective.l2)
        self.mean, self.scale = mean.astype(precision), scale.astype(precision)
        self.axes: np.ndarray | None = None
        if rank == X.shape[1]:
            coordinates = X - self.mean
            coordinates *= self.scale
            self.penalty, self.unseen = np.diag(scale**2), np.diag(unseen * scale**2)
        else:
            few_rows = X[:: 1 + len(X) // (ROWS_FOR_EACH_RANK * rank)]
            self.axes = principal_axes((few_rows - self.mean) * self.scale, rank).astype(precision)
            basis = self.axes * self.scale[:, None]
            coordinates = X @ basis - self.mean @ basis
            self.penalty, self.unseen = basis.T @ basis, (basis.T * unseen.astype(precision)) @ basis
        self.Z = np.ones((len(X), 1 + coordinates.shape[1]), precision)  # the sample, in the blocks' coordinates
        self.Z[:, 1:] = coordinates
        self.squared_lengths = np.einsum("ij,ij->i", self.Z, self.Z)
        uniform = np.arange(0.5, len(X)) * GOLDEN_RATIO
        self.draw_thresholds = (uniform - np.floor(uniform)).astype(precision) / self.squared_lengths
        if self.axes is not None:
            on_axes = (self.weights @ self.squared_lengths - 1) / (variance @ scale**2 + np.finfo(float).tiny)
            off_axes = OFF_AXIS_MARGIN * max(1 - on_axes, 1e-10) * variance + unseen
            self.off_axis_variance = (off_axes * scale**2 + 1e-12).astype(precision)

    def start(self, l2: float) -> np.ndarray:
        """A first theta, from linear discriminant analysis of the sample. For two classes it is their difference."""
        k, Z = self.sample.classes, self.Z
        Y = (self.sample.y == np.arange(k)[:, None]) * self.weights
        priors = np.maximum(Y.sum(1, dtype=float), EMPTY_CLASS_SHARE)
        means, weighted = (Y @ Z)[:, 1:] / priors[:, None], Z * np.sqrt(self.weights)[:, None]
        within = (weighted.T @ weighted)[1:, 1:] - START_SHRINKAGE * (means.T * priors) @ means
        penalty = START_PENALTY * k * (2 * l2 if k == 2 else l2) * self.penalty
        slopes = np.linalg.solve(within + penalty + self.unseen + START_RIDGE * np.eye(len(within)), means.T).T
        theta = np.column_stack([np.log(priors) - np.vecdot(slopes, means) / 2, slopes]).astype(Z.dtype)
        theta = theta[1:] - theta[:1] if k == 2 else theta
        return self._step_for_features(theta, np.zeros((len(theta), len(self.mean)), Z.dtype))

    def inverse(self, line: Line, damping: float) -> InverseHessian:
        """The approximate inverse Hessian at the line's theta. A step as long as theta costs `damping` more loss."""
        l2, caution = line.objective.l2, CAUTION if self.sample.classes > 2 else TWO_CLASS_CAUTION
        errors = line.errors() if line.objective.y is self.sample.y else self.sample.errors(line.theta)
        curvatures = row_curvatures(np.concatenate(errors, axis=1), self.weights, caution)
        totals = np.add.reduce(curvatures, 1, keepdims=True)
        H = self._hessian_blocks(curvatures)
        H[:, 1:, 1:] += l2 * self.penalty + totals[:, None] * self.unseen
        ridge = damping and damping / (1 + float(np.sum((line.theta[:, 1:] / self.scale) ** 2)))
        if ridge:
            H += ridge * np.eye(H.shape[1], dtype=H.dtype)
        roots = invert_lower(safe_cholesky(H, totals, ROUNDING_MARGIN * np.finfo(H.dtype).eps))
        diagonal = None if self.axes is None else 1 / (totals * self.off_axis_variance + l2 * self.scale**2 + ridge)

        def step_for(gradient: np.ndarray) -> np.ndarray:
            on_axes, off_axes = self._split(gradient)
            if off_axes is not None:
                off_axes *= diagonal
            return self._step_for_features(np.vecmat(np.matvec(roots, on_axes), roots), off_axes)

        return step_for

    def gap_floor(self, gradient: np.ndarray, l2: float) -> float:
        """A floor for the gap estimate, from the gradient off the axes, where the penalty may be the only curvature."""
        _, off_axes = self._split(gradient)
        return 0.0 if off_axes is None else HIDDEN_SHARE * float(np.sum(off_axes**2 / (l2 * self.scale**2 + 1e-18)))

    def _hessian_blocks(self, curvatures: np.ndarray) -> np.ndarray:
        """Zᵀ diag(c) Z for each class's row curvatures c, as (k, r+1, r+1).

        Of many rows, those that matter most are all used. The others are drawn in proportion to their share of the
        trace, and weighted to stand for the rest.
        """
        Z = self.Z
        H = np.empty((len(curvatures), Z.shape[1], Z.shape[1]), Z.dtype)
        for block, of_rows in zip(H, curvatures, strict=True):
            if len(Z) <= 1.5 * self.draws:
                weighted = Z * np.sqrt(of_rows)[:, None]
            else:
                share = of_rows.dot(self.squared_lengths) / self.draws
                (rows,) = (of_rows > share * self.draw_thresholds).nonzero()
                weighted = Z.take(rows, 0)
                weighted *= np.sqrt(np.maximum(of_rows.take(rows), share / self.squared_lengths.take(rows)))[:, None]
            np.dot(weighted.T, weighted, out=block)
        return H

    def _split(self, gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The gradient for standardised features: in the blocks' coordinates (k, r+1), and off their axes (k, n)."""
        standardised = gradient.copy()
        weights = standardised[:, 1:]
        weights -= gradient[:, :1] * self.mean
        weights *= self.scale
        if self.axes is None:
            return standardised, None
        along = weights @ self.axes
        return np.concatenate([gradient[:, :1], along], 1), weights - along @ self.axes.T

    def _step_for_features(self, on_axes: np.ndarray, off_axes: np.ndarray | None) -> np.ndarray:
        """A step (k, n+1) for the features as given, from its two parts as `_split` gives them. It may reuse them."""
        step = on_axes
        if self.axes is not None and off_axes is not None:
            weights = off_axes + (on_axes[:, 1:] - off_axes @ self.axes) @ self.axes.T
            step = np.concatenate([on_axes[:, :1], weights], 1)
        weights = step[:, 1:]
        weights *= self.scale
        step[:, 0] -= weights @ self.mean
        if len(step) > 1:  # the optimum sums to zero over the classes, so every step does too
            step -= np.add.reduce(step) / len(step)
        return step
