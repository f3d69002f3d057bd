"""The half of the Draw page that reads a digit."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from softmax_lab.drawing import photo
from softmax_lab.drawing.corrections import Correction, corrected, with_correction
from softmax_lab.drawing.evidence import DigitReading, read_with_evidence
from softmax_lab.drawing.handwriting import write_on_pad
from softmax_lab.drawing.ink import as_strokes
from softmax_lab.drawing.paths import Stroke, path_length
from softmax_lab.drawing.reader import DigitReader, shipped_reader
from softmax_lab.drawing.trained_reader import reader_from_model
from softmax_lab.errors import InputError
from softmax_lab.features.images import MIN_SIDE
from softmax_lab.reporting.drawing import ink_layer, reading_card
from softmax_lab.ui.draw.pad import pad, undo_and_clear
from softmax_lab.ui.draw.state import DrawState, Sketch, drawings
from softmax_lab.ui.explain.state import DIGIT_SECTION, change
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import bind, derived, tab, uploader
from softmax_lab.ui.sources import File
from softmax_lab.ui.text import answer
from softmax_lab.wording import counted, percent

CARDS = {
    "own": ("Your model", "As trained on the Train page"),
    "strokes": ("Stroke features", "Sees which way the lines run"),
    "pixels": ("Raw pixels", "Sees only where the ink is"),
}
TAP = 0.03  # of the pad's height: a shorter stroke is taken for a slip, and replaces no photo or example
UNLIKE_ANY_DIGIT = 0.2  # when even the likeliest digit has less probability than this


def show(headline: DeltaGenerator) -> None:
    """Show the pad and each reader's card, and write the answer into `headline`."""
    sketch = drawings().sketch.now
    left, right = st.columns([7, 13], gap="medium")
    with left:
        _show_pad(sketch)
        with st.container(horizontal=True, gap="xsmall"):
            undo_and_clear(lambda: drawings().sketch, Sketch(), sketch.is_blank)
            st.button("Example", on_click=_another_example)
            with st.popover("Photo"):
                label = f"A photo or scan of one digit, up to {photo.MAX_MEGAPIXELS} megapixels"
                uploader(label, "digit_photo", _take_photo, type=list(photo.FORMATS))
    with right:
        cards = st.container()  # not st.empty, which would blank the cards while the next ones are made
        _show_corrections(sketch)
        if st.button("See how this digit was read", icon=":material/function:", disabled=sketch.is_blank):
            change(section=DIGIT_SECTION, panel=1)
            st.switch_page(st.session_state.pages["explain"])
    with st.expander("Go deeper: the two models, and your own"):
        _describe_models()
        readers = _own_reader() | {name: shipped_reader(name) for name in ("strokes", "pixels")}
    readings = {
        name: None if sketch.is_blank else read_with_evidence(corrected(reader, drawings().corrections), sketch.picture)
        for name, reader in readers.items()
    }
    shown = (reading_card(*CARDS[name], each, _is_doubtful(sketch, each)) for name, each in readings.items())
    cards.html(f'<div class="lab-cards">{"".join(shown)}</div>')
    with headline:
        answer(*_headline_text(sketch, next(iter(readings.values()))))


def _is_doubtful(sketch: Sketch, reading: DigitReading | None) -> bool:
    """Return whether a reading is shown with doubt. A photo has a stricter rule than a drawing."""
    if reading is None:
        return False
    return reading.doubtful if sketch.photo is None else sketch.photo.is_doubtful(reading.probabilities)


def _headline_text(sketch: Sketch, reading: DigitReading | None) -> tuple[str, str]:
    """Return the page's headline and its detail: the predicted digit and its probability, or that it is doubtful."""
    if reading is None:
        return "Draw a digit.", "It is read each time you lift the pen."
    (first, p), (second, q) = ((_with_article(d), percent(reading.probabilities[d])) for d in reading.ranking[:2])
    if not _is_doubtful(sketch, reading):
        if sketch.is_example:
            return f"That is {first},", f"with a probability of {p}. Now draw your own over it."
        return f"That is {first},", f"with a probability of {p}."
    unlike_any = reading.probabilities.max() < UNLIKE_ANY_DIGIT
    if sketch.photo is not None:
        return "This is doubtful.", photo.CROP_HINT if unlike_any else f"It may be {first}. {photo.CROP_HINT}"
    if unlike_any:
        return "This is doubtful.", "It doesn't look like any digit yet."
    return "This is doubtful.", f"It may be {first} ({p}) or {second} ({q})."


def _with_article(digit: int) -> str:
    """Return a digit after its indefinite article."""
    return f"an {digit}" if digit == 8 else f"a {digit}"


def _show_pad(sketch: Sketch) -> None:
    """Show the pad with the sketch on it."""
    scene = {
        "about": "A pad to draw a digit on",
        "aspect": 1,
        "tool": "pen",
        "radius": 0.022,
        "hint": "Draw a digit here" if sketch.is_blank else "",
        "lines": [line.round(4).tolist() for line in sketch.strokes],
        "picture": None if sketch.photo is None else ink_layer(sketch.picture),
        "fleeting": sketch.is_example,
    }
    pad("digit_pad", scene, _add_stroke)


def _add_stroke(stroke: Stroke) -> None:
    """Add a stroke to the drawing. On a photo or an example, anything but a tap starts a new drawing."""
    stack = drawings().sketch
    if stack.now.photo is None and not stack.now.is_example:
        stack.push(Sketch(tuple(as_strokes([*stack.now.strokes, stroke]))))
    elif path_length(stroke) > TAP:
        stack.push(Sketch((stroke,)))


def _another_example() -> None:
    """Put a random generated digit on the pad."""
    rng = np.random.default_rng()
    drawings().sketch.push(Sketch(tuple(write_on_pad(int(rng.integers(10)), rng)), is_example=True))


def _take_photo(file: File) -> None:
    """Put the digit found in an uploaded photo on the pad.

    If none is found, clear the pad so that no earlier answer seems to be about the photo, and raise InputError.
    """
    stack = drawings().sketch
    try:
        stack.push(Sketch(photo=photo.find_digit(file.data)))
    except InputError:
        stack.push(Sketch())
        raise


def _show_corrections(sketch: Sketch) -> None:
    """Show the buttons that tell the readers which digit this was, and that forget what they were told."""

    def correct() -> None:
        digit, st.session_state.correction = st.session_state.correction, None
        if digit is not None and not sketch.is_blank:
            drawings().corrections = with_correction(drawings().corrections, Correction(sketch.picture, digit))

    def forget() -> None:
        drawings().corrections = ()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "Wrong or unsure? That was a…",
            range(10),
            key="correction",
            on_change=correct,
            disabled=sketch.is_blank,
            help="Your copies of the models learn from this drawing at once. Other visitors' copies don't change.",
        )
        if count := len(drawings().corrections):
            label = f"Forget {counted(count, 'correction')}"
            st.button(label, icon=":material/restart_alt:", type="tertiary", on_click=forget)


def _describe_models() -> None:
    """Show how the two shipped models work."""
    st.markdown(
        "Both models are softmax regressions, trained on the same pictures: 5,000 MNIST digits (LeCun, Cortes and "
        "Burges, CC BY-SA 3.0) and generated handwriting in many styles. Your drawing is first scaled and centred "
        "on 28 × 28 pixels.\n\n"
        "- **Raw pixels** has one weight for each pixel and digit, so a line that is slightly aside misses them.\n"
        "- **Stroke features** stands the digit upright, then measures edges facing 12 ways at 7 × 7 places.\n"
        "- **For and against** splits the winner's lead over the runner-up among the parts of the drawing.\n"
        "- **Doubt** also comes from an eleventh class, *scribble*, whose share is spread over the ten digits."
    )


def _own_reader() -> dict[str, DigitReader]:
    """Show the toggle for the visitor's own model. Return {"own": reader} if it is on and reads digits, else {}.

    Nothing is trained until the toggle is on.
    """
    how = "Choose the handwritten digits on the Data page, or upload a table of digit pictures."
    possible = len(tab().table.columns) > MIN_SIDE**2
    label = "Answer with the model that I trained"
    if not (st.toggle(label, disabled=not possible, help=how, **bind(DrawState, "own_model")) and possible):
        return {}
    run = current_run()
    reader = derived("digit reader", None, lambda _: reader_from_model(run.model, run.table), "Preparing your model")
    if reader is None:
        st.caption(f"Your model doesn't tell the digits 0 to 9 from a picture alone. {how}")
    return {} if reader is None else {"own": reader}
