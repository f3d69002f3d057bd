"""Number columns: read in the training file's units, and handed to their scales a few at a time."""

from collections.abc import Iterator, Sequence
from typing import Annotated, TypeVar

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from softmax_lab.features.rows import Block, Rows
from softmax_lab.features.scales import Scale, encode_scales, learn_scales
from softmax_lab.tables import Column, Numbers, as_numbers
from softmax_lab.tables.numbers import distinct_numbers

T = TypeVar("T")

CELLS_AT_ONCE = 2**15


class Number(Struct, frozen=True, tag="number", tag_field="kind", forbid_unknown_fields=True):
    name: str
    decimal: Annotated[str, Meta(pattern="^[.,]$")]  # the training file's, for a scored file that leaves it open
    percent: bool  # whether the training file wrote the sign
    scale: Scale

    @property
    def features(self) -> list[str]:
        return self.scale.features(self.name)

    @property
    def factors(self) -> tuple[int, ...]:
        return self.scale.factors

    def values(self, rows: Rows) -> NDArray[np.float64]:
        numbers = _read(rows, self.name, self.decimal)
        if numbers.percent == self.percent:
            return numbers.values[rows.index]
        return numbers.values[rows.index] * rows.once(self, lambda: self._unit(rows.column(self.name)))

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
        if not (known := numbers.values[np.abs(numbers.values) > 0]).size:
            return 1.0
        unit, usual = 100.0 if self.percent else 0.01, np.abs(self.scale.quantiles)
        typical = np.median(np.abs(known)) / np.median(usual[usual > 0]) if usual.any() else 1.0
        nearer = abs(np.log(typical * unit)) < abs(np.log(typical))
        return unit if nearer and self.scale.far_outside(known * unit).mean() < 0.5 else 1.0


def learn_numbers(rows: Rows, names: Sequence[str], standardise: bool, pieces: int) -> Iterator[Number]:
    for few in _few_at_a_time(names, rows):
        read = [_read(rows, name, None) for name in few]
        scales = learn_scales(np.array([numbers.values[rows.index] for numbers in read]), standardise, pieces)
        for name, numbers, scale in zip(few, read, scales, strict=True):
            yield Number(name, numbers.decimal, numbers.percent, scale)


def encode_numbers(rows: Rows, sources: Sequence[Number]) -> Iterator[Block]:
    for few in _few_at_a_time(sources, rows):
        yield encode_scales([source.scale for source in few], np.array([source.values(rows) for source in few]))


def _few_at_a_time(columns: Sequence[T], rows: Rows) -> Iterator[Sequence[T]]:
    size = 1 + CELLS_AT_ONCE // (1 + len(rows))
    return (columns[start : start + size] for start in range(0, len(columns), size))


def _read(rows: Rows, name: str, decimal: str | None) -> Numbers:
    return rows.once(("number", name, decimal), lambda: as_numbers(rows.column(name), decimal))
