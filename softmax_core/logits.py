"""The model, from features to logits to probabilities, and its loss on each row.

logits          s_j = θ_j0 + Σ_f θ_jf x_f
probabilities   p_j = exp(s_j) / Σ_l exp(s_l)
cross-entropy   ℓ = −log p_y, whose gradient ∂ℓ/∂s_j = p_j − 1{y = j} is called the error
"""

import math

import numpy as np

from softmax_core.matrices import Matrix, as_matrix, blocks
from softmax_core.products import Precision, products, row_blocks

# Keyed by dtype itemsize. Logits further than this below their row's maximum are clipped: they contribute nothing, and
# their exponentials times a row weight would be subnormal numbers, on which arithmetic is very slow.
NEGLIGIBLE_LOGIT = {dtype().itemsize: math.log(np.finfo(dtype).tiny) / 2 for dtype in (np.float32, np.float64)}


def scores(theta: np.ndarray, X: Matrix, precision: Precision = np.float64) -> np.ndarray:
    """The logits (m, k) in float64, for theta (k, n+1) and X (m, n). `precision` is that of the products."""
    X, weights = as_matrix(X), theta[:, 1:]
    result = np.empty((len(theta), X.shape[0]))
    if isinstance(X, np.ndarray):
        weights = weights.astype(precision, copy=False)
        width = X.shape[1] if X.dtype == precision else 8 * X.shape[1]  # a converted block should stay in the cache
        parts = [(rows, X[rows]) for rows in blocks(len(X), width)]
    else:
        parts = row_blocks(X, len(theta))
    for rows, part in parts:
        np.add(products(part, precision).converted(precision).forward(weights), theta[:, :1], out=result[:, rows])
    return result.T


def softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Probabilities from logits of any size, in the same shape. They sum to 1 along `axis`."""
    exponentials = np.exp(scores - np.maximum.reduce(scores, axis, keepdims=True))
    exponentials /= np.add.reduce(exponentials, axis, keepdims=True)
    return exponentials


def log_softmax(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Log probabilities from logits, in the same shape. They are finite even where the probabilities round to zero."""
    shifted = scores - np.max(scores, axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def cross_entropy(logits: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's loss −log p(y), (m,) in float64, from logits (m, k) and class indices (m,)."""
    by_class = np.array(np.transpose(logits), float, order="C")
    return losses_and_errors(by_class, label_positions(np.asarray(y, np.intp)), exact_zeros=True)[0]


def label_positions(y: np.ndarray) -> np.ndarray:
    """The index of each row's true class in a flattened (k, m) array, as (m,), from the class indices y (m,)."""
    return y * len(y) + np.arange(len(y))


def shifted_exponentials(logits: np.ndarray, exact_zeros: bool = False) -> np.ndarray:
    """Return exp(s − max s), (k, m), for logits s (k, m). `logits` is overwritten with s − max s.

    Very negative logits are clipped first, for speed. `exact_zeros` turns that off, so that −inf gives exactly zero.
    """
    logits -= np.maximum.reduce(logits)
    if exact_zeros:
        return np.exp(logits)
    exponentials = logits.clip(NEGLIGIBLE_LOGIT[logits.itemsize], 0.0)
    return np.exp(exponentials, out=exponentials)


def losses_and_errors(
    logits: np.ndarray, true_positions: np.ndarray, weights: np.ndarray | None = None, exact_zeros: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's cross-entropy (m,) and its gradient by the logits, the weighted errors w (P − Y)ᵀ (k, m).

    `logits` is (k, m) in C order, and is overwritten with s − max s. `true_positions` (m,) come from `label_positions`.
    `weights` (m,) are the rows' weights w. If they are None, the gradient is skipped and the second result is
    meaningless. `exact_zeros` is as in `shifted_exponentials`. Every other cross-entropy in the package calls this.
    """
    errors = shifted_exponentials(logits, exact_zeros)
    true_logits = logits.take(true_positions)
    true_exponentials = errors.take(true_positions)
    # Computing 1 − p as the sum over the other classes avoids cancellation when p is near 1.
    errors.ravel()[true_positions] = 0
    others = np.add.reduce(errors)
    losses = np.log1p(true_exponentials - 1 + others) - true_logits
    if weights is not None:
        errors.ravel()[true_positions] = -others
        errors *= weights / (true_exponentials + others)
    return losses, errors
