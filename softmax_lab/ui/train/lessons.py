"""The two classic recipes and the ready lessons. Each is a link, so the address bar shares it."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qsl

import streamlit as st

from softmax_lab.features.images import find_pixels
from softmax_lab.ui import links
from softmax_lab.ui.runtime import (
    action,
    current,
    follow,
    tab,
)
from softmax_lab.ui.sources import Source
from softmax_lab.ui.train.state import TrainState


@dataclass(frozen=True)
class Lesson:
    title: str
    link: str  # the query of /train
    text: str

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.link))

    def matches(self, source: Source) -> bool:
        return links.to_link(source) == {key: value for key, value in self.query.items() if key != "view"}


BLOBS = Lesson(
    "Classic blobs",
    "data=blobs&rate=0.1&steps=1000&l2=0.01&start=random&standardise=0&test_first=1",
    "Batch descent on raw columns from a random start: α = 0.1, λ = 0.01, 1,000 steps.",
)
DIGITS = Lesson(
    "Classic digits",
    "data=digits&optimiser=stochastic&rate=1e-06&steps=100000&l2=0.01&test_share=0.333333&standardise=0",
    "Stochastic descent on raw pixels from zero: α = 1e-6, λ = 0.01, 100,000 steps, a third held out.",
)
PRESETS = (BLOBS, DIGITS)
LESSONS = (
    Lesson(
        "Step too large",
        "data=overlapping&data_rows=500&data_classes=3&rate=30&steps=50",
        "Press play to see the borders swing.",
    ),
    Lesson(
        "Divergence",
        "data=overlapping&data_rows=500&data_classes=3&rate=30&steps=20&l2=0.1",
        "Step through it and watch the weights' signs.",
    ),
    Lesson(
        "Overfitting",
        "data=moons&data_rows=100&data_classes=2&data_noise=3&optimiser=lbfgs&l2=1e-08&test_share=0.5&degree=8",
        "Press play to see the border wrap itself around single points.",
    ),
    Lesson(
        "Why scaling matters",
        "data=wine&optimiser=batch&rate=5e-06&standardise=0",
        "Raise the learning rate and the loss oscillates; standardise and the same 200 steps are plenty.",
    ),
    Lesson(
        "Straight borders fail",
        "data=rings&data_rows=500&data_classes=3&optimiser=lbfgs",
        "Softmax regression draws straight borders, and no straight line parts two rings. Set the polynomial degree "
        "to 2: the model is still linear, but in x1², x2² and x1 × x2 as well.",
    ),
    Lesson(
        "The penalty and confidence",
        "data=overlapping&data_rows=500&data_classes=3&optimiser=lbfgs&l2=1&view=surfaces",
        "A strong penalty keeps the weights small, so the probabilities rise gently. Lower λ and the slopes become "
        "cliffs, while the accuracy hardly changes.",
    ),
    Lesson(
        "Momentum",
        "data=overlapping&data_rows=500&data_classes=3&rate=1&steps=100&l2=0.03&momentum=0.9&start=random&view=loss",
        "Each step keeps 90% of the last, which carries the weights past the bottom and back. Set the momentum to 0 "
        "and they no longer overshoot.",
    ),
    Lesson(
        "A race of optimisers",
        "data=overlapping&data_rows=2000&rate=0.2&view=race",
        "Stochastic descent is well down before batch descent has taken one step, but never settles. "
        "Newton's method needs the fewest passes to reach the optimum.",
    ),
)


def buttons() -> None:
    st.button(BLOBS.title, help=BLOBS.text, on_click=follow, args=(BLOBS.query,))
    st.button(
        DIGITS.title, help=f"{DIGITS.text} It runs on your own pictures if they are open.", on_click=action(_digits)
    )
    titles = {lesson.title: lesson.query for lesson in LESSONS}
    st.menu_button("Lessons", titles, key="lesson", on_click=lambda: follow(titles[st.session_state.lesson]))


def on_show() -> Lesson | None:
    """The lesson or preset whose settings are exactly the present ones, so that its words are true."""
    source = tab().source
    if source.origin == "upload" and source.spec == current(TrainState).classic_digits:
        return DIGITS
    return next((lesson for lesson in (*PRESETS, *LESSONS) if lesson.matches(source)), None)


def _digits() -> None:
    mine = tab()
    if mine.source.origin == "upload" and find_pixels(mine.table, mine.spec.target):
        classic = links.from_link(DIGITS.query)
        assert classic is not None
        mine.adjust(**{name: classic.spec.options[name] for name in links.OPTION_CHOICES})
        current(TrainState).classic_digits = mine.spec
    else:
        follow(DIGITS.query)
