"""A view of some of a table's rows, which parses each column once however many views there are."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from softmax_lab.schema import column_named
from softmax_lab.tables import Column, Table

T = TypeVar("T")
Block = NDArray[np.float32]  # features by rows, so that each feature is contiguous

# What a model file may hold. These bounds are checked as it is loaded.
LARGEST = 1e100
Ordinary = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Meta(ge=1 / LARGEST, le=LARGEST)]
Share = Annotated[float, Meta(ge=0, le=1)]


@dataclass(frozen=True, eq=False)
class Rows:
    table: Table
    index: NDArray[np.intp]
    parsed: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, table: Table, index: NDArray[np.intp] | None = None) -> "Rows":
        return cls(table, np.arange(len(table)) if index is None else index)

    def __len__(self) -> int:
        return len(self.index)

    def take(self, positions: NDArray[np.intp] | slice) -> "Rows":
        return Rows(self.table, self.index[positions], self.parsed)

    def column(self, name: str) -> Column:
        """The whole column of that name, whatever its case or padding."""
        return column_named(self.table, name)

    def once(self, key: Hashable, parse: Callable[[], T]) -> T:
        """Something read from the whole table. It must learn nothing from it, as test rows are in there too."""
        if key not in self.parsed:
            self.parsed[key] = parse()
        return self.parsed[key]
