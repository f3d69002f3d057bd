"""The model and its penalised loss, with the gradient and the Hessian.

Inside, scores are held as (classes, rows), so that sums over the classes run along whole arrays.
"""

import math
from functools import cached_property

import numpy as np

BLOCK = 2**19  # numbers in a block of rows: it stays in the cache between the forward and the backward product
FLATTEST = 1e-6  # the least curvature that `Objective.gap` allows for, on standardised features
_SIGNS = np.array([[-1.0], [1.0]])


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Probabilities from scores."""
    powers = np.exp(scores - np.maximum.reduce(scores, axis, keepdims=True))
    powers /= np.add.reduce(powers, axis, keepdims=True)
    return powers


def log_softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Log probabilities, finite even where the probabilities round to zero."""
    shifted = scores - np.max(scores, axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def blocks(rows: int, width: int) -> list[slice]:
    """Consecutive slices that cover the rows, so that no temporary array grows with them."""
    size = max(128, BLOCK // max(width, 1))
    return [slice(first, first + size) for first in range(0, rows, size)]


def scores(theta: np.ndarray, X: np.ndarray, precision: type[np.floating] = np.float64) -> np.ndarray:
    """Each row's score for each class, (m, k), in float64. `precision` is that of the products."""
    result, weights = np.empty((len(theta), len(X))), theta[:, 1:].T.astype(precision)
    for rows in blocks(len(X), X.shape[1] * (1 if X.dtype == precision else 8)):  # a converted block should stay cached
        np.add((X[rows].astype(precision, copy=False) @ weights).T, theta[:, :1], out=result[:, rows])
    return result.T


class Objective:
    """The weighted mean cross-entropy, plus l2 / 2 times the sum of the squared weights. Intercepts go unpenalised.

    `offsets` (m, k) are added to the scores; -inf rules a class out for a row.
    `precision` is that of the arithmetic within a block of rows. Blocks are always summed in float64.
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        l2: float = 0.0,
        weights: np.ndarray | None = None,
        classes: int | None = None,
        *,
        offsets: np.ndarray | None = None,
        precision: type[np.floating] = np.float64,
    ) -> None:
        self.X, self.y, self.l2 = np.asarray(X), np.asarray(y, np.intp), float(l2)
        self.weights, self.classes = weights, classes or int(self.y.max()) + 1
        self.offsets, self.precision = offsets, precision
        m, n = self.X.shape
        self.shares = np.broadcast_to(1 / m, m) if weights is None else np.divide(weights, np.sum(weights), dtype=float)
        self._blocks = blocks(m, n + 2 * self.classes)
        self._places = np.arange(min(m, self._blocks[0].stop))
        # Smaller powers would turn subnormal, which is slow. Only a class that is ruled out needs a true zero.
        self._lowest = math.log(np.finfo(precision).tiny) / 2 if offsets is None else -math.inf

    def cross_entropy(self, theta: np.ndarray) -> float:
        return self._sweep(theta, None)

    def penalty(self, theta: np.ndarray) -> float:
        weights = theta[:, 1:].ravel()
        return self.l2 / 2 * float(weights.dot(weights))

    def value(self, theta: np.ndarray) -> float:
        return self.cross_entropy(theta) + self.penalty(theta)

    def value_and_gradient(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        gradient = self.l2 * theta
        gradient[:, 0] = 0
        return self._sweep(theta, gradient) + self.penalty(theta), gradient

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        return self.value_and_gradient(theta)[1]

    def hessian(self, theta: np.ndarray) -> np.ndarray:
        """A square of side k(n+1), in the order of `theta.ravel()`."""
        k, d = theta.shape
        pairs = np.zeros((k * d, k * d) if k > 2 else (d, d))
        for rows in blocks(len(self.y), len(pairs) // 4):
            X, P = self.X[rows], self.probabilities(theta, rows)
            Z = np.vstack([np.ones(len(X)), X.T]) * np.sqrt(self.shares[rows])
            # Each block of this product is the sum of p_a p_b x xᵀ for one pair of classes. Two classes have one pair.
            roots = (P[:, None] * Z).reshape(k * d, -1) if k > 2 else np.sqrt(P[0] * P[1]) * Z
            pairs += roots @ roots.T
        H = -(pairs if k > 2 else np.tile(pairs, (2, 2))).reshape(k, d, k, d)
        for a in range(k):  # p(1 − p) as the sum over the other classes, which does not cancel when p is near 1
            H[a, :, a] = 0
            H[a, :, a] = np.diag(self.l2 * (np.arange(d) > 0)) - H[a].sum(1)
        return H.reshape(k * d, k * d)

    def probabilities(self, theta: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        """Of each class for some rows, (k, b)."""
        P = self._exp(self._scores(theta, self.X[rows].astype(self.precision, copy=False), rows))
        P /= np.add.reduce(P)
        return P

    def gap(self, gradient: np.ndarray) -> float:
        """A cautious guess at the loss that is left to gain, which units, origins and outliers don't sway."""
        centre, scale = self._typical
        steepest = np.abs((gradient[:, 1:] - gradient[:, :1] * centre) * scale).max(initial=abs(gradient[:, 0]).max())
        return float(steepest**2 / FLATTEST)

    @cached_property
    def _typical(self) -> tuple[np.ndarray, np.ndarray]:
        """From a few rows, each feature's centre and the inverse of the geometric mean of its non-zero differences."""
        X = self.X[:: 1 + len(self.X) // 32].astype(float)
        differences = np.abs(X[1:] - X[:-1])
        counts = np.add.reduce(differences > 0)
        logs = np.add.reduce(np.log(differences + (differences == 0))) / np.maximum(counts, 1)
        return np.add.reduce(X) / len(X), (counts > 0) / np.hypot(np.exp(logs), self.l2**0.5)

    def _scores(self, theta: np.ndarray, X: np.ndarray, rows: slice) -> np.ndarray:
        """Shifted so that each row's greatest is zero."""
        if self.classes == 2:  # only the difference of two scores matters, and it takes half the work
            theta = (theta[1] - theta[0]).astype(self.precision, copy=False)
            S = np.zeros((2, len(X)), self.precision)
            np.add(X @ theta[1:], theta[0], out=S[1])
        else:
            theta = theta.astype(self.precision, copy=False)
            S = (X @ theta[:, 1:].T).T if X.shape[1] > 4 * len(theta) else theta[:, 1:] @ X.T  # whichever BLAS prefers
            S = np.add(S, theta[:, :1], order="C")
        if self.offsets is not None:
            S += self.offsets[rows].T
        S -= np.maximum.reduce(S)
        return S

    def _exp(self, S: np.ndarray) -> np.ndarray:
        return np.exp(np.maximum(S, self._lowest, out=S), out=S)

    def _sweep(self, theta: np.ndarray, gradient: np.ndarray | None) -> float:
        """The cross-entropy, in one pass over the rows that also adds its gradient to `gradient`."""
        loss = 0.0
        for rows in self._blocks:
            X, y, shares = self.X[rows].astype(self.precision, copy=False), self.y[rows], self.shares[rows]
            S = self._scores(theta, X, rows)
            flat, own = S.ravel(), y * len(y) + self._places[: len(y)]
            own_score = flat.take(own)
            errors = self._exp(S)
            own_power = flat.take(own)
            flat[own] = 0
            others = np.add.reduce(errors)  # 1 − p as a sum over the other classes does not cancel when p is near 1
            loss += float(shares.dot(np.log1p(own_power - 1 + others) - own_score))
            if gradient is not None:
                flat[own] = -others
                errors *= shares.astype(self.precision, copy=False) / (own_power + others)  # now (P − Y)ᵀ / m
                gradient[:, 0] += np.add.reduce(errors, 1)
                gradient[:, 1:] += _SIGNS * (errors[1] @ X) if self.classes == 2 else (X.T @ errors.T).T
        return loss
