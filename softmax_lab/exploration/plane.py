"""A model over a plane: through two of its columns, or through a projection of all its features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_core import softmax
from softmax_lab.features.categories import Category
from softmax_lab.features.dates import Date
from softmax_lab.features.encoder import Source
from softmax_lab.features.numbers import Number
from softmax_lab.features.rows import Rows
from softmax_lab.models.model import Model

Floats = NDArray[np.float64]
Drawable = Number | Category | Date

CELLS = 128  # along each axis
MOST_LEVELS = 12
YEAR = 365.2425


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    levels: tuple[str, ...] = ()  # of a category column, at 0, 1, 2, …

    @classmethod
    def around(cls, title: str, values: Floats) -> "Axis":
        """A range that holds the values, bar any so far out that they would squash the rest."""
        known = values[np.isfinite(values)]
        least, low, high, most = np.quantile(known if len(known) else [0.0], [0, 0.02, 0.98, 1]).tolist()
        reach = high - low or most - least
        low, high = max(least, low - reach), min(most, high + reach)
        margin = 0.06 * (high - low) or 1.0
        return cls(title, low - margin, high + margin)

    @property
    def centres(self) -> Floats:
        """The middle of each cell. Every level of a category gets the same number of cells."""
        count = CELLS - CELLS % max(len(self.levels), 1)
        return self.low + (np.arange(count) + 0.5) * (self.high - self.low) / count


@dataclass(frozen=True, eq=False)
class Plane:
    """The features in cell (i, j) are Σ_t across[i, t] up[j, t] basis[t].

    So any weights come down to a few coefficients per class, from which a browser can work out every cell.
    """

    x: Axis
    y: Axis | None  # None when there is only one thing to vary
    across: Floats  # (cells, terms)
    up: Floats  # (cells, terms), or (1, terms) without a y axis
    basis: Floats  # (terms, 1 + features)
    points: Floats  # (rows, 2): where the given rows lie; NaN for a row that has no place

    def coefficients(self, theta: Floats) -> Floats:
        """(…, classes, terms), from weights (…, classes, 1 + features)."""
        return theta @ self.basis.T

    def probabilities(self, theta: Floats) -> Floats:
        """(classes, cells up, cells across)."""
        return softmax((self.coefficients(theta)[:, None] * self.up) @ self.across.T, axis=0)


def drawable(model: Model) -> dict[str, Drawable]:
    """The columns that can be an axis."""
    sources = [source for source in model.encoder.sources if isinstance(source, Drawable)]
    return {source.name: source for source in sources if not isinstance(source, Category) or source.levels}


def through_columns(model: Model, rows: Rows, names: Sequence[str], axes: Sequence[Axis] = ()) -> Plane:
    """The plane of one or two `drawable` columns, with the rest at typical values. `axes` overrule the rows' ranges."""
    encoder, sources = model.encoder, [drawable(model)[name] for name in names]
    places = [_places(source, rows) for source in sources]
    axes = axes or [_axis(source, values) for source, values in zip(sources, places, strict=True)]
    spans = [slice(start, end) for start, end in zip(encoder.starts, encoder.starts[1:], strict=False)]
    typical = np.concatenate([_typical(s, model.means[span]) for s, span in zip(encoder.sources, spans, strict=True)])
    # Each feature is a function of x times a function of y times a constant, and so is any product of them.
    profiles: dict[int, tuple[int, Floats]] = {}  # a feature that varies: its axis, and its values along it
    for side, (source, axis) in enumerate(zip(sources, axes, strict=True)):
        first = spans[encoder.sources.index(source)].start
        profiles |= {first + f: (side, values) for f, values in enumerate(_along(source, axis.centres))}
    factors = [([(f, 0.0)], 1.0) for f in range(len(typical))]
    factors += [(list(zip(p.features, p.centres, strict=True)), p.gain) for p in encoder.products]
    terms: dict[tuple[tuple[int, float], ...], int] = {(): 0}
    term_of, constants = [0], [1.0]
    for pairs, constant in factors:
        term_of.append(terms.setdefault(tuple(pair for pair in pairs if pair[0] in profiles), len(terms)))
        for feature, centre in pairs:
            constant *= 1.0 if feature in profiles else typical[feature] - centre
        constants.append(constant)
    basis = np.zeros((len(terms), len(constants)))
    basis[term_of, np.arange(len(constants))] = constants
    y = axes[1] if len(axes) > 1 else None
    sides = np.ones((len(axes[0].centres), len(terms))), np.ones((len(y.centres) if y else 1, len(terms)))
    for varying, term in terms.items():
        for feature, centre in varying:
            side, values = profiles[feature]
            sides[side][:, term] *= values - centre
    points = np.column_stack([places[0], places[1] if y else np.full(len(rows), 0.5)])
    return Plane(axes[0], y, *sides, basis, points)


def projected(model: Model, X: Floats) -> Plane:
    """The plane along which the model's scores for rows X vary most. For two or three classes it loses nothing.

    Each cell stands for the features that least squares expects of a row there.
    """
    mean = X.mean(axis=0)
    centred = X - mean
    scores = centred @ (model.theta[:, 1:] - model.theta[:, 1:].mean(axis=0)).T
    vectors, sizes, _ = np.linalg.svd(scores, full_matrices=False)
    Z = vectors[:, :2][:, sizes[:2] > 1e-6 * sizes[0]]
    while Z.shape[1] < 2:  # the scores need no further direction, so the widest spread of the rest takes it
        rest, z = centred - Z @ (Z.T @ centred), np.random.default_rng(0).normal(size=len(X))
        for _ in range(12):
            z = rest @ (z @ rest)
            z /= np.linalg.norm(z) or 1.0
        Z = np.column_stack([Z, z * (np.abs(rest).max() > 1e-9 * np.abs(centred).max())])
    Z = Z * np.where((Z**3).sum(axis=0) < 0, -1, 1) * np.sqrt(len(X))  # a rule for the signs keeps the picture steady
    x, y = Axis.around("First direction", Z[:, 0]), Axis.around("Second direction", Z[:, 1])
    basis = np.column_stack([[1.0, 0.0, 0.0], np.vstack([mean, Z.T @ centred / len(X)])])
    ones = np.ones(CELLS)
    return Plane(x, y, np.column_stack([ones, x.centres, ones]), np.column_stack([ones, ones, y.centres]), basis, Z)


def _shown_levels(source: Category) -> NDArray[np.intp]:
    return np.sort(np.argsort(-np.array(source.shares[:-2]), kind="stable")[:MOST_LEVELS])


def _places(source: Drawable, rows: Rows) -> Floats:
    if isinstance(source, Category):
        shown, places = _shown_levels(source), np.full(len(source.shares), np.nan)
        places[shown] = np.arange(len(shown))
        return places[source.slots(rows)]
    return 1970 + source.values(rows) / YEAR if isinstance(source, Date) else source.values(rows)


def _axis(source: Drawable, places: Floats) -> Axis:
    if isinstance(source, Category):
        levels = tuple(source.levels[level] for level in _shown_levels(source))
        return Axis(source.name, -0.5, len(levels) - 0.5, levels)
    return Axis.around(f"{source.name} (year)" if isinstance(source, Date) else source.name, places)


def _along(source: Drawable, places: Floats) -> Floats:
    """(features, places). A date gives only those of passing time, so its month and weekday stay typical."""
    if isinstance(source, Category):
        return 1.0 * (np.flatnonzero(source.shares)[:, None] == _shown_levels(source)[np.rint(places).astype(int)])
    return source.scale.encode((places - 1970) * YEAR if isinstance(source, Date) else places).astype(np.float64)


def _typical(source: Source, means: Floats) -> Floats:
    """The features of the median or the commonest level. Whatever has neither stays at its mean."""
    if isinstance(source, Category):
        return 1.0 * (np.flatnonzero(source.shares) == np.argmax(source.shares))
    if isinstance(source, Number | Date):
        middle = source.scale.encode(np.array([source.scale.median]))[:, 0]
        return np.concatenate([middle, means[len(middle) :]])
    return means
