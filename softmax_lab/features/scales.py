"""Numbers as features: median-imputed, scaled and flagged where missing, with an optional linear spline basis.

Several columns are handled at once, as (quantities, rows), to reduce NumPy's call overhead on short, wide tables.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from softmax_lab.features.fields import LARGEST, Ordinary, Positive, Share
from softmax_lab.tables.arrays import Flags, Floats

if TYPE_CHECKING:
    from softmax_lab.features.sql import Sql, Steps

FEWEST_PIECES, MOST_PIECES = 3, 24  # spline segments
FACTOR_CLIP = 2.5  # standard deviations: interactions use a clipped value, so that outliers don't dominate them
FARTHEST = 1e15  # keeps any cell, and the product of two, finite in float32
UNBOUNDED = (-LARGEST / 10, LARGEST / 10)


class Scale(Struct, frozen=True, forbid_unknown_fields=True):
    """The training statistics of one number or date column, and the features made from it.

    The first feature is (x − centre) / spread. With knots, there follow that value clipped to ±FACTOR_CLIP, the
    absolute value of that, and a ramp from 0 to 1 for each spline segment. A missing indicator comes last, if any
    training value was missing.
    """

    quantiles: tuple[Ordinary, ...]  # at 0, 5, …, 100 per cent
    missing: Share  # the share of rows without a value
    clip_bounds: tuple[Ordinary, Ordinary]  # values are clipped to these before scaling
    centre: Ordinary
    spread: Positive
    knots: tuple[Ordinary, ...]

    def __post_init__(self) -> None:
        rising = not self.knots or (len(self.knots) > 1 and all(low < high for low, high in pairwise(self.knots)))
        if len(self.quantiles) != 21 or not rising:
            raise ValueError("a number column's scale is inconsistent")

    @property
    def low(self) -> float:
        """The smallest training value."""
        return self.quantiles[0]

    @property
    def median(self) -> float:
        """The training median, which stands in for a missing value."""
        return self.quantiles[10]

    @property
    def high(self) -> float:
        """The largest training value."""
        return self.quantiles[-1]

    @property
    def whole(self) -> bool:
        """Whether the training values seem to be whole numbers."""
        return all(quantile % 1 == 0 for quantile in self.quantiles)

    @property
    def width(self) -> int:
        """The number of features."""
        return (len(self.knots) + 2 if self.knots else 1) + (1 if self.missing else 0)

    @property
    def factors(self) -> tuple[int, ...]:
        """The indices of the features that may enter interactions with other columns."""
        return (1, 2) if self.knots else (0,)

    def feature_names(self, name: str) -> list[str]:
        """Return a name for each feature of the column with this name."""
        curves = [f"{name} (clipped)", f"{name} (distance from the mean)"] if self.knots else []
        curves += [f"{name} from {low:.4g} to {high:.4g}" for low, high in pairwise(self.knots)]
        return [name, *curves, *([f"{name} is missing"] if self.missing else [])]

    def encode(self, values: Floats) -> NDArray[np.float32]:
        """Return the features of values (rows,), in which NaN is missing: (rows, width)."""
        return encode_scales([self], values[None])

    def sql_features(self, steps: "Steps", value: "Sql") -> "list[Sql]":
        """Return what `encode` gives as SQL, for a value that is NULL where it is missing."""
        sql, clip = steps.expression, "LEAST(GREATEST(:x, :low), :high)"
        bounded = sql(clip, x=value, low=self.clip_bounds[0], high=self.clip_bounds[1])
        fill = "CASE WHEN :value IS NULL THEN :median ELSE :bounded END"
        filled = steps.define("filled", sql(fill, value=value, median=self.median, bounded=bounded))
        scaled = sql("(:filled - :centre) / :spread", filled=filled, centre=self.centre, spread=self.spread)
        within_reach = all(abs(bound - self.centre) < FARTHEST * self.spread for bound in self.clip_bounds)
        features = [scaled if within_reach else sql(clip, x=scaled, low=-FARTHEST, high=FARTHEST)]
        if self.knots:
            clipped = sql(clip, x=scaled, low=-FACTOR_CLIP, high=FACTOR_CLIP)
            features += [clipped, sql("ABS(:clipped)", clipped=clipped)]
        for low, high in pairwise(self.knots):
            features.append(sql(f"({clip} - :low) / :width", x=filled, low=low, high=high, width=high - low))
        if self.missing:
            features.append(sql("CASE WHEN :value IS NULL THEN 1 ELSE 0 END", value=value))
        return features

    def far_outside(self, values: Floats) -> Flags:
        """Return which values lie beyond the training range by more than half of that range."""
        margin = (self.high - self.low) / 2
        return (values < self.low - margin) | (values > self.high + margin)


def learn_scales(values: Floats, standardise: bool, pieces: int) -> list[Scale]:
    """Return a scale for each row of `values` (quantities, rows), in which NaN is missing.

    `pieces` is the maximum number of spline segments, or 0 for no spline.
    """
    ordered = np.sort(values).clip(*UNBOUNDED)  # NaN sorts last
    gaps = np.isnan(ordered)
    counts = gaps.shape[1] - np.count_nonzero(gaps, axis=1, keepdims=True)
    missing = 1 - counts / gaps.shape[1]
    ordered[counts[:, 0] == 0, 0], counts = 0, np.maximum(counts, 1)
    quantiles = np.take_along_axis(ordered, _quantile_indices(counts, 20), 1)
    bounds = _clip_bounds(ordered, counts) if standardise else np.tile(UNBOUNDED, (len(ordered), 1))
    ordered = ordered.clip(bounds[:, :1], bounds[:, 1:])
    centres, spreads = np.zeros(counts.shape), np.ones(counts.shape)
    if standardise:
        medians = quantiles[:, 10:11]  # summing deviations from the median makes a constant's mean exact
        centres = medians + np.where(gaps, 0, ordered - medians).sum(axis=1, keepdims=True) / counts
        spreads = np.sqrt(np.where(gaps, 0, (ordered - centres) ** 2).sum(axis=1, keepdims=True) / counts)
        spreads[spreads <= 1 / LARGEST] = 1
    facts = np.hstack([missing, bounds, centres, spreads, quantiles]).tolist()
    return [
        Scale(tuple(cuts), share, (low, high), centre, spread, _choose_knots(known[:count], pieces) if pieces else ())
        for (share, low, high, centre, spread, *cuts), known, count in zip(facts, ordered, counts.flat, strict=True)
    ]


def encode_scales(scales: Sequence[Scale], values: Floats) -> NDArray[np.float32]:
    """Return each scale's features in turn, given `values` (scales, rows): (rows, features)."""
    facts = np.array([(scale.median, *scale.clip_bounds, scale.centre, scale.spread) for scale in scales])
    median, low, high, centre, spread = facts.T[..., None]
    absent = np.isnan(values)
    filled = np.where(absent, median, values.clip(low, high))
    scaled = np.clip((filled - centre) / spread, -FARTHEST, FARTHEST)
    parts, done = [], 0
    for number, scale in enumerate(scales):
        if scale.knots or scale.missing:
            parts.append(scaled[done : (done := number + 1)])
        if scale.knots:
            # A ramp's weight is the spline's rise over its segment, so penalising the weights smooths the spline.
            knots, clipped = np.array(scale.knots)[:, None], scaled[number].clip(-FACTOR_CLIP, FACTOR_CLIP)
            ramps = (filled[number].clip(knots[:-1], knots[1:]) - knots[:-1]) / (knots[1:] - knots[:-1])
            parts += [clipped, np.abs(clipped), ramps]
        if scale.missing:
            parts.append(absent[number])
    return np.vstack([*parts, scaled[done:]], dtype=np.float32).T


def _quantile_indices(count: int | NDArray[np.intp], parts: int) -> NDArray[np.intp]:
    """Return the indices of `parts + 1` evenly spaced quantiles among `count` sorted values."""
    return np.arange(parts + 1) * (count - 1) // parts


def _quantiles(ordered: Floats, parts: int) -> Floats:
    """Return `parts + 1` evenly spaced quantiles of sorted values, including the minimum and the maximum."""
    return ordered[_quantile_indices(len(ordered), parts)]


def _clip_bounds(ordered: Floats, counts: NDArray[np.intp]) -> Floats:
    """Return clip bounds (quantities, 2) that lie three times the range of the middle 98% of values beyond it.

    Without them, one mistyped value would inflate the standard deviation and shrink all the others to nearly 0. Each
    row of `ordered` holds `counts` sorted values, followed by NaN.
    """
    trim = np.maximum(counts // 100, counts >= 10)
    middle = np.take_along_axis(ordered, np.hstack([trim, counts - 1 - trim]), 1)
    width = np.diff(middle)
    return np.where(width > 0, middle + width * [-3, 3], UNBOUNDED)


def _choose_knots(ordered: Floats, most: int) -> tuple[float, ...]:
    """Return spline knots at quantiles of sorted values, or () if there would be fewer than three.

    The number of segments grows with the cube root of the rows, up to `most`. If ties merge most of the knots,
    quantiles of the distinct values are added.
    """
    parts = int(np.clip(len(ordered) ** (1 / 3) / 1.5, FEWEST_PIECES, most))
    knots = np.unique(_quantiles(ordered, parts))
    if len(knots) <= parts // 2:
        knots = np.union1d(knots, _quantiles(np.unique(ordered), parts))
    return tuple(knots.tolist()) if len(knots) > 2 else ()
