"""What may be wrong with a run, each with the change to the spec that remedies it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from softmax_lab.evaluation.ablation import explain_near_perfect
from softmax_lab.evaluation.audit import FLATTERS
from softmax_lab.evaluation.diagnostics import AUTOMATIC, examine
from softmax_lab.evaluation.findings import Check, Remedy
from softmax_lab.evaluation.leaks import find_leaks
from softmax_lab.evaluation.results import Evaluation
from softmax_lab.models.decision import DecisionRule
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.schema import Kind, profile
from softmax_lab.training.dataset import POOLED, Dataset
from softmax_lab.training.history import measure
from softmax_lab.training.run import Run
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.wording import counted, percent, quoted, some

RARE = 20  # rows; a class with fewer can't be learned or scored reliably
STRAY = 5  # rows; a class with fewer may be a slip of typing
FEWEST_COPIES, COPIED_SHARE = 5, 0.01
LOOKALIKE_SHARE = 0.2  # of the rows: fewer repeats than this may be separate cases that happen to agree
REPEATED_SHARE = 0.05  # of the rows: fewer repeated messages than this hardly change the score
SCORED_REPEATS = 5000
DROP_DUPLICATES = Remedy("Drop the duplicates", {"drop_duplicates": True})
SELDOM_FOUND = 0.25  # recall; where one class far outnumbers the rest, twice this
SET_COSTS = Remedy("Say what each mistake costs", {})  # no training option: it is the decision rule that changes


def check(result: Evaluation, progress: Progress = unwatched, invented: bool = False) -> list[Check]:
    """Return the checks that the run fails, the most serious first.

    `invented` says that the rows were generated or painted, which skips the checks for leaks and duplicates.
    """
    run, argmax = result.run, replace(result, rule=DecisionRule(), promise=None)
    of_table = (
        []
        if invented
        else [*_check_leaks(run, part(progress, 0, 0.5)), _check_repeated_messages(run) or _check_duplicates(run)]
    )
    progress(0.5, "Checking the fit")
    of_fit = examine(run, measure(run.holdout), part(progress, 0.5, 1)) or _check_gain(argmax)
    found = filter(None, [*of_table, _check_corrected_labels(run), of_fit, _check_rare_classes(argmax)])
    return outstanding(sorted(found, key=lambda one: (one.kind != "leak", one is not of_fit)), result.rule)


def outstanding(checks: list[Check], rule: DecisionRule) -> list[Check]:
    """Return the checks that the decision rule has not remedied."""
    return [found for found in checks if not (rule.costs and found.remedy is SET_COSTS)]


def in_force(spec: TrainingSpec) -> list[Remedy]:
    """Return a Remedy for each option that drops, pools or reweights data: its label, and the changes that undo it."""
    data = spec.data
    batches = [(name,) for name in data.ignore] if len(data.ignore) <= 4 else [data.ignore]
    undo = [
        Remedy(f"{some(batch, 2)} left out", {"ignore": tuple(name for name in data.ignore if name not in batch)})
        for batch in batches
    ]
    if data.drop_duplicates:
        undo.append(Remedy("Duplicates dropped", {"drop_duplicates": False}))
    if data.drop_below:
        undo.append(Remedy(f"Classes under {data.drop_below} rows left out", {"drop_below": 0}))
    if data.pool_below:
        undo.append(Remedy(f"Classes under {data.pool_below} rows pooled", {"pool_below": 0}))
    if data.balanced:
        undo.append(Remedy("Classes weighed equally", {"balanced": False}))
    return undo


def _check_leaks(run: Run, progress: Progress) -> Iterator[Check]:
    """Yield a check for each leaking column, or one for all if there are over three or they leak only together."""
    target = quoted(run.spec.target)
    leaks = find_leaks(run.dataset, part(progress, 0, 0.5)) or explain_near_perfect(run, part(progress, 0.5, 1))
    evidence = {
        "values": f"Its value alone tells {target} in all or nearly all rows.",
        "ranges": f"Sorting by it alone sorts the rows by {target}.",
        "blanks": f"Whether it is blank depends on {target} alone.",
        "zeros": f"Whether it is zero depends on {target} alone.",
        "words": f"Whether it holds a certain word depends on {target} alone.",
        "grouping": f"Its value follows from {target}, as if it had been worked out from it.",
        "text": f"Its text alone tells {target} in all or nearly all rows.",
        "alone": f"It alone tells {target} in all or nearly all rows, and the other columns do far worse.",
        "together": f"Together they tell {target} in all or nearly all rows, and the other columns do far worse.",
    }
    as_one = len(leaks) > 3 or any(leak.through == "together" for leak in leaks)
    for batch in [leaks] if as_one else [[leak] for leak in leaks]:
        names, through = [leak.column for leak in batch], batch[0].through
        if len(names) == 1:
            detail = f"{evidence[through]} If it is not known before the answer is, new rows will score worse."
        else:
            sign = evidence[through] if through == "together" else f"Each of them tells {target}, or a part of it."
            detail = f"{sign} Keep only those that are known before the answer is."
        remedy = Remedy(f"Leave out {some(names, 1)}", {"ignore": (*run.spec.data.ignore, *names)})
        others_are_left = len(names) < len(run.dataset.kinds) or run.dataset.pixels
        yield Check("leak", f"{some(names, 3)} may give the answer away", detail, remedy if others_are_left else None)


def _check_corrected_labels(run: Run) -> Check | None:
    """Return a warning if the table's labels were edited in the label audit, or else None."""
    if FLATTERS not in run.table.notices:
        return None
    return Check("corrected labels", "Some labels were corrected in the label audit", FLATTERS, None)


def _check_repeated_messages(run: Run) -> Check | None:
    """Return a warning, with the accuracy on the repeats, if many rows repeat an earlier text, or else None."""
    dataset = run.dataset
    repeats = np.flatnonzero(dataset.is_repeated_message)
    share = LOOKALIKE_SHARE if run.spec.data.drop_duplicates else REPEATED_SHARE
    if len(repeats) < max(FEWEST_COPIES, share * len(dataset)):
        return None
    column = next(name for name, kind in dataset.kinds.items() if kind is Kind.TEXT)
    scored = dataset.take(repeats[:: 1 + len(repeats) // SCORED_REPEATS])
    accuracy = np.average(run.model.probabilities(scored.rows).argmax(axis=1) == scored.y, weights=scored.case_weights)
    commonest = Counter(dataset.table[column].cells(scored.rows.index)).most_common(1)[0][0]
    can_drop = not run.spec.data.drop_duplicates and dataset.duplicates >= len(repeats) / 2
    return Check(
        "duplicates",
        f"{len(repeats):,} rows ({len(repeats) / len(dataset):.0%}) repeat an earlier message in {quoted(column)}",
        f"The commonest is {quoted(commonest, 60)}. The score of {percent(run.estimate.accuracy)} is for messages that "
        f"the model has not seen, each counted once. It gets {percent(float(accuracy))} of the repeats right, which "
        "it may simply remember.",
        DROP_DUPLICATES if can_drop else None,
    )


def _check_duplicates(run: Run) -> Check | None:
    """Return a warning if far more rows are duplicates than chance would give, or else None.

    The threshold is higher if each row has its own identifier, since equal rows are then likelier to be separate cases.
    """
    copies, columns = run.dataset.duplicates, profile(run.table).values()
    named = any(found.kind is Kind.IDENTIFIER and found.distinct == len(run.table) for found in columns)
    threshold = max(FEWEST_COPIES, (LOOKALIKE_SHARE if named else COPIED_SHARE) * len(run.dataset))
    if (
        run.spec.data.drop_duplicates
        or copies < threshold
        or copies < threshold + 1.5 * _chance_duplicates(run.dataset)
    ):
        return None
    return Check(
        "duplicates",
        f"{copies:,} rows ({copies / len(run.dataset):.0%}) repeat an earlier row",
        "No copy was tested on a model that had seen its twin, but each counts again. "
        "Drop them unless they are separate cases.",
        DROP_DUPLICATES,
    )


def _chance_duplicates(dataset: Dataset) -> int:
    """Return the number of duplicate rows left after shuffling each column within the classes, or 0 if any is text."""
    if Kind.TEXT in dataset.kinds.values():
        return 0
    rng, keys = np.random.default_rng(0), np.sort(dataset.y)
    for name in (*dataset.kinds, *dataset.pixels):
        codes = dataset.rows.table[name].codes[dataset.rows.index[np.argsort(dataset.y + rng.random(len(dataset)))]]
        distinct, keys = np.unique(keys * (int(codes.max()) + 1) + codes, return_inverse=True)
        if len(distinct) == len(dataset):
            break
    return len(dataset) - len(distinct)


def _check_rare_classes(result: Evaluation) -> Check | None:
    """Return a warning if a small class has too few rows or a low recall, or else None."""
    spec, classes = result.run.spec, np.array(result.classes, dtype=object)
    sizes = np.bincount(result.run.dataset.y, minlength=len(classes))
    small = (sizes <= sizes.max() / 5) & (classes != POOLED)
    tiny, missed = small & (sizes < RARE), small & (result.recall < SELDOM_FOUND * (2 if result.is_imbalanced else 1))
    if tiny.sum() > 1:
        return Check(
            "rare classes",
            f"{tiny.sum()} classes have fewer than {RARE} rows",
            f"{some(classes[tiny])} have too few rows to learn from or to score reliably.",
            Remedy("Pool them into one class", {"pool_below": int(sizes[tiny].max()) + 1}),
        )
    if tiny.any() and (rows := int(sizes[tiny][0])) < STRAY and np.sum(sizes > rows) > 1:
        title = f"{some(classes[tiny])} has only {counted(rows, 'row')}"
        detail = "That is too few to learn from or to score. If it is a slip of typing, mend it in the file."
        return Check("rare classes", title, detail, Remedy("Leave that class out", {"drop_below": rows + 1}))
    if missed.any() and not spec.data.balanced and result.log_loss < result.baseline_log_loss:
        detail = (
            f"It found {result.counts.diagonal()[missed].sum():,} of {result.support[missed].sum():,} rows tested. "
            "If a miss is worse than a false alarm, say by how much, and it will find more."
        )
        return Check("rare classes", f"The model misses most rows of {some(classes[missed], 3)}", detail, SET_COSTS)
    if tiny.any():
        title = f"{some(classes[tiny])} has only {counted(sizes[tiny][0], 'row')}"
        return Check("rare classes", title, "That is too few to learn from or to score reliably.", None)
    return None


def _check_gain(result: Evaluation) -> Check | None:
    """Return a warning if the model is not clearly better than guessing, or has worse accuracy or log loss, or None."""
    run, spec, estimate = result.run, result.run.spec, result.run.estimate
    overconfident = estimate.log_loss > result.baseline_log_loss and not spec.data.balanced
    less_accurate = estimate.accuracy < estimate.baseline
    if result.beats_baseline and not (overconfident or less_accurate):
        return None
    if less_accurate:
        title = "Less accurate than always guessing the commonest class"
    elif result.beats_baseline:
        title = "Its probabilities are worse than the classes' shares alone"
    else:
        title = "No clear gain over always guessing the commonest class"
    if spec.data.balanced:
        chance = 1 / np.count_nonzero(result.support)
        detail = (
            "Equal weights trade accuracy for the rarer classes. With each class counting equally it is right in "
            f"{percent(result.balanced_accuracy)}, where guessing gives {percent(chance)}."
        )
        return Check("no gain", title, detail, Remedy("Weigh the rows as they come", {"balanced": False}))
    if spec.updated(**AUTOMATIC.changes) != spec:
        return Check("no gain", title, "Another shape of features or another penalty may find a pattern.", AUTOMATIC)
    if estimate.log_loss < 0.97 * result.baseline_log_loss and estimate.baseline > 0.7:
        detail = "Its probabilities do tell the classes apart, but seldom enough to outweigh the commonest class."
        return Check("no gain", title, detail, SET_COSTS)
    if len(run.tested) < 100:
        cause = f"{counted(len(run.tested), 'tested row')} are too few to show one"
    else:
        cause = f"These columns say little about {quoted(spec.target)}"
    return Check("no gain", title, f"{cause}. It takes more rows, other columns or another target.", None)
