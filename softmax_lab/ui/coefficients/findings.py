"""The forest plot, a coefficient in words, and what the figures should be read with."""

import streamlit as st

from softmax_lab.inference import Coefficient, Separation, Statistics, sentence
from softmax_lab.reporting.coefficients import MOST_CLASSES, climb, estimated, forest, forest_height, plotted, positions
from softmax_lab.ui.coefficients.choices import table_key, use_columns
from softmax_lab.ui.coefficients.state import CoefficientsState
from softmax_lab.ui.components import chart
from softmax_lab.ui.runtime import (
    action,
    bind,
    current,
    tab,
)
from softmax_lab.ui.text import literal


def class_shown(result: Statistics) -> str | None:
    """The one class to plot, or None for all."""
    others = list(dict.fromkeys(c.label for c in estimated(result)))
    if len(others) == 1:
        return None
    few = len(others) <= MOST_CLASSES
    memory = bind(
        CoefficientsState, "plotted_class", default=None if few else others[0], among=others, key=table_key("shown")
    )
    return st.selectbox("Class in the plot", others, None if few else 0, placeholder="All", **memory)


def odds_ratios(result: Statistics, label: str | None) -> None:
    """A sentence for the coefficient that is picked from the list or in the forest plot, and the plot."""
    everything = bind(CoefficientsState, "every_term")
    shown = plotted(result, label, st.session_state[everything["key"]])
    named = {_name(coefficient): coefficient for coefficient in result.coefficients}
    clearest = max(shown or result.coefficients, key=lambda c: abs(c.z or 0))
    memory = bind(
        CoefficientsState, "explained", default=_name(clearest), among=named, key=table_key(f"explained.{label}")
    )
    picker, words = st.columns([1, 2], vertical_alignment="bottom")
    chosen = named[picker.selectbox("Put a coefficient into words", list(named), **memory)]
    words.markdown(literal(sentence(result, chosen)))
    about = "Forest plot of odds ratios with 95% intervals. The table below holds the same figures."
    for key, narrow in (("coefficients_forest", False), ("coefficients_narrow", True)):  # the stylesheet shows one
        if click := chart(forest(result, shown, chosen, narrow), key, about, forest_height(shown, narrow), clicks=True):
            places = positions(shown)
            current(CoefficientsState).explained = _name(min(shown, key=lambda c: abs(places[c] - click["y"])))
            st.rerun()
    clearest_terms = len({c.term for c in plotted(result, label)})
    if clearest_terms < (terms := len({c.term for c in estimated(result, label)})):
        st.toggle(f"Plot all {terms:,} terms, not just the {clearest_terms} with the largest |z|", **everything)


def _name(coefficient: Coefficient) -> str:
    return f"{coefficient.term.name}: {coefficient.label} against {coefficient.reference}"


def why_withheld(result: Statistics, separation: Separation) -> None:
    with st.container(border=True):
        words, picture = st.columns([3, 2])
        words.markdown("**Why figures are withheld**")
        for notice in separation.notices:
            words.markdown(literal(notice))
        if separation.instead:
            words.button("Use that model", on_click=action(use_columns, list(separation.instead)), type="primary")
        with picture:
            about = "The log-likelihood rises towards a limit as the separating coefficients grow without bound."
            chart(climb(result, separation), "coefficients_climb", about, 250)
            st.caption("Separation does no harm to the predictive model, whose penalty keeps its weights finite.")


def notices(result: Statistics) -> None:
    """Those that `why_withheld` does not show, and which of the visitor's settings play no part here."""
    spec, shown = tab().spec, result.separation.notices if result.separation else ()
    texts = [notice for notice in result.notices if notice not in shown]
    if spec.data.balanced or spec.data.pool_below or spec.data.drop_below or spec.data.drop_duplicates:
        texts.append("Balancing, pooling or dropping classes, and dropping repeats, affect only the predictive model.")
    if spec.data.group:
        texts.append(
            f"The errors treat rows as independent, so are too small if those of a “{spec.data.group}” are alike."
        )
    if texts:
        st.caption("  \n".join(f":material/info: {literal(notice)}" for notice in texts))
