"""The top of the Evaluate page: the checks with their remedies, and the model and the report to download."""

import html
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.evaluation import SET_COSTS, Check, Evaluation, Remedy, in_force, sentences
from softmax_lab.models.storage import to_json
from softmax_lab.reporting.report import coefficients_or_reason, report
from softmax_lab.ui.coefficients.choices import current_statistics
from softmax_lab.ui.evaluate.state import EvaluateState
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.learn.state import is_homework
from softmax_lab.ui.runs import RunHistory
from softmax_lab.ui.runtime import (
    adjusting,
    current,
    download,
    tab,
)
from softmax_lab.ui.text import literal

FIT_CHECKS = ("no convergence", "overfitting")


def downloads(result: Evaluation, checks: Sequence[Check]) -> None:
    """Offer the model file and the report."""
    stem = result.run.table.stem
    download(
        "Save model",
        f"{stem}-model.json",
        partial(to_json, result.model),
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
            content = partial(report, result, checks, coefficients)
            download("Download the report", f"{stem}-report.html", content, type="primary")


def check_list(checks: Sequence[Check]) -> None:
    """Show the failed checks, each with its remedy, and then the remedies in force, each with an undo button."""
    if is_homework():  # what went wrong in the fit is for the student to say
        checks = [found for found in checks if found.kind not in FIT_CHECKS]
    with st.container(key="checks"):
        for number, found in enumerate(checks):
            with _show_check_banner(f"{found.kind.replace(' ', '_')}_{number}", found.title, found.detail):
                if found.remedy is SET_COSTS:
                    st.button(SET_COSTS.label, type="primary", on_click=_open_costs)
                elif found.remedy:
                    _show_remedy_button(found.remedy, type="primary")
                elif found.kind != "corrected labels":
                    next_step("data", "Change the data")
        if not (checks or is_homework()):
            _show_check_banner("clear", "All checks passed", sentences.ALL_CLEAR)
        if undoings := in_force(tab().spec):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(f"{_previous_accuracy_text()} In force:", width="content")
                for undo in undoings:
                    _show_remedy_button(
                        undo, type="tertiary", icon=":material/undo:", icon_position="right", help="Undo this"
                    )


def _open_costs() -> None:
    """Switch the Evaluate page to the costs part of the Decisions view."""
    state = current(EvaluateState)
    state.evaluate_view, state.decision = "Decisions", "costs"


def _previous_accuracy_text() -> str:
    """Return a sentence with the previous run's accuracy, or "" unless it had the same table and target."""
    *earlier, now = current(RunHistory).records
    if not earlier or (earlier[-1].digest, earlier[-1].spec.target) != (now.digest, now.spec.target):
        return ""
    return f"The run before this was right in {sentences.percent(earlier[-1].estimate.accuracy)}."


def _show_check_banner(key: str, title: str, detail: str) -> DeltaGenerator:
    """Show a check's title and detail in a banner, and return its container so that a button can be added."""
    band = st.container(key=f"check_{key}", horizontal=True, vertical_alignment="center")
    band.html(f'<p class="lab-check"><b>{html.escape(title)}.</b> {html.escape(detail)}</p>')
    return band


def _show_remedy_button(remedy: Remedy, **look: Any) -> None:
    """Show a button that applies a remedy. `look` is passed to `st.button`.

    Its key names the remedy, so that a double click can't apply the next remedy that appears in its place.
    """
    key = f"remedy.{tab().table.digest}.{remedy.label}.{remedy.changes}"
    st.button(literal(remedy.label), key=key, on_click=adjusting(**remedy.changes), **look)
