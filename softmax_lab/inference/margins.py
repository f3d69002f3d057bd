"""Average marginal effects and adjusted probabilities, which follow a column through every term that it enters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from softmax_core import Objective
from softmax_core.margins import FeatureValues, mean_derivatives, mean_probabilities
from softmax_lab.errors import InputError
from softmax_lab.inference import estimates
from softmax_lab.inference.coordinates import Coordinates
from softmax_lab.inference.derived import DerivedColumn, find_derived_columns, with_derived
from softmax_lab.inference.design import Design
from softmax_lab.inference.estimates import MarginalEffect, critical_value, wald_figures
from softmax_lab.inference.models import FittedModel
from softmax_lab.inference.terms import Term, Variable, quantiles
from softmax_lab.progress import Progress, unwatched
from softmax_lab.tables import folded
from softmax_lab.wording import quoted, some

GRID_POINTS = 25  # along a number, from its 1st to its 99th percentile
COMPLEX_STEP = 1e-20  # f(x + ih) = f(x) + ih f′(x) to machine precision, with no cancellation


@dataclass(frozen=True, eq=False)
class AdjustedProbabilities:
    """Each class's mean probability if every row had a given value of a column, and of a second one if `by` is set."""

    target: str
    column: Variable
    by: Variable | None
    classes: tuple[str, ...]
    values: list[float] | list[str]  # of the column
    groups: list[float] | list[str]  # values of `by`; a single "" without it
    estimate: np.ndarray  # (groups, values, k), as are the next three
    std_error: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def records(self) -> list[dict[str, Any]]:
        """Return one row for each class, group and value."""
        figures = {name: getattr(self, name).tolist() for name in ("estimate", "std_error", "low", "high")}
        return [
            {"class": outcome, "column": self.column.name, "value": value}
            | ({"by": self.by.name, "by_value": group} if self.by else {})
            | {name: cells[g][v][c] for name, cells in figures.items()}
            for c, outcome in enumerate(self.classes)
            for g, group in enumerate(self.groups)
            for v, value in enumerate(self.values)
        ]


@dataclass(frozen=True, eq=False)
class Margins:
    """Computes marginal effects and adjusted probabilities from a fit. The design matrix is built only on demand."""

    design: Design
    coordinates: Coordinates
    derived: tuple[DerivedColumn, ...]
    theta: np.ndarray  # (k, n+1), for the scaled terms
    root: np.ndarray  # (k, n+1, r): theta's covariance is root rootᵀ
    offsets: np.ndarray | None  # (m, k): under separation, the pairs that are ruled out
    withheld: dict[Variable, str]  # the variables that have no effect to report, and why

    @classmethod
    def of(cls, model: FittedModel) -> "Margins":
        """Return a fitted model's margins."""
        design, contrasts, coordinates = model.design, model.contrasts, model.contrasts.coordinates
        derived = find_derived_columns(design, coordinates)
        # A separating column's effect is withheld, since it depends on where in the gap the boundary is put.
        faults = {term: estimates.EMPTY_CELL for term in coordinates.set_aside if term.partner is not None}
        faults |= {
            t: model.separation_note for t, ok in zip(coordinates.terms, contrasts.estimable, strict=True) if not ok
        }
        withheld = {variable: note for term, note in faults.items() for variable, _ in design.factors[term]}
        for column in reversed(derived):
            if column.variable in withheld:
                withheld |= dict.fromkeys(column.parents, withheld[column.variable])
        withheld |= {column.variable: f"moves with {some(v.name for v in column.parents)}" for column in derived}
        theta, root = contrasts.theta @ coordinates.whitening.T, coordinates.whitening @ contrasts.root
        return cls(design, coordinates, derived, theta, root, model.objective.offsets, withheld)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that have adjusted probabilities."""
        kept = {variable for term in self.coordinates.terms for variable, _ in self.design.factors[term]}
        return tuple(v.name for v in self.design.variables if v in kept and not (v in self.withheld or v.is_choice))

    def partner(self, column: str) -> str | None:
        """Return the other column of the first interaction that a column is in, if it can split the column's plot."""
        others = (a if b == column else b for a, b in self.design.interactions if column in (a, b))
        return next((name for name in others if name in self.columns), None)

    def average_effects(self, model: FittedModel, progress: Progress = unwatched) -> Iterator[MarginalEffect]:
        """Yield each class's effect of each number and each level. `model` is the one that these margins are of."""
        objective, design = self._scaled_objective(), self.design
        found: dict[Term, tuple[np.ndarray, np.ndarray]] = {}
        variables = [variable for variable in design.variables if variable not in self.withheld]
        if numbers := [variable for variable in variables if not variable.levels]:
            means, jacobians = mean_derivatives(objective, self.theta, [self._derivatives(v) for v in numbers])
            for variable, mean, errors in zip(numbers, means, self._delta_method_errors(jacobians), strict=True):
                found[variable.unit_term] = mean / variable.unit_term.spread, errors / variable.unit_term.spread
        for done, variable in enumerate(variables):
            progress(done / len(variables), "Averaging marginal effects")
            if variable.levels:
                at_levels = [self._probabilities(objective, {variable: code}) for code in range(len(variable.levels))]
                base, base_jacobian = at_levels.pop(variable.baseline)
                for term, (mean, jacobian) in zip(variable.terms, at_levels, strict=True):
                    found[term] = mean - base, self._delta_method_errors(jacobian - base_jacobian)

        for variable in design.variables:
            for term in variable.terms if variable.levels else [variable.unit_term]:
                note = self.withheld.get(variable) or model.note_on(term)
                for outcome, name in enumerate(design.classes):
                    if term in found and note != estimates.COLLINEAR:
                        value, error = (float(figures[outcome]) for figures in found[term])
                        yield MarginalEffect(name, term, **wald_figures(value, error, design.study.df), note=note)
                    else:
                        yield MarginalEffect(name, term, note=note)

    def adjusted_probabilities(
        self, column: str, by: str | None = None, progress: Progress = unwatched
    ) -> AdjustedProbabilities:
        """Return the probabilities along a number or at each level, split by a second column if `by` is given.

        A number that splits them is set to its quartiles. The 95% intervals are symmetric in the log odds, so they
        stay between 0 and 1.
        """
        variable, splitter = self._find_variable(column), None if by is None else self._find_variable(by)
        if variable is splitter:
            raise InputError(f"Adjusted probabilities along {quoted(variable.name)} can't be split by the same column.")
        grid, groups = self._grid(variable), [0.0] if splitter is None else self._split_values(splitter)
        objective, design = self._scaled_objective(), self.design
        mean, error = np.empty((2, len(groups), len(grid), len(self.theta)))
        for g, v in np.ndindex(len(groups), len(grid)):
            progress((g + v / len(grid)) / len(groups), "Averaging probabilities")
            settings = {variable: grid[v]} | ({splitter: groups[g]} if splitter else {})
            mean[g, v], jacobian = self._probabilities(objective, settings)
            error[g, v] = self._delta_method_errors(jacobian)

        p = np.clip(mean, 1e-15, 1 - 1e-15)
        factor = np.exp(np.minimum(critical_value(design.study.df) * error / (p * (1 - p)), 300))
        low, high = p / (p + (1 - p) * factor), p / (p + (1 - p) / factor)
        shown = _display_values(variable, grid), _display_values(splitter, groups) if splitter else [""]
        return AdjustedProbabilities(design.title, variable, splitter, design.classes, *shown, mean, error, low, high)

    def _find_variable(self, column: str) -> Variable:
        """The variable of a named column. Raises InputError if it has no adjusted probabilities."""
        variable = next((v for v in self.design.variables if folded(v.name) == folded(column)), None)
        if variable is None:
            raise InputError(f"{quoted(column)} is not one of the model's columns, {some(self.design.columns, 20)}.")
        if variable.name not in self.columns:
            why = (
                "it is a multi-select column"
                if variable.is_choice
                else self.withheld.get(variable, estimates.COLLINEAR)
            )
            raise InputError(f"{quoted(variable.name)} has no adjusted probabilities ({why}).")
        return variable

    def _grid(self, variable: Variable) -> list[float]:
        """The values to plot: every level or distinct value, or even steps from the 1st to the 99th percentile."""
        if len(distinct := np.unique(variable.values)) <= GRID_POINTS or variable.levels:
            return distinct.tolist()
        low, high = quantiles(variable.values, (0.01, 0.99), self.design.study.frequencies)
        if low == high:
            low, high = distinct[0], distinct[-1]
        return np.linspace(low, high, GRID_POINTS).tolist()

    def _split_values(self, variable: Variable) -> list[float]:
        """The values by which a second column splits the plot: all if they are few, or else its quartiles."""
        if len(distinct := np.unique(variable.values)) <= 4 or variable.levels:
            return distinct.tolist()
        return np.unique(quantiles(variable.values, (0.25, 0.5, 0.75), self.design.study.frequencies)).tolist()

    def _scaled_objective(self) -> Objective:
        """An objective on the scaled terms, with the fit's weights and offsets."""
        X, design = self.coordinates.scaled(self.design), self.design
        return Objective(X, design.y, weights=design.study.weights, classes=len(self.theta), offsets=self.offsets)

    def _moved_terms(self, changed: Mapping[Variable, np.ndarray]) -> FeatureValues:
        """Return the indices of the kept terms that depend on `changed`, and their unscaled values (terms, rows)."""
        moved, terms, factors = with_derived(self.derived, changed), self.coordinates.terms, self.design.factors
        places = [place for place, term in enumerate(terms) if any(v in moved for v, _ in factors[term])]
        values = list(self.design.term_values([terms[place] for place in places], moved))
        return np.array(places, np.intp), np.reshape(values, (len(places), len(self.design.y)))

    def _derivatives(self, variable: Variable) -> FeatureValues:
        """Return the indices of the terms that depend on a numeric variable, and their derivatives (terms, rows).

        The derivatives are of the scaled terms, per standard deviation of the variable, by the complex-step method.
        """
        places, values = self._moved_terms({variable: variable.values + 1j * COMPLEX_STEP * variable.unit_term.spread})
        return places, values.imag / (COMPLEX_STEP * self.coordinates.scales[places, None])

    def _probabilities(self, objective: Objective, settings: Mapping[Variable, float]) -> tuple[np.ndarray, np.ndarray]:
        """The mean probabilities (k,) with some variables set to one value in every row, and their Jacobian."""
        places, values = self._moved_terms({v: np.full(len(objective.y), value) for v, value in settings.items()})
        scaled = (values - self.coordinates.centres[places, None]) / self.coordinates.scales[places, None]
        return mean_probabilities(objective, self.theta, (places, scaled))

    def _delta_method_errors(self, jacobian: np.ndarray) -> np.ndarray:
        """Standard errors (…) by the delta method, from a Jacobian (…, k, n+1)."""
        return np.asarray(np.linalg.norm(np.tensordot(jacobian, self.root), axis=-1))


def _display_values(variable: Variable, values: list[float]) -> list[float] | list[str]:
    """Values as they are shown: the levels' names, or the numbers themselves."""
    return [variable.levels[int(code)] for code in values] if variable.levels else values
