"""A section of formulas on the page: its panels, and beside them the picture with the choice of row and step."""

import html
import random

import streamlit as st

from softmax_core import Stop
from softmax_lab.reporting.formula_picture import points_figure, region_fields
from softmax_lab.reporting.style import to_json
from softmax_lab.teaching.formulas.lesson_data import ChosenRow, LessonData, row_numbers
from softmax_lab.teaching.formulas.picture import ClickableRows
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.training.run import Run
from softmax_lab.ui.components import component
from softmax_lab.ui.explain.section import FormulaSection, shown_panels
from softmax_lab.ui.explain.showcase import offer_showcase
from softmax_lab.ui.explain.state import change, control, remembered, settings, shared
from softmax_lab.ui.explain.tables import note
from softmax_lab.ui.learn.state import is_homework, presenting
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import action, bound
from softmax_lab.ui.text import answer
from softmax_lab.wording import counted, plain_number, quoted

PICTURE = "explain_picture"
PICTURE_HTML = '<div class="lab-chart" role="img" aria-label="The decision regions, with the rows on them"></div>'
LASSO = (
    "This model is a lasso. Its own penalty, which set most weights to zero, is no part of the J on this page, so the "
    "gradient here does not reach zero. Each of its steps is a fit with a weaker lasso penalty than the one before."
)


def show_formulas(section: FormulaSection) -> None:
    """Show a section for the tab's run."""
    run = current_run()
    example = _worked_example(run)
    answer(*section.headline(example))
    # The picture comes first, which is where a phone shows it. A wider screen puts it on the right.
    with st.container(key="explain_columns"):
        with st.container(key="explain_side", gap="xsmall"):
            _show_picture(run, example, section)
        with st.container(key="explain_panels"):
            if run.holdout.fit.stop is Stop.DIVERGED and not is_homework():
                st.warning("Training diverged, but the formulas hold all the same. Section 4 shows what α did.")
            if run.choice.l1_strength:
                note(LASSO)
            for panel in shown_panels(section.panels):
                with st.container(gap="xsmall"):
                    panel(example)
            if section.deeper and not presenting():
                _go_deeper(example, section)
            note(*_provenance(run, example.data))


def _worked_example(run: Run) -> WorkedExample:
    """Return the chosen row under the chosen step's weights."""
    data = shared("data", lambda _: LessonData.of(run.holdout), "Preparing the formulas")
    state = settings()
    number = state.row if 1 <= state.row <= len(run.table) else data.close_call
    row = remembered("row", number, lambda: ChosenRow.of(run, number))
    wanted = data.steps[-1] if state.step is None else state.step
    return WorkedExample(data, row, min(data.steps, key=lambda step: abs(step - wanted)), state.features)


def _show_picture(run: Run, example: WorkedExample, section: FormulaSection) -> None:
    """Show the picture, with the controls for the row and the step under it."""
    data, number, content = example.data, example.row.number, section.picture(example)
    rows = shared("points", lambda _: ClickableRows.of(run, (data.close_call, data.worst)), "Placing the rows")
    if number not in rows.numbers:
        rows = remembered("more points", number, lambda: ClickableRows.of(run, (data.close_call, data.worst, number)))
    figure = points_figure(rows, example.names, number if section.follows_row else None, content)
    drawn = {"figure": to_json(figure), "fields": to_json(region_fields(rows, content))}
    component("formula_picture", PICTURE_HTML, plots=True)(key=PICTURE, data=drawn, on_row_change=action(_follow_click))
    caption = f'<p class="lab-note">{html.escape(content.caption)}</p>'
    st.html(caption + _row_and_step(example) if section.follows_row else caption)
    if section.follows_row and not presenting():
        with st.container(horizontal=True, vertical_alignment="center", key="explain_choices"):
            if len(data.steps) > 1:
                step = control("step", example.step, data.steps)
                st.select_slider("Training step", data.steps, label_visibility="collapsed", **step)
            with st.popover("Choose a row"):
                _show_row_choices(run, example)
    offer_showcase()
    note("Hollow points are the test set.", rows.scene.caption)


def _follow_click() -> None:
    """Choose the row whose point was clicked."""
    if number := st.session_state[PICTURE].get("row"):
        change(row=int(number), features=1)


def _row_and_step(example: WorkedExample) -> str:
    """Return HTML that names the row and the step which all the numbers belong to."""
    row, name = example.row, html.escape(quoted(example.names[example.row.label]))
    return (
        f'<p class="lab-row"><b>◯ Row {row.number}</b> is {name}, in the {"test" if row.in_test_set else "training"} '
        "set. Click a point to follow it.<br>"
        f"<b>Weights after step {example.step:,}</b> of {example.data.steps[-1]:,}</p>"
    )


def _show_row_choices(run: Run, example: WorkedExample) -> None:
    """Show the controls that choose a row by its number, or as a close call, the worst or at random."""
    labelled, shown = row_numbers(run.dataset), example.row.number

    def go_to(number: int) -> None:
        # An unlabelled row resolves to the next labelled one, so going back must skip over it.
        change(row=int(labelled[labelled <= number].max(initial=1)) if number < shown else number, features=1)

    st.number_input("Row of the table", 1, len(run.table), **bound("row", shown, go_to))
    with st.container(horizontal=True, gap="xsmall"):
        st.button("A close call", on_click=go_to, args=(example.data.close_call,))
        st.button("The worst", on_click=go_to, args=(example.data.worst,))
        st.button("Any", on_click=lambda: go_to(int(random.choice(labelled))))


def _go_deeper(example: WorkedExample, section: FormulaSection) -> None:
    """Show the switch for the section's further panels and, if it is on, those panels."""
    if st.toggle(f"**Go deeper:** {section.deeper_topics}", **control("deeper")):
        for panel in section.deeper:
            with st.container(gap="xsmall"):
                panel(example)


def _provenance(run: Run, data: LessonData) -> list[str]:
    """Return sentences on which model and which rows the numbers belong to."""
    model, rows = data.model, len(run.holdout.train)
    size = f"{len(model.classes):,} classes, {counted(model.encoder.width, 'feature')} and λ = {plain_number(model.l2)}"
    sentences = [f"These numbers come from your model as fitted to {counted(rows, 'training row')}: {size}."]
    if run.refitted:
        sentences.append("The model that you save is then refitted on all the rows, so its weights differ a little.")
    if run.choice.selects_columns:
        sentences.append("The lasso chose its columns on the whole training set, which flatters validation within it.")
    if len(data.train) < rows:
        sentences.append(f"Means over rows use a sample of {len(data.train):,} of them.")
    if data.train.weights is not None:
        sentences.append("The rows weigh unequally in training, so every mean over rows is a weighted mean.")
    return sentences
