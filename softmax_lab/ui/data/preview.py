"""The Data page's views of the rows: as cells, as points or as pictures, and those that need attention."""

import html
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import streamlit as st

from softmax_lab.exploration.overview import Overview, gallery, telling_points, trained_plane
from softmax_lab.reporting.overview import mosaic, scatter
from softmax_lab.reporting.regions import regions
from softmax_lab.schema import Kind
from softmax_lab.tables import Table
from softmax_lab.ui.components import chart
from softmax_lab.ui.data.state import DataState
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import (
    bind,
    tab,
)
from softmax_lab.wording import counted, percent

HEIGHT = 440
ROWS, COLUMNS = 200, 60  # the most that a grid shows
OPEN_NOTICES = 4


def preview(found: Overview, kinds: dict[str, Kind], *, trained: bool) -> None:
    """With `trained`, points are shown on the present model's regions."""
    mine = tab()
    table, target = mine.table, mine.spec.target
    numbers = tuple(name for name, kind in kinds.items() if kind == Kind.NUMBER)
    points = None if found.pixels else telling_points(table, target, numbers)
    views = ["Pictures"] * bool(found.pixels) + ["Points"] * bool(points) + ["Rows"]
    # People check their own file by its cells, and meet ours by its shape.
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
        note.caption(
            f"{len(y):,} of the rows. " * (len(y) < len(run.dataset)) + "The shading is the model's prediction."
        )
        figure = regions(plane, run.model.theta, run.model.classes, y)
        chart(figure, "data_points", "The rows as points, on the region that the model gives each class", HEIGHT)
    elif view == "Points" and points:
        sampled = f"{len(points.y):,} of the rows, drawn at random. " * (len(points.y) < sum(found.sizes.values()))
        note.caption(sampled + "Two of the columns that tell the classes apart." * (len(numbers) > 2))
        chart(scatter(points, list(found.sizes)), "data_points", "The rows as points, coloured by class", HEIGHT)
    else:
        cut = [f"first {ROWS} rows"] * (len(table) > ROWS) + [f"first {COLUMNS} columns"] * (len(table.names) > COLUMNS)
        note.caption(f"The {' and '.join(cut) or 'cells'}, as they were typed.")
        st.dataframe(cells(table, list(range(min(len(table), ROWS)))), height=HEIGHT if len(table) > 11 else "auto")


def score_so_far() -> None:
    estimate = current_run().estimate
    st.html(
        f'<p class="lab-score"><b>{percent(estimate.accuracy)}</b> right on {counted(estimate.rows, "row")} held out '
        f"of training. Guessing gets {estimate.baseline:.0%}.</p>"
    )


def notice_list(texts: Sequence[str]) -> None:
    """The first few notices, and the rest folded."""

    def listing(some: Sequence[str]) -> None:
        st.html(f'<ul class="lab-notices">{"".join(f"<li>{html.escape(text)}</li>" for text in some)}</ul>')

    if texts:
        listing(texts[:OPEN_NOTICES])
    if rest := texts[OPEN_NOTICES:]:
        with st.expander(counted(len(rest), "more notice")):
            listing(rest)


def notices(found: Overview) -> None:
    notice_list(found.notices)
    if rows := list(islice(found.doubts, ROWS)):
        with st.expander(f"{counted(len(found.doubts), 'row')} left out of training", icon=":material/rule:"):
            frame = cells(tab().table, rows)
            frame.insert(0, " why ", [found.doubts[row] for row in rows])  # padded, as no column's name is
            st.dataframe(frame)


def cells(table: Table, rows: list[int]) -> Any:
    """A frame of these rows, indexed by their lines in the file."""
    frame = replace(table, columns=table.columns[:COLUMNS]).to_frame(rows)
    return frame.set_axis(table.lines[rows]).rename_axis(" line ")
