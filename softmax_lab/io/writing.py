"""From a table to a file that a spreadsheet opens as it was meant, and runs nothing from."""

import codecs
import io
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.io.sheets import workbook
from softmax_lab.tables.arrays import holds, joined, matching, scalar, spelled, strings, to_arrow, to_numpy
from softmax_lab.tables.table import Column, Dialect, Table

FORMULA = r"\s*[=+\-@].*|[\t\r].*"
_HARMLESS = r"\s*(?:[-+]+|[-+]?\p{Sc}? ?[\d.,][\d.,' \x{a0}\x{202f}]*(?:e[-+]?\d+)? ?[%\p{Sc}]?|[-+]inf)?\s*"
_BATCH_ROWS, _BATCH_CELLS = 8192, 2_000_000


def write(table: Table, format: Literal["csv", "xlsx"]) -> bytes:
    return workbook(table) if format == "xlsx" else _text(table)


def _text(table: Table) -> bytes:
    dialect = table.dialect or Dialect()
    separator = dialect.separator if dialect.separator in (";", "\t", "|") else ","
    mark = "," if dialect.decimal == "," and separator != "," else "."
    alone = len(table.columns) == 1
    fields = [_escaped(_with_mark(column, mark), separator, alone) for column in table.columns]
    header = separator.join(_escaped(strings(table.names), separator, alone).to_pylist())
    out = io.BytesIO()
    out.write(codecs.BOM_UTF8 + header.encode() + b"\r\n")  # Excel needs the mark to read UTF-8
    step = min(_BATCH_ROWS, max(_BATCH_CELLS // len(fields), 1))
    for start in range(0, len(table), step):
        codes = (to_arrow(column.codes[start : start + step]) for column in table.columns)
        rows = pc.binary_join_element_wise(*map(pc.take, fields, codes), scalar(separator))
        out.write(joined(rows, "\r\n"))
        out.write(b"\r\n")
    return out.getvalue()


def _with_mark(column: Column, mark: str) -> pa.Array:
    if column.native is None or mark == ".":
        return column.values
    return pc.if_else(to_arrow(column.native), pc.replace_substring(column.values, ".", mark), column.values)


def _escaped(values: pa.Array, separator: str, alone: bool) -> pa.Array:
    """With an apostrophe before a formula, and quotes around anything that a spreadsheet might split."""
    if holds(values, "=+-@\t\r") and (risky := matching(values, FORMULA)).any():
        values = pc.if_else(to_arrow(risky & ~matching(values, _HARMLESS)), spelled("'", values), values)
    splitting = f'"\r\n\t;{separator}'
    if not (alone or holds(values, splitting)):
        return values
    special = to_numpy(pc.match_substring_regex(values, f"[{splitting}]" + ("|^$" if alone else "")))
    quote = strings(["", '"']).take(to_arrow(special.view(np.uint8)))
    return spelled(quote, pc.replace_substring(values, '"', '""') if holds(values, '"') else values, quote)
