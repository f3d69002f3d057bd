"""A model over a plane: through two of its columns, or through a projection of all its features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from softmax_core import Matrix, softmax
from softmax_lab.features.base import ColumnEncoder
from softmax_lab.models.model import Model
from softmax_lab.schema import TypedRows
from softmax_lab.tables.arrays import Floats

CELLS = 128  # along each axis
POWER_STEPS = 12  # of power iteration, which is plenty for a direction that is only drawn


@dataclass(frozen=True)
class Axis:
    """One axis of a plane: a range of numbers, or a category's levels."""

    title: str
    low: float
    high: float
    levels: tuple[str, ...] = ()  # of a category column, at 0, 1, 2, …

    @classmethod
    def around(cls, title: str, values: Floats) -> "Axis":
        """Return an axis that covers the finite values with a small margin, leaving out extreme outliers."""
        known = values[np.isfinite(values)]
        minimum, low, high, maximum = np.quantile(known if len(known) else [0.0], [0, 0.02, 0.98, 1]).tolist()
        reach = high - low or maximum - minimum
        low, high = max(minimum, low - reach), min(maximum, high + reach)
        margin = 0.06 * (high - low) or 1.0
        return cls(title, low - margin, high + margin)

    @property
    def centres(self) -> Floats:
        """The middle of each cell. Every level of a category gets the same number of cells."""
        count = CELLS - CELLS % max(len(self.levels), 1)
        return self.low + (np.arange(count) + 0.5) * (self.high - self.low) / count


@dataclass(frozen=True, eq=False)
class Plane:
    """A 2-D grid through feature space, in factored form: cell (i, j) has features Σ_t across[i, t] up[j, t] basis[t].

    Any weights thus reduce to a few coefficients per class, from which a browser can compute every cell's logits.
    """

    x: Axis
    y: Axis | None  # None when there is only one thing to vary
    across: Floats  # (cells, terms)
    up: Floats  # (cells, terms), or (1, terms) without a y axis
    basis: Floats  # (terms, 1 + features)
    points: Floats  # (rows, 2): where the given rows lie; NaN for a value that is missing or off the axis

    def coefficients(self, theta: Floats) -> Floats:
        """Return each term's coefficient, (…, classes, terms), from weights (…, classes, 1 + features)."""
        return theta @ self.basis.T

    def probabilities(self, theta: Floats) -> Floats:
        """Return the probabilities, (classes, cells up, cells across), from weights (classes, 1 + features)."""
        return softmax((self.coefficients(theta)[:, None] * self.up) @ self.across.T, axis=0)


def drawable(model: Model) -> dict[str, ColumnEncoder]:
    """Return the encoders of the columns that can be an axis, by name."""
    return {encoder.name: encoder for encoder in model.encoder.column_encoders if encoder.drawable}


def through_columns(model: Model, rows: TypedRows, names: Sequence[str], axes: Sequence[Axis] = ()) -> Plane:
    """Return the plane of one or two `drawable` columns, with the rest at their typical values.

    The axes cover the rows, unless `axes` are given.
    """
    encoder, rows = model.encoder, rows.in_terms_of(model.formats)
    places = [encoder[name].positions(rows) for name in names]
    axes = axes or [_axis(encoder[name], values) for name, values in zip(names, places, strict=True)]
    typical = np.concatenate(
        [encoder[name].typical_features(model.means[span]) for name, span in encoder.slices.items()]
    )
    # Each feature is a function of x times a function of y times a constant, and so is any product of them.
    profiles: dict[int, tuple[int, Floats]] = {}  # a feature that varies: its axis, and its values along it
    for side, (name, axis) in enumerate(zip(names, axes, strict=True)):
        along = encoder[name].features_at(axis.centres).T
        typical[encoder.slices[name]][: len(along)] = 0
        first = encoder.slices[name].start
        profiles |= {first + f: (side, along[f]) for f in np.flatnonzero(along.any(axis=1)).tolist()}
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


def projected(model: Model, X: Matrix) -> Plane:
    """Return the plane along which the logits of rows X (rows, features) vary most.

    It is exact for up to three classes. Each cell stands for the features that least squares expects of a row there.
    """
    count = X.shape[0]
    mean = np.full(count, 1 / count) @ X
    weights = model.theta[:, 1:] - model.theta[:, 1:].mean(axis=0)
    vectors, sizes, _ = np.linalg.svd(X @ weights.T - weights @ mean, full_matrices=False)
    Z = vectors[:, :2][:, sizes[:2] > 1e-6 * sizes[0]]
    while Z.shape[1] < 2:  # the logits have rank below 2, so a principal component of X fills the axis
        Z = np.column_stack([Z, _residual_component(X, Z)])
    Z = Z * np.where((Z**3).sum(axis=0) < 0, -1, 1) * np.sqrt(count)  # fixes the SVD's arbitrary signs
    x, y = Axis.around("First direction", Z[:, 0]), Axis.around("Second direction", Z[:, 1])
    slopes = (Z.T @ X - np.outer(Z.sum(axis=0), mean)) / count
    basis = np.column_stack([[1.0, 0.0, 0.0], np.vstack([mean, slopes])])
    ones = np.ones(CELLS)
    return Plane(x, y, np.column_stack([ones, x.centres, ones]), np.column_stack([ones, ones, y.centres]), basis, Z)


def _residual_component(X: Matrix, Z: Floats) -> Floats:
    """Return the first principal component of X after projecting out the orthonormal columns of Z (rows, k).

    The result is a unit vector (rows,), found by power iteration, or zeros if no variance remains.
    """

    def remainder(z: Floats) -> Floats:
        z = z - z.mean()
        return z - Z @ (Z.T @ z)

    z = np.random.default_rng(0).normal(size=X.shape[0])
    whole = np.linalg.norm((z - z.mean()) @ X) / np.linalg.norm(z)
    for _ in range(POWER_STEPS):
        z = remainder(X @ (remainder(z) @ X))
        z /= np.linalg.norm(z) or 1.0
    return z if np.linalg.norm(remainder(z) @ X) > 1e-6 * whole else np.zeros_like(z)


def _axis(encoder: ColumnEncoder, places: Floats) -> Axis:
    """Return a column's axis: its levels if it is a category, or else a range around the rows' positions."""
    if levels := encoder.axis_levels:
        return Axis(encoder.axis_title, -0.5, len(levels) - 0.5, levels)
    return Axis.around(encoder.axis_title, places)
