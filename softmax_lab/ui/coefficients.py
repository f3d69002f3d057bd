"""The parts of the Coefficients page that show inference."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.figures.coefficients import MOST_CLASSES, climb, estimated, forest, forest_height, plotted, positions
from softmax_lab.models.stats import (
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
from softmax_lab.tables import Kind, as_categories, labels
from softmax_lab.ui.components import chart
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


def chosen_analysis() -> partial[Statistics]:
    """`analyse` with the visitor's present choices filled in. It can be called from any thread."""
    mine, chosen = workspace(), choices()
    return partial(
        analyse,
        mine.table,
        mine.recipe.target,
        columns=None if chosen.columns == chosen.suggested else tuple(chosen.columns),
        ignore=_ignored(),
        kinds=dict(mine.recipe.kinds),
        reference=chosen.reference,
        baselines=chosen.baselines,
    )


def current_statistics() -> Statistics:
    """The result for the visitor's present choices. It outlasts changes to how the predictive model is trained."""
    source, analysis = workspace().source, chosen_analysis()

    def work(progress: Progress) -> Statistics | TooLarge:
        try:
            return analysis(progress=progress)
        except TooLarge as error:  # a job's error keeps only its message, and the page needs the offer too
            return TooLarge(str(error), error.fewer)

    key = (source.table.digest, source.recipe.target, repr(analysis.keywords))
    found = computed("statistics", key, work, "Estimating", size=source.table.nbytes, shared=source.public)
    if isinstance(found, TooLarge):
        raise TooLarge(str(found), found.fewer)
    return found


def controls() -> None:
    table, chosen = workspace().table, choices()
    picked = workspace().kept.get(_key("columns"), chosen.suggested if len(chosen.suggested) <= MOST_LISTED else [])
    st.multiselect(
        "Columns",
        list(chosen.usable),
        placeholder=f"All {len(chosen.suggested):,} that suit",
        help="Numbers enter in their own units. To treat one as a category, change its kind on the Data page.",
        wrap=True,
        **bound(_key("columns"), [name for name in picked if name in chosen.usable], _use_columns),
    )
    classes = labels(table, workspace().recipe.target).classes
    st.selectbox("Reference class", classes, None, placeholder="Automatic", **kept(_key("reference"), None))
    if categories := [name for name in chosen.columns if chosen.usable[name] == Kind.CATEGORY]:
        folded = st.expander("Baselines", key="coefficients_baselines", on_change="rerun")
        for name in categories if folded.open else ():
            levels, memory = as_categories(table[name]).levels, kept(_key(f"baseline.{name}"), None)
            folded.selectbox(literal(name), levels, None, placeholder="Automatic", **memory)


def _use_columns(columns: list[str]) -> None:
    workspace().kept[_key("columns")] = columns


def refusal(error: InputError) -> None:
    st.info(literal(error), icon=":material/info:")
    if isinstance(error, TooLarge) and error.fewer:
        st.button("Use those columns", on_click=_use_columns, args=(list(error.fewer),), type="primary")


def class_shown(result: Statistics) -> str | None:
    """The one class to plot, or None for all."""
    others = list(dict.fromkeys(c.label for c in estimated(result)))
    if len(others) == 1:
        return None
    few = len(others) <= MOST_CLASSES
    memory = kept(_key("shown"), None if few else others[0], [*others, None] if few else others)
    return st.selectbox("Class in the plot", others, None if few else 0, placeholder="All", **memory)


def odds_ratios(result: Statistics, label: str | None) -> None:
    """A sentence for the coefficient that is picked from the list or in the forest plot, and the plot."""
    shown = plotted(result, label)
    named = {_name(coefficient): coefficient for coefficient in result.coefficients}
    clearest = max(shown or result.coefficients, key=lambda c: abs(c.z or 0))
    memory = kept(_key(f"explained.{label}"), _name(clearest), named)
    picker, words = st.columns([1, 2], vertical_alignment="bottom")
    chosen = named[picker.selectbox("Put a coefficient into words", list(named), **memory)]
    words.markdown(literal(sentence(result, chosen)))
    about = "Forest plot of odds ratios with 95% intervals. The table below holds the same figures."
    if click := chart(forest(result, shown, chosen), "coefficients_forest", about, forest_height(shown), clicks=True):
        places = positions(shown)
        workspace().kept[memory["key"]] = _name(min(shown, key=lambda c: abs(places[c] - click["y"])))
        st.rerun()
    terms = len({c.term for c in shown})
    if terms < (every := len({c.term for c in estimated(result, label)})):
        st.caption(f"The {terms} terms of {every:,} with the largest |z|. The table below has them all.")


def _name(coefficient: Coefficient) -> str:
    return f"{coefficient.term.name}: {coefficient.label} against {coefficient.reference}"


def why_withheld(result: Statistics, separation: Separation) -> None:
    with st.container(border=True):
        words, picture = st.columns([3, 2])
        words.markdown("**Why figures are withheld**")
        for notice in separation.notices:
            words.markdown(literal(notice))
        if separation.instead:
            words.button("Use that model", on_click=_use_columns, args=(list(separation.instead),), type="primary")
        with picture:
            about = "The log-likelihood rises towards a limit as the separating coefficients grow without bound."
            chart(climb(result, separation), "coefficients_climb", about, 250)
            st.caption("Separation does no harm to the predictive model, whose penalty keeps its weights finite.")


def notices(result: Statistics) -> None:
    """Those that `why_withheld` does not show, and which of the visitor's settings play no part here."""
    recipe, shown = workspace().recipe, result.separation.notices if result.separation else ()
    texts = [notice for notice in result.notices if notice not in shown]
    if recipe.balanced or recipe.pool_below or recipe.drop_below or recipe.drop_duplicates:
        texts.append("Balancing, pooling or dropping classes, and dropping repeats, affect only the predictive model.")
    if recipe.group:
        texts.append(
            f"The errors treat rows as independent, so are too small if those of a “{recipe.group}” are alike."
        )
    if texts:
        st.caption("  \n".join(f":material/info: {literal(notice)}" for notice in texts))
