"""Factorisations for the preconditioner, in forms that are several times faster than NumPy's general ones."""

import numpy as np

SMALLEST_HALF = 12  # smaller triangles, or few numbers in all, are inverted faster in one call than by halves
FEWEST_NUMBERS = 2000
NEGLIGIBLE_VARIANCE = 1e-12  # relative to the greatest: a direction with less is rounding error


def invert_lower(L: np.ndarray) -> np.ndarray:
    """The inverses of lower triangles (count, r, r). L is overwritten. By halves, nearly all the work is products."""
    if (half := L.shape[1] // 2) < SMALLEST_HALF or L.size < FEWEST_NUMBERS:
        return np.linalg.inv(L)
    L[:, :half, :half] = top = invert_lower(L[:, :half, :half])
    L[:, half:, half:] = bottom = invert_lower(L[:, half:, half:])
    L[:, half:, :half] = -bottom @ L[:, half:, :half] @ top
    return L


def safe_cholesky(H: np.ndarray, scales: np.ndarray, rounding: float) -> np.ndarray:
    """Cholesky factors of blocks (count, r, r), which are first made positive definite in place.

    The diagonals rise by `rounding` times themselves and their block's scale (count, 1), and by more if that fails.
    """
    diagonals = np.einsum("jii->ji", H)
    diagonals += rounding * (diagonals + scales)
    try:
        return np.linalg.cholesky(H)
    except np.linalg.LinAlgError:
        return safe_cholesky(H, scales, 30 * rounding)


def principal_axes(A: np.ndarray, rank: int) -> np.ndarray:
    """At most `rank` orthonormal columns (n, r) that roughly span the main directions of the rows of A (m, n).

    They come from one round of subspace iteration, started from some of the rows.
    """
    axes = A[:: 1 + (len(A) - 1) // rank].T
    if len(A) > rank:
        axes = A.T @ (A @ axes)
    return _orthonormal(axes.astype(float))


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the columns' span. This is faster than QR, and drops columns that repeat others."""
    values, vectors = np.linalg.eigh(columns.T @ columns)
    kept = values > NEGLIGIBLE_VARIANCE * values[-1]
    return columns @ (vectors[:, kept] / np.sqrt(values[kept]))
