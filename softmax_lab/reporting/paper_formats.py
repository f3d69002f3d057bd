"""The publication table as HTML, LaTeX and Word. Names from the data are escaped in all three."""

import re
from collections.abc import Sequence
from html import escape
from io import BytesIO
from typing import Any

from softmax_lab.reporting.paper import PaperPanel, PaperTable

STYLE = """
.lab-paper { border-collapse: collapse; margin-bottom: 0.8em; border-top: 2px solid; border-bottom: 2px solid; }
.lab-paper { display: inline-table; margin-right: 2em; vertical-align: top; }
.lab-paper th, .lab-paper td { padding: 0.2em 0.8em; text-align: center; font-weight: normal; white-space: nowrap; }
.lab-paper thead th { border-bottom: 1px solid; }
.lab-paper th[scope=row] { text-align: left; }
.lab-paper th.level { padding-left: 2em; }
"""
_TEX_SYMBOLS = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater",
    "|": "textbar", '"': "textquotedbl",
}  # fmt: skip
_TEX_MATHS = str.maketrans({"χ": r"$\chi$", "≤": r"$\le$", "≥": r"$\ge$", "−": "$-$"})  # pdfLaTeX lacks these in text
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WORD_WIDTH, _NAME_WIDTH, _P_WIDTH = 15.2, 4.7, 1.9  # centimetres


def paper_fragment(table: PaperTable) -> str:
    """Return HTML to put in a page that has STYLE."""
    parts = [f"<p><b>{escape(table.title)}</b></p>"]
    for comparisons, rows in table.panels:
        spans = "".join(f'<th colspan="{len(table.headings)}" scope="colgroup">{escape(c)}</th>' for c in comparisons)
        headings = "".join(f'<th scope="col">{name}</th>' for name in table.headings * len(comparisons))
        parts.append(
            f'<table class="lab-paper"><thead><tr><th rowspan="2"></th>{spans}</tr><tr>{headings}</tr></thead>'
        )
        for name, is_level, cells in rows:
            figures = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
            parts.append(f'<tr><th scope="row" class="{"level" if is_level else ""}">{escape(name)}</th>{figures}</tr>')
        parts.append("</table>")
    return "\n".join([*parts, f"<p><small>{escape(table.note)}</small></p>"])


def paper_html(table: PaperTable) -> bytes:
    """Return a whole HTML page."""
    head = f'<meta charset="utf-8"><title>{escape(table.title)}</title><style>{STYLE}</style>'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{paper_fragment(table)}\n</body></html>'.encode()
    )


def paper_latex(table: PaperTable) -> bytes:
    """Return one longtable for each panel, to be \\input into a document."""
    lines = [r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,longtable}.", r"\begingroup\footnotesize"]
    width = len(table.headings)
    for number, (comparisons, rows) in enumerate(table.panels, 1):
        part = f" ({number} of {len(table.panels)})" if len(table.panels) > 1 else ""
        head = [
            r"\toprule",
            _tex_row("", [rf"\multicolumn{{{width}}}{{c}}{{{_escape_tex(name)}}}" for name in comparisons]),
            "".join(rf"\cmidrule(lr){{{width * i + 2}-{width * (i + 1) + 1}}}" for i in range(len(comparisons))),
            _tex_row("", [_escape_tex(name) for name in table.headings * len(comparisons)]) + r" \midrule",
        ]
        alignment = "".join("r" if name == "p" else "c" for name in table.headings * len(comparisons))
        lines += [rf"\begin{{longtable}}{{l{alignment}}}", rf"\caption{{{_escape_tex(table.title)}{part}}} \\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule\endfoot"]
        for name, is_level, cells in rows:
            lines.append(
                _tex_row(
                    rf"\quad {_escape_tex(name)}" if is_level else _escape_tex(name),
                    [_escape_tex(cell) for cell in cells],
                )
            )
        lines.append(r"\end{longtable}")
    return "\n".join([*lines, rf"\noindent {_escape_tex(table.note)}", r"\par\endgroup", ""]).encode()


def paper_docx(table: PaperTable) -> bytes:
    """Return a Word document, with one table for each panel and its headings repeated on every page."""
    from docx import Document
    from docx.shared import Pt

    document, title = Document(), _NOT_XML.sub("", table.title)
    document.core_properties.title = title[:255]
    document.core_properties.author = document.core_properties.comments = ""
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Times New Roman", Pt(9.5)
    normal.paragraph_format.space_before = normal.paragraph_format.space_after = Pt(1)
    normal.paragraph_format.line_spacing = 1
    document.add_paragraph().add_run(title).bold = True
    for panel in table.panels:
        _add_word_table(document, table.headings, panel)
        document.add_paragraph()
    document.paragraphs[-1].add_run(_NOT_XML.sub("", table.note)).font.size = Pt(8.5)
    document.save(file := BytesIO())
    return file.getvalue()


def _add_word_table(document: Any, headings: tuple[str, ...], panel: PaperPanel) -> None:
    """Add a panel to a python-docx document, ruled above, under its headings and below."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Cm

    across = headings * len(panel.comparisons)
    ratio_width = (_WORD_WIDTH - _NAME_WIDTH - _P_WIDTH * across.count("p")) / (len(across) - across.count("p"))
    word_table = document.add_table(0, 0)
    word_table.autofit = False
    for width in (_NAME_WIDTH, *(_P_WIDTH if name == "p" else ratio_width for name in across)):
        word_table.add_column(Cm(width))

    def add_row(name: str, texts: Sequence[str], indented: bool = False) -> Any:
        row = word_table.add_row()
        for place, (cell, text) in enumerate(zip(row.cells, [name, *texts], strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(_NOT_XML.sub("", text))
            if place:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            elif indented:
                paragraph.paragraph_format.left_indent = Cm(0.4)
        return row

    top = add_row("", [name if heading == headings[0] else "" for name in panel.comparisons for heading in headings])
    for first in range(1, len(across), len(headings)):
        top.cells[first].merge(top.cells[first + len(headings) - 1])
        for spare in top.cells[first].paragraphs[1:]:
            spare._element.getparent().remove(spare._element)
    second = add_row("", across)
    body = [add_row(name, cells, is_level) for name, is_level, cells in panel.rows]
    for row, side in ((top, "top"), (second, "bottom"), (body[-1], "bottom")):
        _draw_border(row, side)
    for row in (top, second):  # python-docx has no API for heading rows or borders
        row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        row.cells[0].paragraphs[0].paragraph_format.keep_with_next = True


def _draw_border(row: Any, side: str) -> None:
    """Draw a line along the top or the bottom of a python-docx row."""
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    for cell in row._tr.tc_lst:
        border = f'<w:tcBorders {nsdecls("w")}><w:{side} w:val="single" w:sz="8" w:color="000000"/></w:tcBorders>'
        cell.get_or_add_tcPr().append(parse_xml(border))


def _escape_tex(words: str) -> str:
    """Text as LaTeX that prints it literally."""

    def escaped(found: re.Match[str]) -> str:
        return rf"\{_TEX_SYMBOLS[found[0]]}{{}}" if found[0] in _TEX_SYMBOLS else rf"\{found[0]}"

    return re.sub(r'[\\~^<>|"&%$#_{}]', escaped, " ".join(words.split())).translate(_TEX_MATHS)


def _tex_row(name: str, cells: Sequence[str]) -> str:
    """One row of a LaTeX table, from cells that are already escaped."""
    return " & ".join([f"{{{name}}}", *cells]) + r" \\"  # braces stop the previous \\ from parsing a leading [ or *
