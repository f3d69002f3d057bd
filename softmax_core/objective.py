"""The penalised loss, with its gradient and Hessian.

Row i has the features x_i with a leading 1, the one-hot label Y_i, the probabilities p_i = softmax(Θ x_i) and the
weight w_i. The weights sum to 1. Θ̃ is Θ with its intercepts set to zero, and Ĩ is I with its first entry set to zero.

    loss        J = −Σ_i w_i log p_i[y_i] + (λ/2) ‖Θ̃‖²
    gradient    ∇J = Σ_i w_i (p_i − Y_i) x_iᵀ + λ Θ̃,  which is errors @ X
    Hessian     ∂²J / ∂θ_a ∂θ_b = Σ_i w_i p_ia (1{a = b} − p_ib) x_i x_iᵀ + 1{a = b} λ Ĩ

`reference.py` has the same loss and gradient in their plainest form.
"""

import copy
import math
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from softmax_core.logits import label_positions, losses_and_errors, shifted_exponentials
from softmax_core.matrices import BLOCK, Matrix, as_matrix, blocks, to_dense
from softmax_core.products import Precision, Products, column_moments, contiguous, memory_order, products, row_blocks

FLATTEST = 1e-6  # the least curvature that `Objective.gap` allows for, on standardised features
TYPICAL_ROWS = 32  # enough to tell a feature's order of magnitude
EMPTY_CLASS_SHARE = 1e-12  # stands in for zero, whose logarithm is infinite
FEW_CLASSES = 9  # up to here, leaving one class out of the dense products saves a tenth of their time or more


class RowBlock(NamedTuple):
    """Consecutive rows, ready for many passes."""

    rows: slice
    X: Products
    true_positions: np.ndarray  # (b,), from `label_positions`
    weights: np.ndarray  # normalised, in the objective's precision


class Objective:
    """The weighted mean cross-entropy, plus l2 / 2 times the sum of the squared weights. Intercepts go unpenalised.

    X is (m, n), dense, sparse or mixed. y (m,) holds class indices, and `weights` (m,) the rows' weights.
    `offsets` (m, k) are added to the logits; -inf rules a class out for a row.
    `precision` is that of the arithmetic within a block of rows. Every theta is (k, n+1).
    For two classes, the loss and its gradient also take one row (1, n+1): the weights of the second class's log odds.
    """

    def __init__(
        self,
        X: Matrix,
        y: np.ndarray,
        l2: float = 0.0,
        weights: np.ndarray | None = None,
        classes: int | None = None,
        *,
        offsets: np.ndarray | None = None,
        precision: Precision = np.float64,
    ) -> None:
        self.X, self.y, self.l2 = as_matrix(X), np.asarray(y, np.intp), float(l2)
        self.weights, self.classes = weights, int(classes or self.y.max() + 1)
        self.offsets, self.precision = offsets, precision
        self.order = memory_order(self.X, self.classes)
        # Only differences of logits matter, so the first class's can be left at zero. In float64, where λ may be zero,
        # a rare first class needs its own gradient: the sum of the others would drown it in rounding error.
        wide_and_dense = isinstance(self.X, np.ndarray) and self.X.shape[1] > 4 * self.classes
        few_in_float32 = self.classes <= FEW_CLASSES and precision is np.float32
        self._first_class_pinned = self.classes == 2 or (few_in_float32 and wide_and_dense)
        if weights is None:
            self.normalised_weights = np.broadcast_to(1 / len(self.y), len(self.y))
        else:
            self.normalised_weights = np.divide(weights, np.sum(weights), dtype=float)
        self._blocks: list[RowBlock] = []  # filled on first use, and shared by `with_l2`

    @property
    def row_blocks(self) -> list[RowBlock]:
        """The rows, cut so that no temporary array grows with their number."""
        if not self._blocks:
            self._blocks[:] = [
                RowBlock(
                    rows,
                    products(X, self.precision, repeated=True),
                    label_positions(self.y[rows]),
                    self.normalised_weights[rows].astype(self.precision),
                )
                for rows, X in row_blocks(self.X, self.classes)
            ]
        return self._blocks

    @cached_property
    def _ones(self) -> np.ndarray:
        """The intercept's column, as long as the longest block."""
        return np.ones(len(self.row_blocks[0].true_positions), self.precision)

    def with_l2(self, l2: float) -> Self:
        """The same rows with another penalty."""
        other = copy.copy(self)
        other.l2 = float(l2)
        return other

    def with_columns(self, columns: np.ndarray) -> "Objective":
        """The same rows and penalty with only these features, in this order."""
        X = self.X.take(columns, axis=1) if isinstance(self.X, np.ndarray) else self.X[:, columns]
        return Objective(X, self.y, self.l2, self.weights, self.classes, offsets=self.offsets, precision=self.precision)

    def intercepts_only(self) -> np.ndarray:
        """The best theta that has no weights: it gives each class its share of the rows."""
        theta = np.zeros((self.classes, self.X.shape[1] + 1), self.precision, self.order)
        log_shares = np.log(np.maximum(np.bincount(self.y, self.normalised_weights, self.classes), EMPTY_CLASS_SHARE))
        theta[:, 0] = log_shares - log_shares.mean()
        return theta

    def cross_entropy(self, theta: np.ndarray) -> float:
        """The loss without its penalty."""
        return self._sweep(theta, None)

    def penalty(self, theta: np.ndarray) -> float:
        """l2 / 2 times the sum of the squared weights."""
        if not self.l2:
            return 0.0
        weights = theta[:, 1:]
        if self.order == "C":
            return self.l2 / 2 * float(np.add.reduce(np.vecdot(weights, weights), dtype=float))
        flat = weights.ravel("F")  # summed in pieces, since one long float32 sum would lose digits
        return self.l2 / 2 * sum(float(np.vdot(flat[part], flat[part])) for part in blocks(len(flat), 8))

    def value(self, theta: np.ndarray) -> float:
        """The penalised loss J."""
        return self.cross_entropy(theta) + self.penalty(theta)

    def value_and_gradient(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """J and ∇J, from one pass over the rows. The gradient has theta's shape and type."""
        gradient = self._penalty_gradient(theta)
        return self._sweep(theta, gradient) + self.penalty(theta), gradient

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        """∇J, (k, n+1)."""
        return self.value_and_gradient(theta)[1]

    def logits(self, theta: np.ndarray) -> list[np.ndarray]:
        """The logits of each of `row_blocks`, (k, b) each, up to a shift of each row."""
        return [self._logits(theta, X.converted(self.precision), rows) for rows, X, _, _ in self.row_blocks]

    def gradient_from_errors(self, theta: np.ndarray, errors: list[np.ndarray]) -> np.ndarray:
        """∇J at theta, given its `errors`."""
        gradient = self._penalty_gradient(theta)
        for part, block in zip(errors, self.row_blocks, strict=True):
            self._add_gradient(gradient, part, block.X.converted(self.precision))
        return gradient

    def errors(self, theta: np.ndarray) -> list[np.ndarray]:
        """w (P − Y)ᵀ for each of `row_blocks`, (k, b) each."""
        return [
            losses_and_errors(self._logits(theta, X.converted(self.precision), rows), true_positions, weights)[1]
            for rows, X, true_positions, weights in self.row_blocks
        ]

    def hessian(self, theta: np.ndarray) -> np.ndarray:
        """The second derivatives of J: a square of side k(n+1), in the order of `theta.ravel()`."""
        k, d = theta.shape
        pairs = np.zeros((k * d, k * d) if k > 2 else (d, d))
        for rows in blocks(len(self.y), len(pairs) // 4):
            X, P = to_dense(self.X[rows]), self.probabilities(theta, rows)
            Z = np.vstack([np.ones(len(X)), X.T]) * np.sqrt(self.normalised_weights[rows])
            # Each block of this product is Σ w p_a p_b x xᵀ for one pair of classes. Two classes have one pair.
            roots = (P[:, None] * Z).reshape(k * d, -1) if k > 2 else np.sqrt(P[0] * P[1]) * Z
            pairs += roots @ roots.T
        H = -(pairs if k > 2 else np.tile(pairs, (2, 2))).reshape(k, d, k, d)
        for a in range(k):  # p(1 − p) as the sum over the other classes, which does not cancel when p is near 1
            H[a, :, a] = 0
            H[a, :, a] = np.diag(self.l2 * (np.arange(d) > 0)) - H[a].sum(1)
        return H.reshape(k * d, k * d)

    def probabilities(self, theta: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        """Each class's probability for a slice of b rows, (k, b)."""
        logits = self._logits(theta, products(self.X[rows], self.precision).converted(self.precision), rows)
        P = shifted_exponentials(logits, exact_zeros=self.offsets is not None)
        P /= np.add.reduce(P)
        return P

    def losses_and_accuracies(self, thetas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cross-entropy and the share of rows classified rightly, (count,) each, for thetas (count, k, n+1).

        It is meant for pictures: the arithmetic is float32, and offsets are left out.
        """
        count, k, _ = thetas.shape
        centred = (thetas - thetas.mean(axis=1, keepdims=True)).astype(np.float32)
        centred[:, :, 0] -= 1e-30 * np.arange(k)  # where all the logits are zero, class 0 is predicted, as by argmax
        stacked = np.array(centred.swapaxes(0, 1).reshape(k * count, -1), order=memory_order(self.X, k * count))
        losses, right = np.zeros(count), np.zeros(count)
        for rows in blocks(len(self.y), 4 * count * k):
            X, y = products(self.X[rows], np.float32).converted(np.float32), self.y[rows]
            logits = contiguous(X.forward(stacked[:, 1:]))
            logits += stacked[:, :1]
            true_positions = (y * (count * len(y)) + np.arange(count * len(y)).reshape(count, -1)).ravel()
            row_losses, _ = losses_and_errors(logits.reshape(k, -1), true_positions)
            losses += row_losses.reshape(count, -1) @ self.normalised_weights[rows].astype(np.float32)
            right += np.count_nonzero(logits.take(true_positions).reshape(count, -1) == 0, axis=1)
        return losses, right / len(self.y)

    def separable_below(self) -> float:
        """The loss below which the classes must be separable, so that no minimum exists. Zero if there is a penalty.

        Below it, even the row with the smallest weight has more than half of its probability on its true class.
        """
        weights = self.normalised_weights
        return 0.0 if self.l2 else math.log(2) * float(weights.min(where=weights > 0, initial=1))

    def gap(self, gradient: np.ndarray) -> float:
        """A conservative estimate of the loss above its minimum, from the gradient for standardised features."""
        centre, spread = self._centre_and_spread
        standardised = (gradient[:, 1:] - gradient[:, :1] * centre) / np.hypot(spread, self.l2**0.5)
        return float(np.abs(standardised).max(initial=abs(gradient[:, 0]).max())) ** 2 / FLATTEST

    @cached_property
    def _centre_and_spread(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's centre and typical spread, (n,) each. The spread of a constant feature is infinite."""
        if isinstance(self.X, np.ndarray):  # the geometric mean of the differences between a few rows ignores outliers
            X = self.X[:: 1 + len(self.X) // TYPICAL_ROWS].astype(float)
            differences = np.abs(X[1:] - X[:-1])
            counts = np.add.reduce(differences > 0)
            logs = np.add.reduce(np.log(differences + (differences == 0))) / np.maximum(counts, 1)
            return np.add.reduce(X) / len(X), np.where(counts > 0, np.exp(logs), np.inf)
        mean, variance = column_moments(self.X, np.array(self.normalised_weights))
        return mean, np.where(variance > 0, np.sqrt(variance), np.inf)

    def _penalty_gradient(self, theta: np.ndarray) -> np.ndarray:
        """λ Θ̃, as a new array."""
        gradient = self.l2 * theta
        gradient[:, 0] = 0
        return gradient

    def _logits(self, theta: np.ndarray, X: Products, rows: slice) -> np.ndarray:
        """The logits of a block of b rows, (k, b) in C order."""
        if self._first_class_pinned:
            differences = (theta if len(theta) == 1 else theta[1:] - theta[:1]).astype(self.precision, copy=False)
            weighted = X.forward(differences[:, 1:])
            logits = np.zeros((self.classes, weighted.shape[1]), self.precision)
            np.add(weighted, differences[:, :1], out=logits[1:])
        else:
            theta = theta.astype(self.precision, copy=False)
            weighted = X.forward(theta[:, 1:])
            logits = np.add(contiguous(weighted) if weighted.size > BLOCK else weighted, theta[:, :1], order="C")
        if self.offsets is not None:
            logits += self.offsets[rows].T
        return logits

    def _add_gradient(self, gradient: np.ndarray, errors: np.ndarray, X: Products) -> None:
        """Add errors @ X, for a block's errors (k, b) and its rows with a leading 1."""
        gradient[:, 0] += errors[-len(gradient) :].dot(self._ones[: errors.shape[1]])
        if not self._first_class_pinned or len(gradient) == 1:
            gradient[:, 1:] += X.backward(errors[-len(gradient) :])
        else:  # the errors sum to zero over the classes, and so do the gradients
            others = X.backward(errors[1:])
            gradient[1:, 1:] += others
            gradient[0, 1:] -= np.add.reduce(others)

    def _sweep(self, theta: np.ndarray, gradient: np.ndarray | None) -> float:
        """The cross-entropy, in one pass over the rows that also adds its gradient to `gradient`, if that is given."""
        loss, exact_zeros = 0.0, self.offsets is not None
        for rows, X, true_positions, weights in self.row_blocks:
            X = X.converted(self.precision)
            logits = self._logits(theta, X, rows)
            losses, errors = losses_and_errors(
                logits, true_positions, None if gradient is None else weights, exact_zeros
            )
            loss += float(self.normalised_weights[rows].dot(losses))
            if gradient is not None:
                self._add_gradient(gradient, errors, X)
        return loss
