"""Section 1: one row, from its cells to its predicted class."""

import numpy as np
import streamlit as st

from softmax_lab.reporting.drawing import pixel_image
from softmax_lab.reporting.formulas import temperature_curves
from softmax_lab.teaching.formulas.encoding import encoded_cells, row_picture
from softmax_lab.teaching.formulas.forward_pass import exponentials, hidden_terms, leading_pair, overflow, tempered
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import tables
from softmax_lab.ui.explain.prose import Equation, common_mistake, formula, named, teach
from softmax_lab.ui.explain.section import FormulaSection
from softmax_lab.ui.explain.state import ADDED, TEMPERATURES, change, control
from softmax_lab.ui.explain.tables import bar, cell, class_head, class_table, column_head, left_out, number, row_head
from softmax_lab.wording import percent, plain_number, quoted

SHORT_CELL = 24  # characters that fit in a table


def _headline(example: WorkedExample) -> tuple[str, str]:
    """Return the section's opening sentence, and a second with the example's own figures."""
    chance, name = percent(example.probabilities.max()), quoted(example.names[example.prediction])
    return (
        "A row becomes logits, probabilities and a prediction.",
        f"Row {example.row.number} gets {chance} for {name}.",
    )


def _show_features(example: WorkedExample) -> None:
    """Show the panel on how cells become features."""
    teach(
        "Cells become features",
        formula(
            named("feature", "x_f", "feature"),
            r"= \frac{\text{cell} - \text{mean}}{\text{standard deviation}}",
            number=Equation.STANDARDISING,
        ),
        "The model reads a row as a list of numbers, its **features**. A column of numbers is usually "
        "**standardised** first, with the mean and standard deviation of the training set.",
    )
    cells = encoded_cells(example)
    rows = [
        [
            row_head(each.feature),
            cell(each.cell if len(each.cell) <= SHORT_CELL else "see below", "typed"),
            cell(each.working, "working"),
            cell(each.value, "feature result", 0.5),
        ]
        for each in cells
    ]
    heads = [column_head("cell"), column_head("working"), column_head("feature x", "feature")]
    remarks = list(dict.fromkeys(quoted(each.cell, 400) for each in cells if len(each.cell) > SHORT_CELL))
    n, listed = example.theta.shape[1] - 1, len(example.influential)
    if example.pages > 1:
        remarks.append("The features that do most for this row come first.")
    if listed < n:
        remarks.append(f"Left out for being 0 in this row: {n - listed:,} of the {n:,}.")
    picture = row_picture(example)
    image = "" if picture is None else f'<img class="lab-ink" alt="The row as a picture" src="{pixel_image(picture)}">'
    tables.show(image, tables.table("", heads, rows), remarks=remarks)
    if example.pages > 1:
        _show_pagination(example)


def _show_pagination(example: WorkedExample) -> None:
    """Show the control that picks which page of features the tables hold."""
    # This widget logs a warning when its value is set through the session, so each row gets a widget of its own.
    key, page = f"features_{example.row.number}_{example.pages}", min(example.page, example.pages)
    st.pagination(example.pages, default=page, key=key, on_change=lambda: change(features=st.session_state[key]))


def _show_logits(example: WorkedExample) -> None:
    """Show the panel on how weights and features give the logits."""
    teach(
        "Features become logits",
        formula(
            named("logit", "s_j", "logit"),
            "=",
            named("weight", r"\theta_j", "weights"),
            r"\cdot",
            named("feature", "x", "features"),
            number=Equation.LOGIT,
        ),
        r"Each class $j$ multiplies the features by its own **weights** and adds them up. The sum is its **logit**. "
        r"A 1 at the front of $\x$ brings in the intercept. The weights make a matrix $\weight{\Theta}$, with a row "
        "for each class.",
    )
    x, true_class, hidden = example.row.x[example.columns], example.row.label, hidden_terms(example)
    heads, rows = tables.term_heads(example), tables.shaded(example.shown(example.theta), "weight")
    terms = [
        f"{_factor(weight)} × {_factor(value)}"
        for weight, value in zip(example.theta[true_class, example.columns], x, strict=True)
    ]
    if example.pages > 1:
        heads.append(column_head("the other features add"))
        rows = [[*row, cell(hidden[j])] for j, row in zip(example.classes, rows, strict=True)]
        terms.append(_factor(hidden[true_class]))
    rows = [[*row, cell(example.logits[j], "logit result", 0.5)] for j, row in zip(example.classes, rows, strict=True)]
    features = [row_head("× features x", "feature"), *(cell(value, "feature") for value in x)]
    working = f"For {quoted(example.names[true_class])}: {' + '.join(terms)} = {number(example.logits[true_class])}."
    tables.show(
        class_table(example, "", [*heads, column_head("logit s", "logit")], rows, features),
        remarks=[working, left_out(example, features=False)],
    )


def _factor(value: float) -> str:
    """Return a number as a factor in a product, in brackets if it is negative."""
    return f"({number(value)})" if value < 0 else number(value)


def _show_probabilities(example: WorkedExample) -> None:
    """Show the panel on softmax."""
    teach(
        "Logits become probabilities",
        formula(
            named("probability", "p_j", "probability"),
            r"= \frac{",
            named("logit", r"\exp(s_j)", "always positive", above=True),
            "}{",
            named("logit", r"\textstyle\sum_l \exp(s_l)", "so they add to 1"),
            "}",
            number=Equation.SOFTMAX,
        ),
        "This is **softmax**. A logit can be any number, so exp makes each one positive, and dividing by their sum "
        "makes them add up to 1.",
    )
    found = exponentials(example)
    rows = [
        [cell(example.logits[j], "logit"), cell(found.values[j], "logit"), bar(example.probabilities[j])]
        for j in example.classes
    ]
    total = [row_head("sum"), cell(""), cell(found.values.sum(), "logit"), cell(1.0, "probability")]
    powers = "exp(s − max(s))" if found.subtracted else "exp(s)"
    heads = [column_head("logit s", "logit"), column_head(powers, "logit"), column_head("probability p", "probability")]
    why = "The largest logit is subtracted to keep the numbers short. It cancels in the fraction."
    remarks = [why if found.subtracted else "", left_out(example, features=False)]
    tables.show(class_table(example, "", heads, rows, total), remarks=remarks)


def _show_argmax(example: WorkedExample) -> None:
    """Show the panel on the predicted class."""
    teach(
        "The largest probability wins",
        formula(
            named("truth", r"\hat y", "prediction"),
            r"= \operatorname*{argmax}_j \pj = \operatorname*{argmax}_j \logit{s_j}",
            number=Equation.PREDICTION,
        ),
        "**Argmax** means the class where a value is largest. Softmax keeps the logits in order, so they pick the "
        "same winner.",
    )
    verdict = "right" if example.prediction == example.row.label else "wrong"
    rows = [
        [
            class_head(example, j),
            bar(example.probabilities[j]),
            cell("← ŷ" if j == example.prediction else "", "truth pointer"),
        ]
        for j in example.classes
    ]
    tables.show(
        tables.table("", [column_head("probability p", "probability"), column_head("")], rows),
        remarks=[f"The true class is {quoted(example.names[example.row.label])}, so the prediction is {verdict}."],
    )


def _show_boundary(example: WorkedExample) -> None:
    """Show the panel on the decision boundary between the two likeliest classes."""
    teach(
        "Where the winner changes",
        formula(r"(\weight{\theta_i} - \weight{\theta_j}) \cdot \x = 0", number=Equation.BOUNDARY),
        "Classes $i$ and $j$ tie where their logits are equal. That is their **decision boundary**, a grey line in "
        "the picture. The equation is linear in the features, so the boundary is straight unless they include powers "
        "or curves.",
    )
    first, second = leading_pair(example)
    weights = example.theta[[first, second]][:, example.columns]
    lead = example.logits[first] - example.logits[second]
    heads = [class_head(example, first), class_head(example, second), row_head("difference", "weight")]
    cells = tables.shaded(np.vstack([weights, weights[0] - weights[1]]), "weight")
    logits = (example.logits[first], example.logits[second], lead)
    rows = [[head, *row, cell(logit, "logit")] for head, row, logit in zip(heads, cells, logits, strict=True)]
    side = f"on the side of {quoted(example.names[first])}" if lead else "on the boundary"
    tables.show(
        tables.table("", [*tables.term_heads(example), column_head("· x", "logit")], rows, marked=2),
        remarks=[
            f"This row gives {number(lead)}, so it lies {side}. Click a point near that boundary to get nearly 0."
        ],
    )


def _show_temperature(example: WorkedExample) -> None:
    """Show the panel on temperature."""
    teach(
        "Temperature",
        formula(r"\pj = \frac{\exp(\logit{s_j} / \setting{T})}{\sum_l \exp(\logit{s_l} / \setting{T})}"),
        r"Training uses $\setting{T} = 1$. Colder, the largest logit takes all, and softmax becomes argmax. Hotter, "
        "the classes even out. Their order never changes.",
    )
    chosen = st.select_slider("Temperature T", TEMPERATURES, format_func=plain_number, **control("temperature"))
    temperatures = np.geomspace(TEMPERATURES[0], TEMPERATURES[-1], 80)
    figure = temperature_curves(temperatures, tempered(example, temperatures), example.names, example.classes, chosen)
    chart(figure, "explain_temperature", "The row's probabilities at each temperature", height=170)
    probabilities = tempered(example, np.array([chosen]))[0]
    rows = [[cell(example.logits[j] / chosen, "logit"), bar(probabilities[j])] for j in example.classes]
    heads = [column_head("s ÷ T", "logit"), column_head("probability p", "probability")]
    tables.show(class_table(example, f"At T = {plain_number(chosen)}", heads, rows))


def _show_overflow(example: WorkedExample) -> None:
    """Show the panel on overflow, and subtracting the largest logit."""
    teach(
        "Overflow",
        formula(r"\pj = \frac{\exp(\logit{s_j - \max(s)})}{\sum_l \exp(\logit{s_l - \max(s)})}"),
        "A number that is added to every logit cancels in the fraction. So code subtracts the largest logit first, "
        "and then no exponential exceeds 1.",
        common_mistake(
            "Taking exp of the raw logits. A computer's numbers end near exp(709), and round to zero below exp(−745)."
        ),
    )
    added = st.slider("Add to every logit", ADDED[0], ADDED[-1], step=ADDED.step, **control("added"))
    found = overflow(example, added)
    rows = [
        [
            cell(found.logits[j], "logit"),
            _overflow_cell(found.naive_exponentials[j], "logit"),
            _overflow_cell(found.naive_probabilities[j], "probability"),
            bar(found.stable_probabilities[j]),
        ]
        for j in example.classes
    ]
    heads = [column_head(words, "logit") for words in ("logit s", "exp(s)")]
    heads += [column_head(words, "probability") for words in ("p, from exp(s)", "p, from exp(s − max(s))")]
    tables.show(class_table(example, "The same softmax, computed in two ways", heads, rows))


def _overflow_cell(value: float, term: str) -> str:
    """Return a table cell, marked in red if its value is infinite or NaN."""
    return cell(value, term) if np.isfinite(value) else cell(value, "loss", 0.6)


SECTION = FormulaSection(
    "Prediction",
    _headline,
    (_show_features, _show_logits, _show_probabilities, _show_argmax, _show_boundary),
    deeper_topics="temperature and overflow",
    deeper=(_show_temperature, _show_overflow),
)
