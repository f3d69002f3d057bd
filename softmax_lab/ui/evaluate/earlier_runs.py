"""The Earlier runs view: a tab's latest runs, each of which can be compared with the present one or brought back."""

import pandas as pd
import streamlit as st

from softmax_lab.evaluation import Evaluation, sentences
from softmax_lab.evaluation.comparison import compare
from softmax_lab.ui.evaluate.rows import PERCENT, grid_height
from softmax_lab.ui.runs import RunHistory, RunRecord
from softmax_lab.ui.runtime import adjusting, current

NOT_PAIRED = "These two runs share too few test rows, or differ in their classes or weights, so they can't be compared."


def show(result: Evaluation) -> None:
    """List the runs, the present one first, and compare a chosen one with it."""
    records = list(reversed(current(RunHistory).records))
    config = {"Accuracy": PERCENT, "Baseline": PERCENT, "Log loss": st.column_config.NumberColumn(format="%.3f")}
    frame = pd.DataFrame([_table_row(record, place) for place, record in enumerate(records)])
    st.dataframe(frame, hide_index=True, height=grid_height(5, len(records)), column_config=config)
    same = {
        f"{place} back: {_settings_text(record)}": record
        for place, record in enumerate(records)
        if place and record.digest == result.run.table.digest
    }
    if not same:
        st.caption("Change a setting on the Data or Train page, and each run will stay here for comparison.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.selectbox("Compare this run with", list(same))
        st.button("Go back to it", icon=":material/history:", on_click=adjusting(**same[wanted].spec.options))
    comparison = compare(result.run, same[wanted].scores)
    st.markdown(comparison.sentence() if comparison else NOT_PAIRED)
    st.caption("The best of many runs on the same test rows scores a little better than it will on new ones.")


def _table_row(record: RunRecord, place: int) -> dict[str, object]:
    """Return a run's row in the table of runs. `place` is how many runs ago it was, with 0 for the present one."""
    return {
        "Run": f"{place} back" if place else "Now",
        "Table": record.table,
        "Target": record.spec.target,
        "Accuracy": 100 * record.estimate.accuracy,
        "Baseline": 100 * record.estimate.baseline,
        "Log loss": record.estimate.log_loss,
        "Settings": _settings_text(record),
        "Measured on": record.estimate.method,
    }


def _settings_text(record: RunRecord) -> str:
    """Return a short description of a run's training settings."""
    return sentences.settings(record.spec, record.choice)
