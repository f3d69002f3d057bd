"""The half of the Draw page that reads a digit."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.drawing import photo
from softmax_lab.drawing.evidence import Reading, explain
from softmax_lab.drawing.handwriting import sample
from softmax_lab.drawing.ink import Stroke, checked, render
from softmax_lab.drawing.own import own_reader
from softmax_lab.drawing.paths import length
from softmax_lab.drawing.reader import Reader, shipped
from softmax_lab.drawing.teaching import Lesson, taught, with_lesson
from softmax_lab.errors import InputError
from softmax_lab.features.images import MIN_SIDE
from softmax_lab.features.strokes import Pictures
from softmax_lab.reporting.drawing import ink_layer, reading_card
from softmax_lab.ui.draw.pad import History, pad
from softmax_lab.ui.draw.state import Drawings, DrawState
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import (
    bind,
    current,
    derived,
    tab,
    uploader,
)
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import answer, literal
from softmax_lab.wording import counted, percent

SKETCH: History[list[Stroke] | Pictures] = History("sketch", [])  # strokes, or what was found in a photo
LONGEST_TAP = 0.03  # in heights of the pad
CARDS = {
    "own": ("Your model", "As trained on the Train page"),
    "strokes": ("Stroke features", "Sees which way the lines run"),
    "pixels": ("Raw pixels", "Sees only where the ink is"),
}


def show(headline: DeltaGenerator) -> None:
    left, right = st.columns([7, 13], gap="medium")
    with left:
        surface = st.container()
        with st.container(horizontal=True, gap="xsmall"):
            actions = st.container(horizontal=True, gap="xsmall", width="content")
            st.button("Example", on_click=lambda: SKETCH.push(sample(np.random.default_rng())))
            _photo(surface)
        with actions:
            SKETCH.buttons()
        with surface:
            _pad()
    sketch = SKETCH.now
    picture = (render(sketch) if sketch else None) if isinstance(sketch, list) else sketch
    with right:
        cards = st.container()  # not st.empty, which would blank the cards while the next ones are made
        _teaching(picture)
        readers = _own() | {view: shipped(view) for view in ("strokes", "pixels")}
    lessons = current(Drawings).lessons
    readings = {} if picture is None else {name: explain(taught(r, lessons), picture) for name, r in readers.items()}
    cards.html(f'<div class="lab-cards">{"".join(reading_card(*CARDS[n], readings.get(n)) for n in readers)}</div>')
    with headline:
        answer(*_verdict(next(iter(readings.values()), None)))
    with st.expander("How the digit is read"):
        st.markdown(
            "Both models are softmax regressions, trained on the same pictures: 5,000 MNIST digits (LeCun, Cortes and "
            "Burges, CC BY-SA 3.0) and generated handwriting in many styles. Your drawing is first scaled and centred "
            "on 28 × 28 pixels.\n\n"
            "- **Raw pixels** has one weight for each pixel and digit, so a line that is slightly aside misses them.\n"
            "- **Stroke features** stands the digit upright, then measures edges facing 12 ways at 7 × 7 places.\n"
            "- **For and against** splits the winner's lead over the runner-up among the parts of the drawing.\n"
            "- **Doubt** also comes from an eleventh class, *scribble*, whose share is spread over the ten digits."
        )
    next_step("explain", "See the formulas behind the probabilities")


def _verdict(reading: Reading | None) -> tuple[str, str]:
    if reading is None:
        return "Draw a digit.", "It is read each time you lift the pen."
    (first, p), (second, q) = ((_a(digit), percent(reading.probabilities[digit])) for digit in reading.ranking[:2])
    if not reading.doubtful:
        return f"That is {first},", f"with a probability of {p}."
    if reading.probabilities.max() < 0.2:
        return "This is doubtful.", "It doesn't look like any digit yet."
    return "This is doubtful.", f"It may be {first} ({p}) or {second} ({q})."


def _a(digit: int) -> str:
    return f"an {digit}" if digit == 8 else f"a {digit}"


def _pad() -> None:
    def add(stroke: Stroke) -> None:
        if isinstance(SKETCH.now, list):
            SKETCH.push(checked([*SKETCH.now, stroke]))
        elif length(stroke) > LONGEST_TAP:  # a stray tap must not replace a photo
            SKETCH.push(checked([stroke]))

    sketch = SKETCH.now
    content = (
        {"lines": [line.round(4).tolist() for line in sketch]}
        if isinstance(sketch, list)
        else {"picture": ink_layer(sketch)}
    )
    hint = "" if len(sketch) else "Draw a digit here"
    scene = {"about": "A pad to draw a digit on", "aspect": 1, "tool": "pen", "radius": 0.022, "hint": hint}
    pad("digit_pad", scene | content, add)


def _photo(messages: DeltaGenerator) -> None:
    def read(file: File) -> None:
        st.session_state.photo_box = False  # or it would cover the answer
        try:
            SKETCH.push(photo.read_photo(file.data))  # only the digit is kept
        except InputError as error:
            SKETCH.push(SKETCH.blank)  # the last verdict would pass for this photo's; Undo brings it back
            current(DrawState).photo_refusal = str(error)

    with st.popover("Photo", key="photo_box", on_change="rerun"):
        label = f"A photo or scan of one digit, up to {photo.MAX_MEGAPIXELS} megapixels"
        uploader(label, "digit_photo", read, type=list(photo.FORMATS))
    if refusal := current(DrawState).photo_refusal:
        messages.warning(literal(refusal), icon=":material/info:")


def _teaching(picture: Pictures | None) -> None:
    lessons = current(Drawings).lessons

    def unlearn() -> None:
        current(Drawings).lessons = ()

    def teach() -> None:
        digit, st.session_state.lesson = st.session_state.lesson, None
        if picture is not None and digit is not None:
            current(Drawings).lessons = with_lesson(current(Drawings).lessons, Lesson(picture, digit))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Wrong or unsure? That was a…",
            range(10),
            key="lesson",
            on_change=teach,
            disabled=picture is None,
            help="Your copies of the models learn from this drawing at once. Other visitors' copies don't change.",
        )
        if lessons:
            label = f"Forget {counted(len(lessons), 'lesson')}"
            st.button(label, icon=":material/restart_alt:", type="tertiary", on_click=unlearn)


def _own() -> dict[str, Reader]:
    """The visitor's model, if they ask for it. Nothing is trained before then."""
    how = "Choose the handwritten digits on the Data page, or upload a table of digit pictures."
    possible = len(tab().table.columns) > MIN_SIDE**2
    wanted = st.toggle(
        "Answer with the model that I trained", disabled=not possible, help=how, **bind(DrawState, "own_digits")
    )
    if not (wanted and possible):
        return {}
    run = current_run()
    reader = derived("digit reader", None, lambda _: own_reader(run.model, run.table), "Preparing your model")
    if reader is None:
        st.caption(f"Your model doesn't tell the digits 0 to 9 from a picture alone. {how}")
    return {} if reader is None else {"own": reader}
