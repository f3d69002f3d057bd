"""Turning what a Python caller passes as data into a Table."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, Unpack

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.io import read
from softmax_lab.schema.context import with_context
from softmax_lab.tables import NO_HEADER, Dialect, Table, spell

if TYPE_CHECKING:
    import pandas as pd

    Data: TypeAlias = pd.DataFrame | str | os.PathLike[str] | Table


class ReadingOptions(TypedDict, total=False):
    """The commands' options that say how a file is written. Each is worked out unless given."""

    encoding: str
    separator: str
    header: int | Literal["none"]
    decimal: str
    day_first: bool
    sheet: str
    missing: Iterable[object]
    keep_lines: Iterable[int]


def as_table(data: "Data", expect: Sequence[str] = (), **options: Unpack[ReadingOptions]) -> Table:
    """Return a DataFrame, or the file at a path, as a Table. `expect` is as in `softmax_lab.io.read`."""
    if unknown := options.keys() - ReadingOptions.__annotations__.keys():
        raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}")
    header, missing = options.get("header"), options.get("missing")
    dialect = Dialect(
        encoding=options.get("encoding"),
        separator=options.get("separator"),
        header=NO_HEADER if header == "none" else header,
        decimal=options.get("decimal"),
        day_first=options.get("day_first"),
        sheet=options.get("sheet"),
        missing=None if missing is None else tuple(as_names(missing)),
        keep=tuple(options.get("keep_lines", ())),
    )
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        with Path(data).open("rb") as file:
            return read(file.read(limits.FILE_BYTES + 1), Path(data).name, dialect, expect=expect)
    import pandas as pd

    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame or a file's path, not a {type(data).__name__}.")
    if data.empty:
        raise InputError("The DataFrame is empty.")
    table = Table.from_frame(data)
    return replace(with_context(table, dialect), dialect=None) if options else table


def as_names(names: object) -> list[str]:
    """Return one name or value, or an iterable of them, as a list of strings spelled as a Table spells them."""
    return (
        [spell(name) for name in names]
        if isinstance(names, Iterable) and not isinstance(names, str)
        else [spell(names)]
    )
