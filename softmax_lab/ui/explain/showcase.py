"""The button that opens data on which a section's point is plain to see."""

import streamlit as st

from softmax_lab.teaching.formulas.showcases import SHOWCASES
from softmax_lab.ui import links
from softmax_lab.ui.explain.state import change, settings
from softmax_lab.ui.learn.state import follow_keeping_modes, presenting
from softmax_lab.ui.runtime import tab


def offer_showcase() -> None:
    """Show the button for the open section, unless its data is already on show."""
    state = settings()
    showcase = SHOWCASES[state.section]
    view = {name: value for name, value in vars(state).items() if name in showcase.query and value is not None}
    on_show = links.to_link(tab().source) | {name: links.format_value(value) for name, value in view.items()}
    if on_show != showcase.query and not presenting():
        st.button(showcase.invitation, key="showcase", icon=":material/science:", wrap=True, on_click=_open_showcase)


def _open_showcase() -> None:
    """Follow the open section's link, and keep the step and α that it sets."""
    section = settings().section
    follow_keeping_modes(SHOWCASES[section].query | {"section": str(section)})
    change(chosen_on=None)
