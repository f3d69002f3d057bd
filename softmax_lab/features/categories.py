"""Category columns: an indicator for each level that recurs, and one for the rare levels together."""

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from softmax_core import Matrix
from softmax_lab.features.base import GRID_LEVELS, ColumnEncoder, Positions, ValueGrid
from softmax_lab.features.drift import Drift, Reference, Shift, largest_shift
from softmax_lab.features.fields import Share
from softmax_lab.schema import BLANK, UNSEEN, Kind, TypedRows, Value
from softmax_lab.tables.arrays import Flags, Floats, Ints
from softmax_lab.wording import percent, quoted, some

if TYPE_CHECKING:
    from softmax_lab.features.sql import OneHot, Steps

MOST_LEVELS = 100_000
MOST_DENSE = 100  # a column with more features is held as a sparse matrix
MOST_AVERAGED = 500  # the average row is made of the commonest levels only, so that it too is sparse
COMMON = 0.01  # of the rows: a rarer level is left out of interactions


class CategoryEncoder(ColumnEncoder, frozen=True, tag="category"):
    """One-hot encoding. Each row falls in a slot: one of the `common` levels, or "rare", or "missing".

    A slot that no training row fell in has no feature, and its rows get the training means of the features.
    """

    kind: ClassVar[Kind] = Kind.CATEGORY

    common: tuple[str, ...]  # the levels with a feature of their own
    rare: tuple[str, ...]  # seen in training, but too seldom for that
    shares: tuple[Share, ...]  # of the training rows in each slot
    cut: Share = 0.0  # of the training rows: their levels recur, but count as rare because of a limit

    def __post_init__(self) -> None:
        if len(self.shares) != len(self.common) + 2:
            raise ValueError("a category column's shares don't match its levels")

    @classmethod
    def learn(cls, rows: TypedRows, name: str, most: int = MOST_LEVELS) -> "CategoryEncoder":
        """Learn a column from training rows, giving a feature to at most `most` levels."""
        found = rows.categories(name)
        tally = np.bincount(found.codes + 1, minlength=len(found.levels) + 1)
        blanks, counts, levels = tally[0], tally[1:], np.array(found.levels, dtype=object)
        common = counts >= 2
        common[np.argsort(-counts, kind="stable")[min(most, MOST_LEVELS) :]] = False
        shares = np.array([*counts[common], counts[~common].sum(), blanks]) / len(rows)
        cut = float(counts[~common & (counts >= 2)].sum() / len(rows))
        return cls(name, tuple(levels[common]), tuple(levels[~common & (counts > 0)]), tuple(shares.tolist()), cut)

    @cached_property
    def used_slots(self) -> Positions:
        """The slots that training rows fell in, each of which has one feature: (width,)."""
        return np.flatnonzero(self.shares)

    @property
    def feature_names(self) -> list[str]:
        names = [f"{self.name} = {level}" for level in self.common]
        names += [f"{self.name} is rare", f"{self.name} is missing"]
        return [names[slot] for slot in self.used_slots]

    @property
    def width(self) -> int:
        return len(self.used_slots)

    @property
    def dense_width(self) -> int:
        return self.width if self.width <= MOST_DENSE else 0

    @property
    def factors(self) -> tuple[int, ...]:
        if self.width == 2:  # the second indicator is 1 minus the first
            return (0,)
        return tuple(feature for feature, slot in enumerate(self.used_slots) if COMMON <= self.shares[slot] < 1)

    @property
    def notices(self) -> list[str]:
        if not self.cut:
            return []
        return [
            f"{quoted(self.name)} has too many levels, so only the {len(self.common):,} commonest have a weight of "
            f"their own. The other levels that recur, in {percent(self.cut)} of the rows, share one."
        ]

    @property
    def levels(self) -> tuple[str, ...]:
        return self.common

    @property
    def typical_value(self) -> Value:
        commonest = int(np.argmax(self.shares[:-2])) if self.common else None
        return None if commonest is None or self.shares[-1] > self.shares[commonest] else self.common[commonest]

    @cached_property
    def average_row(self) -> Floats:
        """The training means of the features, which encode a row whose slot has no feature: (width,)."""
        average = np.array(self.shares)[self.used_slots]
        average[np.argsort(-average, kind="stable")[MOST_AVERAGED:]] = 0
        return average

    def slots(self, rows: TypedRows) -> Positions:
        """Return each row's index into `shares`: (rows,). A level that training never saw counts as rare."""
        codes, rare = self._level_codes(rows), len(self.common)
        return np.select([codes == BLANK, codes == UNSEEN], [rare + 1, rare], np.minimum(codes, rare))

    def encode(self, rows: TypedRows) -> Matrix:
        # Row f of `patterns` is feature f's one-hot row, and the last is the average row.
        pattern_of = np.full(len(self.shares), self.width)
        pattern_of[self.used_slots] = np.arange(self.width)
        chosen = pattern_of[self.slots(rows)]
        if self.width <= MOST_DENSE:
            patterns = np.vstack([np.eye(self.width), self.average_row], dtype=np.float32)
            return patterns.T.take(chosen, axis=1).T
        from scipy import sparse

        one_hot, average = sparse.eye_array(self.width, format="csr"), sparse.csr_array(self.average_row[None])
        return sparse.vstack([one_hot, average], "csr", np.float32)[chosen]

    def sql_features(self, steps: "Steps") -> "list[OneHot]":
        feature_of = {int(slot): feature for feature, slot in enumerate(self.used_slots)}
        known, rare = self.common + self.rare, len(self.common)
        results = {code: feature_of.get(min(code, rare)) for code in range(len(known))}
        results[BLANK] = feature_of.get(rare + 1)
        return [steps.one_hot(steps.level(self.name, known, results, feature_of.get(rare)), self.average_row)]

    def stored_numbers(self, rows: TypedRows) -> int:
        return len(rows) * (self.dense_width or 1)

    def describe(self) -> str:
        return some(self.common + self.rare, 6)

    def grid(self, weights: Floats, means: Floats) -> ValueGrid:
        levels = list(self.axis_levels)
        if self.shares[-1] or not levels:
            return ValueGrid([*levels, None], [*levels, "missing"])
        return ValueGrid([*levels], levels)

    def values(self, rows: TypedRows) -> list[Value]:
        known: dict[int, Value] = {BLANK: None, **dict(enumerate(self.common + self.rare))}
        pairs = zip(self._level_codes(rows).tolist(), rows.column(self.name).cells(rows.index), strict=True)
        return [known.get(code, cell) for code, cell in pairs]

    def warnings(self, rows: TypedRows) -> dict[str, Flags]:
        codes = self._level_codes(rows)
        return {
            "was not seen in training": codes == UNSEEN,
            "is missing, which it never was in training": (codes == BLANK) & (not self.shares[-1]),
        }

    def drift(self, rows: TypedRows, reference: Reference) -> Drift | None:
        here, before = np.bincount(self.slots(rows), minlength=len(self.shares)) / len(rows), np.array(self.shares)
        names, sizes = [*map(quoted, self.common), "rare or new", "missing"], (len(rows), reference.rows)
        worst = int(np.argmax(np.abs(here - before)))
        shifts = [Shift(f"is {names[worst]}", here[worst], before[worst], sizes, len(before))]
        # Many small shifts can add up to a large one, so the levels that grew are also tested as a group.
        if (grown := here > before).sum() > 1:
            what = f"is one of {grown.sum()} values such as {names[int(np.argmax(here - before))]}"
            shifts.append(Shift(what, here[grown].sum(), before[grown].sum(), sizes, 2 ** len(before)))
        return largest_shift(self.name, shifts, reference)

    @property
    def drawable(self) -> bool:
        return bool(self.common)

    @property
    def axis_levels(self) -> tuple[str, ...]:
        return tuple(self.common[slot] for slot in self._axis_slots)

    def positions(self, rows: TypedRows) -> Floats:
        by_slot = np.full(len(self.shares), np.nan)
        by_slot[self._axis_slots] = np.arange(len(self._axis_slots))
        return by_slot[self.slots(rows)]

    def features_at(self, positions: Floats) -> Floats:
        return (self._axis_slots[np.rint(positions).astype(int), None] == self.used_slots).astype(np.float64)

    def typical_features(self, means: Floats) -> Floats:
        return (self.used_slots == np.argmax(self.shares)).astype(np.float64)

    @cached_property
    def _axis_slots(self) -> Positions:
        """The commonest levels' slots, in the levels' order."""
        return np.sort(np.argsort(-np.array(self.shares[:-2]), kind="stable")[:GRID_LEVELS])

    def _level_codes(self, rows: TypedRows) -> Ints:
        """Return each row's index into `common + rare`, or BLANK, or UNSEEN: (rows,)."""
        return rows.level_codes(self.name, self.common + self.rare)
