"""A table: the cells as they were typed, where they came from and what was assumed in reading them."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from softmax_lab.errors import InputError
from softmax_lab.tables.arrays import Flags, Ints
from softmax_lab.tables.column import Column, Declared, RowIndex
from softmax_lab.tables.dialect import Dialect
from softmax_lab.tables.text import folded, spell, unique_names

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Skipped:
    """Lines of a file that were not read as rows, for one reason. `Dialect.keep` takes a line back."""

    reason: str  # such as "title", "total" or "empty"
    lines: Ints  # counted from 1
    texts: tuple[str, ...] = ()  # what the first of those lines say; none for empty ones


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with each row's line in its file and notices on how the file was read."""

    name: str
    columns: tuple[Column, ...]
    lines: Ints  # (rows,) where each row starts in its file, counted from 1
    problems: Mapping[int, str] = field(default_factory=dict)  # row index -> why its fields can't be trusted
    notices: tuple[str, ...] = ()
    dialect: Dialect | None = None
    sheets: tuple[str, ...] = ()  # all the sheets of the workbook that it came from
    skipped: tuple[Skipped, ...] = ()  # every line of the file that is neither the header nor part of a row

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def stem(self) -> str:
        """The file's name without its extension, for naming the files made from it."""
        return PurePath(self.name.removesuffix(".gz")).stem or "table"

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns' names, in order."""
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_folded_name(self) -> dict[str, Column]:
        return {folded(column.name): column for column in reversed(self.columns)}

    @cached_property
    def trusted(self) -> Flags:
        """(rows,) which rows have the right number of fields."""
        return ~np.isin(np.arange(len(self)), list(self.problems))

    def __getitem__(self, name: str) -> Column:
        return self._by_name[name]

    def find(self, name: str) -> Column | None:
        """Return the column of this name, whatever its case or padding, or None."""
        return self._by_name[name] if name in self._by_name else self._by_folded_name.get(folded(name))

    def take(self, rows: RowIndex) -> Table:
        """Return the table with only these rows (indices, a mask or a slice), with their lines and problems."""
        rows = np.arange(len(self))[rows]
        malformed = np.flatnonzero(~self.trusted[rows])
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            lines=self.lines[rows],
            problems={int(new): self.problems[rows[new]] for new in malformed},
        )

    @cached_property
    def digest(self) -> str:
        """A hash that differs between tables that differ in a name, in a cell or in how their cells are to be read."""
        state = hashlib.sha256(repr(list(self.problems)).encode())
        described = cache(repr)  # most columns have the same context
        for column in self.columns:
            about = (column.name, len(column), len(column.values), described((column.context, column.declared)))
            state.update(repr(about).encode())
            for part in (*column.values.buffers()[1:], np.ascontiguousarray(column.codes).data):
                state.update(part or b"")
        return state.hexdigest()[:32]

    @cached_property
    def nbytes(self) -> int:
        """About how much memory it takes."""
        originals = sum(column.original.nbytes for column in self.columns if column.original)
        return (
            self.lines.nbytes
            + originals
            + sum(column.values.get_total_buffer_size() + column.codes.nbytes for column in self.columns)
        )

    def to_frame(self, rows: RowIndex | None = None) -> pd.DataFrame:
        """Return these rows, or all, as a DataFrame of text."""
        import pandas as pd

        return pd.DataFrame({column.name: column.cells(rows) for column in self.columns}, dtype="str")

    @staticmethod
    def of(name: str, cells: Mapping[str, Iterable[Any]]) -> Table:
        """Make a table from cells by column name. Rows are numbered as they would be in a file with a header."""
        return Table.from_columns(name, [Column.of(key, column) for key, column in cells.items()])

    @staticmethod
    def from_columns(name: str, columns: Sequence[Column]) -> Table:
        """Make a table from columns. Raises InputError if their lengths differ."""
        if len({len(column) for column in columns}) > 1:
            raise InputError("The columns have different numbers of rows.")
        return Table(name, tuple(columns), np.arange(len(columns[0]) if columns else 0) + 2)

    @staticmethod
    def stacked(tables: Sequence[Table]) -> Table:
        """Make one table of the rows of several that have the same columns. Problems and originals are dropped."""
        columns = (_stacked(parts) for parts in zip(*(table.columns for table in tables), strict=True))
        lines = np.concatenate([table.lines for table in tables])
        return replace(tables[0], columns=tuple(columns), lines=lines, problems={})

    @staticmethod
    def from_frame(frame: pd.DataFrame, name: str = "") -> Table:
        """Make a table from a DataFrame. An ordered categorical keeps its order, as declared levels."""
        names = unique_names([str(label) for label in frame.columns])
        return Table.from_columns(name, list(map(series_column, names, (series for _, series in frame.items()))))


def _stacked(parts: Sequence[Column]) -> Column:
    """Return one column with the rows of several."""
    starts = np.cumsum([0, *(len(part.values) for part in parts)])
    codes = np.concatenate([part.codes + start for part, start in zip(parts, starts[:-1], strict=True)])
    native = np.concatenate(
        [np.zeros(len(part.values), bool) if part.native is None else part.native for part in parts]
    )
    values = pa.concat_arrays([part.values for part in parts])
    return replace(
        parts[0], values=values, codes=codes, native=native if native.any() else None, original=None
    ).compact()


def series_column(name: str, series: pd.Series) -> Column:
    """Return a pandas Series as a column."""
    if series.dtype == "str":
        return Column.from_arrow(name, pa.array(series))
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        return Column.of(name, series.to_numpy())
    column = Column.of(name, series.astype(object).to_numpy(na_value=None))
    if getattr(series.dtype, "ordered", False):
        return replace(column, declared=Declared("category", levels=tuple(map(spell, series.cat.categories))))
    return column
