"""A lesson in seven sections: each formula, with the numbers of the visitor's own model beside it."""

import streamlit as st

from softmax_lab.ui.explain.sections import SECTIONS, choose_section, onwards
from softmax_lab.ui.explain.sheets import note
from softmax_lab.ui.explain.stage import provenance, warn_of_divergence
from softmax_lab.ui.runs import current_run

run = current_run()
with st.container(key="lesson"):
    section = choose_section()
    warn_of_divergence(run)
    _, show = SECTIONS[section]
    show(run)
    note(provenance(run))
    onwards(section)
