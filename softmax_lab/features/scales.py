"""Quantities as features: filled, flagged and scaled, with a piecewise-linear basis for the curved shapes.

Several quantities are handled at once, as (quantities, rows), because a short, wide table pays for each NumPy call.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from softmax_lab.features.rows import LARGEST, Block, Ordinary, Positive, Share

Floats = NDArray[np.float64]

FEWEST_PIECES, MOST_PIECES = 3, 24
TAME = 2.5  # products use a number clipped to this many standard deviations, so that one outlier can't rule them
FARTHEST = 1e15  # keeps any cell, and the product of two, finite in float32
_WIDEST = (-LARGEST / 10, LARGEST / 10)


class Scale(Struct, frozen=True, forbid_unknown_fields=True):
    """What the training rows say about one quantity, and the features made from it."""

    quantiles: tuple[Ordinary, ...]  # at 0, 5, …, 100 per cent
    missing: Share  # the share of rows without a value
    fences: tuple[Ordinary, Ordinary]  # a value beyond them counts as on them
    centre: Ordinary
    spread: Positive
    knots: tuple[Ordinary, ...]

    def __post_init__(self) -> None:
        if len(self.quantiles) != 21 or len(self.knots) == 1 or any(low >= high for low, high in pairwise(self.knots)):
            raise ValueError("a number column's scale is inconsistent")

    @property
    def median(self) -> float:
        return self.quantiles[10]

    @property
    def factors(self) -> tuple[int, ...]:
        return (1, 2) if self.knots else (0,)

    def features(self, name: str) -> list[str]:
        curves = [f"{name} (tamed)", f"{name} (distance from the mean)"] if self.knots else []
        curves += [f"{name} from {low:.4g} to {high:.4g}" for low, high in pairwise(self.knots)]
        return [name, *curves, *([f"{name} is missing"] if self.missing else [])]

    def encode(self, values: Floats) -> Block:
        return encode_scales([self], values[None])

    def fit(self, values: Floats) -> float:
        """The share of the values that lie within the training range."""
        return float(np.mean((self.quantiles[0] <= values) & (values <= self.quantiles[-1])))

    def far_outside(self, values: Floats) -> NDArray[np.bool_]:
        """Beyond the training range by more than half of that range."""
        low, high = self.quantiles[0], self.quantiles[-1]
        return (values < low - (high - low) / 2) | (values > high + (high - low) / 2)


def learn_scales(values: Floats, standardise: bool, pieces: int) -> list[Scale]:
    """`pieces` is the most that a curve may have, and 0 for no curve."""
    ordered = np.sort(values).clip(*_WIDEST)  # with the gaps last
    gaps = np.isnan(ordered)
    counts = gaps.shape[1] - np.count_nonzero(gaps, axis=1, keepdims=True)
    missing = 1 - counts / gaps.shape[1]
    ordered[counts[:, 0] == 0, 0], counts = 0, np.maximum(counts, 1)
    quantiles = np.take_along_axis(ordered, _ranks(counts, 20), 1)
    fences = _fences(ordered, counts) if standardise else np.tile(_WIDEST, (len(ordered), 1))
    ordered = ordered.clip(fences[:, :1], fences[:, 1:])
    centres, spreads = np.zeros(counts.shape), np.ones(counts.shape)
    if standardise:
        medians = quantiles[:, 10:11]  # summed from here, a constant's mean is exact
        centres = medians + np.where(gaps, 0, ordered - medians).sum(axis=1, keepdims=True) / counts
        spreads = np.sqrt(np.where(gaps, 0, (ordered - centres) ** 2).sum(axis=1, keepdims=True) / counts)
        spreads[spreads <= 1 / LARGEST] = 1
    facts = np.hstack([missing, fences, centres, spreads, quantiles]).tolist()
    return [
        Scale(tuple(cuts), share, (low, high), centre, spread, _knots(known[:count], pieces) if pieces else ())
        for (share, low, high, centre, spread, *cuts), known, count in zip(facts, ordered, counts.flat, strict=True)
    ]


def encode_scales(scales: Sequence[Scale], values: Floats) -> Block:
    """Each scale's features in turn."""
    facts = np.array([(scale.median, *scale.fences, scale.centre, scale.spread) for scale in scales])
    median, low, high, centre, spread = facts.T[..., None]
    absent = np.isnan(values)
    filled = np.where(absent, median, values.clip(low, high))
    scaled = np.clip((filled - centre) / spread, -FARTHEST, FARTHEST)
    parts, done = [], 0
    for number, scale in enumerate(scales):
        if scale.knots or scale.missing:
            parts.append(scaled[done : (done := number + 1)])
        if scale.knots:
            # A ramp climbs from 0 to 1 between two knots. Its weight is the curve's rise there, so the penalty smooths.
            knots, tamed = np.array(scale.knots)[:, None], scaled[number].clip(-TAME, TAME)
            ramps = (filled[number].clip(knots[:-1], knots[1:]) - knots[:-1]) / (knots[1:] - knots[:-1])
            parts += [tamed, np.abs(tamed), ramps]
        if scale.missing:
            parts.append(absent[number])
    return np.vstack([*parts, scaled[done:]], dtype=np.float32)


def _ranks(count: int | NDArray[np.intp], parts: int) -> NDArray[np.intp]:
    """Where the quantiles lie among that many values in order."""
    return np.arange(parts + 1) * (count - 1) // parts


def _quantiles(ordered: Floats, parts: int) -> Floats:
    return ordered[_ranks(len(ordered), parts)]


def _fences(ordered: Floats, counts: NDArray[np.intp]) -> Floats:
    """Three ranges beyond the middle 98% of the rows. One slip, such as 999999, would otherwise flatten its column."""
    trim = np.maximum(counts // 100, counts >= 10)
    middle = np.take_along_axis(ordered, np.hstack([trim, counts - 1 - trim]), 1)
    width = np.diff(middle)
    return np.where(width > 0, middle + width * [-3, 3], _WIDEST)


def _knots(ordered: Floats, most: int) -> tuple[float, ...]:
    """Quantiles of the rows. Where most rows share a few values, quantiles of the distinct values fill the gaps."""
    parts = int(np.clip(len(ordered) ** (1 / 3) / 1.5, FEWEST_PIECES, most))
    knots = np.unique(_quantiles(ordered, parts))
    if len(knots) <= parts // 2:
        knots = np.union1d(knots, _quantiles(np.unique(ordered), parts))
    return tuple(knots.tolist()) if len(knots) > 2 else ()
