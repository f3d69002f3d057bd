"""The words above the picture: the score, and what the run teaches or what went wrong in it."""

import html

import streamlit as st

from softmax_lab.evaluation.diagnostics import Remedy, examine, overshoot
from softmax_lab.teaching import sentences
from softmax_lab.training.history import History, measure
from softmax_lab.training.run import Run
from softmax_lab.ui.runtime import (
    adjusting,
    derived,
    tab,
)
from softmax_lab.ui.text import answer, literal
from softmax_lab.ui.train import lessons
from softmax_lab.wording import percent


def headline(run: Run) -> None:
    answer(f"{percent(run.estimate.accuracy)} right on {run.estimate.method}.", sentences.outcome(run))


def current_history(run: Run) -> History:
    return derived("history", None, lambda _: measure(run.holdout), "Measuring each step")


def note(run: Run, history: History) -> None:
    lesson = lessons.on_show()
    if lesson in lessons.PRESETS:
        _note(lesson.title, f"{lesson.text} {sentences.times(run, tab().source.read_seconds)}")
    elif fault := derived("fault", None, lambda progress: examine(run, history, progress), "Checking the fit"):
        _note(fault.title, f"{fault.detail} {lesson.text if lesson else ''}", fault.remedy)
    elif lesson:
        _note(lesson.title, lesson.text)
    elif reason := derived("overshoot", None, lambda _: overshoot(run, history), "Checking the fit"):
        _note("The loss overshot, then settled", reason)


def _note(title: str, text: str, remedy: Remedy | None = None) -> None:
    with st.container(key="train_note", horizontal=True, vertical_alignment="center"):
        st.html(f'<p class="lab-note"><b>{html.escape(title)}.</b> {html.escape(text)}</p>')
        if remedy:
            st.button(literal(remedy.label), key="train_remedy", on_click=adjusting(**remedy.changes))
