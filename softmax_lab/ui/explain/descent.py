"""Section 4: one step of gradient descent, with the boundaries before and after."""

import streamlit as st

from softmax_lab import glossary
from softmax_lab.reporting.formula_picture import PictureContent
from softmax_lab.reporting.formulas import learning_rate_curve
from softmax_lab.teaching.formulas.descent_step import DescentDirection, DescentStep, descent_direction, descent_step
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import tables
from softmax_lab.ui.explain.prose import Equation, formula, named, teach
from softmax_lab.ui.explain.section import FormulaSection
from softmax_lab.ui.explain.state import RATES, change, control, remembered, settings
from softmax_lab.ui.explain.tables import cell, column_head, left_out, matrix, number, row_head
from softmax_lab.ui.learn.state import presenting
from softmax_lab.wording import plain_number

WAYS = {"batch": "All the training rows", "stochastic": "Only the ringed row"}
HARDLY = 1e-3  # a relative change in J below this means that training has settled


def _direction(example: WorkedExample, way: str) -> DescentDirection:
    """Return the batch or the stochastic gradient, with J after a step at each learning rate."""
    stochastic = way == "stochastic"
    key = (example.row.number if stochastic else None, example.step)
    return remembered(f"{way} direction", key, lambda: descent_direction(example, RATES, stochastic))


def _usual_rate(example: WorkedExample) -> float:
    """Return the run's own learning rate or, if it had none, the best for this step."""
    manual = example.data.holdout.spec.manual
    return (
        manual.rate if manual and manual.descends and manual.rate in RATES else _direction(example, "batch").best_rate
    )


def _rate(example: WorkedExample) -> float:
    """Return the chosen learning rate, or else the usual one."""
    return settings().alpha or _usual_rate(example)


def _step(example: WorkedExample) -> DescentStep:
    """Return the step that the chosen learning rate and kind of descent give."""
    way, rate = settings().descent, _rate(example)
    key, gradient = (example.row.number, example.step, way, rate), _direction(example, way).gradient
    return remembered("step", key, lambda: descent_step(example, gradient, rate))


def _headline(example: WorkedExample) -> tuple[str, str]:
    """Return the section's opening sentence, and a second with the example's own figures."""
    old, new = _step(example).penalised_loss
    before, after, verb = number(old, 4), number(new, 4), "lowers" if new < old else "raises"
    effect = f"leaves J at {before}" if before == after else f"{verb} J from {before} to {after}"
    return "Learning is a small step downhill, many times over.", f"This step {effect}."


def _picture_content(example: WorkedExample) -> PictureContent:
    """Return what the picture shows in this section."""
    caption = "The dotted lines are the boundaries before the step, and the solid ones after it."
    return PictureContent(_step(example).theta, caption, earlier_theta=example.theta)


def _has_settled(example: WorkedExample, step: DescentStep) -> bool:
    """Return whether a step at the usual learning rate would hardly change J."""
    direction = _direction(example, "batch")
    after = direction.values[direction.rates == _usual_rate(example)]  # empty if that rate is far too large
    return bool(example.step and (abs(after / step.penalised_loss[0] - 1) < HARDLY).any())


def _show_rate_slider(example: WorkedExample) -> None:
    """Show the control for α."""
    alpha = control("alpha", _usual_rate(example))
    st.select_slider(glossary.LEARNING_RATE.label, RATES, format_func=plain_number, **alpha)


def _show_update(example: WorkedExample) -> None:
    """Show the panel on one update, with the weights before and after."""
    teach(
        "Step against the gradient",
        formula(
            r"\weight{\Theta} \leftarrow \weight{\Theta} -",
            named("setting", r"\alpha", "learning rate"),
            named("loss", r"\nabla J", "uphill"),
            number=Equation.DESCENT,
        ),
        r"The gradient points uphill, so **gradient descent** moves every weight the other way, by $\rate$ times its "
        "slope.",
    )
    found = _step(example)
    _show_rate_slider(example)
    if _has_settled(example, found):
        label = "Training has settled by this step. Go back to the start, to see the boundaries move"
        st.button(label, icon=":material/skip_previous:", wrap=True, on_click=lambda: change(step=0))
    spec = example.data.holdout.spec
    plain = spec.descends and not spec.options["momentum"]
    tables.show(
        matrix(example, "Θ before", example.shown(example.theta), "weight"),
        matrix(example, "Θ after", example.shown(found.theta), "weight"),
        remarks=["" if plain else "Your own run took a different kind of step from this plain one.", left_out(example)],
    )


def _show_learning_rate(example: WorkedExample) -> None:
    """Show the panel on J after one step at each learning rate."""
    teach(
        "Too small, or too large",
        r"A small $\rate$ is safe but slow. A large one oversteps the bottom of the valley, and lands higher up the "
        "other side.",
    )
    if presenting():  # a presentation hides the first panel, which has the slider
        _show_rate_slider(example)
    before, after = _step(example).penalised_loss
    figure = learning_rate_curve(_direction(example, settings().descent), before, _rate(example), after)
    chart(figure, "explain_rates", "The penalised loss after one step at each learning rate", height=240)


def _show_stochastic(example: WorkedExample) -> None:
    """Show the panel on a step that uses one row."""
    teach(
        "One row at a time",
        formula(
            r"\weight{\theta_j} \leftarrow \weight{\theta_j} - \rate\,\big(",
            named("loss", r"(\pj - \yj)\,\x", "one row's gradient"),
            r"+ \lam\,\weight{\theta_j} \big)",
            number=Equation.STOCHASTIC_DESCENT,
        ),
        "**Stochastic** gradient descent steps after each random row, so one epoch, a pass over the training set, "
        r"makes many steps. They are right on average, but one that helps its own row may raise $\loss{J}$.",
    )
    st.segmented_control("The step uses", list(WAYS), format_func=WAYS.__getitem__, required=True, **control("descent"))
    found = _step(example)
    lines = {"Penalised loss J": found.penalised_loss, f"Loss of row {example.row.number}": found.row_loss}
    rows = [[row_head(name), *(cell(value, "loss", places=4) for value in pair)] for name, pair in lines.items()]
    tables.show(tables.table("", [column_head("before"), column_head("after")], rows))


SECTION = FormulaSection(
    "One update", _headline, (_show_update, _show_learning_rate, _show_stochastic), _picture_content
)
