"""The Data page's cards: one for each column, with its kind, the reason and a small distribution."""

import html
import math
from collections.abc import Sequence
from functools import partial

import streamlit as st

from softmax_lab.exploration.overview import MOST_BARS, Overview, distribution, possible_kinds
from softmax_lab.reporting.style import colour
from softmax_lab.schema import Kind, profile
from softmax_lab.tables.table import folded
from softmax_lab.training.specs import column_kinds
from softmax_lab.ui.data.state import DataState
from softmax_lab.ui.runtime import (
    bind,
    bound,
    tab,
)
from softmax_lab.ui.text import literal

PAGE = 24  # cards
LEAVE_OUT = "leave out"
_UNUSED = (LEAVE_OUT, Kind.IDENTIFIER, Kind.CONSTANT)


def input_kinds() -> dict[str, Kind]:
    """The columns that the model will read. Blank pixels apart, these are the cards that are not dimmed."""
    mine = tab()
    left_out = {mine.spec.target, mine.spec.data.group, *mine.spec.data.ignore}
    kinds = column_kinds(mine.table, mine.spec.data)
    return {name: kind for name, kind in kinds.items() if name not in left_out and kind not in _UNUSED}


def choose_target() -> None:
    mine = tab()
    tied = bound(f"data_target_{mine.table.digest}", mine.spec.target or None, _set_target)
    st.selectbox("Column to predict", mine.table.names, **tied)


def _set_target(name: str | None) -> None:
    """A column that was left out, or that kept rows together, gives up that part on becoming the target."""
    spec = tab().spec
    ignore = tuple(other for other in spec.data.ignore if other != name)
    tab().adjust(target=name or "", ignore=ignore, group=None if spec.data.group == name else spec.data.group)


def class_bars(sizes: dict[str, int]) -> None:
    largest, total = max(sizes.values()), sum(sizes.values())
    rows = "".join(
        f'<li><span title="{html.escape(name)}">{html.escape(name)}</span>'
        f"<small>{size:,} · {_share(size, total)}</small>"
        f'<i style="width:{max(size / largest, 0.01):.1%};background:{colour(index)}"></i></li>'
        for index, (name, size) in enumerate(sizes.items())
    )
    st.html(f'<ul class="lab-classes" tabindex="0" aria-label="Rows in each class">{rows}</ul>')


def column_cards(found: Overview) -> None:
    mine, pixels = tab(), set(found.pixels)
    names = mine.table.names
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Columns", anchor=False)
        if pixels and not st.toggle(f"List the {len(pixels):,} pixels", **bind(DataState, "list_pixels")):
            names = tuple(name for name in names if name not in pixels)
        if len(names) > PAGE:
            names = _one_page(names)
    with st.container(horizontal=True, key="data_cards"):
        for name in names:
            with st.container(border=True, gap="xsmall"):
                _card(name, found)


def _one_page(names: Sequence[str]) -> tuple[str, ...]:
    wanted = st.text_input(
        "Find a column",
        placeholder="Find a column",
        label_visibility="collapsed",
        width=220,
        **bind(DataState, "search", key=f"data_find_{tab().key}"),
    )
    names = [name for name in names if folded(wanted) in folded(name)]
    starts = range(0, len(names), PAGE)
    start = st.selectbox(
        "Columns shown",
        starts or [0],
        format_func=lambda first: f"{min(first + 1, len(names))}–{min(first + PAGE, len(names))} of {len(names):,}",
        label_visibility="collapsed",
        width=170,
        **bind(DataState, "first_card", among=starts, key=f"data_start_{len(names)}"),
    )
    return tuple(names[start : start + PAGE])


def _card(name: str, found: Overview) -> None:
    table, spec = tab().table, tab().spec
    about, changed = profile(table)[name], dict(spec.data.kinds).get(name)
    kind, is_target = changed or about.kind, name == spec.target
    value = LEAVE_OUT if name in spec.data.ignore else kind
    classes = list(found.sizes.values())[:MOST_BARS] if is_target else []
    sizes = classes or distribution(table, name, kind)
    tints = [f"background:{colour(index)}" if classes else "" for index in range(len(sizes))]
    heights = [math.ceil(100 * size / max(sizes)) for size in sizes]
    bars = "".join(f'<i style="height:{height}%;{tint}"></i>' for height, tint in zip(heights, tints, strict=True))
    gaps = f"{_share(about.missing, len(table))} missing" if about.missing else "none missing"
    reason = html.escape(about.reason + (f". You made it {changed}" if changed else ""))
    st.html(
        f'<div class="lab-card{" unused" * (value in _UNUSED and not is_target)}">'
        f'<b title="{html.escape(name)}">{html.escape(name)}</b>'
        f'<small class="{"gaps" * bool(about.missing)}">{gaps}</small>'
        f'<div aria-hidden="true">{bars}</div><p title="{reason}">{reason}</p></div>'
    )
    if is_target:
        st.html('<div class="lab-target">The column to predict</div>')
        return
    st.selectbox(
        literal(f"Kind of {name}"),
        list(dict.fromkeys([*possible_kinds(table, name), kind, LEAVE_OUT])),
        format_func=lambda option: option.capitalize() + " (left out)" * (option in _UNUSED[1:]),
        label_visibility="collapsed",
        **bound(f"data_kind_{table.digest}_{table.names.index(name)}", value, partial(_set_kind, name)),
    )


def _set_kind(name: str, choice: str) -> None:
    mine = tab()
    kinds = dict(mine.spec.data.kinds)
    if choice != LEAVE_OUT:
        kinds[name] = Kind(choice)
    mine.adjust(
        ignore=tuple(other for other in mine.spec.data.ignore if other != name) + (name,) * (choice == LEAVE_OUT),
        kinds=tuple((other, kind) for other, kind in kinds.items() if kind != profile(mine.table)[other].kind),
    )


def _share(part: int, whole: int) -> str:
    return "&lt;1%" if part < whole / 100 else f"{min(part / whole, 0.99 if part < whole else 1):.0%}"
