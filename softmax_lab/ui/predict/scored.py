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
from softmax_lab.prediction.scored import Scored
from softmax_lab.prediction.sheet import SheetOptions, added_names, full_notes, guarded_cells, sheet
from softmax_lab.prediction.what_if import expectations
from softmax_lab.tables import Table
from softmax_lab.ui.data.preview import ROWS, cells, notice_list
from softmax_lab.ui.evaluate.decisions import review_threshold
from softmax_lab.ui.predict.model_choice import Chosen
from softmax_lab.ui.predict.state import PredictState
from softmax_lab.ui.predict.what_if import open_row
from softmax_lab.ui.runtime import bind, bound, current, download
from softmax_lab.ui.text import literal
from softmax_lab.wording import counted

MOST_BARS = 4  # with more classes, the grid shows only the top probability
WORKBOOK_CELLS = 3_000_000  # a workbook is built whole in the server's memory, and takes far more than CSV does


def review_control(chosen: Chosen) -> None:
    """Show the review threshold. A trained model's is shared with Evaluate; a saved one starts from its own."""

    def store(value: float) -> None:
        current(PredictState).review_below = chosen.fitted, value

    threshold = chosen.model.decision.review_below
    with st.popover("Review", icon=":material/flag:", key="predict_review"):
        if chosen.trained_here:
            review_threshold(threshold)
        else:
            tied = bound("predict_review_below", min(threshold, 1.0), store)
            label = "Send a row to a person when its confidence is below"
            st.slider(label, 0.0, 1.0, step=0.01, format="percent", **tied)


def label_controls(scored: Scored) -> SheetOptions:
    """For a table in which only some rows have labels, show what the download can do about the others."""
    if not _is_part_labelled(scored):
        return SheetOptions()
    blank = counted(int(scored.unlabelled.sum()), "unlabelled row")
    with st.popover("Labels", icon=":material/label:", key="predict_labels"):
        fill = st.checkbox("Fill in the blank labels in the download", **bind(PredictState, "fill_labels"))
        st.caption("Each gets its prediction, and a note that says so. Rows marked for review stay blank.")
        alone = st.checkbox(f"Download only the {blank}", **bind(PredictState, "unlabelled_only"))
    return SheetOptions(alone, fill)


def downloads(scored: Scored, options: SheetOptions) -> None:
    """Show the buttons that download the scored file."""

    def content(format: Literal["csv", "xlsx"]) -> bytes:
        return write(sheet(scored, options), format)

    name = f"{scored.table.stem}-scored"
    download("Download CSV", f"{name}.csv", partial(content, "csv"), type="primary")
    try:
        _check_workbook(scored)
    except InputError as error:
        st.button("Excel", icon=":material/download:", disabled=True, help=literal(error))
    else:
        download("Excel", f"{name}.xlsx", partial(content, "xlsx"))


def scored_rows(scored: Scored, options: SheetOptions) -> None:
    """Show the notices, and the first rows of all or of one group."""
    messages = scored.summary.messages
    if guarded := guarded_cells(scored):
        messages.append(
            f"The CSV puts an apostrophe before {counted(guarded, 'cell')} that a spreadsheet would run as a formula. "
            "The Excel file needs none."
        )
    notice_list(messages)
    flags = {"Unlabelled": scored.unlabelled} if _is_part_labelled(scored) else {}
    flags |= {"Wrong": scored.wrong, "For review": scored.decisions.needs_review, "With notes": scored.noted}
    groups = {"All": np.arange(len(scored.table))} | {key: np.flatnonzero(f) for key, f in flags.items() if f.any()}
    with st.container(horizontal=True, vertical_alignment="center"):
        group = "All"
        if len(groups) > 1:
            tied = bind(PredictState, "group", among=groups, key="predict_group")
            group = st.pills("Rows shown", list(groups), required=True, label_visibility="collapsed", **tied)
        cut = f"The first {ROWS} of " if len(groups[group]) > ROWS else ""
        held = "only the unlabelled rows" if options.unlabelled_only else "every row and column"
        filled = ", with labels filled in" if options.fill_labels else ""
        st.caption(f"{cut}{counted(len(groups[group]), 'row')}. The download has {held}{filled}.")
    _show_grid(scored, groups[group][:ROWS], 430 if messages else 530)


def _is_part_labelled(scored: Scored) -> bool:
    """Whether the table has a label column in which some rows are blank."""
    return scored.label_place is not None and bool(scored.unlabelled.any())


def wanted_columns(model: Model) -> None:
    """Show the columns that the model needs, in place of the scored file until there is one."""
    columns = model.encoder.columns
    st.markdown(f"The model needs {counted(len(columns), 'column')}, in any order. Any others are passed through.")
    st.dataframe(pd.DataFrame(expectations(model).items(), columns=["Column", "In training"]), hide_index=True)
    empty = Table.of("", {name: [] for name in columns})
    download("Download an empty file with these columns", "rows-to-score.csv", lambda: write(empty, "csv"))


def _check_workbook(scored: Scored) -> None:
    """Raise InputError if the scored file is too large for the app to make as a workbook."""
    if len(scored.table) * (len(scored.table.names) + len(added_names(scored.model, ()))) > WORKBOOK_CELLS:
        raise InputError(
            f"The app makes workbooks of up to {WORKBOOK_CELLS:,} cells. Download the CSV, which Excel opens too, or "
            "use the command softmax-lab predict."
        )
    check_sheet(scored.table)


def _show_grid(scored: Scored, rows: NDArray[np.intp], height: int) -> None:
    """Show these scored rows in a grid.

    The predictions come straight after the identifier, so that they are visible without scrolling.
    """
    classes = scored.model.classes
    bar = partial(st.column_config.ProgressColumn, format="%.1f%%", min_value=0, max_value=100, width=105, color="blue")

    def explain() -> None:
        open_row(scored, int(rows[st.session_state.predict_why.row]))

    why = st.column_config.ButtonColumn("", width=55, type="tertiary", on_click=explain, key="predict_why")
    typed = cells(scored.table, rows.tolist())
    columns: list[tuple[Any, Any]] = [("Why?", why)]
    if scored.key in typed:
        columns.append(_text_column(str(scored.key), typed.pop(scored.key).tolist(), widest=150))
    columns.append(_text_column("prediction", [classes[j] for j in scored.predicted[rows]]))
    if scored.agreement:
        columns.append(_text_column("label", scored.rows.column(scored.model.target).cells(rows)))
    if len(classes) <= MOST_BARS:
        pairs = zip(classes, scored.probabilities[rows].T, strict=True)
        columns += [(100 * chances, bar(f"p({name})")) for name, chances in pairs]
    else:
        columns.append((100 * scored.decisions.confidence[rows], bar("confidence")))
        columns.append(_text_column("runner_up", [classes[j] for j in scored.decisions.runner_up[rows]]))
    if any(notes := full_notes(scored, rows).cells()):
        columns.append(_text_column("notes", notes))
    if scored.reasons:
        columns.append(_text_column("reasons", scored.reasons.cells(rows), widest=560))
    columns += [_text_column(name, typed[name].tolist()) for name in typed]
    # Columns are keyed by position, as the user's names may clash with ours or mean something to Streamlit.
    frame = pd.DataFrame({f"c{place}": values for place, (values, _) in enumerate(columns)}, typed.index)
    settings = {f"c{place}": setting for place, (_, setting) in enumerate(columns)}
    height = min(height, 36 + 33 * len(rows))
    st.dataframe(frame, column_config=settings, height=height, alt="The scored rows")


def _text_column(name: str, cells: list[str], widest: int = 260) -> tuple[list[str], Any]:
    """Return a column of text for the grid, with a width that suits it.

    A grid that replaces another keeps its widths unless it is given its own.
    """
    return cells, st.column_config.TextColumn(name, width=min(24 + 7 * max(map(len, [name, *cells])), widest))
