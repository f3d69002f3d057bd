"""The tables of the Coefficients page, and their downloads."""

from collections.abc import Callable
from functools import partial
from html import escape

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.inference import TEXT_HEADINGS, WITHHELD, Statistics
from softmax_lab.io import write
from softmax_lab.reporting import paper_formats
from softmax_lab.reporting.paper import paper_table
from softmax_lab.tables import Table
from softmax_lab.ui.coefficients.choices import computed_for_data
from softmax_lab.ui.runtime import download
from softmax_lab.ui.text import literal


def tables(result: Statistics) -> None:
    """Show the tables in tabs. Only the open one is built, since a table may have thousands of rows."""
    names = ["Coefficients", "Joint tests", "Marginal effects", "For a paper"]
    coefficients, tests, effects, paper = st.tabs(names, key="coefficients_tab", on_change="rerun")
    if coefficients.open:
        with coefficients:
            meaning = (
                "Log odds of each class against the reference: per unit of a number, or against a baseline. "
                "The odds ratio is e to the estimate, which Stata calls the relative-risk ratio."
            )
            if result.spec.firth:
                meaning += " These are Firth's estimates, with intervals and p-values from the profile likelihood."
            _show_table(result.table, "coefficients", meaning, "Class")
    if tests.open:
        with tests:
            meaning = (
                f"{result.test_method.capitalize()} tests. A column's is of every term that it enters, in all classes."
            )
            if result.set_aside:
                meaning += " Collinear terms that were set aside are not counted."
            _show_table(result.tests_table, "tests", meaning)
    if effects.open:
        with effects:
            meaning = (
                "The mean change in each class's probability: per unit of a number, or from a baseline to a level."
            )
            _show_table(result.effects_table, "effects", meaning, "Term")
    if paper.open:
        with paper:
            _show_publication_table(result)


def caption_with_download(caption: str, noun: str, make: Callable[[], Table]) -> None:
    """Show a caption, and beside it a button that saves a table as CSV."""
    words, button = st.columns([3, 1], vertical_alignment="center")
    words.caption(literal(caption))
    with button.container(horizontal_alignment="right"):
        download(f"Download {noun}", f"{noun}.csv", lambda: write(make(), "csv"))


def _show_publication_table(result: Statistics) -> None:
    """Show the journal's table of crude and adjusted odds ratios, with its downloads."""
    try:
        table = computed_for_data("paper", result.spec, partial(paper_table, result), "Estimating crude odds ratios")
    except InputError as error:
        st.info(literal(error), icon=":material/info:")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download Word", "odds-ratios.docx", partial(paper_formats.paper_docx, table))
        download("Download LaTeX", "odds-ratios.tex", partial(paper_formats.paper_latex, table))
        download("Download HTML", "odds-ratios.html", partial(paper_formats.paper_html, table))
    st.html(f"<style>{paper_formats.STYLE}</style>")
    _show_scrollable(paper_formats.paper_fragment(table), "Odds ratios for a paper")


def _show_table(make: Callable[[bool], Table], noun: str, meaning: str, grouped_by: str | None = None) -> None:
    """Show `make(rounded=True)` with a caption and a download, ruled wherever the column `grouped_by` changes."""
    caption_with_download(meaning, noun, partial(make, False))
    table = make(True)
    styles = [' class="words"' if name in TEXT_HEADINGS else "" for name in table.names]
    head = "".join(f'<th scope="col"{style}>{name}</th>' for style, name in zip(styles, table.names, strict=True))
    groups, rows = table[grouped_by].codes if grouped_by else range(len(table)), []
    for row, cells in enumerate(zip(*(column.cells() for column in table.columns), strict=True)):
        marks = {
            "first": row > 0 and groups[row] != groups[row - 1],
            "withheld": cells[table.names.index("p")] == WITHHELD,
        }
        body = "".join(f"<td{style}>{escape(cell)}</td>" for style, cell in zip(styles, cells, strict=True))
        rows.append(f'<tr class="{" ".join(mark for mark, applies in marks.items() if applies)}">{body}</tr>')
    _show_scrollable(f'<table class="lab-figures"><thead><tr>{head}</tr></thead>{"".join(rows)}</table>', table.name)


def _show_scrollable(content: str, about: str) -> None:
    """Show HTML in a scrolling region, which `about` names for screen readers."""
    st.html(f'<div class="lab-sheet" role="region" tabindex="0" aria-label="{about}">{content}</div>')
