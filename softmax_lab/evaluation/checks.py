"""What may be wrong with a run, each with the change to the spec that remedies it."""

from collections.abc import Iterator

import numpy as np

from softmax_core import metrics
from softmax_lab.evaluation.diagnostics import AUTOMATIC, Check, Remedy, examine
from softmax_lab.evaluation.leaks import find_leaks
from softmax_lab.evaluation.results import Evaluation
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.schema import Kind, profile
from softmax_lab.training.dataset import POOLED, Dataset
from softmax_lab.training.history import measure
from softmax_lab.training.run import Run
from softmax_lab.training.specs import AutoFit, TrainingSpec
from softmax_lab.wording import counted, quoted, some

RARE, STRAY = 20, 5  # rows
BALANCE = Remedy("Weigh classes equally", {"balanced": True})


def check(result: Evaluation, progress: Progress = unwatched, invented: bool = False) -> list[Check]:
    """The gravest first. Points that were `invented`, by a generator or a brush, can't hold leaks or copies."""
    run = result.run
    of_table = [] if invented else [*_leaks(run, part(progress, 0, 0.5)), *_duplicates(run)]
    progress(0.5, "Checking the fit")
    of_fit = examine(run, measure(run.holdout), part(progress, 0.5, 1)) or _no_gain(result)
    found = [*of_table, *filter(None, [of_fit, _rare_classes(result)])]
    return sorted(found, key=lambda one: (one.kind != "leak", one is not of_fit))


def in_force(spec: TrainingSpec) -> list[Remedy]:
    """What the spec does to the table's rows, columns and classes, each with the changes that undo it."""
    batches = [(name,) for name in spec.data.ignore] if len(spec.data.ignore) <= 4 else [spec.data.ignore]
    undo = [
        Remedy(f"{some(batch, 2)} left out", {"ignore": tuple(name for name in spec.data.ignore if name not in batch)})
        for batch in batches
    ]
    undo += [Remedy("Duplicates dropped", {"drop_duplicates": False})] * spec.data.drop_duplicates
    undo += [Remedy(f"Classes under {spec.data.drop_below} rows left out", {"drop_below": 0})] * (
        spec.data.drop_below > 0
    )
    undo += [Remedy(f"Classes under {spec.data.pool_below} rows pooled", {"pool_below": 0})] * (
        spec.data.pool_below > 0
    )
    return undo + [Remedy("Classes weighed equally", {"balanced": False})] * spec.data.balanced


def _leaks(run: Run, progress: Progress) -> Iterator[Check]:
    target, leaks = quoted(run.spec.target), find_leaks(run.dataset, progress)
    evidence = {
        "values": f"Its value alone tells {target} in all or nearly all rows.",
        "ranges": f"Sorting by it alone sorts the rows by {target}.",
        "blanks": f"Whether it is blank depends on {target} alone.",
        "zeros": f"Whether it is zero depends on {target} alone.",
        "words": f"Whether it holds a certain word depends on {target} alone.",
        "grouping": f"Its value follows from {target}, as if it had been worked out from it.",
    }
    advice = "If it is not known before the answer is, new rows will score worse than these."
    for batch in [leaks] if len(leaks) > 3 else [[leak] for leak in leaks]:
        names = [leak.column for leak in batch]
        detail = f"{evidence[batch[0].through]} {advice}"
        if names[1:]:
            detail = (
                f"Each of them tells {target}, or a part of it. Keep only those that are known before the answer is."
            )
        remedy = Remedy(f"Leave out {some(names, 1)}", {"ignore": (*run.spec.data.ignore, *names)})
        yield Check("leak", f"{some(names, 3)} may give the answer away", detail, remedy)


def _duplicates(run: Run) -> Iterator[Check]:
    """Rows with identifiers of their own are more likely to be lookalikes than copies, so it takes more of them."""
    copies, columns = run.dataset.duplicates, profile(run.table).values()
    named = any(found.kind is Kind.IDENTIFIER and found.distinct == len(run.table) for found in columns)
    least = max(5, (0.2 if named else 0.01) * len(run.dataset))
    if not run.spec.data.drop_duplicates and copies >= least and copies >= least + 1.5 * _lookalikes(run.dataset):
        yield Check(
            "duplicates",
            f"{copies:,} rows ({copies / len(run.dataset):.0%}) repeat an earlier row",
            "No copy was tested on a model that had seen its twin, but each counts again in the fit and the score. "
            "Drop them unless they are separate cases.",
            Remedy("Drop the duplicates", {"drop_duplicates": True}),
        )


def _lookalikes(dataset: Dataset) -> int:
    """How many rows repeat by chance: as many as still do when each column is shuffled within the classes."""
    if Kind.TEXT in dataset.kinds.values():
        return 0
    rng, keys = np.random.default_rng(0), np.sort(dataset.y)
    for name in (*dataset.kinds, *dataset.pixels):
        codes = dataset.rows.table[name].codes[dataset.rows.index[np.argsort(dataset.y + rng.random(len(dataset)))]]
        distinct, keys = np.unique(keys * (int(codes.max()) + 1) + codes, return_inverse=True)
        if len(distinct) == len(dataset):
            break
    return len(dataset) - len(distinct)


def _rare_classes(result: Evaluation) -> Check | None:
    spec, classes = result.run.spec, np.array(result.classes, dtype=object)
    sizes = np.bincount(result.run.dataset.y, minlength=len(classes))
    small = (sizes <= sizes.max() / 5) & (classes != POOLED)
    tiny, missed = small & (sizes < RARE), small & (result.recall < 0.25)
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
    if spec.data.balanced or not (tiny | missed).any():
        return None
    price = "Equal weights make the model predict rare classes more often, at the price of false alarms."
    if missed.any():
        found = f"It found {result.counts.diagonal()[missed].sum():,} of {result.support[missed].sum():,} rows tested."
        return Check("rare classes", f"The model seldom finds {some(classes[missed], 3)}", f"{found} {price}", BALANCE)
    title = f"{some(classes[tiny])} has only {counted(sizes[tiny][0], 'row')}"
    return Check("rare classes", title, f"That is too few to learn from or to score reliably. {price}", BALANCE)


def _no_gain(result: Evaluation) -> Check | None:
    run, spec = result.run, result.run.spec
    tested = result.support > 0
    recall, rows = result.recall[tested], result.support[tested]
    margin = np.linalg.norm(recall - metrics.wilson(recall, rows)[0]) / len(rows)
    finds_all = result.balanced_accuracy - margin > 1 / len(rows)  # better than chance with classes counted equally
    if result.beats_baseline or (finds_all and (spec.data.balanced or run.estimate.accuracy > run.estimate.baseline)):
        return None
    title = "No clear gain over always guessing the commonest class"
    if not (isinstance(spec.fit, AutoFit) and spec.fit.choose_l2 and spec.fit.shape == "auto"):
        return Check("no gain", title, "Another shape of features or another penalty may find a pattern.", AUTOMATIC)
    informative = run.estimate.log_loss < 0.97 * result.baseline_log_loss
    if informative and not spec.data.balanced and run.estimate.baseline > max(0.7, 1.5 / len(rows)):
        detail = "Its probabilities do tell the classes apart, but seldom enough to outweigh the commonest class."
        return Check("no gain", title, detail, BALANCE)
    cause = f"{counted(len(run.tested), 'tested row')} are too few to show one" if len(run.tested) < 100 else ""
    cause = cause or f"These columns say little about {quoted(spec.target)}"
    return Check("no gain", title, f"{cause}. It takes more rows, other columns or another target.", None)
