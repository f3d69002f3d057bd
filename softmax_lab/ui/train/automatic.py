"""Automatic training on the Train page: its controls, its outcome in a sentence, and the views of its search."""

from collections.abc import Callable

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.reporting.validation import validation
from softmax_lab.schema import Kind
from softmax_lab.training.run import Run
from softmax_lab.training.search import WORDS
from softmax_lab.training.specs import inputs
from softmax_lab.ui.components import chart
from softmax_lab.ui.runtime import setting, tab
from softmax_lab.ui.train.controls import control
from softmax_lab.ui.train.layout import Places, caption
from softmax_lab.wording import plain_number


def controls() -> None:
    """Show the controls of automatic training."""
    features_control()
    if not st.toggle("Choose λ by cross-validation", **setting("choose_l2")):
        control("l2")
    control("balanced")


def features_control() -> None:
    """Show the menu of feature sets, which the other optimisers have too."""
    spec, pictures = tab().spec, input_kinds()[1]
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
        format_func=lambda shape: default if shape == "auto" else _features_name(shape, pictures).capitalize(),
        help=about,
        **setting("shape"),
    )


def input_kinds() -> tuple[set[Kind], bool]:
    """Return the kinds of column that the model reads, and whether it reads pictures."""
    try:
        kinds, pixels = inputs(tab().table, tab().spec.data)
    except InputError:  # training will say why, and the controls have to stay for mending it
        return set(), False
    return set(kinds.values()), bool(pixels)


def outcome(run: Run) -> str:
    """Return what the search chose, for the page's opening sentence."""
    return (
        f"It uses {_features_name(run.choice.shape, bool(run.dataset.pixels))} with λ = {plain_number(run.choice.l2)}, "
        f"and the saved model is refitted on all {run.model.rows:,} labelled rows."
    )


def views() -> dict[str, tuple[str, Callable[[Run, Places], None]]]:
    """Return the title and the function of each view that applies now, by its name in `state.AUTOMATIC_VIEWS`."""
    return {"validation": ("Validation", _validation)}


def _features_name(shape: FeatureSet, pictures: bool) -> str:
    return "raw pixels" if pictures and shape == "plain" else WORDS[shape]


def _validation(run: Run, places: Places) -> None:
    choice = run.choice
    if not choice.curves:
        st.info("Nothing was validated: the features and λ are fixed, or the rows are too few to compare them.")
        return
    names = [_features_name(curve.shape, bool(run.dataset.pixels)).capitalize() for curve in choice.curves]
    with places.picture:
        chart(validation(choice, names), "validation", "The validation loss of each feature set along λ", None)
    caption(
        f"Each point is the loss on {choice.validated:,} rows that its model was not fitted to. A stronger penalty "
        "underfits and a weaker one overfits, so each curve is followed until it stops falling.",
        "Richer features are chosen only if they are clearly better than simpler ones." if len(names) > 1 else "",
        "The score at the top comes from rows that had no say in their model.",
    )
