"""Section 3: the gradient by two routes, in matrix form, and against finite differences."""

import streamlit as st

from softmax_lab.teaching.formulas.gradient import Routes, check, routes
from softmax_lab.teaching.formulas.scene import Scene
from softmax_lab.training.run import Run
from softmax_lab.ui.explain import sheets
from softmax_lab.ui.explain.prose import derivation, formula, named, panel
from softmax_lab.ui.explain.sheets import cell, head, matrix, note, number, sheet, side
from softmax_lab.ui.explain.stage import choose_scene, left_out, remembered
from softmax_lab.ui.explain.state import Example, ExplainState
from softmax_lab.ui.runtime import (
    bind,
)
from softmax_lab.ui.text import answer

NUDGES = tuple(10.0**power for power in range(-14, 1))
BY = r"\partial_{\weight{jf}}\,"


def show(run: Run) -> None:
    top = st.container()
    scene = choose_scene(run, early=True)
    found = _one_weight(scene)
    with top:
        answer(
            "A weight's slope is its feature times the error in its class's probability.",
            f"For this row, {number(found.x)} × ({number(found.p)} − {found.indicator:.0f}) = {number(found.slope)}.",
        )
    with st.container(key="lesson_routes"):
        _routes(found)
    _matrix_form(scene)


def _one_weight(scene: Scene) -> Routes:
    place = panel(
        "One row, one weight",
        rf"How does the row's loss $\loss{{\ell}}$ change with $\weight{{\theta_{{jf}}}}$, the weight of class $j$ "
        rf"for feature $f$? Write ${BY}$ for that slope. Two routes lead to it.",
    )
    classes, columns, terms = range(len(scene.names)), scene.columns.tolist(), scene.lesson.terms
    with place, st.container(horizontal=True, vertical_alignment="bottom"):
        label = st.selectbox(
            "Class j",
            classes,
            format_func=scene.names.__getitem__,
            **bind(Example, "slope_class", default=scene.row.label, among=classes),
        )
        column = st.selectbox(
            "Feature f",
            columns,
            format_func=lambda column: f"{column}: {terms[column]}",
            **bind(Example, "slope_column", default=int(scene.strongest[0]), among=columns),
        )
        found = routes(scene, label, column)
        heads = [head("feature", "feature"), head("indicator", "truth"), head("probability", "chance")]
        values = [cell(found.x, "feature"), cell(f"{found.indicator:.0f}", "truth"), cell(found.p, "chance")]
        sheets.show(sheet("", heads, [[side("here"), *values]]))
    return found


def _routes(found: Routes) -> None:
    result = rf"{BY}\loss{{\ell}} = -\xf\,(\isj - \pj)"
    first, second = st.columns(2, gap="large")
    with first:
        derivation(
            "First route: split the logarithm",
            (
                "The log of a fraction is a difference.",
                r"\loss{\ell} = -\weight{\theta_y} \cdot \x + \log \textstyle\sum_l e^{\weight{\theta_l} \cdot \x}",
                number(found.loss),
            ),
            (
                "The first part holds this weight only if $j$ is the true class.",
                rf"{BY}(-\weight{{\theta_y}} \cdot \x) = -\xf\,\isj",
                number(found.own_score),
            ),
            (
                "In the second, the chain rule brings softmax back.",
                rf"{BY}\log \textstyle\sum_l e^{{\score{{s_l}}}} = \xf\,"
                r"\dfrac{e^{\score{s_j}}}{\sum_l e^{\score{s_l}}} = \xf\,\pj",
                number(found.log_sum),
            ),
            ("Add the two.", result, f"**{number(found.first)}**"),
        )
    with second:
        derivation(
            "Second route: split the classes",
            (
                "Keep the sum over classes.",
                r"\loss{\ell} = -\textstyle\sum_c \truth{\mathbf 1\{y{=}c\}} \log \chance{p_c}",
                number(found.loss),
            ),
            (
                "Class $j$ has the weight above and below its fraction.",
                rf"{BY}\log \pj = \xf\,(1 - \pj)",
                number(found.same_class),
            ),
            (
                "Every other class has it only below.",
                rf"{BY}\log \chance{{p_c}} = -\xf\,\pj",
                number(found.other_class),
            ),
            (
                "The indicators add to 1, so the others' add to what is left.",
                rf"\begin{{aligned}} {BY}\loss{{\ell}} = &-\isj\,\xf\,(1 - \pj) \\ "
                r"&+ (1 - \isj)\,\xf\,\pj \end{aligned}",
                number(found.second),
            ),
            ("Two terms cancel.", result, f"**{number(found.slope)}**"),
        )


def _matrix_form(scene: Scene) -> None:
    place = panel(
        "Every row, every weight",
        "Average over the rows, and a class's weights get",
        formula(
            r"\frac{\partial \loss{L}}{\partial \weight{\theta_j}} = -\frac1m \sum_i \feature{x_i}\,",
            r"(\truth{\mathbf 1\{y_i{=}j\}} - \chance{p_{ij}})",
        ),
        r"The penalty adds $\lam\,\weight{\theta_j}$. For all classes at once, it is one product:",
        formula(
            r"\nabla \loss{J} = -\frac1m",
            named("chance", r"(\truth{Y} - P)^{\top}", "errors"),
            named("feature", "X", "features"),
            "+",
            named("weight", r"\lam\,\Theta", "intercepts left out"),
        ),
        "To check it, nudge one weight each way and see what the loss does:",
        formula(
            rf"{BY}\loss{{J}} \approx \frac{{\loss{{J}}(\weight{{\theta_{{jf}}}} + \knob{{\varepsilon}})",
            r"- \loss{J}(\weight{\theta_{jf}} - \knob{\varepsilon})}{2\knob{\varepsilon}}",
        ),
    )
    with place:
        nudge = st.select_slider("Nudge ε", NUDGES, format_func=sheets.short, **bind(ExplainState, "nudge"))
        found = remembered("check", (scene.row.number, scene.moment, nudge), lambda: check(scene, nudge))
        sheets.show(
            matrix(scene, "∇J by the formula", found.formula, "loss", 4),
            matrix(scene, "∇J by finite differences", found.measured, "loss", 4),
        )
        note(
            f"The largest gap between the two is {number(found.gap)}.",
            "A large nudge feels the loss's curve and a tiny one drowns in rounding, so the gap is least in between.",
            left_out(scene),
        )
