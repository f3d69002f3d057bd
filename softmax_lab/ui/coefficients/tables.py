"""The tables of the Coefficients page, and their downloads."""

from collections.abc import Callable
from html import escape

import streamlit as st

from softmax_lab.inference import TEXT_HEADINGS, WITHHELD, Statistics, paper
from softmax_lab.io import write
from softmax_lab.tables import Table
from softmax_lab.ui.runtime import (
    download,
)


def tables(result: Statistics) -> None:
    """Only the open tab is built, since a table may have thousands of rows."""
    names = ["Coefficients", "Likelihood-ratio tests", "Marginal effects", "For a paper"]
    coefficients, tests, effects, printed = st.tabs(names, key="coefficients_tab", on_change="rerun")
    if coefficients.open:
        with coefficients:
            meaning = (
                "Log odds of each class against the reference: per unit of a number, or against a baseline. "
                "The odds ratio is e to the estimate, which Stata calls the relative-risk ratio."
            )
            _table(result.table, "coefficients", meaning, "Class")
    if tests.open:
        with tests:
            meaning = "The first row compares the model with one of intercepts alone. Each other row drops one column."
            meaning += " Collinear terms that were set aside stay out of both models." * bool(result.set_aside)
            _table(result.tests_table, "tests", meaning)
    if effects.open:
        with effects:
            meaning = (
                "The mean change in each class's probability: per unit of a number, or from a baseline to a level."
            )
            _table(result.effects_table, "effects", meaning, "Term")
    if printed.open:
        with printed.container(horizontal=True, vertical_alignment="center"):
            st.caption("Copy this into a word processor, or download it. The forest plot saves from its camera button.")
            download("Download HTML", "odds-ratios.html", lambda: paper.paper_html(result))
            download("Download LaTeX", "odds-ratios.tex", lambda: paper.paper_latex(result))
        with printed:
            st.html(f"<style>{paper.STYLE}</style>")
            _sheet(paper.paper_fragment(result), "Odds ratios for a paper")


def _table(make: Callable[[bool], Table], noun: str, meaning: str, grouped_by: str | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(meaning)
        download(f"Download {noun}", f"{noun}.csv", lambda: write(make(False), "csv"))
    table = make(True)
    kinds = [' class="words"' * (name in TEXT_HEADINGS) for name in table.names]
    head = "".join(f'<th scope="col"{kind}>{name}</th>' for kind, name in zip(kinds, table.names, strict=True))
    groups, rows = table[grouped_by].codes if grouped_by else range(len(table)), []
    for row, cells in enumerate(zip(*(column.cells() for column in table.columns), strict=True)):
        marks = "first" * int(row > 0 and groups[row] != groups[row - 1])
        marks += " withheld" * (cells[table.names.index("p")] == WITHHELD)
        body = "".join(f"<td{kind}>{escape(cell)}</td>" for kind, cell in zip(kinds, cells, strict=True))
        rows.append(f'<tr class="{marks}">{body}</tr>')
    _sheet(f'<table class="lab-figures"><thead><tr>{head}</tr></thead>{"".join(rows)}</table>', table.name)


def _sheet(content: str, about: str) -> None:
    st.html(f'<div class="lab-sheet" role="region" tabindex="0" aria-label="{about}">{content}</div>')
