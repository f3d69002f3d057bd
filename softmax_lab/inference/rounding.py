"""Figures and tables, rounded for reading."""

import math
from typing import Any

from softmax_lab.inference.estimates import Coefficient
from softmax_lab.tables import Table

TEXT_HEADINGS = ("Class", "Against", "Term", "Baseline", "Column", "By", "Note")  # the others head figures
WITHHELD = "–"
_OPTIONAL = ("baseline", "note", "df_denominator")  # fields that are left out of a rounded table if no row has them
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
    "df_denominator": "Denominator df",
    "by_value": "At",
}


def significant(value: float, digits: int = 4) -> str:
    """Return a number to so many significant digits, in powers of ten only when it is very large or very small."""
    if value and not 1e-4 <= abs(value) < 1e6:
        return f"{value:.{min(digits, 3) - 1}e}"
    return f"{value:.{max(digits - 1 - math.floor(math.log10(abs(value) or 1)), 0)}f}"


def p_value(p: float, places: int = 4) -> str:
    """Return a p-value to so many decimal places, or as in '<0.0001' if it is smaller than they can show."""
    smallest = 10.0**-places
    return f"<{smallest:.{places}f}" if p < smallest else f"{p:.{places}f}"


def ratio_texts(coefficient: Coefficient) -> list[str]:
    """Return the odds ratio for one step of a term and its interval's ends, to decimals that tell the three apart."""
    assert coefficient.span is not None
    logarithms = [coefficient.term.step * x for x in coefficient.span]
    width = logarithms[2] - logarithms[1]
    places = 4 if width < 0.02 else 3 if width < 0.2 else 2
    return [_format_odds_ratio(x, places) for x in logarithms]


def tabulate(name: str, records: list[dict[str, Any]], rounded: bool, uses_t: bool = False) -> Table:
    """Return records as a table: with their own keys and every digit, or with headings and figures for a reader."""
    cells = {key: [record[key] for record in records] for key in records[0]}
    if not rounded:
        return Table.of(name, cells)
    hidden = {key for key in _OPTIONAL if not any(cells.get(key, ()))}
    if "odds_ratio" in cells:
        hidden |= {"low", "high"}
    headings = _HEADINGS | ({"z": "t", "statistic": "F"} if uses_t else {})
    return Table.of(
        name,
        {
            headings.get(key, key.replace("_", " ").capitalize()): [_format_cell(key, record) for record in records]
            for key in cells
            if key not in hidden
        },
    )


def _format_cell(key: str, record: dict[str, Any]) -> str:
    """One field of a record as text, rounded as suits that field."""
    if (cell := record[key]) is None:
        return "" if key == "baseline" else WITHHELD
    if not isinstance(cell, float):
        return str(cell)
    if key.startswith("odds"):  # per unit of an income, four digits would make all three 1.000
        return significant(cell, min(max(2 - math.floor(math.log10(record["high"] - record["low"] or 1)), 4), 12))
    if key in ("value", "by_value"):
        return f"{cell:.6g}"
    return p_value(cell) if key == "p" else f"{cell:z.2f}" if key in ("z", "statistic") else significant(cell)


def _format_odds_ratio(logarithm: float, places: int) -> str:
    """e to the `logarithm` as text, with about `places` decimals, or as 'exp(…)' if it would overflow."""
    if abs(logarithm) >= 700:
        return f"exp({significant(logarithm)})"
    ratio = math.exp(logarithm)
    return f"{ratio:.{places}f}" if 0.1 <= ratio < 10 else significant(ratio, places + 1 if ratio > 1 else places)
