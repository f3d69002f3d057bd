"""Section 1: one row, from its features to its loss."""

import numpy as np
import streamlit as st

from softmax_lab.reporting.lesson import temperature_curves
from softmax_lab.teaching.formulas.journey import by_temperature, journey, overflow
from softmax_lab.teaching.formulas.scene import Scene
from softmax_lab.training.run import Run
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import sheets
from softmax_lab.ui.explain.prose import formula, named, panel, trap
from softmax_lab.ui.explain.sheets import bar, cell, class_sheet, head, note, number, side
from softmax_lab.ui.explain.stage import choose_scene, left_out
from softmax_lab.ui.explain.state import ExplainState
from softmax_lab.ui.runtime import (
    bind,
)
from softmax_lab.ui.text import answer
from softmax_lab.wording import percent, quoted

TEMPERATURES = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0, 20.0)


def show(run: Run) -> None:
    top = st.container()
    scene = choose_scene(run)
    row, plain = scene.row, journey(scene)
    with top:
        answer(
            "Softmax turns one score for each class into probabilities.",
            f"Row {row.number} gets {percent(plain.probabilities[row.label])} for its true class, "
            f"{quoted(scene.names[row.label])}, a loss of {number(plain.loss)}.",
        )
    _scores(scene, plain.unshown)
    _probabilities(scene)
    _overflow(scene)


def _scores(scene: Scene, unshown: np.ndarray) -> None:
    place = panel(
        "From features to scores",
        r"The row becomes a list of numbers $\x$, led by a 1 for the intercept. Each class multiplies them by its own "
        r"weights and adds up.",
        formula(
            named("score", "s_j", "score"),
            "=",
            named("weight", r"\theta_j", "weights"),
            r"\cdot",
            named("feature", "x", "features"),
            r"\qquad \score{S} = \feature{X}\,\weight{\Theta}^{\top}",
        ),
        r"Stack the $k$ classes' weights as the rows of $\weight{\Theta}$ and the table's $m$ rows as $\feature{X}$, "
        r"and one product scores everything.",
    )
    hidden = scene.theta.shape[1] - len(scene.columns)
    heads = [*sheets.term_heads(scene), *[head(f"{hidden:,} more add")] * bool(hidden), head("score s", "score")]
    weights = sheets.shaded(scene.corner(scene.theta), "weight")
    rows = [
        [*cells, *[cell(unshown[j])] * bool(hidden), cell(scene.scores[j], "score result")]
        for j, cells in zip(scene.classes, weights, strict=True)
    ]
    features = [side("× row x", "feature"), *(cell(value, "feature") for value in scene.row.x[scene.columns])]
    with place:
        sheets.show(
            class_sheet(scene, "Weights Θ, times the row's features as training encoded them", heads, rows, features)
        )
        if words := left_out(scene):
            note(words)


def _probabilities(scene: Scene) -> None:
    place = panel(
        "From scores to probabilities",
        formula(
            named("chance", r"p(y{=}j \mid x)", r"probability $p_j$"),
            r"= \frac{",
            named("score", r"e^{s_j/\knob{T}}", "always positive", above=True),
            "}{",
            named("score", r"\textstyle\sum_l e^{s_l/\knob{T}}", "so they add to 1"),
            r"} \qquad",
            named("loss", r"\ell", "loss"),
            r"= -\log \chance{p_{\truth{y}}}",
        ),
        r"Together they are the model's answer, $h(\x) = (\chance{p_1}, \dots, \chance{p_k})$. Training uses the "
        r"temperature $\knob{T} = 1$. Colder, the top score takes all; hotter, the classes even out. Their order "
        r"never changes.",
    )
    with place:
        table, picture = st.columns([3, 2])
    with picture:
        temperature = st.select_slider(
            "Temperature T", TEMPERATURES, format_func=sheets.short, **bind(ExplainState, "temperature")
        )
        range_ = np.geomspace(TEMPERATURES[0], TEMPERATURES[-1], 80)
        figure = temperature_curves(range_, by_temperature(scene, range_), scene.names, scene.classes, temperature)
        chart(figure, "lesson_temperature", "The row's probabilities at each temperature", height=165)
    found = journey(scene, temperature)
    heads = [head("s ÷ T", "score"), head("less the largest", "score"), head("e to that", "score")]
    rows = [
        [
            *(cell(values[j], "score") for values in (found.scaled, found.shifted, found.powers)),
            bar(found.probabilities[j]),
        ]
        for j in scene.classes
    ]
    total = [side(f"sum of {len(scene.names):,}"), cell(""), cell(""), cell(found.powers.sum(), "score")]
    total.append(cell(found.probabilities.sum(), "chance"))
    loss = [side("loss ℓ", "loss"), *[cell("")] * 3, cell(found.loss, "loss result")]
    with table:
        sheets.show(
            class_sheet(scene, "Softmax, step by step", [*heads, head("probability", "chance")], rows, total, loss)
        )


def _overflow(scene: Scene) -> None:
    place = panel(
        "Why the largest score goes first",
        r"A number added to every score cancels between the top and bottom of the fraction. So we are free to take "
        r"away the largest, $\score{M}$, and then no exponential exceeds 1.",
        formula(
            r"\log \pj = \score{s_j - M} -",
            named("score", r"\log \textstyle\sum_l e^{s_l - M}", r"between 0 and $\log k$"),
        ),
        trap(
            "Exponentiating raw scores, then taking the log of the probability. A computer's numbers end near "
            "$e^{709}$ and round to zero below $e^{-745}$. The log-sum-exp form above meets neither limit."
        ),
    )
    with place:
        added = st.slider("Add to every score", -1000, 1000, step=50, **bind(ExplainState, "added"))
        found = overflow(scene, added)
        heads = [head("score", "score"), head("e to that", "score"), head("probability, naive", "chance")]
        rows = [
            [
                cell(found.raised[j], "score"),
                _naive(found.naive_powers[j], "score"),
                _naive(found.naive[j], "chance"),
                bar(found.safe[j]),
            ]
            for j in scene.classes
        ]
        loss = [
            side("loss ℓ", "loss"),
            cell(""),
            cell(""),
            _naive(found.naive_loss, "loss"),
            cell(found.safe_loss, "loss"),
        ]
        heads.append(head("with the largest taken away", "chance"))
        sheets.show(class_sheet(scene, "The same softmax, computed two ways", heads, rows, loss))


def _naive(value: float, term: str) -> str:
    return cell(value, term) if np.isfinite(value) else cell(value, "loss", 0.6)
