"""The Train page's column of controls: a few for automatic training, and the textbook's for the other optimisers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.schema import Kind
from softmax_lab.teaching.course import Lesson
from softmax_lab.training.optimisers import NAMES
from softmax_lab.training.specs import ManualFit, column_kinds
from softmax_lab.ui.learn.state import presenting
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runtime import postponed, setting, tab
from softmax_lab.ui.train import automatic
from softmax_lab.ui.train.controls import SLIDER_MOVED, control

PAINTING_SECONDS = 0.025  # that the browser has for the picture alone


@contextmanager
def beside_picture(place: DeltaGenerator, lesson: Lesson | None) -> Iterator[None]:
    """Show the controls in `place`: before the picture that the block draws or, if a slider has moved, just after it.

    The browser paints only once it has no elements left to handle, and a slider changes no other control. Sending the
    controls late, after a pause, brings the picture about a fifth sooner; either measure alone gains next to nothing.
    """

    def draw() -> None:
        with place:
            show(lesson)

    if st.session_state.pop(SLIDER_MOVED, False):
        with postponed(draw):
            yield
            time.sleep(PAINTING_SECONDS)
    else:
        draw()
        yield


def show(lesson: Lesson | None) -> None:
    """Show the controls. Those that a lesson needs are never folded, and a presentation has only the relevant ones."""
    manual = tab().spec.manual
    main, folded = _manual_options(manual) if manual else ([], [])
    wanted = [name for name in (*main, *folded) if lesson and name in lesson.controls]
    if presenting():
        for name in wanted or [name for name in main if name in ("rate", "l2")][:1]:
            control(name)
        return
    st.selectbox("Optimiser", OPTION_CHOICES["optimiser"], format_func=NAMES.__getitem__, **setting("optimiser"))
    if manual:
        for name in dict.fromkeys([*main, *wanted]):
            control(name)
        more = st.expander("More settings", key="train_more", on_change="rerun")
        if more.open:
            with more:
                for name in folded:
                    if name not in wanted:
                        control(name)
                automatic.features_control()
                control("balanced")
                automatic.weights_control()
    else:
        automatic.controls()
    testing = st.expander("Test set and seed", key="train_testing", on_change="rerun")
    if testing.open:
        with testing:
            _show_test_set_controls()


def _manual_options(spec: ManualFit) -> tuple[list[str], list[str]]:
    """The names of the options that apply to this optimiser: the main ones, and those that start folded."""
    applies = {
        "rate": spec.descends,
        "momentum": spec.descends,
        "batch_size": spec.optimiser == "mini-batch",
        "degree": Kind.NUMBER in automatic.input_kinds()[0] and spec.shape in ("auto", "plain"),
    }
    main, folded = ("rate", "steps", "batch_size", "l2", "degree", "standardise"), ("momentum", "start")
    return [name for name in main if applies.get(name, True)], [name for name in folded if applies.get(name, True)]


def _show_test_set_controls() -> None:
    """Show the controls for the split: the test share, groups, latest dates, first rows and the seed."""
    spec = tab().spec
    kinds = {name: kind for name, kind in column_kinds(tab().table, spec.data).items() if name != spec.target}
    control("test_share")
    _show_column_menu(
        "Keep groups together",
        "group",
        list(kinds),
        "Rows that agree in this column, such as one patient's visits, all train or all test. It is then no input.",
    )
    _show_column_menu(
        "Test on the latest dates",
        "latest",
        [name for name, kind in kinds.items() if kind is Kind.DATE],
        "Train on the past and test on what came after, as the model will be used. It needs a column of dates.",
    )
    st.toggle("Test on the first rows", disabled=bool(spec.split.latest), **setting("test_first"))
    control("seed")


def _show_column_menu(label: str, option: str, columns: list[str], about: str) -> None:
    """Show a menu of `columns` that sets the training option named `option`, with `about` as its help."""
    offered = [name for name in dict.fromkeys([*columns, tab().spec.options[option]]) if name]
    st.selectbox(label, offered, None, placeholder="No", help=about, disabled=not offered, **setting(option))
