"""The page's picture: a forest plot with one odds ratio in words, or adjusted probabilities."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.errors import InputError
from softmax_lab.inference import Coefficient, Statistics, sentence
from softmax_lab.inference.sentences import reported_test
from softmax_lab.reporting.adjusted import probability_plot, probability_plot_height
from softmax_lab.reporting.coefficients import MOST_CLASSES, estimated, forest, forest_height, plotted, positions
from softmax_lab.ui.coefficients.choices import computed_for_data
from softmax_lab.ui.coefficients.state import ODDS_RATIOS, PICTURES, CoefficientsState
from softmax_lab.ui.coefficients.tables import caption_with_download
from softmax_lab.ui.components import chart
from softmax_lab.ui.runtime import bind, bound, current
from softmax_lab.ui.text import literal
from softmax_lab.wording import quoted


def picture(result: Statistics) -> None:
    """Show the picture that the visitor has chosen, under its controls. The result must have odds ratios."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    chosen = ODDS_RATIOS
    if result.margins.columns:
        tied = bind(CoefficientsState, "picture")
        chosen = row.segmented_control("Picture", PICTURES, required=True, label_visibility="collapsed", **tied)
    if chosen == ODDS_RATIOS:
        _show_odds_ratios(result, row)
    else:
        _show_adjusted_probabilities(result, row)


def _choose_class(classes: list[str], row: DeltaGenerator) -> str | None:
    """Show a class menu and return the choice if there are over MOST_CLASSES. Otherwise return None, meaning all."""
    if len(classes) <= MOST_CLASSES:
        return None
    return row.selectbox("Class", classes, **bind(CoefficientsState, "outcome", default=classes[0], among=classes))


def _show_odds_ratios(result: Statistics, row: DeltaGenerator) -> None:
    """Show the forest plot, and a sentence on the odds ratio that is picked from the menu or clicked."""
    state = current(CoefficientsState)
    outcome = _choose_class(list(dict.fromkeys(c.outcome for c in estimated(result))), row)
    shown = plotted(result, outcome, state.every_term)
    named = {_menu_label(c): c for c in result.odds_ratios if outcome in (None, c.outcome)}
    clearest = max(shown, key=lambda c: abs(c.z or 0))
    tied = bind(CoefficientsState, "explained", default=_menu_label(clearest), among=named)
    chosen = named[row.selectbox("Put into words", list(named), **tied)]
    st.markdown(literal(sentence(result, chosen)))
    about = "Forest plot of odds ratios with 95% intervals. The table below holds the same figures."
    for key, narrow in (("coefficients_forest", False), ("coefficients_narrow", True)):  # the stylesheet shows one
        if click := chart(forest(result, shown, chosen, narrow), key, about, forest_height(shown, narrow), clicks=True):
            heights = positions(shown)
            state.explained = _menu_label(min(shown, key=lambda c: abs(heights[c] - click["y"])))
            st.rerun()
    clearest_terms = len({c.term for c in plotted(result, outcome)})
    if clearest_terms < (terms := len({c.term for c in estimated(result, outcome)})):
        label = f"Plot all {terms:,} terms, not just the {clearest_terms} clearest"
        st.toggle(label, **bind(CoefficientsState, "every_term"))


def _menu_label(coefficient: Coefficient) -> str:
    """Return an odds ratio's label in the menu, which also identifies it in the page's state."""
    return f"{coefficient.term.label} · {coefficient.outcome} against {coefficient.reference}"


def _show_adjusted_probabilities(result: Statistics, row: DeltaGenerator) -> None:
    """Show the plot of adjusted probabilities with its menus, its joint tests and its download."""
    state, margins = current(CoefficientsState), result.margins
    along = state.along if state.along in margins.columns else margins.columns[0]
    row.selectbox("Along", margins.columns, **bound("along", along, _plot_along))
    others = [name for name in margins.columns if name != along]
    by = state.split_by if state.split_by in (*others, "") else margins.partner(along)
    if others:
        tied = bound("split_by", by or None, lambda name: setattr(state, "split_by", name or ""))
        row.selectbox("Split by", others, None, placeholder="Nothing", **tied)
    outcome = _choose_class(list(result.classes), row) or result.only_outcome
    work = partial(margins.adjusted_probabilities, along, by or None)
    try:
        adjusted = computed_for_data("adjusted", (result.spec, along, by), work, "Averaging probabilities")
    except InputError as error:
        st.info(literal(error), icon=":material/info:")
        return
    about = f"Each class's adjusted probability along {along}, with 95% intervals."
    chart(
        probability_plot(adjusted, outcome), "coefficients_adjusted", about, probability_plot_height(adjusted, outcome)
    )

    both = f"{quoted(along)} and {quoted(by)}" if by else quoted(along)
    said = [f"The mean probability, with its 95% interval, if every row had that {both} and kept its other values."]
    for test in result.tests:
        if test.p is not None and not test.separated:
            if test.name == f"{along} (non-linear)":
                said.append(f"Test of the curve against a straight line: {reported_test(test)}.")
            elif test.name in (f"{along}:{by}", f"{by}:{along}"):
                said.append(f"Test of the interaction: {reported_test(test)}.")
    caption_with_download(" ".join(said), "probabilities", partial(result.probabilities_table, adjusted))


def _plot_along(column: str) -> None:
    """Plot along another column, split by its own interaction if it has one."""
    state = current(CoefficientsState)
    state.along, state.split_by = column, None
