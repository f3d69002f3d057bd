"""What inference gives. A figure that does not exist is None."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from softmax_lab.inference.contrasts import Contrasts
from softmax_lab.inference.design import Term, find_level
from softmax_lab.inference.rounding import tabulate
from softmax_lab.tables import Table

COLLINEAR = "set aside as collinear"
SHARED = "also carries a term set aside"
LOOSE = "barely determined: use the column's test"
WILD = 10  # a level's standard error, past which its interval spans 17 powers of ten
Z95 = NormalDist().inv_cdf(0.975)


class _Wald:
    """The test and the 95% interval that follow from an estimate and its standard error."""

    estimate: float | None
    std_error: float | None

    @property
    def z(self) -> float | None:
        return self.estimate / self.std_error if self.estimate is not None and self.std_error else None

    @property
    def p(self) -> float | None:
        return None if (z := self.z) is None else math.erfc(abs(z) / math.sqrt(2))

    @property
    def span(self) -> tuple[float, float, float] | None:
        """The estimate, and the low and high ends of its interval."""
        if self.estimate is None or self.std_error is None:
            return None
        return self.estimate, self.estimate - Z95 * self.std_error, self.estimate + Z95 * self.std_error

    def _figures(self) -> dict[str, float | None]:
        _, low, high = self.span or (None, None, None)
        test = {"estimate": self.estimate, "std_error": self.std_error, "z": self.z, "p": self.p}
        return test | {"low": low, "high": high}


@dataclass(frozen=True)
class Coefficient(_Wald):
    """A term's part in the log odds of one class against the reference class."""

    label: str
    reference: str
    term: Term
    estimate: float | None = None
    std_error: float | None = None
    note: str = ""

    def record(self) -> dict[str, Any]:
        # Beyond e^±700 a ratio is no longer a float, though its logarithm still is.
        odds = [math.exp(x) if abs(x) < 700 else None for x in self.span] if self.span else [None] * 3
        names = {"class": self.label, "reference": self.reference, "term": self.term.name}
        ratios = dict(zip(("odds_ratio", "odds_low", "odds_high"), odds, strict=True))
        return names | {"baseline": self.term.baseline} | self._figures() | ratios | {"note": self.note}


@dataclass(frozen=True)
class Effect(_Wald):
    """The mean change in a class's probability: per unit of a number, or from a category's baseline to a level."""

    label: str
    term: Term
    estimate: float | None = None
    std_error: float | None = None
    note: str = ""

    def record(self) -> dict[str, Any]:
        names = {"class": self.label, "term": self.term.name, "baseline": self.term.baseline}
        return names | self._figures() | {"note": self.note}


@dataclass(frozen=True)
class RatioTest:
    """A likelihood-ratio test of one column or, where `column` is None, of them all."""

    column: str | None
    statistic: float | None
    df: int

    @property
    def p(self) -> float | None:
        from scipy.special import chdtrc

        return None if self.statistic is None else float(chdtrc(self.df, self.statistic))

    def record(self) -> dict[str, Any]:
        return {"column": self.column, "statistic": self.statistic, "df": self.df, "p": self.p}


@dataclass(frozen=True, eq=False)
class Notes:
    """Why a term's figure is missing, or what to read it with."""

    set_aside: dict[Term, tuple[Term, ...]]
    near: bool

    def on(self, term: Term, error: float | None) -> str:
        if term in self.set_aside:
            return COLLINEAR
        if error is None:
            return "no estimate: separation" + ", or nearly" * self.near
        if term.level is not None and error > WILD:
            return LOOSE
        return SHARED * any(term in partners for partners in self.set_aside.values())


@dataclass(frozen=True, eq=False)
class Separation:
    kind: str  # "complete" if every row is told from every other class, or else "quasi-complete"
    pairs: tuple[tuple[str, str], ...]  # classes that are told apart in some rows or in all
    columns: tuple[str, ...]  # those with a coefficient that has no estimate
    causes: tuple[str, ...]  # as few of them as were found to give the whole separation by themselves
    instead: tuple[str, ...]  # if most coefficients are withheld, some columns with which none would be
    notices: tuple[str, ...]
    climb: np.ndarray  # (2, points): distances along a separating direction, and the log-likelihood at each


@dataclass(frozen=True, eq=False)
class Statistics:
    target: str
    counts: dict[str, int]  # rows used, by class
    left_out: int
    reference: str
    columns: tuple[str, ...]
    terms: tuple[Term, ...]  # those set aside too
    contrasts: Contrasts
    notes: Notes
    log_likelihood: float  # under separation, its upper limit
    tests: tuple[RatioTest, ...]
    effects: tuple[Effect, ...]
    separation: Separation | None
    notices: tuple[str, ...]

    def against(self, reference: str | None) -> "Statistics":
        """The same fit, read against another class if one is named."""
        if reference is None:
            return self
        return replace(self, reference=self.classes[find_level(reference, self.classes, "class", self.target)])

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        every = self.contrasts.against(self.classes.index(self.reference))
        return tuple(
            Coefficient(name, self.reference, term, value, error, self.notes.on(term, error))
            for name, found in zip(self.classes, every, strict=True)
            if name != self.reference
            for term in (Term(), *self.terms)
            for value, error in [found.get(term, (None, None))]
        )

    @property
    def baselines(self) -> dict[str, str]:
        return {term.column: term.baseline for term in self.terms if term.column and term.baseline}

    @property
    def set_aside(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.notes.set_aside)

    @property
    def parameters(self) -> int:
        return (len(self.classes) - 1) * len(self.contrasts.terms)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.counts)

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def has_odds_ratios(self) -> bool:
        return any(c.span and c.term.column is not None for c in self.coefficients)

    @property
    def null_log_likelihood(self) -> float:
        return sum(count * math.log(count / self.rows) for count in self.counts.values())

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.rows) * self.parameters - 2 * self.log_likelihood

    @property
    def mcfadden_r2(self) -> float:
        return max(1 - self.log_likelihood / self.null_log_likelihood, 0.0)

    @property
    def model_test(self) -> RatioTest:
        statistic = max(2 * (self.log_likelihood - self.null_log_likelihood), 0.0)
        return RatioTest(None, statistic, self.parameters - len(self.counts) + 1)

    def table(self, rounded: bool = False) -> Table:
        """One row for each coefficient, with every digit for export or rounded for reading."""
        return tabulate("coefficients", [coefficient.record() for coefficient in self.coefficients], rounded)

    def tests_table(self, rounded: bool = False) -> Table:
        whole = self.model_test.record() | {"column": "All columns together"}
        return tabulate("likelihood-ratio tests", [whole, *(test.record() for test in self.tests)], rounded)

    def effects_table(self, rounded: bool = False) -> Table:
        return tabulate("average marginal effects", [effect.record() for effect in self.effects], rounded)

    def record(self) -> dict[str, Any]:
        """Everything, in types that JSON has."""
        plain = ("target", "rows", "left_out", "reference", "columns", "baselines", "parameters", "log_likelihood")
        derived = ("null_log_likelihood", "aic", "bic", "mcfadden_r2", "set_aside", "notices")
        found = self.separation
        return {name: getattr(self, name) for name in (*plain, *derived)} | {
            "classes": self.counts,
            "separation": found
            and {"kind": found.kind, "classes": found.pairs, "columns": found.columns, "causes": found.causes},
            "coefficients": [coefficient.record() for coefficient in self.coefficients],
            "model_test": self.model_test.record(),
            "column_tests": [test.record() for test in self.tests],
            "marginal_effects": [effect.record() for effect in self.effects],
        }
