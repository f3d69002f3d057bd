"""Whether one column is spread as it was in training. A difference must be both large and beyond chance."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from softmax_lab.tables.arrays import Floats

LARGE = 0.15  # the share of rows that must have moved
FALSE_ALARMS = 0.01  # at most this share of tables drawn like the training rows get any warning
FEWEST_AVERAGED = 20  # rows
SAMPLE = 2000  # rows, for words and pictures, which are costly to encode


@dataclass(frozen=True, eq=False)
class Reference:
    """What a column's rows are compared with."""

    rows: int  # that the model was trained on
    means: Floats  # (width,) of the column's features in training
    columns: int  # that are tested, and share the chance of a false alarm


@dataclass(frozen=True)
class Drift:
    """A column whose values have moved since training."""

    column: str
    gap: float  # the share of rows that have moved
    detail: str  # words that follow the column's name


@dataclass(frozen=True)
class Shift:
    """The share of rows of which `what` is true, here and in training."""

    what: str
    here: float
    before: float
    rows: tuple[int, float]  # how many rows each share rests on
    comparisons: int = 1  # it is the largest of this many
    at_most: bool = False  # training's share is known only as an upper bound

    @property
    def gap(self) -> float:
        """The difference between the two shares."""
        return abs(self.here - self.before)

    def chance(self, tests: int) -> float:
        """Return the gap that chance seldom passes in any of so many tests, by Hoeffding's and Smirnov's bounds."""
        surprise = log(2 * tests / FALSE_ALARMS) + log(self.comparisons)
        return sqrt(surprise / 2 * sum(1 / max(count, 1) for count in self.rows))


def largest_shift(column: str, shifts: Iterable[Shift], reference: Reference) -> Drift | None:
    """Return the largest of a column's shifts that is both large and beyond chance, or None."""
    real = [shift for shift in shifts if shift.gap > max(LARGE, shift.chance(2 * reference.columns))]
    if not real:
        return None
    worst = max(real, key=lambda shift: shift.gap)
    before = f"at most {worst.before:.0%}" if worst.at_most else f"{worst.before:.0%}"
    return Drift(column, worst.gap, f"{worst.what} in {worst.here:.0%} of rows, against {before} in training")


def moved_on_average(X: np.ndarray, reference: Reference) -> bool:
    """Whether the mean of dense features (rows, width) has moved by half the distance between a row and that mean."""
    if len(X) < FEWEST_AVERAGED:
        return False
    moved = np.linalg.norm(X.mean(axis=0, dtype=np.float64) - reference.means)
    spread = sqrt(X.var(axis=0, dtype=np.float64).sum())
    return bool(moved > spread * max(0.5, 4 * sqrt(1 / len(X) + 1 / reference.rows)))
