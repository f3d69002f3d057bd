"""The control for each training option, the same on the Train page and in the course."""

from collections.abc import Callable

import streamlit as st

from softmax_lab import glossary
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runtime import bound, setting, tab
from softmax_lab.wording import plain_number

BALANCED = (
    "Every class counts as much as any other, however few its rows. Rare classes are found more often, but the "
    "probabilities are then those of a world where all classes are equally common, so they overstate the rare ones."
)
SLIDER_MOVED = "slider_moved"  # the session's key for whether a slider started this run
SLIDERS = {  # the label and the help of each
    "rate": (glossary.LEARNING_RATE.label, glossary.LEARNING_RATE.meaning),
    "steps": ("Steps", None),
    "batch_size": ("Batch size", "The number of rows that each step's gradient is taken from."),
    "momentum": (glossary.MOMENTUM.label, glossary.MOMENTUM.meaning),
    "l2": (glossary.WEIGHT_DECAY.label, glossary.WEIGHT_DECAY.meaning),
    "degree": ("Polynomial degree", "Adds powers and products of the numbers, so that the boundaries can bend."),
    "test_share": ("Test share", glossary.TEST_SET.meaning),
}


def control(name: str) -> None:
    """Show the control for the training option with this name."""
    if name in SLIDERS:
        _show_slider(name)
    else:
        OTHERS[name]()


def _show_slider(name: str) -> None:
    """Show an option's slider, with the values that a link can carry and any that a remedy has set in between."""

    def store(value: float) -> None:
        tab().adjust(**{name: value})
        st.session_state[SLIDER_MOVED] = True

    label, about = SLIDERS[name]
    offered = sorted({*OPTION_CHOICES[name], tab().spec.options[name]})
    written: Callable[[float], str] = "{:.0%}".format if name == "test_share" else plain_number
    st.select_slider(
        label, offered, format_func=written, help=about, **bound(f"spec_{name}", tab().spec.options[name], store)
    )


def _standardise_toggle() -> None:
    st.toggle("Standardise the columns", **setting("standardise"))


def _random_start_toggle() -> None:
    def store(random: bool) -> None:
        tab().adjust(start="random" if random else "zero")

    st.toggle("Start from random weights", **bound("spec_start", tab().spec.options["start"] == "random", store))


def _balance_toggle() -> None:
    balanced = tab().spec.data.balanced
    st.toggle("Balance the classes", help=None if balanced else BALANCED, **setting("balanced"))
    if balanced:
        st.caption(BALANCED)


def _seed_input() -> None:
    seeds = OPTION_CHOICES["seed"]
    about = "Decides the test set, the random start and the rows of each batch."
    st.number_input("Seed", seeds[0], seeds[-1], help=about, **setting("seed"))


OTHERS = {
    "standardise": _standardise_toggle,
    "start": _random_start_toggle,
    "balanced": _balance_toggle,
    "seed": _seed_input,
}
