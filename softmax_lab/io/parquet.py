"""Parquet files, read by Arrow once their size is known to be safe."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.errors import InputError
from softmax_lab.io.sizes import check_shape, check_unpacked
from softmax_lab.tables import Column, Declared, Original, Table, spell, unique_names
from softmax_lab.tables.arrays import to_arrow
from softmax_lab.wording import some

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData, ParquetFile

PARQUET = b"PAR1\x15"  # the bytes that it starts with
PARQUET_ERRORS = (pa.ArrowException, OSError, OverflowError)


def read_parquet(data: bytes, name: str, *, keep_all: bool) -> Table:
    """Read a Parquet file whole. `keep_all` is as in `arrow_table`."""
    try:
        file = open_parquet(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        schema = file.metadata.schema.to_arrow_schema()
        plain = [field.name for field in schema if not pa.types.is_nested(field.type)]
        _check_size(file, plain)
        return arrow_table(name, file.read(None if keep_all else list(dict.fromkeys(plain))), schema, keep_all=keep_all)
    except PARQUET_ERRORS as error:
        raise damaged_parquet(error) from None


def damaged_parquet(error: Exception) -> InputError:
    """Return the refusal for one of PARQUET_ERRORS."""
    return InputError(f"The Parquet file can't be read. It may be damaged ({error}).")


def open_parquet(source: object) -> "ParquetFile":
    """Open a seekable file so that a text which is repeated in many rows is held once."""
    import pyarrow.parquet as pq  # slow to import, and seldom needed

    about = pq.read_metadata(source)
    delta = _delta_encoded(about)
    fields = about.schema.to_arrow_schema()
    plain = [
        field.name for field in fields if not (pa.types.is_nested(field.type) or pa.types.is_dictionary(field.type))
    ]
    # Spark's and Hive's INT96 timestamps wrap round in nanoseconds, which reach only from 1677 to 2262.
    return pq.ParquetFile(
        source,
        metadata=about,
        read_dictionary=[name for name in plain if name not in delta],
        coerce_int96_timestamp_unit="us",
        pre_buffer=False,
        buffer_size=1 << 20,
    )


def arrow_table(name: str, rows: pa.Table, schema: pa.Schema, first_line: int = 1, *, keep_all: bool) -> Table:
    """Return some rows of a file with this `schema` as a table.

    With `keep_all`, for rows that will be written out again, every cell keeps its original, and lists and records
    become JSON text. Otherwise their columns are skipped, with a notice.
    """
    if not rows.num_rows or not rows.num_columns:
        raise InputError("The Parquet file has no rows of plain values.")
    each_row, columns = np.arange(rows.num_rows, dtype=np.int32), []
    for new_name, field, cells in zip(unique_names(rows.column_names), rows.schema, rows.columns, strict=True):
        column = _column(new_name, field, cells)
        if keep_all or column.native is None:
            stored = schema.field(schema.get_all_field_indices(field.name)[0])
            column = replace(column, original=Original(cells.combine_chunks(), each_row, field=stored))
        columns.append(column)
    nested = [] if keep_all else [field.name for field in schema if pa.types.is_nested(field.type)]
    notices = (f"Skipped the columns that hold lists or records: {some(nested)}.",) if nested else ()
    return Table(name, tuple(columns), np.arange(rows.num_rows) + first_line, notices=notices)


def write_parquet(blocks: Iterable[pa.Table], file: BinaryIO) -> None:
    """Write Arrow tables with the same schema, one under another."""
    import pyarrow.parquet as pq

    first = next(tables := iter(blocks))
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def as_arrow(table: Table) -> pa.Table:
    """Return the table's columns with the types that they had in Parquet, or else as the text that was typed."""
    fields, arrays = [], []
    for column in table.columns:
        if (original := column.original) and original.field is not None:
            cells = pc.take(original.values, to_arrow(original.codes))
            is_unpacked = pa.types.is_dictionary(cells.type) and not pa.types.is_dictionary(original.field.type)
            cells = cells.cast(original.field.type) if is_unpacked else cells
            fields.append(original.field.with_name(column.name).with_type(cells.type))
        else:
            cells = column.values.take(to_arrow(column.codes))
            fields.append(pa.field(column.name, pa.string()))
        arrays.append(cells)
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _delta_encoded(about: "FileMetaData") -> set[str]:
    """Return the names of the columns that use a delta encoding."""
    groups = (about.row_group(index) for index in range(about.num_row_groups))
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    return {chunk.path_in_schema for chunk in chunks if any("DELTA" in encoding for encoding in chunk.encodings)}


def _check_size(file: "ParquetFile", plain: list[str]) -> None:
    """Refuse a file that would be too large once unpacked.

    A long value in every row is stored once. Arrow keeps it so, except in a delta encoding, which is measured.
    """
    about = file.metadata
    check_unpacked(size := sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups)))
    if measured := sorted(_delta_encoded(about).intersection(plain)):
        for batch in file.iter_batches(1024, columns=measured):
            check_unpacked(size := size + batch.nbytes)


def _column(name: str, field: pa.Field, cells: pa.ChunkedArray) -> Column:
    """Return an Arrow column as text. Lists and records become JSON, and ordered categories keep their order."""
    if pa.types.is_nested(field.type):
        values = cells.to_pylist()
        return Column.of(
            name, (None if one is None else json.dumps(one, ensure_ascii=False, default=str) for one in values)
        )
    if (periods := _periods(field, cells)) is not None:
        return Column.of(name, periods)
    column = Column.from_arrow(name, cells)
    if pa.types.is_dictionary(field.type) and field.type.ordered:
        levels = tuple(map(spell, cells.chunk(0).dictionary.to_pylist()))
        column = replace(column, declared=Declared("category", levels=levels))
    return column


def _periods(field: pa.Field, cells: pa.ChunkedArray) -> list[str] | None:
    """Return a pandas Period column, which is stored as counts, as text like 2024-01. Others give None."""
    about = field.metadata or {}
    if getattr(field.type, "extension_name", "") == "pandas.period":
        frequency, counts = field.type.freq, pa.chunked_array([chunk.storage for chunk in cells.chunks])
    elif about.get(b"ARROW:extension:name") == b"pandas.period":
        frequency, counts = json.loads(about[b"ARROW:extension:metadata"])["freq"], cells
    else:
        return None
    import pandas as pd

    ordinals = counts.to_pylist()
    texts = {count: "" if count is None else str(pd.Period(ordinal=count, freq=frequency)) for count in set(ordinals)}
    return [texts[count] for count in ordinals]
