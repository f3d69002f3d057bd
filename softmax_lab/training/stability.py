"""How a lasso came by a model's columns, and how surely: its path, and its choices on resampled rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_lab.progress import Progress, unwatched
from softmax_lab.training.design import design
from softmax_lab.training.lasso import ColumnGroups, Norms, is_deep_enough
from softmax_lab.training.run import Run
from softmax_lab.training.validation import search_sample

RESAMPLES = 40


@dataclass(frozen=True, eq=False)
class CoefficientPaths:
    """The size of each column's weights as the lasso's penalty falls."""

    names: tuple[str, ...]  # of the columns that enter, in their order of entry
    chosen: tuple[bool, ...]  # which of them the model reads
    l1s: NDArray[np.float64]  # (penalties,)
    norms: NDArray[np.float64]  # (penalties, columns)


@dataclass(frozen=True)
class SelectionFrequencies:
    """The share of resamples in which each column was chosen."""

    chosen: dict[str, float]  # the model's own columns, the steadiest first
    others: dict[str, float]  # columns that it lacks, but that some resample chose; likewise
    resamples: int


def coefficient_paths(run: Run, progress: Progress = unwatched) -> CoefficientPaths:
    """Follow the lasso on the run's rows until the model's columns have entered, and a good many more."""
    dataset = search_sample(run.dataset, run.spec.split.seed)
    encoder, X = design(dataset.fresh(), run.choice.features.additive)
    groups, count = ColumnGroups.of(encoder, X), _column_count(run)
    l1s, path = groups.penalties(X, dataset), list[Norms]()
    for fit in groups.path(X, dataset, l1s, lambda _: progress(len(path) / len(l1s), "Following the lasso's path")):
        path.append(groups.norms(fit))
        if is_deep_enough(path[-1], count):
            break
    norms = np.vstack([np.zeros(len(groups.names)), *path])
    entered = np.flatnonzero(norms.any(axis=0))
    entry = (norms[:, entered] > 0).argmax(axis=0)
    order = entered[np.lexsort((-norms[entry, entered], entry))]
    names = tuple(groups.names[column] for column in order)
    read = set(run.model.encoder.columns) if run.choice.selects_columns else set()
    first = l1s[0] ** 2 / l1s[1]  # the penalty before the path's own first, at which no column is in
    return CoefficientPaths(
        names, tuple(name in read for name in names), np.append(first, l1s)[: len(norms)], norms[:, order]
    )


def selection_frequencies(run: Run, progress: Progress = unwatched) -> SelectionFrequencies:
    """Choose as many columns as the model has on each of several bootstrap samples of the run's rows or groups."""
    dataset = search_sample(run.dataset, run.spec.split.seed)
    encoder, X = design(dataset.fresh(), run.choice.features.additive)
    groups, count, rng = ColumnGroups.of(encoder, X), _column_count(run), np.random.default_rng(run.spec.split.seed)
    units, unit_of_row = np.unique(dataset.groups, return_inverse=True)
    times = np.zeros(len(groups.names))
    for number in range(RESAMPLES):

        def on_step(_step: int, share: float = number / RESAMPLES) -> None:
            progress(share, "Choosing columns again on resampled rows")

        draws = np.bincount(rng.integers(len(units), size=len(units)), minlength=len(units))
        rows = np.repeat(np.arange(len(dataset)), draws[unit_of_row])
        times[groups.choose(X[rows], dataset.take(rows), count, on_step)] += 1
    shares = {groups.names[column]: float(times[column] / RESAMPLES) for column in np.argsort(-times, kind="stable")}
    read = set(run.model.encoder.columns)
    chosen = {name: share for name, share in shares.items() if name in read}
    return SelectionFrequencies(chosen, {n: s for n, s in shares.items() if s and n not in read}, RESAMPLES)


def _column_count(run: Run) -> int:
    """The model's number of columns, or the best number that the lasso tried if the model kept them all."""
    tried = [curve.columns for curve in run.choice.curves if curve.columns]
    return len(run.model.encoder.columns) if run.choice.selects_columns or not tried else tried[-1]
