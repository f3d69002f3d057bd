"""FittedModel, the base class for coefficients and tests of terms, and its maximum-likelihood subclass."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softmax_core import Objective
from softmax_core.inference import OnStep, constrained_log_likelihood
from softmax_lab.inference import estimates
from softmax_lab.inference.contrasts import Contrasts
from softmax_lab.inference.coordinates import whiten
from softmax_lab.inference.design import Design
from softmax_lab.inference.estimates import Coefficient, wald_figures
from softmax_lab.inference.mle import MaximumLikelihood, TooLargeToCheck, fit_mle, is_large, refit_log_likelihood
from softmax_lab.inference.separating_values import separating_values
from softmax_lab.inference.study import sandwich_root
from softmax_lab.inference.terms import INTERCEPT, Term
from softmax_lab.progress import Progress, unwatched

REFIT_WORK = 1e10  # rows × the Hessian's side², for all the tests that need fresh fits
WILD_ERROR = 10  # a level's standard error, past which its interval spans 17 powers of ten


@dataclass(frozen=True, eq=False)
class FittedModel:
    """The base class of fitted models, which gives coefficients with Wald intervals and tests."""

    design: Design
    objective: Objective  # on the whitened rows. Under separation, its offsets rule out the separated pairs
    contrasts: Contrasts
    log_likelihood: float

    @property
    def test_method(self) -> str:
        """How terms are tested: 'likelihood-ratio', 'penalised likelihood-ratio' or 'Wald'."""
        return "Wald"

    @cached_property
    def separating(self) -> tuple[str, ...]:
        """The columns and interactions with a coefficient that has no estimate."""
        terms, estimable = self.contrasts.coordinates.terms, self.contrasts.estimable
        return tuple(dict.fromkeys(term.source for term, exists in zip(terms, estimable, strict=True) if not exists))

    @property
    def separation_note(self) -> str:
        """The note on a figure that separation withholds."""
        return estimates.SEPARATED

    def coefficients(self, reference: int, progress: Progress = unwatched) -> tuple[Coefficient, ...]:
        """Return every class's coefficients against the reference class. Dropped collinear terms have no estimate."""
        return tuple(self._wald_coefficients(reference))

    def likelihood_ratio(self, places: np.ndarray, on_step: OnStep = None) -> float | None:
        """Return the χ² for dropping the kept terms at indices `places`, or None. The base class always gives None."""
        return None

    def note_on(self, term: Term) -> str:
        """Return a note if the term was dropped as collinear or absorbs the effect of one that was. Otherwise ""."""
        set_aside = self.contrasts.coordinates.set_aside
        if not set_aside:
            return ""
        if term in set_aside:
            return estimates.COLLINEAR
        return estimates.CARRIES_ANOTHER if any(term in others for others in set_aside.values()) else ""

    def _wald_coefficients(self, reference: int) -> Iterator[Coefficient]:
        """Yield every coefficient against the reference class, with Wald's test and interval and any note."""
        classes, df = self.design.classes, self.design.study.df
        kept = {term: index for index, term in enumerate((INTERCEPT, *self.contrasts.coordinates.terms))}
        terms = [(term, kept.get(term), self.note_on(term)) for term in (INTERCEPT, *self.design.terms)]
        values, errors = (figures.tolist() for figures in self.contrasts.against(reference))
        for outcome, name in enumerate(classes):
            for term, index, note in terms if outcome != reference else ():
                figures = {} if index is None else wald_figures(values[outcome][index], errors[outcome][index], df)
                if index is not None and not figures:
                    note = self.separation_note
                elif figures and term.level is not None and term.partner is None and figures["std_error"] > WILD_ERROR:
                    note = note if self._is_in_interaction(term) else estimates.BARELY_DETERMINED
                yield Coefficient(name, classes[reference], term, **figures, note=note)

    def _is_in_interaction(self, term: Term) -> bool:
        """Whether the term's column is in an interaction, where a large error may only mean that zero is far away."""
        return any(term.column in pair for pair in self.design.interactions)


@dataclass(frozen=True, eq=False)
class MleModel(FittedModel):
    """A maximum likelihood fit, with model-based or sandwich errors."""

    mle: MaximumLikelihood

    @classmethod
    def fit(cls, design: Design, on_step: OnStep = None) -> "MleModel":
        """Fit a design. Raises NotConverged if neither a maximum nor its limit under separation can be found."""
        (coordinates, white), classes = whiten(design), len(design.classes)
        if is_large(white, classes):
            for variable in design.variables:
                if evidence := next(separating_values(variable, design), ""):
                    raise TooLargeToCheck(classes, evidence)
        mle = fit_mle(Objective(white, design.y, weights=design.study.weights, classes=classes), on_step)
        optimum = mle.optimum
        root = optimum.root if design.study.is_independent else sandwich_root(optimum, design.study)
        contrasts = Contrasts(coordinates, optimum.theta, root, mle.flat)
        return cls(design, optimum.objective, contrasts, optimum.log_likelihood + 0.0, mle)

    @property
    def test_method(self) -> str:
        """Likelihood-ratio tests for independent rows, and otherwise Wald tests."""
        return "likelihood-ratio" if self.design.study.is_independent else "Wald"

    @property
    def separation_note(self) -> str:
        """The note on a figure that separation, or near separation, withholds."""
        return estimates.NEARLY_SEPARATED if self.mle.nearly_separated else estimates.SEPARATED

    @property
    def can_refit(self) -> bool:
        """Whether there is time for a fresh fit without each of the separating columns."""
        side = self.contrasts.theta.size
        return len(self.separating) * (len(self.design.y) + side) * side**2 <= REFIT_WORK

    def likelihood_ratio(self, places: np.ndarray, on_step: OnStep = None) -> float | None:
        """Return the likelihood-ratio χ² for dropping the kept terms at `places`, or None if that fit fails."""
        coordinates, estimable = self.contrasts.coordinates, self.contrasts.estimable[places].all()
        smaller = None
        if len(places) == len(coordinates.terms):
            smaller = null_log_likelihood(self.design)
        elif estimable and not self.mle.nearly_separated:
            # The separating directions don't need these terms, so the smaller model has the same limit.
            smaller = constrained_log_likelihood(self.mle.optimum, self.contrasts.constraints(places), on_step)
        if smaller is None and (estimable or self.can_refit):
            smaller = refit_log_likelihood(self.mle, coordinates.without(self.objective.X, places), on_step)
        return None if smaller is None else max(2 * (self.log_likelihood - smaller), 0.0)


def null_log_likelihood(design: Design) -> float:
    """Return the log-likelihood of the model that has intercepts alone."""
    totals = np.bincount(design.y, design.study.weights)
    return float(totals @ np.log(totals / totals.sum()))


def stage(progress: Progress, fraction: float, message: str) -> OnStep:
    """Report the start of a stage, and return a callback for its solver's steps, through which it can be stopped."""
    progress(fraction, message)
    return lambda _: progress(fraction, message)
