"""Section 4: one step of batch or stochastic descent."""

import streamlit as st

from softmax_lab.reporting.lesson import step_sizes
from softmax_lab.teaching.formulas.update import Update, descents, update
from softmax_lab.training.run import Run
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import sheets
from softmax_lab.ui.explain.prose import formula, named, panel
from softmax_lab.ui.explain.sheets import cell, head, matrix, note, number, sheet, side
from softmax_lab.ui.explain.stage import choose_scene, left_out, remembered
from softmax_lab.ui.explain.state import ExplainState
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runtime import (
    bind,
)
from softmax_lab.ui.text import answer

RATES = OPTION_CHOICES["rate"]


def show(run: Run) -> None:
    top = st.container()
    scene = choose_scene(run, early=True)
    place = panel(
        "Step against the slope",
        "**Batch** descent reads every row for each step.",
        formula(
            r"\weight{\Theta} \leftarrow \weight{\Theta} -",
            named("knob", r"\alpha", "step size"),
            named("loss", r"\nabla J", "uphill"),
        ),
        "**Stochastic** descent reads one random row.",
        formula(
            r"\weight{\theta_j} \leftarrow \weight{\theta_j} - \knob{\alpha}\,\big(",
            named("loss", r"-\x\,(\isj - \pj)", "this row's slope"),
            "+",
            named("weight", r"\lam\,\theta_j", "the penalty's"),
            r"\big)",
        ),
        r"That is far cheaper, and right on average, but a step that helps its own row may raise $\loss{J}$.",
    )
    ways = remembered("descents", (scene.row.number, scene.moment), lambda: descents(scene, RATES))
    stepped = run.spec.descends
    with place:
        controls, picture = st.columns(2)
    with controls:
        way = st.segmented_control(
            "Rows to read",
            list(ways),
            format_func={"batch": "All: batch", "stochastic": "This one: stochastic"}.__getitem__,
            required=True,
            **bind(ExplainState, "descent"),
        )
        usual = run.spec.options["rate"] if stepped and run.spec.options["rate"] in RATES else ways["batch"].best_rate
        rate = st.select_slider(
            "Step size α", RATES, format_func=sheets.short, **bind(ExplainState, "step_size", default=usual)
        )
        found = update(scene, ways[way], rate)
        sheets.show(_standings(found, scene.row.number))
    before, after = found.before.penalised, found.after.penalised
    with picture:
        chart(step_sizes(ways, before, rate, after), "lesson_steps", "The loss after a step of each size", height=285)
    with top:
        verb = "lowers" if after < before else "raises" if after > before else "leaves"
        answer(
            "Learning is a small step downhill, many times over.",
            f"This {way} step {verb} J from {number(before, 4)} to {number(after, 4)}.",
        )
    sheets.show(
        matrix(scene, "Θ before", scene.corner(scene.theta), "weight"),
        matrix(scene, "+ the step", scene.corner(found.step), "loss"),
        matrix(scene, "= Θ after", scene.corner(found.theta), "weight"),
    )
    note(
        "The penalty's part of the step leaves the intercepts alone.",
        ""
        if stepped and not run.spec.options["momentum"]
        else "Your own run took a different kind of step from this plain one.",
        left_out(scene),
    )


def _standings(found: Update, row: int) -> str:
    lines = {
        "Penalised loss J": (found.before.penalised, found.after.penalised),
        "Cross-entropy L": (found.before.cross_entropy, found.after.cross_entropy),
        f"Loss of row {row}": (found.before.row_loss, found.after.row_loss),
    }
    rows = [
        [side(name), *(cell(value, "loss", places=4) for value in (old, new)), cell(old - new, "result", places=4)]
        for name, (old, new) in lines.items()
    ]
    return sheet("", [head("before"), head("after"), head("fall")], rows)
