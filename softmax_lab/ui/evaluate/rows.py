"""Listing a run's test rows, a page at a time, as cells or as pictures."""

from typing import Literal

import pandas as pd
import streamlit as st

from softmax_lab.evaluation import Evaluation, listings
from softmax_lab.training.dataset import Index
from softmax_lab.ui.runtime import picture_url

HEIGHT = 380  # of a view's picture
ROWS, PICTURES = 1000, 36  # on one page
PERCENT = st.column_config.NumberColumn(format="%.1f%%")


def list_rows(result: Evaluation, positions: Index, key: str) -> None:
    """Show the test rows at these positions, all of one cell of the confusion matrix."""
    if not len(positions):
        return
    tested, place = result.run.tested, st.container(key="pictures")
    shown = positions[page_of(len(positions), PICTURES if tested.pixels else ROWS, key)]
    frame = pd.DataFrame(listings.rows(result, shown)).drop(columns=["Actual", "Predicted"])
    if tested.pixels:
        pictures = [picture_url(1 - picture) for picture in listings.pictures(tested, tested.rows.index[shown])]
        place.image(pictures, [f"line {line}" for line in frame["Line"]], width=64)
    else:
        frame["Confidence"] *= 100
        place.dataframe(
            frame, hide_index=True, height=grid_height(8, len(frame)), column_config={"Confidence": PERCENT}
        )


def page_of(count: int, size: int, key: str) -> slice:
    """Return which of `count` items to show, and show a page control if they are more than `size`."""
    page = st.pagination(-(-count // size), key=f"{key}_{count}") if count > size else 1
    return slice((page - 1) * size, page * size)


def grid_height(shown: int, rows: int) -> int | Literal["content"]:
    """Return a grid's height in pixels to show `shown` of its `rows`, plus half a row as a hint that it scrolls."""
    return round(35 * (shown + 1.5)) if rows > shown else "content"
