"""The surface that visitors draw on, and the undo list behind it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from softmax_lab.drawing.ink import Stroke, checked
from softmax_lab.errors import InputError
from softmax_lab.reporting.style import to_json
from softmax_lab.ui.components import component
from softmax_lab.ui.draw.state import Drawings, DrawState
from softmax_lab.ui.runtime import (
    current,
)
from softmax_lab.ui.text import literal

T = TypeVar("T")
UNDO_STEPS = 50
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
                    on_stroke(checked([stroke["places"]])[0])
                except InputError as error:
                    st.toast(literal(error), icon=":material/info:")

    data = to_json({**scene, "confirmed": st.session_state.get(last, 0)})
    component("pad", HTML)(key=key, data={"scene": data}, on_strokes_change=receive)


@dataclass(frozen=True)
class History(Generic[T]):
    """The states of a drawing, kept in the field of `Drawings` that `key` names."""

    key: str
    blank: T

    @property
    def states(self) -> tuple[T, ...]:
        return getattr(current(Drawings), self.key) or (self.blank,)

    @property
    def now(self) -> T:
        return self.states[-1]

    def push(self, state: T) -> None:
        if state is not self.now:
            setattr(current(Drawings), self.key, (*self.states[-UNDO_STEPS:], state))
        current(DrawState).photo_refusal = ""

    def undo(self) -> None:
        setattr(current(Drawings), self.key, self.states[:-1] or self.states)
        current(DrawState).photo_refusal = ""

    def buttons(self) -> None:
        """Undo and Clear. A clearing can be undone too."""
        st.button("Undo", key="undo", icon=":material/undo:", on_click=self.undo, disabled=len(self.states) == 1)
        st.button(
            "Clear", icon=":material/close:", on_click=self.push, args=(self.blank,), disabled=self.now is self.blank
        )
