"""The maximum of the likelihood or, under separation, the limit that takes its place.

A pair is a row and a class that is not its own, and its margin is the own class's score less that class's. A pair is
separated if some direction of theta raises its margin and lowers none; every other pair is tied. The likelihood climbs
for ever along such directions, towards the model in which separated pairs have probability zero. That model has a
maximum, unique but for the flat directions, which move no tied margin.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from softmax_core import Objective, Stop, fit, scores
from softmax_core.inference import FLAT, PRECISION, OnStep, Optimum, examine, maximise
from softmax_lab.errors import InputError
from softmax_lab.inference.coordinates import row_lengths, unit_rows

SECONDS = 20.0  # for all the linear programs together
MOST_SIDE = 1000  # of a Hessian, for a search for separation among more rows than that: it takes hundreds of them
MOST_FLAT = 150  # directions, up to which a linear program is quicker than a fit
_UNSETTLED = (
    "The estimates could not be settled: these columns all but separate the classes, or hold an extreme outlier. "
    "Choose fewer columns, or merge rare classes and levels."
)


class Unsettled(InputError):
    """Neither a maximum nor a limit could be pinned down. In a side question, that costs only its own answer."""


class Crowded(Unsettled):
    """There are signs of separation, and too many weights to search for it."""


@dataclass(frozen=True, eq=False)
class Limit:
    optimum: Optimum
    separated: np.ndarray  # (m, k)
    flat: np.ndarray  # (k, n+1, r), orthonormal
    direction: np.ndarray | None = None  # one that raises every separated margin
    near: bool = False  # some of `flat` do have a maximum, but among probabilities too small to locate it


def is_large(X: np.ndarray, classes: int) -> bool:
    return min(classes * (X.shape[1] + 1), len(X)) > MOST_SIDE


def settle(X: np.ndarray, y: np.ndarray, classes: int, on_step: OnStep = None) -> Limit:
    """A fit that proves its own maximum finite needs no more. Otherwise a linear program finds the separated pairs."""
    whole = Objective(X, y, classes=classes)
    zero = np.zeros((classes, X.shape[1] + 1))
    rough = fit(X, y, 0.0, classes=classes, tolerance=PRECISION / 1000, steps=30, on_step=on_step)
    if (large := is_large(X, classes)) and _parts_a_class(scores(rough.theta, X), y):
        raise Crowded
    theta = (rough if rough.converged else maximise(whole, [zero, rough.theta], on_step, 10 if large else 40)).theta
    optimum = examine(whole, theta, _contrasts(*zero.shape))
    if _proven(optimum):
        return Limit(optimum, np.zeros_like(optimum.fading), np.zeros((*zero.shape, 0)))
    if large:
        raise Crowded

    tied, limit = _surely_tied(optimum, on_step)
    *_, (separated, direction) = _narrow(X, y, tied, limit.flat, theta, on_step)
    exact = limit
    if (separated == tied).any():
        exact = _limit(X, y, ~separated, [zero, theta, limit.optimum.theta], on_step)
    if _settled(exact.optimum):
        return replace(exact, direction=direction)
    if _settled(limit.optimum) and limit.optimum.log_likelihood - exact.optimum.log_likelihood < 1e-5:
        return replace(limit, separated=separated, direction=direction, near=True)
    raise Unsettled(_UNSETTLED)


def still_separates(limit: Limit, X: np.ndarray, on_step: OnStep = None) -> bool:
    """Whether fewer terms, X, are shown to separate every pair that the whole model does."""
    if limit.direction is None or limit.near or limit.flat.shape[2] > MOST_FLAT:
        return False
    y, tied = limit.optimum.objective.y, ~limit.separated
    start = _nearest(limit, limit.direction, X)
    with suppress(Unsettled):
        return bool((next(_narrow(X, y, tied, _directions(X, y, tied)[0], start, on_step))[0] != tied).all())
    return False


def refit(limit: Limit, X: np.ndarray, on_step: OnStep = None) -> float | None:
    """The log-likelihood, or its upper limit, with fewer terms, X, if it can be settled."""
    y, near = limit.optimum.objective.y, _nearest(limit, limit.optimum.theta, X)
    offsets = limit.optimum.objective.offsets if still_separates(limit, X, on_step) else None
    objective = Objective(X, y, classes=len(near), offsets=offsets)
    if offsets is not None and (limit.separated.sum(1) == len(near) - 1).all():
        return 0.0
    found = maximise(objective, [np.zeros_like(near), near], on_step, 40)
    if found.stop is Stop.SEPARABLE:
        return 0.0
    if found.converged:
        return -len(y) * objective.value(found.theta)
    with suppress(Unsettled):
        return settle(X, y, len(near), on_step).optimum.log_likelihood
    return None


def well_behaved(X: np.ndarray, y: np.ndarray, classes: int, on_step: OnStep = None) -> bool:
    """Whether a few Newton steps reach a finite maximum, which they do unless the classes are all but separated."""
    objective, zero = Objective(X, y, classes=classes), np.zeros((classes, X.shape[1] + 1))
    found = maximise(objective, [zero], on_step, 12)
    return found.converged and _proven(examine(objective, found.theta, _contrasts(*zero.shape)))


def climb(limit: Limit) -> np.ndarray:
    """Distances along the separating direction and the log-likelihood at each, as it nears its limit."""
    objective, theta, direction = limit.optimum.objective, limit.optimum.theta, limit.direction
    assert direction is not None
    m, k = limit.separated.shape
    whole, S = Objective(objective.X, objective.y, classes=k), scores(direction, objective.X)
    gains = (S[np.arange(m), objective.y][:, None] - S)[limit.separated]
    start = theta - limit.flat @ np.tensordot(theta, limit.flat)

    def heights(distances: np.ndarray) -> np.ndarray:
        return np.array([-m * whole.value(start + distance * direction) for distance in distances])

    # Close in on the stretch that shows: from the last point far below the limit to the first that is all but on it.
    distances = np.geomspace(1 / np.median(gains), 1e4 / np.quantile(gains, 0.01), 12)
    for _ in range(2):
        gaps = limit.optimum.log_likelihood - heights(distances)
        depth = min(gaps[0], m * np.log(k) / 4)
        first, last = max(int((gaps >= depth).sum()) - 1, 0), int((gaps > depth / 300).sum())
        distances = np.geomspace(distances[first], 1.2 * distances[min(last, len(gaps) - 1)], 20)
    return np.array([distances / distances[0], heights(distances)])


def _parts_a_class(S: np.ndarray, y: np.ndarray) -> bool:
    """Whether scores prove separation: they get every row right, or one class's is highest in just its own rows."""
    own, S = y[:, None] == np.arange(S.shape[1]), S - S.mean(1, keepdims=True)
    apart = S.min(0, where=own, initial=np.inf) > S.max(0, where=~own, initial=-np.inf)
    return bool(apart.any() or (S.argmax(1) == y).all())


def _contrasts(classes: int, width: int) -> np.ndarray:
    """An orthonormal basis of the directions of theta that sum to zero over the classes."""
    return np.kron(np.linalg.qr(np.ones((classes, 1)), "complete").Q[:, 1:], np.eye(width))


def _nearest(limit: Limit, theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The weights on X whose scores are nearest to those of theta in the whole model."""
    ones = np.column_stack([np.ones(len(X)), X])
    return np.linalg.lstsq(ones.T @ ones, ones.T @ scores(theta, limit.optimum.objective.X))[0].T


def _settled(optimum: Optimum) -> bool:
    return optimum.conditioning > FLAT and optimum.decrement < 1e-3


def _proven(optimum: Optimum) -> bool:
    return _settled(optimum) and not optimum.fading.any()


def _surely_tied(optimum: Optimum, on_step: OnStep) -> tuple[np.ndarray, Limit]:
    """Pairs that are proven tied, because a model of those pairs alone has a finite maximum. Own classes count too."""
    X, y, theta = optimum.objective.X, optimum.objective.y, optimum.theta
    own = y[:, None] == np.arange(len(theta))
    P = optimum.objective.probabilities(theta).T
    tied = own if (P[own] > 0.5).all() else np.ones_like(own)
    for least in (1e-9, 1e-7, 1e-5, 1e-3, 1.0):
        tied = own | (tied & (least < P) & ~optimum.fading)
        limit = _limit(X, y, tied, [theta], on_step)
        if _proven(optimum := limit.optimum):
            break
    return tied, limit


def _limit(X: np.ndarray, y: np.ndarray, tied: np.ndarray, starts: list[np.ndarray], on_step: OnStep) -> Limit:
    objective = Objective(X, y, classes=tied.shape[1], offsets=np.where(tied, 0.0, -np.inf))
    flat, firm = _directions(X, y, tied)
    theta = maximise(objective, starts, on_step).theta if firm.size else starts[0]
    return Limit(examine(objective, theta, firm), ~tied, flat)


def _directions(X: np.ndarray, y: np.ndarray, tied: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bases of the directions that move no tied margin and of the rest, from the Hessian at even odds."""
    shape = tied.shape[1], X.shape[1] + 1
    even = Objective(X, y, weights=row_lengths(X) ** -2, classes=shape[0], offsets=np.where(tied, 0.0, -np.inf))
    curvatures, axes = np.linalg.eigh(even.hessian(np.zeros(shape)))
    firm = curvatures > max(FLAT * curvatures[-1], 1e-100)
    return axes[:, ~firm].reshape(*shape, -1), axes[:, firm]


def _narrow(
    X: np.ndarray, y: np.ndarray, tied: np.ndarray, flat: np.ndarray, guess: np.ndarray, on_step: OnStep
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Seek one flat direction that raises every margin that any flat direction moves.

    The direction in which the fit ran off usually does. If not, the pairs that it fails join a linear program, which
    gives a correction or shows that some of them are tied after all. Each time some are, this yields the pairs that
    may still be separated. The last that it yields are the separated pairs, with their direction.
    """
    lengths, own = row_lengths(X)[:, None], (np.arange(len(y)), y)
    tied, working, deadline = tied.copy(), np.zeros_like(tied), time.monotonic() + SECONDS

    def margins(direction: np.ndarray) -> np.ndarray:
        S = scores(_unit(direction), X)
        return (S[own][:, None] - S) / lengths

    while True:
        # A margin that four random flat directions all leave alone is moved by none.
        probes = np.random.default_rng(0).normal(size=(4, flat.shape[2]))
        movable = ~tied & (np.max([np.abs(margins(flat @ probe)) for probe in probes], axis=0) > 1e-8)
        direction = guess = _unit(flat @ np.tensordot(guess, flat))
        gains = guessed = margins(guess)
        while len(failing := np.flatnonzero(movable & (gains < 1e-11))):
            if on_step:
                on_step(0)
            # From the worst to the mildest: the worst alone would all say the same thing.
            working.flat[failing[np.argsort(gains.flat[failing])[:: len(failing) // (100 + flat.shape[2]) + 1]]] = True
            rows, rivals = np.nonzero(working & movable)
            pairs = np.zeros((len(rows), *flat.shape[:2]))
            pairs[np.arange(len(rows)), y[rows]] = unit_rows(X[rows])
            pairs[np.arange(len(rows)), rivals] = -unit_rows(X[rows])
            A = np.tensordot(pairs, flat)
            weights, stuck = _widest(A, deadline - time.monotonic())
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
        flat = _directions(X, y, tied)[0]


def _unit(direction: np.ndarray) -> np.ndarray:
    return direction / (np.linalg.norm(direction) or 1)


def _widest(A: np.ndarray, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """The u in the unit box with the greatest least entry of A u and, if that is zero, the rows that hold it there.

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
        raise Unsettled(_UNSETTLED)
    return found.x[:r], (found.x[r] < 1e-9) & (found.ineqlin.marginals < -1e-6)
