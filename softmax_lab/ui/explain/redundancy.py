"""Section 5: the weights that make no difference, and the Hessian's zero eigenvalues."""

import streamlit as st

from softmax_lab.reporting.lesson import eigenvalues
from softmax_lab.teaching.formulas.redundancy import Curvature, Shift, Spectrum, curvature, shift
from softmax_lab.teaching.formulas.scene import Scene
from softmax_lab.training.run import Run
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import sheets
from softmax_lab.ui.explain.prose import formula, named, panel
from softmax_lab.ui.explain.sheets import bar, cell, class_sheet, head, note, number, sheet, side
from softmax_lab.ui.explain.stage import choose_scene, left_out
from softmax_lab.ui.explain.state import ExplainState
from softmax_lab.ui.runtime import (
    bind,
    derived,
)
from softmax_lab.ui.text import answer


def show(run: Run) -> None:
    top = st.container()
    scene = choose_scene(run)
    found = _shift(scene)
    with top:
        moved = f"by more than {number(found.largest_change)}" if found.largest_change else "at all"
        answer(
            "Many different weights are the very same model.", f"With this ψ taken away, no probability moves {moved}."
        )
    _hessian(scene)


def _shift(scene: Scene) -> Shift:
    place = panel(
        "Move every weight, change nothing",
        r"Take one vector $\knob{\psi}$ from every class's weights. A common factor appears.",
        formula(
            r"\frac{e^{(\weight{\theta_j} - \knob{\psi}) \cdot \x}}",
            r"{\sum_l e^{(\weight{\theta_l} - \knob{\psi}) \cdot \x}}",
            r"= \frac{",
            named("knob", r"e^{-\psi \cdot x}", "cancels", above=True),
            r"\; e^{\weight{\theta_j} \cdot \x}}{\knob{e^{-\psi \cdot x}} \sum_l e^{\weight{\theta_l} \cdot \x}} = \pj",
        ),
        r"Only differences between classes matter. So $\loss{L}$, though convex, has no single lowest point: its "
        r"valley has a level floor. Choosing $\knob{\psi} = \weight{\theta_1}$ pins one class at zero, and leaves "
        r"$(k-1)(n+1)$ weights for $n$ features.",
    )
    with place:
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            slider = st.container()
            pin = st.toggle("Pin a class instead", **bind(ExplainState, "pin"))
            amount = slider.slider("Every entry of ψ", -5.0, 5.0, step=0.25, disabled=pin, **bind(ExplainState, "psi"))
        found = shift(scene, amount, pin)
        weights = sheets.shaded(scene.corner(found.theta), "weight")
        rows = [
            [*cells, bar(scene.probabilities[j]), bar(found.probabilities[j])]
            for j, cells in zip(scene.classes, weights, strict=True)
        ]
        heads = [*sheets.term_heads(scene), head("p before", "chance"), head("p after", "chance")]
        psi = [side("ψ", "knob"), *(cell(value, "knob") for value in found.psi[scene.columns])]
        sheets.show(class_sheet(scene, "Θ − ψ, and this row's probabilities", heads, rows, psi))
        (k, d), (old, new) = scene.theta.shape, found.cross_entropy
        note(
            f"L was {number(old, 5)} and is {number(new, 5)}.",
            f"The penalty was {number(found.penalty[0], 5)} and is {number(found.penalty[1], 5)}.",
            f"Of the {k * d:,} weights, {(k - 1) * d:,} would do.",
            left_out(scene),
        )
    return found


def _hessian(scene: Scene) -> None:
    place = panel(
        "A level floor stops Newton's method",
        r"Newton's method divides the slope by the curvature, the Hessian $H$.",
        formula(
            r"\weight{\Theta} \leftarrow \weight{\Theta} -",
            named("score", "H^{-1}", "needs no zero eigenvalue"),
            named("loss", r"\nabla L", "slope"),
        ),
        r"Along each of $\knob{\psi}$'s $n+1$ entries there is no curvature, so $H$ has that many zero eigenvalues "
        "and no inverse. A solver then refuses, or lets rounding choose how far to slide along the floor.",
        r"**Pinning** a class removes those directions. A **penalty** curves them by $\lam$, all but the "
        "intercepts' one, which it spares. That last one needs a pin too, or a solver that steps around it.",
    )
    with place:
        found = derived("lesson.hessian", scene.moment, lambda _: curvature(scene), "Finding the eigenvalues")
        if found is None:
            note(f"With {len(scene.names):,} classes, even the intercepts' Hessian is too large to work out here.")
            return
        spectra = {"As it is": found.plain, "Pinned": found.pinned, "Penalised": found.penalised, "Both": found.both}
        chart(eigenvalues(spectra, found.floor), "lesson_eigenvalues", "The eigenvalues of four Hessians", height=170)
        heads = [head("weights"), head("zero eigenvalues", "score"), head("Newton's step, solved in two orders")]
        rows = [
            [side(name), cell(str(len(found.eigenvalues))), cell(str(found.zeros), "score result"), _verdict(found)]
            for name, found in spectra.items()
        ]
        sheets.show(sheet("", heads, rows))
        note(*_remarks(scene, found))


def _verdict(spectrum: Spectrum) -> str:
    if spectrum.disagreement is None:
        return cell("refused: no inverse", "loss")
    if spectrum.disagreement > 0.01:
        return cell(f"answers differ by {spectrum.disagreement:.0%}", "loss")
    if spectrum.zeros:
        return cell("answers happen to agree")
    return cell("one answer", "truth")


def _remarks(scene: Scene, found: Curvature) -> list[str]:
    remarks, n = [], scene.theta.shape[1] - 1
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
    stand_in = "" if scene.lesson.model.l2 else ", as your model has none"
    return [*remarks, f"The penalty is λ = {sheets.short(found.l2)}{stand_in}."]
