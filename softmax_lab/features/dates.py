"""Date columns: a linear time trend, and indicators of the month, weekday and time of day where they vary."""

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from softmax_lab.features.quantities import GRID_POINTS, QuantityEncoder
from softmax_lab.features.scales import learn_scales
from softmax_lab.schema import Kind, TypedRows, Value
from softmax_lab.schema.dates import Moments
from softmax_lab.tables.arrays import Flags, Floats

if TYPE_CHECKING:
    from softmax_lab.features.sql import OneHot, Sql, Steps

Cycle = Literal["month", "weekday", "hours"]
CYCLES: dict[Cycle, tuple[str, ...]] = {
    "month": tuple("January February March April May June July August September October November December".split()),  # noqa: SIM905
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "hours": tuple(f"{hour:02}:00 to {hour + 1:02}:59" for hour in range(0, 24, 2)),
}
DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64("1970-01-01T00:00:00")
FIRST_DAY, LAST_DAY = -719_162, 2_932_897  # the years 1 to 9999
DAYS_IN_YEAR = 365.2425

_SQL_SECONDS = "EXTRACT(HOUR FROM :at) * 3600 + EXTRACT(MINUTE FROM :at) * 60 + FLOOR(EXTRACT(SECOND FROM :at))"
_SQL_STEPS: dict[Cycle, str] = {  # as `_index_in_cycle`, from a timestamp and its whole days since 1970
    "month": "EXTRACT(MONTH FROM :at) - 1",
    "weekday": "(:day % 7 + 10) % 7",
    "hours": "FLOOR(EXTRACT(HOUR FROM :at) / 2e0)",
}


class DateEncoder(QuantityEncoder, frozen=True, tag="date"):
    """Days since 1970, scaled like a number, followed by a one-hot encoding of each of `cycles`, such as the month."""

    kind: ClassVar[Kind] = Kind.DATE
    sides: ClassVar[tuple[str, str]] = ("before", "after")

    cycles: tuple[Cycle, ...]

    def __post_init__(self) -> None:
        if not FIRST_DAY <= min(self.scale.quantiles) <= max(self.scale.quantiles) <= LAST_DAY:
            raise ValueError("a date column's dates are outside the calendar")

    @classmethod
    def learn(cls, rows: TypedRows, name: str, pieces: int) -> "DateEncoder":
        """Learn a column from training rows. `pieces` is the maximum number of spline segments, or 0 for no spline."""
        dates = rows.dates(name)
        known = dates[~np.isnat(dates)]
        cycles = tuple(cycle for cycle in CYCLES if np.diff(_index_in_cycle(cycle, known)).any())
        (scale,) = learn_scales((dates[None] - EPOCH) / DAY, True, pieces)
        return cls(name, scale, cycles)

    @property
    def feature_names(self) -> list[str]:
        steps = [f"{self.name} = {label}" for cycle in self.cycles for label in CYCLES[cycle]]
        return self.scale.feature_names(self.name) + steps

    @property
    def has_time(self) -> bool:
        return "hours" in self.cycles

    @property
    def axis_title(self) -> str:
        return f"{self.name} (year)"

    def quantities(self, rows: TypedRows) -> Floats:
        return (rows.dates(self.name) - EPOCH) / DAY

    def value_of(self, quantity: float) -> Value:
        return (EPOCH + np.timedelta64(round(quantity * 86_400), "s")).item()

    def in_words(self, quantity: float) -> str:
        return f"{self.value_of(quantity):%Y-%m-%d}"

    def encode(self, rows: TypedRows) -> NDArray[np.float32]:
        dates = rows.dates(self.name)
        parts = [self.scale.encode(self.quantities(rows)).T]
        for cycle in self.cycles:
            size = len(CYCLES[cycle])
            parts.append(np.where(np.isnat(dates), 1 / size, np.arange(size)[:, None] == _index_in_cycle(cycle, dates)))
        return np.vstack(parts, dtype=np.float32).T

    def sql_features(self, steps: "Steps") -> "list[Sql | OneHot]":
        sql, moment = steps.expression, steps.timestamp(self.name)
        day = steps.define("day", sql("DATE_DIFF('day', CAST('1970-01-01' AS DATE), CAST(:at AS DATE))", at=moment))
        days = steps.define("days", sql(f"CAST(:day + ({_SQL_SECONDS}) / 86400e0 AS DOUBLE)", day=day, at=moment))
        features: list[Sql | OneHot] = [*self.scale.sql_features(steps, days)]
        for cycle in self.cycles:
            step, size = steps.define(cycle, sql(_SQL_STEPS[cycle], at=moment, day=day)), len(CYCLES[cycle])
            features.append(steps.one_hot(step, np.full(size, 1 / size)))
        return features

    def describe(self) -> str:
        return f"Dates from {self.in_words(self.scale.low)} to {self.in_words(self.scale.high)}"

    def warnings(self, rows: TypedRows) -> dict[str, Flags]:
        return self._warnings(rows, "a date", "dates")

    def positions(self, rows: TypedRows) -> Floats:
        return 1970 + self.quantities(rows) / DAYS_IN_YEAR

    def features_at(self, positions: Floats) -> Floats:
        return self.scale.encode((positions - 1970) * DAYS_IN_YEAR).astype(np.float64)

    def _grid_points(self, quantiles: Floats, steps: Floats) -> Floats:
        if np.ptp(steps) > 7 * GRID_POINTS:
            # Every point on one weekday, so that a weekly pattern doesn't pass for a jagged trend.
            quantiles, steps = quantiles[:1], steps[0] + (steps - steps[0]) // 7 * 7
        points = np.union1d(quantiles, steps)
        return np.unique(points.round()) if np.ptp(points) >= 1 else points


def _index_in_cycle(cycle: Cycle, dates: Moments) -> NDArray[np.int64]:
    """Return each date's index into the cycle's labels."""
    if cycle == "month":
        return dates.astype("datetime64[M]").astype(np.int64) % 12
    if cycle == "weekday":
        return (dates.astype("datetime64[D]").astype(np.int64) + 3) % 7  # 1970 began on a Thursday
    return dates.astype("datetime64[h]").astype(np.int64) % 24 // 2
