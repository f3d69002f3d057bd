"""The scored file on the Predict page: its downloads, what there is to say about it, and its first rows."""

from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.io import check_sheet, write
from softmax_lab.models.model import Model
from softmax_lab.prediction.cases import expectations
from softmax_lab.prediction.scored import Scored
from softmax_lab.tables import Table
from softmax_lab.ui.data.preview import ROWS, cells, notice_list
from softmax_lab.ui.evaluate.state import EvaluateState
from softmax_lab.ui.predict.state import PredictState
from softmax_lab.ui.predict.what_if import open_row
from softmax_lab.ui.runtime import (
    bind,
    download,
)
from softmax_lab.ui.text import literal
from softmax_lab.wording import counted

MOST_BARS = 4  # with more classes, the grid shows only the top probability
WORKBOOK_CELLS = 3_000_000  # a workbook is built whole in the server's memory, and takes far more than CSV does


def review_control() -> float:
    """The threshold that the Evaluate page sets too, here also for models that were not trained in this app."""
    tied = bind(EvaluateState, "review_below")
    with st.popover("Review", icon=":material/flag:", key="predict_review"):
        return st.slider("Mark rows for review when less sure than", 0.0, 1.0, step=0.01, format="percent", **tied)


def downloads(scored: Scored, review_below: float) -> None:
    def content(format: Literal["csv", "xlsx"]) -> bytes:
        return write(scored.sheet(review_below), format)

    name = f"{scored.table.stem}-scored"
    download("Download CSV", f"{name}.csv", partial(content, "csv"), type="primary")
    try:
        _check_workbook(scored)
    except InputError as error:
        st.button("Excel", icon=":material/download:", disabled=True, help=literal(error))
    else:
        download("Excel", f"{name}.xlsx", partial(content, "xlsx"))


def scored_rows(scored: Scored, review_below: float) -> None:
    notice_list(scored.messages)
    flags = {"Wrong": scored.wrong, "For review": scored.doubtful(review_below), "With notes": scored.noted}
    groups = {"All": np.arange(len(scored.table))} | {key: np.flatnonzero(f) for key, f in flags.items() if f.any()}
    with st.container(horizontal=True, vertical_alignment="center"):
        group = "All"
        if len(groups) > 1:
            tied = bind(PredictState, "group", among=groups, key="predict_group")
            group = st.pills("Rows shown", list(groups), required=True, label_visibility="collapsed", **tied)
        rows = groups[group][:ROWS]
        cut = f"The first {ROWS} of " * (len(groups[group]) > ROWS)
        st.caption(f"{cut}{counted(len(groups[group]), 'row')}. The download has every row and column.")
    _grid(scored, rows, review_below)


def wanted_columns(model: Model) -> None:
    """What stands in for the scored file until there is one."""
    columns = model.encoder.columns
    st.markdown(f"The model needs {counted(len(columns), 'column')}, in any order. Any others are passed through.")
    st.dataframe(pd.DataFrame(expectations(model).items(), columns=["Column", "In training"]), hide_index=True)
    empty = Table.of("", {name: [] for name in columns})
    download("Download an empty file with these columns", "rows-to-score.csv", lambda: write(empty, "csv"))


def _check_workbook(scored: Scored) -> None:
    if len(scored.table) * (len(scored.table.names) + len(scored.added_names)) > WORKBOOK_CELLS:
        raise InputError(
            f"The app makes workbooks of up to {WORKBOOK_CELLS:,} cells. Download the CSV, which Excel opens too, or "
            "use the command softmax-lab predict."
        )
    check_sheet(scored.table)


def _grid(scored: Scored, rows: NDArray[np.intp], review_below: float) -> None:
    """The answers come between the identifier and the other cells here, where they would otherwise be out of sight."""
    classes = scored.model.classes
    chances = {"probability": scored.confidence[rows]}
    if len(classes) <= MOST_BARS:
        chances = {f"p({name})": p for name, p in zip(classes, scored.probabilities[rows].T, strict=True)}
    bar = partial(st.column_config.ProgressColumn, format="%.1f%%", min_value=0, max_value=100, width=105, color="blue")
    notes = scored.marked_notes(review_below, rows).cells()

    def explain() -> None:
        open_row(scored, int(rows[st.session_state.predict_why.row]))

    why = st.column_config.ButtonColumn("", width=55, type="tertiary", on_click=explain, key="predict_why")
    typed = cells(scored.table, rows.tolist())
    columns: list[tuple[Any, Any]] = [
        ("Why?", why),
        *[_texts(name, typed.pop(name).tolist(), widest=150) for name in list(typed) if name == scored.key],
        _texts("prediction", [classes[j] for j in scored.predicted[rows]]),
        *([_texts("label", scored.rows.column(scored.model.target).cells(rows))] if scored.agreement else []),
        *((100 * p, bar(name)) for name, p in chances.items()),
        *[_texts("notes", notes)] * any(notes),
        _texts("reasons", scored.reasons.cells(rows), widest=560),
    ]
    columns += [_texts(name, typed[name].tolist()) for name in typed]
    # Columns are known by their place, as the user's names may clash with ours or mean something to Streamlit.
    frame = pd.DataFrame({f"c{place}": values for place, (values, _) in enumerate(columns)}, typed.index)
    settings = {f"c{place}": setting for place, (_, setting) in enumerate(columns)}
    height = min(430 if scored.messages else 530, 36 + 33 * len(rows))
    st.dataframe(frame, column_config=settings, height=height, alt="The scored rows")


def _texts(name: str, cells: list[str], widest: int = 260) -> tuple[list[str], Any]:
    """A grid that replaces another keeps its widths unless it is given its own."""
    return cells, st.column_config.TextColumn(name, width=min(24 + 7 * max(map(len, [name, *cells])), widest))
