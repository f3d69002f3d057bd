"""The training run for a tab's table and spec, and the runs before it."""

from dataclasses import dataclass

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.evaluation.comparison import RowScores
from softmax_lab.models.model import HoldoutMetrics
from softmax_lab.training.choice import Choice
from softmax_lab.training.run import Run, train
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.runtime import TabState, adjusting, current, derived, end_page, tab
from softmax_lab.ui.text import literal

MOST_RECORDS = 30


@dataclass(frozen=True)
class RunRecord:
    """An earlier run, small enough to keep for comparison."""

    table: str
    digest: str
    spec: TrainingSpec
    choice: Choice
    estimate: HoldoutMetrics
    scores: RowScores


@dataclass
class RunHistory(TabState):
    """A tab's latest runs, oldest first."""

    records: tuple[RunRecord, ...] = ()


def current_run() -> Run:
    """Return the run for the tab's table and spec. If there can't be one, say why and end the page."""
    table, spec, history = tab().table, tab().spec, current(RunHistory)
    others = [record for record in history.records if (record.digest, record.spec) != (table.digest, spec)]
    try:
        if not spec.target:
            raise InputError("Choose the column to predict on the Data page first.")
        run = derived("run", None, lambda progress: train(table, spec, progress), "Training")
    except InputError as error:
        st.warning(literal(error), icon=":material/info:")
        if earlier := [record.spec for record in others if record.digest == table.digest]:
            st.button("Go back to the last settings that worked", on_click=adjusting(**earlier[-1].options))
        end_page()
    record = RunRecord(table.name, table.digest, spec, run.choice, run.estimate, RowScores.of(run))
    history.records = (*others, record)[-MOST_RECORDS:]
    return run
