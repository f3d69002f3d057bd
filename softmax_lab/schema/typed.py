"""Some of a table's rows as typed values. Training, inference, painting and scoring all read their columns here."""

import datetime
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from softmax_lab.schema.categories import BLANK, UNSEEN, Categories, as_categories, match
from softmax_lab.schema.choices import Choices, distinct_choices
from softmax_lab.schema.dates import Dates, Moments, distinct_dates, parse_dates
from softmax_lab.schema.formats import ColumnFormat, Kind
from softmax_lab.schema.kinds import CodeChanges, KindChanges, profile
from softmax_lab.schema.missing import is_code, stated_codes
from softmax_lab.schema.numbers import Numbers, parse_numbers, training_numbers
from softmax_lab.schema.reconcile import scoring_format, scoring_notices
from softmax_lab.schema.targets import column_named
from softmax_lab.tables import Column, Table, spell
from softmax_lab.tables.arrays import Flags, Floats, Ints, remembered, scalar, to_arrow

T = TypeVar("T")
Value = float | datetime.date | str | None  # one typed cell; None is a missing one

SHORT_TABLE = 4000  # rows: with fewer, NumPy's call overhead for each column outweighs the work


@dataclass(frozen=True, eq=False)
class TypedRows:
    """A selection of a table's rows, with a format for each column.

    A column is parsed when it is first asked for, and only once: every selection made by `take` shares the result.
    """

    table: Table
    index: NDArray[np.intp]  # (rows,) which rows of the table these are
    formats: Mapping[str, ColumnFormat]
    saved: Mapping[str, ColumnFormat] | None = None  # a model's formats, if these rows were parsed for scoring
    parsed: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls, table: Table, index: NDArray[np.intp] | None = None, *, kinds: KindChanges = (), missing: CodeChanges = ()
    ) -> "TypedRows":
        """Return rows to learn from, by default all. The formats come from the table itself and the user's changes."""
        formats = {name: found.format for name, found in profile(table, kinds, missing).items()}
        return cls(table, np.arange(len(table)) if index is None else index, formats)

    @classmethod
    def for_scoring(cls, table: Table, saved: Mapping[str, ColumnFormat]) -> "TypedRows":
        """Return all of a table's rows, with each column of `saved` read in the terms of that saved format."""
        from_workbook = bool(table.dialect and table.dialect.sheet)
        formats = {
            name: scoring_format(column_named(table, name), format, from_workbook=from_workbook)
            for name, format in saved.items()
        }
        return cls(table, np.arange(len(table)), formats, saved)

    def __len__(self) -> int:
        return len(self.index)

    def take(self, positions: Ints | slice) -> "TypedRows":
        """Return some of these rows, by their positions among them."""
        return replace(self, index=self.index[positions])

    def sample(self, most: int) -> "TypedRows":
        """Return at most `most` of the rows in their order, sampled at random with a fixed seed."""
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), min(most, len(self)), replace=False)))

    def whole_table(self) -> "TypedRows":
        """Return all of the table's rows."""
        return replace(self, index=np.arange(len(self.table)))

    def in_terms_of(self, saved: Mapping[str, ColumnFormat]) -> "TypedRows":
        """Return the same rows as a model with these saved formats parses them, or `self` if they already are."""
        own = self.formats if self.saved is None else self.saved
        if own is saved or all(own.get(name) is one or self._is_read_as(name, one) for name, one in saved.items()):
            return self
        return self.once(tuple(saved.items()), lambda: TypedRows.for_scoring(self.table, saved)).take(self.index)

    def fresh(self) -> "TypedRows":
        """Return the same rows with an empty cache of their own, which is freed with them."""
        return replace(self, parsed={})

    def excerpt(self) -> "TypedRows":
        """Return these rows as a table of their own, with the same formats."""
        return TypedRows(self.table.take(self.index), np.arange(len(self)), self.formats, self.saved)

    def with_values(self, values: Mapping[str, Sequence[Value]]) -> "TypedRows":
        """Return these rows with new values in some columns. Each column gets one value for each row."""
        table, new = self.table.take(self.index), {}
        for name, cells in values.items():
            column = self.column(name)
            if self.formats[name].percent:
                cells = [None if cell is None else f"{spell(cell)}%" for cell in cells]
            new[column.name] = Column.of(column.name, cells)
        table = replace(table, columns=tuple(new.get(column.name, column) for column in table.columns))
        formats = {**self.formats, **{name: self.formats[name].for_values() for name in values}}
        return TypedRows(table, np.arange(len(self)), formats, self.saved or self.formats)

    def column(self, name: str) -> Column:
        """Return the whole column of that name, whatever its case or padding, with its cells as typed."""
        return column_named(self.table, name)

    def cell_codes(self, name: str) -> Ints:
        """Return which of the column's distinct cells each row has: (rows,)."""
        return self.column(name).codes[self.index]

    def format(self, name: str, kind: Kind) -> ColumnFormat:
        """Return the format by which a column is read as that kind, whether or not that is the column's own kind."""
        format = self.formats.get(name)
        if format is not None and format.kind is kind:
            return format
        if kind is Kind.NUMBER:
            return self.once(("format", name, kind), lambda: training_numbers(self.column(name)).format)
        if kind is Kind.DATE:
            return self.once(("format", name, kind), lambda: distinct_dates(self.column(name)).format)
        return ColumnFormat(kind, format.missing_codes if format else stated_codes(self.column(name)))

    def numbers(self, name: str) -> Floats:
        """Return a column's numbers, with NaN where a cell is missing or unreadable: (rows,)."""
        return self._distinct_numbers(name).values.take(self.cell_codes(name))

    def number_columns(self, names: tuple[str, ...]) -> Floats:
        """Return several columns' numbers: (columns, rows). A short table caches the stacked array for its folds."""
        if len(self.table) > SHORT_TABLE:
            return np.array([self.numbers(name) for name in names])
        whole = self.whole_table()
        return self.once(("numbers", names), lambda: np.array([whole.numbers(name) for name in names]))[:, self.index]

    def dates(self, name: str) -> Moments:
        """Return a column's dates in seconds, with NaT where a cell is missing or unreadable: (rows,)."""
        return self._distinct_dates(name).values.take(self.cell_codes(name))

    def unreadable(self, name: str, kind: Kind) -> Flags:
        """Return which rows have something typed that can't be read as this kind, a date or a number: (rows,)."""
        parsed = self._distinct_dates(name) if kind is Kind.DATE else self._distinct_numbers(name)
        return parsed.unreadable.take(self.cell_codes(name))

    def categories(self, name: str) -> Categories:
        """Return the whole column's levels, and the level of each of these rows."""
        codes = self.format(name, Kind.CATEGORY).missing_codes
        found = self.once(("categories", name), lambda: as_categories(self.column(name), codes))
        return replace(found, codes=found.codes[self.index])

    def level_codes(self, name: str, levels: tuple[str, ...]) -> Ints:
        """Return each row's index in `levels`, or BLANK, or UNSEEN: (rows,)."""
        if self.saved is not None:
            codes = self.format(name, Kind.CATEGORY).missing_codes
            return self.once(("levels", name, levels), lambda: match(self.column(name), levels, codes))[self.index]
        own, index_of = self.categories(name), {level: index for index, level in enumerate(levels)}
        return np.array([*(index_of.get(level, UNSEEN) for level in own.levels), BLANK], np.int32)[own.codes]

    def choices(self, name: str, levels: tuple[str, ...] | None = None) -> Choices:
        """Return which of `levels`, by default its own choices, each row of a multi-select column has ticked."""
        column, cells = self.column(name), self.cell_codes(name)
        found = self.once(("choices", name, levels), lambda: distinct_choices(column, self.formats[name], levels))
        return Choices(found.levels, found.ticked[cells], found.blank[cells], found.unseen[cells])

    def distinct_texts(self, name: str) -> pa.Array:
        """Return a text column's distinct cells, with "" for a missing code. `cell_codes` says which a row has."""
        values, codes = self.column(name).values, self.format(name, Kind.TEXT).missing_codes
        return _without_codes(values, codes) if codes else values

    def notices(self) -> list[str]:
        """Return a sentence on each guess and each conflict in reading a scored file by the saved formats."""
        return [
            notice
            for name, saved in (self.saved or {}).items()
            for notice in scoring_notices(self.column(name), saved, self.formats[name])
        ]

    def once(self, key: Hashable, parse: Callable[[], T]) -> T:
        """Return `parse()`, cached under `key` for all selections of this table.

        `parse` must fit nothing to the data, since the table holds the test rows too.
        """
        if key not in self.parsed:
            self.parsed[key] = parse()
        return self.parsed[key]

    def _is_read_as(self, name: str, saved: ColumnFormat) -> bool:
        """Whether a column is read in the terms of this saved format."""
        return saved == (self.format(name, saved.kind) if self.saved is None else self.saved.get(name))

    def _distinct_numbers(self, name: str) -> Numbers:
        return self.once(("numbers", name), lambda: parse_numbers(self.column(name), self.format(name, Kind.NUMBER)))

    def _distinct_dates(self, name: str) -> Dates:
        return self.once(("dates", name), lambda: parse_dates(self.column(name), self.format(name, Kind.DATE)))


@remembered
def _without_codes(texts: pa.Array, codes: tuple[str, ...]) -> pa.Array:
    """Return the texts with "" in place of each missing code."""
    return pc.if_else(to_arrow(is_code(texts, codes)), scalar(""), texts)
