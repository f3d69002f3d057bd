"""Train a model, automatically or by hand, and watch it learn."""

import streamlit as st

from softmax_lab.ui.components import WEB
from softmax_lab.ui.data.picker import table_menu
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.train import layout, lessons, settings, verdict, views

st.html(WEB / "train.css")
top = st.container(key="train_top")
side, main = st.columns([1, 4], gap="medium")
settings.show(side.container(key="train_controls"))
picture = main.container(key="train_picture")
with picture.container(key="train_bar", horizontal=True, gap="xsmall"):
    view = views.choose()
    lessons.buttons()
    table_menu()
with picture:  # laid out now, so that the browser has nothing else to do when the picture comes
    note, places = st.container(), layout.places()

with top:
    run = current_run()
    verdict.headline(run)
with places.progress:
    history = verdict.current_history(run)
with picture:
    views.show(view, run, history, places)
    with note:  # the picture doesn't wait for the diagnosis
        verdict.note(run, history)
    if run.refitted:
        next_step("evaluate", "See how far to trust it")
    else:
        next_step("explain", "See the formulas with this model's numbers")
