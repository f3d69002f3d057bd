"""The maximum likelihood estimate or, under separation, the limit that takes its place.

Under separation the likelihood climbs for ever, towards the model in which the separated pairs (see separation.py)
have probability zero. That model has a maximum, which is unique but for the flat directions.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from softmax_core import Fit, Objective, Stop, fit, scores
from softmax_core.inference import FLAT, PRECISION, OnStep, Optimum, examine, maximise, total_weight
from softmax_lab.inference.design import FIND_COLUMNS
from softmax_lab.inference.separation import NotConverged, find_separated_pairs, split_directions
from softmax_lab.wording import counted

MOST_SIDE = 1000  # separation is not searched for if both the Hessian's side and the row count exceed this
CHEAP_HESSIAN = 1e6  # rows × its side², up to which Newton's method is quicker than the core's solver
MOST_FLAT = 150  # directions, up to which a linear program is quicker than a fit


class TooLargeToCheck(NotConverged):
    """There are signs of separation, and too many weights to work out which estimates exist."""

    def __init__(self, classes: int, evidence: str = "") -> None:
        parts = [
            "These columns separate the classes, or nearly, and are too many to work out which estimates exist.",
            evidence,
            f"With {classes} classes there is room for {counted(MOST_SIDE // classes - 1, 'term')}.",
            FIND_COLUMNS,
        ]
        super().__init__(" ".join(filter(None, parts)))


@dataclass(frozen=True, eq=False)
class MaximumLikelihood:
    """The optimum of the model in which separated pairs, if there are any, have probability zero."""

    optimum: Optimum
    separated: np.ndarray  # (m, k)
    flat: np.ndarray  # (k, n+1, f), orthonormal
    direction: np.ndarray | None = None  # (k, n+1): one that raises every separated margin
    nearly_separated: bool = False  # some of `flat` do have a maximum, but among probabilities too small to locate it


def is_large(X: np.ndarray, classes: int) -> bool:
    """Return whether a model on X (m, n) is too large to be searched for separation."""
    return min(classes * (X.shape[1] + 1), len(X)) > MOST_SIDE


def fit_mle(whole: Objective, on_step: OnStep = None) -> MaximumLikelihood:
    """Maximise an unpenalised objective's likelihood. Raises NotConverged if that can't be done.

    A fit that proves its own maximum finite needs no more. Otherwise a linear program finds the separated pairs.
    """
    X, y, classes = whole.X, whole.y, whole.classes
    zero = np.zeros((classes, X.shape[1] + 1))
    large = is_large(X, classes)
    if len(y) * zero.size**2 <= CHEAP_HESSIAN and not large:
        theta = _newton(whole, [zero], on_step, 60).theta
    else:
        tolerance = PRECISION / 1000
        first = fit(X, y, 0.0, weights=whole.weights, classes=classes, tolerance=tolerance, steps=30, on_step=on_step)
        if large and _proves_separation(scores(first.theta, X), y):
            raise TooLargeToCheck(classes)
        theta = (first if first.converged else _newton(whole, [zero, first.theta], on_step, 10 if large else 40)).theta
    optimum = examine(whole, theta, _sum_to_zero_basis(*zero.shape))
    if _is_finite_maximum(optimum):
        return MaximumLikelihood(optimum, np.zeros_like(optimum.vanishing), np.zeros((*zero.shape, 0)))
    if large:
        raise TooLargeToCheck(classes)

    tied, limit = _surely_tied(optimum, on_step)
    *_, (separated, direction) = find_separated_pairs(X, y, tied, limit.flat, theta, on_step)
    exact = limit
    if (separated == tied).any():
        exact = _fit_tied_pairs(whole, ~separated, [zero, theta, limit.optimum.theta], on_step)
    if _has_converged(exact.optimum):
        return replace(exact, direction=direction)
    if _has_converged(limit.optimum) and limit.optimum.log_likelihood - exact.optimum.log_likelihood < 1e-5:
        return replace(limit, separated=separated, direction=direction, nearly_separated=True)
    raise NotConverged


def still_separates(mle: MaximumLikelihood, X: np.ndarray, on_step: OnStep = None) -> bool:
    """Return whether fewer terms, X, are shown to separate every pair that the whole model does."""
    if mle.direction is None or mle.nearly_separated or mle.flat.shape[2] > MOST_FLAT:
        return False
    y, tied = mle.optimum.objective.y, ~mle.separated
    guess, flat = _nearest_weights(mle, mle.direction, X), split_directions(X, y, tied)[0]
    with suppress(NotConverged):
        separated, _ = next(find_separated_pairs(X, y, tied, flat, guess, on_step))
        return bool((separated != tied).all())
    return False


def refit_log_likelihood(mle: MaximumLikelihood, X: np.ndarray, on_step: OnStep = None) -> float | None:
    """Return the supremum of the log-likelihood with fewer terms, X, or None if it can't be found."""
    whole, start = mle.optimum.objective, _nearest_weights(mle, mle.optimum.theta, X)
    offsets = whole.offsets if still_separates(mle, X, on_step) else None
    if offsets is not None and (mle.separated.sum(1) == whole.classes - 1).all():
        return 0.0
    smaller = _objective_on(whole, X, offsets)
    with suppress(NotConverged):
        found = _newton(smaller, [np.zeros_like(start), start], on_step, 40)
        if found.stop is Stop.SEPARABLE:
            return 0.0
        if found.converged:
            return -total_weight(smaller) * smaller.value(found.theta)
        return fit_mle(_objective_on(whole, X), on_step).optimum.log_likelihood
    return None


def has_finite_maximum(objective: Objective, on_step: OnStep = None) -> bool:
    """Return whether a few Newton steps reach a finite maximum, as they do unless the classes are all but separated."""
    zero = np.zeros((objective.classes, objective.X.shape[1] + 1))
    found = _newton(objective, [zero], on_step, 12)
    return found.converged and _is_finite_maximum(examine(objective, found.theta, _sum_to_zero_basis(*zero.shape)))


def likelihood_path(mle: MaximumLikelihood) -> np.ndarray:
    """Return distances along the separating direction, and the log-likelihood at each, up to its limit, (2, 20)."""
    objective, theta, direction = mle.optimum.objective, mle.optimum.theta, mle.direction
    assert direction is not None
    whole, cases, S = _objective_on(objective, objective.X), total_weight(objective), scores(direction, objective.X)
    gains = (S[np.arange(len(S)), objective.y][:, None] - S)[mle.separated]
    start = theta - mle.flat @ np.tensordot(theta, mle.flat)

    def log_likelihoods_at(distances: np.ndarray) -> np.ndarray:
        return np.array([-cases * whole.value(start + distance * direction) for distance in distances])

    # Narrow the range to plot: from the last point far below the limit to the first that nearly reaches it.
    distances = np.geomspace(1 / np.median(gains), 1e4 / np.quantile(gains, 0.01), 12)
    for _ in range(2):
        gaps = mle.optimum.log_likelihood - log_likelihoods_at(distances)
        depth = min(gaps[0], cases * np.log(whole.classes) / 4)
        first, last = max(int((gaps >= depth).sum()) - 1, 0), int((gaps > depth / 300).sum())
        distances = np.geomspace(distances[first], 1.2 * distances[min(last, len(gaps) - 1)], 20)
    return np.array([distances / distances[0], log_likelihoods_at(distances)])


def _newton(objective: Objective, starts: list[np.ndarray], on_step: OnStep, steps: int = 100) -> Fit:
    """Maximise by Newton's method from the best of `starts`. Raises NotConverged if the Hessian becomes singular."""
    try:
        return maximise(objective, starts, on_step, steps)
    except np.linalg.LinAlgError:
        raise NotConverged from None


def _objective_on(objective: Objective, X: np.ndarray, offsets: np.ndarray | None = None) -> Objective:
    """An objective with the same labels and weights, and these features and offsets."""
    return Objective(X, objective.y, weights=objective.weights, classes=objective.classes, offsets=offsets)


def _proves_separation(logits: np.ndarray, y: np.ndarray) -> bool:
    """Whether logits (m, k) classify every row correctly, or one class's logit separates its rows from the rest."""
    is_true_class, S = y[:, None] == np.arange(logits.shape[1]), logits - logits.mean(1, keepdims=True)
    apart = S.min(0, where=is_true_class, initial=np.inf) > S.max(0, where=~is_true_class, initial=-np.inf)
    return bool(apart.any() or (S.argmax(1) == y).all())


def _sum_to_zero_basis(classes: int, width: int) -> np.ndarray:
    """An orthonormal basis of the directions of theta that sum to zero over the classes, (kw, (k−1)w)."""
    return np.kron(np.linalg.qr(np.ones((classes, 1)), "complete").Q[:, 1:], np.eye(width))


def _nearest_weights(mle: MaximumLikelihood, theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The weights on X whose logits are nearest, in least squares, to those of theta in the whole model."""
    Z = np.column_stack([np.ones(len(X)), X])
    return np.linalg.lstsq(Z.T @ Z, Z.T @ scores(theta, mle.optimum.objective.X))[0].T


def _has_converged(optimum: Optimum) -> bool:
    """Whether the Hessian is not singular and one more Newton step would be negligible."""
    return optimum.conditioning > FLAT and optimum.decrement < 1e-3


def _is_finite_maximum(optimum: Optimum) -> bool:
    """Whether the point has converged with no probability on its way to zero, so that nothing is separated."""
    return _has_converged(optimum) and not optimum.vanishing.any()


def _surely_tied(optimum: Optimum, on_step: OnStep) -> tuple[np.ndarray, MaximumLikelihood]:
    """Return a mask (m, k) of the (row, class) pairs that are proven not separated, and the fit to those pairs.

    The proof is that a model restricted to those pairs has a finite maximum.
    """
    whole, theta = optimum.objective, optimum.theta
    is_true_class = whole.y[:, None] == np.arange(len(theta))
    P = whole.probabilities(theta).T
    tied = is_true_class if (P[is_true_class] > 0.5).all() else np.ones_like(is_true_class)
    for min_probability in (1e-9, 1e-7, 1e-5, 1e-3, 1.0):
        tied = is_true_class | (tied & (min_probability < P) & ~optimum.vanishing)
        limit = _fit_tied_pairs(whole, tied, [theta], on_step)
        if _is_finite_maximum(optimum := limit.optimum):
            break
    return tied, limit


def _fit_tied_pairs(whole: Objective, tied: np.ndarray, starts: list[np.ndarray], on_step: OnStep) -> MaximumLikelihood:
    """The fit in which every pair but the tied ones has probability zero."""
    objective = _objective_on(whole, whole.X, np.where(tied, 0.0, -np.inf))
    flat, identified = split_directions(whole.X, whole.y, tied)
    theta = _newton(objective, starts, on_step).theta if identified.size else starts[0]
    return MaximumLikelihood(examine(objective, theta, identified), ~tied, flat)
