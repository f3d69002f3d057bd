"""The table that every other package works on: cells as they were typed, with their line numbers."""

from softmax_lab.tables.table import AUTOMATIC, NO_HEADER, SPACES, Column, Declared, Dialect, Table

__all__ = ["AUTOMATIC", "NO_HEADER", "SPACES", "Column", "Declared", "Dialect", "Table"]
