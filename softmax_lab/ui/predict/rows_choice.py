"""Which rows the Predict page scores: a file of the visitor's, or the loaded table."""

from functools import partial

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.io import read
from softmax_lab.prediction.scored import Scored, score
from softmax_lab.tables import AUTOMATIC, Table
from softmax_lab.ui.controls import bound
from softmax_lab.ui.data.intake import reading_controls, reading_facts, take_file
from softmax_lab.ui.predict.model_choice import Chosen
from softmax_lab.ui.results import computed
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import literal
from softmax_lab.ui.workspace import workspace
from softmax_lab.wording import quoted

# Keys of the workspace: the file; how its owner wants it read; whether they turned from it to the loaded table.
# A new upload undoes the last two, so each is kept with the identity of its file.
_FILE, _DIALECT, _ASIDE = "predict_file", "predict_dialect", "predict_aside"
_LAST_SCORED = "predict_last_scored"  # the file, with its dialect, to go back to when a new one can't be scored


def choose_file() -> File | None:
    """The file to score, or None for the loaded table."""
    kept, file = workspace().kept, take_file("Rows to score: CSV, text, Excel or Parquet", _FILE)
    if file is None:
        return None
    if kept.get(_ASIDE) is not file:
        kept.pop(_ASIDE, None)
    rows = st.segmented_control(
        "Rows to score",
        ["Your file", "Loaded table"],
        required=True,
        width="stretch",
        label_visibility="collapsed",
        **bound(
            "predict_rows",
            "Loaded table" if _ASIDE in kept else "Your file",
            lambda rows: kept.update({_ASIDE: file if rows == "Loaded table" else None}),
        ),
    )
    return file if rows == "Your file" else None


def scored_file(chosen: Chosen, file: File) -> Scored:
    """Shows how the file was read, with the way to change it. Raises InputError if it can't be read or scored."""
    kept, expect = workspace().kept, tuple(chosen.model.encoder.columns)
    digest, dialect = kept.get(_DIALECT, ("", AUTOMATIC))
    dialect = dialect if digest == file.digest else AUTOMATIC
    controls = partial(reading_controls, "predict", dialect)

    def change(dialect: object) -> None:
        kept[_DIALECT] = file.digest, dialect

    try:
        table = computed(
            "file to score",
            (file.digest, dialect, expect),
            lambda _: read(file.data, file.name, dialect, expect=expect),
            "Reading",
            size=len(file.data),
        )
    except InputError:
        controls(None, change)
        raise
    reading_facts(table)
    controls(table, change)
    scored = _scored("scored file", chosen, table, (file.digest, dialect), shared=False)
    kept[_LAST_SCORED] = {_FILE: file, _DIALECT: (file.digest, dialect)}
    return scored


def way_back() -> None:
    """A file that can't be scored does not cost the visitor the last one that could."""
    kept = workspace().kept
    if (last := kept.get(_LAST_SCORED)) and last[_FILE] is not kept[_FILE]:
        label = literal(f"Go back to {quoted(last[_FILE].name)}")
        st.button(label, icon=":material/undo:", on_click=kept.update, args=(last,))


def scored_table(chosen: Chosen) -> Scored | None:
    """The loaded table, unless it is not one for this model."""
    source = workspace().source
    if not (chosen.trained_here or any(map(source.table.find, chosen.model.encoder.columns))):
        return None
    key = source.table.name, source.table.digest
    return _scored("scored table", chosen, source.table, key, shared=source.public and chosen.trained_here)


def _scored(slot: str, chosen: Chosen, table: Table, key: tuple[object, ...], shared: bool) -> Scored:
    trained_on = chosen.trained_here and table.digest == workspace().table.digest
    work = partial(score, chosen.model, table, trained_on=trained_on)
    return computed(slot, (chosen.model, *key), work, "Scoring", size=table.nbytes, shared=shared)
