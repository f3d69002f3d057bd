"""Choosing the table to work on: generated points, a bundled example, or one of the visitor's own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from softmax_core.synthetic import GENERATORS
from softmax_lab.examples import EXAMPLES
from softmax_lab.ui.controls import bound
from softmax_lab.ui.data.upload import upload, upload_controls
from softmax_lab.ui.links import GENERATOR_CHOICES
from softmax_lab.ui.sources import File, Generator, Origin, example, generated
from softmax_lab.ui.text import literal
from softmax_lab.ui.workspace import workspace

ORIGINS: dict[Origin, str] = {"generated": "Generate", "example": "Examples", "upload": "Yours", "painted": "Painted"}


def choose_table() -> None:
    mine = workspace()
    upload()
    origins = [origin for origin in ORIGINS if origin in mine.shelf or origin == "example"]
    st.segmented_control(
        "Table to work on",
        origins,
        format_func=ORIGINS.__getitem__,
        required=True,
        width="stretch",
        label_visibility="collapsed",
        **bound("data_origin", mine.origin, _switch),
    )
    made_from = mine.source.made_from
    if isinstance(made_from, Generator):
        _generator_controls(made_from)
    elif isinstance(made_from, File):
        upload_controls(made_from)
    elif made_from in EXAMPLES:
        _example_controls(made_from)


def table_menu() -> None:
    """The same tables in one menu, for changing them without leaving a page."""
    actions: dict[str, Callable[[], None]] = {
        **{ORIGINS[own]: partial(_switch, own) for own, source in workspace().shelf.items() if not source.public},
        **{_title(shape): partial(_regenerate, "name", shape) for shape in GENERATORS},
        **{found.title: partial(_open_example, name) for name, found in EXAMPLES.items()},
    }
    st.menu_button("Table", actions, key="table_menu", on_click=lambda: actions[st.session_state.table_menu]())


def _open_example(name: str) -> None:
    workspace().open(example(name))


def _switch(origin: Origin) -> None:
    workspace().open(workspace().shelf.get(origin) or example("penguins"))


def _generator_controls(generator: Generator) -> None:
    def tied(field: str) -> dict[str, Any]:
        return bound(f"data_generator_{field}", getattr(generator, field), partial(_regenerate, field))

    seeds = GENERATOR_CHOICES["seed"]
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, wrap=False):
            st.selectbox("Shape", list(GENERATORS), format_func=_title, **tied("name"))
            st.number_input("Seed", seeds[0], seeds[-1], width=70, **tied("seed"))
        st.space("xxsmall")
        st.select_slider("Classes", GENERATOR_CHOICES["classes"], **tied("classes"))
        st.select_slider("Rows", GENERATOR_CHOICES["rows"], format_func="{:,}".format, **tied("rows"))
        st.select_slider("Noise", GENERATOR_CHOICES["noise"], **tied("noise"))


def _title(shape: str) -> str:
    return "XOR" if shape == "xor" else shape.capitalize()


def _regenerate(field: str, value: Any) -> None:
    """New points, under the training settings that the visitor already has."""
    source = workspace().shelf["generated"]
    if isinstance(source.made_from, Generator):
        workspace().open(replace(generated(replace(source.made_from, **{field: value})), spec=source.spec))


def _example_controls(name: str) -> None:
    st.radio(
        "Example",
        list(EXAMPLES),
        format_func=lambda key: EXAMPLES[key].title,
        label_visibility="collapsed",
        **bound("data_example", name, _open_example),
    )
    found = EXAMPLES[name]
    st.markdown(literal(found.about))
    st.caption(literal(f"{found.credit}. Licence: {found.licence}."))
