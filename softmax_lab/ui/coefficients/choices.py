"""From the visitor's choices to a dataset, a spec and their statistics. Choices that no longer apply are ignored."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

from softmax_lab.errors import InputError
from softmax_lab.inference import InferenceSpec, Statistics, analyse, default_columns, usable_columns
from softmax_lab.progress import Progress
from softmax_lab.schema import Kind
from softmax_lab.training.dataset import Dataset
from softmax_lab.ui.coefficients.state import CoefficientsState
from softmax_lab.ui.runtime import computed, current, tab

T = TypeVar("T")


def current_dataset() -> Dataset:
    """Return the tab's dataset, the same one that training uses. Raises InputError if no target is chosen."""
    table, data = tab().table, tab().spec.data
    if not data.target:
        raise InputError("Choose the column to predict on the Data page first.")
    return computed_for_data("dataset", None, lambda _: Dataset.of(table, data), "Gathering rows")


def design_spec() -> InferenceSpec:
    """Return a spec that holds only the choices under Study design."""
    state, data = current(CoefficientsState), tab().spec.data
    cluster = data.group if state.cluster is None else state.cluster
    cluster, strata = (name if name in tab().table.names else None for name in (cluster, state.strata))
    firth = state.firth and not (cluster or strata or state.robust or data.weights)
    return InferenceSpec(robust=state.robust, cluster=cluster or "", strata=strata, firth=firth)


def model_columns(dataset: Dataset) -> dict[str, Kind]:
    """Return the columns in the model with their kinds: those in the Columns box, or else the suggested ones."""
    usable = usable_columns(dataset, design_spec())
    chosen = [name for name in current(CoefficientsState).columns or () if name in usable]
    return {name: usable[name] for name in chosen or default_columns(dataset, design_spec())}


def current_spec(dataset: Dataset) -> InferenceSpec:
    """Return the spec for all the visitor's present choices."""
    state, design, columns = current(CoefficientsState), design_spec(), model_columns(dataset)
    is_suggested = list(columns) == default_columns(dataset, design)
    return replace(
        design,
        columns=None if is_suggested else tuple(columns),
        chosen_by_labels=state.chosen_by_labels and not is_suggested,
        reference=state.reference if state.reference in dataset.classes else None,
        baselines=tuple(
            (name, level)
            for name, level in state.baselines.items()
            if level and columns.get(name) is Kind.CATEGORY and level in dataset.rows.categories(name).levels
        ),
        interactions=tuple(pair for pair in state.interactions if columns.keys() >= set(pair)),
        curves=tuple(name for name in state.curves if columns.get(name) in (Kind.NUMBER, Kind.DATE)),
    )


def current_statistics() -> Statistics:
    """Return the result for the visitor's present choices."""
    dataset = current_dataset()
    spec = current_spec(dataset)
    return computed_for_data("statistics", spec, lambda progress: analyse(dataset, spec, progress), "Estimating")


def computed_for_data(slot: str, inputs: Hashable, work: Callable[[Progress], T], label: str) -> T:
    """As `computed`, for work that depends on the tab's rows and on `inputs`, but not on how the model is trained."""
    source = tab().source
    key = (source.table.digest, source.spec.data, inputs)
    return computed(slot, key, work, label, size=source.table.nbytes, shared=source.public)
