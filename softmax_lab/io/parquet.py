"""Parquet files, read by Arrow once their size is known to be safe."""

import numpy as np
import pyarrow as pa

from softmax_lab.errors import InputError
from softmax_lab.io.sizes import check_shape, check_unpacked
from softmax_lab.tables.table import Column, Table, unique_names
from softmax_lab.wording import some

PARQUET = b"PAR1\x15"  # the bytes that it starts with


def read_parquet(data: bytes, name: str) -> Table:
    try:
        parsed, nested = _parse(pa.py_buffer(data))
        columns = tuple(map(Column.from_arrow, unique_names(parsed.column_names), parsed.columns))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file can't be read. It may be damaged ({error}).") from None
    if not parsed.num_rows or not columns:
        raise InputError("The Parquet file has no rows of plain values.")
    notices = (f"Skipped the columns that hold lists or records: {some(nested)}.",) if nested else ()
    return Table(name, columns, np.arange(parsed.num_rows) + 1, notices=notices)


def _parse(data: pa.Buffer) -> tuple[pa.Table, list[str]]:
    """The columns of plain values, and the names of the others."""
    import pyarrow.parquet as pq  # slow to import, and seldom needed

    about = pq.read_metadata(pa.BufferReader(data))
    check_shape(about.num_rows, about.num_columns)
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    check_unpacked(size := sum(group.total_byte_size for group in groups))
    schema = about.schema.to_arrow_schema()
    nested = [field.name for field in schema if pa.types.is_nested(field.type)]
    plain = [name for name in dict.fromkeys(schema.names) if name not in nested]

    # A long value in every row is stored once. Arrow can keep it so, except in a delta encoding, which is measured.
    chunks = (group.column(index) for group in groups for index in range(about.num_columns))
    delta = {chunk.path_in_schema for chunk in chunks if any("DELTA" in encoding for encoding in chunk.encodings)}
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=[name for name in plain if name not in delta])
    if measured := [name for name in plain if name in delta]:
        for batch in file.iter_batches(1024, columns=measured):
            check_unpacked(size := size + batch.nbytes)
    return file.read(plain), nested
