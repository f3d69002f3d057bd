"""Small tables of the visitor's numbers, as HTML, each number in the colour of its term in the formulas."""

import html
import math
from collections.abc import Iterable, Sequence

import numpy as np
import streamlit as st

from softmax_lab.reporting.style import colour
from softmax_lab.teaching.formulas.scene import Scene


def number(value: float, places: int = 3) -> str:
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    size = abs(value)
    if size and not 10**-places <= size < 1e5:
        digits, power = f"{value:.1e}".split("e")
        return f"{digits}e{int(power)}".replace("-", "−")
    return f"{value + 0.0:.{places if size < 100 else 1}f}".replace("-", "−") if size else "0"


def short(value: float) -> str:
    """A round number that somebody chose, such as 0.5 or 3e−6."""
    return f"{value:g}".replace("e-0", "e-").replace("-", "−")


def head(words: str, term: str = "", scope: str = "col") -> str:
    """A heading, which may be the visitor's text."""
    safe = html.escape(words[:200])
    return f'<th scope="{scope}" class="{term}" title="{safe}"><span>{safe.replace("_", "_<wbr>")}</span></th>'


def side(words: str, term: str = "") -> str:
    return head(words, term, "row")


def class_head(scene: Scene, label: int, scope: str = "row", before: str = "") -> str:
    """A class's name after a dot of its colour."""
    return head(before + scene.names[label], "class", scope).replace(
        "<span>", f'<span style="--dot:{colour(label)}">', 1
    )


def cell(value: float | str, term: str = "", shade: float = 0.0, places: int = 3) -> str:
    """A number, on a wash of its term's colour as deep as `shade`, from 0 to 1."""
    words = html.escape(value) if isinstance(value, str) else number(value, places)
    return f'<td class="{term}" style="--shade:{shade:.2f}">{words}</td>'


def bar(share: float, term: str = "chance") -> str:
    return f'<td class="{term} bar" style="--share:{share:.3f}">{number(share)}</td>'


def shaded(values: np.ndarray, term: str, places: int = 3) -> list[list[str]]:
    """A matrix's cells, shaded by size. Small ones get more decimals."""
    reach = float(np.abs(values).max()) or 1.0
    places = max(places, 3 + (reach < 0.1) + (reach < 0.01))
    return [[cell(value, term, min(abs(value) / reach, 1), places) for value in row] for row in values]


def sheet(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]], marked: int | None = None) -> str:
    """A table. The heads are those of all but its first column, and the row at `marked` stands out."""
    body = "".join(f"<tr{' class=marked' * (place == marked)}>{''.join(row)}</tr>" for place, row in enumerate(rows))
    top = f"<thead><tr><td></td>{''.join(heads)}</tr></thead>" if heads else ""
    return f'<div tabindex="0"><table><caption>{html.escape(title)}</caption>{top}<tbody>{body}</tbody></table></div>'


def class_sheet(
    scene: Scene, title: str, heads: Sequence[str], rows: Iterable[Sequence[str]], *more: Sequence[str]
) -> str:
    """A row for each class that is shown, with the chosen row's own class marked, and any more rows below."""
    named = [[class_head(scene, label), *row] for label, row in zip(scene.classes, rows, strict=True)]
    return sheet(title, heads, [*named, *more], list(scene.classes).index(scene.row.label))


def term_heads(scene: Scene) -> list[str]:
    terms = scene.lesson.terms
    return [head(terms[column], "name") for column in scene.columns]


def matrix(scene: Scene, title: str, corner: np.ndarray, term: str, places: int = 3) -> str:
    """The shown corner of a matrix shaped like Θ. What is zero but for rounding error is shown as zero."""
    corner = np.where(np.abs(corner) < 1e-13 * np.abs(corner).max(), 0, corner)
    return class_sheet(scene, title, term_heads(scene), shaded(corner, term, places=places))


def show(*sheets: str) -> None:
    """Tables side by side, as far as there is room."""
    st.html(f'<div class="lab-sheets">{"".join(sheets)}</div>')


def note(*sentences: str) -> None:
    """A remark under some numbers. It may hold the visitor's text."""
    st.html(f'<p class="lab-note">{html.escape(" ".join(filter(None, sentences)))}</p>')
