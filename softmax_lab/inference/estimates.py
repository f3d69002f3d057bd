"""A coefficient, a marginal effect and a joint test. A figure that does not exist is None."""

import math
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Any, Literal

from softmax_lab.inference.terms import Term

COLLINEAR = "set aside as collinear"
CARRIES_ANOTHER = "also carries a term set aside"
BARELY_DETERMINED = "barely determined: use the column's test"
SEPARATED = "no estimate: separation"
NEARLY_SEPARATED = "no estimate: separation, or nearly"
NOT_PROFILED = "not profiled: Wald interval and test"
EMPTY_CELL = "no estimate: its interaction has an empty cell"


@cache
def critical_value(df: int | None) -> float:
    """Return the 97.5th percentile of t on `df` degrees of freedom, or of the normal distribution if that is None."""
    if df is None:
        return NormalDist().inv_cdf(0.975)
    from scipy.special import stdtrit

    return float(stdtrit(df, 0.975))


def two_sided_p(z: float, df: int | None = None) -> float:
    """Return the chance of a z, or of a t on `df` degrees of freedom, at least this far from zero."""
    if df is None:
        return math.erfc(abs(z) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(df, -abs(z)))


def wald_figures(value: float, error: float, df: int | None) -> dict[str, Any]:
    """Return the fields of an `IntervalEstimate` with Wald's test and interval, or none of them if `value` is NaN."""
    if math.isnan(value):
        return {}
    margin = critical_value(df) * error
    test = {"z": value / error, "p": two_sided_p(value / error, df)} if error else {}
    return {"estimate": value, "std_error": error, "low": value - margin, "high": value + margin} | test


@dataclass(frozen=True, kw_only=True)
class IntervalEstimate:
    """An estimate with its standard error, two-sided test and 95% interval."""

    estimate: float | None = None
    std_error: float | None = None
    z: float | None = None  # t, if the design has degrees of freedom
    p: float | None = None
    low: float | None = None
    high: float | None = None
    note: str = ""  # why figures are missing, or what to read them with

    @property
    def span(self) -> tuple[float, float, float] | None:
        """(estimate, lower bound, upper bound), or None if there is no estimate."""
        if self.estimate is None or self.low is None or self.high is None:
            return None
        return self.estimate, self.low, self.high

    def _numeric_fields(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in ("estimate", "std_error", "z", "p", "low", "high")}


@dataclass(frozen=True)
class Coefficient(IntervalEstimate):
    """A term's part in the log odds of one class, the outcome, against the reference class."""

    outcome: str
    reference: str
    term: Term

    def record(self) -> dict[str, Any]:
        """Return this coefficient, with its odds ratio, as a row of the coefficient table."""
        # exp overflows or underflows beyond about ±700, so such odds ratios are None.
        odds = [math.exp(x) if abs(x) < 700 else None for x in self.span] if self.span else [None] * 3
        names = {"class": self.outcome, "reference": self.reference, "term": self.term.name}
        baseline = ":".join(factor.baseline for factor in self.term.factors if factor.baseline) or None
        ratios = dict(zip(("odds_ratio", "odds_low", "odds_high"), odds, strict=True))
        return names | {"baseline": baseline} | self._numeric_fields() | ratios | {"note": self.note}


@dataclass(frozen=True)
class MarginalEffect(IntervalEstimate):
    """The mean change in a class's probability: per unit of a number, or from a category's baseline to a level."""

    outcome: str
    term: Term

    def record(self) -> dict[str, Any]:
        """Return this effect as a row of the table of marginal effects."""
        names = {"class": self.outcome, "term": self.term.name, "baseline": self.term.baseline}
        return names | self._numeric_fields() | {"note": self.note}


@dataclass(frozen=True)
class JointTest:
    """A test that some terms have no effect in any class. The statistic is χ², or F if it has a denominator."""

    name: str | None  # such as age, sex:age or age (non-linear); None for the whole model
    scope: Literal["model", "column", "interaction", "curve"]
    statistic: float | None
    df: int
    df_denominator: int | None = None
    note: str = ""
    separated: bool = False  # some of the coefficients tested have no estimate, so its p-value is not to be relied on

    @property
    def p(self) -> float | None:
        """The chance of a statistic at least this large if the terms have no effect."""
        from scipy.special import chdtrc, fdtrc

        if self.statistic is None:
            return None
        if self.df_denominator is None:
            return float(chdtrc(self.df, self.statistic))
        return float(fdtrc(self.df, self.df_denominator, self.statistic))

    def record(self) -> dict[str, Any]:
        """Return this test as a row of the table of tests."""
        figures = {"statistic": self.statistic, "df": self.df, "df_denominator": self.df_denominator, "p": self.p}
        return {"column": self.name} | figures | {"note": self.note}
