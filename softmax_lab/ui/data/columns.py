"""The Data page's cards: one for each column, with its kind, the reason and a small distribution."""

import html
import math
from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from softmax_lab.errors import InputError
from softmax_lab.exploration.overview import MOST_BARS, Overview, distribution, possible_kinds
from softmax_lab.reporting.style import colour
from softmax_lab.schema import Kind, profile
from softmax_lab.tables import Table, folded
from softmax_lab.tables.arrays import remembered
from softmax_lab.training.specs import column_kinds, roles
from softmax_lab.ui.data.intake import split_codes
from softmax_lab.ui.data.state import DataState
from softmax_lab.ui.runtime import adjusting, bind, bound, tab
from softmax_lab.ui.text import literal

PAGE = 24  # cards
MOST_PAGES = 200  # a search finds the columns beyond them
MOST_TARGETS = 2000
LEAVE_OUT, COUNTS, SET_CODES = "leave out", "counts the rows", "set “no answer” codes…"
_UNUSED = (LEAVE_OUT, Kind.IDENTIFIER, Kind.CONSTANT)


def column_roles() -> tuple[dict[str, str], str]:
    """Return the role of each non-input column and "", or else {} and the reason why the roles are unclear."""
    try:
        return roles(tab().table, tab().spec.data), ""
    except InputError as error:
        return {}, str(error)


def input_kinds(parts: Mapping[str, str]) -> dict[str, Kind]:
    """Return the kind of each column that the model will read. `parts` is the mapping from `column_roles`."""
    mine = tab()
    left_out = {mine.spec.target, *parts, *mine.spec.data.ignore}
    kinds = column_kinds(mine.table, mine.spec.data)
    return {name: kind for name, kind in kinds.items() if name not in left_out and kind not in _UNUSED}


def unclear_roles(reason: str) -> None:
    """Say that a column may count the rows, and offer the answer that none does."""
    st.warning(literal(reason))
    st.button("No column counts the rows", on_click=adjusting(frequency=""))


def choose_target() -> None:
    """Show the choice of the column to predict."""
    mine = tab()
    tied = bound(f"data_target_{mine.table.digest}", mine.spec.target or None, _set_target)
    st.selectbox("Column to predict", _target_options(mine.table, mine.spec.target), **tied)


@remembered
def _target_options(table: Table, target: str) -> Sequence[str]:
    """Return the columns to offer as the target: all, or in a very wide table those with the fewest values."""
    if len(table.names) <= MOST_TARGETS:
        return table.names
    profiles = profile(table)
    fewest = {target, *sorted(table.names, key=lambda name: profiles[name].distinct)[:MOST_TARGETS]}
    return [name for name in table.names if name in fewest]


def _set_target(name: str | None) -> None:
    """Make this column the target.

    A column that was left out, or that kept rows together, loses that role on becoming the target.
    """
    spec = tab().spec
    ignore = tuple(other for other in spec.data.ignore if other != name)
    tab().adjust(target=name or "", ignore=ignore, group=None if spec.data.group == name else spec.data.group)


def class_bars(sizes: dict[str, int]) -> None:
    """Show the rows in each class as bars."""
    largest, total = max(sizes.values()), sum(sizes.values())
    rows = "".join(
        f'<li><span title="{html.escape(name)}">{html.escape(name)}</span>'
        f"<small>{size:,} · {_percent_html(size, total)}</small>"
        f'<i style="width:{max(size / largest, 0.01):.1%};background:{colour(index)}"></i></li>'
        for index, (name, size) in enumerate(sizes.items())
    )
    st.html(f'<ul class="lab-classes" tabindex="0" aria-label="Rows in each class">{rows}</ul>')


def column_cards(found: Overview, parts: Mapping[str, str]) -> None:
    """Show a card for each column, a page at a time. `parts` are from `column_roles`."""
    mine, pixels = tab(), set(found.pixels)
    names = mine.table.names
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Columns", anchor=False)
        if pixels and not st.toggle(f"List the {len(pixels):,} pixels", **bind(DataState, "list_pixels")):
            names = tuple(name for name in names if name not in pixels)
        if len(names) > PAGE:
            names = _choose_page(names)
    with st.container(horizontal=True, key="data_cards"):
        for name in names:
            with st.container(border=True, gap="xsmall"):
                _show_card(name, found, parts.get(name, ""))


def _choose_page(names: Sequence[str]) -> tuple[str, ...]:
    """Show the search box and the choice of page, and return the names on that page."""
    wanted = st.text_input(
        "Find a column",
        placeholder="Find a column",
        label_visibility="collapsed",
        width=220,
        **bind(DataState, "search", key=f"data_find_{tab().key}"),
    )
    if wanted := folded(wanted):
        texts = _folded_names(tab().table)
        names = [name for name in names if wanted in texts[name]]
    starts = range(0, min(len(names), MOST_PAGES * PAGE), PAGE)
    start = st.selectbox(
        "Columns shown",
        starts or [0],
        format_func=lambda first: f"{min(first + 1, len(names))}–{min(first + PAGE, len(names))} of {len(names):,}",
        label_visibility="collapsed",
        width=170,
        **bind(DataState, "first_card", among=starts, key=f"data_start_{len(names)}"),
    )
    return tuple(names[start : start + PAGE])


@remembered
def _folded_names(table: Table) -> dict[str, str]:
    """Return each column's search text: its name and its variable label, case-folded."""
    return {column.name: folded(f"{column.name} {column.declared.label}") for column in table.columns}


def _show_card(name: str, found: Overview, part: str) -> None:
    """Show one column's card, with its choice of kind and any missing codes.

    `part` is what the column does if it is not an input, such as "Counts the rows".
    """
    table, data = tab().table, tab().spec.data
    about, is_target = profile(table, data.kinds, data.missing)[name], name == data.target
    value = LEAVE_OUT if name in data.ignore else part.lower() or about.kind
    classes = list(found.sizes.values())[:MOST_BARS] if is_target else []
    sizes = classes or distribution(table, name, about.format)
    tints = [f"background:{colour(index)}" if classes else "" for index in range(len(sizes))]
    heights = [math.ceil(100 * size / max(*sizes, 1)) for size in sizes]
    bars = "".join(f'<i style="height:{height}%;{tint}"></i>' for height, tint in zip(heights, tints, strict=True))
    missing = len(table) - sum(found.sizes.values()) if classes else about.missing
    gaps = (
        f'<small class="gaps">{_percent_html(missing, len(table))} missing</small>'
        if missing
        else "<small>none missing</small>"
    )
    changed = f"You made it {about.kind}" if name in dict(data.kinds) else ""
    reason = html.escape(". ".join(filter(None, [table[name].declared.label, about.reason, changed])))
    is_unused = (value in _UNUSED or bool(part)) and not is_target
    st.html(
        f'<div class="{"lab-card unused" if is_unused else "lab-card"}">'
        f'<b title="{html.escape(name)}">{html.escape(name)}</b>{gaps}'
        f'<div aria-hidden="true">{bars}</div><p title="{reason}">{reason}</p></div>'
    )
    if is_target:
        st.html('<div class="lab-target">The column to predict</div>')
        return
    key = f"{table.digest}_{table.names.index(name)}"
    has_codes = bool(about.format.missing_codes) or name in dict(data.missing)
    options = [*possible_kinds(table, name), about.kind, value]
    if about.reason.startswith("Whole numbers") and about.format.extent and about.format.extent.low >= 0:
        options.append(COUNTS)
    options += [LEAVE_OUT] if has_codes or not about.used else [LEAVE_OUT, SET_CODES]
    st.selectbox(
        literal(f"Kind of {name}"),
        list(dict.fromkeys(options)),
        format_func=lambda option: option.capitalize() + (" (left out)" if option in _UNUSED[1:] else ""),
        label_visibility="collapsed",
        **bound(f"data_kind_{key}", value, partial(_set_kind, name, part)),
    )
    if has_codes:
        tied = bound(f"data_codes_{key}", "; ".join(about.format.missing_codes), partial(_set_codes, name))
        st.text_input("Codes for “no answer”", placeholder="None; or such as 999; -1", **tied)


def _set_kind(name: str, part: str, choice: str) -> None:
    """Apply the choice made on a column's card: a kind, a role, leaving it out, or editing its codes."""
    mine, data = tab(), tab().spec.data
    if choice == SET_CODES:
        _set_codes(name, "")
        return
    kinds, ignore = dict(data.kinds), [other for other in data.ignore if other != name]
    frequency = "" if part.lower() == COUNTS else data.frequency
    if choice == LEAVE_OUT:
        ignore.append(name)
    elif choice == COUNTS:
        frequency = name
    elif choice not in list(Kind) or (choice == profile(mine.table)[name].kind and not part):
        kinds.pop(name, None)
    else:
        kinds[name] = Kind(choice)  # even the kind that was found, which makes a survey's weight an input
    mine.adjust(ignore=tuple(ignore), kinds=tuple(kinds.items()), frequency=frequency)


def _set_codes(name: str, text: str) -> None:
    """Set a column's missing codes from the text typed on its card."""
    tab().adjust(missing=tuple((dict(tab().spec.data.missing) | {name: split_codes(text)}).items()))


def _percent_html(part: int, whole: int) -> str:
    """Format part / whole as a percentage in HTML. It is never rounded to 0% or up to 100%."""
    return "&lt;1%" if part < whole / 100 else f"{min(part / whole, 0.99 if part < whole else 1):.0%}"
