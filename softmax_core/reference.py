"""Softmax regression as a textbook gives it. The fast code is tested against this file.

There are m rows, n features and k classes. X is (m, n+1): each row starts with a 1, for the intercept.
Θ is (k, n+1), one row for each class. Y is the (m, k) one-hot matrix of the labels.

    logits          S = X Θᵀ
    probabilities   P_ij = exp(S_ij) / Σ_l exp(S_il)
    loss            J = −(1/m) Σ_ij Y_ij log P_ij + (λ/2) Σ_j Σ_{f≥1} Θ_jf²
    gradient        ∇J = (1/m) (P − Y)ᵀ X + λ Θ, with no λ Θ for the intercepts
    update          Θ ← Θ − α ∇J
    prediction      ŷ_i = argmax_j S_ij
"""

import numpy as np


def add_intercept(features: np.ndarray) -> np.ndarray:
    """Features (m, n) to X (m, n+1), by putting a column of ones first."""
    return np.column_stack([np.ones(len(features)), features])


def one_hot(y: np.ndarray, k: int) -> np.ndarray:
    """Labels (m,) in 0 … k−1 to Y (m, k), with a 1 in each row's own class."""
    return np.eye(k)[y]


def softmax(logits: np.ndarray) -> np.ndarray:
    """Logits (m, k) to probabilities (m, k). Each row sums to 1."""
    shifted = logits - logits.max(axis=1, keepdims=True)  # changes no probability, and exp can't overflow
    exponentials = np.exp(shifted)
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def loss(theta: np.ndarray, X: np.ndarray, Y: np.ndarray, l2: float) -> float:
    """J: the mean cross-entropy, plus the L2 penalty with λ = l2."""
    logits = X @ theta.T
    shifted = logits - logits.max(axis=1, keepdims=True)
    log_P = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))  # finite even where P rounds to 0
    cross_entropy = -np.sum(Y * log_P) / len(Y)
    return cross_entropy + l2 / 2 * np.sum(theta[:, 1:] ** 2)


def gradient(theta: np.ndarray, X: np.ndarray, Y: np.ndarray, l2: float) -> np.ndarray:
    """∇J, (k, n+1): the slope of the loss along each weight."""
    errors = softmax(X @ theta.T) - Y
    decay = l2 * theta
    decay[:, 0] = 0  # the intercepts are not penalised
    return errors.T @ X / len(Y) + decay


def gradient_descent(theta: np.ndarray, X: np.ndarray, Y: np.ndarray, l2: float, rate: float, steps: int) -> np.ndarray:
    """Θ after `steps` updates from `theta`, with α = rate. Each update uses every row."""
    for _ in range(steps):
        theta = theta - rate * gradient(theta, X, Y, l2)
    return theta


def stochastic_descent(
    theta: np.ndarray,
    X: np.ndarray,
    Y: np.ndarray,
    l2: float,
    rate: float,
    steps: int,
    batch_size: int = 1,
    seed: int = 0,
) -> np.ndarray:
    """Θ after `steps` updates from `theta`. Each update uses `batch_size` rows, drawn with replacement."""
    random = np.random.default_rng(seed)
    for _ in range(steps):
        rows = random.integers(len(Y), size=batch_size)
        theta = theta - rate * gradient(theta, X[rows], Y[rows], l2)
    return theta


def predict(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """ŷ, (m,): each row's most probable class, which is the one with the greatest logit."""
    return np.argmax(X @ theta.T, axis=1)
