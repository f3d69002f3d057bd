"""Softmax regression in nine sections: each formula, with the numbers of the visitor's own model beside it."""

import streamlit as st

from softmax_lab.ui.explain.sections import SECTIONS, choose_section, ways_on
from softmax_lab.ui.explain.state import forget_other_runs

forget_other_runs()
with st.container(key="explain"):
    section = choose_section()
    SECTIONS[section].show()
    ways_on(section)
