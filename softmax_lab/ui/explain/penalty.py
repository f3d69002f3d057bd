"""Section 6: what the penalty does to the weights and to the held-out loss, and why it spares the intercepts."""

import streamlit as st

from softmax_lab.reporting.lesson import DASHES, loss_paths, weight_paths
from softmax_lab.teaching.formulas.material import Lesson
from softmax_lab.teaching.formulas.penalty import ORIGIN_MOVED, Path, path, scikit_learn_c
from softmax_lab.teaching.formulas.scene import Scene
from softmax_lab.training.run import Run
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import sheets
from softmax_lab.ui.explain.prose import formula, named, panel, trap
from softmax_lab.ui.explain.sheets import bar, cell, class_sheet, head, note, number, sheet, side
from softmax_lab.ui.explain.stage import choose_scene, left_out
from softmax_lab.ui.explain.state import ExplainState
from softmax_lab.ui.runtime import (
    bind,
    derived,
)
from softmax_lab.ui.text import answer
from softmax_lab.wording import quoted


def show(run: Run) -> None:
    top = st.container()
    scene = choose_scene(run, moments=False)
    lesson = scene.lesson
    found = derived("lesson.path", None, lambda progress: path(lesson, progress), "Refitting along the path of λ")
    with top:
        weakest = ", the weakest tried" if found.best == len(found.l2s) - 1 else ""
        where = "Here" if len(found.features) == lesson.model.encoder.width else "In a cut-down model"
        answer(
            "A penalty gives up some fit for smaller weights.",
            f"{where} the held-out loss is lowest, {number(found.test_losses[found.best])}, at "
            f"λ = {sheets.short(found.l2s[found.best])}{weakest}.",
        )
    place = _path(scene, found)
    _intercepts(scene, found, place)


def _path(scene: Scene, found: Path) -> int:
    numbers = panel(
        "Pay for large weights",
        formula(
            r"\loss{J} = \loss{L} +",
            named("knob", r"\frac{\lambda}{2}", "strength"),
            named("weight", r"\sum_j \sum_{f \ge 1} \theta_{jf}^2", "size, without intercepts"),
        ),
        formula(
            r"\frac{\partial \loss{J}}{\partial \weight{\theta_{jf}}} =",
            r"\frac{\partial \loss{L}}{\partial \weight{\theta_{jf}}} +",
            named("weight", r"\lam\,\theta_{jf}", "a pull towards 0"),
        ),
        r"With a weak $\lam$ the weights are free to fit the training rows' noise. With a strong one they can't fit "
        "anything. Only rows that were held out can tell where the best lies.",
        trap(
            r"Writing the penalty as $\lam \sum \weight{\theta}^2$ and its slope as $\lam\,\weight{\theta}$. They "
            "disagree by a factor of two: the half is what makes them match."
        ),
        trap(
            r"Taking scikit-learn's $C$ for $1/\lam$. It is $1/(\lam m)$, or $2/(\lam m)$ with two classes, where "
            "it fits a single vector."
        ),
    )
    lesson, l2s = scene.lesson, found.l2s[::-1]
    with numbers:
        usual = lesson.model.l2 or l2s[0]
        l2 = st.select_slider(
            "Penalty λ", l2s, format_func=sheets.short, **bind(ExplainState, "path_l2", default=usual, among=l2s)
        )
        drawn = found.features[: len(DASHES) if len(scene.classes) <= 3 else 2]
        place, features = found.l2s.index(l2), [lesson.terms[f + 1] for f in drawn]
        left, right = st.columns(2)
        with left:
            figure = weight_paths(found, scene.names, scene.classes, features, l2)
            chart(figure, "lesson_weights", "The strongest features' weights at each penalty", height=260)
        with right:
            chart(loss_paths(found, l2), "lesson_losses", "Training and held-out loss at each penalty", height=260)
        loss, penalty = found.train_losses[place], found.penalties[place]
        figures = {
            "training L": (loss, "loss"),
            "penalty": (penalty, "weight"),
            "J": (loss + penalty, "loss"),
            "held-out L": (found.test_losses[place], "loss"),
            f"loss of row {scene.row.number}": (found.row_loss(scene.row, place), "loss"),
            "scikit-learn's C": (scikit_learn_c(l2, found.train_rows, len(scene.names)), "knob"),
        }
        values = [
            side(f"λ = {sheets.short(l2)}", "knob"),
            *(cell(value, term, places=4) for value, term in figures.values()),
        ]
        sheets.show(sheet("", [head(name) for name in figures], [values]))
        unfinished = "" if found.converged[place] else "At this λ the fit stopped short of the optimum."
        note(_basis(lesson, found, len(features)), unfinished, left_out(scene, features=False))
    return place


def _basis(lesson: Lesson, found: Path, drawn: int) -> str:
    n, fitted, train, test = lesson.model.encoder.width, len(found.features), lesson.train, lesson.test
    rows = f"{found.train_rows:,}" + f" of the {train.drawn_from:,}" * (found.train_rows < train.drawn_from)
    tested = f"{found.test_rows:,}" + f" of the {test.drawn_from:,}" * (found.test_rows < test.drawn_from)
    smaller = f" with the strongest {fitted} of the {n:,} features, so its best λ need not be your model's" * (
        fitted < n
    )
    lines = f" The weights of the {drawn} strongest features are drawn." * (drawn < fitted)
    return f"Each λ is a fresh fit to {rows} training rows{smaller}. It is tested on {tested} held-out rows.{lines}"


def _intercepts(scene: Scene, found: Path, place: int) -> None:
    numbers = panel(
        "Why the intercepts go free",
        "An unpenalised intercept settles where its slope is zero, and that says",
        formula(
            named("chance", r"\frac1m \sum_i p_{ij}", "mean probability"),
            "=",
            named("truth", r"\frac1m \sum_i \mathbf 1\{y_i{=}j\}", "share of the rows"),
        ),
        r"So however strong $\lam$ is, the model still knows which classes are common. Penalised intercepts would "
        r"drag every class to $1/k$.",
        "Intercepts also absorb where a feature's zero happens to lie. Penalising them would make the model depend "
        "on that accident.",
    )
    theta, moved = found.thetas[place], found.moved_intercepts(place)
    heads = [head("share of the rows", "truth"), head("mean probability", "chance"), head("intercept", "weight")]
    rows = [
        [
            bar(found.shares[j], "truth"),
            bar(found.mean_probabilities[place, j]),
            cell(theta[j, 0], "weight"),
            cell(moved[j], "weight"),
        ]
        for j in scene.classes
    ]
    with numbers:
        heads.append(head("with the zero moved", "weight"))
        sheets.show(class_sheet(scene, f"At λ = {sheets.short(found.l2s[place])}", heads, rows))
        feature = quoted(scene.lesson.terms[found.features[0] + 1])
        note(
            f"Add {ORIGIN_MOVED:g} to the feature {feature} in every row, and the intercepts in the last column give "
            "the same predictions with the same weights.",
            left_out(scene, features=False),
        )
