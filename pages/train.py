"""Train a model, automatically or by hand, and watch it learn."""

import streamlit as st

from softmax_lab.ui.components import WEB
from softmax_lab.ui.data.picker import table_menu
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.learn.lessons import train_lesson
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.train import layout, settings, verdict, views

st.html(WEB / "train.css")
lesson = train_lesson()
top = st.container(key="train_top")
side, main = st.container(key="train").columns([1, 4], gap="medium")
controls = side.container(key="train_controls")
picture = main.container(key="train_picture")
with picture.container(key="train_bar", horizontal=True, gap="xsmall"):
    show_view = views.choose()
    table_menu()
with picture:  # laid out now, so that the browser has nothing else to do when the picture comes
    lesson_place, note, places = st.container(), st.container(), layout.places()
if lesson:
    with lesson_place:
        verdict.lesson_text(lesson)

with settings.beside_picture(controls, lesson):
    with top:
        run = current_run()
        verdict.headline(run)
    with picture:
        show_view(run, places)
with picture:
    with note:  # the picture doesn't wait for the diagnosis
        verdict.diagnosis(run, lesson)
    with st.container(key="train_next"):
        if run.refitted:
            next_step("evaluate", "See how far to trust it")
        else:
            next_step("explain", "See the formulas with this model's numbers")
