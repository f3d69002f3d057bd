"""A table and a recipe, resolved into labelled rows, and the ways to split them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from softmax_core.selection import folds, hold_out
from softmax_lab.errors import InputError
from softmax_lab.features.rows import Rows
from softmax_lab.models.recipe import Recipe, inputs
from softmax_lab.tables import Kind, Table, as_categories, as_dates, as_numbers, labels

Index = NDArray[np.intp]
Progress = Callable[[float, str], None]  # the share done, and what is going on; it may raise to stop the work

FOLDS = 5
POOLED = "(rare classes)"
CHANCE_TWINS = 5  # when chance alone gives a row this many twins, repeats are real cases rather than copies


def unwatched(share: float, message: str) -> None:
    """The progress of work that nobody is watching."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one stretch of a longer job."""
    return lambda share, message: progress(start + share * (end - start), message)


@dataclass(frozen=True, eq=False)
class Task:
    """Labelled rows to learn from. The arrays have one entry for each of `rows`."""

    recipe: Recipe
    kinds: dict[str, Kind]
    pixels: tuple[str, ...]
    classes: tuple[str, ...]
    rows: Rows
    y: Index
    groups: Index  # rows of one group never fall on both sides of a split
    times: NDArray[np.float64] | None  # set when the latest rows are the ones to test on
    duplicates: int  # rows of the table that repeat an earlier one, inputs and label, beyond what chance explains

    @classmethod
    def of(cls, table: Table, recipe: Recipe) -> "Task":
        classes, y = _classes(table, recipe)
        kinds, pixels = inputs(table, recipe)
        index = np.flatnonzero(y >= 0)
        groups = _identical(table, kinds | dict.fromkeys(pixels, Kind.NUMBER), index)
        firsts = np.sort(np.unique(groups * len(classes) + y[index], return_index=True)[1])
        duplicates = len(index) - len(firsts)
        if recipe.drop_duplicates:
            index, groups = index[firsts], groups[firsts]
        if recipe.group:
            groups = _joined(groups, as_categories(table[recipe.group]).codes[index])
            if len(np.unique(groups)) < 3:
                raise InputError(f"“{recipe.group}” makes fewer than three groups, too few to train, choose and test.")
        times = _times(table, recipe.latest, index, groups) if recipe.latest else None
        return cls(recipe, kinds, pixels, classes, Rows.of(table, index), y[index], groups, times, duplicates)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, positions: Index) -> "Task":
        times = None if self.times is None else self.times[positions]
        return replace(
            self, rows=self.rows.take(positions), y=self.y[positions], groups=self.groups[positions], times=times
        )

    @property
    def weights(self) -> NDArray[np.float64] | None:
        """With balanced classes, each class weighs the same in total."""
        if not self.recipe.balanced:
            return None
        counts = np.bincount(self.y)
        return len(self) / np.count_nonzero(counts) / counts[self.y]

    def split(self) -> tuple["Task", "Task"]:
        """The training rows and the test rows."""
        share = self.recipe.test_share
        if self.times is not None:
            train, test = _latest(self.times, share)
        elif self.recipe.test_first:
            test, train = np.split(np.arange(len(self)), [round(share * len(self))])
        else:
            train, test = hold_out(self.y, self.groups, share, self.recipe.seed)
        if not (len(train) and len(test)):
            cause = (
                f"too few different dates in “{self.recipe.latest}”" if self.recipe.latest else "too few different rows"
            )
            raise InputError(f"There are {cause} to hold some out for testing.")
        return self.take(train), self.take(test)

    def folds(self) -> list[tuple["Task", "Task"]]:
        """Training and validation rows for cross-validation. With dates, the past predicts what came next."""
        if self.times is not None:
            pairs = [_latest(self.times, 1 / FOLDS)]
        else:
            pairs = folds(self.y, self.groups, FOLDS, self.recipe.seed)
        return [(self.take(train), self.take(test)) for train, test in pairs if len(train) and len(test)]


def _classes(table: Table, recipe: Recipe) -> tuple[tuple[str, ...], Index]:
    found = labels(table, recipe.target)
    counts = np.bincount(found.y[found.y >= 0], minlength=len(found.classes))
    own = counts >= max(recipe.drop_below, recipe.pool_below)
    pooled = ~own & (counts >= recipe.drop_below)
    classes = (*compress(found.classes, own), *([POOLED] if pooled.any() else []))
    if len(classes) < 2:
        raise InputError("Leaving out or pooling the rare classes would leave fewer than two classes.")
    numbers = np.select([own, pooled], [np.cumsum(own) - 1, own.sum()], -1)
    return classes, np.append(numbers, -1)[found.y]


def _identical(table: Table, kinds: dict[str, Kind], index: Index) -> Index:
    """A number for each row, shared by rows with the same inputs and given in order of first appearance."""
    keys, twins = np.zeros(len(index), dtype=np.uint64), float(len(index))
    for name, kind in kinds.items():
        column = table[name]
        if kind is Kind.NUMBER:
            cells = np.nan_to_num(as_numbers(column).values[index] + 0.0, nan=np.inf).view(np.uint64)
        elif kind is Kind.DATE:
            cells = as_dates(column).values[index].view(np.uint64)
        else:
            cells = as_categories(column).codes[index].astype(np.uint64)
        keys = (keys ^ cells) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(31)
        if twins > CHANCE_TWINS:
            twins *= np.sum((np.unique(cells, return_counts=True)[1] / len(index)) ** 2)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.arange(len(index)) if twins > CHANCE_TWINS else firsts[groups]


def _joined(groups: Index, codes: NDArray[np.integer]) -> Index:
    """The groups that keep both groupings together. A blank code joins nothing."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset, known = groups.max() + 1, codes >= 0
    size = offset + max(codes.max(), 0) + 1
    links = coo_array(
        (np.ones(known.sum()), (groups[known], offset + codes[known].astype(np.intp))), shape=(size, size)
    )
    return connected_components(links, directed=False)[1][groups].astype(np.intp)


def _times(table: Table, name: str, index: Index, groups: Index) -> NDArray[np.float64]:
    """Each row's time: the earliest in its group, so that groups stay whole. Undated rows count as oldest."""
    dates = as_dates(table[name]).values[index]
    if np.isnat(dates).all():
        raise InputError(f"“{name}” holds no dates, so there are no latest rows to test on.")
    earliest = np.full(groups.max() + 1, np.inf)
    np.minimum.at(earliest, groups, np.where(np.isnat(dates), -np.inf, dates.astype(np.int64)))
    return earliest[groups]


def _latest(times: NDArray[np.float64], share: float) -> tuple[Index, Index]:
    """Cut between two dates, as near as can be to the wanted share."""
    dates, counts = np.unique(times, return_counts=True)
    earlier = np.cumsum(counts)[:-1]
    cut = dates[np.argmin(np.abs(earlier - (1 - share) * len(times)))] if len(earlier) else dates[0]
    return np.flatnonzero(times <= cut), np.flatnonzero(times > cut)
