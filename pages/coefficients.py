"""Coefficients with standard errors and, apart from them, the predictive model's weights."""

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.inference import basis, headline
from softmax_lab.ui.coefficients import choices, controls, notices
from softmax_lab.ui.coefficients.pictures import picture
from softmax_lab.ui.coefficients.tables import tables
from softmax_lab.ui.coefficients.weights import weights
from softmax_lab.ui.components import WEB
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.text import answer, literal

st.html(WEB / "coefficients.css")
top = st.container(gap="xsmall")
side, main = st.columns([1, 3], gap="medium")
dataset = result = None
try:
    with main:
        dataset = choices.current_dataset()
except InputError as error:
    main.info(literal(error), icon=":material/info:")
with side:
    if dataset:
        controls.model_controls(dataset)
    controls.study_design_controls(dataset)
try:
    with main:
        result = choices.current_statistics() if dataset else None
except InputError as error:
    main.info(literal(error), icon=":material/info:")

if result is None:
    with top:
        answer("There is no coefficient table for these choices.", "The predictive model's weights are below.")
else:
    with top:
        answer(headline(result))
        st.caption(literal(basis(result)))
        notices.survey_offer(result)
    with main:
        notices.firth_offer(result)
        if result.has_odds_ratios:
            picture(result)
        if result.separation and not result.spec.firth:
            notices.why_withheld(result.separation)
    notices.other_notices(result)
    notices.fit_summary(result)
    tables(result)

if result is None:
    run = current_run()
    with main:
        notices.lasso_offer(run)
    weights(run.model)
elif (section := st.expander("The predictive model's weights", key="coefficients_weights", on_change="rerun")).open:
    with section:
        weights(current_run().model)
next_step("predict", "Score new rows")
