"""Everything that an analysis gives. A figure that does not exist, or is not valid for the design, is None."""

import math
from dataclasses import dataclass
from typing import Any

from softmax_lab.inference.design import Design
from softmax_lab.inference.diagnosis import Separation
from softmax_lab.inference.estimates import Coefficient, JointTest, MarginalEffect
from softmax_lab.inference.margins import AdjustedProbabilities, Margins
from softmax_lab.inference.models import null_log_likelihood
from softmax_lab.inference.rounding import tabulate
from softmax_lab.inference.spec import InferenceSpec
from softmax_lab.schema.survey import SurveyRole
from softmax_lab.tables import Table


@dataclass(frozen=True, eq=False)
class Statistics:
    """A coefficient table with its tests, marginal effects and notices."""

    spec: InferenceSpec
    design: Design
    reference: str
    other_reference: str | None  # if no odds ratio exists against the reference, a class against which some do
    coefficients: tuple[Coefficient, ...]
    odds_ratios: tuple[Coefficient, ...]  # those to plot or print: see odds_ratios.py
    log_likelihood: float | None  # under separation, its supremum. None with sampling weights
    test_method: str  # "likelihood-ratio", "penalised likelihood-ratio" or "Wald"
    model_test: JointTest
    tests: tuple[JointTest, ...]
    effects: tuple[MarginalEffect, ...]
    margins: Margins  # gives adjusted probabilities
    separation: Separation | None
    suggested_design: dict[SurveyRole, str]  # columns that look like a survey's, and are not in use
    notices: tuple[str, ...]

    @property
    def target(self) -> str:
        """The name of the column of classes."""
        return self.design.target

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes that have a complete row."""
        return self.design.classes

    @property
    def only_outcome(self) -> str | None:
        """With two classes, the name of the one that is not the reference. None with more classes."""
        return self.coefficients[0].outcome if len(self.classes) == 2 else None

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the model's columns."""
        return self.design.columns

    @property
    def counts(self) -> dict[str, int]:
        """The number of cases in each class. A row with a frequency counts that many times."""
        return dict(zip(self.classes, self.design.class_sizes.tolist(), strict=True))

    @property
    def rows(self) -> int:
        """The number of cases in the fit."""
        return int(self.design.class_sizes.sum())

    @property
    def left_out(self) -> int:
        """The number of the table's cases that are not in the fit."""
        return self.design.left_out

    @property
    def baselines(self) -> dict[str, str]:
        """Each category's baseline level."""
        return {v.name: v.levels[v.baseline] for v in self.design.variables if v.levels and not v.is_choice}

    @property
    def set_aside(self) -> tuple[str, ...]:
        """The names of the collinear terms, which have no coefficients."""
        return tuple(term.name for term in self.margins.coordinates.set_aside)

    @property
    def parameters(self) -> int:
        """The number of coefficients, not counting dropped collinear terms."""
        return (len(self.classes) - 1) * (len(self.margins.coordinates.terms) + 1)

    @property
    def withheld_by_separation(self) -> bool:
        """Whether separation leaves coefficients without an estimate, as it does unless they are Firth's."""
        return self.separation is not None and not self.spec.firth

    @property
    def has_odds_ratios(self) -> bool:
        """Whether any coefficient but an intercept has an estimate."""
        return any(c.span for c in self.odds_ratios)

    @property
    def null_log_likelihood(self) -> float | None:
        """The log-likelihood with intercepts alone."""
        return None if self.log_likelihood is None else null_log_likelihood(self.design)

    @property
    def aic(self) -> float | None:
        """Akaike's information criterion, or None unless the fit is maximum likelihood on independent rows."""
        return self._information_criterion(2)

    @property
    def bic(self) -> float | None:
        """The Bayesian information criterion, or None unless the fit is maximum likelihood on independent rows."""
        return self._information_criterion(math.log(self.rows))

    @property
    def mcfadden_r2(self) -> float | None:
        """McFadden's pseudo-R²: 1 − log-likelihood / null log-likelihood. None with sampling weights."""
        if self.log_likelihood is None:
            return None
        return max(1 - self.log_likelihood / null_log_likelihood(self.design), 0.0)

    @property
    def errors(self) -> str:
        """Where the standard errors come from: 'model', 'robust', 'cluster' or 'survey'."""
        study = self.design.study
        if study.weight_column or study.strata_column:
            return "survey"
        if study.cluster_column:
            return "cluster"
        return "model" if study.is_independent else "robust"

    def table(self, rounded: bool = False) -> Table:
        """Return one row for each coefficient, with every digit for export or rounded for reading."""
        name = "Firth’s coefficients" if self.spec.firth else "coefficients"
        return self._tabulate(name, [coefficient.record() for coefficient in self.coefficients], rounded)

    def tests_table(self, rounded: bool = False) -> Table:
        """Return one row for each joint test, the whole model's first."""
        records = [self.model_test.record() | {"column": "All columns together"}, *(t.record() for t in self.tests)]
        return self._tabulate(f"{self.test_method} tests", records, rounded)

    def effects_table(self, rounded: bool = False) -> Table:
        """Return one row for each class's average marginal effect of each number and level."""
        return self._tabulate("average marginal effects", [effect.record() for effect in self.effects], rounded)

    def probabilities_table(self, adjusted: AdjustedProbabilities, rounded: bool = False) -> Table:
        """Return adjusted probabilities from `margins`, one in each row."""
        return self._tabulate("adjusted probabilities", adjusted.records(), rounded)

    def record(self) -> dict[str, Any]:
        """Return everything, in types that JSON has."""
        plain = ("target", "rows", "left_out", "reference", "columns", "baselines", "parameters", "log_likelihood")
        derived = ("null_log_likelihood", "aic", "bic", "mcfadden_r2", "set_aside", "test_method", "notices")
        found, study = self.separation, self.design.study
        return {name: getattr(self, name) for name in (*plain, *derived)} | {
            "classes": self.counts,
            "method": "firth" if self.spec.firth else "maximum likelihood",
            "interactions": self.design.interactions,
            "knots": {variable.name: variable.knots for variable in self.design.variables if variable.knots},
            "labels": {v.name: v.title for v in self.design.variables if v.title != v.name},
            "design": {
                "errors": self.errors,
                "frequency": study.frequency_column,
                "weights": study.weight_column,
                "cluster": study.cluster_column,
                "strata": study.strata_column,
                "units": study.units and study.units.count,
                "df": study.df,
                "suggested": self.suggested_design,
            },
            "separation": found
            and {"kind": found.kind, "classes": found.pairs, "columns": found.columns, "causes": found.causes},
            "coefficients": [coefficient.record() for coefficient in self.coefficients],
            "model_test": self.model_test.record(),
            "column_tests": [test.record() for test in self.tests],
            "marginal_effects": [effect.record() for effect in self.effects],
        }

    def _information_criterion(self, cost: float) -> float | None:
        """−2 log-likelihood plus `cost` for each parameter, or None where that is not valid."""
        if self.log_likelihood is None or self.spec.firth or not self.design.study.is_independent:
            return None
        return cost * self.parameters - 2 * self.log_likelihood

    def _tabulate(self, name: str, records: list[dict[str, Any]], rounded: bool) -> Table:
        """Records as a table, headed t and F if the design has degrees of freedom."""
        return tabulate(name, records, rounded, uses_t=self.design.study.df is not None)
