"""The odds ratios as a journal prints them, in HTML for a word processor and in LaTeX."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from softmax_lab.inference.results import Coefficient, Statistics
from softmax_lab.inference.rounding import p_value
from softmax_lab.inference.sentences import methods, ratio_texts
from softmax_lab.wording import quoted

ABREAST = 2  # comparisons that fit across a page; the rest go in further panels below
HEADINGS = ("OR (95% CI)", "p")
STYLE = """
.lab-paper { border-collapse: collapse; margin-bottom: 0.8em; border-top: 2px solid; border-bottom: 2px solid; }
.lab-paper th, .lab-paper td { padding: 0.2em 0.8em; text-align: center; font-weight: normal; white-space: nowrap; }
.lab-paper thead th { border-bottom: 1px solid; }
.lab-paper th[scope=row] { text-align: left; }
.lab-paper th.level { padding-left: 2em; }
"""
_TEX = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
_TEX |= {"<": "textless", ">": "textgreater", "|": "textbar", '"': "textquotedbl"}


class Row(NamedTuple):
    name: str
    is_level: bool
    cells: list[str]


def paper_fragment(result: Statistics) -> str:
    """HTML to put in a page that has STYLE."""
    parts = [f"<p><b>{escape(_title(result))}</b></p>"]
    for comparisons, rows in _panels(result):
        spans = "".join(f'<th colspan="2" scope="colgroup">{escape(name)}</th>' for name in comparisons)
        headings = "".join(f'<th scope="col">{name}</th>' for name in HEADINGS) * len(comparisons)
        parts.append(
            f'<table class="lab-paper"><thead><tr><th rowspan="2"></th>{spans}</tr><tr>{headings}</tr></thead>'
        )
        for name, is_level, cells in rows:
            figures = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
            parts.append(f'<tr><th scope="row" class="{"level" * is_level}">{escape(name)}</th>{figures}</tr>')
        parts.append("</table>")
    return "\n".join([*parts, f"<p><small>{escape(_footnote(result))}</small></p>"])


def paper_html(result: Statistics) -> bytes:
    head = f'<meta charset="utf-8"><title>{escape(_title(result))}</title><style>{STYLE}</style>'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{paper_fragment(result)}\n</body></html>'.encode()
    )


def paper_latex(result: Statistics) -> bytes:
    """One table for each panel, to be \\input into a document. A long one runs on over several pages."""
    lines = [r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,longtable}.", r"\begingroup\footnotesize"]
    panels = list(_panels(result))
    for number, (comparisons, rows) in enumerate(panels, 1):
        across, part = len(comparisons), f" ({number} of {len(panels)})" * (len(panels) > 1)
        head = [
            r"\toprule",
            _tex_row("", [rf"\multicolumn{{2}}{{c}}{{{_tex(name)}}}" for name in comparisons]),
            "".join(rf"\cmidrule(lr){{{2 * i + 2}-{2 * i + 3}}}" for i in range(across)),
            _tex_row("", [_tex(name) for name in HEADINGS] * across) + r" \midrule",
        ]
        lines += [rf"\begin{{longtable}}{{l{'cr' * across}}}", rf"\caption{{{_tex(_title(result))}{part}}} \\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule\endfoot"]
        lines += [_tex_row(r"\quad " * level + _tex(name), list(map(_tex, cells))) for name, level, cells in rows]
        lines.append(r"\end{longtable}")
    return "\n".join([*lines, rf"\noindent {_tex(_footnote(result))}", r"\par\endgroup", ""]).encode()


def _title(result: Statistics) -> str:
    return f"Odds ratios for {quoted(result.target, 200)}"


def _footnote(result: Statistics) -> str:
    notes = [f"{mark} {note.capitalize()}." for note, mark in _marks(result).items()]
    return " ".join(["OR, odds ratio; CI, confidence interval.", *notes, methods(result)])


def _marks(result: Statistics) -> dict[str, str]:
    """A letter for each kind of note."""
    notes = dict.fromkeys(c.note for c in result.coefficients if c.note and c.term.column is not None)
    return {note: f"[{letter}]" for note, letter in zip(notes, "abcd", strict=False)}


def _panels(result: Statistics) -> Iterator[tuple[list[str], list[Row]]]:
    slopes, marks = (c for c in result.coefficients if c.term.column is not None), _marks(result)
    classes = [list(group) for _, group in groupby(slopes, lambda c: c.label)]
    for first in range(0, len(classes), ABREAST):
        panel, rows, column = classes[first : first + ABREAST], list[Row](), None
        for across in zip(*panel, strict=True):
            term, cells = across[0].term, [cell for coefficient in across for cell in _cells(coefficient, marks)]
            if term.baseline is not None and term.column != column:
                rows.append(Row(term.column or "", False, [""] * len(cells)))
                rows.append(Row(term.baseline, True, ["1 (baseline)", ""] * len(panel)))
            rows.append(Row(term.label if term.level is None else term.level, term.level is not None, cells))
            column = term.column
        yield [f"{each[0].label} vs {result.reference}" for each in panel], rows


def _cells(coefficient: Coefficient, marks: dict[str, str]) -> list[str]:
    mark = marks.get(coefficient.note, "")
    if coefficient.span is None or coefficient.p is None:
        return [mark, ""]
    ratio, low, high = ratio_texts(coefficient)
    return [f"{ratio} ({low}, {high}) {mark}".rstrip(), p_value(coefficient.p, 3)]


def _tex(words: str) -> str:
    plain = " ".join(words.split())
    return re.sub(r'[\\~^<>|"&%$#_{}]', lambda m: rf"\{_TEX[m[0]]}{{}}" if m[0] in _TEX else rf"\{m[0]}", plain)


def _tex_row(name: str, cells: Sequence[str]) -> str:
    return " & ".join([f"{{{name}}}", *cells]) + r" \\"  # in braces, as \\ would take a leading [ or * for itself
