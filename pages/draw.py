"""Draw a digit and have it read, or paint points and watch the regions follow."""

import streamlit as st

from softmax_lab.ui import draw_digit, draw_points
from softmax_lab.ui.controls import kept

HALVES = {"A digit": draw_digit.show, "Points": draw_points.show}

switch, headline = st.columns([3, 17], vertical_alignment="center")
half = switch.segmented_control(
    "What to draw", HALVES, required=True, label_visibility="collapsed", width="stretch", **kept("drawing", "A digit")
)
HALVES[half or "A digit"](headline.container(key="draw_answer"))
