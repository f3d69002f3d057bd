"""The half of the Draw page where points are painted and the regions follow."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.drawing.painting import ASPECT, DEGREES, Boundary, Painting, fit_boundary
from softmax_lab.drawing.paths import Points, length
from softmax_lab.io import write
from softmax_lab.reporting.drawing import class_bars, look, plane, probabilities_along
from softmax_lab.reporting.style import COLOURS
from softmax_lab.ui.components import chart
from softmax_lab.ui.draw.pad import History, pad
from softmax_lab.ui.draw.state import Drawings, DrawState
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runtime import (
    bind,
    computed,
    current,
    download,
    tab,
)
from softmax_lab.ui.sources import Generator, Source, generated
from softmax_lab.ui.text import answer
from softmax_lab.wording import percent

PAINTING = History("painting", Painting())
TOOLS = {
    "paint": ":material/brush: Paint",
    "erase": ":material/ink_eraser: Erase",
    "probe": ":material/colorize: Probe",
}
STARTS = {
    "Blobs": ("overlapping", 3),
    "Moons": ("moons", 2),
    "Rings": ("rings", 3),
    "Spirals": ("spirals", 2),
    "XOR": ("xor", 2),
}
GLYPHS = {
    "circle": "●",
    "square": "■",
    "diamond": "◆",
    "triangle-up": "▲",
    "cross": "✚",
    "x": "✖",
    "triangle-down": "▼",
}
FROM_DATA_PAGE = "The generated set on the Data page"


def show(headline: DeltaGenerator) -> None:
    painting = PAINTING.now
    left, right = st.columns([13, 7], gap="medium")
    with right:
        tool = st.segmented_control(
            "Tool",
            TOOLS,
            format_func=TOOLS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bind(DrawState, "tool", key="draw_tool"),
        )
        options = st.container()
        degree = st.select_slider(
            "Boundary",
            (0, *DEGREES),
            format_func=lambda degree: ("Automatic", "Straight")[degree] if degree < 2 else f"Degree {degree}",
            help="The model sees the powers of x1 and x2 up to a degree. Automatic takes the lowest that will do.",
            **bind(DrawState, "degree", key="draw_boundary"),
        )
        _actions(painting)
        boundary = computed(
            "boundary", (painting, degree), lambda p: fit_boundary(painting, degree or None, p), "Fitting the points"
        )
    _share(painting, boundary)

    path = current(DrawState).probe if tool == "probe" else None
    with options:
        label = _class(painting) if tool == "paint" else 0
        radius = (
            0.0
            if tool == "probe"
            else st.slider("Brush size", 2, 20, **bind(DrawState, "brush", key="draw_brush")) / 100
        )
        verdict = _verdict(painting, boundary) if path is None or boundary is None else _probe(painting, boundary, path)
        if tool == "probe" and (path is None or boundary is None):
            st.caption("Click a spot to see its probabilities, or draw a path to see how they change along it.")

    with left:
        hint = "Click for one point, or drag to spray" if tool == "paint" and not painting.classes else ""
        scene = {"about": "A plane to paint points on", "aspect": ASPECT, "tool": tool, "radius": radius, "hint": hint}
        marks = {"brush": look(label), "probe": None if path is None else path.tolist()}
        pad("points_pad", scene | marks | plane(painting, boundary), _apply)
    with headline:
        answer(*verdict)
    if boundary is not None:
        with right:
            if tab().source.origin == "painted":
                next_step("evaluate", "Test the model on held-out points")
            else:
                st.button("Use these points on the other pages", on_click=_use_painted)


def _apply(places: Points) -> None:
    """The tools are looked up now, since a stroke may follow a choice before the page has caught up with it."""
    state, painting = current(DrawState), PAINTING.now
    match state.tool:
        case "paint":
            PAINTING.push(painting.painted(places, min(state.label, _labels(painting)[-1])))
        case "erase":
            PAINTING.push(painting.erased(places, state.brush / 100))
        case "probe":
            state.probe = places


def _labels(painting: Painting) -> range:
    """The classes so far and one more, so that they stay numbered as their colours are on other pages."""
    return range(min(max(2, len(painting.classes) + 1), len(COLOURS)))


def _class(painting: Painting) -> int:
    def name(label: int) -> str:
        return f':color[{GLYPHS[look(label)["marker"]]}]{{foreground="{look(label)["colour"]}"}} {label}'

    more = "Once every class has points, another appears."
    labels = _labels(painting)
    if current(DrawState).label not in labels:
        current(DrawState).label = labels[-1]
    return (
        st.pills(
            "Class", labels, format_func=name, required=True, help=more, **bind(DrawState, "label", key="draw_class")
        )
        or 0
    )


def _actions(painting: Painting) -> None:
    def start() -> None:
        if st.session_state.start_from == FROM_DATA_PAGE:
            source = generated(tab().generator)
        else:
            name, classes = STARTS[st.session_state.start_from]
            source = generated(Generator(name, rows=300, classes=classes))
        PAINTING.push(Painting.over(source.table))

    with st.container(horizontal=True, gap="xsmall"):
        PAINTING.buttons()
        st.menu_button("Start from", [*STARTS, FROM_DATA_PAGE], key="start_from", on_click=start)
        download("CSV", "painted-points.csv", lambda: write(painting.table(), "csv"), disabled=not painting.classes)


def _share(painting: Painting, boundary: Boundary | None) -> None:
    """A changed painting becomes the table of the other pages. Merely looking at this page changes nothing."""
    mine, drawings = tab(), current(Drawings)
    made_from = None if boundary is None else (painting, boundary.degree)
    if made_from == drawings.painted_from:
        return
    drawings.painted_from, shown = made_from, mine.key
    if boundary is None:
        mine.workspace.remove(drawings.painted_key, "The painting that it was made of has been cleared.")
        if shown == drawings.painted_key:
            mine.show(current(DrawState).table_before)
    else:
        earlier = mine.workspace.tables.get(drawings.painted_key)  # whose settings the visitor may have changed
        spec = earlier.spec if earlier else boundary.spec
        source = Source("painted", boundary.rows.table, spec, key=earlier.key if earlier else "")
        drawings.painted_key = mine.workspace.store(source).key
        _use_painted()
        mine.adjust(degree=boundary.degree)
    if shown != mine.key:
        st.rerun()  # the bar at the top names the table


def _use_painted() -> None:
    mine, key = tab(), current(Drawings).painted_key
    if key and key != mine.key:
        current(DrawState).table_before = mine.key
        mine.show(key)


def _verdict(painting: Painting, boundary: Boundary | None) -> tuple[str, str]:
    if not painting.classes:
        return "Paint points of two or more classes.", "The model refits after each stroke."
    if boundary is None:
        return "Now paint another class.", "A boundary needs two."
    shape = "straight" if boundary.degree == 1 else f"curves of degree {boundary.degree}"
    return (
        f"{boundary.right:,} of {len(boundary.rows):,} points are in their own region.",
        f"The boundaries are {shape}.",
    )


def _probe(painting: Painting, boundary: Boundary, places: Points) -> tuple[str, str]:
    path, classes = painting.at(places), painting.classes
    probabilities = boundary.probabilities(path[-1:])[0]
    if length(places) > 0.02:
        along = probabilities_along(boundary, classes, path)
        chart(along, "draw_probe", "Each class's probability along the path", height=220)
    st.html(class_bars(classes, probabilities))
    spot = ", ".join(f"{value:z.2f}".replace("-", "−") for value in path[-1])
    best = classes[probabilities.argmax()]
    return f"At ({spot}) the model says class {best},", f"with a probability of {percent(probabilities.max())}."
