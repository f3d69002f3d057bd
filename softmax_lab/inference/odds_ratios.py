"""Odds ratios as a plot or a paper shows them: a curve gives ratios between its values, not its coefficients."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from softmax_lab.inference.estimates import Coefficient, wald_figures
from softmax_lab.inference.firth_model import FirthModel
from softmax_lab.inference.models import FittedModel
from softmax_lab.inference.terms import Term, Variable, quantiles

PERCENTILES = (0.1, 0.25, 0.5, 0.75, 0.9)  # of a curve's column; each is compared with the median
CURVE_WALD = "Wald interval"


def odds_ratios(model: FittedModel, coefficients: Sequence[Coefficient]) -> Iterator[Coefficient]:
    """Yield the coefficients that have a meaning alone, and each curve's log odds ratios in the place of its terms."""
    for (_, source), group in groupby(coefficients, lambda c: (c.outcome, c.term.source)):
        first, *rest = group
        if first.term.spline is not None and first.term.partner is None:
            variable = next(variable for variable in model.design.variables if variable.name == source)
            yield from _along_curve(model, variable, [first, *rest])
        elif source and not first.term.in_spline:
            yield from (first, *rest)


def _along_curve(model: FittedModel, variable: Variable, spline: list[Coefficient]) -> Iterator[Coefficient]:
    """One class's log odds ratios between some percentiles of a curve's column and its median."""
    design, contrasts, outcome, reference = model.design, model.contrasts, spline[0].outcome, spline[0].reference
    decimals = 1 - math.floor(math.log10(variable.unit_term.spread))
    percentiles = quantiles(variable.values, PERCENTILES, design.study.frequencies).round(decimals)
    median, values = percentiles[len(PERCENTILES) // 2], np.unique(percentiles)
    steps = np.array(variable.basis(values)) - np.array(variable.basis(np.array([median])))  # (terms, values)
    lacking = next((c.note for c in spline if c.estimate is None), None)
    a, b = design.classes.index(outcome), design.classes.index(reference)
    for value, step in zip(values[values != median], steps.T[values != median], strict=True):
        term = Term(variable.name, f"{value:.10g}", f"{median:.10g}", title=variable.title)
        if lacking is not None:
            yield Coefficient(outcome, reference, term, note=lacking)
            continue
        weights = step @ contrasts.to_original[contrasts.coordinates.places([variable.name]) + 1]
        estimate = float(weights @ (contrasts.theta[a] - contrasts.theta[b]))
        error = float(np.linalg.norm(weights @ (contrasts.root[a] - contrasts.root[b])))
        note = CURVE_WALD if isinstance(model, FirthModel) else ""
        yield Coefficient(outcome, reference, term, **wald_figures(estimate, error, design.study.df), note=note)
