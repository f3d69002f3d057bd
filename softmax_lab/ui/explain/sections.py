"""The sections of the Explain page, and the way from one to another."""

import streamlit as st

from softmax_lab.ui.components import WEB
from softmax_lab.ui.explain import cost, gradient, journey, pair, penalty, redundancy, update
from softmax_lab.ui.explain.state import ExplainState
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runtime import (
    bind,
    current,
)

SECTIONS = {
    1: ("One row", journey.show),
    2: ("The cost", cost.show),
    3: ("The gradient", gradient.show),
    4: ("One update", update.show),
    5: ("Redundancy", redundancy.show),
    6: ("Regularisation", penalty.show),
    7: ("Two classes", pair.show),
}
STYLE = f"<style>{(WEB / 'explain.css').read_text('utf-8')}</style>"


def choose_section() -> int:
    st.html(STYLE)
    return st.pills(
        "Section",
        list(SECTIONS),
        format_func=lambda section: f"**{section}** {SECTIONS[section][0]}",
        required=True,
        label_visibility="collapsed",
        wrap=True,
        **bind(ExplainState, "section"),
    )


def onwards(section: int) -> None:
    """The way on from the foot of a section, which leads to the head of the next."""
    if section + 1 in SECTIONS:
        label = f"Next: {SECTIONS[section + 1][0].lower()}"
        arrow = ":material/arrow_forward:"
        st.button(label, icon=arrow, icon_position="right", type="tertiary", on_click=_turn_to, args=(section + 1,))
    else:
        next_step("evaluate", "See how well the model does")
    if st.session_state.pop("turned", False):
        scroll = f"<script>document.querySelector('.stMain').scrollTo(0, 0) // to section {section}</script>"
        st.html(scroll, unsafe_allow_javascript=True)


def _turn_to(section: int) -> None:
    current(ExplainState).section = section
    st.session_state.turned = True
