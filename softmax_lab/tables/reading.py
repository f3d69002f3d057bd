"""From the bytes of a file to a table. The format is known by the content, never by the name."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO

import numpy as np
import pyarrow as pa

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.tables.context import with_context
from softmax_lab.tables.sizes import check_file, check_shape, check_unpacked
from softmax_lab.tables.table import AUTOMATIC, Column, Dialect, Table, unique_names
from softmax_lab.tables.text import read_text
from softmax_lab.tables.wording import some
from softmax_lab.tables.workbooks import check_workbook, read_workbook


def read(data: bytes, name: str = "", dialect: Dialect = AUTOMATIC, *, expect: Sequence[str] = ()) -> Table:
    """`expect` names the columns that a model needs, which helps to find the header of a file to score."""
    check_file(len(data))
    try:
        data = _unpacked(data)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise InputError(f"The file can't be unpacked. It may be cut short or have a password ({error}).") from None
    if not data or data.isspace():
        raise InputError("The file is empty.")
    if data.startswith(b"PAR1\x15"):
        table = _read_parquet(data, name)
    elif data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        table = read_workbook(data, name, dialect, expect)
    else:
        table = read_text(data, name, dialect, expect)
    return with_context(table, dialect)


def _unpacked(data: bytes) -> bytes:
    """What a .gz or a .zip of one file holds. Anything else, a workbook included, is returned as it is."""
    if data.startswith(b"\x1f\x8b"):
        data = _bounded(gzip.GzipFile(fileobj=io.BytesIO(data)))
    for _ in range(2):  # a workbook is itself a zip, and may be inside one
        if not data.startswith(b"PK\3\4"):
            return data
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
            check_workbook(archive)
            return data
        files = [
            path for path in archive.namelist() if not path.endswith("/") and not path.startswith(("__MACOSX", "."))
        ]
        if len(files) != 1:
            raise InputError(f"The zip archive holds {some(files) or 'nothing'}. Unpack it and choose one table.")
        check_unpacked(archive.getinfo(files[0]).file_size)
        data = archive.read(files[0])
    raise InputError("The file is an archive inside an archive. Unpack it and choose one table.")


def _bounded(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    """Measured first and read afterwards, so that a refusal costs no memory."""
    size = 0
    while block := stream.read(limits.MEGABYTE):
        check_unpacked(size := size + len(block))
    stream.seek(0)
    return stream.read()


def _read_parquet(data: bytes, name: str) -> Table:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        check_unpacked(sum(group.total_byte_size for group in groups))
        check_shape(sum(max(group.column(i).num_values for i in range(group.num_columns)) for group in groups), 1)
        # Text stays as a dictionary: a long value repeated in every row would otherwise be copied for each.
        parsed = pq.ParquetFile(pa.BufferReader(data), read_dictionary=about.schema.names).read()
        columns = list(map(Column.from_arrow, unique_names(parsed.column_names), parsed.columns))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file can't be read. It may be damaged ({error}).") from None
    if not parsed.num_rows or not columns:
        raise InputError("The Parquet file has no rows.")
    return Table(name, tuple(columns), np.arange(parsed.num_rows) + 1)
