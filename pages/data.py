"""Choose a table, see how it was read, and say what to predict from what."""

import streamlit as st

from softmax_lab.exploration.overview import overview
from softmax_lab.ui.components import WEB
from softmax_lab.ui.data.columns import (
    choose_target,
    class_bars,
    column_cards,
    column_roles,
    input_kinds,
    unclear_roles,
)
from softmax_lab.ui.data.picker import choose_table
from softmax_lab.ui.data.preview import notices, preview, score_so_far
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runtime import tab
from softmax_lab.ui.text import answer, literal
from softmax_lab.wording import counted, quoted

st.html(WEB / "data.css")
opening = st.container()
controls, picture, side = st.container(key="data_top").columns([1, 2.75, 0.95], gap="medium")
with controls:
    choose_table()

mine = tab()
table, target = mine.table, mine.spec.target
parts, unclear = column_roles()
found, kinds = overview(table, target), input_kinds(parts)
trained = mine.source.origin == "generated" and bool(kinds) and not found.objection  # small enough to train unasked
labelled = sum(found.sizes.values())
rows = counted(len(table), "row")
classes = f"{rows} in {len(found.sizes)} classes."
if labelled < len(table):
    classes = f"{rows}, of which {labelled:,} are labelled, in {len(found.sizes)} classes."

with opening:
    if found.objection:
        answer(f"{rows} and {counted(len(table.names), 'column')}.", "Choose a column of classes to predict.")
    elif not kinds:
        answer(classes, f"No column is left to predict {quoted(target)} from.")
    else:
        inputs = "a picture" if found.pixels else counted(len(kinds), "column")
        answer(classes, f"Softmax regression learns to predict {quoted(target)} from {inputs}.")

with side:
    choose_target()
    if found.objection:
        st.warning(literal(found.objection))
    else:
        class_bars(found.sizes)
    verdict = st.container()
    if kinds and not found.objection:
        with st.container(key="data_next"):
            next_step("train", "Watch it learn" if trained else "Train a model")

notices(found)
if unclear and not found.objection:
    unclear_roles(unclear)
column_cards(found, parts)

with picture:  # last, as it may have to wait for training
    preview(found, kinds, trained=trained)
if trained:
    with verdict:
        score_so_far()
