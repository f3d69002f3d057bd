"""Choose a table, see how it was read, and say what to predict from what."""

import streamlit as st

from softmax_lab.models.overview import overview
from softmax_lab.tables.wording import counted, quoted
from softmax_lab.ui.columns import class_bars, column_cards, input_kinds
from softmax_lab.ui.components import WEB
from softmax_lab.ui.controls import bound
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.preview import notices, preview
from softmax_lab.ui.results import current_run
from softmax_lab.ui.shelf import choose_table
from softmax_lab.ui.text import answer, literal
from softmax_lab.ui.workspace import workspace

st.html(WEB / "data.css")
opening = st.container()
left, right = st.columns([1, 3.3], gap="large")
with left:
    choose_table()

mine = workspace()
table, target = mine.table, mine.recipe.target
found, kinds = overview(table, target), input_kinds()
with opening:
    if found.objection:
        answer(
            f"{counted(len(table), 'row')} and {counted(len(table.names), 'column')}.",
            "Choose a column of classes to predict.",
        )
    else:
        inputs = "a picture" if found.pixels else counted(len(kinds), "column")
        answer(
            f"{counted(len(table), 'row')} in {len(found.sizes)} classes.",
            f"Softmax regression learns to predict {quoted(target)} from {inputs}.",
        )

with right:
    picture, side = st.columns([2.6, 1], gap="medium")
    with picture:
        preview(found, kinds)
    with side:
        chosen = bound(f"data_target_{table.digest}", target or None, lambda name: mine.adjust(target=name or ""))
        st.selectbox("Column to predict", table.names, **chosen)
        if found.objection:
            st.warning(literal(found.objection))
        else:
            class_bars(found.sizes)
    notices(found)
    column_cards(found)

if not found.objection:
    with side:
        if mine.origin == "generated":  # small enough to train unasked
            st.markdown(f"Already trained: **{current_run().estimate.accuracy:.1%}** right on held-out rows.")
        next_step("train", "Watch it learn" if mine.origin == "generated" else "Train a model")
