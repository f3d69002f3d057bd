"""How a file is written: the options that it is read with."""

from dataclasses import dataclass

NO_HEADER = 0
SPACES, GAPS, ONE_COLUMN = " ", "  ", "\n"  # separators: any run of white space, two spaces or more, and none


@dataclass(frozen=True)
class Dialect:
    """How a file is written. None means 'work it out' when reading, and 'does not apply' on a table that was read."""

    encoding: str | None = None
    separator: str | None = None  # one character, SPACES, GAPS or ONE_COLUMN
    header: int | None = None  # the header's line, counted from 1, or NO_HEADER
    decimal: str | None = None  # "." or ","
    day_first: bool | None = None
    sheet: str | None = None
    missing: tuple[str, ...] | None = None  # the cells that mean "no answer"; () says that there are none
    keep: tuple[int, ...] = ()  # lines to read as rows, even if they look like titles, totals or notes


AUTOMATIC = Dialect()


@dataclass(frozen=True)
class Context:
    """What is known, from outside a column, of how its numbers and dates are spelled."""

    chosen: Dialect = AUTOMATIC  # by the user: overrules the column
    seen: Dialect = AUTOMATIC  # elsewhere in the file: settles what the column leaves open
    na_missing: bool = False  # NA is this file's word for no value, and not one of this column's categories
