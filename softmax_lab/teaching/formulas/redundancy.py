"""The directions in which the weights can move without changing the model, and what they do to Newton's method."""

from dataclasses import dataclass

import numpy as np

from softmax_core import scores, softmax
from softmax_lab.teaching.formulas.scene import Scene

HESSIAN_SIDE = 120
ROUNDING = 1e-13  # an eigenvalue below this share of the largest can't be told from zero
STAND_IN_L2 = 1e-3  # shows what a penalty does to a model that has none


@dataclass(frozen=True, eq=False)
class Shift:
    psi: np.ndarray
    theta: np.ndarray  # with ψ subtracted
    probabilities: np.ndarray  # the chosen row's
    largest_change: float  # in any probability of any training row
    cross_entropy: tuple[float, float]  # before and after
    penalty: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Spectrum:
    eigenvalues: np.ndarray  # in size, the smallest first
    zeros: int
    disagreement: float | None  # between two solutions for Newton's step, relative; None if there was no solving it


@dataclass(frozen=True, eq=False)
class Curvature:
    columns: int  # of Θ that the Hessian covers
    l2: float
    floor: float  # eigenvalues up to this count as zero
    plain: Spectrum
    pinned: Spectrum
    penalised: Spectrum
    both: Spectrum


def shift(scene: Scene, amount: float, pin: bool) -> Shift:
    """Subtract `amount` from every weight or, with `pin`, the first shown class's weights from every class's."""
    objective, before = scene.lesson.objective, scene.theta
    psi = before[scene.classes[0]] if pin else np.full(before.shape[1], amount)
    after = before - psi
    old, new = (softmax(scores(theta, objective.X)) for theta in (before, after))
    return Shift(
        psi=psi,
        theta=after,
        probabilities=softmax(scene.scores_at(after)),
        largest_change=float(np.abs(new - old).max()),
        cross_entropy=(objective.cross_entropy(before), objective.cross_entropy(after)),
        penalty=(objective.penalty(before), objective.penalty(after)),
    )


def curvature(scene: Scene) -> Curvature | None:
    """The Hessian of the intercepts and the strongest features' weights, unless the classes alone are too many."""
    lesson, k = scene.lesson, len(scene.names)
    if k > 2 * HESSIAN_SIDE:
        return None
    columns = np.append(0, np.sort(lesson.ranking[: max(1, HESSIAN_SIDE // k - 1)]) + 1)
    theta, l2 = scene.theta[:, columns], lesson.model.l2 or STAND_IN_L2
    parts = [lesson.part(scene.theta, columns, penalty) for penalty in (0.0, l2)]
    systems = [(part.hessian(theta), part.gradient(theta).ravel()) for part in parts]
    floor = ROUNDING * max(float(np.linalg.norm(systems[1][0], 2)), 1e-3)
    spectra = [_spectrum(H[cut:, cut:], slope[cut:], floor) for H, slope in systems for cut in (0, len(columns))]
    return Curvature(len(columns), l2, floor, *spectra)


def _spectrum(H: np.ndarray, gradient: np.ndarray, floor: float) -> Spectrum:
    eigenvalues = np.sort(np.abs(np.linalg.eigvalsh(H)))
    return Spectrum(eigenvalues, int(np.sum(eigenvalues <= floor)), _disagreement(H, gradient))


def _disagreement(H: np.ndarray, gradient: np.ndarray) -> float | None:
    """Solve for Newton's step with the weights listed forwards and backwards. Only rounding can tell the two apart."""
    try:
        forwards, backwards = np.linalg.solve(H, gradient), np.linalg.solve(H[::-1, ::-1], gradient[::-1])[::-1]
    except np.linalg.LinAlgError:
        return None
    size = np.abs([forwards, backwards]).max()
    return float(np.abs(forwards / size - backwards / size).max()) if 0 < size < np.inf else None if size else 0.0
