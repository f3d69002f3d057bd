"""Which model the Predict page uses: the one trained here, the server's, or one from a file."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.models.model import Model
from softmax_lab.models.storage import from_json, to_json
from softmax_lab.prediction.scored import with_threshold
from softmax_lab.ui.evaluate.current import current_model
from softmax_lab.ui.predict.state import OpenedModel, OpenedModels, PredictState
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import (
    bind,
    computed,
    current,
    download,
    shared_model,
    tab,
    uploader,
)
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import literal
from softmax_lab.wording import counted, percent, quoted

_ORIGINS = {"shared": "Shared", "trained": "Trained here", "file": "From a file"}
_DATABASES = {"duckdb": "DuckDB", "postgres": "PostgreSQL", "spark": "Spark"}


@dataclass(frozen=True, eq=False)
class Chosen:
    """The model in use, and where it came from."""

    model: Model
    fitted: Model  # the same, before the visitor changed its decision rule
    trained_here: bool  # on the loaded table
    from_file: bool

    @property
    def key(self) -> Hashable:
        """A cache key for the model's predictions. It includes the costs, but not the review threshold."""
        return self.fitted, self.model.decision.costs


def choose_model() -> Chosen:
    """Show the choice of model, and return the one in use.

    The controls come before any training, so that another model can be chosen while one fails or takes long.
    """
    mine, state = tab(), current(PredictState)
    choice, about = st.container(), st.container(gap="xxsmall")
    saving = st.container(gap="xxsmall")
    buttons, export = saving.container(horizontal=True, gap="xsmall"), saving.container()
    save = buttons.empty()
    with buttons.popover("Open model", icon=":material/folder_open:", key="predict_open", on_change="rerun"):
        uploader("A model file that Softmax Lab saved", "predict_model_file", _take)
    if state.model_file:
        _open_model_file(state.model_file)

    opened = state.opened or current(OpenedModels).latest
    name, saved = opened.name if opened else "", {"shared": shared_model(), "file": opened.model if opened else None}
    origins = [origin for origin in _ORIGINS if origin == "trained" or saved[origin]]
    origin = state.model_origin if state.model_origin in origins else origins[0]
    if origin == "file":
        state.opened = opened  # so that another tab's next model does not replace it
    if len(origins) > 1:
        tied = bind(PredictState, "model_origin", default=origins[0], among=origins, key="predict_model")
        choice.segmented_control("Model", origins, format_func=_ORIGINS.__getitem__, required=True, **tied)
    with about:
        fitted = saved.get(origin) or current_run().model
        overridden = state.review_below[1] if state.review_below and state.review_below[0] is fitted else None
        model = current_model() if origin == "trained" else with_threshold(fitted, overridden)
        title, stem = {
            "shared": ("the model that this server shares", "shared"),
            "trained": (f"the model trained on {quoted(mine.table.name)}", mine.table.stem),
            "file": (f"the model in {quoted(name)}", PurePath(name).stem.removesuffix("-model")),
        }[origin]
        st.markdown(f"**Using {literal(title)}**")
        st.caption(literal(_describe_model(model)))
    with save:
        download("Save model", f"{stem}-model.json", lambda: to_json(model))
    with export:
        _show_sql_export(model, stem)
    return Chosen(model, fitted, origin == "trained", origin == "file")


def _show_sql_export(model: Model, stem: str) -> None:
    """Show the popover that saves the model as a SQL query."""
    box = st.popover(
        "Or save it as SQL", icon=":material/database:", type="tertiary", key="predict_sql", on_change="rerun"
    )
    if not box.open:
        return
    with box:
        st.caption("One SELECT that adds the prediction and the probabilities to a table in your database.")
        tied = bind(PredictState, "sql_dialect")
        dialect = st.segmented_control(
            "Database", _DATABASES, format_func=_DATABASES.__getitem__, required=True, **tied
        )
        table = st.text_input("Table with the rows to score", **bind(PredictState, "sql_table"))
        try:
            query = computed(
                "sql", (model, dialect, table), lambda _: _as_sql(model, dialect, table), "Writing the query"
            )
        except InputError as error:
            st.warning(literal(error), icon=":material/info:")
        else:
            download("Download SQL", f"{stem}-{dialect}.sql", lambda: query, type="primary")


def _as_sql(model: Model, dialect: Any, table: str) -> str:
    """Return the model as a SQL query on `table`, importing the exporter only now."""
    from softmax_lab.models.sql import to_sql  # slow to import

    return to_sql(model, dialect, table)


def _take(file: File) -> None:
    """Keep an uploaded model file until the next run reads it."""
    st.session_state.predict_open = False  # or it would cover what is said about the file
    current(PredictState).model_file = file


def _open_model_file(file: File) -> None:
    """Read a model file and use it, or say why it can't be read.

    A file replaces the open one only once it has been read, so a bad one loses nothing.
    """
    state = current(PredictState)
    try:
        model = computed("model file", file.digest, lambda _: from_json(file.data), "Opening", size=len(file.data))
    except InputError as error:
        st.error(literal(f"{file.name} was not opened. {error}"))
    else:
        state.opened = current(OpenedModels).latest = OpenedModel(file.name, model)
        state.model_origin = "file"
    state.model_file = None


def _describe_model(model: Model) -> str:
    """Return a few sentences on what the model predicts, and how well."""
    said = f"It predicts {quoted(model.target)} and learned from {counted(model.rows, 'row')}."
    if model.estimate:
        said += f" It was {percent(model.estimate.accuracy)} right on {model.estimate.method}."
    if model.decision.costs:
        said += " It predicts the class of least expected cost."
    if model.balanced:
        said += " Its probabilities take all classes to be equally common."
    return said
