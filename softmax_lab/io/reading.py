"""From the bytes of a file to a table. The format is known by the content, never by the name."""

from collections.abc import Sequence

from softmax_lab.errors import InputError
from softmax_lab.io.archives import UNPACKING_ERRORS, ZIP, damaged, unpack
from softmax_lab.io.parquet import PARQUET, read_parquet
from softmax_lab.io.sizes import check_file
from softmax_lab.io.spss_stata import SPSS, STATA, read_spss_or_stata
from softmax_lab.io.text import read_text
from softmax_lab.io.workbooks import XLS, read_workbook
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.schema.context import with_context
from softmax_lab.tables import AUTOMATIC, Dialect, Table


def read(
    data: bytes,
    name: str = "",
    dialect: Dialect = AUTOMATIC,
    *,
    expect: Sequence[str] = (),
    messages: bool = False,
    progress: Progress = unwatched,
) -> Table:
    """Return the table that a file's bytes hold. Raises InputError, naming the cause, if there is none.

    `dialect` holds what the user chose; the rest is worked out. `expect` names the columns that a model needs, which
    helps to find the header of a file to score. `messages` says that the model needs one column, of free text, so that
    lines with no header are each a message. `progress` may raise to stop the reading.
    """
    check_file(len(data))
    progress(0, "Opening the file")
    try:
        data = unpack(data)
    except UNPACKING_ERRORS as error:
        raise damaged(error) from None
    if not data or data.isspace():
        raise InputError("The file is empty.")
    if data.startswith(PARQUET):
        table = read_parquet(data, name, keep_all=bool(expect))
    elif data.startswith((ZIP, XLS)):
        table = read_workbook(data, name, dialect, expect, part(progress, 0, 0.9))
    elif SPSS.match(data) or STATA.match(data):
        table = read_spss_or_stata(data, name)
    else:
        table = read_text(data, name, dialect, expect, messages, part(progress, 0, 0.9))
    progress(0.9, "Looking at the cells")
    return with_context(table, dialect)
