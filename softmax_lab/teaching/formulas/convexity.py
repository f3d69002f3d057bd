"""The loss is convex along any line, and constant when one vector is added to every class's weights."""

from dataclasses import dataclass

import numpy as np

from softmax_core import cross_entropy, scores, softmax
from softmax_lab.teaching.formulas.worked_example import WorkedExample

POINTS_ON_A_LINE = 21
HESSIAN_SIDE = 120
ROUNDING = 1e-13  # an eigenvalue below this share of the largest can't be told from zero
STAND_IN_L2 = 1e-3  # shows what a penalty does to a model that has none


@dataclass(frozen=True, eq=False)
class LossAlongLine:
    """The loss L on the straight line between two sets of weights, A at 0 and B at 1."""

    positions: np.ndarray
    losses: np.ndarray


@dataclass(frozen=True, eq=False)
class ShiftedWeights:
    """Θ with one vector ψ subtracted from every class's weights."""

    psi: np.ndarray  # (1 + n,)
    theta: np.ndarray  # (k, 1 + n)
    probabilities: np.ndarray  # the chosen row's, (k,)
    largest_change: float  # in any probability of any training row


@dataclass(frozen=True, eq=False)
class HessianSpectrum:
    """The eigenvalues of one Hessian, and whether Newton's step can be solved with it."""

    eigenvalues: np.ndarray  # absolute values, ascending
    zeros: int
    disagreement: float | None  # relative, between two solutions for Newton's step; None if the solver refused


@dataclass(frozen=True, eq=False)
class HessianSpectra:
    """The Hessian as it is, with one class pinned at zero, with a penalty, and with both."""

    columns: int  # of Θ that the Hessian covers
    l2: float
    floor: float  # eigenvalues up to this count as zero
    plain: HessianSpectrum
    pinned: HessianSpectrum
    penalised: HessianSpectrum
    both: HessianSpectrum


def loss_along_line(example: WorkedExample, seed: int) -> LossAlongLine:
    """Return L on a line through the example's weights, in a random direction that `seed` picks."""
    data = example.data
    logits = scores(example.theta, data.X)
    change = scores(np.random.default_rng(seed).standard_normal(example.theta.shape), data.X)
    change *= max(2, 1.5 * logits.std(axis=1).mean()) / change.std(axis=1).mean()  # far enough to climb both sides
    positions = np.linspace(0, 1, POINTS_ON_A_LINE)
    rows = (cross_entropy(logits + (2 * position - 1) * change, data.train.y) for position in positions)
    return LossAlongLine(positions, np.array([np.average(losses, weights=data.train.weights) for losses in rows]))


def shift_weights(example: WorkedExample, amount: float, pin: bool) -> ShiftedWeights:
    """Subtract `amount` from every weight or, with `pin`, the first shown class's weights from every class's."""
    before = example.theta
    psi = before[example.classes[0]] if pin else np.full(before.shape[1], amount)
    after = before - psi
    old, new = (softmax(scores(theta, example.data.X)) for theta in (before, after))
    return ShiftedWeights(psi, after, softmax(after @ example.row.x), float(np.abs(new - old).max()))


def hessian_spectra(example: WorkedExample) -> HessianSpectra | None:
    """Return the Hessian's eigenvalues for the intercepts and the strongest features. None with too many classes."""
    data, k = example.data, len(example.names)
    if k > 2 * HESSIAN_SIDE:
        return None
    columns = np.append(0, np.sort(data.ranking[: max(1, HESSIAN_SIDE // k - 1)]) + 1)
    theta, l2 = example.theta[:, columns], data.model.l2 or STAND_IN_L2
    objectives = [data.partial_objective(example.theta, columns, penalty) for penalty in (0.0, l2)]
    systems = [(objective.hessian(theta), objective.gradient(theta).ravel()) for objective in objectives]
    floor = ROUNDING * max(float(np.linalg.norm(systems[1][0], 2)), 1e-3)
    # Pinning the first class drops its weights, which come first in the Hessian.
    spectra = [_spectrum(H[cut:, cut:], gradient[cut:], floor) for H, gradient in systems for cut in (0, len(columns))]
    return HessianSpectra(len(columns), l2, floor, *spectra)


def _spectrum(H: np.ndarray, gradient: np.ndarray, floor: float) -> HessianSpectrum:
    """Return the eigenvalues of H, how many are at most `floor`, and how well Newton's step is determined."""
    eigenvalues = np.sort(np.abs(np.linalg.eigvalsh(H)))
    return HessianSpectrum(eigenvalues, int(np.sum(eigenvalues <= floor)), _disagreement(H, gradient))


def _disagreement(H: np.ndarray, gradient: np.ndarray) -> float | None:
    """Return the relative difference between two solutions of H·step = gradient, or None if the solve fails.

    The second solution has the unknowns in reverse order. They differ only by rounding error, which is large when H is
    nearly singular.
    """
    try:
        forwards, backwards = np.linalg.solve(H, gradient), np.linalg.solve(H[::-1, ::-1], gradient[::-1])[::-1]
    except np.linalg.LinAlgError:
        return None
    size = np.abs([forwards, backwards]).max()
    if not np.isfinite(size):
        return None
    return float(np.abs(forwards / size - backwards / size).max()) if size else 0.0
