"""A dense problem with far more columns than rows, as an equal one with a column for each row.

With an L2 penalty, the best weights are a combination of the centred rows X. If X Xᵀ = L Lᵀ, then the weights
w L⁻¹ X give the same logits and the same penalty on X as the weights w do on L, which is only (m, m).
"""

import numpy as np

from softmax_core.linear_algebra import invert_lower

WIDER_BY = 2  # the columns must outnumber the rows by this factor for the smaller problem to be worth making
ROWS_FOR_EACH_FIT = 400  # X Xᵀ costs as much as m / 20 passes, and a fit takes about 20
MOST_ROWS = 3000  # beyond this, factoring X Xᵀ takes seconds
MOST_CELLS = 2**25  # the centred rows are kept in float64, which is 270 MB
JITTER = 1e-14  # of the trace, added to the diagonal: centred or repeated rows make X Xᵀ singular


def row_space_is_faster(shape: tuple[int, int], fits: int) -> bool:
    """Whether the row space saves time on that many fits of a dense matrix of that shape."""
    m, n = shape
    return n >= WIDER_BY * m and m <= min(ROWS_FOR_EACH_FIT * fits, MOST_ROWS) and m * n <= MOST_CELLS


class RowSpace:
    """The features L (m, m) that stand for X (m, n), and the ways between the two problems' weights."""

    def __init__(self, X: np.ndarray) -> None:
        self.mean = X.mean(axis=0, dtype=float)
        self.centred = X - self.mean
        gram = self.centred @ self.centred.T
        self.jitter = JITTER * np.trace(gram) + np.finfo(float).tiny
        np.einsum("ii->i", gram)[:] += self.jitter
        self.features = np.linalg.cholesky(gram)
        self._inverse = invert_lower(self.features[None].copy())[0]

    def is_exact_for(self, l2: float) -> bool:
        """Whether l2 is large enough for the jitter, which acts as a tiny extra feature per row, to be negligible."""
        return self.jitter < 1e-4 * l2

    def reduced(self, theta: np.ndarray) -> np.ndarray:
        """The theta (k, m+1) that gives the training rows the same logits as this one (k, n+1)."""
        weights = theta[:, 1:] @ self.centred.T @ self._inverse.T
        return np.column_stack([theta[:, 0] + theta[:, 1:] @ self.mean, weights])

    def expanded(self, theta: np.ndarray) -> np.ndarray:
        """The theta (k, n+1) for X, from one (k, m+1) for `features`."""
        weights = theta[:, 1:] @ self._inverse @ self.centred
        return np.column_stack([theta[:, 0] - weights @ self.mean, weights])
