"""Section 2: the cross-entropy, as a mean surprise and as maximum likelihood."""

from softmax_lab.reporting.formula_picture import PictureContent
from softmax_lab.reporting.formulas import negative_log_curve
from softmax_lab.teaching.formulas.loss import LossTable, loss_table
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import tables
from softmax_lab.ui.explain.prose import Equation, common_mistake, formula, named, teach
from softmax_lab.ui.explain.section import FormulaSection
from softmax_lab.ui.explain.state import remembered
from softmax_lab.ui.explain.tables import bar, cell, class_head, column_head, left_out, number, row_head
from softmax_lab.wording import plain_number, quoted


def _losses(example: WorkedExample) -> LossTable:
    """Return the example's losses, computed once for each row and step."""
    return remembered("losses", (example.row.number, example.step), lambda: loss_table(example))


def _headline(example: WorkedExample) -> tuple[str, str]:
    """Return the section's opening sentence, and a second with the example's own figures."""
    found = _losses(example)
    return (
        "The loss is the model's mean surprise at the true classes.",
        f"Here it is {number(found.mean)}. Guessing evenly would give {number(found.guessing)}.",
    )


def _picture_content(example: WorkedExample) -> PictureContent:
    """Return what the picture shows in this section."""
    share = _losses(example).worst_share
    caption = f"A larger point has a larger loss. The worst twentieth of the training set makes up {share:.0%} of L."
    return PictureContent(example.theta, caption, sized_by_loss=True)


def _show_row_loss(example: WorkedExample) -> None:
    """Show the panel on one row's loss, −log p."""
    teach(
        "The loss of one row",
        formula(
            named("loss", r"\ell", "loss"),
            r"= -\log",
            named("probability", "p_y", "for the true class"),
            number=Equation.ROW_LOSS,
        ),
        "Only the probability of the true class $y$ counts. Sure and right costs nothing, and an even bet between "
        "two classes costs 0.69. Sure and wrong costs without limit. The log is the natural one.",
    )
    row, p = example.row, example.probabilities[example.row.label]
    chart(negative_log_curve(example.loss, row.number), "explain_loss", "The loss at each probability", height=220)
    tables.note(
        f"Row {row.number} gives {number(p)} to {quoted(example.names[row.label])}, so ℓ = {number(example.loss)}."
    )


def _show_cross_entropy(example: WorkedExample) -> None:
    """Show the panel on the mean loss of the training set."""
    teach(
        "The loss of the training set",
        formula(
            named("loss", "L", "cross-entropy"),
            r"= \frac1m \sum_{i=1}^{m} \loss{\ell_i} = -\frac1m \sum_{i=1}^{m} \log \probability{p_{i,\,y_i}}",
            number=Equation.LOSS,
        ),
        "The mean over all $m$ training rows is called the **cross-entropy**, or log loss. Unlike accuracy, it "
        "changes a little whenever a weight does, so it can guide training.",
    )
    found = _losses(example)
    rows = [
        [
            row_head(f"row {row}"),
            *(cell(f"{P[j]:.3f}", "probability result" if j == y else "faint", j == y) for j in example.classes),
            cell(loss, "loss"),
        ]
        for row, y, P, loss in zip(found.numbers, found.y, found.P, found.shown_losses, strict=True)
    ]
    gap = [cell("") for _ in example.classes]
    rows.append([row_head(f"mean of {len(found.losses):,}", "loss"), *gap, cell(found.mean, "loss result", 1)])
    heads = [*(class_head(example, label, "col") for label in example.classes), column_head("loss ℓ", "loss")]
    outside = f"Row {example.row.number} is in the test set, so it is no part of L." if example.row.in_test_set else ""
    tables.show(
        tables.table("Probabilities, with each row's true class marked", heads, rows),
        remarks=[outside, left_out(example, features=False)],
    )


def _show_likelihood(example: WorkedExample) -> None:
    """Show the panel on maximum likelihood."""
    teach(
        "Least loss is maximum likelihood",
        formula(
            named("probability", r"\prod_{i=1}^{m} p_{i,\,y_i}", "likelihood"),
            r"= \exp(-m\,\loss{L})",
            number=Equation.LIKELIHOOD,
        ),
        "The **likelihood** is the probability that the model gives to all the true classes together. The log turns "
        r"that product into the sum in $\loss{L}$. So the weights with the least loss make the data likeliest.",
    )
    found = _losses(example)
    rows = [
        [row_head(f"row {row}"), bar(p), cell(loss, "loss")]
        for row, p, loss in zip(found.numbers, found.true_probabilities, found.shown_losses, strict=True)
    ]
    product, total = number(found.true_probabilities.prod()), number(found.shown_losses.sum())
    rows.append([row_head("together"), cell(f"product {product}", "probability"), cell(f"sum {total}", "loss")])
    heads = [column_head("p of the true class", "probability"), column_head("−log p", "loss")]
    whole = tables.power_of_ten(round(found.likelihood_exponent))
    tables.show(
        tables.table("", heads, rows, marked=len(rows) - 1),
        remarks=[
            f"−log {product} is {total}.",
            f"For all {len(found.losses):,} training rows the product is about {whole}, so we work with its log.",
        ],
    )


def _show_penalised_loss(example: WorkedExample) -> None:
    """Show the panel on J, the loss plus the penalty."""
    teach(
        "What training lowers",
        formula(
            named("loss", "J", "penalised loss"),
            r"= \loss{L} +",
            named("weight", r"\frac{\lam}{2} \sum \theta^2", "penalty"),
            number=Equation.PENALISED_LOSS,
        ),
        r"Training adds a **penalty** for large weights, intercepts apart. Section 6 shows why, and how to choose its "
        r"strength $\lam$.",
        common_mistake(
            r"Plotting $\loss{L}$ while lowering $\loss{J}$. A good step may raise $\loss{L}$ a little to save more on "
            "the penalty, and the plot then looks like a bug."
        ),
    )
    found = _losses(example)
    heads = [column_head("loss L", "loss"), column_head("+ penalty", "weight"), column_head("= J", "loss")]
    values = [
        row_head(f"λ = {plain_number(example.data.model.l2)}", "setting"),
        cell(found.mean, "loss", 0.5, places=4),
        cell(found.penalty, "weight", 0.5, places=4),
        cell(found.mean + found.penalty, "loss result", 1, places=4),
    ]
    tables.show(tables.table("Over the training set", heads, [values]))


SECTION = FormulaSection(
    "Loss", _headline, (_show_row_loss, _show_cross_entropy, _show_likelihood, _show_penalised_loss), _picture_content
)
