"""Coefficients with standard errors, from an unpenalised, unweighted fit of their own on complete rows."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from softmax_core.inference import OnStep
from softmax_lab.models.stats import diagnosis
from softmax_lab.models.stats.design import Term, TooLarge, build, default_columns, find_level, usable_columns
from softmax_lab.models.stats.estimates import Estimates
from softmax_lab.models.stats.results import TEXT_HEADINGS, WITHHELD, Coefficient, Separation, Statistics
from softmax_lab.models.stats.sentences import basis, fit_figures, headline, ratio_texts, sentence
from softmax_lab.tables import Kind, Table
from softmax_lab.tables.wording import counted, quoted, some

__all__ = [
    "TEXT_HEADINGS", "WITHHELD", "Coefficient", "Separation", "Statistics", "Term", "TooLarge", "analyse", "basis",
    "default_columns", "fit_figures", "headline", "ratio_texts", "sentence", "usable_columns",
]  # fmt: skip

FEW_ROWS = 5  # in a class, for each term: with fewer, large-sample theory is a poor guide


def analyse(
    table: Table,
    target: str,
    columns: Sequence[str] | None = None,
    *,
    ignore: Sequence[str] = (),
    kinds: Mapping[str, Kind] | None = None,
    reference: str | None = None,
    baselines: Mapping[str, str] | None = None,
    progress: Callable[[float, str], object] | None = None,
) -> Statistics:
    """Without `columns`, all suitable ones are used but those in `ignore`. The reference class and the baselines are
    the commonest unless given. `progress` may raise to cancel.
    """

    def stage(share: float, message: str) -> OnStep:
        if progress is None:
            return None
        progress(share, message)
        return lambda _: progress(share, message)

    stage(0.0, "Gathering complete rows")
    design = build(table, target, columns, kinds, baselines, ignore)
    chosen = None if reference is None else find_level(reference, design.classes, "class", design.target)
    estimates = Estimates.of(design, stage(0.1, "Fitting without a penalty"))
    against = estimates.usual_reference() if chosen is None else chosen
    tests = tuple(estimates.tests(lambda share, name: stage(0.4 + share / 2, f"Testing {quoted(name)}")))
    effects = tuple(estimates.effects(stage(0.9, "Averaging marginal effects")))

    frame, found = estimates.frame, diagnosis.separation(estimates, against, stage(0.95, "Checking for separation"))
    notices = list(found.notices) if found else []
    if estimates.limit.near:
        notices.append(
            "Near separation: the likelihood is flat to within rounding error in some coefficients of "
            f"{some(estimates.separating, 8)}, so those are withheld."
        )
    notices += [*diagnosis.collinearity_notices(frame.set_aside), *design.notices]
    sizes = np.bincount(design.y)
    if sizes.min() < FEW_ROWS * len(frame.terms) and not found:
        notices.append(
            f"Class {quoted(design.classes[sizes.argmin()])} has only {counted(int(sizes.min()), 'row')} for "
            f"{counted(len(frame.terms), 'term')}, so its estimates may be inflated and its intervals are rough."
        )
    if untested := [test.column or "" for test in tests if test.df and test.statistic is None]:
        notices.append(f"Not tested, as the fits without them are too slow or too unstable: {some(untested)}.")
    return Statistics(
        target=design.target,
        counts=dict(zip(design.classes, sizes.tolist(), strict=True)),
        left_out=design.left_out,
        reference=design.classes[against],
        columns=design.columns,
        baselines={term.column: term.baseline for term in design.terms if term.column and term.baseline},
        coefficients=tuple(estimates.coefficients(against)),
        log_likelihood=estimates.limit.optimum.log_likelihood + 0.0,
        parameters=(len(design.classes) - 1) * (len(frame.terms) + 1),
        tests=tests,
        effects=effects,
        separation=found,
        set_aside=tuple(term.name for term in frame.set_aside),
        notices=tuple(notices),
    )
