"""The Coefficients page's notices: an undeclared survey design, separation, other caveats and the measures of fit."""

import streamlit as st

from softmax_lab.inference import Separation, Statistics, fit_figures
from softmax_lab.inference.analysis import FIRTH_HINT
from softmax_lab.inference.columns import survey_guess, survey_notice
from softmax_lab.reporting.coefficients import likelihood_climb
from softmax_lab.schema import profile
from softmax_lab.training.run import Run
from softmax_lab.ui.coefficients.controls import use_columns, use_firth, use_survey_design
from softmax_lab.ui.coefficients.state import CoefficientsState
from softmax_lab.ui.components import chart
from softmax_lab.ui.runtime import action, current, tab
from softmax_lab.ui.text import literal
from softmax_lab.wording import counted


def survey_offer(result: Statistics) -> None:
    """Offer the columns that look like a survey's design, if there are any."""
    if suggested := result.suggested_design:
        words, button = st.columns([7, 1], vertical_alignment="center")
        words.warning(literal(survey_guess(suggested)), icon=":material/balance:")
        button.button("Use this design", on_click=action(use_survey_design, suggested), type="primary")


def firth_offer(result: Statistics) -> None:
    """Offer Firth's estimates, if separation withholds figures and the design allows them."""
    if FIRTH_HINT in result.notices:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Use Firth's estimates", on_click=action(use_firth, result.reference), type="primary")
            st.caption("They are finite even under separation, and have profile intervals.")


def lasso_offer(run: Run) -> None:
    """Offer the columns that the lasso chose for the predictive model, if it chose any."""
    columns = tuple(run.model.encoder.columns)
    if run.choice.selects_columns and set(columns) != set(current(CoefficientsState).columns or ()):
        label = f"Use the {counted(len(columns), 'column')} that the lasso chose"
        st.button(label, on_click=action(use_columns, columns, by_labels=True))


def why_withheld(separation: Separation) -> None:
    """Explain separation, and offer a smaller model if there is one."""
    with st.container(border=True):
        words, picture = st.columns([3, 2])
        words.markdown("**Why figures are withheld**")
        for notice in separation.notices:
            words.markdown(literal(notice))
        if separation.smaller_model:
            words.button("Use that model", on_click=action(use_columns, separation.smaller_model, by_labels=True))
        with picture:
            about = "The log-likelihood rises towards a limit as the separating coefficients grow without bound."
            chart(likelihood_climb(separation), "coefficients_climb", about, 250)
            st.caption("Separation does no harm to the predictive model, whose penalty keeps its weights finite.")


def other_notices(result: Statistics) -> None:
    """Show the notices that have no place of their own, with those on how the model's columns were read."""
    data, shown = tab().spec.data, {FIRTH_HINT}
    if result.suggested_design:
        shown.add(survey_notice(result.suggested_design))
    if result.separation:
        shown.update(result.separation.notices)
    texts = [notice for notice in result.notices if notice not in shown]
    profiles = profile(tab().table, data.kinds, data.missing)
    texts += [notice for name in result.columns for notice in profiles[name].notices]
    if data.balanced:
        texts.append("Weighing the classes equally affects only the predictive model.")
    if texts:
        st.caption("  \n".join(f":material/info: {literal(notice)}" for notice in texts))


def fit_summary(result: Statistics) -> None:
    """Show the measures of fit that are valid for the design."""
    if figures := fit_figures(result):
        with st.container(horizontal=True, key="coefficients_fit"):
            for name, value in figures.items():
                st.metric(name, value, border=True)
