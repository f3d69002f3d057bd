"""Which rows and classes are separated, by linear programming.

A pair is a row and a wrong class, and its margin is the true class's logit minus the wrong class's. A pair is
separated if some direction of theta raises its margin and lowers none; every other pair is tied. A direction is flat
if it moves no tied margin. Throughout, X is (m, n), `tied` is (m, k) and true of each row's true class, and a set of
directions is (k, n+1, r).
"""

import time
from collections.abc import Iterator

import numpy as np

from softmax_core import Objective, scores
from softmax_core.inference import FLAT, OnStep
from softmax_lab.errors import InputError
from softmax_lab.inference.coordinates import row_lengths, unit_rows

SECONDS = 20.0  # for all the linear programs together


class NotConverged(InputError):
    """Neither a maximum of the likelihood nor its supremum could be found."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "The estimates did not converge: these columns all but separate the classes, or hold an extreme "
            "outlier. Choose fewer columns, merge rare classes and levels, or use Firth's estimates."
        )


def split_directions(X: np.ndarray, y: np.ndarray, tied: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return orthonormal bases of the flat directions (k, n+1, f) and of the identified ones (k(n+1), r).

    They are the null space and the range of the Hessian at even odds among the tied classes.
    """
    shape = tied.shape[1], X.shape[1] + 1
    even = Objective(X, y, weights=row_lengths(X) ** -2, classes=shape[0], offsets=np.where(tied, 0.0, -np.inf))
    eigenvalues, axes = np.linalg.eigh(even.hessian(np.zeros(shape)))
    identified = eigenvalues > max(FLAT * eigenvalues[-1], 1e-100)
    return axes[:, ~identified].reshape(*shape, -1), axes[:, identified]


def find_separated_pairs(
    X: np.ndarray, y: np.ndarray, tied: np.ndarray, flat: np.ndarray, guess: np.ndarray, on_step: OnStep
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Seek one flat direction that raises every margin that any flat direction moves, given pairs known to be tied.

    `guess`, the direction in which the fit ran off, usually does. If not, the pairs that it fails join a linear
    program, which gives a correction or shows that some of them are tied after all. Each time some are, this yields
    the pairs that may still be separated (m, k). The last that it yields are the separated pairs, with their direction.
    """
    lengths, true_class = row_lengths(X)[:, None], (np.arange(len(y)), y)
    tied, working, deadline = tied.copy(), np.zeros_like(tied), time.monotonic() + SECONDS

    def margins(direction: np.ndarray) -> np.ndarray:
        """Each pair's margin (m, k) along a direction, for rows of unit length."""
        S = scores(_normalised(direction), X)
        return (S[true_class][:, None] - S) / lengths

    while True:
        # A margin that four random flat directions all leave alone is moved by none.
        probes = np.random.default_rng(0).normal(size=(4, flat.shape[2]))
        movable = ~tied & (np.max([np.abs(margins(flat @ probe)) for probe in probes], axis=0) > 1e-8)
        direction = guess = _normalised(flat @ np.tensordot(guess, flat))
        gains = guessed = margins(guess)
        solved = 0  # the size of the last linear program
        while len(failing := np.flatnonzero(movable & (gains < 1e-11))):
            if on_step:
                on_step(0)
            # Sample the violated pairs across their whole range, as the worst ones give near-identical constraints.
            working.flat[failing[np.argsort(gains.flat[failing])[:: len(failing) // (100 + flat.shape[2]) + 1]]] = True
            rows, rivals = np.nonzero(working & movable)
            if len(rows) == solved:  # the same program again would fail the same pairs, by rounding error
                raise NotConverged
            solved = len(rows)
            pairs = np.zeros((len(rows), *flat.shape[:2]))
            pairs[np.arange(len(rows)), y[rows]] = unit_rows(X[rows])
            pairs[np.arange(len(rows)), rivals] = -unit_rows(X[rows])
            A = np.tensordot(pairs, flat)
            weights, stuck = _widest_margin(A, deadline - time.monotonic())
            if stuck.any():
                tied[rows[stuck], rivals[stuck]] = True
                break
            # Only as much of the correction as these pairs need, so as to keep what the guess has right.
            rises = A @ weights
            need = ((1e-9 - guessed[rows, rivals]) / np.maximum(rises, 1e-100)).max()
            gains = margins(direction := guess + 2 * need * flat @ weights)
        else:
            yield movable, direction
            return
        yield ~tied, direction
        flat = split_directions(X, y, tied)[0]


def _normalised(direction: np.ndarray) -> np.ndarray:
    """Return the direction scaled to unit length, or unchanged if it is zero."""
    return direction / (np.linalg.norm(direction) or 1)


def _widest_margin(A: np.ndarray, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the u in [−1, 1]ʳ that maximises min(A u), for A (m, r), and a mask of the rows that keep it at zero.

    Those are the rows with a dual weight: a positive mixture of them is zero, so none can rise unless another falls.
    """
    from scipy.optimize import linprog

    m, r = A.shape
    found = linprog(
        np.r_[np.zeros(r), -1],
        A_ub=np.c_[-A / np.linalg.norm(A, axis=1, keepdims=True), np.ones(m)],
        b_ub=np.zeros(m),
        bounds=(-1, 1),
        options={"time_limit": max(seconds, 0), "primal_feasibility_tolerance": 1e-10},
    )
    if not found.success or seconds <= 0:
        raise NotConverged
    return found.x[:r], (found.x[r] < 1e-9) & (found.ineqlin.marginals < -1e-6)
