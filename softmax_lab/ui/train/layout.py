"""The arrangement that the views share: a picture, a row of options under it, and a caption."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.ui.controls import kept
from softmax_lab.ui.text import literal

HEIGHT = 450


def places() -> tuple[DeltaGenerator, DeltaGenerator, DeltaGenerator]:
    """For progress, the picture and its options. If progress pushed a chart along, it would lose its camera."""
    return (
        st.container(),
        st.container(),
        st.container(key="train_options", horizontal=True, vertical_alignment="center"),
    )


def switch(label: str, titles: dict[str, str], key: str, **more: Any) -> str:
    """One of a few kept choices, the first being the default."""
    memory = kept(key, next(iter(titles)), titles)
    return st.segmented_control(label, titles, format_func=titles.__getitem__, required=True, **more, **memory)


def caption(*parts: str) -> None:
    st.caption(literal(" ".join(parts)))
