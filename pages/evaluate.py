"""How good the model is on rows that chose nothing, what may be wrong with it, and the files to take away."""

import streamlit as st

from softmax_lab.evaluation import sentences
from softmax_lab.reporting.report import STYLE
from softmax_lab.ui.components import WEB
from softmax_lab.ui.evaluate import views
from softmax_lab.ui.evaluate.checks import check_list, current_evaluation, downloads
from softmax_lab.ui.evaluate.state import EvaluateState
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runtime import (
    bind,
)
from softmax_lab.ui.text import answer, literal

VIEWS = {
    "Confusion matrix": views.confusion,
    "Each class": views.classes,
    "Calibration": views.calibration,
    "Confident mistakes": views.mistakes,
    "Doubtful rows": views.review,
    "Earlier runs": views.runs,
}

st.html(STYLE)
st.html(WEB / "evaluate.css")
result, checks = current_evaluation()

answer(*sentences.headline(result))
with st.container(key="basis", horizontal=True, vertical_alignment="center"):
    st.caption(literal(sentences.basis(result.run)))
    downloads(result, checks)
check_list(checks)

tabs = st.tabs(list(VIEWS), **bind(EvaluateState, "evaluate_view", among=VIEWS))
for panel, view in zip(tabs, VIEWS.values(), strict=True):
    if panel.open:
        with panel:
            view(result)

next_step("coefficients", "See which columns matter")
