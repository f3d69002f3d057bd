"""Which rows the Predict page scores: a file of the visitor's, or the loaded table."""

from dataclasses import replace
from functools import partial

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.prediction.files import read_for, reads_messages
from softmax_lab.prediction.scored import Scored, score
from softmax_lab.tables import Dialect, Table
from softmax_lab.ui.data.intake import reading_controls, reading_facts, take_file
from softmax_lab.ui.predict.model_choice import Chosen
from softmax_lab.ui.predict.state import PredictState, RowsFile
from softmax_lab.ui.runtime import bound, computed, current, tab
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import literal
from softmax_lab.wording import quoted

OWN_FILE, LOADED_TABLE = "Your file", "Loaded table"


def choose_file() -> RowsFile | None:
    """Show the uploader, and return the file to score, or None for the loaded table."""
    label = "Rows to score: CSV, Excel, Parquet and more"
    take_file(label, "predict_file", _take, replaces=lambda: [current(PredictState).rows])
    state = current(PredictState)
    if state.rows is None:
        return None
    tied = bound("predict_rows", OWN_FILE if state.use_rows_file else LOADED_TABLE, _switch_rows)
    options = [OWN_FILE, LOADED_TABLE]
    st.segmented_control("Rows to score", options, required=True, width="stretch", label_visibility="collapsed", **tied)
    return state.rows if state.use_rows_file else None


def scored_file(chosen: Chosen, rows: RowsFile) -> Scored:
    """Score a file, and show how it was read. Raises InputError if it can't be read or scored."""
    state = current(PredictState)
    try:
        scored = _score_cached(
            "scored file", chosen, _read_rows_file(chosen, rows), (rows.file.digest, rows.dialect), shared=False
        )
    except InputError:
        if chosen.trained_here and state.chosen_beside != tab().key:  # the file was meant for another table's model
            state.use_rows_file = False
            st.rerun()
        raise
    state.last_scored = rows
    return scored


def way_back() -> None:
    """Show a button that returns to the last file that could be scored, if the present file is another."""
    state = current(PredictState)
    if state.last_scored and state.rows and state.last_scored.file is not state.rows.file:
        label = literal(f"Go back to {quoted(state.last_scored.file.name)}")
        st.button(label, icon=":material/undo:", on_click=_go_back)


def scored_table(chosen: Chosen) -> Scored | None:
    """Score the loaded table, or return None if it is not one for this model."""
    source = tab().source
    if not (chosen.trained_here or any(map(source.table.find, chosen.model.encoder.columns))):
        return None
    key = source.table.name, source.table.digest
    return _score_cached("scored table", chosen, source.table, key, shared=source.public and chosen.trained_here)


def _read_rows_file(chosen: Chosen, rows: RowsFile) -> Table:
    """Read the file to score, and show its reading options."""
    file, dialect, expect = rows.file, rows.dialect, tuple(chosen.model.encoder.columns)
    try:
        table = computed(
            "file to score",
            (file.digest, dialect, expect, reads_messages(chosen.model)),
            lambda progress: read_for(chosen.model, file.data, file.name, dialect, progress),
            "Reading",
            size=file.job_size,
        )
    except InputError:
        reading_controls("predict", dialect, None, partial(_read_as, rows.sheet), _read_sheet)
        raise
    reading_facts(table)
    sheet = table.dialect.sheet if table.dialect else None
    reading_controls("predict", dialect, table, partial(_read_as, sheet), _read_sheet)
    return table


def _score_cached(slot: str, chosen: Chosen, table: Table, key: tuple[object, ...], shared: bool) -> Scored:
    """Score a table as a cached job, under the review threshold that is in force."""
    trained_on = chosen.trained_here and table.digest == tab().table.digest
    work = partial(score, chosen.model, table, trained_on=trained_on)
    scored = computed(slot, (chosen.key, *key), work, "Scoring", size=table.nbytes, shared=shared)
    return scored.reviewed_by(chosen.model)


def _take(file: File) -> None:
    """Make an uploaded file the one to score."""
    current(PredictState).rows = RowsFile(file)
    _switch_rows(OWN_FILE)


def _switch_rows(choice: str) -> None:
    """Switch between the visitor's file and the loaded table."""
    state = current(PredictState)
    state.use_rows_file, state.chosen_beside = choice == OWN_FILE, tab().key


def _read_as(sheet: str | None, dialect: Dialect) -> None:
    """Store new reading options for one sheet of the file."""
    state = current(PredictState)
    if state.rows:
        state.rows = RowsFile(state.rows.file, sheet, state.rows.dialects | {sheet: replace(dialect, sheet=sheet)})


def _read_sheet(sheet: str) -> None:
    """Switch the file to score to another of its sheets."""
    state = current(PredictState)
    if state.rows:
        state.rows = replace(state.rows, sheet=sheet)


def _go_back() -> None:
    """Make the last file that could be scored the one to score again."""
    state = current(PredictState)
    state.rows = state.last_scored
