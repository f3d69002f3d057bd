"""What the sections share: the lesson's material, the choice of row and of moment, and a note on what is left out."""

import html
import random
from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from softmax_core import Stop
from softmax_lab.teaching.formulas.material import Lesson, Row
from softmax_lab.teaching.formulas.scene import Scene
from softmax_lab.training.run import Run
from softmax_lab.ui.explain import sheets
from softmax_lab.ui.explain.state import Example
from softmax_lab.ui.runtime import (
    action,
    bound,
    computed,
    current,
    derived,
    picture_url,
    tab,
)
from softmax_lab.wording import counted, quoted

T = TypeVar("T")
MOST_CELLS = 8


def current_lesson(run: Run) -> Lesson:
    return derived("lesson", None, lambda _: Lesson.of(run.holdout), "Preparing the lesson")


def remembered(slot: str, settings: Hashable, work: Callable[[], T]) -> T:
    """Work that needn't be done again when another slider moves. It is too slight to share between visitors."""
    mine = tab()
    return computed(f"lesson.{slot}", (mine.table.digest, mine.spec, settings), lambda _: work(), "Working it out")


def chosen_row(run: Run, lesson: Lesson) -> Row:
    wanted = current(Example).row
    number = wanted if 1 <= wanted <= len(run.table) else lesson.close_call
    return remembered("row", number, lambda: Row.of(run, number))


def choose_scene(run: Run, early: bool = False, moments: bool = True) -> Scene:
    """The bar of controls. With `early`, it starts near the beginning of training, while there is still a slope."""
    lesson = current_lesson(run)
    row, steps = chosen_row(run, lesson), [snapshot.step for snapshot in lesson.history]

    def go_to(number: int) -> None:
        labelled = run.dataset.rows.index + 1
        # A row without a label gives way to the next, so going back has to step over it.
        current(Example).row = int(labelled[labelled <= number].max(initial=1)) if number < row.number else number

    def choose_step(step: int) -> None:
        current(Example).step = run.spec, early, step

    with st.container(horizontal=True, vertical_alignment="center", key="lesson_bar"):
        st.number_input("Row of the table", 1, len(run.table), width=125, **bound("row", row.number, go_to))
        with st.container(horizontal=True, gap="xsmall", width="content", key="lesson_picks"):
            st.button("Close call", on_click=action(go_to, lesson.close_call))
            st.button("Worst", on_click=action(go_to, lesson.worst))
            st.button("Random", on_click=action(lambda: go_to(int(random.choice(run.dataset.rows.index)) + 1)))
        if row.picture is not None:
            st.image(picture_url(1 - row.picture), width=56, alt=f"The picture in row {row.number}")
        st.html(_card(row, lesson), width="stretch")
        step = steps[-1]
        if moments and len(steps) > 1:
            # Descent is still far off after one step. The other optimisers may be nearly there.
            usual = steps[min(run.spec.descends, len(steps) - 2)] if early else steps[-1]
            key = f"lesson_step.{early}.{hash((run.table.digest, run.spec))}"  # a step belongs to its own run
            chosen = current(Example).step
            shown = chosen[2] if chosen and chosen[:2] == (run.spec, early) and chosen[2] in steps else usual
            step = st.select_slider("Weights after training step", steps, width=230, **bound(key, shown, choose_step))
    return Scene(lesson, row, steps.index(step))


def left_out(scene: Scene, features: bool = True) -> str:
    """Says so, if the tables show only a corner of the model."""
    k, n, parts = len(scene.names), scene.theta.shape[1] - 1, []
    if len(scene.classes) < k:
        parts.append(f"{len(scene.classes)} of the {k:,} classes (this row's own and its nearest rivals)")
    if features and len(scene.strongest) < n:
        parts.append(f"{len(scene.strongest)} of the {n:,} features (those that do most for this row)")
    return f"Shown: {' and '.join(parts)}. The sums use them all." if parts else ""


def provenance(run: Run) -> str:
    """Which model and which rows the numbers belong to."""
    lesson = current_lesson(run)
    train, model = lesson.train, lesson.model
    size = f"{len(model.classes):,} classes, {counted(model.encoder.width, 'feature')} and λ = {sheets.short(model.l2)}"
    sentences = [
        f"These numbers come from your model as fitted to {counted(train.drawn_from, 'training row')}: {size}."
    ]
    if run.refitted:
        sentences.append("The model that you save is then refitted on all the rows, so its weights differ a little.")
    if len(train) < train.drawn_from:
        sentences.append(f"Means over rows use a sample of {len(train):,} of them.")
    if model.balanced:
        sentences.append("Classes are balanced, so every mean over rows is weighted to count each class equally.")
    return " ".join(sentences)


def warn_of_divergence(run: Run) -> None:
    if run.holdout.fit.stop is Stop.DIVERGED:
        st.warning(
            "Training diverged, so the last weights are far from a good model. The formulas hold for them all the "
            "same. Section 4 shows what the step size did.",
            icon=":material/warning:",
        )


def _card(row: Row, lesson: Lesson) -> str:
    role = "A held-out row" if row.held_out else "A training row"
    cells = [
        f"{name[:30]}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{value.strip()[:160] or 'blank'}"
        for name, value in list(row.cells.items())[:MOST_CELLS]
    ]
    listed = html.escape(" · ".join(cells + ["…"] * (len(row.cells) > MOST_CELLS)))
    label = html.escape(quoted(lesson.model.classes[row.label]))
    return f'<p class="lab-row" title="{listed}"><b>{role} of class {label}</b><br>{listed}</p>'
