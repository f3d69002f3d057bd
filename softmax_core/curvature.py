"""A cheap likeness of the inverse Hessian: one block per class, from a sample of the rows.

Where the features are too many, the blocks cover their main directions and a diagonal stands in for the rest.
"""

from collections.abc import Callable

import numpy as np

from softmax_core.matrices import blocks
from softmax_core.objective import Objective

Inverse = Callable[[np.ndarray], np.ndarray]


class Curvature:
    """Built for about the cost of `effort` passes over the rows. `squares` is each feature's mean square."""

    def __init__(self, whole: Objective, squares: np.ndarray, effort: float) -> None:
        rank, size, self.draws = _plan(whole, effort)
        self.effort, self.sample = effort, _sample(whole, size)
        X, self.shares = self.sample.X, self.sample.normalised_weights.astype(whole.precision)
        self.mean, variance = _moments(X, self.shares)
        # A column that the sample barely sees, such as a rare level, would look flat and draw huge steps.
        unseen = squares * ((squares > 2 * (variance + self.mean**2)) + (variance == 0) / len(whole.y))
        spread = variance + unseen + 300 * whole.l2  # a column that the penalty holds down needs no axis
        if len(X) <= rank < X.shape[1]:  # the axes span every row, and with one scale the penalty splits exactly too
            spread[:] = spread.mean()
        self.scale = np.where(spread > 0, spread, 1) ** -0.5
        mean, scale = self.mean.astype(whole.precision), self.scale.astype(whole.precision)
        self.axes = None if rank == X.shape[1] else _axes((X[:: 1 + len(X) // (8 * rank)] - mean) * scale, rank)
        basis = np.diag(self.scale) if self.axes is None else self.axes * self.scale[:, None]
        self.penalty, self.unseen = basis.T @ basis, (basis.T * unseen) @ basis
        basis = basis.astype(whole.precision)
        Z = np.ones((len(X), 1 + basis.shape[1]), whole.precision)  # the sample in the blocks' coordinates
        for rows in blocks(*X.shape):
            Z[rows, 1:] = (X[rows] - mean) * scale if self.axes is None else (X[rows] - mean) @ basis
        self.lengths = np.sqrt(np.einsum("ij,ij->i", Z, Z))
        self.units = np.divide(Z, self.lengths[:, None], out=Z)
        left = 1 - (self.shares @ self.lengths**2 - 1) / (variance @ self.scale**2 + 1e-300)
        self.rest = (3 * max(left, 1e-10) * variance + unseen) * self.scale**2 + 1e-12  # nearer its most than its mean

    def start(self, l2: float) -> np.ndarray:
        """A start from linear discriminant analysis, shrunk so as not to be too sure."""
        k, U = self.sample.classes, self.units
        Y = (self.sample.y == np.arange(k)[:, None]) * self.shares
        priors = np.maximum(Y.sum(1, dtype=float), 1e-12)
        means = (Y * self.lengths @ U)[:, 1:] / priors[:, None]
        within = _grams(U, self.shares * self.lengths[None] ** 2, len(U))[0, 1:, 1:] - 0.8 * (means.T * priors) @ means
        slopes = np.linalg.solve(within + 8 * k * l2 * self.penalty + self.unseen + 1e-4 * np.eye(len(within)), means.T)
        return self._join(np.vstack([np.log(priors) - np.vecdot(slopes.T, means) / 2, slopes]).T, 0 * self.mean)

    def inverse(self, theta: np.ndarray, l2: float, damping: float) -> Inverse:
        """Turns a gradient into a step. A step as long as `theta` itself is charged `damping` more loss."""
        k, y = len(theta), self.sample.y
        P = np.concatenate([self.sample.probabilities(theta, rows) for rows in blocks(*self.sample.X.shape)], 1)
        W = P * (1 - P) * max(1.3, k / (k - 1))  # what one class gains others lose, which a block alone can't see
        P[y, np.arange(len(y))] -= 1
        # Rows that are badly wrong have little curvature here but more along the step. Two classes share one block.
        W = (W + 0.2 * P * P if k > 2 else W[:1] + 0.02 * P[:1] ** 2) + 1e-16
        totals = (W @ self.shares).astype(float)[:, None]
        ridge = damping and damping / (1 + np.sum((theta[:, 1:] / self.scale) ** 2))
        H = _grams(self.units, W * (self.shares * self.lengths**2), self.draws)
        H[:, 1:, 1:] += l2 * self.penalty + totals[:, None] * self.unseen
        R = _invert_lower(_root(H, totals, ridge, 8 * np.finfo(P.dtype).eps).astype(P.dtype))
        diagonal = 1 / (totals * self.rest + l2 * self.scale**2 + ridge)

        def step(gradient: np.ndarray) -> np.ndarray:
            inside, outside = self._split(gradient)
            return self._join(np.vecmat(np.matvec(R, inside.astype(R.dtype)), R).astype(float), outside * diagonal)

        return step

    def gap_floor(self, gradient: np.ndarray, l2: float) -> float:
        """Loss that the diagonal may hide: a share of what is left if the penalty is all the curvature off the axes."""
        if self.axes is None:
            return 0.0
        return 0.03 * float(np.sum(self._split(gradient)[1] ** 2 / (l2 * self.scale**2 + 1e-18)))

    def _split(self, gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray | float]:
        """The gradient for standardised features: in the blocks' coordinates, and what lies outside them."""
        scaled = (gradient[:, 1:] - gradient[:, :1] * self.mean) * self.scale
        along = scaled if self.axes is None else scaled @ self.axes
        return np.concatenate([gradient[:, :1], along], 1), 0.0 if self.axes is None else scaled - along @ self.axes.T

    def _join(self, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """Back to the features as given. The optimum sums to zero over the classes, so every step does too."""
        along = inside[:, 1:]
        weights = self.scale * (along if self.axes is None else outside + (along - outside @ self.axes) @ self.axes.T)
        theta = np.concatenate([(inside[:, 0] - weights @ self.mean)[:, None], weights], 1)
        return theta - np.add.reduce(theta) / len(theta)


def _plan(whole: Objective, effort: float) -> tuple[int, int, int]:
    """The blocks' rank, the sample's rows and the rows drawn for a block. Costs are in multiplications, roughly."""
    (m, n), k = whole.X.shape, whole.classes
    count, room = k if k > 2 else 1, max(2**22, whole.X.nbytes // 32)  # blocks, and numbers in any one array
    budget = effort * (m * (n * (32 + 2 * k if k > 2 else 16) + 200 * k + 400) + 1.2e7)

    def size(rank: int) -> int:
        wanted = max(5000 if rank == n else 1500, effort * m / 48, 2 * effort * max(k, 3) * rank)
        return int(min(m if wanted > m / 2 else wanted, room / (rank + k)))

    def cost(rank: int) -> float:
        return 36 * count * rank**3 + (2 * n * rank * (size(rank) + 4 * min(m, 8 * rank)) if rank < n else 0)

    rank = n if n < 10 or (cost(n) < 3 * budget and count * n**2 < room) else n // 2
    while 4 < rank < n and (cost(rank) > budget or max(count * rank, n) * rank > room):
        rank = int(0.85 * rank)
    return rank, size(rank), int(max(8 * rank, min(1, effort / 30) * budget / count / (rank**2 + 100 * rank + 3000)))


def _sample(whole: Objective, size: int) -> Objective:
    """About `size` rows, half of them spread evenly over the classes, weighted so that each class keeps its share."""
    m, k = len(whole.y), whole.classes
    if size >= m:
        return whole
    totals, weights = np.bincount(whole.y, whole.weights, k), whole.weights
    rates = size / 2 * (1 / totals.sum() + 1 / (k * np.where(totals > 0, totals, 1)))
    chances = rates.astype(np.float32)[whole.y] if weights is None else rates[whole.y] * weights
    rows = np.flatnonzero(np.random.default_rng(0).random(m, np.float32) < chances)
    y, shares = whole.y[rows], whole.normalised_weights[rows] / np.minimum(chances[rows], 1)
    shares *= totals[y] / np.bincount(y, shares)[y]
    return Objective(whole.X[rows], y, whole.l2, shares, k, precision=whole.precision)


def _moments(X: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and variance."""
    origin = X[shares.argmax()].astype(shares.dtype)  # one of the rows, so that nothing cancels
    mean, square = np.zeros((2, len(origin)))
    for rows in blocks(*X.shape):
        block = X[rows] - origin
        mean += shares[rows] @ block
        square += shares[rows] @ np.square(block, out=block)
    return origin + mean, np.maximum(square - mean**2, 0)


def _axes(A: np.ndarray, rank: int) -> np.ndarray:
    """Orthonormal columns that roughly span the directions in which the rows of A vary most."""

    def orthonormal(columns: np.ndarray) -> np.ndarray:  # several times faster than QR
        values, vectors = np.linalg.eigh(columns.T @ columns)
        kept = values > 1e-12 * values[-1]
        return columns @ (vectors[:, kept] / np.sqrt(values[kept]))

    axes = orthonormal(A[:: 1 + (len(A) - 1) // rank].T.astype(float))
    return axes if len(A) <= rank or not axes.size else orthonormal((A.T @ (A @ axes.astype(A.dtype))).astype(float))


def _grams(U: np.ndarray, W: np.ndarray, draws: int) -> np.ndarray:
    """Uᵀ diag(w) U for each row w of W. Where U has many more rows than `draws`, they are drawn in proportion to w."""
    H = np.empty((len(W), U.shape[1], U.shape[1]))
    for j, w in enumerate(W):
        if len(U) <= 1.5 * draws:
            G, factor = U * np.sqrt(w)[:, None], 1.0
        else:
            ends = w.cumsum(dtype=float)
            factor = ends[-1] / draws
            G = U.take(ends.searchsorted(np.arange(0.5, draws) * factor), 0)
        np.multiply(G.T @ G, factor, out=H[j])
    return H


def _root(H: np.ndarray, totals: np.ndarray, ridge: float, rounding: float) -> np.ndarray:
    """Each block's Cholesky factor, with the diagonal raised by `ridge` and by enough to outweigh rounding error."""
    diagonals = np.einsum("jii->ji", H)
    diagonals += rounding * (diagonals + totals) + ridge
    try:
        return np.linalg.cholesky(H)
    except np.linalg.LinAlgError:
        return _root(H, totals, 0.0, 30 * rounding)


def _invert_lower(L: np.ndarray) -> np.ndarray:
    """By halves and in place, so that nearly all the work is in products: several times faster than `inv`."""
    if (half := L.shape[1] // 2) < 12 or L.size < 2000:
        return np.linalg.inv(L)
    L[:, :half, :half] = top = _invert_lower(L[:, :half, :half])
    L[:, half:, half:] = bottom = _invert_lower(L[:, half:, half:])
    L[:, half:, :half] = -bottom @ L[:, half:, :half] @ top
    return L
