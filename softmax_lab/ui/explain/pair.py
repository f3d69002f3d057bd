"""Section 7: with two classes, softmax is logistic regression."""

import numpy as np
import streamlit as st

from softmax_lab.reporting.lesson import sigmoid_and_step
from softmax_lab.teaching.formulas.pair import Pair, pair
from softmax_lab.teaching.formulas.scene import Scene
from softmax_lab.training.run import Run
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import sheets
from softmax_lab.ui.explain.prose import formula, named, panel
from softmax_lab.ui.explain.sheets import cell, class_head, head, note, number, sheet, side
from softmax_lab.ui.explain.stage import choose_scene
from softmax_lab.ui.explain.state import Example
from softmax_lab.ui.runtime import (
    bind,
)
from softmax_lab.ui.text import answer


def show(run: Run) -> None:
    top = st.container()
    scene = choose_scene(run)
    place = panel(
        "Softmax becomes the sigmoid",
        formula(
            r"h(\x) = \frac{1}{e^{\weight{\theta_1} \cdot \x} + e^{\weight{\theta_2} \cdot \x}}",
            named(
                "score",
                r"\big(e^{\weight{\theta_1} \cdot \x},\; e^{\weight{\theta_2} \cdot \x}\big)",
                "one for each class",
            ),
        ),
        r"Pin the first class with $\knob{\psi} = \weight{\theta_1}$. One vector is left, "
        r"$\weight{\theta'} = \weight{\theta_2} - \weight{\theta_1}$, and the model is logistic regression:",
        formula(
            r"\chance{p(y{=}2 \mid x)} = \frac{e^{\weight{\theta'} \cdot \x}}{1 + e^{\weight{\theta'} \cdot \x}} =",
            named("chance", r"\frac{1}{1 + e^{-\weight{\theta'} \cdot \x}}", "the sigmoid"),
        ),
        "A perceptron passes the same score through a step:",
        formula(r"\hat y =", named("truth", r"\mathbf 1\{\weight{\theta'} \cdot \x > 0\}", "all or nothing")),
        "With the same weights it draws the same border. But it can't say how sure it is, and a step has no slope "
        "to descend.",
    )
    rivals, k = sorted(scene.rivals.tolist()), len(scene.names)
    rival = int(scene.rivals[0])
    with place:
        if k > 2:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                rival = st.selectbox(
                    "The row's class against",
                    rivals,
                    format_func=scene.names.__getitem__,
                    width=200,
                    **bind(Example, "rival", default=rival, among=rivals),
                )
                note(f"Your model has {k:,} classes. This is how it chooses when only these two are left.")
        found = pair(scene, rival)
        figure = sigmoid_and_step(found, scene.names, scene.row.number)
        chart(
            figure,
            "lesson_sigmoid",
            "Rows' softmax probabilities on the sigmoid, and a step",
            height=290 if k > 2 else 350,
        )
        sheets.show(_weights(scene, found), _outputs(scene, found))
        n = scene.theta.shape[1] - 1
        some = f"Shown: {len(scene.strongest)} of the {n:,} features. The score uses them all."
        note("The dots are rows picked from all along the axis.", some * (len(scene.strongest) < n))
    with top:
        gap = f"differ by at most {number(found.gap)}" if found.gap else "don't differ at all"
        answer(
            "Between two classes, softmax is exactly the sigmoid.",
            f"Over {len(found.y) - 1:,} training rows, the two {gap}.",
        )


def _weights(scene: Scene, found: Pair) -> str:
    values = np.vstack([scene.theta[list(found.classes)], found.difference])[:, scene.columns]
    first, second = found.classes
    names = [class_head(scene, first, before="θ₁: "), class_head(scene, second, before="θ₂: "), side("θ′", "weight")]
    rows = [[name, *cells] for name, cells in zip(names, sheets.shaded(values, "weight"), strict=True)]
    return sheet("", sheets.term_heads(scene), rows, 2)


def _outputs(scene: Scene, found: Pair) -> str:
    rows = [
        [side("softmax"), cell(found.by_softmax[0], "chance", places=6)],
        [side("sigmoid"), cell(found.by_sigmoid[0], "chance", places=6)],
        [side("step"), cell(f"{found.scores[0] > 0:d}", "truth")],
    ]
    return sheet("", [head(f"row {scene.row.number}: θ′·x = {number(found.scores[0])}", "score")], rows)
