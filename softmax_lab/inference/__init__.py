"""Coefficients with standard errors, from an unpenalised, unweighted fit of their own on complete rows."""

from collections.abc import Callable, Mapping, Sequence

from softmax_core.inference import OnStep
from softmax_lab.inference import diagnosis, separation
from softmax_lab.inference.cases import cases
from softmax_lab.inference.design import (
    Design,
    Term,
    TooLarge,
    build,
    default_columns,
    find_level,
    too_large,
    usable_columns,
)
from softmax_lab.inference.estimates import Estimates
from softmax_lab.inference.results import Coefficient, Separation, Statistics
from softmax_lab.inference.rounding import TEXT_HEADINGS, WITHHELD
from softmax_lab.inference.sentences import basis, fit_figures, headline, ratio_texts, sentence
from softmax_lab.schema import Kind
from softmax_lab.tables import Table
from softmax_lab.wording import counted, quoted, some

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
    try:
        estimates = Estimates.of(design, stage(0.1, "Fitting without a penalty"))
    except separation.Crowded:
        raise _refusal(table, design) from None
    tests = tuple(estimates.tests(lambda share, name: stage(0.4 + share / 2, f"Testing {quoted(name)}")))
    effects = tuple(estimates.effects(stage(0.9, "Averaging marginal effects")))

    frame, found = estimates.frame, diagnosis.separation(estimates, stage(0.95, "Checking for separation"))
    notices = list(found.notices) if found else []
    if estimates.limit.near:
        notices.append(
            "Near separation: the likelihood is flat to within rounding error in some coefficients of "
            f"{some(estimates.separating, 8)}, so those are withheld."
        )
    notices += [*diagnosis.collinearity_notices(frame.set_aside), *design.notices]
    if inflated := diagnosis.nearly_collinear(frame):
        notices.append(
            f"Nearly collinear: the other terms explain over 99% of the variance of {some(inflated, 8)}. "
            "Such a column can matter and still have a wide interval and a large p."
        )
    sizes = estimates.contrasts.sizes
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
        reference=design.classes[estimates.contrasts.usual_reference if chosen is None else chosen],
        columns=design.columns,
        terms=design.terms,
        contrasts=estimates.contrasts,
        notes=estimates.notes,
        log_likelihood=estimates.limit.optimum.log_likelihood + 0.0,
        tests=tests,
        effects=effects,
        separation=found,
        notices=tuple(notices),
    )


def _refusal(table: Table, design: Design) -> TooLarge:
    """For a separated model that is too large to search. It offers only columns that don't separate by themselves."""
    found, classes = {v.name: next(cases(v, design), "") for v in design.variables}, len(design.classes)
    room = separation.MOST_SIDE // classes - 1
    parts = [
        "These columns separate the classes, or nearly, and are too many to work out which estimates exist.",
        next(filter(None, found.values()), ""),
        f"With {classes} classes there is room for {counted(room, 'term')}.",
    ]
    widths = {v.name: v.width for v in design.variables if not found[v.name]}
    return too_large(" ".join(filter(None, parts)), table, widths, room)
