"""Number columns. They are learned and encoded several at a time, to reduce NumPy's call overhead on wide tables."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, TypeVar

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from softmax_lab.features.quantities import QuantityEncoder
from softmax_lab.features.scales import encode_scales, learn_scales
from softmax_lab.schema import Kind, TypedRows, Value
from softmax_lab.schema.typed import SHORT_TABLE
from softmax_lab.tables.arrays import Flags, Floats

if TYPE_CHECKING:
    from softmax_lab.features.sql import Sql, Steps

T = TypeVar("T")

CELLS_AT_ONCE = 2**15  # they then stay in the processor's cache


class NumberEncoder(QuantityEncoder, frozen=True, tag="number"):
    """A number column, median-imputed and scaled. `Scale` lists its features."""

    kind: ClassVar[Kind] = Kind.NUMBER

    unit_name: Annotated[str, Meta(max_length=10)] = ""

    @property
    def feature_names(self) -> list[str]:
        return self.scale.feature_names(self.name)

    @property
    def width(self) -> int:
        return self.scaling.width

    @property
    def unit(self) -> str:
        return self.unit_name

    @property
    def step(self) -> float:
        """A form's step size: the power of ten that divides the 5th-to-95th percentile range into 10 to 100 steps.

        It is at least 1 for a column of whole numbers.
        """
        quantiles = np.array(self.scale.quantiles)
        step = 10 ** np.floor(np.log10((quantiles[-2] - quantiles[1] or np.ptp(quantiles) or 10) / 10))
        return float(max(step, 1) if self.scale.whole else step)

    def quantities(self, rows: TypedRows) -> Floats:
        return rows.numbers(self.name)

    def value_of(self, quantity: float) -> Value:
        return quantity

    def in_words(self, quantity: float) -> str:
        return f"{quantity:.6g} {self.unit}".rstrip()

    def encode(self, rows: TypedRows) -> NDArray[np.float32]:
        return self.scale.encode(self.quantities(rows))

    def sql_features(self, steps: "Steps") -> "list[Sql]":
        return self.scale.sql_features(steps, steps.number(self.name))

    def describe(self) -> str:
        return f"Numbers from {self.in_words(self.scale.low)} to {self.in_words(self.scale.high)}"

    def warnings(self, rows: TypedRows) -> dict[str, Flags]:
        wanted = f"a number in {self.unit} or a like unit" if self.unit else "a number"
        return self._warnings(rows, wanted, f"range of {self.scale.low:.6g} to {self.scale.high:.6g}")

    def positions(self, rows: TypedRows) -> Floats:
        return self.quantities(rows)

    def features_at(self, positions: Floats) -> Floats:
        return self.scale.encode(positions).astype(np.float64)

    def _grid_points(self, quantiles: Floats, steps: Floats) -> Floats:
        points = np.union1d(quantiles, steps)
        return np.unique(points.round()) if self.scale.whole and np.ptp(points) >= 1 else points


def learn_numbers(rows: TypedRows, names: Sequence[str], standardise: bool, pieces: int) -> Iterator[NumberEncoder]:
    """Yield an encoder for each named column. `pieces` is the maximum number of spline segments, or 0 for no spline."""
    for batch in _in_batches(names, rows):
        scales = learn_scales(rows.number_columns(tuple(batch)), standardise, pieces)
        for name, scale in zip(batch, scales, strict=True):
            yield NumberEncoder(name, scale, rows.format(name, Kind.NUMBER).unit_name)


def encode_numbers(rows: TypedRows, encoders: Sequence[NumberEncoder]) -> Iterator[NDArray[np.float32]]:
    """Yield the encoders' features in order, in blocks of (rows, features)."""
    for batch in _in_batches(encoders, rows):
        values = rows.number_columns(tuple(encoder.name for encoder in batch))
        yield encode_scales([encoder.scaling for encoder in batch], values)


def _in_batches(columns: Sequence[T], rows: TypedRows) -> Iterator[Sequence[T]]:
    """Split the columns into batches of about CELLS_AT_ONCE cells.

    A short table's batches depend on its full length, so that every fold reuses the same cached arrays.
    """
    size = 1 + CELLS_AT_ONCE // (1 + (len(rows.table) if len(rows.table) <= SHORT_TABLE else len(rows)))
    return (columns[start : start + size] for start in range(0, len(columns), size))
