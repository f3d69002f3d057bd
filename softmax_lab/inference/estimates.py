"""What is worked out from the fit and its rows: the columns' tests and the marginal effects."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softmax_core import Objective
from softmax_core.inference import OnStep, changes, constrained, slopes
from softmax_lab.inference.cases import cases
from softmax_lab.inference.contrasts import Contrasts
from softmax_lab.inference.coordinates import Coordinates, coordinates
from softmax_lab.inference.design import Design, Term
from softmax_lab.inference.results import Effect, Notes, RatioTest
from softmax_lab.inference.separation import Crowded, Limit, is_large, refit, settle

REFIT_WORK = 1e10  # columns × rows × the Hessian's side², for the tests that need fresh fits


@dataclass(frozen=True, eq=False)
class Estimates:
    design: Design
    frame: Coordinates
    limit: Limit

    @staticmethod
    def of(design: Design, on_step: OnStep = None) -> "Estimates":
        frame, classes = coordinates(design), len(design.classes)
        if is_large(frame.white, classes) and any(any(cases(variable, design)) for variable in design.variables):
            raise Crowded
        return Estimates(design, frame, settle(frame.white, design.y, classes, on_step))

    @cached_property
    def contrasts(self) -> Contrasts:
        optimum, frame, sizes = self.limit.optimum, self.frame, np.bincount(self.design.y)
        terms = (Term(), *frame.terms)
        return Contrasts(terms, sizes, optimum.theta, optimum.root, self.limit.flat, frame.mix, frame.unscale)

    @cached_property
    def separating(self) -> tuple[str, ...]:
        """The columns with a coefficient that has no estimate."""
        sound = np.asarray(self.contrasts.exist(0)[:, 1:].all(0))
        return tuple(name for name in self.design.columns if not sound[self.frame.places(name)].all())

    @property
    def can_refit(self) -> bool:
        """Whether there is time for a fresh fit for each of those columns."""
        side = self.limit.optimum.theta.size
        return len(self.separating) * (len(self.design.y) + side) * side**2 <= REFIT_WORK

    def tests(self, announce: Callable[[float, str], OnStep]) -> Iterator[RatioTest]:
        """Each column against the model without it. `announce` hears of each before its fit."""
        optimum, frame, separating = self.limit.optimum, self.frame, self.separating
        k = len(optimum.theta)
        for done, variable in enumerate(self.design.variables):
            on_step = announce(done / len(self.design.variables), variable.name)
            places, without = frame.places(variable.name), None
            if len(places) and variable.name not in separating and not self.limit.near:
                # The separating directions don't need this column, so the smaller model has the same limit.
                zeros = np.kron(np.eye(k)[1:] - np.eye(k)[0], frame.mix[places + 1])
                without = constrained(optimum, zeros, on_step)
            if len(places) and without is None and (self.can_refit or variable.name not in separating):
                without = refit(self.limit, frame.only(set(self.design.columns) - {variable.name}), on_step)
            statistic = None if without is None else max(2 * (optimum.log_likelihood - without), 0.0)
            yield RatioTest(variable.name, statistic, (k - 1) * len(places))

    def effects(self, on_step: OnStep = None) -> Iterator[Effect]:
        """A column behind separation has none: its effect would depend on where in the gap the boundary is put."""
        optimum, frame, separating = self.limit.optimum, self.frame, self.separating
        objective = Objective(frame.scaled, self.design.y, offsets=optimum.objective.offsets)
        theta, root = optimum.theta @ frame.mix.T, frame.mix @ optimum.root
        sound = [variable for variable in self.design.variables if variable.name not in separating]
        numbers = [place for variable in sound if not variable.levels for place in frame.places(variable.name)]
        groups = [(slopes, np.array(numbers))] + [(changes, frame.places(v.name)) for v in sound if v.levels]
        found: dict[Term, list[list[float]]] = {}
        for work, places in groups:
            if on_step:
                on_step(0)
            if len(places):
                values, jacobian = work(objective, theta, places)
                errors = np.linalg.norm(np.tensordot(jacobian, root), axis=2)
                figures = np.stack([values, errors], 2) / frame.scales[places, None, None]
                found.update(zip((frame.terms[place] for place in places), figures.tolist(), strict=True))
        for term in self.design.terms:
            for index, name in enumerate(self.design.classes):
                value, error = found[term][index] if term in found else (None, None)
                yield Effect(name, term, value, error, self.notes.on(term, error))

    @cached_property
    def notes(self) -> Notes:
        return Notes(self.frame.set_aside, self.limit.near)
