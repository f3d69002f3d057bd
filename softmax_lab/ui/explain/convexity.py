"""Section 5: the loss is convex, the model is overparameterised, and the Hessian shows both."""

import streamlit as st

from softmax_lab.reporting.formula_picture import PictureContent
from softmax_lab.reporting.formulas import bowl, eigenvalue_strips
from softmax_lab.teaching.formulas.convexity import (
    HessianSpectra,
    HessianSpectrum,
    ShiftedWeights,
    hessian_spectra,
    loss_along_line,
    shift_weights,
)
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import tables
from softmax_lab.ui.explain.prose import Equation, formula, named, teach
from softmax_lab.ui.explain.section import FormulaSection
from softmax_lab.ui.explain.state import LINES, SHIFTS, change, control, remembered, settings
from softmax_lab.ui.explain.tables import bar, cell, class_table, column_head, left_out, number, row_head
from softmax_lab.wording import plain_number

IDENTICAL = 1e-9  # probabilities that differ by less than this differ only by rounding


def _shifted(example: WorkedExample) -> ShiftedWeights:
    """Return the weights with the chosen ψ subtracted."""
    return shift_weights(example, settings().psi, settings().pin)


def _headline(example: WorkedExample) -> tuple[str, str]:
    """Return the section's opening sentence, and a second with the example's own figures."""
    return "The loss is a bowl with a level floor.", "Descent can't get stuck, but many weights are the same model."


def _picture_content(example: WorkedExample) -> PictureContent:
    """Return what the picture shows in this section."""
    return PictureContent(example.theta, "Subtracting ψ from the weights leaves this picture as it is.")


def _show_convexity(example: WorkedExample) -> None:
    """Show the panel on the loss along a line through the weights."""
    teach(
        "The loss has no false bottom",
        formula(
            r"\loss{L}\!\left(\frac{\weight{A} + \weight{B}}{2}\right) \le",
            r"\frac{\loss{L}(\weight{A}) + \loss{L}(\weight{B})}{2}",
            number=Equation.CONVEXITY,
        ),
        r"Walk in a straight line between any two sets of weights, $\weight{A}$ and $\weight{B}$, and the loss never "
        "rises above the chord. It is **convex**: wherever descent starts, it heads for the same lowest loss.",
    )
    seed = settings().line
    line = remembered("line", (example.step, seed), lambda: loss_along_line(example, seed))
    chart(bowl(line), "explain_bowl", "The loss along a straight line through your weights", height=220)
    st.button("Try another line", icon=":material/shuffle:", on_click=lambda: change(line=(seed + 1) % len(LINES)))


def _show_shift(example: WorkedExample) -> None:
    """Show the panel on subtracting ψ from every class's weights."""
    teach(
        "Move every weight, change nothing",
        formula(
            r"\operatorname{softmax}\big((\weight{\theta_j} - \setting{\psi}) \cdot \x\big) =",
            r"\operatorname{softmax}(\weight{\theta_j} \cdot \x)",
            number=Equation.SHIFT,
        ),
        r"Subtract one vector $\setting{\psi}$ from every class's weights. Every logit falls by the same amount, "
        f"which cancels in ({Equation.SOFTMAX}). So the model is **overparameterised**: one class could be pinned at "
        "zero with nothing lost.",
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.slider("Every entry of ψ", SHIFTS[0], SHIFTS[-1], step=0.25, disabled=settings().pin, **control("psi"))
        st.toggle("Pin a class instead", **control("pin"))
    found = _shifted(example)
    weights = tables.shaded(example.shown(found.theta), "weight")
    rows = [
        [*cells, bar(example.probabilities[j]), bar(found.probabilities[j])]
        for j, cells in zip(example.classes, weights, strict=True)
    ]
    heads = [*tables.term_heads(example), *(column_head(f"p {when}", "probability") for when in ("before", "after"))]
    verdict = "Every training row's probabilities are identical before and after."
    if found.largest_change > IDENTICAL:
        verdict = f"Only rounding moves any probability, by up to {number(found.largest_change)}."
    k, d = example.theta.shape
    remarks = [verdict, f"Of the {k * d:,} weights, {(k - 1) * d:,} would do.", left_out(example)]
    tables.show(class_table(example, "Θ − ψ", heads, rows), remarks=remarks)


def _show_hessian(example: WorkedExample) -> None:
    """Show the panel on the Hessian's zero eigenvalues."""
    teach(
        "A level floor stops Newton's method",
        formula(
            r"\weight{\Theta} \leftarrow \weight{\Theta} -",
            named("logit", "H^{-1}", "inverse Hessian"),
            r"\nabla \loss{L}",
        ),
        r"Newton's method divides the gradient by the curvature, the **Hessian** $H$. Along $\setting{\psi}$ there is "
        "no curvature, so $H$ has zero eigenvalues and no inverse. Pinning a class removes those directions. A "
        "penalty curves them all but one, since it spares the intercepts.",
    )
    found = remembered("hessian", example.step, lambda: hessian_spectra(example))
    if found is None:
        tables.note(f"With {len(example.names):,} classes, even the intercepts' Hessian is too large to work out here.")
        return
    spectra = {"As it is": found.plain, "Pinned": found.pinned, "Penalised": found.penalised, "Both": found.both}
    chart(eigenvalue_strips(spectra, found.floor), "explain_hessian", "The eigenvalues of four Hessians", height=170)
    heads = [column_head("weights"), column_head("zero eigenvalues", "logit")]
    rows = [
        [
            row_head(name),
            cell(str(len(each.eigenvalues))),
            cell(str(each.zeros), "logit result"),
            _newton_verdict_cell(each),
        ]
        for name, each in spectra.items()
    ]
    heads.append(column_head("Newton's step, solved in two orders"))
    tables.show(tables.table("", heads, rows), remarks=_remarks(example, found))


def _newton_verdict_cell(spectrum: HessianSpectrum) -> str:
    """Return a table cell that says whether Newton's step has one solution."""
    if spectrum.disagreement is None:
        return cell("no inverse", "loss")
    if spectrum.disagreement > 0.01:
        return cell(f"answers differ by {spectrum.disagreement:.0%}", "loss")
    return cell("answers happen to agree") if spectrum.zeros else cell("one answer", "truth")


def _remarks(example: WorkedExample, found: HessianSpectra) -> list[str]:
    """Return sentences on what the Hessian covers, its extra zeros and its penalty."""
    remarks, n = [], example.theta.shape[1] - 1
    if found.columns <= n:
        remarks.append(
            f"This is the Hessian of the intercepts and the strongest {found.columns - 1} of the {n:,} features, with "
            "the other weights held still."
        )
    if (extra := found.plain.zeros - found.columns) > 0:
        remarks.append(
            f"ψ explains {found.columns} of the zeros. The other {extra} come from features that repeat one another, "
            "as a category's levels add up to the intercept's 1, or from probabilities so near 0 and 1 that the loss "
            "is flat. Pinning can't cure those."
        )
    stand_in = "" if example.data.model.l2 else ", as your model has none"
    return [*remarks, f"The penalty here is λ = {plain_number(found.l2)}{stand_in}."]


SECTION = FormulaSection(
    "Convexity", _headline, (_show_convexity, _show_shift), _picture_content, "the Hessian", (_show_hessian,)
)
