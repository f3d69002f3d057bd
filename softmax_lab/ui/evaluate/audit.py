"""The Label audit view: the likeliest wrong labels, to accept or reject, and the corrected table."""

import html
from collections.abc import Mapping
from typing import Literal

import streamlit as st

from softmax_lab.evaluation import Evaluation, listings
from softmax_lab.evaluation.audit import FLATTERS, Audit, audit, corrected
from softmax_lab.io import write
from softmax_lab.tables import Table
from softmax_lab.ui.evaluate.rows import page_of
from softmax_lab.ui.evaluate.state import AuditState, DecisionState
from softmax_lab.ui.runtime import action, bound, current, derived, download, picture_url, tab
from softmax_lab.ui.sources import Source
from softmax_lab.ui.text import literal
from softmax_lab.wording import counted, percent, quoted

PAGE = 5  # suspects
MOST_CELLS, CELL_WIDTH = 8, 160
ACCEPT, REJECT = "Accept", "Reject"


def show(result: Evaluation) -> None:
    """Show a page of suspects, and what can be done with the corrections that have been accepted."""
    found = derived("audit", None, lambda progress: audit(result.run, progress), "Auditing the labels")
    st.caption(literal(found.summary()))
    if not len(found):
        return
    listing, foot = (
        st.container(key="suspects", gap="xxsmall"),
        st.container(horizontal=True, vertical_alignment="center"),
    )
    with foot:
        shown = page_of(len(found), PAGE, "suspects_page")
        st.space("stretch")
        _show_correction_buttons(found)
    with listing:
        for position in range(len(found))[shown]:
            _show_suspect(found, position)


def _verdicts(found: Audit) -> dict[int, str | None]:
    """Return the visitor's verdicts on this table by row index: the new label, or None for a rejected suggestion."""
    return current(AuditState).verdicts.get(found.dataset.table.digest, {})


def _show_suspect(found: Audit, position: int) -> None:
    """Show the suspected label error at this position in the audit, with its Accept and Reject control."""
    dataset, row = found.dataset, int(found.rows[position])
    label, suggested = (dataset.classes[classes[position]] for classes in (found.labels, found.suggested))
    verdicts = _verdicts(found)

    def store(verdict: str | None) -> None:
        others = {other: new for other, new in _verdicts(found).items() if other != row}
        given = {} if verdict is None else {row: suggested if verdict == ACCEPT else None}
        current(AuditState).verdicts[dataset.table.digest] = others | given

    with st.container(key=f"suspect_{position % PAGE}", horizontal=True, vertical_alignment="center"):
        if dataset.pixels:
            st.image(picture_url(1 - listings.pictures(dataset, found.rows[[position]])[0]), width=48)
        line, confidence = dataset.table.lines[row], percent(found.confidence[position])
        st.html(
            f'<div class="lab-suspect"><p>{html.escape(quoted(label))} may be <b>{html.escape(quoted(suggested))}</b>'
            f"<br><span>Line {line}, {confidence} sure</span></p><p>{html.escape(_row_summary(found, row))}</p>"
            f"<p><span>{html.escape(found.reasons[position])}</span></p></div>"
        )
        now = {suggested: ACCEPT, None: REJECT}.get(verdicts.get(row, ""))
        tied = bound(f"verdict_{row}", now, store)
        st.segmented_control(f"The suggestion for line {line}", (ACCEPT, REJECT), label_visibility="collapsed", **tied)


def _row_summary(found: Audit, row: int) -> str:
    """Return a row's first MOST_CELLS input cells as one line of "name: value" pairs."""
    table, names = found.dataset.table, list(found.dataset.kinds)[:MOST_CELLS]
    return " · ".join(f"{name}: {table[name].cells([row])[0][:CELL_WIDTH] or '–'}" for name in names)


def _show_correction_buttons(found: Audit) -> None:
    """Offer the suspects as a download and, once any is accepted, the corrected table and retraining on it."""
    dataset, classes = found.dataset, found.dataset.classes
    accepted = {row: classes.index(new) for row, new in _verdicts(found).items() if new in classes}
    download("All suspects", f"{dataset.table.stem}-suspects.csv", lambda: write(found.table(), "csv"), type="tertiary")
    if not accepted:
        return
    table = corrected(dataset, accepted)
    kind: Literal["csv", "xlsx"] = "xlsx" if table.sheets else "csv"
    download("Corrected table", f"{table.stem}.{kind}", lambda: write(table, kind))
    st.button(
        f"Retrain with {counted(len(accepted), 'correction')}",
        type="primary",
        help=f"Opens the corrected table beside your own, which is not changed. {FLATTERS}",
        on_click=action(_retrain, table, _verdicts(found)),
    )


def _retrain(table: Table, verdicts: Mapping[int, str | None]) -> None:
    """Open the corrected table with the same settings, costs and review rule, and with the rejections so far."""
    decision = current(DecisionState)
    tab().open(Source("upload", table, tab().spec))
    vars(current(DecisionState)).update(vars(decision))
    current(AuditState).verdicts[table.digest] = {row: None for row, new in verdicts.items() if new is None}
