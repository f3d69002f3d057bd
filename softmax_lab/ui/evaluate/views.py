"""The views of a run's metrics: the confusion matrix, each class, and calibration."""

import html

import pandas as pd
import streamlit as st

from softmax_lab.evaluation import Evaluation, listings, sentences
from softmax_lab.reporting.evaluation import calibration_chart, precision_recall_curves, roc_curves
from softmax_lab.reporting.report import confusion_matrix
from softmax_lab.ui.components import chart, component
from softmax_lab.ui.evaluate.rows import HEIGHT, grid_height, list_rows
from softmax_lab.ui.evaluate.state import ChosenClasses
from softmax_lab.ui.runtime import (
    action,
    bound,
    current,
)
from softmax_lab.ui.text import literal


def confusion(result: Evaluation) -> None:
    """Show the confusion matrix beside the rows of its chosen cell."""
    names, remembered = result.classes, current(ChosenClasses).cell
    known = remembered and set(remembered) <= set(names)
    chosen = (names.index(remembered[0]), names.index(remembered[1])) if known else result.worst_cell

    def choose() -> None:
        cell = st.session_state.confusion.cell
        if cell and all(index in range(len(names)) for index in cell):
            current(ChosenClasses).cell = tuple(names[index] for index in cell)

    matrix, rows = st.columns([3, 2] if len(names) > 12 else [1, 1] if len(names) > 4 else [2, 3], gap="medium")
    with matrix:
        data = {"table": confusion_matrix(result, buttons=True), "chosen": chosen}
        component("confusion", '<div class="lab-confusion"></div>')(
            key="confusion", data=data, on_cell_change=action(choose)
        )
        st.caption("Click a cell to open its rows, or reach it with the arrow keys and press Enter.")
    with rows:
        positions = result.cell(*chosen)
        st.html(f'<p class="lab-check" role="status">{html.escape(sentences.cell(result, *chosen))}</p>')
        list_rows(result, positions, f"cell_page_{chosen}")


def classes(result: Evaluation) -> None:
    """Show each class's metrics beside the ROC and precision-recall curves."""
    names, known = result.classes, result.ranked_classes

    def pick(labels: list[int]) -> None:
        current(ChosenClasses).curves = tuple(names[label] for label in labels)

    figures, curves = st.columns([5, 7], gap="medium")
    with figures:
        listing = listings.by_class(result)
        decimals = dict.fromkeys(list(listing)[2:], st.column_config.NumberColumn(format="%.3f"))
        height = grid_height(7, len(names))
        st.dataframe(pd.DataFrame(listing), hide_index=True, height=height, column_config=decimals, placeholder="–")
        st.markdown(literal(sentences.overall(result)))
        st.caption(sentences.GLOSSARY)
    with curves:
        usual = result.classes_to_plot()
        picked = st.multiselect(
            "Classes in the curves",
            known,
            format_func=names.__getitem__,
            placeholder=sentences.curves_shown(result, usual),
            label_visibility="collapsed",
            **bound(
                f"curves_{hash((*names, *known))}",
                [j for j in known if names[j] in current(ChosenClasses).curves],
                pick,
            ),
        )
        left, right = st.columns(2)
        with left:
            st.markdown("**ROC**")
            about = "ROC curves. The table gives their areas as AUC."
            chart(roc_curves(result, picked or usual), "evaluate_roc", about, HEIGHT - 50)
        with right:
            st.markdown("**Precision against recall**")
            about = "Precision-recall curves. The table gives their areas as average precision."
            chart(precision_recall_curves(result, picked or usual), "evaluate_precision", about, HEIGHT - 50)


def calibration(result: Evaluation) -> None:
    """Show whether the stated probabilities come true as often as they say."""
    words, picture = st.columns([2, 3], gap="large")
    words.markdown(literal(sentences.calibration(result)))
    words.caption(literal(sentences.diagonal(result)))
    with picture:
        about = "Stated probabilities against how often they came true"
        chart(calibration_chart(result), "evaluate_calibration", about, HEIGHT + 20)
