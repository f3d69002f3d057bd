"""How the rows were sampled, and the sandwich covariance that follows. The conventions are Stata's.

    covariance = B M B,  with B the inverse information and
    M = Σ_strata n / (n − 1) Σ_units (t − t̄)(t − t̄)ᵀ

Here t is the sum of the weighted scores in a sampling unit, n counts a stratum's units, and t̄ is their mean. Without
clusters each case is a unit, and without strata there is one stratum.
"""

from dataclasses import dataclass

import numpy as np

from softmax_core import blocks
from softmax_core.inference import Optimum
from softmax_lab.errors import InputError
from softmax_lab.inference.complete_rows import cases_left_out
from softmax_lab.schema import BLANK
from softmax_lab.training.dataset import Dataset
from softmax_lab.wording import counted, quoted, some

FEW_CLUSTERS = 20  # below this, clustered errors tend to be too small
FEW_DEGREES = 8  # the same for a stratified design, which can have many clusters and few degrees of freedom


@dataclass(frozen=True, eq=False)
class SamplingUnits:
    """The independent units whose scores the sandwich adds up."""

    clusters: np.ndarray | None  # (rows,) each row's unit, from 0; None if each case is a unit
    strata: np.ndarray  # the stratum of each cluster, or of each row if there are no clusters
    sizes: np.ndarray  # (strata,) the units in each stratum, with a survey's units that have no row in the fit

    @property
    def count(self) -> int:
        """The number of units in the design."""
        return round(self.sizes.sum())


@dataclass(frozen=True, eq=False)
class StudyDesign:
    """The design's columns, and what they say about each row of the fit."""

    frequency_column: str | None = None
    weight_column: str | None = None
    cluster_column: str | None = None
    strata_column: str | None = None
    frequencies: np.ndarray | None = None  # (rows,) how many cases each row stands for
    weights: np.ndarray | None = None  # (rows,) frequencies × sampling weights, scaled to add up to the cases
    units: SamplingUnits | None = None  # None if the errors come from the model's own information

    @property
    def is_independent(self) -> bool:
        """Whether the likelihood is taken as true, so that likelihood-ratio tests and AIC are valid."""
        return self.units is None

    @property
    def df(self) -> int | None:
        """The degrees of freedom of t and F: sampling units minus strata. None where z and χ² apply."""
        if self.units is None or not (self.weight_column or self.cluster_column or self.strata_column):
            return None
        return self.units.count - len(self.units.sizes)

    @property
    def notices(self) -> list[str]:
        """A warning if there are too few clusters for the errors to be trusted."""
        if self.units is None or self.df is None or not self.cluster_column:
            return []
        if self.units.count >= FEW_CLUSTERS and self.df >= FEW_DEGREES:
            return []
        return [
            f"Very few clusters: {quoted(self.cluster_column)} makes only {self.units.count:,}, which leave "
            f"{counted(self.df, 'degree')} of freedom. Standard errors from so few are unstable, and often too small."
        ]


def study_design(
    dataset: Dataset, used: np.ndarray, cluster: str | None, strata: str | None, robust: bool
) -> StudyDesign:
    """Return the design of the dataset's rows at the positions `used`. Raises InputError if it gives no variance."""
    frequencies = None if dataset.frequencies is None else dataset.frequencies[used]
    cases, weights = np.ones(len(used)) if frequencies is None else frequencies, frequencies
    if dataset.sampling_weights is not None:
        weights = cases * dataset.sampling_weights[used]
        weights *= cases.sum() / weights.sum()
    units = None
    if robust or cluster or strata or dataset.spec.weights:
        units = _sampling_units(dataset, used, cases, cluster, strata)
    return StudyDesign(dataset.frequency_column, dataset.spec.weights, cluster, strata, frequencies, weights, units)


def _sampling_units(
    dataset: Dataset, used: np.ndarray, cases: np.ndarray, cluster: str | None, strata: str | None
) -> SamplingUnits:
    """The clusters and strata of the rows `used`. A survey's rows outside the fit count too, with scores of zero."""
    index = dataset.rows.index[used]
    if strata or dataset.spec.weights:
        others = cases_left_out(dataset, used) * dataset.table.trusted
        index, cases = np.concatenate([index, np.flatnonzero(others)]), np.concatenate([cases, others[others > 0]])
    rows, fitted = dataset.rows.whole_table().take(index), slice(len(used))
    stratum_of = rows.categories(strata) if strata else None
    stratum_codes = np.zeros(len(index), np.intp) if stratum_of is None else stratum_of.codes
    cluster_codes = rows.categories(cluster).codes if cluster else np.zeros(len(index), np.intp)

    # A stratum with no row in the fit adds nothing, not even to the degrees of freedom.
    is_present = np.bincount(stratum_codes[fitted], minlength=stratum_codes.max() + 1) > 0
    present, counts = np.flatnonzero(is_present), (stratum_codes != BLANK) & (cluster_codes != BLANK)
    counts &= is_present[stratum_codes]
    stratum = (np.cumsum(is_present) - 1)[stratum_codes[counts]]
    cluster_codes, cases = cluster_codes[counts], cases[counts]
    if cluster:  # surveys number their units afresh in each stratum
        width = int(cluster_codes.max()) + 1
        keys, unit = np.unique(stratum * width + cluster_codes, return_inverse=True)
        units = SamplingUnits(unit[fitted], keys // width, np.bincount(keys // width))
    else:
        units = SamplingUnits(None, stratum[fitted], np.bincount(stratum, cases))

    if strata and stratum_of is not None and len(lonely := present[units.sizes < 2]):
        raise InputError(
            f"In {quoted(strata)}, {'a stratum has' if len(lonely) == 1 else f'{len(lonely):,} strata have'} only one "
            f"sampling unit, which gives no variance: {some(stratum_of.levels[code] for code in lonely)}. "
            "Merge each such stratum with a similar one."
        )
    if cluster and units.count < 3:
        hint = "" if strata else " If a survey numbers its units within strata, name the strata too."
        raise InputError(
            f"{quoted(cluster)} makes only {counted(units.count, 'cluster')}, too few to estimate errors from.{hint}"
        )
    return units


def sandwich_root(optimum: Optimum, study: StudyDesign) -> np.ndarray:
    """Return a root (k, n+1, r) of the design-based covariance of `optimum.theta`."""
    assert study.units is not None
    objective, units = optimum.objective, study.units
    m, (k, d) = len(objective.y), optimum.theta.shape
    # The scores of the first class are minus the sum of the others', so only contrasts with it need adding up.
    residuals = -objective.probabilities(optimum.theta)[1:]
    residuals += objective.y == np.arange(1, k)[:, None]
    if study.weights is not None:
        residuals *= study.weights
    to_white = (optimum.root[1:] - optimum.root[0]).reshape((k - 1) * d, -1)
    inflation = units.sizes / (units.sizes - 1)

    if units.clusters is None:
        cases = 1 if study.frequencies is None else study.frequencies
        scaled = residuals * np.sqrt(inflation[units.strata] / cases)
        meat = np.zeros((len(to_white), len(to_white)))
        for rows in blocks(m, len(to_white)):
            X = objective.X[rows]
            scores = (scaled[:, None, rows] * np.vstack([np.ones(len(X)), X.T])).reshape(len(meat), -1)
            meat += scores @ scores.T
        stratum_totals = _score_totals(residuals, objective.X, units.strata, len(units.sizes))
    else:
        totals = _score_totals(residuals, objective.X, units.clusters, len(units.strata))
        meat = totals.T * inflation[units.strata] @ totals
        stratum_totals = np.add.reduceat(totals, np.searchsorted(units.strata, np.arange(len(units.sizes))))
    meat -= stratum_totals.T * (inflation / units.sizes) @ stratum_totals

    eigenvalues, axes = np.linalg.eigh(to_white.T @ meat @ to_white)
    return optimum.root @ (axes * np.sqrt(np.maximum(eigenvalues, 0)))


def _score_totals(residuals: np.ndarray, X: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Return the score vectors summed within each of `count` groups, (count, c(n+1)).

    A row's score is the outer product of its column of `residuals` (c, m) with [1, x].
    """
    from scipy.sparse import csc_array

    c, m = residuals.shape
    places = groups[:, None] * c + np.arange(c)
    summing = csc_array((residuals.T.ravel(), places.ravel(), np.arange(m + 1) * c), (count * c, m))
    return np.column_stack([summing @ np.ones(m), summing @ X]).reshape(count, -1)
