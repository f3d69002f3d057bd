"""Parquet files, read by Arrow once their size is known to be safe."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING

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


def read_parquet(data: bytes, name: str) -> Table:
    """Read a Parquet file whole. Columns of lists or records are skipped, with a notice."""
    try:
        file = open_parquet(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        plain = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        _check_size(file, plain)
        return arrow_table(name, file.read(list(dict.fromkeys(plain))), file.schema_arrow)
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
    )


def arrow_table(name: str, rows: pa.Table, schema: pa.Schema, first_line: int = 1) -> Table:
    """Return the plain columns of some rows of a file with this `schema`, as a table."""
    plain = [place for place, field in enumerate(rows.schema) if not pa.types.is_nested(field.type)]
    if not rows.num_rows or not plain:
        raise InputError("The Parquet file has no rows of plain values.")
    names = unique_names([rows.schema.field(place).name for place in plain])
    columns = tuple(
        _column(name, rows.schema.field(at), rows.column(at)) for name, at in zip(names, plain, strict=True)
    )
    nested = [field.name for field in schema if pa.types.is_nested(field.type)]
    notices = (f"Skipped the columns that hold lists or records: {some(nested)}.",) if nested else ()
    return Table(name, columns, np.arange(rows.num_rows) + first_line, notices=notices)


def _delta_encoded(about: "FileMetaData") -> set[str]:
    groups = (about.row_group(index) for index in range(about.num_row_groups))
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    return {chunk.path_in_schema for chunk in chunks if any("DELTA" in encoding for encoding in chunk.encodings)}


def _check_size(file: "ParquetFile", plain: list[str]) -> None:
    """A long value in every row is stored once. Arrow keeps it so, except in a delta encoding, which is measured."""
    about = file.metadata
    check_unpacked(size := sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups)))
    if measured := sorted(_delta_encoded(about).intersection(plain)):
        for batch in file.iter_batches(1024, columns=measured):
            check_unpacked(size := size + batch.nbytes)


def _column(name: str, field: pa.Field, cells: pa.ChunkedArray) -> Column:
    if (periods := _periods(field, cells)) is not None:
        return Column.of(name, periods)
    column = Column.from_arrow(name, cells)
    if pa.types.is_dictionary(field.type) and field.type.ordered:
        levels = tuple(map(spell, cells.chunk(0).dictionary.to_pylist()))
        column = replace(column, declared=Declared("category", levels=levels))
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return replace(column, original=Original(column.values, column.codes))
    if not (pa.types.is_boolean(kind) or pa.types.is_temporal(kind)):
        return column
    row_of_value = np.zeros(len(column.values), np.int64)
    row_of_value[column.codes] = np.arange(len(column))
    return replace(column, original=Original(pc.take(cells, to_arrow(row_of_value)).combine_chunks(), column.codes))


def _periods(field: pa.Field, cells: pa.ChunkedArray) -> list[str] | None:
    """pandas stores a Period as a count since 1970. Return such a column as text, like 2024-01; others give None."""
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
