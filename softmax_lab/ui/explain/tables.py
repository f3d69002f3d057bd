"""Small tables of the visitor's numbers, as HTML, each number in the colour of its term in the formulas."""

import html
import math
from collections.abc import Iterable, Sequence

import numpy as np
import streamlit as st

from softmax_lab.reporting.style import colour
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.learn.state import presenting

ROUNDING_ERROR = 1e-12  # a difference below this is shown as none
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, places: int = 3) -> str:
    """Return a number with a few decimals or, if it is very large or would round to nothing, with a power of ten."""
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    size = abs(value)
    if size < ROUNDING_ERROR:
        return "0"
    if 10**-places <= size < 1e5:
        return f"{value:.{places if size < 100 else 1}f}".replace("-", "−")
    digits, power = f"{value:.1e}".split("e")
    return f"{digits.replace('-', '−')}×{power_of_ten(int(power))}"


def power_of_ten(exponent: int) -> str:
    """Return such as "10⁻⁷"."""
    return f"10{str(exponent).translate(_RAISED)}"


def column_head(words: str, term: str = "") -> str:
    """Return a column's heading, which may be the visitor's text."""
    return _heading(words, term, "col")


def row_head(words: str, term: str = "") -> str:
    """Return a row's heading, which may be the visitor's text."""
    return _heading(words, term, "row")


def class_head(example: WorkedExample, label: int, scope: str = "row", symbol: str = "") -> str:
    """Return a heading with a class's name after a dot of its colour."""
    return _heading(symbol + example.names[label], "class", scope, f"--dot:{colour(label)}")


def term_heads(example: WorkedExample) -> list[str]:
    """Return a heading for each shown column of Θ."""
    return [column_head(example.data.term(column), "name") for column in example.columns]


def cell(value: float | str, term: str = "", shade: float = 0.0, places: int = 3) -> str:
    """Return a td element for a number or text. Its background has the term's colour, at strength `shade` (0 to 1)."""
    words = html.escape(value) if isinstance(value, str) else number(value, places)
    return f'<td class="{term}" style="--shade:{shade:.2f}">{words}</td>'


def bar(share: float, term: str = "probability") -> str:
    """Return a number between 0 and 1, over a bar of that length."""
    return f'<td class="{term} bar" style="--share:{share:.3f}">{share:.3f}</td>'


def shaded(values: np.ndarray, term: str, places: int = 3) -> list[list[str]]:
    """Return a matrix's cells, shaded by size. A matrix of small numbers gets more decimals."""
    reach = float(np.abs(values).max()) or 1.0
    places = max(places, min(2 - math.floor(math.log10(reach)), 6))
    return [[cell(round(value, places), term, abs(value) / reach, places) for value in row] for row in values]


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]], marked: int | None = None) -> str:
    """Return a table. The heads are those of all but its first column, and the row at `marked` stands out."""
    body = "".join(
        f'<tr class="{"marked" if index == marked else ""}">{"".join(row)}</tr>' for index, row in enumerate(rows)
    )
    top = f"<thead><tr><td></td>{''.join(heads)}</tr></thead>"
    return f'<div tabindex="0"><table><caption>{html.escape(title)}</caption>{top}<tbody>{body}</tbody></table></div>'


def class_table(
    example: WorkedExample, title: str, heads: Sequence[str], rows: Iterable[Sequence[str]], *below: Sequence[str]
) -> str:
    """Return an HTML table with a row for each shown class, the true class in bold, and then the rows `below`."""
    named = [[class_head(example, label), *row] for label, row in zip(example.classes, rows, strict=True)]
    return table(title, heads, [*named, *below], list(example.classes).index(example.row.label))


def matrix(example: WorkedExample, title: str, shown: np.ndarray, term: str, places: int = 3) -> str:
    """Return a table of the shown part of a matrix that is shaped like Θ."""
    return class_table(example, title, term_heads(example), shaded(shown, term, places))


def show(*tables: str, remarks: Sequence[str] = ()) -> None:
    """Show tables side by side as far as there is room, and remarks below them, which may hold the visitor's text."""
    st.html(f'<div class="lab-numbers">{"".join(tables)}</div>{_note(remarks)}')


def note(*sentences: str) -> None:
    """Show a remark, which may hold the visitor's text."""
    if content := _note(sentences):
        st.html(content)


def left_out(example: WorkedExample, features: bool = True) -> str:
    """Return a sentence that says which part of the model the tables show, or "" if they show it all."""
    k, n, parts = len(example.names), example.theta.shape[1] - 1, []
    if len(example.classes) < k:
        parts.append(f"{len(example.classes)} of the {k:,} classes")
    if features and len(example.columns) - 1 < n:
        parts.append(f"{len(example.columns) - 1} of the {n:,} features")
    return f"Shown: {' and '.join(parts)}. The sums use them all." if parts else ""


def _note(sentences: Sequence[str]) -> str:
    """Return HTML for a remark, or nothing if it is empty or this is a presentation."""
    words = " ".join(filter(None, sentences))
    return f'<p class="lab-note">{html.escape(words)}</p>' if words and not presenting() else ""


def _heading(words: str, term: str, scope: str, style: str = "") -> str:
    """Return a th element with the words escaped."""
    safe = html.escape(words[:200])
    breakable = safe.replace("_", "_<wbr>")
    return f'<th scope="{scope}" class="{term}" title="{safe}"><span style="{style}">{breakable}</span></th>'
