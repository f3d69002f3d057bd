"""Figures and tables, rounded for reading."""

import math
from typing import Any

from softmax_lab.tables import Table

TEXT_HEADINGS = ("Class", "Against", "Term", "Baseline", "Column", "Note")  # the others head figures
WITHHELD = "–"


def figure(value: float, digits: int = 4) -> str:
    """A number to so many significant digits, in powers of ten only when it is very large or very small."""
    if value and not 1e-4 <= abs(value) < 1e6:
        return f"{value:.{min(digits, 3) - 1}e}"
    return f"{value:.{max(digits - 1 - math.floor(math.log10(abs(value) or 1)), 0)}f}"


def p_value(p: float, places: int = 4) -> str:
    least = 10.0**-places
    return f"<{least:.{places}f}" if p < least else f"{p:.{places}f}"


_HEADINGS = {
    "reference": "Against",
    "std_error": "Std. error",
    "z": "z",
    "p": "p",
    "low": "95% low",
    "high": "95% high",
    "odds_low": "OR 95% low",
    "odds_high": "OR 95% high",
    "statistic": "χ²",
    "df": "df",
}


def tabulate(name: str, records: list[dict[str, Any]], rounded: bool) -> Table:
    cells = {key: [record[key] for record in records] for key in records[0]}
    if not rounded:
        return Table.of(name, cells)
    for key in ("low", "high") if "odds_ratio" in cells else ():
        del cells[key]
    return Table.of(
        name,
        {
            _HEADINGS.get(key, key.replace("_", " ").capitalize()): [_shown(key, record) for record in records]
            for key, column in cells.items()
            if key not in ("baseline", "note") or any(column)
        },
    )


def _shown(key: str, record: dict[str, Any]) -> str:
    if (cell := record[key]) is None:
        return "" if key == "baseline" else WITHHELD
    if not isinstance(cell, float):
        return str(cell)
    if key.startswith("odds"):  # per unit of an income, four digits would make all three 1.000
        return figure(cell, min(max(2 - math.floor(math.log10(record["high"] - record["low"] or 1)), 4), 12))
    return p_value(cell) if key == "p" else f"{cell:z.2f}" if key in ("z", "statistic") else figure(cell)
