"""The one interface of column encoders. Code outside this package uses it, and never asks which encoder it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pyarrow as pa
from msgspec import Struct
from numpy.typing import NDArray

from softmax_core import Matrix
from softmax_lab.errors import InputError
from softmax_lab.features.drift import Drift, Reference
from softmax_lab.features.phrases import cells_as_typed, filled_or
from softmax_lab.progress import Progress
from softmax_lab.schema import Kind, TypedRows, Value
from softmax_lab.tables.arrays import Flags, Floats, spelled
from softmax_lab.wording import quoted

if TYPE_CHECKING:
    from softmax_lab.features.scales import Scale
    from softmax_lab.features.sql import OneHot, Sql, Steps

Positions = NDArray[np.intp]

GRID_LEVELS = 12  # the most levels or words that a chart shows of one column


@dataclass(frozen=True)
class ValueGrid:
    """Values to set a column to, one after another, to see its partial dependence."""

    values: list[Value]
    labels: list[str]  # each value in words
    ordered: bool = False  # they are numbers or dates in rising order


@dataclass(frozen=True, eq=False)
class Contrast:
    """The two classes whose log-odds a reason explains in each row, with the weights of one column's features."""

    weights: Floats  # (classes, width) of one column's features
    favoured: Positions  # (rows,) the index of the class that the column is evidence for
    other: Positions  # (rows,) the index of the class that it is compared with


class ColumnEncoder(Struct, frozen=True, dict=True, tag_field="type", forbid_unknown_fields=True):
    """A pure transform from one column's typed values to features, with what training learned about the column.

    A new kind of column subclasses this, and joins `encoder.AnyColumnEncoder` so that it can be saved.
    """

    kind: ClassVar[Kind]
    quotes_cells: ClassVar[bool] = True  # whether a note on a row quotes its cell

    name: str

    # The features

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the table's columns that are read."""
        return (self.name,)

    @property
    def feature_names(self) -> list[str]:
        """A readable name for each feature. The names contain the user's text, unescaped."""
        raise NotImplementedError

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.feature_names)

    @property
    def dense_width(self) -> int:
        """The number of features that are held densely. The others are sparse."""
        return self.width

    @property
    def factors(self) -> tuple[int, ...]:
        """The indices, within this column's features, of those that may enter interactions with other columns."""
        return ()

    @property
    def notices(self) -> list[str]:
        """A message for each size limit that truncated the column's levels or vocabulary."""
        return []

    def prepare(self, rows: TypedRows, progress: Progress) -> None:
        """Do and cache any slow work that `encode` needs for these rows, so that its progress can be reported."""

    def encode(self, rows: TypedRows) -> Matrix:
        """Return the rows' features in float32: (rows, width)."""
        raise NotImplementedError

    def stored_numbers(self, rows: TypedRows) -> int:
        """Return about how many numbers `encode(rows)` holds, without encoding."""
        return len(rows) * self.width

    def sql_features(self, steps: "Steps") -> "Sequence[Sql | OneHot]":
        """Return the features in order as SQL, defining in `steps` what they share. Raises InputError if SQL can't."""
        raise InputError(
            f"{quoted(self.name)} is {self.kind}, which SQL can't encode. Train without it (--ignore), or score with "
            "softmax-lab predict or from Python."
        )

    # The column as training saw it

    @property
    def scale(self) -> "Scale | None":
        """The training values' quantiles, centre and spread, for a number or a date."""
        return None

    @property
    def levels(self) -> tuple[str, ...]:
        """The values to choose from, for a category."""
        return ()

    @property
    def unit(self) -> str:
        """The unit of a number, or ""."""
        return ""

    @property
    def step(self) -> float:
        """The step size of this column's number input in a form."""
        return 1.0

    @property
    def has_time(self) -> bool:
        """Whether a date's time of day matters."""
        return False

    @property
    def typical_value(self) -> Value:
        """The median or the commonest value, which may be a missing one."""
        return None

    def describe(self) -> str:
        """Return what the column held in training, in a few words."""
        raise NotImplementedError

    def grid(self, weights: Floats, means: Floats) -> ValueGrid:
        """Return values for partial dependence, given the features' weights (classes, width) and means (width,)."""
        raise NotImplementedError

    # Scored rows

    def values(self, rows: TypedRows) -> list[Value]:
        """Return each row's parsed value, such as a number, a date or a level, or None where it is missing."""
        return [cell or None for cell in rows.column(self.name).cells(rows.index)]

    def warnings(self, rows: TypedRows) -> dict[str, Flags]:
        """Return a mask (rows,) for each possible problem, keyed by a message that follows the column's name."""
        raise NotImplementedError

    def drift(self, rows: TypedRows, reference: Reference) -> Drift | None:
        """Return how these rows differ from the training rows, or None unless that is both large and significant."""
        raise NotImplementedError

    @property
    def parts(self) -> Mapping[str, Positions | None]:
        """The feature indices of each named group that gets a reason of its own. None means all the features."""
        return {self.name: None}

    def phrases(self, rows: TypedRows, label: str, contrast: Contrast) -> pa.Array:
        """Return what each row holds, such as "age is 8", with `label` as the name of the column or of its part."""
        cells = cells_as_typed(rows, self.name)
        return filled_or(cells, spelled(f"{label} is ", cells), f"{label} is missing")

    # The column as an axis of a picture

    @property
    def drawable(self) -> bool:
        """Whether the column can be an axis. Only then do `positions` and `features_at` work."""
        return False

    @property
    def axis_title(self) -> str:
        """The title of its axis."""
        return self.name

    @property
    def axis_levels(self) -> tuple[str, ...]:
        """The levels at positions 0, 1, 2, … of its axis, or () if the axis is continuous."""
        return ()

    def positions(self, rows: TypedRows) -> Floats:
        """Return each row's coordinate on the axis, or NaN if its value is missing or not on the axis: (rows,)."""
        raise NotImplementedError

    def features_at(self, positions: Floats) -> Floats:
        """Return the first features, those that vary along the axis, at these positions: (positions, features)."""
        raise NotImplementedError

    def typical_features(self, means: Floats) -> Floats:
        """Return the features (width,) of `typical_value`. The training `means` fill any that it doesn't determine."""
        return means
