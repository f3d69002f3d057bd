"""The parts of the Coefficients page that show inference."""

from dataclasses import dataclass

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.figures.coefficients import MOST_CLASSES, climb, forest, plotted, positions
from softmax_lab.models.stats import (
    TEXT_HEADINGS,
    Coefficient,
    Separation,
    Statistics,
    TooLarge,
    analyse,
    default_columns,
    sentence,
    usable_columns,
)
from softmax_lab.models.task import Progress
from softmax_lab.tables import Kind, Table, as_categories, labels, write
from softmax_lab.ui.components import chart
from softmax_lab.ui.controls import bound, kept
from softmax_lab.ui.results import computed
from softmax_lab.ui.text import literal
from softmax_lab.ui.workspace import workspace

MOST_LISTED = 40  # columns shown as chosen; more are summed up in words


@dataclass(frozen=True)
class Choices:
    """What the visitor has chosen for the present table and target."""

    usable: dict[str, Kind]
    suggested: list[str]
    columns: list[str]
    reference: str | None
    baselines: dict[str, str]


def _key(name: str) -> str:
    return f"coefficients.{workspace().table.digest[:12]}.{workspace().recipe.target}.{name}"


def choices() -> Choices:
    mine = workspace()
    table, recipe, kinds = mine.table, mine.recipe, dict(mine.recipe.kinds)
    if not recipe.target:
        raise InputError("Choose the column to predict on the Data page first.")
    usable = usable_columns(table, recipe.target, kinds)
    suggested = [name for name in default_columns(table, recipe.target, kinds) if name not in _ignored()]
    columns = [name for name in mine.kept.get(_key("columns"), ()) if name in usable] or suggested
    levels = {name: mine.kept.get(_key(f"baseline.{name}")) for name in columns if usable[name] == Kind.CATEGORY}
    baselines = {name: level for name, level in levels.items() if level is not None}
    return Choices(usable, suggested, columns, mine.kept.get(_key("reference")), baselines)


def _ignored() -> tuple[str, ...]:
    recipe = workspace().recipe
    return (*recipe.ignore, recipe.group) if recipe.group else recipe.ignore


def current_statistics() -> Statistics:
    """The result for the visitor's present choices. It outlasts changes to how the predictive model is trained."""
    source, chosen, ignored = workspace().source, choices(), _ignored()
    table, target, kinds = source.table, source.recipe.target, source.recipe.kinds
    columns = None if chosen.columns == chosen.suggested else tuple(chosen.columns)

    def work(progress: Progress) -> Statistics | TooLarge:
        try:
            return analyse(
                table,
                target,
                columns,
                ignore=ignored,
                kinds=dict(kinds),
                reference=chosen.reference,
                baselines=chosen.baselines,
                progress=progress,
            )
        except TooLarge as error:  # a job's error keeps only its message, and the page needs the offer too
            return TooLarge(str(error), error.fewer)

    key = (table.digest, target, kinds, ignored, columns, chosen.reference, tuple(chosen.baselines.items()))
    found = computed("statistics", key, work, "Estimating", size=table.nbytes, shared=source.public)
    if isinstance(found, TooLarge):
        raise TooLarge(str(found), found.fewer)
    return found


def controls() -> None:
    table, chosen = workspace().table, choices()
    crowded = chosen.columns == chosen.suggested and len(chosen.columns) > MOST_LISTED
    st.multiselect(
        "Columns",
        list(chosen.usable),
        placeholder=f"All {len(chosen.suggested):,} that suit",
        help="Numbers enter in their own units. To treat one as a category, change its kind on the Data page.",
        **bound(_key("columns"), [] if crowded else chosen.columns, _use_columns),
    )
    classes = labels(table, workspace().recipe.target).classes
    st.selectbox("Reference class", classes, None, placeholder="Automatic", **kept(_key("reference"), None))
    if categories := [name for name in chosen.columns if chosen.usable[name] == Kind.CATEGORY]:
        folded = st.expander("Baselines", key="coefficients_baselines", on_change="rerun")
        for name in categories if folded.open else ():
            levels, memory = as_categories(table[name]).levels, kept(_key(f"baseline.{name}"), None)
            folded.selectbox(literal(name), levels, None, placeholder="The commonest", **memory)


def _use_columns(columns: list[str]) -> None:
    workspace().kept[_key("columns")] = columns


def refusal(error: InputError) -> None:
    st.info(literal(error), icon=":material/info:")
    if isinstance(error, TooLarge) and error.fewer:
        st.button("Use those columns", on_click=_use_columns, args=(list(error.fewer),), type="primary")


def class_shown(result: Statistics) -> str | None:
    """The one class to plot, or None for all."""
    others = [name for name in result.classes if name != result.reference]
    if len(others) == 1:
        return None
    few = len(others) <= MOST_CLASSES
    memory = kept(_key("shown"), None if few else others[0], [*others, None] if few else others)
    return st.selectbox("Class in the plot", others, None if few else 0, placeholder="All", **memory)


def odds_ratios(result: Statistics, label: str | None) -> None:
    """The forest plot, and a sentence for the coefficient that is picked in it or from the list."""
    shown = plotted(result, label)
    named = {_name(coefficient): coefficient for coefficient in result.coefficients}
    memory = kept(_key("explained"), _name(max(shown, key=lambda c: abs(c.z or 0))), named)
    chosen, places = named[st.session_state[memory["key"]]], positions(shown)
    terms, every = len({c.term for c in shown}), len({c.term for c in result.coefficients}) - 1
    height = min(max(110 + 18 * max(len(shown), 2 * terms), 230), 430)
    about = "Forest plot of odds ratios with 95% intervals. The table below holds the same figures."
    if click := chart(forest(result, shown, chosen), "coefficients_forest", about, height, clicks=True):
        workspace().kept[memory["key"]] = _name(min(shown, key=lambda c: abs(places[c] - click["y"])))
        st.rerun()
    if terms < every:
        st.caption(f"The {terms} terms of {every:,} with the largest |z|. The table below has them all.")
    picker, words = st.columns([2, 3], vertical_alignment="center")
    picker.selectbox("Put a coefficient into words", list(named), **memory)
    words.markdown(literal(sentence(result, chosen)))


def _name(coefficient: Coefficient) -> str:
    return f"{coefficient.term.name}: {coefficient.label} against {coefficient.reference}"


def why_withheld(separation: Separation, limit: float) -> None:
    with st.container(border=True):
        words, picture = st.columns([3, 2])
        words.markdown("**Why figures are withheld**")
        for notice in separation.notices:
            words.markdown(literal(notice))
        words.caption("Fewer columns or merged levels may end the separation. The predictive model is not harmed.")
        with picture:
            about = "The log-likelihood rises towards a limit as the separating coefficients grow without bound."
            chart(climb(separation, limit), "coefficients_climb", about, 250)


def tables(result: Statistics) -> None:
    parts = {
        "Coefficients": (result.table, "Log odds of each class against the reference, per unit of each term."),
        "Likelihood-ratio tests": (
            result.tests_table,
            "The first row compares the model with one of intercepts alone. Each other row drops one column.",
        ),
        "Marginal effects": (
            result.effects_table,
            "The average change in each class's probability: per unit of a number, or from a baseline to a level.",
        ),
    }
    for tab, (name, (table, meaning)) in zip(st.tabs(list(parts)), parts.items(), strict=True):
        rounded = table(rounded=True)
        figures = [heading for heading in rounded.names if heading not in TEXT_HEADINGS]
        align = dict.fromkeys(figures, st.column_config.TextColumn(alignment="right"))
        tab.dataframe(rounded.to_frame(), hide_index=True, column_config=align)
        with tab.container(horizontal=True, vertical_alignment="center"):
            st.caption(meaning)
            download(table(), f"Download {name.lower()}")


def download(table: Table, label: str) -> None:
    name = f"{table.name.replace(' ', '-')}.csv"
    st.download_button(
        label, lambda: write(table, "csv"), name, "text/csv", on_click="ignore", icon=":material/download:"
    )
