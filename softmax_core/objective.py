"""The model and its penalised loss, with the gradient and the Hessian.

Inside, scores are held as (classes, rows), so that sums over the classes run along whole arrays.
"""

import math

import numpy as np

BLOCK = 2**18  # numbers in a block of rows: it stays in the cache between the forward and the backward product


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Probabilities from scores."""
    powers = np.exp(scores - np.max(scores, axis, keepdims=True))
    powers /= powers.sum(axis, keepdims=True)
    return powers


def log_softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Log probabilities, finite even where the probabilities round to zero."""
    shifted = scores - np.max(scores, axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def blocks(rows: int, width: int) -> list[slice]:
    """Consecutive slices that cover the rows, so that no temporary array grows with them."""
    size = max(128, BLOCK // max(width, 1))
    return [slice(first, first + size) for first in range(0, rows, size)]


def scores(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Each row's score for each class, (m, k), in float64."""
    result = np.empty((len(theta), len(X)))
    for rows in blocks(*X.shape):
        np.matmul(theta[:, 1:], X[rows].astype(float, copy=False).T, out=result[:, rows])
    result += theta[:, :1]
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
        precision: type = np.float64,
    ) -> None:
        self.X, self.y, self.l2 = np.asarray(X), np.asarray(y, np.intp), float(l2)
        self.weights, self.classes = weights, classes or int(self.y.max()) + 1
        self.offsets, self.precision = offsets, precision
        m, n = self.X.shape
        self.shares = np.broadcast_to(1 / m, m) if weights is None else np.divide(weights, np.sum(weights), dtype=float)
        self._blocks = blocks(m, n + 2 * self.classes)
        self._lowest = math.log(np.finfo(precision).tiny) / 2  # smaller powers would turn subnormal, which is slow

    def cross_entropy(self, theta: np.ndarray) -> float:
        return sum(float(self.shares[rows] @ self.forward(theta, rows)[2]) for rows in self._blocks)

    def penalty(self, theta: np.ndarray) -> float:
        weights = theta[:, 1:].ravel()
        return self.l2 / 2 * float(weights @ weights)

    def value(self, theta: np.ndarray) -> float:
        return self.cross_entropy(theta) + self.penalty(theta)

    def value_and_gradient(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = self._sweep(theta, self._blocks)
        return loss + self.penalty(theta), gradient

    def gradient(self, theta: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Of all the rows, or an unbiased estimate of that from rows drawn uniformly."""
        if rows is None:
            return self._sweep(theta, self._blocks)[1]
        return self._sweep(theta, [rows], len(self.y) / len(rows))[1]

    def hessian(self, theta: np.ndarray) -> np.ndarray:
        """A square of side k(n+1), in the order of `theta.ravel()`."""
        k, d = theta.shape
        pairs = np.zeros((k * d, k * d) if k > 2 else (d, d))
        for rows in blocks(len(self.y), len(pairs) // 4):
            X, P, _ = self.forward(theta, rows)
            Z = np.vstack([np.ones(len(X)), X.T]) * np.sqrt(self.shares[rows])
            # Each block of this product is the sum of p_a p_b x xᵀ for one pair of classes. Two classes have one pair.
            roots = (P[:, None] * Z).reshape(k * d, -1) if k > 2 else np.sqrt(P[0] * P[1]) * Z
            pairs += roots @ roots.T
        H = -(pairs if k > 2 else np.tile(pairs, (2, 2))).reshape(k, d, k, d)
        for a in range(k):  # p(1 − p) as the sum over the other classes, which does not cancel when p is near 1
            H[a, :, a] = 0
            H[a, :, a] = np.diag(self.l2 * (np.arange(d) > 0)) - H[a].sum(1)
        return H.reshape(k * d, k * d)

    def forward(self, theta: np.ndarray, rows: slice | np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Some rows (b, n), their probabilities (k, b) and each one's cross-entropy (b,)."""
        X, y = self.X[rows].astype(self.precision, copy=False), self.y[rows]
        if self.classes == 2:  # only the difference of two scores matters, and it takes half the work
            theta = theta - theta[0]
            S = np.zeros((2, len(y)), self.precision)
            S[1] = X @ theta[1, 1:].astype(self.precision)
        else:
            S = theta[:, 1:].astype(self.precision, copy=False) @ X.T
        S += theta[:, :1].astype(self.precision, copy=False)
        if self.offsets is not None:
            S += self.offsets[rows].T
        S -= np.maximum.reduce(S)
        own = S.take(_own(y))
        P = np.exp(np.maximum(S, self._lowest, out=S), out=S)
        totals = np.add.reduce(P)
        P /= totals
        return X, P, np.log(totals) - own

    def _sweep(
        self, theta: np.ndarray, parts: list[slice] | list[np.ndarray], scale: float = 1.0
    ) -> tuple[float, np.ndarray]:
        """The cross-entropy of the rows in `parts` and its gradient, both scaled, with the penalty's gradient added."""
        loss, gradient = 0.0, self.l2 * theta
        gradient[:, 0] = 0
        for rows in parts:
            X, errors, losses = self.forward(theta, rows)
            shares = scale * self.shares[rows]
            loss += float(shares @ losses)
            errors.ravel()[_own(self.y[rows])] -= 1
            errors *= shares.astype(self.precision, copy=False)
            gradient[:, 0] += np.add.reduce(errors, 1)
            gradient[:, 1:] += _SIGNS * (errors[1] @ X) if self.classes == 2 else np.dot(errors, X)
        return loss, gradient


_SIGNS = np.array([[-1.0], [1.0]])


def _own(y: np.ndarray) -> np.ndarray:
    """Where each row's own class lies in a flattened (k, b) array."""
    return y * len(y) + np.arange(len(y))
