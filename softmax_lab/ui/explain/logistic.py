"""Section 7: with two classes, softmax regression is logistic regression."""

import numpy as np
import streamlit as st

from softmax_lab.reporting.formula_picture import PictureContent
from softmax_lab.reporting.formulas import sigmoid_curve
from softmax_lab.teaching.formulas.logistic import TwoClasses, two_classes
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import tables
from softmax_lab.ui.explain.convexity import IDENTICAL
from softmax_lab.ui.explain.prose import Equation, formula, named, teach
from softmax_lab.ui.explain.section import FormulaSection
from softmax_lab.ui.explain.state import control, settings
from softmax_lab.ui.explain.tables import cell, class_head, column_head, left_out, number, row_head
from softmax_lab.wording import quoted


def _rival(example: WorkedExample) -> int:
    """Return the index of the class to compare with the true class: the chosen one, or else the likeliest other."""
    chosen = settings().rival
    return chosen if chosen is not None and chosen in example.rivals else int(example.rivals[0])


def _pair(example: WorkedExample) -> TwoClasses:
    """Return the two-class comparison of the row's true class and its rival."""
    return two_classes(example, _rival(example))


def _headline(example: WorkedExample) -> tuple[str, str]:
    """Return the section's opening sentence, and a second with the example's own figures."""
    found = _pair(example)
    verdict = "are identical" if found.largest_gap < IDENTICAL else "differ only by rounding"
    return "With two classes, softmax is the sigmoid.", f"On {len(found.y) - 1:,} training rows, the two {verdict}."


def _picture_content(example: WorkedExample) -> PictureContent:
    """Return what the picture shows in this section."""
    caption = "How the model chooses when only these two classes are left." if len(example.names) > 2 else ""
    return PictureContent(example.theta, caption, classes=sorted((example.row.label, _rival(example))))


def _show_difference(example: WorkedExample) -> None:
    """Show the panel on the difference of two classes' weights."""
    teach(
        "Two classes need one vector",
        formula(r"\weight{\theta'} = \weight{\theta_2} - \weight{\theta_1}"),
        rf"By ({Equation.SHIFT}) we may subtract $\weight{{\theta_1}}$ from both classes' weights. That leaves zero "
        r"for the first class and $\weight{\theta'}$ for the second.",
    )
    if len(example.names) > 2:
        rivals = sorted(example.rivals.tolist())
        st.selectbox(
            "The row's own class, against",
            rivals,
            format_func=example.names.__getitem__,
            width=260,
            **control("rival", _rival(example), rivals),
        )
    found = _pair(example)
    values = np.vstack([example.theta[list(found.classes)], found.difference])[:, example.columns]
    heads = [
        *(class_head(example, j, symbol=name) for j, name in zip(found.classes, ("θ₁ ", "θ₂ "), strict=True)),
        row_head("θ′", "weight"),
    ]
    rows = [[head, *cells] for head, cells in zip(heads, tables.shaded(values, "weight"), strict=True)]
    tables.show(tables.table("", tables.term_heads(example), rows, marked=2), remarks=[left_out(example)])


def _show_sigmoid(example: WorkedExample) -> None:
    """Show the panel on softmax as the sigmoid."""
    teach(
        "Softmax becomes the sigmoid",
        formula(
            r"\probability{p_2} = \frac{e^{\weight{\theta'} \cdot \x}}{e^0 + e^{\weight{\theta'} \cdot \x}} =",
            named("probability", r"\frac{1}{1 + e^{-\weight{\theta'} \cdot \x}}", "the sigmoid"),
            number=Equation.SIGMOID,
        ),
        "This is **logistic regression**. The dots are training rows with their softmax probabilities, and all of "
        "them lie on the curve.",
    )
    found = _pair(example)
    figure = sigmoid_curve(found, example.names, example.row.number)
    chart(figure, "explain_sigmoid", "Rows' softmax probabilities on the sigmoid", height=260)
    values = [cell(found.logits[0], "logit")]
    values += [cell(p[0], "probability", places=6) for p in (found.by_softmax, found.by_sigmoid)]
    heads = [column_head("θ′·x", "logit"), *(column_head(way, "probability") for way in ("by softmax", "by sigmoid"))]
    tables.show(tables.table("", heads, [[row_head(f"row {example.row.number}"), *values]]))


def _show_perceptron(example: WorkedExample) -> None:
    """Show the panel on the perceptron's step function."""
    teach(
        "The perceptron",
        formula(
            r"\truth{\hat y} = \begin{cases} 2 & \text{if } \weight{\theta'} \cdot \x > 0",
            r"\\ 1 & \text{otherwise} \end{cases}",
        ),
        "A perceptron passes the same logit through a step. With the same weights it draws the same boundary, but it "
        "can't say how sure it is, and a step has no slope to descend.",
    )
    found = _pair(example)
    predicted = example.names[found.classes[1] if found.logits[0] > 0 else found.classes[0]]
    tables.note(f"Here θ′·x = {number(found.logits[0])}, so it answers {quoted(predicted)} and nothing more.")


SECTION = FormulaSection(
    "Two classes", _headline, (_show_difference, _show_sigmoid), _picture_content, "the perceptron", (_show_perceptron,)
)
