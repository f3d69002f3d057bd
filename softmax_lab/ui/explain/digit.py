"""Section 8: a drawn digit, as picture × templates → logits → probabilities."""

import numpy as np
import streamlit as st

from softmax_lab.drawing.corrections import corrected
from softmax_lab.drawing.evidence import TemplateMatch, match_templates
from softmax_lab.drawing.reader import shipped_reader
from softmax_lab.features.strokes import Pictures
from softmax_lab.reporting.drawing import pixel_image, signed_images
from softmax_lab.ui.draw.state import FIRST_SKETCH, drawings
from softmax_lab.ui.explain.prose import Equation, formula, teach
from softmax_lab.ui.explain.section import shown_panels
from softmax_lab.ui.explain.tables import note, number
from softmax_lab.ui.frame import next_step
from softmax_lab.ui.learn.state import presenting
from softmax_lab.ui.text import answer
from softmax_lab.wording import percent

NAMES = (*"0123456789", "scribble")


def show() -> None:
    """Show the section for the drawing on the Draw page or, if the pad is blank, for an example."""
    sketch = drawings().sketch.now
    picture = (FIRST_SKETCH if sketch.is_blank else sketch).picture
    pixels, strokes = (corrected(shipped_reader(name), drawings().corrections) for name in ("pixels", "strokes"))
    match, probabilities = match_templates(pixels, picture), pixels.probabilities(picture)
    answer(
        "A digit goes to the template that it matches best.",
        f"The model of raw pixels gives {percent(probabilities.max())} to {probabilities.argmax()}.",
    )
    with st.container(key="explain_digit"):
        for panel in shown_panels(PANELS):
            panel(picture, match, probabilities)
    better = strokes.probabilities(picture)
    note(
        "The Draw page answers with its other model, which does the same arithmetic on 588 stroke features in place "
        f"of the pixels. That one gives {percent(better.max())} to {better.argmax()}."
    )
    if not presenting():
        next_step("draw", "Draw another digit")


def _show_templates(picture: Pictures, match: TemplateMatch, _probabilities: np.ndarray) -> None:
    """Show the panel on the picture and each class's template."""
    teach(
        "Each class's weights make a template",
        r"The picture's 784 pixels are the features $\x$. A class has one weight for each, so its weights can be drawn "
        "too. Ink counts for the class where they are blue, and against it where they are orange.",
    )
    images = [
        f'<img alt="The template of {name}" src="{url}">'
        for name, url in _with_class_names(signed_images(match.templates))
    ]
    drawing = f'<img class="lab-ink" alt="The drawing, on 28 by 28 pixels" src="{pixel_image(picture)}">'
    _show_class_strip(f"{drawing}<small>the picture</small>", "×", images)


def _show_logits(_picture: Pictures, match: TemplateMatch, _probabilities: np.ndarray) -> None:
    """Show the panel on the products, and the logits that they sum to."""
    teach(
        "Multiply and add, to get the logits",
        formula(r"\logit{s_j} = \weight{\theta_j} \cdot \x", number=Equation.LOGIT),
        "Multiply the picture by a template, pixel by pixel, and only the weights under the ink are left. Their sum, "
        "with the intercept, is the logit.",
    )
    cells = [
        f'<img alt="The picture times the template of {name}" src="{url}"><b class="logit">{number(logit, 1)}</b>'
        for (name, url), logit in zip(
            _with_class_names(signed_images(match.products)), match.logits.round(1), strict=True
        )
    ]
    _show_class_strip("<small>products, and their sums</small>", "=", cells, int(match.logits.argmax()))


def _show_probabilities(_picture: Pictures, _match: TemplateMatch, probabilities: np.ndarray) -> None:
    """Show the panel on the probabilities that the logits give."""
    teach(
        "Softmax turns them into probabilities",
        formula(r"\pj = \exp(\logit{s_j}) \big/ \textstyle\sum_l \exp(\logit{s_l})", number=Equation.SOFTMAX),
        "The eleventh class catches drawings that are no digit. Its probability is shared evenly among the ten.",
    )
    cells = [f'<i style="--p:{p:.4f}"></i><b class="probability">{p:.1%}</b>' for p in probabilities]
    _show_class_strip("<small>probabilities</small>", "→", cells, int(probabilities.argmax()))


def _with_class_names(urls: list[str]) -> list[tuple[str, str]]:
    """Return each class's name with its image's URL."""
    return list(zip(NAMES, urls, strict=True))


def _show_class_strip(lead: str, sign: str, cells: list[str], winner: int | None = None) -> None:
    """Show one HTML cell for each class, after the cell `lead` and a sign. Class index `winner` is highlighted."""
    items = "".join(
        f'<li class="{"lab-winner" if label == winner else ""}"><small>{NAMES[label]}</small>{content}</li>'
        for label, content in enumerate(cells)
    )
    st.html(f'<div class="lab-strip lab-numbers"><p>{lead}</p><span>{sign}</span><ol>{items}</ol></div>')


PANELS = (_show_templates, _show_logits, _show_probabilities)
