"""Draw a digit and have it read, or paint points and watch the regions follow."""

import streamlit as st

from softmax_lab.ui.draw import digit, points
from softmax_lab.ui.draw.state import DrawState
from softmax_lab.ui.runtime import bind

HALVES = {"A digit": digit.show, "Points": points.show}

top = st.container(horizontal=True, vertical_alignment="center")
half = top.segmented_control(
    "What to draw", HALVES, required=True, label_visibility="collapsed", **bind(DrawState, "drawing")
)
HALVES[half or "A digit"](top.container(key="draw_answer"))
