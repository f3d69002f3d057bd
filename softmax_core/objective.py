"""The model and its penalised loss."""

import numpy as np


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Probabilities from scores."""
    powers = np.exp(scores - np.max(scores, axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def log_softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Log probabilities, finite even where the probabilities round to zero."""
    shifted = scores - np.max(scores, axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def scores(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Each row's score for each class, (m, k)."""
    return (theta[:, 1:] @ X.T + theta[:, :1]).T


class Objective:
    """The weighted mean cross-entropy plus (l2 / 2) times the sum of squared weights."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        l2: float = 0.0,
        weights: np.ndarray | None = None,
        classes: int | None = None,
    ) -> None:
        self.X, self.y, self.l2 = np.asarray(X), np.asarray(y), l2
        self.classes = classes or int(self.y.max()) + 1
        weights = np.ones(len(y)) if weights is None else np.asarray(weights)
        self.shares = weights / weights.sum()

    def cross_entropy(self, theta: np.ndarray) -> float:
        return -float(self.shares @ log_softmax(scores(theta, self.X))[np.arange(len(self.y)), self.y])

    def penalty(self, theta: np.ndarray) -> float:
        return self.l2 / 2 * float(np.vdot(theta[:, 1:], theta[:, 1:]))

    def value(self, theta: np.ndarray) -> float:
        return self.cross_entropy(theta) + self.penalty(theta)

    def value_and_gradient(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        return self.value(theta), self.gradient(theta)

    def gradient(self, theta: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        X, y, shares = (
            (self.X, self.y, self.shares) if rows is None else (self.X[rows], self.y[rows], self.shares[rows])
        )
        errors = softmax(scores(theta, X)).T
        errors[y, np.arange(len(y))] -= 1
        errors *= shares * (len(self.y) / len(y))
        return np.column_stack([errors.sum(1), errors @ X + self.l2 * theta[:, 1:]])

    def hessian(self, theta: np.ndarray) -> np.ndarray:
        k, d = theta.shape
        P, X = softmax(scores(theta, self.X)), np.column_stack([np.ones(len(self.y)), self.X])
        H = np.empty((k, d, k, d))
        for a in range(k):
            for b in range(a + 1):
                H[a, :, b] = H[b, :, a] = (X.T * (self.shares * P[:, a] * ((a == b) - P[:, b]))) @ X
        return H.reshape(k * d, -1) + np.diag(np.tile(self.l2 * (np.arange(d) > 0), k))
