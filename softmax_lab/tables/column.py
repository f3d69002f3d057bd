"""One column of a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from softmax_lab.tables.arrays import Flags, Ints, holds, lengths, remembered, strings, to_arrow, to_numpy
from softmax_lab.tables.dialect import Context, Dialect
from softmax_lab.tables.text import is_number, spell, trimmed

RowIndex = Sequence[int] | NDArray[Any] | slice  # indices or a mask
NumberFormat = str | int  # a spreadsheet's format code such as "0.0%", or the number of a built-in one; 0 is General
GLANCE = 500  # rows in a sample
_NO_CONTEXT = Context()
_STRING = pa.string()
_OBJECT_BYTES = 100  # of a typical cell as a Python object


@dataclass(frozen=True)
class Declared:
    """What a file with a schema (SPSS, Stata, ARFF) states about one of its columns."""

    kind: Literal["number", "category", "date", "text"] | None = None
    label: str = ""  # the variable's label, such as "Age in years"
    levels: tuple[str, ...] = ()  # its value labels or nominal values, in the file's order
    missing: tuple[str, ...] = ()  # the cells that mean "no answer", spelled as they are in the column
    date_format: str = ""  # a `strptime` pattern


@dataclass(frozen=True, eq=False)
class Original:
    """A column's cells as a workbook or a Parquet file stored them, so that they can be written back unchanged."""

    values: Sequence[object] | pa.Array  # (distinct,) text, numbers, truth values, dates or errors
    codes: Ints  # (rows,) indices into values
    formats: Sequence[NumberFormat] | None = None  # (distinct,) from a workbook
    field: pa.Field | None = None  # from Parquet

    @property
    def nbytes(self) -> int:
        """About how much memory it takes."""
        return self.codes.nbytes + getattr(self.values, "nbytes", _OBJECT_BYTES * len(self.values))


@dataclass(frozen=True, eq=False)
class Column:
    """A named column of cells, as text.

    It is dictionary-encoded: row i holds `values[codes[i]]`, so that each distinct cell is stored and parsed once.
    Some of `values` may be in no row: see `counts`.
    """

    name: str
    values: pa.Array  # (distinct,) strings
    codes: Ints  # (rows,) indices into values
    native: Flags | None = None  # (distinct,) the values that came as real numbers, written here with a point
    context: Context = _NO_CONTEXT
    declared: Declared = Declared()
    original: Original | None = None  # whoever changes a cell must drop this

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self, rows: RowIndex | None = None) -> list[str]:
        """Return the cells of these rows, or of all."""
        return self.values.take(to_arrow(self.codes if rows is None else self.codes[rows])).to_pylist()

    def take(self, rows: RowIndex) -> Column:
        """Return the column with only these rows, in their order."""
        original = self.original and replace(self.original, codes=self.original.codes[rows])
        return replace(self, codes=self.codes[rows], original=original)

    def compact(self) -> Column:
        """Return the same cells, with `values` that are distinct and all in use."""
        used = np.flatnonzero(self.counts)
        encoded = self.values.take(to_arrow(used)).dictionary_encode()
        recode = np.zeros(len(self.values), self.codes.dtype)
        recode[used] = to_numpy(encoded.indices)
        native = None
        if self.native is not None:
            native = np.bincount(recode[used], self.native[used], len(encoded.dictionary)) > 0
        return replace(self, values=encoded.dictionary, codes=recode[self.codes], native=native)

    def spelled(self, *, decimal: str | None = None, day_first: bool | None = None) -> Column:
        """Return the same cells, to be read with this decimal mark or date order whatever they suggest."""
        return replace(self, context=replace(self.context, chosen=Dialect(decimal=decimal, day_first=day_first)))

    @property
    def counts(self) -> Ints:
        """(distinct,) how many rows hold each of `values`."""
        return _counts(self.codes, len(self.values))

    @property
    def blank(self) -> Flags:
        """(distinct,) which of `values` are empty and in some row."""
        blank = _blank(self.values)
        return blank & (self.counts > 0) if blank.any() else blank

    @property
    def empty(self) -> bool:
        """Whether every cell is blank."""
        return bool(self.counts[self.blank].sum() == len(self))

    def glance(self) -> Column:
        """Return a seeded random sample of up to GLANCE rows, for a judgement that need not parse every cell."""
        rows = np.random.default_rng(0).choice(len(self), min(len(self), GLANCE), replace=False)
        return self.take(rows).compact()

    @staticmethod
    def of(name: str, cells: Iterable[Any]) -> Column:
        """Make a column from strings, numbers or dates. None and NaN become blanks."""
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
        """Make a column from an Arrow array of any type. Nulls and NaN become blanks."""
        if array.type == _STRING and len(array) and not array.null_count:  # as every column of a CSV file is
            return _from_strings(name, array)
        encoded = pa.types.is_dictionary(array.type)
        kind = array.type.value_type if encoded else array.type
        odd = pa.types.is_nested(kind) or pa.types.is_null(kind) or pa.types.is_float16(kind)
        if odd or isinstance(kind, pa.BaseExtensionType) or not len(array):
            return Column.of(name, array.to_pylist())
        if pa.types.is_decimal(kind) and kind.bit_width < 128:  # which Arrow can't hash
            array, encoded = array.cast(pa.decimal128(kind.precision, kind.scale)), False
        array = array if encoded else pc.dictionary_encode(array)
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
        if numeric or pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_date(kind):
            values = array.dictionary.cast(pa.string())
        elif pa.types.is_timestamp(kind):
            values = pc.replace_substring_regex(array.dictionary.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
        else:
            values = strings([spell(value) for value in array.dictionary.to_pylist()])
        if pa.types.is_floating(kind):
            values = pc.replace_substring(values, "nan", "") if holds(values, "a") else values
        indices = array.indices
        if gaps := indices.null_count:
            indices = indices.cast(pa.int32())
            indices = pc.coalesce(indices, to_arrow(np.array([len(values)], np.int32))[0])
            values = pa.concat_arrays([values, strings([""])])
        codes: Ints = to_numpy(indices).astype(np.int16 if len(values) < 1 << 15 else np.int32)
        column = Column(name, values, codes, np.ones(len(values), bool) if numeric else None)
        return column.compact() if gaps else column


def _from_strings(name: str, array: pa.Array | pa.ChunkedArray) -> Column:
    """Dictionary-encode a non-empty Arrow array of strings without nulls as a column."""
    encoded = (
        array.chunk(0) if isinstance(array, pa.ChunkedArray) and array.num_chunks == 1 else array
    ).dictionary_encode()
    chunks = encoded.chunks if isinstance(encoded, pa.ChunkedArray) else [encoded]
    values = chunks[-1].dictionary  # which all the chunks share
    dtype = np.int16 if len(values) < 1 << 15 else np.int32
    return Column(name, values, np.concatenate([np.from_dlpack(chunk.indices) for chunk in chunks], dtype=dtype))


@remembered
def _counts(codes: Ints, values: int) -> Ints:
    return np.bincount(codes, minlength=values)


@remembered
def _blank(values: pa.Array) -> Flags:
    """Flag the strings that are empty once trimmed."""
    return lengths(trimmed(values)) == 0
