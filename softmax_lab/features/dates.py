"""Date columns: the passing of time as a number, and the month, weekday and time of day where they repeat."""

import math
from datetime import date
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from softmax_lab.features.rows import Block, Rows
from softmax_lab.features.scales import Scale, learn_scales
from softmax_lab.schema import Dates, as_dates

Cycle = Literal["month", "weekday", "hours"]
CYCLES: dict[Cycle, tuple[str, ...]] = {
    "month": tuple("January February March April May June July August September October November December".split()),  # noqa: SIM905
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "hours": tuple(f"{hour:02}:00 to {hour + 1:02}:59" for hour in range(0, 24, 2)),
}
DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64("1970-01-01T00:00:00")
FIRST_DAY, LAST_DAY = -719_162, 2_932_897  # the years 1 to 9999


class Date(Struct, frozen=True, tag="date", tag_field="kind", forbid_unknown_fields=True):
    name: str
    day_first: bool | None  # the training file's order, which settles a scored file that leaves it open
    scale: Scale  # of days since 1970
    cycles: tuple[Cycle, ...]

    def __post_init__(self) -> None:
        if not FIRST_DAY <= min(self.scale.quantiles) <= max(self.scale.quantiles) <= LAST_DAY:
            raise ValueError("a date column's dates are outside the calendar")

    @classmethod
    def learn(cls, rows: Rows, name: str, pieces: int) -> "Date":
        dates = _read(rows, name, None, None)
        values = dates.values[rows.index]
        known = values[~np.isnat(values)]
        cycles = tuple(cycle for cycle in CYCLES if np.diff(_position(known, cycle)).any())
        (scale,) = learn_scales((values[None] - EPOCH) / DAY, True, pieces)
        return cls(name, dates.day_first, scale, cycles)

    @property
    def features(self) -> list[str]:
        parts = [f"{self.name} = {label}" for cycle in self.cycles for label in CYCLES[cycle]]
        return self.scale.features(self.name) + parts

    @property
    def factors(self) -> tuple[int, ...]:
        return self.scale.factors

    @property
    def century(self) -> int | None:
        """Two-digit years fall in the hundred from this one: the training years and, if they fit, ten more."""
        first, last = (date.fromordinal(1 - FIRST_DAY + math.floor(self.scale.quantiles[end])).year for end in (0, -1))
        return min(first, max((first + last - 99) // 2, last - 89)) if last - first < 100 else None

    def values(self, rows: Rows) -> NDArray[np.float64]:
        """Days since 1970."""
        return (self._read(rows).values[rows.index] - EPOCH) / DAY

    def encode(self, rows: Rows) -> Block:
        dates = self._read(rows).values[rows.index]
        parts = [self.scale.encode(self.values(rows))]
        for cycle in self.cycles:
            size = len(CYCLES[cycle])
            parts.append(np.where(np.isnat(dates), 1 / size, np.arange(size)[:, None] == _position(dates, cycle)))
        return np.vstack(parts, dtype=np.float32)

    def doubts(self, rows: Rows) -> dict[str, NDArray[np.bool_]]:
        unreadable, days = self._read(rows).unreadable[rows.index], self.values(rows)
        return {
            "is not a date, so it counts as missing": unreadable,
            "is far outside the training dates": self.scale.far_outside(days),
            "is missing, which it never was in training": np.isnan(days) & ~unreadable & (not self.scale.missing),
        }

    def _read(self, rows: Rows) -> Dates:
        return _read(rows, self.name, self.day_first, self.century)


def _read(rows: Rows, name: str, day_first: bool | None, since: int | None) -> Dates:
    return rows.once(("date", name, day_first, since), lambda: as_dates(rows.column(name), day_first, since))


def _position(dates: NDArray[np.datetime64], cycle: Cycle) -> NDArray[np.int64]:
    if cycle == "month":
        return dates.astype("datetime64[M]").astype(np.int64) % 12
    if cycle == "weekday":
        return (dates.astype("datetime64[D]").astype(np.int64) + 3) % 7  # 1970 began on a Thursday
    return dates.astype("datetime64[h]").astype(np.int64) % 24 // 2
