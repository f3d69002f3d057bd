"""The table that every other package works on: cells as they were typed, with their line numbers."""

from softmax_lab.tables.column import GLANCE, Column, Declared, NumberFormat, Original, RowIndex
from softmax_lab.tables.dialect import AUTOMATIC, GAPS, NO_HEADER, ONE_COLUMN, SPACES, Context, Dialect
from softmax_lab.tables.table import Skipped, Table, series_column
from softmax_lab.tables.text import PLACEHOLDER, folded, is_number, spell, tidy, trimmed, unique_names

__all__ = [
    "AUTOMATIC",
    "GAPS",
    "GLANCE",
    "NO_HEADER",
    "ONE_COLUMN",
    "PLACEHOLDER",
    "SPACES",
    "Column",
    "Context",
    "Declared",
    "Dialect",
    "NumberFormat",
    "Original",
    "RowIndex",
    "Skipped",
    "Table",
    "folded",
    "is_number",
    "series_column",
    "spell",
    "tidy",
    "trimmed",
    "unique_names",
]
