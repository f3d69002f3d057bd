"""How one column's cells become values."""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from softmax_lab.schema import units

DecimalMark = Literal[".", ",", ".,"]  # the last is for a column that uses both, and never groups thousands
LimitRule = Literal["half", "limit", "missing"]


class Kind(StrEnum):
    """What a column holds. Identifiers and constants are not used as inputs."""

    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"
    IDENTIFIER = "identifier"
    CONSTANT = "constant"


class Extent(Struct, frozen=True, array_like=True):
    """The range and typical magnitude of a training column, which tell 8,500 from 8.5 or 45 from 0.45 in scoring."""

    low: float
    high: float
    size: Annotated[float, Meta(ge=0)]  # the median absolute value of those that are not zero


class ColumnFormat(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Everything that it takes to turn a cell into a value. Training works it out, and the model saves it.

    A cell that can be read in only one way, such as 47,5 or 25/01/2024, is read that way whatever the format says.
    """

    kind: Kind
    missing_codes: tuple[str, ...] = ()  # cells that mean "no answer", such as 999

    # Numbers
    decimal: DecimalMark = "."  # settles cells such as 1,234
    unit: Annotated[str, Meta(max_length=10)] = ""  # what cells with a unit are converted to; see `units`
    percent: bool = False  # the values are in per cent, so that 45% is 45
    shares: bool = False  # cells without a per cent sign are shares, so that 0.45 and 45% are the same
    clock: bool = False  # the cells are times such as 9:30, and the values are hours
    binary: bool = False  # the values are 0 and 1, for which FALSE and TRUE may stand
    limits: LimitRule = "limit"  # <1.0 is read as half of 1.0, as 1.0, or as a missing cell
    extent: Extent | None = None

    # Dates
    day_first: bool | None = None  # settles cells such as 01/02/2024; None if the column has no such order
    first_year: Annotated[int, Meta(ge=-100, le=9999)] | None = None  # two-digit years lie in the 100 from this one
    pattern: str = ""  # a `strptime` pattern that the file declared

    # Categories
    separator: str = ""  # between the choices of a multi-select cell, as in Email;Chat

    @property
    def unit_name(self) -> str:
        """The unit to show beside the values, or "" if they have none."""
        return units.name(self.unit)

    def for_values(self) -> "ColumnFormat":
        """Return the format for cells that a program wrote from this column's values, and that need no converting."""
        return structs.replace(self, decimal=".", shares=False, clock=False, pattern="")
