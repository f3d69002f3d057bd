"""The controls of presentation mode and homework mode, at the top right of the learner's pages."""

import streamlit as st

from softmax_lab.ui.components import WEB
from softmax_lab.ui.learn.state import Modes, presenting
from softmax_lab.ui.runtime import bind, current

HOMEWORK = "Hides the lessons' answers and the diagnoses of a fit. Copy the address, and students get the same."


def show() -> None:
    """Show the Teach menu or, in a presentation, the button that ends it.

    While that button is on the page, page.js listens to the arrow keys.
    """
    if presenting():
        st.html(WEB / "presentation.css")
        st.button(
            "Exit", "presenting", type="tertiary", icon=":material/close:", on_click=_set_presenting, args=(False,)
        )
        return
    with st.popover("Teach", icon=":material/co_present:", type="tertiary", key="teach"):
        st.button("Present", "start_presenting", icon=":material/slideshow:", on_click=_set_presenting, args=(True,))
        st.caption("One large picture and large text. The arrow keys go on and back, and Escape leaves.")
        st.toggle("Homework link", **bind(Modes, "homework"))
        st.caption(HOMEWORK)


def _set_presenting(on: bool) -> None:
    current(Modes).present = on
