"""A table and a spec, resolved into labelled rows."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.features.rows import Rows
from softmax_lab.schema import Kind, as_categories, as_dates, as_numbers, labels
from softmax_lab.tables import Table
from softmax_lab.training.specs import DataSpec, inputs

Index = NDArray[np.intp]

POOLED = "(rare classes)"
CHANCE_TWINS = 5  # when chance alone gives a row this many twins, repeats are real cases rather than copies


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows to learn from. The arrays have one entry for each of `rows`."""

    spec: DataSpec
    kinds: dict[str, Kind]
    pixels: tuple[str, ...]
    classes: tuple[str, ...]
    rows: Rows
    y: Index
    groups: Index  # rows of one group never fall on both sides of a split
    duplicates: int  # rows of the table that repeat an earlier one, inputs and label, beyond what chance explains

    @classmethod
    def of(cls, table: Table, spec: DataSpec) -> "Dataset":
        classes, y = _classes(table, spec)
        kinds, pixels = inputs(table, spec)
        index = np.flatnonzero(y >= 0)
        groups = _identical(table, kinds | dict.fromkeys(pixels, Kind.NUMBER), index)
        firsts = np.sort(np.unique(groups * len(classes) + y[index], return_index=True)[1])
        duplicates = len(index) - len(firsts)
        if spec.drop_duplicates:
            index, groups = index[firsts], groups[firsts]
        if spec.group:
            groups = _joined(groups, as_categories(table[spec.group]).codes[index])
            if len(np.unique(groups)) < 3:
                raise InputError(f"“{spec.group}” makes fewer than three groups, too few to train, choose and test.")
        return cls(spec, kinds, pixels, classes, Rows.of(table, index), y[index], groups, duplicates)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, positions: Index) -> "Dataset":
        return replace(self, rows=self.rows.take(positions), y=self.y[positions], groups=self.groups[positions])

    @property
    def weights(self) -> NDArray[np.float64] | None:
        """With balanced classes, each class weighs the same in total."""
        if not self.spec.balanced:
            return None
        counts = np.bincount(self.y)
        return len(self) / np.count_nonzero(counts) / counts[self.y]


def _classes(table: Table, spec: DataSpec) -> tuple[tuple[str, ...], Index]:
    found = labels(table, spec.target)
    counts = np.bincount(found.y[found.y >= 0], minlength=len(found.classes))
    own = counts >= max(spec.drop_below, spec.pool_below)
    pooled = ~own & (counts >= spec.drop_below)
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
