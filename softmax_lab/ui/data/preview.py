"""The Data page's views of the rows: as cells, as points or as pictures, and those that need attention."""

import html
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import streamlit as st

from softmax_lab.exploration.overview import Overview, gallery, table_notices, telling_points, trained_plane
from softmax_lab.reporting.overview import mosaic, scatter
from softmax_lab.reporting.regions import regions
from softmax_lab.schema import Kind
from softmax_lab.tables import Table
from softmax_lab.ui.components import chart
from softmax_lab.ui.data.state import DataState
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import bind, tab
from softmax_lab.wording import counted, percent

HEIGHT = 440
ROWS, COLUMNS = 200, 60  # the most that a grid shows
OPEN_NOTICES, MOST_NOTICES = 4, 200


def preview(found: Overview, kinds: dict[str, Kind], *, trained: bool) -> None:
    """Show the rows as cells, points or pictures. With `trained`, points are shown on the present model's regions."""
    mine = tab()
    table, target, data = mine.table, mine.spec.target, mine.spec.data
    numbers = tuple(name for name, kind in kinds.items() if kind == Kind.NUMBER)
    points = None if found.pixels else telling_points(table, target, numbers, data.kinds, data.missing)
    views = ["Pictures", "Rows"] if found.pixels else ["Points", "Rows"] if points else ["Rows"]
    # An upload opens on its rows, so that the visitor can check how it was read. Other tables open on a picture.
    first = "Rows" if mine.source.origin == "upload" and not found.pixels else views[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        view = first
        if len(views) > 1:
            tied = bind(DataState, "preview", default=first, among=views, key=f"data_view_{first}")
            view = st.segmented_control("View", views, required=True, label_visibility="collapsed", **tied)
        note = st.empty()
    if view == "Pictures":
        side = round(len(found.pixels) ** 0.5)
        note.caption(f"Each row is a grey picture of {side} × {side} pixels.")
        chart(mosaic(gallery(table, target)), "data_pictures", "The first pictures in the table", HEIGHT)
    elif view == "Points" and points and trained:
        run = current_run()
        plane, y = trained_plane(run, points.names)
        sampled = f"{len(y):,} of the rows. " if len(y) < len(run.dataset) else ""
        note.caption(f"{sampled}The shading is the model's prediction.")
        figure = regions(plane, run.model.theta, run.model.classes, y)
        chart(figure, "data_points", "The rows as points, on the region that the model gives each class", HEIGHT)
    elif view == "Points" and points:
        sampled = (
            f"{len(points.y):,} of the rows, drawn at random. " if len(points.y) < sum(found.sizes.values()) else ""
        )
        note.caption(sampled + ("Two of the columns that tell the classes apart." if len(numbers) > 2 else ""))
        chart(scatter(points, list(found.sizes)), "data_points", "The rows as points, coloured by class", HEIGHT)
    else:
        sizes = (ROWS, len(table), "rows"), (COLUMNS, len(table.names), "columns")
        cut = [f"first {most} {what}" for most, size, what in sizes if size > most]
        note.caption(f"The {' and '.join(cut) or 'cells'}, as they were typed.")
        st.dataframe(cells(table, list(range(min(len(table), ROWS)))), height=HEIGHT if len(table) > 11 else "auto")


def score_so_far() -> None:
    """Show the present model's test accuracy."""
    estimate = current_run().estimate
    st.html(
        f'<p class="lab-score"><b>{percent(estimate.accuracy)}</b> test accuracy, on {counted(estimate.rows, "row")}. '
        f"Guessing gets {estimate.baseline:.0%}.</p>"
    )


def notice_list(texts: Sequence[str]) -> None:
    """Show the first few notices, and the rest folded."""

    def listing(some: Sequence[str]) -> None:
        st.html(f'<ul class="lab-notices">{"".join(f"<li>{html.escape(text)}</li>" for text in some)}</ul>')

    if texts:
        listing(texts[:OPEN_NOTICES])
    if rest := texts[OPEN_NOTICES:]:
        with st.expander(counted(len(rest), "more notice")):
            listing([*rest[:MOST_NOTICES], "…"] if len(rest) > MOST_NOTICES else rest)


def notices(found: Overview) -> None:
    """Show the table's notices, and the rows that training leaves out."""
    data = tab().spec.data
    notice_list(table_notices(tab().table, data.target, data.kinds, data.missing))
    if rows := list(islice(found.doubts, ROWS)):
        with st.expander(f"{counted(len(found.doubts), 'row')} left out of training", icon=":material/rule:"):
            frame = cells(tab().table, rows)
            frame.insert(0, " why ", [found.doubts[row] for row in rows])  # spaces avoid a name clash
            st.dataframe(frame)


def cells(table: Table, rows: list[int]) -> Any:
    """Return a DataFrame of these rows, indexed by their lines in the file."""
    frame = replace(table, columns=table.columns[:COLUMNS]).to_frame(rows)
    return frame.set_axis(table.lines[rows]).rename_axis(" line ")
