"""From a table and a spec to a model with an honest score."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from softmax_core import Fit, Objective, Stop, metrics
from softmax_lab.features.rows import Rows
from softmax_lab.models.model import HoldoutMetrics, Model
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.tables import Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.fitting import fit_manually, fit_model, manual_features
from softmax_lab.training.search import TOLERANCE, Choice, choose
from softmax_lab.training.specs import AutoFit, ManualFit, TrainingSpec
from softmax_lab.training.splits import fold_positions, train_test_split

Probabilities = NDArray[np.float64]  # (rows, classes)

SMALL = 1000  # with fewer rows, one held-out quarter is too noisy a score, so each row takes a turn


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
        X = self.model.encoder.encode(Rows.of(dataset.table, dataset.rows.index))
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
    cross_validated: Probabilities | None = field(default=None, repr=False)  # of `dataset`, if every row took a turn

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
        return fit_model(dataset, self.choice.features, self.choice.l2, progress, tolerance=TOLERANCE)[0]


def train(table: Table, spec: TrainingSpec, progress: Progress = unwatched) -> Run:
    """Fit the model that the spec describes, and score it on rows that it has not seen."""
    began = time.perf_counter()
    progress(0, "Reading the columns")
    dataset = Dataset.of(table, spec.data).cases()
    training, test = train_test_split(dataset, spec.split)
    cross_validated = None
    if isinstance(spec.fit, ManualFit):
        choice = Choice(manual_features(spec.fit), spec.fit.l2)
        model, result = fit_manually(training, spec.fit, spec.split.seed, progress)
        holdout = HoldoutFit(spec, model, result, training, test)
    else:
        if len(dataset.without_repeated_messages()) < SMALL and spec.split.is_random:
            choice = choose(dataset, spec.fit, spec.split, part(progress, 0, 0.2))
            cross_validated = _nested_cross_validation(dataset, spec.fit, spec, part(progress, 0.2, 0.9))
            searched = 0.9
        else:
            searched = 0.7
            choice = choose(training, spec.fit, spec.split, part(progress, 0, searched))
        refitting = (1 + searched) / 2
        model, result = fit_model(
            training, choice.features, choice.l2, part(progress, searched, refitting), history=True
        )
        holdout = HoldoutFit(spec, model, result, training, test)
        model, result = fit_model(dataset, choice.features, choice.l2, part(progress, refitting, 1))

    tested, probabilities, estimate = _score(dataset, holdout, cross_validated)
    dataset.rows.parsed.clear()  # it can be many times the size of the table
    model, seconds = structs.replace(model, estimate=estimate), time.perf_counter() - began
    return Run(dataset, model, result.stop, choice, holdout, tested, probabilities, estimate, seconds, cross_validated)


def out_of_fold_probabilities(run: Run, progress: Progress = unwatched) -> Probabilities:
    """Return each row of `run.dataset`'s probabilities from a model that was fitted without it or its group.

    A small table's are those behind its score. Otherwise five more models are fitted, with the run's features and
    penalty, which takes about as long as five final fits.
    """
    if run.cross_validated is not None:
        return run.cross_validated

    probabilities = cross_validate(run.dataset, run.refit, run.spec.split.seed, progress)
    run.dataset.rows.parsed.clear()
    return probabilities


def _nested_cross_validation(
    dataset: Dataset, search: AutoFit, spec: TrainingSpec, progress: Progress
) -> Probabilities:
    """Predict each fold with a model that was both chosen and fitted on the others."""

    def choose_and_fit(training: Dataset, progress: Progress) -> Model:
        choice = choose(training, search, spec.split, progress)
        return fit_model(training, choice.features, choice.l2, part(progress, 1, 1))[0]

    return cross_validate(dataset, choose_and_fit, spec.split.seed, progress)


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


def _score(
    dataset: Dataset, holdout: HoldoutFit, cross_validated: Probabilities | None
) -> tuple[Dataset, Probabilities, HoldoutMetrics]:
    """The rows that the score counts, their probabilities, and the score."""
    if cross_validated is None:
        learned, tested = holdout.train, holdout.test.without_repeated_messages()
        probabilities = holdout.model.probabilities(tested.rows)
        method = f"a test set of {tested.size:,} rows"
    else:
        learned, tested = dataset, dataset.without_repeated_messages()
        probabilities = cross_validated[~dataset.is_repeated_message]
        method = f"{'all ' if tested is dataset else ''}{tested.size:,} rows by cross-validation"
    data, split, weights = holdout.spec.data, holdout.spec.split, tested.case_weights
    qualifiers = {
        f"the latest by “{split.latest}”": split.latest,
        f"with each “{data.group}” kept together": data.group,
        "with each repeated message counted once": dataset.is_repeated_message.any(),
        f"weighted by “{data.weights}”": data.weights,
    }
    estimate = HoldoutMetrics(
        method=", ".join([method, *(words for words, holds in qualifiers.items() if holds)]),
        rows=tested.size,
        accuracy=float(np.average(probabilities.argmax(axis=1) == tested.y, weights=weights)),
        baseline=float(np.average(tested.y == _commonest(learned), weights=weights)),
        log_loss=metrics.log_loss(tested.y, probabilities, weights),
    )
    return tested, probabilities, estimate


def _commonest(dataset: Dataset) -> int:
    return int(dataset.without_repeated_messages().class_totals.argmax())
