"""Score rows, and see why each got its prediction."""

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.ui.components import WEB
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.predict.effects import column_effects
from softmax_lab.ui.predict.model_choice import choose_model
from softmax_lab.ui.predict.rows_choice import choose_file, scored_file, scored_table, way_back
from softmax_lab.ui.predict.scored import downloads, label_controls, review_control, scored_rows, wanted_columns
from softmax_lab.ui.predict.state import PredictState
from softmax_lab.ui.predict.what_if import what_if
from softmax_lab.ui.runtime import bind, tab
from softmax_lab.ui.text import answer, literal
from softmax_lab.wording import quoted

VIEWS = {"file": "Scored file", "row": "One row", "columns": "Columns"}

st.html(WEB / "data.css")
opening = st.container()
left, right = st.columns([1, 3.3], gap="large")
with left:
    model_place, rows_place = st.container(gap="xsmall"), st.container()
with rows_place:
    file = choose_file()
with model_place:
    chosen = choose_model()
tab().shows_own_files = bool(file) or chosen.from_file
bar = right.container(horizontal=True, vertical_alignment="center")
view = bar.segmented_control(
    "View",
    list(VIEWS),
    format_func=VIEWS.__getitem__,
    required=True,
    label_visibility="collapsed",
    **bind(PredictState, "predict_view"),
)

headline = f"Upload rows to predict their {quoted(chosen.model.target)}.", "Or type one in, under “One row”."
try:
    with rows_place:
        scored = scored_file(chosen, file) if file else scored_table(chosen)
except InputError as error:
    scored, headline = None, (f"{quoted(file.file.name if file else tab().table.name)} was not scored.", "")
    with right:
        st.warning(literal(error), icon=":material/info:")
        way_back()

with right:
    if view == "row":
        headline = what_if(chosen.model, scored).sentences
    elif scored is None:
        wanted_columns(chosen.model)
    elif view == "columns":
        headline = column_effects(scored)
    else:
        with bar:
            st.space("stretch")
            options = label_controls(scored)
            review_control(chosen)
            downloads(scored, options)
        scored_rows(scored, options)
        headline = scored.summary.headline, scored.summary.detail
with opening:
    answer(*headline)
next_step("draw", "Draw a digit")
