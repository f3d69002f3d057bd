"""From the bytes of a file to a table."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace

from softmax_lab.errors import InputError
from softmax_lab.tables.numbers import as_numbers
from softmax_lab.tables.table import AUTOMATIC, Column, Dialect, Table, unique_names


def read(data: bytes, name: str = "", dialect: Dialect = AUTOMATIC, *, expect: Sequence[str] = ()) -> Table:
    text = data.decode("utf-8-sig", errors="replace")
    separator = dialect.separator or max(",;\t| ", key=lambda mark: text[:9999].count(mark) / (9 if mark == " " else 1))
    rows = [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) if row]
    if not rows:
        raise InputError("The file is empty.")
    headed = as_numbers(Column.of("", rows[0])).unreadable.all()
    names = unique_names(rows[0] if headed else [""] * len(rows[0]))
    cells = {key: [row[i] if i < len(row) else "" for row in rows[int(headed) :]] for i, key in enumerate(names)}
    return replace(Table.of(name, cells), dialect=Dialect("utf-8", separator, int(headed), "."))
