"""Train a model, automatically or by hand, and watch it learn."""

import streamlit as st

from softmax_lab.ui.components import WEB
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.results import current_run
from softmax_lab.ui.train import lessons, settings, verdict, views

st.html(WEB / "train.css")
top = st.container(key="train_top")
side, main = st.columns([1, 4], gap="medium")
with side.container(key="train_controls"):
    settings.show()
picture = main.container(key="train_picture")
with picture.container(horizontal=True, gap="xsmall"):
    view = views.choose()
    st.space("stretch")
    lessons.buttons()

with top:
    run = current_run()
    history = verdict.current_history(run)
    verdict.headline(run)
with picture:
    note = st.container()
    views.show(view, run, history)
    with note:  # the picture doesn't wait for the diagnosis
        verdict.note(run, history)
    if run.recipe.automatic:
        next_step("evaluate", "See how far to trust it")
    else:
        next_step("explain", "See the formulas with this model's numbers")
