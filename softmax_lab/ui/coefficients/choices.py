"""The columns, reference class and baselines that the visitor chooses, and the statistics that follow."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.inference import Statistics, TooLarge, analyse, default_columns, usable_columns
from softmax_lab.progress import Progress
from softmax_lab.schema import Kind, as_categories, labels
from softmax_lab.ui.controls import bound, kept
from softmax_lab.ui.results import computed
from softmax_lab.ui.text import literal
from softmax_lab.ui.workspace import workspace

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
    return f"coefficients.{workspace().table.digest[:12]}.{workspace().spec.target}.{name}"


def choices() -> Choices:
    mine = workspace()
    table, spec, kinds = mine.table, mine.spec, dict(mine.spec.data.kinds)
    if not spec.target:
        raise InputError("Choose the column to predict on the Data page first.")
    usable = usable_columns(table, spec.target, kinds)
    suggested = [name for name in default_columns(table, spec.target, kinds) if name not in _ignored()]
    columns = [name for name in mine.kept.get(table_key("columns"), ()) if name in usable] or suggested
    levels = {name: mine.kept.get(table_key(f"baseline.{name}")) for name in columns if usable[name] == Kind.CATEGORY}
    baselines = {name: level for name, level in levels.items() if level is not None}
    return Choices(usable, suggested, columns, mine.kept.get(table_key("reference")), baselines)


def _ignored() -> tuple[str, ...]:
    spec = workspace().spec
    return (*spec.data.ignore, spec.data.group) if spec.data.group else spec.data.ignore


def current_statistics() -> Statistics:
    """The result for the visitor's present choices. One fit serves every reference class."""
    source, chosen = workspace().source, choices()
    table, target = source.table, source.spec.target
    options: dict[str, Any] = {
        "columns": None if chosen.columns == chosen.suggested else chosen.columns,
        "ignore": _ignored(),
        "kinds": dict(source.spec.data.kinds),
        "baselines": chosen.baselines,
    }

    def work(progress: Progress) -> Statistics | TooLarge:
        try:
            return analyse(table, target, **options, progress=progress)
        except TooLarge as error:  # a job's error keeps only its message, and the page needs the offer too
            return TooLarge(str(error), error.fewer)

    key = (table.digest, target, repr(options))
    found = computed("statistics", key, work, "Estimating", size=table.nbytes, shared=source.public)
    if isinstance(found, TooLarge):
        raise TooLarge(str(found), found.fewer)
    return found.against(chosen.reference)


def controls() -> None:
    table, chosen = workspace().table, choices()
    picked = workspace().kept.get(
        table_key("columns"), chosen.suggested if len(chosen.suggested) <= MOST_LISTED else []
    )
    st.multiselect(
        "Columns",
        list(chosen.usable),
        placeholder=f"All {len(chosen.suggested):,} that suit",
        help="Numbers enter in their own units. To treat one as a category, change its kind on the Data page.",
        wrap=True,
        **bound(table_key("columns"), [name for name in picked if name in chosen.usable], use_columns),
    )
    classes = labels(table, workspace().spec.target).classes
    st.selectbox("Reference class", classes, None, placeholder="Automatic", **kept(table_key("reference"), None))
    if categories := [name for name in chosen.columns if chosen.usable[name] == Kind.CATEGORY]:
        folded = st.expander("Baselines", key="coefficients_baselines", on_change="rerun")
        for name in categories if folded.open else ():
            levels, memory = as_categories(table[name]).levels, kept(table_key(f"baseline.{name}"), None)
            folded.selectbox(literal(name), levels, None, placeholder="Automatic", **memory)


def use_columns(columns: list[str]) -> None:
    workspace().kept[table_key("columns")] = columns


def refusal(error: InputError) -> None:
    st.info(literal(error), icon=":material/info:")
    if isinstance(error, TooLarge) and error.fewer:
        st.button("Use those columns", on_click=use_columns, args=(list(error.fewer),), type="primary")
