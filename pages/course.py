"""The course: one lesson at a time, as predict, try, reveal and next, beside its picture."""

import streamlit as st

from softmax_lab.ui.components import WEB
from softmax_lab.ui.learn import pictures, steps
from softmax_lab.ui.learn.lessons import course_lesson

st.html(WEB / "learn" / "course.css")
lesson = course_lesson()
with st.container(key="course"):
    with st.container(key="course_heading"):
        steps.heading(lesson)
    with st.container(key="course_predict"):
        steps.predict(lesson)
    picture = st.container(key="course_picture")
    with st.container(key="course_try"):
        steps.try_it(lesson)
    with st.container(key="course_reveal"):
        steps.reveal(lesson)
with picture:  # last, as it may have to wait for training
    pictures.show(lesson)
