"""Softmax regression in nine sections: each formula, with the numbers of the visitor's own model beside it."""

import streamlit as st

from softmax_lab.ui.explain.sections import SECTIONS, choose_section, ways_on
from softmax_lab.ui.explain.state import forget_other_runs
from softmax_lab.ui.learn.state import presenting

forget_other_runs()
with st.container(key="explain_slide" if presenting() else "explain_page"), st.container(key="explain"):
    section = choose_section()
    SECTIONS[section].show()
    ways_on(section)
