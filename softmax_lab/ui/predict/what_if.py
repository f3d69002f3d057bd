"""One row in a form, beside its probabilities and its reasons."""

import datetime
from functools import partial
from typing import Any

import streamlit as st

from softmax_lab.features.base import ColumnEncoder
from softmax_lab.models.model import Model
from softmax_lab.prediction.scored import Scored
from softmax_lab.prediction.what_if import RowPrediction, editable, predict_row, typical_row
from softmax_lab.reporting import reasons
from softmax_lab.schema import Kind, Value
from softmax_lab.ui.components import chart
from softmax_lab.ui.data.preview import notice_list
from softmax_lab.ui.predict.state import PredictState
from softmax_lab.ui.runtime import bind, bound, current
from softmax_lab.ui.text import literal
from softmax_lab.wording import quoted

MOST_FIELDS = 30
FORM_HEIGHT = 490
_EARLIEST, _LATEST = datetime.datetime(1000, 1, 1), datetime.datetime(9999, 12, 31, 23, 59, 59)


def open_row(scored: Scored, row: int) -> None:
    """Turn to the One row view, on this scored row."""
    state = current(PredictState)
    state.predict_view, state.row = "row", (scored.table.digest, row)


def what_if(model: Model, scored: Scored | None) -> RowPrediction:
    """Show a row in a form beside its prediction, and return that. Without scored rows, it is a typical row."""
    form, result = st.columns([1.15, 2], gap="medium")
    names = scored.matched.names if scored else {}
    with form:
        top = st.container(gap="xxsmall")
        bar = top.container(horizontal=True, vertical_alignment="bottom")
        with bar:
            number = _choose_row(scored) if scored else 0
        row = scored.rows.take(slice(number, number + 1)).excerpt() if scored else typical_row(model)
        edits = _edits(model, (scored.table.digest, number) if scored else None)
        bar.button(
            "Undo edits",
            on_click=lambda: current(PredictState).edits.clear(),
            disabled=not edits,
            icon=":material/undo:",
        )
        top.caption(literal(_origin(scored, number) + (", with your edits." if edits else ".")))
        answer = predict_row(model, row, edits, names)
        if answer.picture is not None:
            chart(reasons.picture(answer.picture), "predict_picture", "The row's picture", 280)
        if encoders := _choose_fields(model, names):
            with st.container(height=FORM_HEIGHT if len(encoders) > 7 else "content", border=False, gap="xsmall"):
                for encoder in encoders:
                    value = edits[encoder.name] if encoder.name in edits else encoder.values(row)[0]
                    label = literal(names.get(encoder.name, encoder.name))
                    _show_field(encoder, f"{label} :orange[●]" if encoder.name in edits else label, value)
    with result:
        bars = reasons.probability_bars(answer)
        chart(bars, "predict_chances", "Each class's probability", 16 + 28 * len(bars["data"]))
        steps = "; ".join(f"{phrase}: {size:+.2f}" for phrase, size in answer.steps)
        chart(
            reasons.waterfall(answer),
            "predict_waterfall",
            f"The reasons. {steps}",
            min(410, 170 + 34 * len(answer.steps)),
        )
        st.caption(
            "Steps to the right favour the prediction, and those to the left the runner-up. They add up exactly."
        )
        notice_list([answer.notes] if answer.notes else [])
    return answer


def _choose_row(scored: Scored) -> int:
    """Show the choice of row, and return its index."""
    digest, number = current(PredictState).row
    number = number if digest == scored.table.digest else 0
    tied = bound("predict_row_number", number + 1, lambda number: open_row(scored, number - 1))
    st.number_input(f"Row, of {len(scored.table):,}", 1, len(scored.table), **tied)
    return number


def _edits(model: Model, row: tuple[str, int] | None) -> dict[str, Value]:
    """Return the visitor's changes to the model's columns. They last until another row is chosen."""
    state = current(PredictState)
    if state.edited_row != row:
        state.edited_row, state.edits = row, {}
    kinds = {name: encoder.kind for name, encoder in editable(model).items()}
    return {name: value for (name, kind), value in state.edits.items() if kinds.get(name) == kind}


def _store_edit(encoder: ColumnEncoder, value: Value) -> None:
    """Store the value typed in one field."""
    current(PredictState).edits[encoder.name, encoder.kind] = value


def _origin(scored: Scored | None, row: int) -> str:
    """Return where the row in the form came from, in words."""
    if scored is None:
        return "A typical row of the training table"
    label = scored.labels[row]
    labelled = f", labelled {quoted(scored.model.classes[label])}" if label >= 0 else ""
    return f"Line {scored.table.lines[row]:,} of {quoted(scored.table.name)}{labelled}"


def _choose_fields(model: Model, names: dict[str, str]) -> list[ColumnEncoder]:
    """Return the encoders of the columns in the form: all, or of very many, those that the visitor picks."""
    encoders = editable(model)
    if len(encoders) <= MOST_FIELDS:
        return list(encoders.values())
    state = current(PredictState)
    if state.fields and not set(state.fields) <= set(encoders):
        state.fields = None
    tied = bind(PredictState, "fields", default=list(encoders)[:5], key=f"predict_fields_{hash(tuple(encoders))}")
    picked = st.multiselect(
        "Columns to change", list(encoders), format_func=lambda n: names.get(n, n), max_selections=MOST_FIELDS, **tied
    )
    return [encoders[name] for name in picked]


def _show_field(encoder: ColumnEncoder, label: str, value: Any) -> None:
    """Show the input that suits a column's kind. An empty one is a missing cell."""
    tied = partial(bound, f"predict_{encoder.kind}_{encoder.name}", store=partial(_store_edit, encoder))
    if encoder.kind is Kind.NUMBER:
        label += f" ({literal(encoder.unit)})" if encoder.unit else ""
        st.number_input(label, value=None, step=encoder.step, format="%g", placeholder="missing", **tied(value))
    elif encoder.kind is Kind.CATEGORY:
        levels = list(dict.fromkeys([*encoder.levels, *filter(None, [value])]))
        st.selectbox(label, levels, None, placeholder="missing", accept_new_options=True, **tied(value))
    elif encoder.kind is not Kind.DATE:
        st.text_area(label, height=130, **tied(value or ""))
    elif encoder.has_time:
        st.datetime_input(label, None, _EARLIEST, _LATEST, format="YYYY-MM-DD", **tied(value))
    else:
        day = value.date() if isinstance(value, datetime.datetime) else value
        st.date_input(label, None, _EARLIEST, _LATEST, format="YYYY-MM-DD", **tied(day))
