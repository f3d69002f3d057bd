"""Each column's importance, beside the effect of one of them."""

from dataclasses import replace

import streamlit as st

from softmax_lab.prediction import effects
from softmax_lab.prediction.scored import Scored
from softmax_lab.prediction.what_if import editable
from softmax_lab.reporting.effects import MOST_CLASSES, MOST_COLUMNS, effect_chart, importance_bars
from softmax_lab.ui.components import chart
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.predict.state import PredictState
from softmax_lab.ui.runtime import bind, computed, current
from softmax_lab.ui.text import literal
from softmax_lab.wording import counted, quoted


def column_effects(scored: Scored) -> tuple[str, str]:
    """Show each column's importance and one column's effect. Returns the finding, in two sentences."""
    model, rows = scored.model, scored.rows
    key, encoders = scored.parsed, editable(model)
    importance = computed("importance", key, lambda _: effects.importance(model, rows), "Weighing the columns")
    renamed = {name: scored.matched.names.get(name, name) for name in importance.names}
    columns, top = [name for name in importance.names if name in encoders], importance.names[0]
    headline = f"{quoted(renamed[top]) if top in encoders else top.capitalize()} matters most."

    left, right = st.columns([1, 1.35], gap="large")
    with left:
        st.markdown("**Each column's contribution to the predictions**")
        bars = importance_bars(replace(importance, names=list(renamed.values())))
        height = 110 + 27 * max(min(len(renamed), MOST_COLUMNS), 5)
        click = chart(bars, "predict_importance", "The columns by importance", height, clicks=True)
        cut = f"The top {MOST_COLUMNS} of {len(renamed):,}. " if len(renamed) > MOST_COLUMNS else ""
        st.caption(literal(f"{cut}Measured on {counted(importance.rows, 'row')} of {quoted(scored.table.name)}."))
    if click and (clicked := importance.names[int(click["y"])]) in encoders:
        current(PredictState).column = clicked
    with right:
        if not columns:
            st.markdown("A single pixel means little, so a picture's contributions are summed over nine regions.")
            next_step("coefficients", "See the weights as pictures")
            return headline, ""
        tied = bind(PredictState, "column", default=columns[0], among=columns, key="predict_column")
        column = st.selectbox("The effect of", columns, format_func=renamed.__getitem__, **tied)
        effect = computed(
            "effect", (key, column), lambda _: effects.partial_dependence(model, rows, column), "Trying values"
        )
        effect = replace(effect, column=renamed[column])
        height = 420 if effect.points else min(420, 150 + 50 * len(effect.labels))
        chart(effect_chart(effect), "predict_effect", f"{effect.column} {effect.finding}", height)
        drawn = f" The {MOST_CLASSES} classes that move most are drawn: click the legend for others."
        st.caption(
            f"The mean over {counted(effect.rows, 'row')}, with this column changed and the others as they are. "
            "It shows what the model does, which need not be what causes what."
            + (drawn if len(effect.classes) > MOST_CLASSES else "")
        )
    return headline, f"{'It' if column == top else quoted(effect.column)} {effect.finding}."
