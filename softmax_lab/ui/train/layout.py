"""The arrangement that the Train page's views share: a picture, a row of options under it, and a caption."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.ui.text import literal


class Places(NamedTuple):
    """A view's containers, from top to bottom."""

    progress: DeltaGenerator  # separate from the picture, since a 3-D chart that moves in the page resets its camera
    picture: DeltaGenerator
    options: DeltaGenerator


def places() -> Places:
    """Lay out a view's containers here."""
    return Places(
        st.container(), st.container(), st.container(key="train_options", horizontal=True, vertical_alignment="center")
    )


def switch(label: str, titles: Mapping[str, str], **options: Any) -> str:
    """Show a row of choices of which one is always on, and return its key in `titles`."""
    return st.segmented_control(label, titles, format_func=titles.__getitem__, required=True, **options)


def caption(*sentences: str) -> None:
    """Show plain text under the view."""
    st.container(key="train_caption").caption(literal(" ".join(sentences)))
