"""Section 3: the gradient, from p − y to the matrix form."""

import math

import numpy as np
import streamlit as st

from softmax_lab.reporting.formula_picture import PictureContent
from softmax_lab.teaching.formulas.derivatives import finite_differences, logit_gradient, row_gradient, split_by_class
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.explain import tables
from softmax_lab.ui.explain.prose import Equation, formula, named, teach
from softmax_lab.ui.explain.section import FormulaSection
from softmax_lab.ui.explain.state import EPSILONS, control, remembered
from softmax_lab.ui.explain.tables import bar, cell, class_table, column_head, left_out, matrix, number, row_head
from softmax_lab.wording import counted, quoted

NEARLY_LEVEL = 0.02  # a gradient with no larger entry is near the minimum


def _gradient(example: WorkedExample) -> np.ndarray:
    """Return the shown part of ∇J."""
    settings = (example.row.number, example.step, example.page)
    return remembered("gradient", settings, lambda: example.shown(example.data.objective.gradient(example.theta)))


def _headline(example: WorkedExample) -> tuple[str, str]:
    """Return the section's opening sentence, and a second with the example's own figures."""
    true_class = example.row.label
    p, error = number(example.probabilities[true_class]), number(logit_gradient(example)[true_class])
    return (
        "The gradient is built from the errors, p − y.",
        f"For row {example.row.number}'s true class, {p} − 1 = {error}.",
    )


def _picture_content(example: WorkedExample) -> PictureContent:
    """Return what the picture shows in this section."""
    caption = "A larger point has a larger error, and pulls harder on the weights."
    return PictureContent(example.theta, caption, sized_by_loss=True)


def _show_one_hot(example: WorkedExample) -> None:
    """Show the panel on one-hot labels."""
    teach(
        "The true class as a list",
        formula(
            r"\yj = \begin{cases} 1 & \text{if } j \text{ is the true class}", r"\\ 0 & \text{otherwise} \end{cases}"
        ),
        "This is called a **one-hot** label. It is the list of probabilities that a perfect model would give.",
    )
    heads = [tables.class_head(example, label, "col") for label in example.classes]
    labels = [cell(f"{j == example.row.label:d}", "truth", j == example.row.label) for j in example.classes]
    tables.show(tables.table("", heads, [[row_head(f"y of row {example.row.number}", "truth"), *labels]]))


def _show_logit_gradient(example: WorkedExample) -> None:
    """Show the panel on the derivative by a logit, p − y."""
    teach(
        "How the loss changes with a logit",
        formula(
            r"\frac{\partial \loss{\ell}}{\partial \logit{s_j}} =",
            named("loss", r"\pj - \yj", "the error"),
            number=Equation.LOGIT_GRADIENT,
        ),
        rf"To see why, put softmax ({Equation.SOFTMAX}) into the loss ({Equation.ROW_LOSS}) and take the slopes:",
        formula(
            r"\loss{\ell} =",
            named("truth", "-s_y", "slope $-y_j$"),
            "+",
            named("probability", r"\log \textstyle\sum_l \exp(s_l)", "slope $p_j$"),
        ),
    )
    errors, true_class = logit_gradient(example), example.row.label
    rows = [
        [
            bar(example.probabilities[j]),
            cell(f"{j == true_class:d}", "truth"),
            cell(errors[j], "loss result", abs(errors[j])),
        ]
        for j in example.classes
    ]
    heads = [column_head("probability p", "probability"), column_head("one-hot y", "truth")]
    advice = (
        f"A negative slope means that raising the logit of {quoted(example.names[true_class])} would lower the loss."
    )
    tables.show(
        class_table(example, "", [*heads, column_head("error p − y", "loss")], rows),
        remarks=[advice, left_out(example, features=False)],
    )


def _show_weight_gradient(example: WorkedExample) -> None:
    """Show the panel on the derivative by a weight."""
    teach(
        "How it changes with a weight",
        formula(
            r"\frac{\partial \loss{\ell}}{\partial \weight{\theta_{jf}}} =",
            named("loss", r"(\pj - \yj)", "error"),
            named("feature", "x_f", "feature"),
            number=Equation.WEIGHT_GRADIENT,
        ),
        rf"By ({Equation.LOGIT}), a weight moves its class's logit at the rate $\xf$. The **chain rule** multiplies "
        "the two rates. So each entry below is its row's error times its column's feature.",
    )
    errors, cells = logit_gradient(example), tables.shaded(row_gradient(example), "loss")
    rows = [[cell(errors[j], "loss"), *row] for j, row in zip(example.classes, cells, strict=True)]
    x = example.row.x[example.columns]
    features = [row_head("× features x", "feature"), cell(""), *(cell(value, "feature") for value in x)]
    heads = [column_head("error", "loss"), *tables.term_heads(example)]
    tables.show(class_table(example, "", heads, rows, features), remarks=[left_out(example)])


def _show_matrix_form(example: WorkedExample) -> None:
    """Show the panel on the gradient over all the training rows."""
    teach(
        "All rows at once: the gradient",
        formula(
            r"\nabla \loss{J} = \frac1m",
            named("loss", r"(\probability{P} - \truth{Y})^{\top}", "errors"),
            named("feature", "X", "features"),
            "+",
            named("weight", r"\lam\,\Theta", "penalty"),
            number=Equation.GRADIENT,
        ),
        r"Stack the training rows as $\feature{X}$, $\probability{P}$ and $\truth{Y}$, and one product averages "
        rf"({Equation.WEIGHT_GRADIENT}) over them all. The result is the **gradient**: a slope for every weight. The "
        "penalty's part leaves out the intercepts.",
    )
    gradient = _gradient(example)
    level = "It is nearly 0, because near the minimum the rows' pulls cancel. Go to an earlier step to see it steep."
    remarks = [level if np.abs(gradient).max() < NEARLY_LEVEL else "", left_out(example)]
    tables.show(matrix(example, "∇J", gradient, "loss", 4), remarks=remarks)


def _show_second_derivation(example: WorkedExample) -> None:
    """Show the panel on differentiating the softmax fraction directly."""
    d_log_p = r"\partial \log \probability{p_%s} / \partial \weight{\theta_{jf}}"
    teach(
        "A second derivation",
        r"Differentiate the fraction itself. Class $j$ has the weight $\weight{\theta_{jf}}$ above and below its "
        "line, and any other class $c$ has it only below:",
        formula(
            rf"\begin{{aligned}} {d_log_p % 'j'} &= \xf\,(1 - \pj) \\ {d_log_p % 'c'} &= -\xf\,\pj \end{{aligned}}",
        ),
        r"The loss is minus the first if $j$ is the true class, and minus the second if not. Both cases are "
        rf"({Equation.WEIGHT_GRADIENT}).",
    )
    column = int(example.columns[1])
    found = [split_by_class(example, j, column) for j in example.classes]
    rows = [
        [
            cell(each.own_class, "probability" if j == example.row.label else "faint"),
            cell(each.other_class, "faint" if j == example.row.label else "probability"),
            cell(each.derivative, "loss result", 0.5),
        ]
        for j, each in zip(example.classes, found, strict=True)
    ]
    heads = [column_head("x (1 − p)"), column_head("−x p"), column_head("slope of ℓ", "loss")]
    tables.show(class_table(example, f"For the weights of {quoted(example.data.term(column))}", heads, rows))


def _show_gradient_check(example: WorkedExample) -> None:
    """Show the panel on checking the gradient by finite differences."""
    teach(
        "Gradient check",
        formula(
            r"\frac{\partial \loss{J}}{\partial \weight{\theta}} \approx",
            r"\frac{\loss{J}(\weight{\theta} + \setting{\varepsilon}) - \loss{J}(\weight{\theta} -",
            r"\setting{\varepsilon})}{2\setting{\varepsilon}}",
        ),
        r"To test a gradient's code, move one weight a little each way and see what $\loss{J}$ does. A large "
        r"$\setting{\varepsilon}$ gives truncation error, and a tiny one rounding error.",
    )
    epsilon = st.select_slider(
        "Distance ε",
        EPSILONS,
        format_func=lambda value: tables.power_of_ten(round(math.log10(value))),
        **control("epsilon"),
    )
    settings = (example.row.number, example.step, example.page, epsilon)
    measured = remembered("finite differences", settings, lambda: finite_differences(example, epsilon))
    gap = max(float(np.abs(measured - _gradient(example)).max()), 1e-15)
    places = math.floor(-math.log10(gap))
    verdict = f"agree with ∇J to {counted(places, 'decimal place')}" if places > 0 else "are far from ∇J"
    tables.show(matrix(example, "Finite differences", measured, "loss", 4), remarks=[f"They {verdict}."])


SECTION = FormulaSection(
    "Gradient",
    _headline,
    (_show_one_hot, _show_logit_gradient, _show_weight_gradient, _show_matrix_form),
    _picture_content,
    "a second derivation, and a gradient check",
    (_show_second_derivation, _show_gradient_check),
)
