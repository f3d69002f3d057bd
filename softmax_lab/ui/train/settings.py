"""The controls for the spec: a few for automatic training, and the textbook's for the other optimisers."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.errors import InputError
from softmax_lab.schema import Kind
from softmax_lab.tables import Table
from softmax_lab.teaching.sentences import shape_name
from softmax_lab.training.optimisers import NAMES
from softmax_lab.training.specs import AutoFit, ManualFit, TrainingSpec, column_kinds, inputs
from softmax_lab.ui.links import OPTION_CHOICES
from softmax_lab.ui.runtime import (
    bound,
    setting,
    tab,
)
from softmax_lab.wording import plain_number

BALANCED = (
    "Every class counts as much as any other, however few its rows. Rare classes are found more often, but the "
    "probabilities are then those of a world where all classes are equally common, so they overstate the rare ones."
)


def show(place: DeltaGenerator) -> None:
    """Show the controls in that place."""
    with place:
        _controls()


def _controls() -> None:
    table, spec = tab().table, tab().spec
    st.selectbox("Optimiser", OPTION_CHOICES["optimiser"], format_func=NAMES.__getitem__, **setting("optimiser"))
    kinds, pictures = _inputs(table, spec)
    if isinstance(spec.fit, AutoFit):
        _shape(spec, pictures)
        if not st.toggle("Choose λ by cross-validation", **setting("choose_l2")):
            _penalty()
        _balance(spec)
    else:
        _by_hand(spec.fit, Kind.NUMBER in kinds and spec.fit.shape in ("auto", "plain"))
        more = st.expander("More settings", key="train_more", on_change="rerun")
        if more.open:
            with more:
                _shape(spec, pictures)
                _balance(spec)
    testing = st.expander("Test rows and seed", key="train_testing", on_change="rerun")
    if testing.open:
        with testing:
            _testing(table, spec)


def _by_hand(spec: ManualFit, powers: bool) -> None:
    if spec.descends:
        _slider("Learning rate", "rate", help="α: each step is this multiple of the gradient.")
        _slider("Momentum", "momentum", help="The share of each step that is carried into the next.")
    _slider("Steps", "steps")
    if spec.optimiser == "mini-batch":
        _slider("Batch size", "batch_size")
    _penalty()
    if powers:
        _slider("Polynomial degree", "degree", help="Adds powers and products of the numbers, so borders can bend.")
    st.toggle("Standardise the columns", **setting("standardise"))
    start = bound("spec_start", spec.start == "random", lambda on: tab().adjust(start=("zero", "random")[on]))
    st.toggle("Start from random weights", **start)


def _penalty() -> None:
    _slider("Penalty λ", "l2", help="Pulls the weights towards zero, which makes the model smoother and less sure.")


def _shape(spec: TrainingSpec, pictures: bool) -> None:
    shapes = dict.fromkeys(("auto", "plain", *(("strokes",) if pictures else ("curves", "pairs")), spec.fit.shape))
    default = "As they are" if spec.manual else "The best by cross-validation"
    about = (
        "Raw pixels give each pixel a weight. Stroke directions say where the ink runs which way, and read far better."
        if pictures
        else "Curves let each number's effect bend. Pairs also let one column's effect depend on another."
    )
    st.selectbox(
        "Features",
        shapes,
        format_func=lambda shape: default if shape == "auto" else shape_name(shape, pictures).capitalize(),
        help=about,
        **setting("shape"),
    )


def _balance(spec: TrainingSpec) -> None:
    st.toggle("Balance the classes", help=None if spec.data.balanced else BALANCED, **setting("balanced"))
    if spec.data.balanced:
        st.caption(BALANCED)


def _testing(table: Table, spec: TrainingSpec) -> None:
    _slider("Test share", "test_share", lambda share: f"{share:.0%}")
    kinds = {name: kind for name, kind in column_kinds(table, spec.data).items() if name != spec.target}
    _column(
        "Keep groups together",
        "group",
        list(kinds),
        "Rows that agree in this column, such as one patient's visits, all train or all test. It is then no input.",
    )
    _column(
        "Test on the latest dates",
        "latest",
        [name for name, kind in kinds.items() if kind is Kind.DATE],
        "Train on the past and test on what came after, as the model will be used. It needs a column of dates.",
    )
    st.toggle("Test on the first rows", disabled=bool(spec.split.latest), **setting("test_first"))
    seeds = OPTION_CHOICES["seed"]
    about = "Decides which rows test, the random start and the rows of each batch."
    st.number_input("Seed", seeds[0], seeds[-1], help=about, **setting("seed"))


def _column(label: str, name: str, columns: list[str], about: str) -> None:
    options = [option for option in dict.fromkeys([*columns, tab().spec.options[name]]) if option]
    st.selectbox(label, options, None, placeholder="No", help=about, disabled=not options, **setting(name))


def _slider(label: str, name: str, written: Callable[[float], str] = plain_number, **more: Any) -> None:
    """It offers what a link can carry, and the present value in case another page set one in between."""
    now = tab().spec.options[name]
    st.select_slider(label, sorted({*OPTION_CHOICES[name], now}), format_func=written, **more, **setting(name))


def _inputs(table: Table, spec: TrainingSpec) -> tuple[set[Kind], bool]:
    """The kinds of column that the model reads, and whether it reads pictures."""
    try:
        kinds, pixels = inputs(table, spec.data)
    except InputError:  # training will say why, and the controls have to stay for mending it
        return set(), False
    return set(kinds.values()), bool(pixels)
