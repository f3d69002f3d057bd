"""Joint tests: of the whole model, each column, each interaction and each curve's departure from a straight line."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from softmax_core.inference import OnStep
from softmax_lab.inference.derived import DerivedColumn
from softmax_lab.inference.estimates import JointTest
from softmax_lab.inference.models import FittedModel, stage
from softmax_lab.progress import Progress
from softmax_lab.wording import quoted

UNRELIABLE = "separation: p is unreliable, and df counts coefficients with no estimate"
AT_THE_LIMIT = "separation: p is approximate"
NOT_TESTED = "not tested: the smaller model is too slow or too unstable"
NO_WALD_TEST = "separation: no Wald test"
TOO_FEW_CLUSTERS = "not tested: too few clusters for so many coefficients"

Hypothesis = tuple[str | None, Literal["model", "column", "interaction", "curve"], list[bool]]


def joint_tests(model: FittedModel, derived: Sequence[DerivedColumn], progress: Progress) -> list[JointTest]:
    """Return the test of the whole model, followed by those of each column, spline and interaction."""
    hypotheses = list(_hypotheses(model, derived))
    return [
        _run_test(
            model, hypothesis, stage(progress, done / len(hypotheses), f"Testing {quoted(hypothesis[0] or 'all')}")
        )
        for done, hypothesis in enumerate(hypotheses)
    ]


def _hypotheses(model: FittedModel, derived: Sequence[DerivedColumn]) -> Iterator[Hypothesis]:
    """Each test's name and scope, and which kept terms it drops.

    A column's test drops every term that it enters, with those of columns derived from it. A test of its main effect
    alone would depend on another column's baseline, or on where its own zero is.
    """
    design, terms = model.design, model.contrasts.coordinates.terms
    factors = [term.factors for term in terms]
    curves = {variable.name for variable in design.variables if variable.knots}
    yield None, "model", [True] * len(terms)
    for name in design.columns:
        entered = {name}
        for column in derived:
            if any(parent.name in entered for parent in column.parents):
                entered.add(column.variable.name)
        yield name, "column", [any(factor.column in entered for factor in pair) for pair in factors]
        if name in curves:
            is_nonlinear = [any(factor.column == name and factor.spline for factor in pair) for pair in factors]
            yield f"{name} (non-linear)", "curve", is_nonlinear
    for name in design.sources[len(design.columns) :]:
        yield name, "interaction", [term.source == name for term in terms]


def _run_test(model: FittedModel, hypothesis: Hypothesis, on_step: OnStep) -> JointTest:
    """Test one hypothesis by the model's method. A test that can't be made has a note and no statistic."""
    name, scope, dropped = hypothesis
    places = np.flatnonzero(dropped)
    df = (len(model.design.classes) - 1) * len(places)
    if not df:
        return JointTest(name, scope, None, 0)
    separated = not model.contrasts.estimable[places].all()
    if model.test_method != "Wald":
        statistic = model.likelihood_ratio(places, on_step)
        note = UNRELIABLE if separated else AT_THE_LIMIT if model.separating else ""
        return JointTest(
            name, scope, statistic, df, note=NOT_TESTED if statistic is None else note, separated=separated
        )
    if separated:
        return JointTest(name, scope, None, df, note=NO_WALD_TEST, separated=True)

    design_df, statistic = model.design.study.df, _wald_statistic(model, places)
    if statistic is None or (design_df is not None and df > design_df):
        return JointTest(name, scope, None, df, note=TOO_FEW_CLUSTERS)
    note = AT_THE_LIMIT if model.separating else ""
    if design_df is None:
        return JointTest(name, scope, statistic, df, note=note)
    denominator = design_df - df + 1  # Korn and Graubard's adjusted Wald test, as after Stata's svy
    return JointTest(name, scope, statistic * denominator / (design_df * df), df, denominator, note)


def _wald_statistic(model: FittedModel, places: np.ndarray) -> float | None:
    """The χ² that the terms at `places` have no effect, or None if their covariance is singular."""
    contrasts = model.contrasts
    constraints = np.linalg.qr(contrasts.constraints(places).T).Q.T
    rates = constraints @ contrasts.root.reshape(contrasts.theta.size, -1)
    variances, axes = np.linalg.eigh(rates @ rates.T)
    if variances[0] <= 1e-13 * variances[-1]:
        return None
    return float(np.sum((constraints @ contrasts.theta.ravel() @ axes) ** 2 / variances))
