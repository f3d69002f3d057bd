"""The evaluation in plain words, the same on the page, in the report and from the command."""

from collections.abc import Sequence

import numpy as np

from softmax_lab.evaluation.results import Evaluation
from softmax_lab.schema import profile
from softmax_lab.training.choice import Choice
from softmax_lab.training.optimisers import NAMES
from softmax_lab.training.run import Run
from softmax_lab.training.specs import TrainingSpec, roles
from softmax_lab.wording import counted, listed, percent, quoted, some

GLOSSARY = (
    "Precision is the share of a class's predictions that were right, recall is the share of its rows that were found, "
    "and F1 combines the two. AUC and average precision are the areas under the ROC and precision-recall curves."
)
ALL_CLEAR = (
    "No sign of a column that gives the answer away, duplicates, tiny classes, overfitting or an unfinished fit."
)


def span(interval: tuple[float, float]) -> str:
    """Return a 95% interval of a share in words."""
    return f"95% interval {percent(interval[0])} to {percent(interval[1])}"


def headline(result: Evaluation) -> tuple[str, str]:
    """Return how good the model is: a clause to stress, and the rest of the paragraph."""
    if result.is_imbalanced:
        return _rare_class_headline(result)
    run = result.run
    link = "against" if result.beats_baseline else "which is not clearly better than"
    return (
        f"The model gets {quoted(run.spec.target)} right in {percent(result.accuracy)} of new rows",
        f"({span(result.interval)}){' with these costs' if result.rule.costs else ''}, {link} "
        f"{percent(run.estimate.baseline)} for always guessing the commonest class, "
        f"{quoted(result.classes[result.commonest])}.",
    )


def _rare_class_headline(result: Evaluation) -> tuple[str, str]:
    """Return `headline` for imbalanced classes. It leads with their recall, since guessing has a high accuracy."""
    commonest, (recall, precision) = result.commonest, result.minority
    others = np.arange(len(result.classes)) != commonest
    if len(result.classes) == 2:
        which = f"is {quoted(result.classes[1 - commonest])}"
    else:
        which = f"is not {quoted(result.classes[commonest])}"
    found, rows = result.counts.diagonal()[others].sum(), result.support[others].sum()
    flagged = "and flags none" if np.isnan(precision) else f"at a precision of {percent(precision)}"
    return (
        f"The model finds {found:,} of the {counted(rows, 'new row')} where {quoted(result.run.spec.target)} {which}",
        f"({percent(recall)}), {flagged}. It is {'clearly' if result.beats_baseline else 'not clearly'} better than "
        f"guessing, with a log loss of {result.log_loss:.3f} against {result.baseline_log_loss:.3f}. Its accuracy is "
        f"{percent(result.accuracy)}, where always guessing {quoted(result.classes[commonest])} gives "
        f"{percent(result.run.estimate.baseline)}.",
    )


def basis(run: Run) -> str:
    """Return how the score was measured, and which model is saved."""
    measured = f"Measured on {run.estimate.method}. No row helped to choose or fit the model that predicted it."
    if run.refitted:
        return f"{measured} The saved model was then refitted on all {run.model.rows:,} labelled rows."
    return f"{measured} The saved model is the one tested, fitted on the other {run.model.rows:,} rows."


def settings(spec: TrainingSpec, choice: Choice) -> str:
    """Return a run's settings in brief, enough to tell it from another."""
    data, parts = spec.data, choice.description
    if manual := spec.manual:
        parts += [NAMES[manual.optimiser], counted(manual.steps, "step")]
        optional = {
            f"learning rate {manual.rate:g}": manual.descends,
            f"batches of {manual.batch_size}": manual.optimiser == "mini-batch",
            f"momentum {manual.momentum:g}": manual.descends and manual.momentum > 0,
            f"degree {manual.degree}": manual.degree > 1,
            "unscaled": not manual.standardise,
            "random start": manual.start == "random",
        }
        parts += [words for words, holds in optional.items() if holds]
    optional = {
        "balanced classes": data.balanced,
        f"weighted by {quoted(data.weights or '')}": bool(data.weights),
        "duplicates dropped": data.drop_duplicates,
        f"classes under {data.drop_below} rows left out": data.drop_below > 0,
        f"classes under {data.pool_below} rows pooled": data.pool_below > 0,
        f"without {some(data.ignore, 3)}": bool(data.ignore),
        **{f"{quoted(name)} as {kind}": True for name, kind in data.kinds},
        f"seed {spec.split.seed}": spec.split.seed > 0,
    }
    return ", ".join(parts + [words for words, holds in optional.items() if holds])


def chosen(run: Run) -> str:
    """Return the number of features, the settings, and which of them cross-validation chose."""
    searched = run.choice.searched
    by = f" Cross-validation chose {listed(searched)}." if searched else ""
    return f"{counted(run.model.encoder.width, 'feature')}: {settings(run.spec, run.choice)}.{by}"


def used(run: Run) -> str:
    """Return a list of the columns that the model reads, with their kinds."""
    picture = [f"a picture of {len(run.dataset.pixels):,} pixels"] if run.dataset.pixels else []
    read = set(run.model.encoder.columns)
    return listed(picture + [f"{name} ({kind})" for name, kind in run.dataset.kinds.items() if name in read], 100)


def left_out(run: Run) -> dict[str, str]:
    """Return the columns that were not offered to the model, each with the reason."""
    data, used = run.spec.data, {run.spec.target, *run.dataset.kinds, *run.dataset.pixels}
    reasons = {name: found.reason for name, found in profile(run.table).items()}
    reasons |= {name: f"Marked as {kind}" for name, kind in data.kinds}
    reasons |= dict.fromkeys(data.ignore, "Left out on request") | roles(run.table, data)
    return {name: reasons[name] for name in run.table.names if name not in used}


def overall(result: Evaluation) -> str:
    """Return the log loss, the balanced accuracy and the macro F1 in words."""
    return (
        f"Log loss is {result.run.estimate.log_loss:.3f}, against {result.baseline_log_loss:.3f} from the classes' "
        f"shares alone; lower is better. With each class counting equally, accuracy is "
        f"{percent(result.balanced_accuracy)} and F1 is {result.macro_f1:.3f}."
    )


def curves_shown(result: Evaluation, shown: Sequence[int]) -> str:
    """Return a caption that says which classes' curves are drawn."""
    if len(shown) == 1:
        return f"Curves for {quoted(result.classes[shown[0]])} against the rest"
    every = len(shown) == len(result.ranked_classes)
    return "Curves for each class against the rest" if every else f"Curves for the {len(shown)} hardest classes"


def cell(result: Evaluation, actual: int, predicted: int) -> str:
    """Return one cell of the confusion matrix in words."""
    name, rows, count = quoted(result.classes[actual]), result.support[actual], result.counts[actual, predicted]
    if not rows:
        return f"No row of {name} was tested."
    fate = "predicted rightly" if actual == predicted else f"taken for {quoted(result.classes[predicted])}"
    return f"Of {counted(rows, 'row')} of {name}, {count:,} ({percent(count / rows)}) {_were(count)} {fate}."


def calibration(result: Evaluation) -> str:
    """Return whether the stated probabilities can be trusted, in words."""
    found, estimate = result.calibration, result.run.estimate
    sure, bias = (
        float(np.average(result.probabilities.max(axis=1), weights=result.weights)),
        np.average(found.stated - found.observed, weights=found.rows),
    )
    if found.excess < 0.01:
        few = estimate.rows < 100
        verdict = "These few rows show no fault in its probabilities" if few else "Its probabilities hold up"
    elif found.label is not None and abs(bias) > found.error / 2:
        verdict = f"It {'overstates' if bias > 0 else 'understates'} the chance of {quoted(found.label)}"
    elif abs(sure - estimate.accuracy) > found.error / 2:
        verdict = "It is surer than it should be" if sure > estimate.accuracy else "It is less sure than it could be"
    else:
        verdict = "Its probabilities are too high in some ranges and too low in others"
    balanced = result.run.spec.data.balanced
    note = " Balanced classes raise the rarer classes' probabilities on purpose." if balanced else ""
    return (
        f"{verdict}. On average it is {percent(sure)} sure and {percent(estimate.accuracy)} right, and a stated "
        f"probability is {100 * found.error:.1f} percentage points from what happened.{note}"
    )


def diagonal(result: Evaluation) -> str:
    """Return how to read the calibration chart."""
    label = result.calibration.label
    given = "were predicted with 70% confidence" if label is None else f"were given a 70% chance of {quoted(label)}"
    return (
        f"Of the rows that {given}, about 70% should be {'right' if label is None else quoted(label)}, which puts "
        "the points on the diagonal. Whiskers are 95% intervals, and the bars count the rows behind each point."
    )


def _were(count: int) -> str:
    return "was" if count == 1 else "were"
