"""The present run's evaluation, its checks with their remedies, and the ways to take it away."""

import html
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.evaluation import Check, Evaluation, Remedy, check, evaluate, in_force, sentences
from softmax_lab.models.storage import to_json
from softmax_lab.progress import Progress, part
from softmax_lab.reporting.report import coefficients_or_reason, report
from softmax_lab.ui.coefficients.choices import current_statistics
from softmax_lab.ui.evaluate.state import EvaluateState
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runs import RunHistory, current_run
from softmax_lab.ui.runtime import (
    adjusting,
    current,
    derived,
    download,
    tab,
)
from softmax_lab.ui.text import literal


def current_evaluation() -> tuple[Evaluation, list[Check]]:
    run, invented = current_run(), tab().source.origin in ("generated", "painted")

    def work(progress: Progress) -> tuple[Evaluation, list[Check]]:
        result = evaluate(run, part(progress, 0, 0.2))
        return result, check(result, part(progress, 0.2, 1), invented)

    return derived("evaluation", invented, work, "Evaluating")


def downloads(result: Evaluation, checks: Sequence[Check]) -> None:
    stem = result.run.table.stem
    download(
        "Save model",
        f"{stem}-model.json",
        partial(to_json, result.run.model),
        help="Scores new rows on the Predict page, from the command line or from Python.",
    )
    # The coefficient table can take long, so it waits until it is wanted, and then takes its turn like any job.
    panel = st.popover("Report", icon=":material/description:", key="evaluate_report", on_change="rerun")
    if panel.open:
        with panel:
            st.text("This page, the columns' importance and the coefficient table, in one file that opens offline.")
            coefficients = coefficients_or_reason(current_statistics)
            if isinstance(coefficients, str):
                st.caption(literal(f"The coefficient table is left out. {coefficients}"))
            content = partial(report, result, checks, coefficients, current(EvaluateState).review_below)
            download("Download the report", f"{stem}-report.html", content, type="primary")


def check_list(checks: Sequence[Check]) -> None:
    """What was found, each with its remedy, and then the remedies in force, each with its way back."""
    with st.container(key="checks"):
        for number, found in enumerate(checks):
            with _band(f"{found.kind.replace(' ', '_')}_{number}", found.title, found.detail):
                if found.remedy:
                    _button(found.remedy, type="primary")
                else:
                    next_step("data", "Change the data")
        if not checks:
            _band("clear", "All checks passed", sentences.ALL_CLEAR)
        if undoings := in_force(tab().spec):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(f"{_run_before()} In force:", width="content")
                for undo in undoings:
                    _button(undo, type="tertiary", icon=":material/undo:", icon_position="right", help="Undo this")


def _run_before() -> str:
    """The score to hold a remedy against."""
    *earlier, now = current(RunHistory).records
    if not earlier or (earlier[-1].digest, earlier[-1].spec.target) != (now.digest, now.spec.target):
        return ""
    return f"The run before this was right in {sentences.percent(earlier[-1].estimate.accuracy)}."


def _band(key: str, title: str, detail: str) -> DeltaGenerator:
    band = st.container(key=f"check_{key}", horizontal=True, vertical_alignment="center")
    band.html(f'<p class="lab-check"><b>{html.escape(title)}.</b> {html.escape(detail)}</p>')
    return band


def _button(remedy: Remedy, **look: Any) -> None:
    """Keyed by what it does, so that a second click can't land on the remedy that takes its place."""
    key = f"remedy.{tab().table.digest}.{remedy.label}.{remedy.changes}"
    st.button(literal(remedy.label), key=key, on_click=adjusting(**remedy.changes), **look)
