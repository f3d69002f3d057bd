"""Variables, and the terms that they make: a number, its spline, a level against a baseline, and products of two."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

KNOT_QUANTILES = (0.05, 0.35, 0.65, 0.95)  # Harrell's for four knots, which Stata's mkspline and R's rms also use
NOT_CHOSEN = "not chosen"  # the baseline of each choice of a multi-select column


@dataclass(frozen=True)
class Term:
    """One column of the design matrix. With no `column`, it is the intercept."""

    column: str | None = None
    level: str | None = None
    baseline: str | None = None
    spread: float = 1.0  # a number's standard deviation
    unit: str = ""
    title: str = ""  # the file's label for the column, or else its name
    spline: int | None = None  # which of a spline's basis functions this is; 0 is the number itself
    partner: "Term | None" = None  # in an interaction, the term that this one is multiplied by
    condition: str = field(default="", compare=False)  # where its odds ratio holds, such as "age is 48"

    @property
    def factors(self) -> tuple["Term", ...]:
        """The term itself, or the two that an interaction multiplies."""
        return (self,) if self.partner is None else (replace(self, partner=None), self.partner)

    @property
    def name(self) -> str:
        """Such as Intercept, age, age', sex=F or sex=F:age."""
        if self.column is None:
            return "Intercept"
        name = self.column if self.level is None else f"{self.column}={self.level}"
        name = name.ljust(len(name) + (self.spline or 0), "'")
        return name if self.partner is None else f"{name}:{self.partner.name}"

    @property
    def source(self) -> str:
        """The column or the interaction that the term belongs to, such as sex or sex:age."""
        return self.column or "" if self.partner is None else f"{self.column}:{self.partner.column}"

    @property
    def label(self) -> str:
        """The term's label beside its odds ratio in a plot or a table, such as 'income (per 10,000)'."""
        if self.partner is not None:
            return " × ".join(factor.label for factor in self.factors)
        if self.level is not None:
            return self.qualified(f"{self.title}: {self.level} vs {self.baseline}")
        return self.qualified(self.title if self.change == "1" else f"{self.title} (per {self.change})")

    def qualified(self, text: str) -> str:
        """Return the text with the term's condition after it, if it has one."""
        return f"{text}, where {self.condition}" if self.condition else text

    @property
    def in_spline(self) -> bool:
        """Whether the term is part of a curve, so that its odds ratio has no meaning alone."""
        return any(factor.spline is not None for factor in self.factors)

    @property
    def change(self) -> str:
        """The step in words, such as '10 kg' or '1 year'."""
        unit = self.unit[:-1] if self.step == 1 and self.unit in ("days", "weeks", "months", "years") else self.unit
        return f"{self.step:,.10g} {unit}".rstrip()

    @property
    def step(self) -> float:
        """The change that odds ratios are quoted for: one unit, or a power of ten if that suits the column's scale."""
        step = 1.0 if 0.3 <= self.spread < 100 else 10.0 ** math.floor(math.log10(self.spread))
        return step if self.partner is None else step * self.partner.step


INTERCEPT = Term()


@dataclass(frozen=True, eq=False)
class Variable:
    """A column's typed values, or one choice of a multi-select column, and how they enter the model."""

    name: str
    values: np.ndarray  # (rows,) numbers, or indices into `levels`. Until `take`, NaN marks a missing cell
    levels: tuple[str, ...] = ()
    unit: str = ""
    title: str = ""
    baseline: int = 0  # an index into `levels`
    knots: tuple[float, ...] = ()  # of a number that enters as a natural cubic spline
    is_choice: bool = False  # it is one choice of a multi-select column

    @property
    def width(self) -> int:
        """The number of main-effect terms that this variable has."""
        return len(self.levels) - 1 if self.levels else max(len(self.knots) - 1, 1)

    @cached_property
    def unit_term(self) -> Term:
        """A number as a single term, which names its marginal effect even if it enters as a spline."""
        size = np.abs(self.values).max()  # squares of very large or very small numbers would leave the range of floats
        deviations = self.values / size
        deviations -= deviations.sum() / len(deviations)
        spread = float(size) * math.sqrt(deviations @ deviations / (len(deviations) - 1))
        return Term(self.name, spread=spread, unit=self.unit, title=self.title)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """This variable's main-effect terms, in the order of `basis`."""
        if self.levels:
            baseline = self.levels[self.baseline]
            others = (level for code, level in enumerate(self.levels) if code != self.baseline)
            return tuple(Term(self.name, level, baseline, title=self.title) for level in others)
        if self.knots:
            return tuple(replace(self.unit_term, spline=order) for order in range(self.width))
        return (self.unit_term,)

    def basis(self, values: np.ndarray) -> list[np.ndarray]:
        """Return one array for each of the variable's terms: its level indicators, spline basis or `values` itself."""
        if self.levels:
            return [values == code for code in range(len(self.levels)) if code != self.baseline]
        return spline_basis(values, self.knots) if self.knots else [values]

    def by_class(self, y: np.ndarray, frequencies: np.ndarray | None = None) -> np.ndarray:
        """Return a category's number of cases in each level and class, (levels, k)."""
        k = y.max() + 1
        return np.bincount(self.values * k + y, frequencies, len(self.levels) * k).reshape(-1, k)

    def take(self, rows: np.ndarray) -> "Variable":
        """Return the variable in some complete rows, without the levels that are in none of them."""
        values = self.values[rows]
        if not self.levels:
            return replace(self, values=values)
        codes = values.astype(np.intp)
        present = np.bincount(codes, minlength=len(self.levels)) > 0
        levels = tuple(level for level, there in zip(self.levels, present, strict=True) if there)
        return replace(self, values=(np.cumsum(present) - 1)[codes], levels=levels)


def quantiles(values: np.ndarray, shares: tuple[float, ...], frequencies: np.ndarray | None = None) -> np.ndarray:
    """Return the values at these quantiles. A row with a frequency counts that many times."""
    return np.quantile(values, shares, method="inverted_cdf", weights=frequencies)


def spline_knots(values: np.ndarray, frequencies: np.ndarray | None = None) -> tuple[float, ...]:
    """Return four knots at quantiles of the values or, if ties make those coincide, of the distinct values.

    It returns () if there are fewer than four distinct values.
    """
    for knots in (quantiles(values, KNOT_QUANTILES, frequencies), quantiles(np.unique(values), KNOT_QUANTILES)):
        if (np.diff(knots) > 0).all():
            return tuple(knots.tolist())
    return ()


def spline_basis(x: np.ndarray, knots: tuple[float, ...]) -> list[np.ndarray]:
    """Return a natural cubic spline's basis: x, and a function for each knot but the last two, as Stata's mkspline.

    With knots t₁ … t_K, function j is
        [(x − t_j)₊³ − (x − t_{K−1})₊³ (t_K − t_j) / (t_K − t_{K−1}) + (x − t_K)₊³ (t_{K−1} − t_j) / (t_K − t_{K−1})]
    over (t_K − t₁)². It is a straight line beyond the last knot, and is computed as one, since the cubes would cancel.
    `x` may be complex, for a derivative by the complex step.
    """
    span = knots[-1] - knots[0]
    u, (*inner, penultimate, _) = (x - knots[0]) / span, (np.array(knots) - knots[0]) / span
    beyond = _positive_part(u - 1)
    within = np.where(u.real > 1, 1, u)
    basis = [x]
    for knot in inner:
        ratio = (1 - knot) / (1 - penultimate)
        cubic = _positive_part(within - knot) ** 3 - ratio * _positive_part(within - penultimate) ** 3
        basis.append(span * (cubic + 3 * (1 - knot) * (penultimate - knot) * beyond))
    return basis


def _positive_part(x: np.ndarray) -> np.ndarray:
    """max(x, 0), going by the real part if x is complex."""
    return np.where(x.real > 0, x, 0)
