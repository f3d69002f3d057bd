"""Draw a digit and have it read, or paint points and watch the regions follow."""

import streamlit as st

from softmax_lab.ui import draw_digit, draw_points
from softmax_lab.ui.controls import kept

HALVES = {"A digit": draw_digit.show, "Points": draw_points.show}

top = st.container(horizontal=True, vertical_alignment="center")
half = top.segmented_control(
    "What to draw", HALVES, required=True, label_visibility="collapsed", **kept("drawing", "A digit")
)
HALVES[half or "A digit"](top.container(key="draw_answer"))
