"""Tables for a terminal."""

import unicodedata
from collections.abc import Collection

from softmax_lab.tables import Table


def aligned(table: Table, texts: Collection[str]) -> str:
    """Return the table as lines of text under its name. Columns in `texts` align left, and the rest right."""
    columns = []
    for column in table.columns:
        cells = [column.name, *column.cells()]
        lengths = [sum(1 + (unicodedata.east_asian_width(mark) in "WF") for mark in cell) for cell in cells]
        widest, left = max(lengths), column.name in texts
        gaps = [" " * (widest - length) for length in lengths]
        columns.append([cell + gap if left else gap + cell for cell, gap in zip(cells, gaps, strict=True)])
    return "\n".join([table.name.capitalize(), *("  ".join(row).rstrip() for row in zip(*columns, strict=True))])
