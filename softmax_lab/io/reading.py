"""From the bytes of a file to a table. The format is known by the content, never by the name."""

import io
import zipfile
from collections.abc import Sequence

from softmax_lab.errors import InputError
from softmax_lab.io.archives import UNPACKING_ERRORS, ZIP, damaged, unpack
from softmax_lab.io.parquet import PARQUET, read_parquet
from softmax_lab.io.sizes import check_file
from softmax_lab.io.text import read_text
from softmax_lab.io.workbooks import check_workbook, read_workbook
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema.context import with_context
from softmax_lab.tables.table import AUTOMATIC, Dialect, Table


def read(
    data: bytes,
    name: str = "",
    dialect: Dialect = AUTOMATIC,
    *,
    expect: Sequence[str] = (),
    progress: Progress = unwatched,
) -> Table:
    """`expect` names the columns that a model needs, which helps to find the header of a file to score."""
    check_file(len(data))
    progress(0, "Opening the file")
    try:
        data = unpack(data)
        if data.startswith(ZIP):
            check_workbook(zipfile.ZipFile(io.BytesIO(data)))
    except UNPACKING_ERRORS as error:
        raise damaged(error) from None
    progress(0.1, "Reading the rows")
    if not data or data.isspace():
        raise InputError("The file is empty.")
    if data.startswith(PARQUET):
        table = read_parquet(data, name)
    elif data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        table = read_workbook(data, name, dialect, expect)
    else:
        table = read_text(data, name, dialect, expect)
    progress(0.9, "Looking at the cells")
    return with_context(table, dialect)
