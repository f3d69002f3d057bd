"""Number columns: filled, flagged and scaled, with a piecewise-linear basis for the curved shapes."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from softmax_lab.features.rows import LARGEST, Block, Ordinary, Positive, Rows, Share
from softmax_lab.tables import Column, Numbers, as_numbers
from softmax_lab.tables.numbers import distinct_numbers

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
        if len(self.quantiles) != 21 or len(self.knots) == 1 or np.any(np.diff(self.knots) <= 0):
            raise ValueError("a number column's scale is inconsistent")

    @classmethod
    def learn(cls, values: NDArray[np.float64], standardise: bool, pieces: int) -> "Scale":
        """`pieces` is the most that the curve may have, and 0 for no curve."""
        known = np.sort(values[~np.isnan(values)]).clip(*_WIDEST)
        missing = 1 - len(known) / len(values)
        if not len(known):
            known = np.zeros(1)
        quantiles, fences = _quantiles(known, 20), _fences(known) if standardise else _WIDEST
        known = known.clip(*fences)
        varies = known[-1] > known[0] and known.std() > 1 / LARGEST
        return cls(
            quantiles=tuple(quantiles.tolist()),
            missing=missing,
            fences=fences,
            centre=float(known.mean()) if standardise else 0.0,
            spread=float(known.std()) if standardise and varies else 1.0,
            knots=_knots(known, pieces) if pieces else (),
        )

    @property
    def median(self) -> float:
        return self.quantiles[10]

    @property
    def factors(self) -> tuple[int, ...]:
        return (1, 2) if self.knots else (0,)

    def features(self, name: str) -> list[str]:
        curves = [f"{name} (tamed)", f"{name} (distance from the mean)"] if self.knots else []
        curves += [
            f"{name} from {low:.4g} to {high:.4g}" for low, high in zip(self.knots, self.knots[1:], strict=False)
        ]
        return [name, *curves, *([f"{name} is missing"] if self.missing else [])]

    def encode(self, values: NDArray[np.float64]) -> Block:
        absent = np.isnan(values)
        filled = np.where(absent, self.median, values.clip(*self.fences))
        scaled = np.clip((filled - self.centre) / self.spread, -FARTHEST, FARTHEST)
        parts = [scaled]
        if self.knots:
            # A ramp climbs from 0 to 1 between two knots. Its weight is the curve's rise there, so the penalty smooths.
            knots = np.array(self.knots)[:, None]
            tamed = np.clip(scaled, -TAME, TAME)
            parts += [tamed, np.abs(tamed), (filled.clip(knots[:-1], knots[1:]) - knots[:-1]) / np.diff(knots, axis=0)]
        return np.vstack([*parts, absent] if self.missing else parts, dtype=np.float32)

    def far_outside(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Beyond the training range by more than half of that range."""
        low, high = self.quantiles[0], self.quantiles[-1]
        return (values < low - (high - low) / 2) | (values > high + (high - low) / 2)


def _quantiles(ordered: NDArray[np.float64], parts: int) -> NDArray[np.float64]:
    return ordered[np.arange(parts + 1) * (len(ordered) - 1) // parts]


def _fences(ordered: NDArray[np.float64]) -> tuple[float, float]:
    """Three ranges beyond the middle 98% of the rows. One slip, such as 999999, would otherwise flatten its column."""
    trim = max(len(ordered) // 100, 1) if len(ordered) >= 10 else 0
    low, high = float(ordered[trim]), float(ordered[-1 - trim])
    return (low - 3 * (high - low), high + 3 * (high - low)) if high > low else _WIDEST


def _knots(ordered: NDArray[np.float64], most: int) -> tuple[float, ...]:
    """Quantiles of the rows. Where most rows share a few values, quantiles of the distinct values fill the gaps."""
    parts = int(np.clip(len(ordered) ** (1 / 3) / 1.5, FEWEST_PIECES, most))
    knots = np.unique(_quantiles(ordered, parts))
    if len(knots) <= parts // 2:
        knots = np.union1d(knots, _quantiles(np.unique(ordered), parts))
    return tuple(knots.tolist()) if len(knots) > 2 else ()


class Number(Struct, frozen=True, tag="number", tag_field="kind", forbid_unknown_fields=True):
    name: str
    decimal: Annotated[str, Meta(pattern="^[.,]$")]  # the training file's, for a scored file that leaves it open
    percent: bool  # whether the training file wrote the sign
    scale: Scale

    @classmethod
    def learn(cls, rows: Rows, name: str, standardise: bool, pieces: int) -> "Number":
        numbers = _read(rows, name, None)
        return cls(name, numbers.decimal, numbers.percent, Scale.learn(numbers.values[rows.index], standardise, pieces))

    @property
    def features(self) -> list[str]:
        return self.scale.features(self.name)

    @property
    def factors(self) -> tuple[int, ...]:
        return self.scale.factors

    def values(self, rows: Rows) -> NDArray[np.float64]:
        unit = rows.once(self, lambda: self._unit(rows.column(self.name)))
        return _read(rows, self.name, self.decimal).values[rows.index] * unit

    def encode(self, rows: Rows) -> Block:
        return self.scale.encode(self.values(rows))

    def doubts(self, rows: Rows) -> dict[str, NDArray[np.bool_]]:
        unreadable = _read(rows, self.name, self.decimal).unreadable[rows.index]
        values, low, high = self.values(rows), self.scale.quantiles[0], self.scale.quantiles[-1]
        return {
            "is not a number, so it counts as missing": unreadable,
            f"is far outside the training range of {low:.6g} to {high:.6g}": self.scale.far_outside(values),
            "is missing, which it never was in training": np.isnan(values) & ~unreadable & (not self.scale.missing),
        }

    def _unit(self, column: Column) -> float:
        """A workbook holds 45% as 0.45. Where only one file has the sign, the numbers' size says what is meant."""
        numbers = distinct_numbers(column, self.decimal)
        if numbers.percent == self.percent or not (known := numbers.values[np.abs(numbers.values) > 0]).size:
            return 1.0
        unit, usual = 100.0 if self.percent else 0.01, np.abs(self.scale.quantiles)
        typical = np.median(np.abs(known)) / np.median(usual[usual > 0]) if usual.any() else 1.0
        nearer = abs(np.log(typical * unit)) < abs(np.log(typical))
        return unit if nearer and self.scale.far_outside(known * unit).mean() < 0.5 else 1.0


def _read(rows: Rows, name: str, decimal: str | None) -> Numbers:
    return rows.once(("number", name, decimal), lambda: as_numbers(rows.column(name), decimal))
