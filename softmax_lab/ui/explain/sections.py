"""The sections of the Explain page, and the ways from one to another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from softmax_lab.ui.components import WEB
from softmax_lab.ui.explain import code, convexity, descent, digit, gradient, logistic, loss, prediction, weight_decay
from softmax_lab.ui.explain.layout import show_formulas
from softmax_lab.ui.explain.section import FormulaSection
from softmax_lab.ui.explain.state import DIGIT_SECTION, change, control, settings
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.learn.state import presenting

STYLE = f"<style>{(WEB / 'explain.css').read_text('utf-8')}</style>"


@dataclass(frozen=True)
class ExplainSection:
    """A section's title, the number of panels that a presentation steps through, and the way to show it."""

    title: str
    panel_count: int
    show: Callable[[], None]

    @classmethod
    def of(cls, section: FormulaSection) -> "ExplainSection":
        """Return the entry for a section of formulas beside a picture."""
        return cls(section.title, len(section.panels), partial(show_formulas, section))


# Links name the sections by these numbers, so a new one goes at the end.
SECTIONS = {
    1: ExplainSection.of(prediction.SECTION),
    2: ExplainSection.of(loss.SECTION),
    3: ExplainSection.of(gradient.SECTION),
    4: ExplainSection.of(descent.SECTION),
    5: ExplainSection.of(convexity.SECTION),
    6: ExplainSection.of(weight_decay.SECTION),
    7: ExplainSection.of(logistic.SECTION),
    DIGIT_SECTION: ExplainSection("A digit", len(digit.PANELS), digit.show),
    9: ExplainSection("Code", 1, code.show),
}


def choose_section() -> int:
    """Show the row of sections, unless this is a presentation, and return the open one's number."""
    st.html(STYLE)
    if not presenting():
        st.pills(
            "Section",
            list(SECTIONS),
            format_func=lambda number: f"**{number}** {SECTIONS[number].title}",
            required=True,
            label_visibility="collapsed",
            wrap=True,
            **control("section"),
        )
    return settings().section


def ways_on(number: int) -> None:
    """Show the Back and Next buttons under section `number`. In a presentation they move by one panel."""
    stops = [
        (each, panel)
        for each, section in SECTIONS.items()
        for panel in range(1, (section.panel_count if presenting() else 1) + 1)
    ]
    here = stops.index((number, min(settings().panel, SECTIONS[number].panel_count) if presenting() else 1))
    with st.container(horizontal=True, vertical_alignment="center", key="explain_ways"):
        if here > 0:
            st.button("Back", key="previous", icon=":material/arrow_back:", on_click=_turn_to, args=stops[here - 1])
        if here + 1 < len(stops):
            following = stops[here + 1][0]
            label = "Next" if following == number else f"Next: {SECTIONS[following].title.lower()}"
            st.button(label, key="next", type="primary", on_click=_turn_to, args=stops[here + 1])
        elif not presenting():
            next_step("evaluate", "See how well the model does")
    if st.session_state.pop("turned", False):
        # The comment makes the element a new one each time, or the browser would not run its script again.
        st.session_state.turns = st.session_state.get("turns", 0) + 1
        scroll = f"document.querySelector('.stMain').scrollTo(0, 0) // {st.session_state.turns}"
        st.html(f"<script>{scroll}</script>", unsafe_allow_javascript=True)


def _turn_to(section: int, panel: int) -> None:
    """Open a section at a panel, and have the next run scroll to the top."""
    change(section=section, panel=panel)
    st.session_state.turned = True
