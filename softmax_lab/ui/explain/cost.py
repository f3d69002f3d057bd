"""Section 2: the cross-entropy, and the penalised loss beside it."""

import streamlit as st

from softmax_lab.reporting.lesson import loss_curve
from softmax_lab.teaching.formulas.cost import Cost, cost
from softmax_lab.teaching.formulas.scene import Scene
from softmax_lab.training.run import Run
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import sheets
from softmax_lab.ui.explain.prose import formula, named, panel, trap
from softmax_lab.ui.explain.sheets import cell, class_head, head, note, number, sheet, side
from softmax_lab.ui.explain.stage import choose_scene, left_out
from softmax_lab.ui.text import answer


def show(run: Run) -> None:
    top = st.container()
    scene = choose_scene(run)
    found = cost(scene)
    with top:
        answer(
            "The cost is the model's mean surprise at the true classes.",
            f"Here it is {number(found.cross_entropy)}. Guessing evenly would cost {number(found.guessing)}.",
        )
    _matrices(scene, found)
    _curve(found)
    _two_names(scene, found)


def _matrices(scene: Scene, found: Cost) -> None:
    place = panel(
        "Only the true class counts",
        formula(
            r"\loss{L} = -\frac1m \sum_{i=1}^{m} \sum_{j=1}^{k}",
            named("truth", r"\mathbf 1\{y_i{=}j\}", r"indicator $Y_{ij}$"),
            r"\log",
            named("chance", r"p(y_i{=}j \mid x_i)", r"probability $P_{ij}$"),
        ),
        r"The indicator is 1 for row $i$'s true class and 0 for the others. Written out for every row it makes the "
        r"one-hot matrix $\truth{Y}$, which picks one entry from each row of $\chance{P}$. The mean of their negative "
        r"logs is the cross-entropy $\loss{L}$.",
    )
    heads = [class_head(scene, label, "col") for label in scene.classes]
    labels, chances = [], []
    for row, Y, P, loss in zip(found.numbers, found.Y, found.P, found.shown_losses, strict=True):
        name = side(f"row {row}")
        labels.append([name, *(cell(f"{Y[j]:.0f}", "truth" if Y[j] else "faint", Y[j]) for j in scene.classes)])
        picked = (cell(P[j], "chance" if Y[j] else "faint", Y[j]) for j in scene.classes)
        chances.append([name, *picked, cell(loss, "loss result")])
    with place:
        sheets.show(
            sheet("One-hot labels Y", heads, labels, 0),
            sheet("Probabilities P", [*heads, head("−log", "loss")], chances, 0),
        )
        held_out = "Yours is held out, so it is no part of L." if scene.row.held_out else ""
        note(f"Your row and {len(labels) - 1} training rows.", held_out, left_out(scene, features=False))


def _curve(found: Cost) -> None:
    place = panel(
        "Sure and wrong is what costs",
        formula(r"\loss{\ell} = -\log", named("chance", "p_y", "for the true class")),
        "A row that is sure and right costs nothing, and an even bet between two classes costs 0.69. As the true "
        "class's probability nears zero, the cost grows without limit. Accuracy would count a near miss and a "
        "blunder alike, and would give training no slope to follow.",
    )
    with place:
        chart(loss_curve(found), "lesson_loss", "The loss at each probability, and how many rows lie there", height=220)
        note(f"The worst twentieth of the training rows make up {found.worst_share:.0%} of the cross-entropy.")


def _two_names(scene: Scene, found: Cost) -> None:
    place = panel(
        "Two losses, two names",
        formula(
            named("loss", "J", "minimised"),
            "=",
            named("loss", "L", "the fit"),
            "+",
            named("weight", r"\frac{\lam}{2} \sum_j \sum_{f \ge 1} \theta_{jf}^2", "the penalty"),
        ),
        trap(
            r"Plotting $\loss{L}$ while minimising $\loss{J}$. A good step may raise $\loss{L}$ a little to save "
            "more on the penalty, and the plot then looks like a bug."
        ),
    )
    heads = [head("cross-entropy L", "loss"), head("+ penalty", "weight"), head("= penalised loss J", "loss")]
    values = [
        side(f"λ = {sheets.short(scene.lesson.model.l2)}", "knob"),
        cell(found.cross_entropy, "loss", 0.5, places=5),
        cell(found.penalty, "weight", 0.5, places=5),
        cell(found.cross_entropy + found.penalty, "loss result", 1, places=5),
    ]
    with place:
        sheets.show(sheet(f"Over {len(found.losses):,} training rows", heads, [values]))
        note("Training lowers J. Models are compared by L, on rows that they have not seen.")
