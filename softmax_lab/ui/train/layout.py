"""The arrangement that the views share: a picture, a row of options under it, and a caption."""

from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.ui.runtime import (
    bind,
)
from softmax_lab.ui.text import literal
from softmax_lab.ui.train.state import TrainState

HEIGHT = 450


class Places(NamedTuple):
    progress: DeltaGenerator  # if it pushed a chart along, the chart would lose its camera
    picture: DeltaGenerator
    options: DeltaGenerator


def places() -> Places:
    return Places(
        st.container(), st.container(), st.container(key="train_options", horizontal=True, vertical_alignment="center")
    )


def switch(label: str, titles: dict[str, str], key: str, **more: Any) -> str:
    """One of a few kept choices, the first being the default."""
    memory = bind(TrainState, key, among=titles)
    return st.segmented_control(label, titles, format_func=titles.__getitem__, required=True, **more, **memory)


def caption(*parts: str) -> None:
    st.caption(literal(" ".join(parts)))
