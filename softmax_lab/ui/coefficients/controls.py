"""The page's controls: the columns and the reference class, and the folded sections Terms and Study design."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations

import streamlit as st

from softmax_lab.inference import usable_columns
from softmax_lab.inference.levels import natural_order
from softmax_lab.schema import Kind
from softmax_lab.schema.survey import SurveyRole
from softmax_lab.training.dataset import Dataset
from softmax_lab.ui.coefficients.choices import current_spec, design_spec, model_columns
from softmax_lab.ui.coefficients.state import PROBABILITIES, CoefficientsState
from softmax_lab.ui.runtime import bind, bound, current, tab
from softmax_lab.ui.text import literal

MOST_LISTED = 24  # suggested columns that start in the box; more are summed up in words
MOST_PAIRED = 60  # columns whose pairs are offered as interactions


def model_controls(dataset: Dataset) -> None:
    """Show the Columns box, the reference class and the Terms section."""
    columns, spec = model_columns(dataset), current_spec(dataset)
    if (picked := current(CoefficientsState).columns) is None:
        picked = list(columns) if len(columns) <= MOST_LISTED else []
    listed = [name for name in picked if name in columns]
    st.multiselect(
        "Columns",
        list(usable_columns(dataset, spec)),
        placeholder=f"All {len(columns):,} that suit",
        help="Numbers enter in their own units. To treat one as a category, change its kind on the Data page.",
        wrap=True,
        **bound("coefficients_columns", listed, use_columns),
    )
    reference = bind(CoefficientsState, "reference", among=dataset.classes)
    st.selectbox("Reference class", dataset.classes, None, placeholder="Automatic", **reference)
    section = st.expander("Terms", key="coefficients_terms", on_change="rerun")
    if section.open:
        with section:
            _show_term_menus(dataset, columns)


def study_design_controls(dataset: Dataset | None) -> None:
    """Show the Study design section. It needs no dataset, since a choice made here may be why there is none."""
    section = st.expander("Study design", key="coefficients_design", on_change="rerun")
    if not section.open:
        return
    state, data, spec = current(CoefficientsState), tab().spec.data, design_spec()
    counter = dataset.frequency_column if dataset else data.frequency
    with section:
        _show_column_menu(
            "Sampling weights", data.weights, lambda name: tab().adjust(weights=name),
            "The inverse of each row's chance of being sampled. The predictive model is trained with them too.",
        )  # fmt: skip
        _show_column_menu(
            "Clusters", spec.cluster, lambda name: setattr(state, "cluster", name or ""),
            "Rows that share a value here may be alike: a school, a patient, or a survey's primary sampling unit.",
        )  # fmt: skip
        _show_column_menu("Strata", spec.strata, partial(setattr, state, "strata"), "The strata of a survey's sample.")
        _show_column_menu(
            "Frequency weights", counter, lambda name: tab().adjust(frequency=name or ""),
            "In a table of counts, how many cases each row stands for. The predictive model counts them too.",
        )  # fmt: skip
        # Weights, clusters and strata already bring sandwich errors, and Firth's likelihood needs independent rows.
        if not (data.weights or spec.cluster or spec.strata):
            st.toggle("Robust standard errors", disabled=spec.firth, **bind(CoefficientsState, "robust"))
            st.toggle(
                "Firth's estimates",
                disabled=state.robust,
                help="Bias-reduced estimates with profile intervals, for small samples and separated classes.",
                **bound("firth", spec.firth, partial(setattr, state, "firth")),
            )


def use_columns(columns: Sequence[str], by_labels: bool = False) -> None:
    """Set the model's columns. `by_labels` says that they were selected using the labels.

    That flag stays set for as long as the new columns overlap the earlier ones.
    """
    state = current(CoefficientsState)
    state.chosen_by_labels = by_labels or (state.chosen_by_labels and bool(set(columns) & set(state.columns or ())))
    state.columns = tuple(columns)


def use_firth(reference: str) -> None:
    """Switch to Firth's estimates, against the class that the visitor is looking at."""
    state = current(CoefficientsState)
    state.firth, state.reference = True, reference


def use_survey_design(columns: Mapping[SurveyRole, str]) -> None:
    """Give these columns their roles in the study design."""
    state = current(CoefficientsState)
    state.cluster, state.strata = columns.get("cluster", state.cluster), columns.get("strata", state.strata)
    if "weights" in columns:
        tab().adjust(weights=columns["weights"])


def _show_term_menus(dataset: Dataset, columns: Mapping[str, Kind]) -> None:
    """Show the menus of interactions, curves and baselines."""
    state, spec = current(CoefficientsState), current_spec(dataset)
    chosen = {frozenset(pair) for pair in spec.interactions}
    others = [pair for pair in combinations(list(columns)[:MOST_PAIRED], 2) if frozenset(pair) not in chosen]
    st.multiselect(
        "Interactions",
        [*spec.interactions, *others],
        format_func=" × ".join,
        placeholder="None",
        help="Let one column's effect depend on another.",
        wrap=True,
        **bound("coefficients_interactions", list(spec.interactions), partial(_use_interactions, columns)),
    )
    if numbers := [name for name, kind in columns.items() if kind is not Kind.CATEGORY]:
        st.multiselect(
            "Curves",
            numbers,
            placeholder="None",
            help="Let a number's effect bend, as a natural cubic spline with four knots.",
            wrap=True,
            **bound("coefficients_curves", list(spec.curves), _use_curves),
        )
    for name, kind in columns.items():
        if kind is Kind.CATEGORY and not dataset.rows.formats[name].separator:
            levels = dataset.rows.categories(name).levels
            tied = bound(f"baseline.{name}", dict(spec.baselines).get(name), partial(state.baselines.__setitem__, name))
            options = [levels[index] for index in natural_order(levels)]
            st.selectbox(f"Baseline of {literal(name)}", options, None, placeholder="Automatic", **tied)


def _use_interactions(columns: Mapping[str, Kind], pairs: Sequence[tuple[str, str]]) -> None:
    """Store the interactions, and turn the picture to the adjusted probabilities of a newly added one."""
    state = current(CoefficientsState)
    for pair in set(pairs) - set(state.interactions):
        state.along, state.split_by = sorted(pair, key=lambda name: columns[name] is Kind.CATEGORY)
        state.picture = PROBABILITIES
    state.interactions = tuple(pairs)


def _use_curves(names: Sequence[str]) -> None:
    """Store the curves, and turn the picture to the adjusted probabilities of a newly added one."""
    state = current(CoefficientsState)
    for name in set(names) - set(state.curves):
        state.picture, state.along, state.split_by = PROBABILITIES, name, None
    state.curves = tuple(names)


def _show_column_menu(label: str, value: str | None, store: Callable[[str | None], object], meaning: str) -> None:
    """A menu of the table's columns for one role in the design."""
    names = [name for name in tab().table.names if name != tab().spec.target]
    tied = bound(f"design.{label}", value if value in names else None, store)
    st.selectbox(label, names, None, placeholder="None", help=meaning, **tied)
