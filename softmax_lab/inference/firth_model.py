"""Firth's estimates as a fitted model, with profile intervals and penalised likelihood-ratio tests."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from softmax_core import Objective
from softmax_core.inference import OnStep, total_weight
from softmax_lab.errors import InputError
from softmax_lab.inference import estimates
from softmax_lab.inference.contrasts import Contrasts
from softmax_lab.inference.coordinates import whiten
from softmax_lab.inference.design import FIND_COLUMNS, Design
from softmax_lab.inference.estimates import Coefficient, critical_value, two_sided_p
from softmax_lab.inference.firth import PenalisedLikelihood, PenalisedPoint
from softmax_lab.inference.models import FittedModel, stage
from softmax_lab.inference.separation import NotConverged
from softmax_lab.inference.terms import INTERCEPT
from softmax_lab.progress import Progress, unwatched

# Work is counted as rows × the Hessian's side².
FIRTH_WORK = 4e9  # for one evaluation of the penalised likelihood, of which a fit takes some dozens
PROFILE_WORK = 2e9  # for one evaluation for each coefficient that is profiled, which takes some dozens too


@dataclass(frozen=True, eq=False)
class FirthModel(FittedModel):
    """Firth's estimates, with intervals and tests from the penalised likelihood."""

    best: PenalisedPoint
    has_lower_maximum: bool  # another local maximum was found on the way to this one

    @classmethod
    def fit(cls, design: Design, on_step: OnStep = None, start: PenalisedPoint | None = None) -> "FirthModel":
        """Fit a design of independent rows. Raises InputError for any other, or for one that is too large."""
        if not design.study.is_independent:
            raise InputError(
                "Firth's estimates take the rows as independent, so they can't be combined with sampling weights, "
                "clusters, strata or robust errors."
            )
        if len(design.y) * ((len(design.classes) - 1) * (len(design.terms) + 1)) ** 2 > FIRTH_WORK:
            raise InputError(f"This model has too many rows and terms for Firth's estimates. {FIND_COLUMNS}")
        coordinates, white = whiten(design)
        objective = Objective(white, design.y, weights=design.study.weights, classes=len(design.classes))
        likelihood = PenalisedLikelihood(objective, on_step)
        best = likelihood.maximum(start)
        theta = likelihood.theta(best.beta)
        contrasts = Contrasts(coordinates, theta, likelihood.theta(best.root), np.zeros((*theta.shape, 0)))
        log_likelihood = -total_weight(objective) * objective.value(theta)
        return cls(design, objective, contrasts, log_likelihood, best, has_lower_maximum=start is not None)

    @property
    def most_profiled(self) -> int:
        """The largest number of coefficients that can be given profile intervals within PROFILE_WORK."""
        side = len(self.best.beta)
        return int(PROFILE_WORK / ((len(self.design.y) + 4 * side) * side**2))

    @property
    def test_method(self) -> str:
        """Penalised likelihood-ratio tests, or Wald tests if the model is too large for a fit for each column."""
        return "penalised likelihood-ratio" if self.most_profiled >= len(self.design.sources) else "Wald"

    def coefficients(self, reference: int, progress: Progress = unwatched) -> tuple[Coefficient, ...]:
        """Return the coefficients with profile intervals. In a large model, only the least determined get them."""
        table = [
            replace(c, note=c.note or estimates.NOT_PROFILED) if c.span else c
            for c in self._wald_coefficients(reference)
        ]
        uncertainty = {
            row: c.std_error * np.prod([factor.spread for factor in c.term.factors]) if c.term.column else 0
            for row, c in enumerate(table)
            if c.std_error
        }
        chosen = sorted(uncertainty, key=lambda row: -uncertainty[row])[: self.most_profiled]
        for done, row in enumerate(chosen):
            with suppress(NotConverged):
                table[row] = self._with_profile_interval(
                    table[row], stage(progress, done / len(chosen), "Profiling the likelihood")
                )
        return tuple(table)

    def likelihood_ratio(self, places: np.ndarray, on_step: OnStep = None) -> float | None:
        """Return the penalised χ² for dropping the kept terms at `places`, or None if that fit fails."""
        constraints = self.contrasts.constraints(places)[:, self.contrasts.theta.shape[1] :]
        with suppress(NotConverged):
            return self._penalised_ratio(constraints, on_step)
        return None

    def _penalised_ratio(self, constraints: np.ndarray, on_step: OnStep) -> float:
        """The penalised likelihood-ratio χ² for `constraints @ β = 0`. Both fits have the whole model's penalty."""
        likelihood = PenalisedLikelihood(self.objective, on_step)
        smaller = likelihood.constrained_maximum(self.best, constraints, np.zeros(len(constraints)))
        return max(2 * (self.best.value - smaller.value), 0.0)

    def _with_profile_interval(self, coefficient: Coefficient, on_step: OnStep) -> Coefficient:
        """The coefficient with its profile interval, and the signed root of its likelihood ratio as z."""
        classes, term = np.array(self.design.classes), coefficient.term
        signs = (classes == coefficient.outcome).astype(float) - (classes == coefficient.reference)
        index = (INTERCEPT, *self.contrasts.coordinates.terms).index(term)
        contrast = np.kron(signs[1:], self.contrasts.to_original[index])
        size = np.abs(contrast).max()  # rescaling keeps the search well conditioned in any units
        likelihood, z95 = PenalisedLikelihood(self.objective, on_step), critical_value(None)
        low, high = (float(size * likelihood.profile_bound(self.best, contrast / size, z)) for z in (-z95, z95))
        z = float(
            np.copysign(np.sqrt(self._penalised_ratio(contrast[None] / size, on_step)), coefficient.estimate or 0)
        )
        return replace(coefficient, low=low, high=high, z=z, p=two_sided_p(z), note=self.note_on(term))
