"""The words above the Train page's picture: the score, the lesson in progress, and what went wrong in the run."""

import html

import streamlit as st

from softmax_lab.evaluation.diagnostics import UNTRIED, examine, overshoot
from softmax_lab.evaluation.findings import Remedy
from softmax_lab.teaching import captions
from softmax_lab.teaching.course import Lesson, lesson_number
from softmax_lab.training.run import Run
from softmax_lab.ui.learn.lessons import is_as_published
from softmax_lab.ui.learn.state import CourseState, is_homework
from softmax_lab.ui.runtime import adjusting, current, derived, tab
from softmax_lab.ui.text import answer, literal
from softmax_lab.ui.train import automatic
from softmax_lab.ui.train.pictures import current_history
from softmax_lab.ui.train.state import TrainState
from softmax_lab.wording import percent


def headline(run: Run) -> None:
    """Show the test accuracy, how the model came about, and any limit that cut its features."""
    outcome = automatic.outcome(run) if run.refitted else captions.manual_outcome(run, diagnose=not is_homework())
    answer(f"{percent(run.estimate.accuracy)} accuracy on {run.estimate.method}.", outcome)
    for notice in run.model.encoder.notices:
        st.info(literal(notice), icon=":material/info:")


def lesson_text(lesson: Lesson) -> None:
    """Show a lesson's idea and task, with a button that puts them away."""

    def close() -> None:
        current(CourseState).lesson = ""

    with st.container(key="train_lesson", horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**Lesson {lesson_number(lesson)}: {lesson.title}.** {lesson.idea} {lesson.task}", width="stretch")
        st.button("Close", "close_lesson", type="tertiary", icon=":material/close:", on_click=close)


def diagnosis(run: Run, lesson: Lesson | None) -> None:
    """Show the run's fault with its remedy, unless this is homework. A recipe as published shows its times instead."""
    if lesson and is_as_published(lesson, tab().source):
        st.caption(literal(captions.times(run, tab().source.read_seconds)))
        return
    if is_homework():
        return
    history, state = current_history(run), current(TrainState)
    if state.mending == (run.table.digest, run.spec):  # trial runs cost more than training, so they wait for a press
        state.mending = None
        tried = derived("remedy", None, lambda progress: examine(run, history, progress), "Finding settings that work")
        if tried and tried.remedy:
            tab().adjust(**tried.remedy.changes)
            tab().notify(f"Remedy applied: {tried.remedy.label}.")
            st.rerun()
    if fault := derived(
        "fault", None, lambda told: examine(run, history, told, try_remedies=False), "Checking the fit"
    ):
        _show_note(run, fault.title, fault.detail, fault.remedy)
    elif reason := derived("overshoot", None, lambda _: overshoot(run, history), "Checking the fit"):
        _show_note(run, "The loss overshot, then settled", reason)


def _show_note(run: Run, title: str, text: str, remedy: Remedy | None = None) -> None:
    """Show a diagnosis of the run, with a button that applies its remedy, or searches for one if it is untried."""

    def ask_for_trials() -> None:
        current(TrainState).mending = (run.table.digest, run.spec)

    with st.container(key="train_note", horizontal=True, vertical_alignment="center"):
        st.html(f'<p class="lab-note"><b>{html.escape(title)}.</b> {html.escape(text)}</p>')
        if remedy:
            press = ask_for_trials if remedy is UNTRIED else adjusting(**remedy.changes)
            st.button(literal(remedy.label), key="train_remedy", on_click=press)
