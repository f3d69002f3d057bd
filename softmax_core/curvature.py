"""A cheap likeness of the inverse Hessian: one block per class, from a sample of the rows.

Where the features are too many, the blocks cover their main directions and a diagonal stands in for the rest.
"""

from collections.abc import Callable

import numpy as np

from softmax_core.objective import Objective, blocks

Inverse = Callable[[np.ndarray], np.ndarray]


class Curvature:
    """Built for about the cost of `effort` passes over the rows. `squares` is each feature's mean square."""

    def __init__(self, whole: Objective, squares: np.ndarray, effort: float) -> None:
        rank, size, self.draws = _plan(whole, effort)
        self.effort, self.sample = effort, _sample(whole, size)
        X, precision = self.sample.X, whole.precision
        self.shares = self.sample.shares.astype(precision)
        self.mean, variance = _moments(X, self.shares)
        # A column that the sample barely sees, such as a rare level, would look flat and draw huge steps.
        self.unseen = squares * ((squares > 2 * (variance + self.mean**2)) + (variance == 0) / len(whole.y))
        spread = variance + self.unseen + 100 * whole.l2
        self.scale = np.where(spread > 0, spread, 1) ** -0.5
        mean, scale = self.mean.astype(precision), self.scale.astype(precision)
        self.axes = None if rank == X.shape[1] else _axes((X[:: 1 + len(X) // (8 * rank)] - mean) * scale, rank)
        self.basis = np.diag(self.scale) if self.axes is None else self.axes * self.scale[:, None]

        Z = np.ones((len(X), 1 + self.basis.shape[1]), precision)  # the sample in the blocks' coordinates
        basis = self.basis.astype(precision)
        for rows in blocks(*X.shape):
            Z[rows, 1:] = (X[rows] - mean) * scale if self.axes is None else (X[rows] - mean) @ basis
        self.leverage = np.einsum("ij,ij->i", Z, Z)
        Z /= np.sqrt(self.leverage)[:, None]
        self.units = Z
        covered = (self.shares @ self.leverage - 1) / (variance @ self.scale**2 + 1e-300)
        self.rest = (3 * max(1 - covered, 1e-6) * variance + self.unseen) * self.scale**2 + 1e-12
        self.ridges = self.basis.T @ self.basis, (self.basis.T * self.unseen) @ self.basis

    def guess(self, l2: float) -> np.ndarray:
        """A start from linear discriminant analysis, shrunk so as not to be too sure."""
        k, U = self.sample.classes, self.units
        Y = (self.sample.y == np.arange(k)[:, None]) * self.shares
        priors = np.maximum(Y.sum(1, dtype=float), 1e-12)
        means = (Y * np.sqrt(self.leverage) @ U)[:, 1:] / priors[:, None]
        within = _grams(U, (self.shares * self.leverage)[None], len(U))[0, 1:, 1:] - 0.8 * (means.T * priors) @ means
        within += 5 * k * l2 * self.ridges[0] + self.ridges[1] + 1e-4 * np.eye(len(within))
        slopes = np.linalg.solve(within, means.T).T
        return self._theta(np.log(priors) - np.vecdot(slopes, means) / 2, slopes @ self.basis.T)

    def inverse(self, theta: np.ndarray, l2: float) -> Inverse:
        """Turns a gradient into a step, as the inverse of the Hessian at `theta` would."""
        k, y = len(theta), self.sample.y
        P = np.hstack([self.sample.probabilities(theta, rows) for rows in blocks(*self.sample.X.shape)])
        W = P * (1 - P) * max(1.3, k / (k - 1))
        P[y, np.arange(len(y))] -= 1
        # Rows that are badly wrong have little curvature here but more along the step. Two classes share one block.
        W = (W + 0.2 * P * P if k > 2 else W[:1] + 0.02 * P[:1] ** 2) + 1e-12
        totals = (W @ self.shares).astype(float)[:, None]
        H = _grams(self.units, W * (self.shares * self.leverage), self.draws)
        H[:, 1:, 1:] += l2 * self.ridges[0] + totals[:, None] * self.ridges[1]
        R = _invert_lower(_root(H, totals, 8 * np.finfo(P.dtype).eps).astype(P.dtype))
        diagonal = 1 / (totals * self.rest + l2 * self.scale**2)

        def step(gradient: np.ndarray) -> np.ndarray:
            centred = gradient[:, 1:] - gradient[:, :1] * self.mean
            inside = np.concatenate([gradient[:, :1], centred @ self.basis], 1).astype(R.dtype)
            inside = np.vecmat(np.matvec(R, inside), R).astype(float)
            weights = inside[:, 1:] @ self.basis.T
            if self.axes is not None:
                outside = centred * self.scale
                outside = (outside - outside @ self.axes @ self.axes.T) * diagonal
                weights += (outside - outside @ self.axes @ self.axes.T) * self.scale
            return self._theta(inside[:, 0], weights)

        return step

    def _theta(self, intercepts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """From centred features back to those given. The optimum sums to zero over the classes, so steps do too."""
        theta = np.concatenate([(intercepts - weights @ self.mean)[:, None], weights], 1)
        return theta - np.add.reduce(theta) / len(theta)


def _plan(whole: Objective, effort: float) -> tuple[int, int, int]:
    """The blocks' rank, the sample's rows and the rows drawn for a block. Costs are in multiplications, roughly."""
    (m, n), k = whole.X.shape, whole.classes
    count, room = k if k > 2 else 1, max(2**22, whole.X.nbytes // 32)  # blocks, and numbers in any one array
    budget = effort * (m * (n * (32 + 2 * k if k > 2 else 16) + 200 * k + 400) + 4e6)

    def size(rank: int) -> int:
        wanted = max(5000 if rank == n else 1500, effort * m / 48, 2 * effort * max(k, 3) * rank)
        return int(min(m if wanted > m / 2 else wanted, room / (rank + k)))

    def cost(rank: int) -> float:
        return 36 * count * rank**3 + (2 * n * rank * (size(rank) + 4 * min(m, 8 * rank)) if rank < n else 0)

    rank = n if cost(n) < 4 * budget and count * n**2 < room else n // 2
    while 4 < rank < n and (cost(rank) > budget or count * rank**2 > room or n * rank > room):
        rank = int(0.85 * rank)
    rank = rank or n
    return rank, size(rank), int(max(8 * rank, budget / (10 * count * (rank**2 + 100 * rank + 3000))))


def _sample(whole: Objective, size: int) -> Objective:
    """About `size` rows, half spread evenly over the classes, weighted so that each class keeps its share."""
    m, k = len(whole.y), whole.classes
    if size >= m:
        return whole
    totals = np.bincount(whole.y, whole.weights, k)
    rates = size / 2 * (1 / totals.sum() + 1 / (k * np.where(totals > 0, totals, 1)))
    random, found = np.random.default_rng(0), []
    for block in blocks(m, 4):
        chances = rates[whole.y[block]] * (1 if whole.weights is None else whole.weights[block])
        found.append(block.start + np.flatnonzero(random.random(len(chances)) < chances))
    rows = np.concatenate(found)
    y = whole.y[rows]
    weights = np.maximum(1 / rates[y], 1 if whole.weights is None else whole.weights[rows])
    weights *= totals[y] / np.bincount(y, weights)[y]
    return Objective(whole.X[rows], y, whole.l2, weights, k, precision=whole.precision)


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
    sketch = (A.T @ (A @ A[:: 1 + (len(A) - 1) // rank].T)).astype(float)
    values, vectors = np.linalg.eigh(sketch.T @ sketch)
    kept = values > 1e-10 * values[-1]
    return sketch @ (vectors[:, kept] / np.sqrt(values[kept]))


def _grams(U: np.ndarray, W: np.ndarray, draws: int) -> np.ndarray:
    """Uᵀ diag(w) U for each row w of W. From many rows, `draws` are drawn in proportion to w."""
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


def _root(H: np.ndarray, totals: np.ndarray, ridge: float) -> np.ndarray:
    """Each block's Cholesky factor, with the diagonal raised by as little as outweighs its rounding error."""
    diagonals = np.einsum("jii->ji", H)
    diagonals += ridge * (diagonals + totals)
    try:
        return np.linalg.cholesky(H)
    except np.linalg.LinAlgError:
        return _root(H, totals, 30 * ridge)


def _invert_lower(L: np.ndarray) -> np.ndarray:
    """By halves, so that nearly all the work is in products: several times faster than `np.linalg.inv`."""
    if (half := L.shape[1] // 2) < 12:
        return np.linalg.inv(L)
    L[:, :half, :half] = top = _invert_lower(L[:, :half, :half])
    L[:, half:, half:] = bottom = _invert_lower(L[:, half:, half:])
    L[:, half:, :half] = -bottom @ L[:, half:, :half] @ top
    return L
