"""The surface that visitors draw on, and its Undo and Clear buttons."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from softmax_lab.drawing.ink import as_strokes
from softmax_lab.drawing.paths import Stroke
from softmax_lab.errors import InputError
from softmax_lab.reporting.style import to_json
from softmax_lab.ui.components import component
from softmax_lab.ui.draw.state import UndoStack
from softmax_lab.ui.text import literal

T = TypeVar("T")
HTML = (
    '<div class="lab-pad" role="application" tabindex="0" aria-describedby="lab-keys"><canvas></canvas>'
    "<canvas></canvas><p></p>"
    '<small id="lab-keys">Arrow keys move the pen. Space puts it down and lifts it.</small></div>'
)


def pad(key: str, scene: dict[str, Any], on_stroke: Callable[[Stroke], object]) -> None:
    """Show a scene (web/pad.js lists its fields), and hand over each stroke, in heights from the top left corner.

    Streamlit may merge two quick events into one. So the browser numbers its strokes and sends all that it has not
    seen confirmed, and each is taken once.
    """
    last = f"{key}_confirmed"

    def receive() -> None:
        for stroke in st.session_state[key].get("strokes") or ():
            if stroke["number"] > st.session_state.get(last, 0):
                st.session_state[last] = stroke["number"]
                try:
                    on_stroke(as_strokes([stroke["places"]])[0])
                except InputError as error:
                    st.toast(literal(error), icon=":material/info:")

    data = to_json({**scene, "confirmed": st.session_state.get(last, 0)})
    component("pad", HTML)(key=key, data={"scene": data}, on_strokes_change=receive)


def undo_and_clear(stack: Callable[[], UndoStack[T]], blank: T, is_blank: bool) -> None:
    """Show Undo and Clear for the stack that `stack` returns. A clearing can be undone too."""
    at_start = len(stack().states) == 1
    st.button("Undo", key="undo", icon=":material/undo:", on_click=lambda: stack().undo(), disabled=at_start)
    st.button("Clear", icon=":material/close:", on_click=lambda: stack().push(blank), disabled=is_blank)
