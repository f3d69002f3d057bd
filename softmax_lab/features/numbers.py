"""Number columns: read in the training file's units, and handed to their scales a few at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, TypeVar

import numpy as np
from msgspec import Meta, Struct, field
from numpy.typing import NDArray

from softmax_lab.features.rows import Block, Rows
from softmax_lab.features.scales import Scale, encode_scales, learn_scales
from softmax_lab.schema import Numbers, as_numbers, units
from softmax_lab.schema.context import contested
from softmax_lab.schema.numbers import distinct_numbers
from softmax_lab.tables import Column

T = TypeVar("T")

CELLS_AT_ONCE = 2**15
LARGEST_SHARE = 1.5
CUSTOM = 5  # a little more than one number's size can say, which is log 100


class Number(Struct, frozen=True, tag="number", tag_field="kind", forbid_unknown_fields=True):
    name: str
    decimal: Annotated[str, Meta(pattern="^[.,]$")]  # the training file's, for a scored file that leaves it open
    percent: bool  # whether the training file wrote the sign
    scale: Scale
    reading: Annotated[str, Meta(max_length=10)] = field(default="", name="unit")  # training's; format 1 has none

    @property
    def unit(self) -> str:
        return units.name(self.reading)

    @property
    def features(self) -> list[str]:
        return self.scale.features(self.name)

    @property
    def factors(self) -> tuple[int, ...]:
        return self.scale.factors

    def values(self, rows: Rows) -> NDArray[np.float64]:
        numbers = _read(rows, self.name, self.decimal, self.reading)
        if (numbers.decimal, numbers.percent) == (self.decimal, self.percent):
            return numbers.values[rows.index]
        return self.distinct(rows).values[rows.column(self.name).codes[rows.index]]

    def distinct(self, rows: Rows) -> Numbers:
        """Each of the column's values as the model takes it, where the file may be spelled unlike training's."""
        return rows.once(self, lambda: self._distinct(rows))

    def contested(self, rows: Rows) -> NDArray[np.bool_]:
        """Which of the column's values a few other cells would have read with another mark than training's."""
        column = rows.column(self.name)
        if column.context.chosen.decimal:
            return np.zeros(len(column.values), bool)
        return contested(*(numbers.values for numbers in self._both_ways(column)))

    def doubts(self, rows: Rows) -> dict[str, NDArray[np.bool_]]:
        unreadable = self.distinct(rows).unreadable[rows.column(self.name).codes[rows.index]]
        values, low, high = self.values(rows), self.scale.quantiles[0], self.scale.quantiles[-1]
        wanted = f"a number in {self.unit} or a like unit" if self.unit else "a number"
        return {
            f"is not {wanted}, so it counts as missing": unreadable,
            f"is far outside the training range of {low:.6g} to {high:.6g}": self.scale.far_outside(values),
            "is missing, which it never was in training": np.isnan(values) & ~unreadable & (not self.scale.missing),
        }

    def _both_ways(self, column: Column) -> tuple[Numbers, Numbers]:
        """As its file suggests, and with training's decimal mark."""
        suggested = distinct_numbers(column, self.decimal, self.reading)
        if suggested.decimal == self.decimal:
            return suggested, suggested
        return suggested, distinct_numbers(column.spelled(decimal=self.decimal), unit=self.reading)

    def _distinct(self, rows: Rows) -> Numbers:
        (numbers, as_trained), doubtful = self._both_ways(rows.column(self.name)), self.contested(rows)
        if doubtful.any() and self.scale.fit(as_trained.values[doubtful]) > self.scale.fit(numbers.values[doubtful]):
            numbers = as_trained
        if numbers.percent == self.percent:
            return numbers
        from_workbook = bool(rows.table.dialect and rows.table.dialect.sheet)
        return replace(numbers, values=numbers.values * self._percent_factor(numbers.values, from_workbook))

    def _percent_factor(self, values: NDArray[np.float64], from_workbook: bool) -> float:
        """A workbook holds 45% as 0.45, so where only one file has the sign, the other may hold shares.

        The training range decides if it can. Otherwise the numbers' size does, and with few of them, custom.
        """
        known, usual = values[np.abs(values) > 0], np.abs(self.scale.quantiles)
        factor = 100.0 if self.percent else 0.01
        if not (len(known) and usual.any()) or self.scale.far_outside(known * factor).mean() >= 0.5:
            return 1.0
        if not self.percent and usual.max() > LARGEST_SHARE:  # ratios, such as 2.5 for 250%, show by their distance
            return factor if np.median(np.abs(known)) > 10 * usual.max() else 1.0
        if abs(gain := self.scale.fit(known * factor) - self.scale.fit(known)) > 0.5:
            return factor if gain > 0 else 1.0
        distance = np.log(np.median(np.abs(known)) / np.median(usual[usual > 0]))
        evidence = len(known) * (abs(distance) - abs(distance + np.log(factor)))
        return factor if evidence + CUSTOM * (from_workbook or not self.percent) > 0 else 1.0


def learn_numbers(rows: Rows, names: Sequence[str], standardise: bool, pieces: int) -> Iterator[Number]:
    for few in _few_at_a_time(names, rows):
        read = [_read(rows, name, None, None) for name in few]
        scales = learn_scales(np.array([numbers.values[rows.index] for numbers in read]), standardise, pieces)
        for name, numbers, scale in zip(few, read, scales, strict=True):
            yield Number(name, numbers.decimal, numbers.percent, scale, numbers.reading)


def encode_numbers(rows: Rows, sources: Sequence[Number]) -> Iterator[Block]:
    for few in _few_at_a_time(sources, rows):
        yield encode_scales([source.scale for source in few], np.array([source.values(rows) for source in few]))


def _few_at_a_time(columns: Sequence[T], rows: Rows) -> Iterator[Sequence[T]]:
    size = 1 + CELLS_AT_ONCE // (1 + len(rows))
    return (columns[start : start + size] for start in range(0, len(columns), size))


def _read(rows: Rows, name: str, decimal: str | None, unit: str | None) -> Numbers:
    return rows.once(("number", name, decimal, unit), lambda: as_numbers(rows.column(name), decimal, unit))
