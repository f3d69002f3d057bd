"""The columns, reference class and baselines that the visitor chooses, and the statistics that follow."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.inference import Statistics, TooLarge, analyse, default_columns, usable_columns
from softmax_lab.progress import Progress
from softmax_lab.schema import Kind, as_categories, labels
from softmax_lab.ui.coefficients.state import CoefficientsState
from softmax_lab.ui.runtime import (
    action,
    bind,
    bound,
    computed,
    current,
    tab,
)
from softmax_lab.ui.text import literal

MOST_LISTED = 24  # suggested columns that start in the box; more are summed up in words


@dataclass(frozen=True)
class Choices:
    """What the visitor has chosen for the present table and target."""

    usable: dict[str, Kind]
    suggested: list[str]
    columns: list[str]
    reference: str | None
    baselines: dict[str, str]


def table_key(name: str) -> str:
    """Return a widget key that is this table's and target's own, since another's options would differ."""
    return f"coefficients.{tab().table.digest[:12]}.{tab().spec.target}.{name}"


def choices() -> Choices:
    mine = tab()
    table, spec, kinds = mine.table, mine.spec, dict(mine.spec.data.kinds)
    if not spec.target:
        raise InputError("Choose the column to predict on the Data page first.")
    state, usable = current(CoefficientsState), usable_columns(table, spec.target, kinds)
    usable = {name: kind for name, kind in usable.items() if name not in spec.data.ignore}
    suggested = [name for name in default_columns(table, spec.target, kinds) if name not in _ignored()]
    columns = [name for name in state.columns or () if name in usable] or suggested
    levels = {name: state.baselines.get(name) for name in columns if usable[name] == Kind.CATEGORY}
    baselines = {name: level for name, level in levels.items() if level in as_categories(table[name]).levels}
    reference = state.reference if state.reference in labels(table, spec.target).classes else None
    return Choices(usable, suggested, columns, reference, {name: level for name, level in baselines.items() if level})


def _ignored() -> tuple[str, ...]:
    spec = tab().spec
    return (*spec.data.ignore, spec.data.group) if spec.data.group else spec.data.ignore


def current_statistics() -> Statistics:
    """The result for the visitor's present choices. One fit serves every reference class."""
    source, chosen = tab().source, choices()
    table, target = source.table, source.spec.target
    options: dict[str, Any] = {
        "columns": None if chosen.columns == chosen.suggested else chosen.columns,
        "ignore": _ignored(),
        "kinds": dict(source.spec.data.kinds),
        "baselines": chosen.baselines,
    }

    def work(progress: Progress) -> Statistics:
        return analyse(table, target, **options, progress=progress)

    key = (table.digest, target, repr(options))
    found = computed("statistics", key, work, "Estimating", size=table.nbytes, shared=source.public)
    return found.against(chosen.reference)


def controls() -> None:
    table, chosen = tab().table, choices()
    picked = current(CoefficientsState).columns
    if picked is None:
        picked = chosen.suggested if len(chosen.suggested) <= MOST_LISTED else []
    st.multiselect(
        "Columns",
        list(chosen.usable),
        placeholder=f"All {len(chosen.suggested):,} that suit",
        help="Numbers enter in their own units. To treat one as a category, change its kind on the Data page.",
        wrap=True,
        **bound(table_key("columns"), [name for name in picked if name in chosen.usable], use_columns),
    )
    classes = labels(table, tab().spec.target).classes
    st.selectbox(
        "Reference class",
        classes,
        None,
        placeholder="Automatic",
        **bind(CoefficientsState, "reference", among=classes, key=table_key("reference")),
    )
    if categories := [name for name in chosen.columns if chosen.usable[name] == Kind.CATEGORY]:
        folded = st.expander("Baselines", key="coefficients_baselines", on_change="rerun")
        for name in categories if folded.open else ():
            levels = as_categories(table[name]).levels
            memory = bound(table_key(f"baseline.{name}"), chosen.baselines.get(name), partial(_use_baseline, name))
            folded.selectbox(literal(name), levels, None, placeholder="Automatic", **memory)


def use_columns(columns: list[str]) -> None:
    current(CoefficientsState).columns = columns


def _use_baseline(column: str, level: str | None) -> None:
    current(CoefficientsState).baselines[column] = level


def refusal(error: InputError) -> None:
    st.info(literal(error), icon=":material/info:")
    if isinstance(error, TooLarge) and error.fewer:
        st.button("Use those columns", on_click=action(use_columns, list(error.fewer)), type="primary")
