"""Writing a table as CSV or a workbook, with cells escaped so that a spreadsheet won't run them as formulas."""

import codecs
import io
from collections.abc import Iterable
from typing import BinaryIO, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.io.workbook_writing import write_workbook
from softmax_lab.tables import Column, Dialect, Table
from softmax_lab.tables.arrays import Flags, holds, joined, matching, scalar, spelled, strings, to_arrow, to_numpy

_FORMULA = r"\s*[=+\-@].*|[\t\r].*"
_HARMLESS = r"\s*(?:[-+]+|[-+]?\p{Sc}? ?[\d.,][\d.,' \x{a0}\x{202f}]*(?:e[-+]?\d+)? ?[%\p{Sc}]?|[-+]inf)?\s*"
_FORMULA_AFTER_SEPARATOR = r"[,|]\s*[=+\-@]"
_BATCH_ROWS, _BATCH_CELLS = 8192, 2_000_000


def write(table: Table, format: Literal["csv", "xlsx"]) -> bytes:
    """Return the table as a CSV file or an Excel workbook. Nothing is written to disk."""
    out = io.BytesIO()
    if format == "xlsx":
        write_workbook([table], out, in_memory=True)
    else:
        write_csv([table], out)
    return out.getvalue()


def write_csv(blocks: Iterable[Table], file: BinaryIO, *, separator: str | None = None, bom: bool = True) -> None:
    """Write tables with the same columns, one under another, as UTF-8. Excel needs the `bom` to read accents.

    The separator is the first table's semicolon, tab or bar unless it is given, and otherwise a comma.
    """
    mark = None
    for table in blocks:
        alone = len(table.columns) == 1
        if mark is None or separator is None:
            dialect = table.dialect or Dialect()
            separator = separator or (dialect.separator if dialect.separator in (";", "\t", "|") else ",")
            mark = "," if dialect.decimal == "," and separator != "," else "."
            header = separator.join(_escaped(strings(table.names), separator, alone).to_pylist())
            file.write((codecs.BOM_UTF8 if bom else b"") + header.encode() + b"\r\n")
        fields = [_fields(column, mark, separator, alone) for column in table.columns]
        step = min(_BATCH_ROWS, max(_BATCH_CELLS // len(fields), 1))
        for start in range(0, len(table), step):
            codes = (to_arrow(column.codes[start : start + step]) for column in table.columns)
            rows = pc.binary_join_element_wise(*map(pc.take, fields, codes), scalar(separator))
            file.write(joined(rows, "\r\n"))
            file.write(b"\r\n")


def looks_like_formula(values: pa.Array) -> Flags:
    """Return which strings a spreadsheet would run. Plain negative numbers are not among them."""
    if not holds(values, "=+-@\t\r") or not (risky := matching(values, _FORMULA)).any():
        return np.zeros(len(values), bool)
    return risky & ~matching(values, _HARMLESS)


def count_guarded(table: Table) -> int:
    """Return how many of the table's cells get an apostrophe in CSV, lest a spreadsheet run them."""
    return sum(int(column.counts[looks_like_formula(column.values)].sum()) for column in table.columns)


def _fields(column: Column, mark: str, separator: str, alone: bool) -> pa.Array:
    """Return the column's distinct cells as they are written. Real numbers take the decimal `mark`."""
    values = column.values
    if column.native is not None and mark != ".":
        values = pc.if_else(to_arrow(column.native), pc.replace_substring(values, ".", mark), values)
    is_all_numbers = column.native is not None and column.native.all() and not alone
    return values if is_all_numbers else _escaped(values, separator, alone)


def _escaped(values: pa.Array, separator: str, alone: bool) -> pa.Array:
    """Put an apostrophe before a formula, and quotes round anything that a program might split a formula out of."""
    if (formulas := looks_like_formula(values)).any():
        values = pc.if_else(to_arrow(formulas), spelled("'", values), values)
    splitting = f'"\r\n\t;{separator}'
    if not (alone or holds(values, splitting + ",|")):
        return values
    pattern = f"[{splitting}]|{_FORMULA_AFTER_SEPARATOR}" + ("|^$" if alone else "")
    special = to_numpy(pc.match_substring_regex(values, pattern))
    quote = strings(["", '"']).take(to_arrow(special.view(np.uint8)))
    return spelled(quote, pc.replace_substring(values, '"', '""') if holds(values, '"') else values, quote)
