"""From a table and a spec to a model with a held-out score."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from msgspec import json, structs
from numpy.typing import NDArray

from softmax_core import Fit, Objective, Stop, metrics
from softmax_lab.features.embedder import open_embedder
from softmax_lab.features.embeddings import embed_column
from softmax_lab.models.model import HoldoutMetrics, Model, Provenance
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.tables import Table
from softmax_lab.training.choice import Choice
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.fitting import fit_choice, fit_manually, manual_features
from softmax_lab.training.search import choose
from softmax_lab.training.separate_test import labelled_test_rows
from softmax_lab.training.specs import AutoFit, DataSpec, ManualFit, SplitSpec, TrainingSpec
from softmax_lab.training.splits import fold_positions, train_test_split
from softmax_lab.training.validation import TOLERANCE
from softmax_lab.version import __version__
from softmax_lab.wording import counted

Probabilities = NDArray[np.float64]  # (rows, classes)

EMBEDDING_SHARE = 0.6  # of the progress bar
SMALL = 1000  # with fewer rows, one held-out quarter is too noisy a score, so cross-validation is used


@dataclass(frozen=True, eq=False)
class HoldoutFit:
    """A fit on the training rows alone, with its history: what the learning curves and the replay show."""

    spec: TrainingSpec
    model: Model
    fit: Fit
    train: Dataset
    test: Dataset

    def objective(self, dataset: Dataset) -> Objective:
        """Return this fit's objective on its `train` or `test` rows, or a part of them. The rows are encoded anew."""
        X = self.model.encoder.encode(dataset.rows.fresh())
        return Objective(X, dataset.y, self.model.l2, dataset.weights, len(dataset.classes))


@dataclass(frozen=True, eq=False)
class Run:
    """A trained model, how it was chosen, and its predictions for rows that had no part in that."""

    dataset: Dataset  # all the labelled rows
    model: Model  # automatic training refits it on all of them; otherwise it is the holdout fit's
    stop: Stop  # how the model's own fit ended
    choice: Choice
    holdout: HoldoutFit
    tested: Dataset  # the rows behind the score; in a small table, every row in turn
    probabilities: Probabilities  # of the tested rows
    estimate: HoldoutMetrics
    seconds: float  # all of it
    cross_validated: Probabilities | None = field(default=None, repr=False)  # of `dataset`, if it was cross-validated

    @property
    def table(self) -> Table:
        """The table that was trained on."""
        return self.dataset.table

    @property
    def spec(self) -> TrainingSpec:
        """The choices that the run was made with."""
        return self.holdout.spec

    @property
    def refitted(self) -> bool:
        """Whether the model was fitted again on all the rows after it was tested."""
        return self.model.theta is not self.holdout.model.theta

    @cached_property
    def predict_seconds(self) -> float:
        """How long the holdout fit takes to predict its test rows."""
        began = time.perf_counter()
        self.holdout.model.probabilities(self.holdout.test.rows)
        return time.perf_counter() - began

    @property
    def commonest(self) -> int:
        """The class that the baseline always guesses: the commonest among the rows that were learned from."""
        return _commonest(self.holdout.train if self.cross_validated is None else self.dataset)

    def refit(self, dataset: Dataset, progress: Progress = unwatched) -> Model:
        """Return a model of other rows with this run's features and penalty, fitted as finely as validation needs."""
        if manual := self.spec.manual:
            return fit_manually(dataset, manual, self.spec.split.seed, progress)[0]
        return fit_choice(dataset, self.choice, progress, tolerance=TOLERANCE)[0]


def train(table: Table, spec: TrainingSpec, progress: Progress = unwatched) -> Run:
    """Fit the model that the spec describes, and score it on rows that it has not seen."""
    began = time.perf_counter()
    dataset, progress = _prepare(table, spec, progress)
    training, test = train_test_split(dataset, spec.split)
    cross_validated = None
    if isinstance(spec.fit, ManualFit):
        choice = Choice(manual_features(spec.fit), spec.fit.l2)
        model, result = fit_manually(training, spec.fit, spec.split.seed, progress)
        holdout = HoldoutFit(spec, model, result, training, test)
    else:
        nested = spec.split.is_random and len(dataset.without_repeated_messages()) < SMALL
        searched = 0.9 if nested else 0.7
        if nested:
            choice = choose(dataset, spec.fit, spec.split, part(progress, 0, 0.3))
            cross_validated = _nested_cross_validation(dataset, spec.fit, spec.split, part(progress, 0.3, searched))
        else:
            choice = choose(training, spec.fit, spec.split, part(progress, 0, searched))
        refitting = (1 + searched) / 2
        holdout_fit = fit_choice(training, choice, part(progress, searched, refitting), history=True)
        holdout = HoldoutFit(spec, *holdout_fit, training, test)
        model, result = fit_choice(dataset, choice, part(progress, refitting, 1), near=holdout.model)

    tested, probabilities, method = _held_out_predictions(dataset, holdout, cross_validated)
    estimate = _metrics(holdout.train if cross_validated is None else dataset, tested, probabilities, method)
    model, seconds = _finished(model, dataset, spec, estimate), time.perf_counter() - began
    return Run(dataset, model, result.stop, choice, holdout, tested, probabilities, estimate, seconds, cross_validated)


def train_without_score(table: Table, data: DataSpec, fit: AutoFit, split: SplitSpec) -> Model:
    """Choose and fit the automatic model on all the rows, for a caller who tests it in their own way."""
    spec = TrainingSpec(data, split, fit)
    dataset, _ = _prepare(table, spec, unwatched)
    return _finished(fit_choice(dataset, choose(dataset, fit, split, unwatched))[0], dataset, spec, None)


def train_and_test(
    table: Table,
    data: DataSpec,
    fit: AutoFit,
    split: SplitSpec,
    test_table: Callable[[Model], Table],
    progress: Progress = unwatched,
) -> Run:
    """Choose and fit the automatic model on all of a table's rows, and score it on another table.

    `test_table` gives that table, with its columns under the names that the fitted model knows them by.
    """
    began, spec = time.perf_counter(), TrainingSpec(data, split, fit)
    dataset, progress = _prepare(table, spec, progress)
    choice = choose(dataset, fit, split, part(progress, 0, 0.8))
    model, result = fit_choice(dataset, choice, part(progress, 0.8, 1), history=True)
    tested = labelled_test_rows(test_table(model), dataset, model)
    probabilities = model.probabilities(tested.rows)
    method = f"{counted(tested.size, 'row')} of {tested.table.name or 'a separate test table'}"
    estimate = _metrics(dataset, tested, probabilities, method)
    holdout = HoldoutFit(spec, model, result, dataset, tested)
    model, seconds = _finished(model, dataset, spec, estimate), time.perf_counter() - began
    return Run(dataset, model, result.stop, choice, holdout, tested, probabilities, estimate, seconds)


def _prepare(table: Table, spec: TrainingSpec, progress: Progress) -> tuple[Dataset, Progress]:
    """The rows to train on, with any text embedded, and the progress callback for the rest of the work."""
    progress(0, "Reading the columns")
    dataset, fit = Dataset.of(table, spec.data).cases(), spec.fit
    if isinstance(fit, ManualFit):
        return dataset, progress
    if dataset.pixels and fit.max_columns and fit.max_columns < len(dataset.pixels) + len(dataset.kinds):
        dataset = dataset.with_pixels_as_numbers()  # so that the lasso can choose them one by one
    if not (fit.embeddings and (texts := dataset.text_columns)):
        return dataset, progress
    embedder, share = open_embedder(fit.sentence_encoder), EMBEDDING_SHARE / len(texts)
    for number, name in enumerate(texts):
        embed_column(dataset.rows, name, embedder, part(progress, number * share, (number + 1) * share))
    return dataset, part(progress, EMBEDDING_SHARE, 1)


def _nested_cross_validation(dataset: Dataset, fit: AutoFit, split: SplitSpec, progress: Progress) -> Probabilities:
    """Predict each fold with a model that was both chosen and fitted on the others."""

    def choose_and_fit(training: Dataset, progress: Progress) -> Model:
        choice = choose(training, fit, split, progress, is_final=False)
        return fit_choice(training, choice, part(progress, 1, 1), tolerance=TOLERANCE)[0]

    return cross_validate(dataset, choose_and_fit, split.seed, progress)


def cross_validate(
    dataset: Dataset, learn: Callable[[Dataset, Progress], Model], seed: int, progress: Progress
) -> Probabilities:
    """Return each row's probabilities from the model that `learn` makes of the folds that the row is not in."""
    probabilities = np.empty((len(dataset), len(dataset.classes)))
    folds = fold_positions(dataset, seed)
    for number, (training, test) in enumerate(folds):
        model = learn(dataset.take(training), part(progress, number / len(folds), (number + 1) / len(folds)))
        probabilities[test] = model.probabilities(dataset.rows.take(test))
    return probabilities


def _held_out_predictions(
    dataset: Dataset, holdout: HoldoutFit, cross_validated: Probabilities | None
) -> tuple[Dataset, Probabilities, str]:
    """The rows that the score counts, their probabilities, and a phrase that says how they were held out."""
    if cross_validated is None:
        tested = holdout.test.without_repeated_messages()
        probabilities = holdout.model.probabilities(tested.rows)
        method = f"a test set of {tested.size:,} rows"
    else:
        tested, probabilities = dataset.without_repeated_messages(), cross_validated[~dataset.is_repeated_message]
        method = f"{'all ' if tested is dataset else ''}{tested.size:,} rows by cross-validation"
    latest, group = holdout.spec.split.latest, dataset.spec.group
    qualifiers = {
        f"the latest by “{latest}”": latest,
        f"with each “{group}” kept together": group,
        "with each repeated message counted once": dataset.is_repeated_message.any(),
    }
    return tested, probabilities, ", ".join([method, *(words for words, holds in qualifiers.items() if holds)])


def _metrics(learned: Dataset, tested: Dataset, probabilities: Probabilities, method: str) -> HoldoutMetrics:
    """Return the held-out metrics. The baseline guesses the commonest class of `learned`."""
    weights = tested.case_weights
    return HoldoutMetrics(
        method=f"{method}, weighted by “{tested.spec.weights}”" if tested.spec.weights else method,
        rows=tested.size,
        accuracy=float(np.average(probabilities.argmax(axis=1) == tested.y, weights=weights)),
        baseline=float(np.average(tested.y == _commonest(learned), weights=weights)),
        log_loss=metrics.log_loss(tested.y, probabilities, weights),
    )


def _finished(model: Model, dataset: Dataset, spec: TrainingSpec, estimate: HoldoutMetrics | None) -> Model:
    """The model with its score and provenance. The dataset's parsed columns, which can be large, are freed."""
    dataset.rows.parsed.clear()
    options = vars(spec.data) | vars(spec.split) | {"optimiser": spec.fit.optimiser} | vars(spec.fit)
    options.pop("sentence_encoder", None)  # it may be a private path, and the encoder records its own name and digest
    provenance = Provenance(json.decode(json.encode(options)), dataset.table.digest, __version__)
    return structs.replace(model, estimate=estimate, provenance=provenance)


def _commonest(dataset: Dataset) -> int:
    """Return the index of the class with the most weight, counting each message once."""
    return int(dataset.without_repeated_messages().class_totals.argmax())
