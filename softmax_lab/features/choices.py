"""Multi-select columns: an indicator for each choice."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from softmax_lab.features.base import GRID_LEVELS, ColumnEncoder, ValueGrid
from softmax_lab.features.categories import COMMON
from softmax_lab.features.drift import Drift, Reference, Shift, largest_shift
from softmax_lab.features.fields import Share
from softmax_lab.schema import Kind, TypedRows, Value
from softmax_lab.tables.arrays import Flags, Floats
from softmax_lab.wording import quoted, some

if TYPE_CHECKING:
    from softmax_lab.features.sql import Sql, Steps


class ChoicesEncoder(ColumnEncoder, frozen=True, tag="choices"):
    """A feature for each choice, which is 1 in the rows that ticked it. A blank cell has ticked none."""

    kind: ClassVar[Kind] = Kind.CATEGORY

    choices: tuple[str, ...]
    shares: tuple[Share, ...]  # of the training rows that ticked each

    def __post_init__(self) -> None:
        if len(self.shares) != len(self.choices):
            raise ValueError("a multi-select column's shares don't match its choices")

    @classmethod
    def learn(cls, rows: TypedRows, name: str) -> "ChoicesEncoder":
        """Learn a column from training rows. A choice that fewer than two of them ticked gets no feature."""
        found = rows.choices(name)
        counts = found.ticked.sum(axis=0)
        kept = np.flatnonzero(counts >= 2)
        return cls(name, tuple(found.levels[level] for level in kept), tuple((counts[kept] / len(rows)).tolist()))

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name} includes {choice}" for choice in self.choices]

    @property
    def factors(self) -> tuple[int, ...]:
        return tuple(feature for feature, share in enumerate(self.shares) if COMMON <= share < 1)

    @property
    def levels(self) -> tuple[str, ...]:
        return self.choices

    @property
    def typical_value(self) -> Value:
        return self.choices[int(np.argmax(self.shares))] if self.choices else None

    def encode(self, rows: TypedRows) -> NDArray[np.float32]:
        return rows.choices(self.name, self.choices).ticked.astype(np.float32)

    def sql_features(self, steps: "Steps") -> "list[Sql]":
        return steps.includes(self.name, self.choices)

    def describe(self) -> str:
        return f"Any of {some(self.choices, 6)}"

    def grid(self, weights: Floats, means: Floats) -> ValueGrid:
        commonest = np.sort(np.argsort(-np.array(self.shares), kind="stable")[: GRID_LEVELS - 1])
        choices = [self.choices[choice] for choice in commonest]
        return ValueGrid([None, *choices], ["none", *(f"only {choice}" for choice in choices)])

    def warnings(self, rows: TypedRows) -> dict[str, Flags]:
        return {"has a choice that the model doesn't know": rows.choices(self.name, self.choices).unseen}

    def drift(self, rows: TypedRows, reference: Reference) -> Drift | None:
        here, sizes = rows.choices(self.name, self.choices).ticked.mean(axis=0), (len(rows), reference.rows)
        shifts = (
            Shift(f"includes {quoted(choice)}", share, before, sizes, len(self.choices))
            for choice, share, before in zip(self.choices, here, self.shares, strict=True)
        )
        return largest_shift(self.name, shifts, reference)
