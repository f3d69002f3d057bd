"""The odds ratios to plot or publish, each of which can be interpreted by itself.

Most are coefficients. But a spline's coefficients mean nothing alone, so a curve gives ratios between its values. And
in an interaction a column's coefficient holds where the other column is zero, so its ratio is taken at the median.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from softmax_lab.inference.design import Design
from softmax_lab.inference.estimates import NOT_PROFILED, Coefficient, wald_figures
from softmax_lab.inference.firth_model import FirthModel
from softmax_lab.inference.models import FittedModel
from softmax_lab.inference.terms import Term, Variable, quantiles
from softmax_lab.wording import listed

PERCENTILES = (0.1, 0.25, 0.75, 0.9)  # of a curve's column; each is compared with the median

Combination = dict[Term, float]  # a weight for each coefficient in a log odds ratio


def odds_ratios(model: FittedModel, coefficients: Sequence[Coefficient]) -> Iterator[Coefficient]:
    """Yield each class's log odds ratios, given all its coefficients: the columns' first, then the interactions'."""
    design = model.design
    ratios = {term: weights for variable in design.variables for term, weights in _comparisons(variable, design)}
    ratios |= {term: {term: 1.0} for term in design.terms if term.partner is not None and not term.in_spline}
    for _, group in groupby(coefficients, lambda c: c.outcome):
        by_term = {coefficient.term: coefficient for coefficient in group}
        for term, weights in ratios.items():
            if weights == {term: 1.0}:
                yield replace(by_term[term], term=term) if term.condition else by_term[term]
            else:
                yield _linear_combination(model, term, {by_term[part]: weight for part, weight in weights.items()})


def _comparisons(variable: Variable, design: Design) -> Iterator[tuple[Term, Combination]]:
    """Yield each odds ratio to report for a variable, with the weights of the coefficients in its logarithm."""
    partners = {a if b == variable.name else b for a, b in design.interactions if variable.name in (a, b)}
    if not (partners or variable.knots):
        yield from ((term, {term: 1.0}) for term in variable.terms)
        return
    held = {other: _usual_value(other, design) for other in design.variables if other.name in partners}
    condition = listed(
        list(dict.fromkeys(f"{other.title} is {_value_text(other, value)}" for other, value in held.items()))
    )
    if variable.levels:
        start, ends = (
            float(variable.baseline),
            [float(c) for c in range(len(variable.levels)) if c != variable.baseline],
        )
        comparisons = dict(zip(variable.terms, ends, strict=True))
    elif variable.knots:
        start, ends = _usual_value(variable, design), _rounded_quantiles(variable, PERCENTILES, design)
        names = {
            end: _value_text(variable, end)
            for end in (variable.knots if set(ends) == {start} else ends)
            if end != start
        }
        comparisons = {
            Term(variable.name, names[end], _value_text(variable, start), title=variable.title): end for end in names
        }
    else:
        start, comparisons = 0.0, {variable.unit_term: 1.0}

    entered = [term for term, factors in design.factors.items() if any(other is variable for other, _ in factors)]
    for term, end in comparisons.items():
        values = {other: np.full(2, value) for other, value in held.items()} | {variable: np.array([start, end])}
        changes = (float(after) - float(before) for before, after in design.term_values(entered, values))
        weights = {part: change for part, change in zip(entered, changes, strict=True) if change}
        yield replace(term, condition=condition), weights


def _linear_combination(model: FittedModel, term: Term, weights: Mapping[Coefficient, float]) -> Coefficient:
    """A weighted sum of one class's coefficients, with Wald's interval. It has no estimate if one of them has none."""
    contrasts, classes, first = model.contrasts, model.design.classes, next(iter(weights))
    if lacking := next((c for c in weights if c.estimate is None), None):
        return Coefficient(first.outcome, first.reference, term, note=lacking.note)
    places = [contrasts.coordinates.terms.index(c.term) + 1 for c in weights]
    whitened = np.array(list(weights.values())) @ contrasts.to_original[places]
    a, b = classes.index(first.outcome), classes.index(first.reference)
    estimate = float(whitened @ (contrasts.theta[a] - contrasts.theta[b]))
    error = float(np.linalg.norm(whitened @ (contrasts.root[a] - contrasts.root[b])))
    note = NOT_PROFILED if isinstance(model, FirthModel) else ""
    return Coefficient(
        first.outcome, first.reference, term, **wald_figures(estimate, error, model.design.study.df), note=note
    )


def _usual_value(variable: Variable, design: Design) -> float:
    """Return the value at which a variable is held fixed: a category's baseline code, or a number's rounded median."""
    return variable.baseline if variable.levels else _rounded_quantiles(variable, (0.5,), design)[0]


def _rounded_quantiles(variable: Variable, shares: tuple[float, ...], design: Design) -> list[float]:
    """Return a variable's quantiles, rounded to the second significant digit of its interquartile range."""
    low, high, *wanted = quantiles(variable.values, (0.25, 0.75, *shares), design.study.frequencies)
    decimals = 1 - math.floor(math.log10(high - low or variable.unit_term.spread))
    return np.round(wanted, decimals).tolist()


def _value_text(variable: Variable, value: float) -> str:
    """A variable's value as text: a level's name, or the number."""
    return variable.levels[int(value)] if variable.levels else f"{value:.10g}"
