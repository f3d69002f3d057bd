"""Automatic training on the Train page: its controls, and the views of how it chose."""

from collections.abc import Callable

import streamlit as st

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.features.embedder import why_unavailable
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.reporting import selection
from softmax_lab.reporting.validation import about_model, about_validation, validation_chart
from softmax_lab.schema import Kind
from softmax_lab.training.candidates import FEWEST_LASSO_COLUMNS
from softmax_lab.training.choice import WORDS
from softmax_lab.training.run import Run
from softmax_lab.training.specs import column_kinds, inputs
from softmax_lab.training.stability import coefficient_paths, selection_frequencies
from softmax_lab.ui.components import chart
from softmax_lab.ui.runtime import bind, derived, setting, tab
from softmax_lab.ui.text import literal
from softmax_lab.ui.train.controls import control
from softmax_lab.ui.train.layout import Places, caption, switch
from softmax_lab.ui.train.state import TrainState
from softmax_lab.wording import counted, some

LISTED_COLUMNS = 30


def controls() -> None:
    """Show the controls of automatic training. The column limit and embeddings show only where they can help."""
    kinds = _inputs()[0]
    is_wide = len(kinds) >= FEWEST_LASSO_COLUMNS
    features_control()
    if is_wide:
        _show_column_limit()
    if Kind.TEXT in kinds.values():
        _show_embeddings_switch()
    if not st.toggle("Choose λ by cross-validation", **setting("choose_l2")):
        control("l2")
    control("balanced")
    more = st.expander("More settings", key="train_more", on_change="rerun")
    if more.open:
        with more:
            if not is_wide and (len(kinds) != 1 or tab().spec.options["max_columns"]):
                _show_column_limit()
            weights_control()


def features_control() -> None:
    """Show the menu of feature sets, which the other optimisers have too."""
    spec, pictures = tab().spec, bool(_inputs()[1])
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


def weights_control() -> None:
    """Show the menu of columns that could weigh the rows, which the other optimisers have too."""
    spec = tab().spec
    numbers = [name for name, kind in column_kinds(tab().table, spec.data).items() if kind is Kind.NUMBER]
    offered = [name for name in dict.fromkeys([*numbers, spec.data.weights]) if name not in (None, spec.target)]
    about = "A column of numbers, such as a survey's weights. Rows count by it in the fit and in every score."
    st.selectbox(
        "Weigh the rows by",
        offered,
        None,
        placeholder="No weights",
        help=about,
        disabled=not offered,
        **setting("weights"),
    )


def input_kinds() -> tuple[set[Kind], bool]:
    """Return the kinds of column that the model reads, and whether it reads pictures."""
    kinds, pixels = _inputs()
    return set(kinds.values()), bool(pixels)


def outcome(run: Run) -> str:
    """Return the headline's second sentence, on what was chosen."""
    return about_model(run)


def views() -> dict[str, tuple[str, Callable[[Run, Places], None]]]:
    """Return the title and the function of each view that applies now, by its name in `state.AUTOMATIC_VIEWS`."""
    if tab().spec.options["max_columns"] or len(_inputs()[0]) >= FEWEST_LASSO_COLUMNS:
        return {"validation": ("Validation", _validation_view), "columns": ("Columns", _columns_view)}
    return {"validation": ("Validation", _validation_view)}


def _validation_view(run: Run, places: Places) -> None:
    """Show each candidate's validation loss along λ."""
    if not run.choice.curves:
        places.picture.info(
            "Nothing was validated: the features and λ are fixed, or the rows are too few to compare them."
        )
        return
    with places.picture:
        chart(validation_chart(run.choice), "validation", "The validation loss of each set of features along λ", None)
    caption(about_validation(run.choice))


def _columns_view(run: Run, places: Places) -> None:
    """Show one of the lasso's three pictures, and list the model's columns."""
    curve, columns = run.choice.column_curve, run.model.encoder.columns
    if curve is None:
        places.picture.info(
            "The model keeps every column. To have a lasso choose a few, set “At most this many columns”."
        )
        return
    pictures = {"counts": "How many are needed", "paths": "Lasso path"}
    if run.choice.selects_columns:
        pictures["stability"] = "How sure the list is"
    with places.options:
        picture = switch("Show", pictures, label_visibility="collapsed", **bind(TrainState, "lasso", among=pictures))
    if picture == "counts":
        figure, words = selection.counts_chart(curve, len(columns)), selection.ABOUT_COUNTS
    elif picture == "paths":
        with places.progress:
            paths = derived(
                "lasso_paths", None, lambda told: coefficient_paths(run, told), "Following the lasso's path"
            )
        figure, words = selection.paths_chart(paths), selection.ABOUT_PATHS
    else:
        with places.progress:
            found = derived(
                "lasso_stability", None, lambda told: selection_frequencies(run, told), "Resampling the rows"
            )
        figure, words = selection.frequencies_chart(found), selection.about_frequencies(found)
    with places.picture:
        chart(figure, f"lasso_{picture}", pictures[picture], None)
    if run.choice.selects_columns:
        caption(words, f"The model needs {counted(len(columns), 'column')}: {some(columns, LISTED_COLUMNS)}.")
    else:
        caption(words, "Fewer columns were not clearly better, so the model keeps them all.")


def _show_column_limit() -> None:
    """Show the box that limits the number of columns."""
    about = "A lasso picks the columns that matter most. The saved model then needs only those."
    st.number_input(
        "At most this many columns",
        1,
        limits.COLUMNS,
        None,
        placeholder="No limit",
        help=about,
        **setting("max_columns"),
    )


def _show_embeddings_switch() -> None:
    """Show the switch for sentence embeddings, or how to get them if they are not installed."""
    obstacle = why_unavailable()
    about = "Also try a pretrained encoder's reading of the text. It runs on this machine, and takes longer."
    disabled = bool(obstacle) and not tab().spec.options["embeddings"]
    st.toggle("Try sentence embeddings", help=about, disabled=disabled, **setting("embeddings"))
    if obstacle:
        st.caption(literal(obstacle))


def _features_name(shape: FeatureSet, pictures: bool) -> str:
    """Return a feature set's name for the menu. For a table of pictures, "plain" is called raw pixels."""
    return "raw pixels" if pictures and shape == "plain" else WORDS[shape]


def _inputs() -> tuple[dict[str, Kind], tuple[str, ...]]:
    """The ordinary columns that the model is offered, with their kinds, and those that make up a picture."""
    try:
        return inputs(tab().table, tab().spec.data)
    except InputError:  # training will say why, and the controls have to stay for mending it
        return {}, ()
