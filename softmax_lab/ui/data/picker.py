"""Choosing the table to work on: generated points, a bundled example, or one of the visitor's own."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from softmax_core.synthetic import GENERATORS
from softmax_lab.examples import EXAMPLES
from softmax_lab.ui.data.upload import upload, upload_controls
from softmax_lab.ui.links import GENERATOR_CHOICES
from softmax_lab.ui.runtime import bound, tab, uploads
from softmax_lab.ui.sources import GENERATED, File, Generator, Origin
from softmax_lab.ui.text import literal

ORIGINS: dict[Origin, str] = {"generated": "Generate", "example": "Examples", "upload": "Yours", "painted": "Painted"}


def choose_table() -> None:
    """Show the uploader, the choice of table, and the controls that the chosen table has."""
    source = tab().source
    upload()
    held = {"generated", "example", *(own.origin for own in uploads.own_tables())}
    st.segmented_control(
        "Table to work on",
        [origin for origin in ORIGINS if origin in held],
        format_func=ORIGINS.__getitem__,
        required=True,
        width="stretch",
        wrap=True,
        label_visibility="collapsed",
        **bound("data_origin", source.origin, _switch_origin),
    )
    if isinstance(source.made_from, Generator):
        _generator_controls(source.made_from)
    elif isinstance(source.made_from, File):
        _choose_upload()
        upload_controls(source.made_from)
    elif source.made_from in EXAMPLES:
        _example_controls(source.made_from)


def table_menu() -> None:
    """Show one menu of all the tables (the visitor's, generated and examples), to switch without leaving a page."""
    actions: dict[str, Callable[[], None]] = {
        **{literal(title): partial(_open_table, key) for key, title in _own_titles().items()},
        **{_generator_title(shape): partial(_regenerate, "name", shape) for shape in GENERATORS},
        **{found.title: partial(_open_table, name) for name, found in EXAMPLES.items()},
    }
    st.menu_button("Table", actions, key="table_menu", on_click=lambda: actions[st.session_state.table_menu]())


def _open_table(key: str) -> None:
    """Switch the tab to the table with this key."""
    tab().show(key)


def _switch_origin(origin: Origin) -> None:
    """Turn to the table of that origin which was last on show."""
    mine = tab()
    if origin == "generated":
        mine.show(GENERATED)
    elif origin == "example":
        mine.show(mine.last_example)
    elif keys := [source.key for source in uploads.own_tables() if source.origin == origin]:
        mine.show(keys[0])


def _own_titles() -> dict[str, str]:
    """Return the titles of the visitor's tables by key, oldest first. Repeated titles are numbered."""
    titles: dict[str, str] = {}
    counts = Counter[str]()
    for source in sorted(uploads.own_tables(), key=lambda source: source.made_at):
        counts[source.title] += 1
        titles[source.key] = source.title if counts[source.title] == 1 else f"{source.title} ({counts[source.title]})"
    return titles


def _choose_upload() -> None:
    """Show a menu of the visitor's uploads, if they come from more than one file."""
    files = {source.key: source.made_from for source in uploads.own_tables() if source.origin == "upload"}
    if len(set(files.values())) > 1:  # the sheets of one workbook have a control of their own
        titles = {key: title for key, title in _own_titles().items() if key in files}
        tied = bound("data_upload", tab().key, _open_table)
        st.selectbox("Your tables", list(titles), format_func=titles.__getitem__, **tied)


def _generator_controls(generator: Generator) -> None:
    """Show the controls of generated data: its shape, seed, classes, rows and noise."""

    def tied(field: str) -> dict[str, Any]:
        return bound(f"data_generator_{field}", getattr(generator, field), partial(_regenerate, field))

    seeds = GENERATOR_CHOICES["seed"]
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, wrap=False):
            st.selectbox("Shape", list(GENERATORS), format_func=_generator_title, **tied("name"))
            st.number_input("Seed", seeds[0], seeds[-1], width=70, **tied("seed"))
        st.space("xxsmall")
        st.select_slider("Classes", GENERATOR_CHOICES["classes"], **tied("classes"))
        st.select_slider("Rows", GENERATOR_CHOICES["rows"], format_func="{:,}".format, **tied("rows"))
        st.select_slider("Noise", GENERATOR_CHOICES["noise"], **tied("noise"))


def _generator_title(shape: str) -> str:
    """Return a generator's name as it is shown in menus."""
    return "XOR" if shape == "xor" else shape.capitalize()


def _regenerate(field: str, value: Any) -> None:
    """Change one setting of the generator, and show the new points under the present training settings."""
    mine = tab()
    mine.generator = replace(mine.generator, **{field: value})
    mine.show(GENERATED)


def _example_controls(name: str) -> None:
    """Show the list of bundled examples, and the description and credit of the chosen one."""
    st.radio(
        "Example",
        list(EXAMPLES),
        format_func=lambda key: EXAMPLES[key].title,
        label_visibility="collapsed",
        **bound("data_example", name, _open_table),
    )
    found = EXAMPLES[name]
    st.markdown(literal(found.about))
    st.caption(literal(f"{found.credit}. Licence: {found.licence}."))
