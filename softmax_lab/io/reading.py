"""From the bytes of a file to a table. The format is known by the content, never by the name."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO

from softmax_lab.errors import InputError
from softmax_lab.io.parquet import read_parquet
from softmax_lab.io.sizes import check_file, check_stream, check_unpacked
from softmax_lab.io.text import read_text
from softmax_lab.io.workbooks import check_workbook, read_workbook
from softmax_lab.schema.context import with_context
from softmax_lab.tables.table import AUTOMATIC, Dialect, Table
from softmax_lab.wording import some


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
        table = read_parquet(data, name)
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
        data = _bounded(archive.open(files[0]))
    raise InputError("The file is an archive inside an archive. Unpack it and choose one table.")


def _bounded(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    """Measured first and read afterwards, so that a refusal costs no memory."""
    check_stream(stream)
    stream.seek(0)
    return stream.read()
