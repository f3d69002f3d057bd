"""How good the model is on its test rows, what may be wrong with it, and the files to take away."""

import streamlit as st

from softmax_lab.evaluation import sentences
from softmax_lab.reporting.report import STYLE
from softmax_lab.ui.components import WEB
from softmax_lab.ui.evaluate import audit, decisions, earlier_runs, views
from softmax_lab.ui.evaluate.checks import check_list, downloads
from softmax_lab.ui.evaluate.current import current_checks, current_evaluation
from softmax_lab.ui.evaluate.state import EvaluateState
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runtime import bind
from softmax_lab.ui.text import answer, literal

VIEWS = {
    "Confusion matrix": views.confusion,
    "Each class": views.classes,
    "Calibration": views.calibration,
    "Decisions": decisions.show,
    "Label audit": audit.show,
    "Earlier runs": earlier_runs.show,
}

st.html(STYLE)
st.html(WEB / "evaluate.css")
# Progress bars and warnings come and go in here. Outside, they would move the tabs, whose widgets would be made anew.
with st.container():
    result = current_evaluation()
    checks = current_checks(result)

    answer(*sentences.headline(result))
    with st.container(key="basis", horizontal=True, vertical_alignment="center"):
        st.caption(literal(" ".join([sentences.basis(result.run), *result.model.encoder.notices])))
        downloads(result, checks)
    check_list(checks)

tabs = st.tabs(list(VIEWS), **bind(EvaluateState, "evaluate_view", among=VIEWS))
for panel, view in zip(tabs, VIEWS.values(), strict=True):
    if panel.open:
        with panel:
            view(result)

next_step("coefficients", "See which columns matter")
