"""Coefficients with standard errors and, apart from them, the predictive model's weights."""

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.inference import basis, fit_figures, headline
from softmax_lab.ui.coefficients import choices, findings
from softmax_lab.ui.coefficients.tables import tables
from softmax_lab.ui.coefficients.weights import weights
from softmax_lab.ui.components import WEB
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.text import answer, literal

st.html(WEB / "coefficients.css")
top = st.container(gap="xsmall")
side, main = st.columns([1, 3], gap="medium")
with side:
    choices.controls()
try:
    with main:
        result = choices.current_statistics()
except InputError as error:
    with top:
        answer("There is no coefficient table for these choices.", "The predictive model's weights are below.")
    with main:
        choices.refusal(error)
else:
    with top:
        answer(headline(result))
        st.caption(literal(basis(result)))
    with main:
        if result.has_odds_ratios:
            with side:
                label = findings.class_shown(result)
            findings.odds_ratios(result, label)
        if result.separation:
            findings.why_withheld(result, result.separation)
    findings.notices(result)
    with st.container(horizontal=True, key="coefficients_fit"):
        for name, value in fit_figures(result).items():
            st.metric(name, value, border=True)
    tables(result)

st.divider()
st.subheader("The predictive model's weights", anchor=False)
weights(current_run().model)
next_step("predict", "Score new rows")
