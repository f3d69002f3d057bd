"""A table: the cells as they were typed, where they came from and what was assumed in reading them."""

from __future__ import annotations

import datetime
import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.tables.arrays import Flags, Ints, lengths, remembered, strings, to_arrow, to_numpy

if TYPE_CHECKING:
    import pandas as pd

Rows = Sequence[int] | NDArray[Any] | slice  # indices or a mask
GLANCE = 500  # cells
NO_HEADER = 0
PLACEHOLDER = re.compile(r"column_\d+")  # the name of a column that had none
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


@dataclass(frozen=True)
class Declared:
    """What a file with a schema (SPSS, Stata, ARFF) states about one of its columns."""

    kind: Literal["number", "category", "date", "text"] | None = None
    label: str = ""  # the variable's label, such as "Age in years"
    levels: tuple[str, ...] = ()  # its value labels or nominal values, in the file's order
    missing: tuple[str, ...] = ()  # the cells that mean "no answer", spelled as they are in the column
    date_format: str = ""  # a `strptime` pattern


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct cell is held, and so parsed, once. Some of `values` may be in no row: see `counts`."""

    name: str
    values: pa.Array  # (distinct,) strings
    codes: Ints  # (rows,) indices into values
    native: Flags | None = None  # (distinct,) the values that came as real numbers, written here with a point
    context: Context = Context()
    declared: Declared = Declared()

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self, rows: Rows | None = None) -> list[str]:
        return self.values.take(to_arrow(self.codes if rows is None else self.codes[rows])).to_pylist()

    def take(self, rows: Rows) -> Column:
        return replace(self, codes=self.codes[rows])

    def compact(self) -> Column:
        """The same cells, with `values` that are distinct and all in use."""
        used = np.flatnonzero(self.counts)
        encoded = self.values.take(to_arrow(used)).dictionary_encode()
        recode = np.zeros(len(self.values), self.codes.dtype)
        recode[used] = to_numpy(encoded.indices)
        native = None
        if self.native is not None:
            native = np.bincount(recode[used], self.native[used], len(encoded.dictionary)) > 0
        return replace(self, values=encoded.dictionary, codes=recode[self.codes], native=native)

    def spelled(self, *, decimal: str | None = None, day_first: bool | None = None) -> Column:
        """The same cells, to be read with this decimal mark or date order whatever they suggest."""
        return replace(self, context=replace(self.context, chosen=Dialect(decimal=decimal, day_first=day_first)))

    @property
    def counts(self) -> Ints:
        """How many rows hold each of `values`."""
        return _counts(self.codes, len(self.values))

    @property
    def blank(self) -> Flags:
        """Which of `values` are empty and in some row."""
        blank = _blank(self.values)
        return blank & (self.counts > 0) if blank.any() else blank

    @property
    def empty(self) -> bool:
        return bool(self.counts[self.blank].sum() == len(self))

    def glance(self) -> Column:
        """Up to some hundreds of rows, drawn at random, for a judgement that need not parse every cell."""
        rows = np.random.default_rng(0).choice(len(self), min(len(self), GLANCE), replace=False)
        return self.take(rows).compact()

    @staticmethod
    def of(name: str, cells: Iterable[Any]) -> Column:
        """From strings, numbers or dates. None and NaN become blanks."""
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf":
            return Column.from_arrow(name, to_arrow(cells))
        cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
        keys = [cell if type(cell) in (str, float, int) or is_number(cell) else spell(cell) for cell in cells]
        index = {key: code for code, key in enumerate(dict.fromkeys(keys))}
        codes = np.fromiter(map(index.__getitem__, keys), np.int32, len(keys))
        native = np.array([not isinstance(key, str) for key in index], bool)
        if not native.any():
            return Column(name, strings(list(index)), codes)
        return Column(name, strings(list(map(spell, index))), codes, native).compact()

    @staticmethod
    def from_arrow(name: str, array: pa.Array | pa.ChunkedArray) -> Column:
        encoded = pa.types.is_dictionary(array.type)
        kind = array.type.value_type if encoded else array.type
        odd = pa.types.is_nested(kind) or pa.types.is_null(kind) or pa.types.is_float16(kind)
        if odd or isinstance(kind, pa.BaseExtensionType) or not len(array):
            return Column.of(name, array.to_pylist())
        array = array if encoded else pc.dictionary_encode(array)
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
        if numeric or pa.types.is_string(kind) or pa.types.is_large_string(kind):
            values = array.dictionary.cast(pa.string())
        elif pa.types.is_timestamp(kind):
            values = pc.replace_substring_regex(array.dictionary.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
        else:
            values = strings([spell(value) for value in array.dictionary.to_pylist()])
        if pa.types.is_floating(kind):
            values = pc.replace_substring(values, "nan", "")
        indices = array.indices
        if gaps := indices.null_count:
            indices = indices.cast(pa.int32())
            indices = pc.coalesce(indices, to_arrow(np.array([len(values)], np.int32))[0])
            values = pa.concat_arrays([values, strings([""])])
        codes: Ints = to_numpy(indices).astype(np.int16 if len(values) < 1 << 15 else np.int32)
        column = Column(name, values, codes, np.ones(len(values), bool) if numeric else None)
        return column.compact() if gaps else column


@remembered
def _counts(codes: Ints, values: int) -> Ints:
    return np.bincount(codes, minlength=values)


@remembered
def _blank(values: pa.Array) -> Flags:
    return lengths(trimmed(values)) == 0


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float | np.number) and not isinstance(cell, bool)


def spell(cell: object) -> str:
    """A typed cell as text that reads back exactly."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def tidy(text: str) -> str:
    """Without padding, doubled spaces, invisible marks or differences of Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.replace("\0", "").split())


def folded(text: str) -> str:
    """Tidy, and without differences of case or width."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


@remembered
def trimmed(values: pa.Array) -> pa.Array:
    return pc.utf8_trim(values, " \0\t\r\n\xa0\u2009\u202f\u3000\u200b\ufeff")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    lines: Ints  # (rows,) where each row starts in its file, counted from 1
    problems: Mapping[int, str] = field(default_factory=dict)  # row index -> why its fields can't be trusted
    notices: tuple[str, ...] = ()
    dialect: Dialect | None = None
    sheets: tuple[str, ...] = ()  # all the sheets of the workbook that it came from

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def stem(self) -> str:
        """What files made from it are named after."""
        return PurePath(self.name.removesuffix(".gz")).stem or "table"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_folded_name(self) -> dict[str, Column]:
        return {folded(column.name): column for column in reversed(self.columns)}

    @cached_property
    def trusted(self) -> Flags:
        """Which rows have no problem."""
        return ~np.isin(np.arange(len(self)), list(self.problems))

    def __getitem__(self, name: str) -> Column:
        return self._by_name[name]

    def find(self, name: str) -> Column | None:
        """The column of this name, whatever its case or padding."""
        return self._by_name[name] if name in self._by_name else self._by_folded_name.get(folded(name))

    def take(self, rows: Rows) -> Table:
        rows = np.arange(len(self))[rows]
        troubled = np.flatnonzero(~self.trusted[rows])
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            lines=self.lines[rows],
            problems={int(new): self.problems[rows[new]] for new in troubled},
        )

    @cached_property
    def digest(self) -> str:
        """Differs between tables that differ in a name, in a cell or in how their cells are to be read."""
        state = hashlib.sha256(repr(list(self.problems)).encode())
        for column in self.columns:
            about = (column.name, len(column), len(column.values), column.context, column.declared)
            state.update(repr(about).encode())
            for part in (*column.values.buffers()[1:], np.ascontiguousarray(column.codes).data):
                state.update(part or b"")
        return state.hexdigest()[:32]

    @cached_property
    def nbytes(self) -> int:
        return self.lines.nbytes + sum(column.values.nbytes + column.codes.nbytes for column in self.columns)

    def to_frame(self, rows: Rows | None = None) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({column.name: column.cells(rows) for column in self.columns}, dtype="str")

    @staticmethod
    def of(name: str, cells: Mapping[str, Iterable[Any]]) -> Table:
        """From cells by column name. Rows are numbered as they would be in a file with a header."""
        return Table.from_columns(name, [Column.of(key, column) for key, column in cells.items()])

    @staticmethod
    def from_columns(name: str, columns: Sequence[Column]) -> Table:
        if len({len(column) for column in columns}) > 1:
            raise InputError("The columns have different numbers of rows.")
        return Table(name, tuple(columns), np.arange(len(columns[0]) if columns else 0) + 2)

    @staticmethod
    def from_frame(frame: pd.DataFrame, name: str = "") -> Table:
        def column(name: str, series: pd.Series) -> Column:
            if series.dtype == "str":
                return Column.from_arrow(name, pa.array(series))
            plain = isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf"
            return Column.of(name, series.to_numpy() if plain else series.astype(object).to_numpy(na_value=None))

        names = unique_names([str(label) for label in frame.columns])
        return Table.from_columns(name, list(map(column, names, (series for _, series in frame.items()))))


def unique_names(header: Sequence[str]) -> list[str]:
    """Tidy names. An empty one is called after its place, as in column_3, and a repeat gets _2, _3 and so on."""
    wanted = [tidy(name) for name in header]
    reserved, names = set(wanted), dict[str, None]()
    repeats: dict[str, int] = {}
    for place, given in enumerate(wanted, 1):
        name = stem = given or f"column_{place}"
        while name in names or (name != given and name in reserved):
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}_{repeats[stem]}"
        names[name] = None
    return list(names)
