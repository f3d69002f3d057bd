"""The model, from features to logits to probabilities, and its loss on each row.

logits          s_j = θ_j0 + Σ_f θ_jf x_f
probabilities   p_j = exp(s_j) / Σ_l exp(s_l)
cross-entropy   ℓ = −log p_y, whose slope ∂ℓ/∂s_j = p_j − 1{y = j} is called the error
"""

import math

import numpy as np

from softmax_core.matrices import Matrix, as_matrix, blocks
from softmax_core.products import Precision, products, row_blocks

# By the size of a float: logits this far below a row's greatest add nothing. Any lower, and their exponentials times
# a weight would be subnormal numbers, which are very slow.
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
    """Each row's loss −log p(y), (m,) in float64, from logits (m, k) and class numbers (m,)."""
    by_class = np.array(np.transpose(logits), float, order="C")
    return losses_and_errors(by_class, label_positions(np.asarray(y, np.intp)), exact_zeros=True)[0]


def label_positions(y: np.ndarray) -> np.ndarray:
    """Where each row's own class stands in a flattened (k, m) array, given the class numbers (m,)."""
    return y * len(y) + np.arange(len(y))


def shifted_exponentials(logits: np.ndarray, exact_zeros: bool = False) -> np.ndarray:
    """exp(s − max s) for logits (k, m), which are left holding s − max s.

    Negligible values are not quite zero, unless `exact_zeros` asks for it.
    """
    logits -= np.maximum.reduce(logits)
    if exact_zeros:
        return np.exp(logits)
    exponentials = logits.clip(NEGLIGIBLE_LOGIT[logits.itemsize], 0.0)
    return np.exp(exponentials, out=exponentials)


def losses_and_errors(
    logits: np.ndarray, own: np.ndarray, weights: np.ndarray | None = None, exact_zeros: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The one cross-entropy that all the fast code uses.

    It takes logits (k, m) in C order, which are left holding s − max s, and `own` from `label_positions`.
    It returns each row's loss (m,), and the errors (P − Y)ᵀ times the rows' weights, (k, m).
    Without weights the errors are not finished, and only the losses are of use.
    """
    errors = shifted_exponentials(logits, exact_zeros)
    own_logits = logits.take(own)
    own_exponentials = errors.take(own)
    # Summed over the other classes, 1 − p keeps its digits when p is near 1.
    errors.ravel()[own] = 0
    others = np.add.reduce(errors)
    losses = np.log1p(own_exponentials - 1 + others) - own_logits
    if weights is not None:
        errors.ravel()[own] = -others
        errors *= weights / (own_exponentials + others)
    return losses, errors
