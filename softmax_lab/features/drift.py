"""Data drift: whether a column's distribution differs from training's. A difference must be large and significant."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from softmax_lab.tables.arrays import Floats

LARGE = 0.15  # the smallest difference between two proportions that is reported
FALSE_ALARMS = 0.01  # the family-wise error rate: the chance of any warning on a table without drift
FEWEST_AVERAGED = 20  # the minimum number of rows for comparing feature means
SAMPLE = 2000  # rows, for words and pictures, which are costly to encode


@dataclass(frozen=True, eq=False)
class Reference:
    """The training statistics that a column is tested against for drift."""

    rows: int  # the number of training rows
    means: Floats  # (width,) of the column's features in training
    columns: int  # the number of columns tested, for the Bonferroni correction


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
    rows: tuple[int, float]  # the sample sizes of `here` and `before`
    comparisons: int = 1  # the number of shifts that this one was picked from, for the Bonferroni correction
    at_most: bool = False  # training's share is known only as an upper bound

    @property
    def gap(self) -> float:
        """The difference between the two shares."""
        return abs(self.here - self.before)

    def chance(self, tests: int) -> float:
        """Return the critical value of `gap`, from Hoeffding's and Smirnov's bounds, corrected for `tests` tests."""
        log_term = log(2 * tests / FALSE_ALARMS) + log(self.comparisons)
        return sqrt(log_term / 2 * sum(1 / max(count, 1) for count in self.rows))


def largest_shift(column: str, shifts: Iterable[Shift], reference: Reference) -> Drift | None:
    """Return the largest of a column's shifts that exceeds both LARGE and its critical value, or None."""
    real = [shift for shift in shifts if shift.gap > max(LARGE, shift.chance(2 * reference.columns))]
    if not real:
        return None
    worst = max(real, key=lambda shift: shift.gap)
    before = f"at most {worst.before:.0%}" if worst.at_most else f"{worst.before:.0%}"
    return Drift(column, worst.gap, f"{worst.what} in {worst.here:.0%} of rows, against {before} in training")


def moved_on_average(X: np.ndarray, reference: Reference) -> bool:
    """Whether the mean of dense features X (rows, width) is far from the training mean.

    It must differ by over half the rows' root-mean-square distance from their own mean, and by over four standard
    errors. With fewer than FEWEST_AVERAGED rows, the answer is False.
    """
    if len(X) < FEWEST_AVERAGED:
        return False
    moved = np.linalg.norm(X.mean(axis=0, dtype=np.float64) - reference.means)
    spread = sqrt(X.var(axis=0, dtype=np.float64).sum())
    return bool(moved > spread * max(0.5, 4 * sqrt(1 / len(X) + 1 / reference.rows)))
