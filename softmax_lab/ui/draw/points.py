"""The half of the Draw page where points are painted and the regions follow."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.drawing.painting import ASPECT, DEGREES, Painting, PaintingFit, fit_painting
from softmax_lab.drawing.paths import Stroke, path_length
from softmax_lab.io import write
from softmax_lab.reporting.drawing import class_bars, class_style, painting_scene, probabilities_along
from softmax_lab.reporting.style import COLOURS
from softmax_lab.ui.components import chart
from softmax_lab.ui.draw.pad import pad, undo_and_clear
from softmax_lab.ui.draw.state import DrawState, drawings
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runtime import bind, computed, current, download, tab
from softmax_lab.ui.sources import Generator, Source, generated
from softmax_lab.ui.text import answer
from softmax_lab.wording import percent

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
DEGREE_NAMES = {0: "Automatic", 1: "Straight"}
FROM_DATA_PAGE = "The generated set on the Data page"


def show(headline: DeltaGenerator) -> None:
    """Show the plane and its tools, and write the answer into `headline`."""
    painting = drawings().painting.now
    left, right = st.columns([13, 7], gap="medium")
    with right:
        tool = st.segmented_control(
            "Tool",
            TOOLS,
            format_func=TOOLS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bind(DrawState, "tool"),
        )
        options = st.container()
        degree = st.select_slider(
            "Boundary",
            (0, *DEGREES),
            format_func=lambda degree: DEGREE_NAMES.get(degree, f"Degree {degree}"),
            help="The model sees the powers of x1 and x2 up to a degree. Automatic takes the lowest that will do.",
            **bind(DrawState, "degree"),
        )
        _show_actions(painting)
        fitted = computed(
            "boundary", (painting, degree), lambda p: fit_painting(painting, degree or None, p), "Fitting the points"
        )
    _sync_painted_table(painting, fitted)

    path = current(DrawState).probe if tool == "probe" else None
    with options:
        label = _choose_class(painting) if tool == "paint" else 0
        radius = 0.0 if tool == "probe" else st.slider("Brush size", 2, 20, **bind(DrawState, "brush")) / 100
        verdict = (
            _headline_text(painting, fitted) if path is None or fitted is None else _show_probe(painting, fitted, path)
        )
        if tool == "probe" and (path is None or fitted is None):
            st.caption("Click a spot to see its probabilities, or draw a path to see how they change along it.")

    with left:
        hint = "Click for one point, or drag to spray" if tool == "paint" and not painting.classes else ""
        scene = {"about": "A plane to paint points on", "aspect": ASPECT, "tool": tool, "radius": radius, "hint": hint}
        marks = {"brush": class_style(label), "probe": None if path is None else path.tolist()}
        pad("points_pad", scene | marks | painting_scene(painting, fitted), _apply_stroke)
    with headline:
        answer(*verdict)
    if fitted is not None:
        with right:
            if tab().key == drawings().painted_table:
                next_step("evaluate", "Score the model on a test set")
            else:
                st.button("Use these points on the other pages", on_click=_use_painted_table)


def _apply_stroke(places: Stroke) -> None:
    """Apply a stroke with the present tool, which is looked up now since the page may not have caught up with it."""
    tools, stack = current(DrawState), drawings().painting
    match tools.tool:
        case "paint":
            stack.push(stack.now.painted(places, min(tools.label, _paintable_labels(stack.now)[-1])))
        case "erase":
            stack.push(stack.now.erased(places, tools.brush / 100))
        case "probe":
            tools.probe = places


def _paintable_labels(painting: Painting) -> range:
    """Return the labels to offer: those in use and one new one, so that they stay numbered 0, 1, 2, …"""
    return range(min(max(2, len(painting.classes) + 1), len(COLOURS)))


def _choose_class(painting: Painting) -> int:
    """Show the classes to paint with, and return the chosen one."""

    def name(label: int) -> str:
        return f':color[{GLYPHS[class_style(label)["marker"]]}]{{foreground="{class_style(label)["colour"]}"}} {label}'

    more = "Once every class has points, another appears."
    labels = _paintable_labels(painting)
    current(DrawState).label = min(current(DrawState).label, labels[-1])
    return st.pills("Class", labels, format_func=name, required=True, help=more, **bind(DrawState, "label")) or 0


def _show_actions(painting: Painting) -> None:
    """Show Undo, Clear, the generated sets to start from, and the download."""

    def start() -> None:
        if st.session_state.start_from == FROM_DATA_PAGE:
            source = generated(tab().generator)
        else:
            name, classes = STARTS[st.session_state.start_from]
            source = generated(Generator(name, rows=300, classes=classes))
        drawings().painting.push(Painting.from_table(source.table))

    with st.container(horizontal=True, gap="xsmall"):
        undo_and_clear(lambda: drawings().painting, Painting(), not painting.classes)
        st.menu_button("Start from", [*STARTS, FROM_DATA_PAGE], key="start_from", on_click=start)
        download("CSV", "painted-points.csv", lambda: write(painting.table(), "csv"), disabled=not painting.classes)


def _sync_painted_table(painting: Painting, fitted: PaintingFit | None) -> None:
    """Make a changed painting the table of the other pages. Merely looking at this page changes nothing."""
    mine, drawn = tab(), drawings()
    made_from = None if fitted is None else (painting, fitted.degree)
    if made_from == drawn.table_made_from:
        return
    drawn.table_made_from, shown = made_from, mine.key
    if fitted is None:
        mine.workspace.remove(drawn.painted_table, "The painting that it was made of has been cleared.")
        if shown == drawn.painted_table:
            mine.show(current(DrawState).table_before)
    else:
        earlier = mine.workspace.tables.get(drawn.painted_table)  # whose settings the visitor may have changed
        spec, key = (earlier.spec, earlier.key) if earlier else (fitted.spec, "")
        drawn.painted_table = mine.workspace.store(Source("painted", fitted.dataset.table, spec, key=key)).key
        _use_painted_table()
        mine.adjust(degree=fitted.degree)
    if shown != mine.key:
        st.rerun()  # the bar at the top names the table


def _use_painted_table() -> None:
    """Make this tab show the painted table, and remember which it showed before."""
    mine, key = tab(), drawings().painted_table
    if key and key != mine.key:
        current(DrawState).table_before = mine.key
        mine.show(key)


def _headline_text(painting: Painting, fitted: PaintingFit | None) -> tuple[str, str]:
    """Return the page's headline and its detail: how many points are classified correctly, or what to paint next."""
    if not painting.classes:
        return "Paint points of two or more classes.", "The model refits after each stroke."
    if fitted is None:
        return "Now paint another class.", "A boundary needs two."
    shape = "straight" if fitted.degree == 1 else f"curves of degree {fitted.degree}"
    return (
        f"{fitted.correct:,} of {len(fitted.dataset):,} points are in their own region.",
        f"The boundaries are {shape}.",
    )


def _show_probe(painting: Painting, fitted: PaintingFit, places: Stroke) -> tuple[str, str]:
    """Show the probabilities at a probed spot or along a path, and return the opening sentence on them."""
    path, classes = painting.points_at(places), painting.classes
    probabilities = fitted.probabilities(path[-1:])[0]
    if path_length(places) > 0.02:
        along = probabilities_along(fitted, classes, path)
        chart(along, "draw_probe", "Each class's probability along the path", height=220)
    st.html(class_bars(classes, probabilities))
    spot = ", ".join(f"{value:z.2f}".replace("-", "−") for value in path[-1])
    best = classes[probabilities.argmax()]
    return f"At ({spot}) the model says class {best},", f"with a probability of {percent(probabilities.max())}."
