"""Section 6: what weight decay does to the weights and the boundaries, and how to choose its strength."""

import numpy as np
import streamlit as st

from softmax_lab import glossary
from softmax_lab.reporting.formula_picture import PictureContent
from softmax_lab.reporting.formulas import DASHES, validation_curve, weight_paths
from softmax_lab.teaching.formulas.weight_decay import DecayPath, decay_path, loss_on_test_set
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.ui.components import chart
from softmax_lab.ui.explain import tables
from softmax_lab.ui.explain.prose import Equation, common_mistake, formula, named, teach
from softmax_lab.ui.explain.section import FormulaSection
from softmax_lab.ui.explain.state import control, remembered, settings, shared
from softmax_lab.ui.explain.tables import bar, cell, class_table, column_head, left_out, number, row_head
from softmax_lab.wording import counted, plain_number


def _path(example: WorkedExample) -> DecayPath:
    """Return the run's refits at each λ, computed once."""
    return shared("path", lambda progress: decay_path(example.data, progress), "Refitting at each λ")


def _chosen_index(example: WorkedExample) -> int:
    """Return the index of the path's λ that is nearest to the chosen one, which defaults to the run's λ."""
    l2s = _path(example).l2s
    wanted = settings().decay or example.data.model.l2 or l2s[-1]
    return int(np.abs(np.log(np.array(l2s) / wanted)).argmin())


def _headline(example: WorkedExample) -> tuple[str, str]:
    """Return the section's opening sentence, and a second with the example's own figures."""
    path, point = _path(example), "Weight decay gives up some fit for smaller weights."
    if path.best is None:
        return point, "This training set is too small to choose its strength."
    ends = {0: ", the strongest tried", len(path.l2s) - 1: ", the weakest tried"}
    where = "Here" if len(path.features) == example.data.model.encoder.width else "In a cut-down model"
    return point, f"{where} validation chooses λ = {plain_number(path.l2s[path.best])}{ends.get(path.best, '')}."


def _picture_content(example: WorkedExample) -> PictureContent:
    """Return what the picture shows in this section."""
    path, index = _path(example), _chosen_index(example)
    caption = f"The model refitted with λ = {plain_number(path.l2s[index])}. Fainter regions are less sure."
    return PictureContent(path.full_theta(index, example.data.model.encoder.width), caption)


def _show_decay_slider(example: WorkedExample, name: str) -> float:
    """Show the control for λ, and return its value."""
    l2s = _path(example).l2s
    l2 = l2s[_chosen_index(example)]
    st.select_slider(
        glossary.WEIGHT_DECAY.label, l2s[::-1], format_func=plain_number, **control("decay", l2, l2s, key=name)
    )
    return l2


def _show_decay(example: WorkedExample) -> None:
    """Show the panel on how the weights shrink as λ grows."""
    teach(
        "Every step shrinks the weights",
        formula(
            r"\weight{\theta} \leftarrow",
            named("weight", r"(1 - \rate\lam)\,\theta", "decay"),
            r"- \rate\,\frac{\partial \loss{L}}{\partial \weight{\theta}}",
            number=Equation.WEIGHT_DECAY,
        ),
        rf"Put the penalty of ({Equation.PENALISED_LOSS}) into the step ({Equation.DESCENT}), and each weight loses a "
        "small share of itself every time. That is why the L2 penalty is called **weight decay**.",
    )
    path, l2 = _path(example), _show_decay_slider(example, "decay")
    drawn = path.features[: len(DASHES) if len(example.classes) <= 3 else 2]
    names = [example.data.term(feature + 1) for feature in drawn]
    figure = weight_paths(path, example.names, example.classes, names, l2)
    chart(figure, "explain_weights", "The strongest features' weights at each λ", height=240)
    tables.note(*_about_fits(example, path, len(drawn)), left_out(example, features=False))


def _about_fits(example: WorkedExample, path: DecayPath, drawn: int) -> list[str]:
    """Return sentences on the rows and features that the refits used."""
    n, rows = example.data.model.encoder.width, len(example.data.holdout.train)
    some = f"{path.training_rows:,} of the {rows:,} training rows" if path.training_rows < rows else "the training set"
    sentences = [f"Each λ is a fresh fit to {some}."]
    if len(path.features) < n:
        sentences.append(
            f"It has only the strongest {len(path.features)} of the {n:,} features, so its best λ need not be your "
            "model's."
        )
    if drawn < len(path.features):
        sentences.append(f"The weights of the {drawn} strongest features are drawn.")
    if not path.converged[_chosen_index(example)]:
        sentences.append("At this λ the fit stopped short of the minimum.")
    return sentences


def _show_validation(example: WorkedExample) -> None:
    """Show the panel on choosing λ by validation."""
    teach(
        "Choose λ on a validation set",
        r"With a weak $\lam$ the weights can fit the training set's noise, and with a strong one they can't fit "
        "anything. The training loss always favours the weakest. So parts of the training set take turns as a "
        "**validation set**, which the fit doesn't see.",
        common_mistake(
            r"Choosing $\lam$ by the test set. Its score would then flatter the model, so it is used once, at the end."
        ),
    )
    path, index = _path(example), _chosen_index(example)
    l2 = _show_decay_slider(example, "decay_again")
    chart(validation_curve(path, l2), "explain_validation", "Training and validation loss at each λ", height=240)
    if path.best is None or path.validation_losses is None:
        return
    theta = path.full_theta(path.best, example.data.model.encoder.width)
    tested = remembered("test loss", None, lambda: loss_on_test_set(example.data, theta))
    rows = [
        [
            row_head(f"{name} λ = {plain_number(path.l2s[at])}", "setting"),
            cell(path.training_losses[at], "loss"),
            cell(path.validation_losses[at], "loss"),
        ]
        for name, at in {"This": index, "Best": path.best}.items()
    ]
    tables.show(
        tables.table("", [column_head("training loss", "loss"), column_head("validation loss", "loss")], rows),
        remarks=[
            f"It was validated on {counted(path.validation_rows, 'row')}.",
            f"With the best λ settled, the test set gives a loss of {number(tested)}.",
        ],
    )


def _show_intercepts(example: WorkedExample) -> None:
    """Show the panel on why intercepts are not penalised."""
    teach(
        "Why the intercepts don't decay",
        formula(
            named("probability", r"\frac1m \sum_i p_{ij}", "mean probability"),
            "=",
            named("truth", r"\frac1m \sum_i y_{ij}", "share of the rows"),
        ),
        r"A free intercept settles where its slope is zero, and that is this equation. So however strong $\lam$ is, "
        "the model still knows which classes are common.",
    )
    path, index = _path(example), _chosen_index(example)
    rows = [
        [
            bar(path.mean_probabilities[index, j]),
            bar(path.class_shares[j], "truth"),
            cell(path.thetas[index, j, 0], "weight"),
        ]
        for j in example.classes
    ]
    heads = [column_head("mean probability", "probability"), column_head("share of the rows", "truth")]
    title = f"At λ = {plain_number(path.l2s[index])}"
    tables.show(class_table(example, title, [*heads, column_head("intercept", "weight")], rows))


def _show_conventions(example: WorkedExample) -> None:
    """Show the panel on other ways to write the penalty."""
    teach(
        "Other ways to write the penalty",
        r"Some texts write it as $\lam \sum \weight{\theta}^2$, without the half. Its slope is then "
        r"$2\lam\,\weight{\theta}$, though it is often misprinted as $\lam\,\weight{\theta}$. scikit-learn uses $C$ "
        r"in place of $\lam$, as section 9 shows.",
    )


SECTION = FormulaSection(
    "Weight decay",
    _headline,
    (_show_decay, _show_validation),
    _picture_content,
    "the intercepts, and other conventions",
    (_show_intercepts, _show_conventions),
    follows_row=False,
)
