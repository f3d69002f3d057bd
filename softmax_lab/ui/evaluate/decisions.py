"""The Decisions view: what each mistake costs, and which rows go to a person."""

import pandas as pd
import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.evaluation import Evaluation, decision_text, listings, read_costs
from softmax_lab.evaluation.costs import costs_table, miss_costs, open_costs
from softmax_lab.evaluation.decision_text import short_percent
from softmax_lab.io import write
from softmax_lab.models.decision import LARGEST_COST, REVIEW_ALL, CostMatrix
from softmax_lab.reporting.decisions import cost_bars, decision_regions, has_regions
from softmax_lab.reporting.evaluation import trade_off_chart
from softmax_lab.tables import Table
from softmax_lab.ui.components import chart
from softmax_lab.ui.evaluate.rows import HEIGHT, grid_height
from softmax_lab.ui.evaluate.state import DecisionState, EvaluateState
from softmax_lab.ui.runtime import action, adjusting, bind, bound, current, download, tab, uploader
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import literal
from softmax_lab.wording import quoted

QUESTIONS = {"costs": "Cost of mistakes", "review": "Automate the sure rows"}
RATIOS = (1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100)
MISS_COSTS = (*(1 / ratio for ratio in reversed(RATIOS)), 1, *RATIOS)  # in false alarms
TARGETS = (0.0, 0.7, 0.75, 0.8, 0.85, 0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 0.995, 0.999)
THRESHOLDS = (*(hundredths / 100 for hundredths in range(100)), 0.995, 0.999)
MOST_IN_GRID = 8  # classes


def show(result: Evaluation) -> None:
    """Show one of the two questions, with its controls beside its picture."""
    controls, picture = st.columns([5, 6], gap="large")
    with controls:
        question = st.segmented_control(
            "Decide by",
            list(QUESTIONS),
            format_func=QUESTIONS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bind(EvaluateState, "decision"),
        )
        if question == "costs":
            _show_cost_controls(result)
        else:
            _show_review_controls(result)
    with picture:
        if question == "review":
            about = "Accuracy against the share of rows that is automated"
            chart(trade_off_chart(result), "evaluate_review", about, HEIGHT)
        elif has_regions(result):
            chart(decision_regions(result), "evaluate_regions", "The region in which each class is predicted", HEIGHT)
            if result.costs:
                st.caption("The solid line is the decision boundary with your costs, and the dotted one without.")
        else:
            chart(cost_bars(result), "evaluate_costs", "The cost of 1,000 rows under each way of predicting", HEIGHT)


def review_threshold(review_below: float) -> None:
    """Show the slider for the review threshold that is in force. Moving it gives up any target accuracy."""

    def store(value: float) -> None:
        state = current(DecisionState)
        state.review_below, state.target_accuracy = value, None

    # Each target gets a widget of its own. Otherwise the browser can send the last target's threshold after a quick
    # move of the other slider, which would pass for a move of this one.
    target = current(DecisionState).target_accuracy
    key = f"review_below_at_{target}" if target else "review_below"
    st.select_slider(
        "Send a row to a person when its confidence is below",
        sorted({*THRESHOLDS, review_below}),
        format_func=lambda value: {0: "off", REVIEW_ALL: "always"}.get(value) or short_percent(value),
        **bound(key, review_below, store),
    )


def _show_cost_controls(result: Evaluation) -> None:
    """Show the controls for the cost matrix: a slider or an editable grid, an upload, and what the costs do."""
    classes, costs = result.classes, result.rule.costs
    if tab().spec.data.balanced:
        st.markdown("Costs need the true probabilities, which weighing the classes equally distorts.")
        st.button("Weigh the rows as they come", type="primary", on_click=adjusting(balanced=False))
        return
    if (miss_cost := _miss_cost(result)) is not None:
        _show_miss_slider(classes, 1 - result.commonest, miss_cost)
    elif len(classes) <= MOST_IN_GRID:
        _show_cost_grid(classes, costs)
    st.markdown(literal(decision_text.costs(result)))
    with st.container(horizontal=True):
        with st.popover("Costs from a file", icon=":material/folder_open:"):
            st.caption("A square table, with a row for each actual class and a column for each predicted one.")
            download("Download one to fill in", "costs.csv", lambda: write(costs_table(classes, costs), "csv"))
            uploader("Costs", "costs_file", lambda file: _load_costs_file(file, classes), label_visibility="collapsed")
        if costs:
            st.button(
                "Remove the costs",
                icon=":material/undo:",
                type="tertiary",
                on_click=action(_store_costs, classes, None),
            )


def _miss_cost(result: Evaluation) -> float | None:
    """The cost of missing the rarer of two classes, or None if the slider can't express the costs."""
    if len(result.classes) > 2:
        return None
    if result.rule.costs is None:
        return 1
    return {miss_costs(1 - result.commonest, cost): cost for cost in MISS_COSTS}.get(result.rule.costs)


def _show_miss_slider(classes: tuple[str, ...], rarer: int, now: float) -> None:
    """Show the slider for the cost of missing the class with index `rarer`, in false alarms."""
    st.select_slider(
        literal(f"Missing a {quoted(classes[rarer], 24)} costs as much as this many false alarms"),
        MISS_COSTS,
        format_func=lambda cost: f"{cost:g}" if cost >= 1 else f"1/{1 / cost:g}",
        **bound("miss_cost", now, lambda cost: _store_costs(classes, None if cost == 1 else miss_costs(rarer, cost))),
    )


def _show_cost_grid(classes: tuple[str, ...], costs: CostMatrix | None) -> None:
    """Show the cost matrix as an editable grid. Its key changes with the costs, which clears its pending edits."""
    table, key = costs_table(classes, costs), f"costs_{hash((classes, costs))}_{st.session_state.get('refusals', 0)}"
    corner = table.names[0]
    frame = table.to_frame().astype(dict.fromkeys(classes, float))

    def store() -> None:
        cells = {name: table[name].cells() for name in table.names}
        for row, edits in st.session_state[key]["edited_rows"].items():
            for name, cost in edits.items():
                cells[name][int(row)] = cost
        try:
            _store_costs(classes, read_costs(Table.of("", cells), classes))
        except InputError as error:
            st.session_state.refusals = st.session_state.get("refusals", 0) + 1
            tab().notify(str(error))

    st.caption("What it costs to predict the column's class when the row's is the actual one:")
    numbers = dict.fromkeys(classes, st.column_config.NumberColumn(min_value=0, max_value=LARGEST_COST, required=True))
    st.data_editor(frame, hide_index=True, disabled=[corner], column_config=numbers, key=key, on_change=action(store))


def _load_costs_file(file: File, classes: tuple[str, ...]) -> None:
    """Read a cost matrix from an uploaded file and put it in force. Raises InputError if it is invalid."""
    _store_costs(classes, read_costs(open_costs(file.data, file.name), classes))


def _store_costs(classes: tuple[str, ...], costs: CostMatrix | None) -> None:
    """Put a cost matrix, or None, in force, and record which classes it was given for."""
    state = current(DecisionState)
    state.classes, state.costs = classes, costs


def _show_review_controls(result: Evaluation) -> None:
    """Show the sliders for the target accuracy and the review threshold, and how many rows they automate."""

    def promise(target: float) -> None:
        state = current(DecisionState)
        state.target_accuracy, state.review_below = target or None, 0.0

    st.select_slider(
        "Automate what you can at an accuracy of",
        TARGETS,
        format_func=lambda target: short_percent(target) if target else "off",
        help=decision_text.method(result) or "Finds the confidence from which predictions are this often right.",
        **bound("target_accuracy", result.rule.target_accuracy or 0.0, promise),
    )
    review_threshold(result.rule.review_below)
    st.markdown(literal(f"{decision_text.review(result)} {decision_text.classes_below_target(result)}"))
    if result.rule.review_below and result.review.automated:
        with st.popover("Automated rows of each class"):
            frame = pd.DataFrame(listings.automated_by_class(result))
            shares = dict.fromkeys(("Precision", "Recall"), st.column_config.NumberColumn(format="%.3f"))
            height = grid_height(7, len(frame))
            st.dataframe(frame, hide_index=True, width=520, height=height, column_config=shares, placeholder="–")
