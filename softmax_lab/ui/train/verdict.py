"""The words above the picture: the score, and what the run teaches or what went wrong in it."""

import html
from typing import Any

import streamlit as st

from softmax_lab.models.evaluation.sentences import percent
from softmax_lab.models.learning import sentences
from softmax_lab.models.learning.findings import Finding, examine
from softmax_lab.models.learning.history import History, measure
from softmax_lab.models.training import Run
from softmax_lab.ui.links import RECIPE_CHOICES
from softmax_lab.ui.results import derived
from softmax_lab.ui.text import answer
from softmax_lab.ui.train import lessons
from softmax_lab.ui.workspace import workspace


def review(run: Run) -> tuple[History, Finding | None]:
    def work(_progress: object) -> tuple[History, Finding | None]:
        history = measure(run.trial)
        return history, examine(run.trial, history)

    return derived("history", None, work, "Measuring each step")


def headline(run: Run) -> None:
    answer(f"{percent(run.estimate.accuracy)} right on {run.estimate.method}.", sentences.outcome(run))


def note(run: Run, finding: Finding | None) -> None:
    lesson = lessons.on_show()
    if lesson in lessons.PRESETS:
        _note(f"{lesson.title}.", f"{lesson.text} {sentences.times(run, workspace().source.read_seconds)}", {})
    elif finding:
        _note(finding.title, f"{finding.text} {lesson.text if lesson else ''}", finding.remedy)
    elif lesson:
        _note(f"{lesson.title}.", lesson.text, {})


def _note(title: str, text: str, remedy: dict[str, Any]) -> None:
    with st.container(key="train_note", horizontal=True, vertical_alignment="center"):
        st.html(f'<p class="lab-note"><b>{html.escape(title)}</b> {html.escape(text)}</p>')
        if remedy:
            label, changes = _offer(remedy)
            st.button(label, key="train_remedy", on_click=lambda: workspace().adjust(**changes))


def _offer(remedy: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A button's label, and the remedy with its rate rounded down to one that the slider offers."""
    if "l2" in remedy:
        return f"Use λ = {sentences.plain_number(remedy['l2'])}", remedy
    rates = RECIPE_CHOICES["rate"]
    rate = max((rate for rate in rates if rate <= remedy["rate"] * (1 + 1e-9)), default=rates[0])
    first = "Standardise, with" if "standardise" in remedy else "No momentum, and" if "momentum" in remedy else "Use"
    return f"{first} α = {sentences.plain_number(rate)}", remedy | {"rate": rate}
