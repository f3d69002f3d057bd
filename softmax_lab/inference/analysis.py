"""From a dataset to its statistics: fit the model, test its terms, average its effects and say what to beware of."""

from collections.abc import Iterator
from contextlib import suppress

from softmax_lab.inference.columns import default_columns, suggested_design
from softmax_lab.inference.design import Design, build_design, find_level
from softmax_lab.inference.diagnosis import Separation, collinearity_notices, describe_separation
from softmax_lab.inference.estimates import NOT_PROFILED, Coefficient, JointTest
from softmax_lab.inference.firth import HigherPoint
from softmax_lab.inference.firth_model import FirthModel
from softmax_lab.inference.joint_tests import NOT_TESTED, TOO_FEW_CLUSTERS, joint_tests
from softmax_lab.inference.margins import Margins
from softmax_lab.inference.models import FittedModel, MleModel, stage
from softmax_lab.inference.odds_ratios import odds_ratios
from softmax_lab.inference.results import Statistics
from softmax_lab.inference.separation import NotConverged
from softmax_lab.inference.spec import InferenceSpec
from softmax_lab.inference.terms import Term
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.training.dataset import Dataset
from softmax_lab.wording import counted, listed, quoted, some

FEW_ROWS = 5  # rows per term in the smallest class; with fewer, asymptotic intervals are unreliable
WIDE_TABLE = 30  # columns; a small subset of a wider table was probably selected using the labels
MAIN_EFFECTS = InferenceSpec()
FIRTH_HINT = "For finite estimates of every coefficient, use Firth's method: --firth"


def analyse(dataset: Dataset, spec: InferenceSpec = MAIN_EFFECTS, progress: Progress = unwatched) -> Statistics:
    """Return the coefficients, tests and marginal effects of an unpenalised fit to the dataset's complete rows.

    Raises InputError if the spec can't be fitted. `progress` may raise to stop the work.
    """
    progress(0.0, "Gathering complete rows")
    design = build_design(dataset, spec)
    given = None if spec.reference is None else find_level(spec.reference, design.classes, "class", design.target)
    fitted = 0.7 if spec.firth else 0.3  # the share of the work that the fit and its intervals take
    model, coefficients = fit_design(design, spec.firth, given, part(progress, 0.05, fitted))
    reference = design.classes.index(coefficients[0].reference)
    margins = Margins.of(model)
    model_test, *tests = joint_tests(model, margins.derived, part(progress, fitted, 0.85))
    effects = tuple(margins.average_effects(model, part(progress, 0.85, 0.95)))
    separation = _find_separation(model, part(progress, 0.95, 1.0))

    notices = [
        *_separation_notices(model, separation),
        *_selection_notices(dataset, spec, design),
        *collinearity_notices(model),
        *design.notices,
        *_caveats(model, margins, coefficients, tests),
    ]
    return Statistics(
        spec=spec,
        design=design,
        reference=design.classes[reference],
        other_reference=_other_reference(model, reference),
        coefficients=coefficients,
        odds_ratios=tuple(odds_ratios(model, coefficients)),
        log_likelihood=None if design.study.weight_column else model.log_likelihood,
        test_method=model.test_method,
        model_test=model_test,
        tests=tuple(tests),
        effects=effects,
        margins=margins,
        separation=separation,
        suggested_design=suggested_design(dataset, spec),
        notices=tuple(notices),
    )


def fit_design(
    design: Design, firth: bool, reference: int | None, progress: Progress
) -> tuple[FittedModel, tuple[Coefficient, ...]]:
    """Return the fitted model, and its coefficients against the class index `reference` (None for the default).

    If profiling finds a higher point of Firth's penalised likelihood, the model is refitted from there.
    """
    on_step = stage(progress, 0.0, "Fitting")
    model = FirthModel.fit(design, on_step) if firth else MleModel.fit(design, on_step)
    if reference is None:
        reference = model.contrasts.usual_reference(design.class_sizes)
    while True:
        try:
            return model, model.coefficients(reference, progress)
        except HigherPoint as higher:
            model = FirthModel.fit(design, on_step, higher.point)


def crude_odds_ratios(result: Statistics, progress: Progress = unwatched) -> dict[tuple[str, Term], Coefficient]:
    """Return each column's log odds ratios in a model of that column alone, by class and term.

    The rows, the reference class, the baselines, the study design and the method are those of `result`.
    """
    design, crude = result.design, dict[tuple[str, Term], Coefficient]()
    reference, count = design.classes.index(result.reference), len(design.columns)
    for done, column in enumerate(design.columns):
        with suppress(NotConverged):
            share = part(progress, done / count, (done + 1) / count)
            model, coefficients = fit_design(design.only(column), result.spec.firth, reference, share)
            crude |= {(c.outcome, c.term): c for c in odds_ratios(model, coefficients)}
    return crude


def _find_separation(model: FittedModel, progress: Progress) -> Separation | None:
    """The separation in the model's rows, or None. For Firth's estimates that takes a maximum likelihood fit."""
    on_step = stage(progress, 0.0, "Checking for separation")
    with suppress(NotConverged):
        return describe_separation(
            model if isinstance(model, MleModel) else MleModel.fit(model.design, on_step), on_step
        )
    return None


def _other_reference(model: FittedModel, reference: int) -> str | None:
    """Return a class against which some odds ratios are estimable, if none is against `reference`. Otherwise None."""
    if model.contrasts.has_slopes(reference):
        return None
    usual = model.contrasts.usual_reference(model.design.class_sizes)
    return model.design.classes[usual] if model.contrasts.has_slopes(usual) else None


def _separation_notices(model: FittedModel, separation: Separation | None) -> Iterator[str]:
    """Notices on separation or near separation, worded for the method in use."""
    if isinstance(model, MleModel):
        yield from separation.notices if separation else ()
        if separation and model.design.study.is_independent:
            yield FIRTH_HINT
        if model.mle.nearly_separated:
            yield (
                "Near separation: the likelihood is flat to within rounding error in some coefficients of "
                f"{some(model.separating, 8)}, so those are withheld."
            )
    elif separation:
        yield (
            f"{separation.kind.capitalize()} separation by {some(separation.causes, 8)} leaves some coefficients with "
            "no maximum likelihood estimate. Firth's are finite, but the penalty sets their size: go by the intervals."
        )


def _selection_notices(dataset: Dataset, spec: InferenceSpec, design: Design) -> Iterator[str]:
    """A warning that p-values are too small, if the labels chose the columns or may have."""
    harm = "their p-values are too small, their intervals too narrow and their effects overstated"
    if spec.chosen_by_labels:
        yield f"These columns were chosen by looking at the labels, so {harm}. Confirm them on other rows."
    elif spec.columns and (suitable := len(default_columns(dataset, spec))) > max(WIDE_TABLE, 2 * len(design.columns)):
        yield (
            f"The model has {len(design.columns):,} of {suitable:,} columns. If they were chosen by looking at the "
            f"labels, as `train --max-columns` chooses them, {harm}."
        )


def _caveats(
    model: FittedModel, margins: Margins, coefficients: tuple[Coefficient, ...], tests: list[JointTest]
) -> Iterator[str]:
    """Notices on derived columns, small classes, and figures that there was no time or no data for."""
    design, terms = model.design, len(model.contrasts.coordinates.terms)
    if derived := [f"{quoted(c.variable.name)} from {some(v.name for v in c.parents)}" for c in margins.derived]:
        yield (
            f"Some columns can be worked out from others: {listed(derived)}. They move with those in the marginal "
            "effects and the adjusted probabilities, and their odds ratios can't be read one at a time."
        )
    sizes = design.class_sizes
    if sizes.min() < FEW_ROWS * terms and isinstance(model, MleModel) and not model.mle.separated.any():
        yield (
            f"Class {quoted(design.classes[sizes.argmin()])} has only {counted(int(sizes.min()), 'row')} for "
            f"{counted(terms, 'term')}, so its estimates may be inflated and its intervals are rough."
        )
    if isinstance(model, FirthModel) and model.has_lower_maximum:
        yield (
            "Firth's penalised likelihood has more than one local maximum here. These estimates are at the highest "
            "one found, and other software may stop at another."
        )
    if rest := sum(coefficient.note == NOT_PROFILED for coefficient in coefficients):
        yield f"{rest:,} of the {len(coefficients):,} coefficients were not profiled, and have Wald intervals."
    if untested := [test.name or "" for test in tests if test.note == NOT_TESTED]:
        yield f"Not tested, as the fits without them are too slow or too unstable: {some(untested)}."
    if untested := [test.name or "" for test in tests if test.note == TOO_FEW_CLUSTERS]:
        yield f"Not tested, as there are too few clusters for so many coefficients: {some(untested)}."
