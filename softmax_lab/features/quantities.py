"""The base class of the number and date encoders, which both turn a cell into one float and scale it."""

from typing import ClassVar

import numpy as np

from softmax_lab.features.base import ColumnEncoder, ValueGrid
from softmax_lab.features.drift import Drift, Reference, Shift, largest_shift
from softmax_lab.features.scales import Scale
from softmax_lab.schema import TypedRows, Value
from softmax_lab.tables.arrays import Flags, Floats

GRID_POINTS = 24


class QuantityEncoder(ColumnEncoder, frozen=True):
    """An encoder of a column whose cells each become one float, its quantity: a number, or days since 1970."""

    sides: ClassVar[tuple[str, str]] = ("below", "above")

    scaling: Scale

    def quantities(self, rows: TypedRows) -> Floats:
        """Return each row's quantity, or NaN: (rows,)."""
        raise NotImplementedError

    def value_of(self, quantity: float) -> Value:
        """Return a finite quantity as a number or a date."""
        raise NotImplementedError

    def in_words(self, quantity: float) -> str:
        """Return a finite quantity as it is shown, such as "12 kg" or "2024-01-31"."""
        raise NotImplementedError

    @property
    def scale(self) -> Scale:
        return self.scaling

    @property
    def factors(self) -> tuple[int, ...]:
        return self.scale.factors

    @property
    def typical_value(self) -> Value:
        return None if self.scale.missing > 0.5 else self.value_of(self.scale.median)

    @property
    def drawable(self) -> bool:
        return True

    def values(self, rows: TypedRows) -> list[Value]:
        return [None if np.isnan(quantity) else self.value_of(quantity) for quantity in self.quantities(rows).tolist()]

    def grid(self, weights: Floats, means: Floats) -> ValueGrid:
        # An extreme that lies far beyond the rest would squeeze them into a corner of the chart.
        quantiles = np.array(self.scale.quantiles)
        reach = quantiles[-2] - quantiles[1] or np.inf
        low, high = max(quantiles[0], quantiles[1] - reach), min(quantiles[-1], quantiles[-2] + reach)
        points = self._grid_points(np.unique(quantiles.clip(low, high)), np.linspace(low, high, GRID_POINTS)).tolist()
        labels = [f"at {self.in_words(point)}" for point in points]
        return ValueGrid([self.value_of(point) for point in points], labels, ordered=True)

    def drift(self, rows: TypedRows, reference: Reference) -> Drift | None:
        scale, values = self.scale, self.quantities(rows)
        known = np.sort(values[~np.isnan(values)])
        gaps = 1 - len(known) / len(values)
        shifts = [Shift("is missing or unreadable", gaps, scale.missing, (len(values), reference.rows))]
        if len(known):
            # Training's share below its j-th quantile is at most j / 20, and so is that above the j-th from the top.
            quantiles, shares = np.array(scale.quantiles), np.linspace(0, 1, len(scale.quantiles))
            below = np.searchsorted(known, quantiles) / len(known)
            above = 1 - np.searchsorted(known, quantiles[::-1], "right") / len(known)
            sizes = (len(known), reference.rows * (1 - scale.missing))
            for side, here, cuts in zip(self.sides, (below, above), (quantiles, quantiles[::-1]), strict=True):
                j = int(np.argmax(here - shares))
                shifts.append(Shift(f"is {side} {self.in_words(cuts[j])}", here[j], shares[j], sizes, at_most=j > 0))
        return largest_shift(self.name, shifts, reference)

    def typical_features(self, means: Floats) -> Floats:
        (median,) = self.scale.encode(np.array([self.scale.median]))
        return np.concatenate([median, means[len(median) :]])

    def _grid_points(self, quantiles: Floats, steps: Floats) -> Floats:
        """Return the sorted points for partial dependence, from the training quantiles and evenly spaced `steps`."""
        raise NotImplementedError

    def _warnings(self, rows: TypedRows, wanted: str, training_range: str) -> dict[str, Flags]:
        """Return the masks of `warnings`. `wanted`, such as "a date", and `training_range` go into the messages."""
        unreadable, values = rows.unreadable(self.name, self.kind), self.quantities(rows)
        return {
            f"is not {wanted}, so it counts as missing": unreadable,
            f"is far outside the training {training_range}": self.scale.far_outside(values),
            "is missing, which it never was in training": np.isnan(values) & ~unreadable & (not self.scale.missing),
        }
