"""The views of the Evaluate page, one for each tab."""

import html
from typing import Literal

import pandas as pd
import streamlit as st

from softmax_lab.evaluation import Evaluation, listings, sentences
from softmax_lab.reporting.evaluation import calibration_chart, precision_recall_curves, roc_curves, trade_off_chart
from softmax_lab.reporting.report import confusion_matrix
from softmax_lab.training.dataset import Index
from softmax_lab.ui.components import chart, component
from softmax_lab.ui.evaluate.state import ChosenClasses, EvaluateState
from softmax_lab.ui.runs import RunHistory, RunRecord
from softmax_lab.ui.runtime import (
    action,
    adjusting,
    bind,
    bound,
    current,
    picture_url,
)
from softmax_lab.ui.text import literal

HEIGHT = 380
ROWS, PICTURES = 200, 36  # the most that are listed
THRESHOLDS = (*(hundredths / 100 for hundredths in range(100)), 0.995, 0.999)
PERCENT = st.column_config.NumberColumn(format="%.1f%%")


def confusion(result: Evaluation) -> None:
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
        _rows(result, positions, one_cell=True)


def classes(result: Evaluation) -> None:
    names, known = result.classes, result.ranked_classes

    def pick(labels: list[int]) -> None:
        current(ChosenClasses).curves = tuple(names[label] for label in labels)

    figures, curves = st.columns([5, 7], gap="medium")
    with figures:
        listing = listings.by_class(result)
        decimals = dict.fromkeys(list(listing)[2:], st.column_config.NumberColumn(format="%.3f"))
        height = _at_most(7, len(names))
        st.dataframe(pd.DataFrame(listing), hide_index=True, height=height, column_config=decimals, placeholder="–")
        st.markdown(literal(sentences.overall(result)))
        st.caption(sentences.GLOSSARY)
    with curves:
        usual = result.telling_classes()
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
    words, picture = st.columns([2, 3], gap="large")
    words.markdown(literal(sentences.calibration(result)))
    words.caption(literal(sentences.diagonal(result)))
    with picture:
        about = "Stated probabilities against how often they came true"
        chart(calibration_chart(result), "evaluate_calibration", about, HEIGHT + 20)


def mistakes(result: Evaluation) -> None:
    positions = result.mistakes()
    st.markdown(sentences.mistakes(result, PICTURES if result.run.dataset.pixels else ROWS))
    _rows(result, positions, one_cell=False)


def review(result: Evaluation) -> None:
    controls, picture = st.columns([2, 3], gap="large")
    telling = (value for value in THRESHOLDS if value > 1 / len(result.classes))  # no winner has less
    below = controls.select_slider(
        "Send a row to a person when the model's confidence is below",
        sorted({0.0, *telling, current(EvaluateState).review_below}),
        format_func=lambda value: f"{100 * value:g}%" if value else "off",
        **bind(EvaluateState, "review_below"),
    )
    found = result.review(below)
    with controls.container(horizontal=True):
        st.metric("Coverage", sentences.percent(found.coverage), border=True)
        st.metric("Accuracy", sentences.percent(found.accuracy) if found.accepted else None, border=True)
    controls.markdown(literal(sentences.review(found)))
    controls.caption("The Predict page marks such rows in the notes of the scored file.")
    with picture:
        about = "Accuracy against the share of rows that the model decides"
        chart(trade_off_chart(result, found), "evaluate_review", about, HEIGHT + 20)


def runs(result: Evaluation) -> None:
    """The latest first, which is the present one."""
    records = list(reversed(current(RunHistory).records))
    config = {"Accuracy": PERCENT, "Baseline": PERCENT, "Log loss": st.column_config.NumberColumn(format="%.3f")}
    frame = pd.DataFrame([_described(record, place) for place, record in enumerate(records)])
    st.dataframe(frame, hide_index=True, height=_at_most(7, len(records)), column_config=config)
    same = {
        f"{place} back: {_settings(record)}": record.spec
        for place, record in enumerate(records)
        if place and record.digest == result.run.table.digest
    }
    if not same:
        st.caption("Change a setting on the Data or Train page, and each run will stay here for comparison.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.selectbox("An earlier run on this table", list(same))
        st.button("Go back to it", icon=":material/history:", on_click=adjusting(**same[wanted].options))
    st.caption("The best of many runs on the same test rows scores a little better than it will on new ones.")


def _described(record: RunRecord, place: int) -> dict[str, object]:
    return {
        "Run": f"{place} back" if place else "Now",
        "Table": record.table,
        "Target": record.spec.target,
        "Accuracy": 100 * record.estimate.accuracy,
        "Baseline": 100 * record.estimate.baseline,
        "Log loss": record.estimate.log_loss,
        "Settings": _settings(record),
        "Measured on": record.estimate.method,
    }


def _settings(record: RunRecord) -> str:
    return sentences.settings(record.spec, record.choice)


def _at_most(shown: int, rows: int) -> int | Literal["content"]:
    """The height of a grid. Half a row more shows that it scrolls."""
    return round(35 * (shown + 1.5)) if rows > shown else "content"


def _rows(result: Evaluation, positions: Index, one_cell: bool) -> None:
    """Tested rows as cells or as pictures. Those of one cell of the matrix have no need of their classes."""
    if not len(positions):
        return
    most = PICTURES if result.run.dataset.pixels else ROWS
    frame = pd.DataFrame(listings.rows(result, positions[:most]))
    frame["Confidence"] *= 100
    if result.run.dataset.pixels:
        captions = [
            f"**{literal(actual)} → {literal(predicted)}**  \n" * (not one_cell) + f"line {line}"
            for line, actual, predicted in frame.iloc[:, :3].itertuples(index=False)
        ]
        with st.container(key="pictures"):
            st.image(
                [picture_url(1 - picture) for picture in listings.pictures(result, positions[:most])],
                captions,
                width=64,
            )
    else:
        frame = frame.drop(columns=["Actual", "Predicted"] * one_cell)
        height = _at_most(9, len(frame))
        st.dataframe(frame, hide_index=True, height=height, column_config={"Confidence": PERCENT})
    if result.run.dataset.pixels and not one_cell:
        st.caption("Under each picture: its actual class → the predicted one.")
    if one_cell and len(positions) > most:
        st.caption(f"The {most} that it was surest of.")
