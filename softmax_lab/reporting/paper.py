"""The table of odds ratios as a journal prints it, in cells of plain text. paper_formats.py writes it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from string import ascii_lowercase
from typing import NamedTuple

from softmax_lab.inference import Coefficient, Statistics, Term, crude_odds_ratios, ratio_texts
from softmax_lab.inference.rounding import p_value
from softmax_lab.inference.sentences import methods, reported_test
from softmax_lab.progress import Progress, unwatched
from softmax_lab.wording import quoted

ACROSS = 4  # columns of figures that fit across a page; further comparisons go in panels below


class PaperRow(NamedTuple):
    """A column's name, or one of its levels, and the figures beside it."""

    name: str
    is_level: bool
    cells: list[str]


class PaperPanel(NamedTuple):
    """Some comparisons of a class with the reference class, side by side."""

    comparisons: list[str]
    rows: list[PaperRow]


@dataclass(frozen=True)
class PaperTable:
    """A title, panels in which each comparison has the same headings, and a note on the method."""

    title: str
    headings: tuple[str, ...]
    panels: tuple[PaperPanel, ...]
    note: str


def paper_table(result: Statistics, progress: Progress = unwatched) -> PaperTable:
    """Return a result's table. With several columns it also fits each alone, for the crude odds ratios."""
    crude = crude_odds_ratios(result, progress) if len(result.columns) > 1 else None
    headings = ("OR (95% CI)", "p") if crude is None else ("Crude OR (95% CI)", "Adjusted OR (95% CI)", "p")
    notes = dict.fromkeys(c.note for c in (*result.odds_ratios, *(crude or {}).values()) if c.note)
    marks = {note: f"[{letter}]" for note, letter in zip(notes, ascii_lowercase, strict=False)}
    classes = [list(group) for _, group in groupby(result.odds_ratios, lambda c: c.outcome)]
    per_panel = ACROSS // len(headings)
    panels = (
        _build_panel(result, classes[first : first + per_panel], crude, marks)
        for first in range(0, len(classes), per_panel)
    )

    note_parts = ["OR, odds ratio; CI, confidence interval."]
    if crude is not None:
        note_parts.append(
            "Crude ratios come from a model of each variable alone, on the same rows; p is of the adjusted one."
        )
    note_parts += [f"{mark} {note[0].upper()}{note[1:]}." for note, mark in marks.items()]
    note_parts.append(methods(result))
    note_parts += [
        f"Joint test of {quoted(test.name or '', 200)}: {reported_test(test)}{f' ({test.note})' if test.note else ''}."
        for test in result.tests
        if test.scope != "column" and test.p is not None
    ]
    kind = "Firth's odds ratios" if result.spec.firth else "Odds ratios"
    return PaperTable(f"{kind} for {quoted(result.design.title, 200)}", headings, tuple(panels), " ".join(note_parts))


def _build_panel(
    result: Statistics,
    classes: Sequence[Sequence[Coefficient]],
    crude: Mapping[tuple[str, Term], Coefficient] | None,
    marks: Mapping[str, str],
) -> PaperPanel:
    """One panel of the table. Each of `classes` is one class's odds ratios, with the same terms in the same order."""
    ones = ["1 (baseline)", ""] if crude is None else ["1 (baseline)", "1 (baseline)", ""]
    cells = {first.term: list[str]() for first in classes[0]}
    for coefficient in chain.from_iterable(classes):
        row = cells[coefficient.term]
        if crude is not None:
            row.append(_ratio_cell(crude.get((coefficient.outcome, coefficient.term)), marks))
        row += [_ratio_cell(coefficient, marks), "" if coefficient.p is None else p_value(coefficient.p, 3)]

    rows = []
    for _, group in groupby(cells, lambda term: term.source):
        terms = list(group)
        first = terms[0]
        if first.level is None and first.partner is None:
            rows.append(PaperRow(first.label, False, cells[first]))
            continue
        levels = [PaperRow(_level_label(term), True, cells[term]) for term in terms]
        if first.partner is None:
            levels.insert(_baseline_position(result, terms), PaperRow(first.baseline or "", True, ones * len(classes)))
        title = first.qualified(" × ".join(factor.title for factor in first.factors))
        rows += [PaperRow(title, False, [""] * len(cells[first])), *levels]
    return PaperPanel([f"{each[0].outcome} vs {result.reference}" for each in classes], rows)


def _level_label(term: Term) -> str:
    """The label of an indented row, such as 'Placebo' or, in an interaction, 'Placebo × age (per 10)'."""
    return " × ".join(factor.level or f"{factor.title} (per {factor.change})" for factor in term.factors)


def _baseline_position(result: Statistics, terms: list[Term]) -> int:
    """Return the index at which the baseline's row goes among a column's levels, or among its spline's values."""
    variable = next(variable for variable in result.design.variables if variable.name == terms[0].column)
    if variable.levels:
        return variable.baseline
    return sum(float(term.level or 0) < float(term.baseline or 0) for term in terms)


def _ratio_cell(coefficient: Coefficient | None, marks: Mapping[str, str]) -> str:
    """Format an odds ratio and its interval as '1.20 (0.95, 1.52)', with any footnote mark. Empty for None."""
    if coefficient is None:
        return ""
    figures = "{} ({}, {})".format(*ratio_texts(coefficient)) if coefficient.span else ""
    return f"{figures} {marks.get(coefficient.note, '')}".strip()
