"""From a table and a spec to a model with an honest score."""

import time
from dataclasses import dataclass

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from softmax_core import Fit, Objective, Stop
from softmax_core.metrics import log_loss
from softmax_lab.errors import InputError
from softmax_lab.features.products import with_powers
from softmax_lab.features.rows import Rows
from softmax_lab.models.model import HoldoutMetrics, Model
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.tables import Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.optimisers import optimise
from softmax_lab.training.search import Choice, choose, design
from softmax_lab.training.specs import AutoFit, TrainingSpec
from softmax_lab.training.splits import train_test_split, validation_folds

SMALL = 1000  # with fewer rows, one held-out quarter is too noisy a score, so each row takes a turn
SNAPSHOTS = 60
SNAPSHOT_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class HoldoutFit:
    """A fit on the training rows alone, with its history: what the learning curves and the replay show."""

    spec: TrainingSpec
    model: Model
    fit: Fit
    train: Dataset
    test: Dataset

    def objective(self, dataset: Dataset) -> Objective:
        """The holdout fit's objective on its `train` or `test` rows, or a part of them. This encodes the rows anew."""
        X = self.model.encoder.encode(Rows.of(dataset.rows.table, dataset.rows.index))
        return Objective(X, dataset.y, self.model.l2, dataset.weights, len(dataset.classes))


@dataclass(frozen=True, eq=False)
class Run:
    dataset: Dataset  # all the labelled rows
    model: Model  # automatic training refits it on all of them; otherwise it is the holdout fit's
    stop: Stop  # how the model's own fit ended
    choice: Choice
    holdout: HoldoutFit
    tested: Dataset  # the rows behind the score, which chose nothing; in a small table, every row in turn
    probabilities: NDArray[np.float64]  # (tested, classes)
    estimate: HoldoutMetrics
    seconds: float  # all of it
    predict_seconds: float  # the holdout fit's prediction of its test rows

    @property
    def table(self) -> Table:
        return self.dataset.rows.table

    @property
    def spec(self) -> TrainingSpec:
        return self.holdout.spec

    @property
    def refitted(self) -> bool:
        return isinstance(self.spec.fit, AutoFit)


def train(table: Table, spec: TrainingSpec, progress: Progress = unwatched) -> Run:
    """Fit the model that the spec describes, and score it on rows that it has not seen."""
    began = time.perf_counter()
    progress(0, "Reading the columns")
    dataset = Dataset.of(table, spec.data)
    if spec.fit.shape == "strokes" and not dataset.pixels:
        raise InputError("Stroke features need a table of square pictures, and this table is not one.")
    training, test = train_test_split(dataset, spec.split)
    nested = False
    if isinstance(spec.fit, AutoFit):
        nested = len(dataset) < SMALL and not (spec.split.latest or spec.split.test_first)
        searched = 0.2 if nested else 0.75
        choice = choose(dataset if nested else training, spec.fit, spec.split, part(progress, 0, searched))
        stage = part(progress, searched, searched if nested else 0.85)
    else:
        choice, stage = Choice("plain" if spec.fit.shape == "auto" else spec.fit.shape, spec.fit.l2), progress

    model, result = _fit(training, spec, choice, stage, history=True)
    holdout = HoldoutFit(spec, model, result, training, test)
    predicting = time.perf_counter()
    tested, probabilities = test, model.probabilities(test.rows)
    predict_seconds = time.perf_counter() - predicting

    if isinstance(spec.fit, AutoFit):
        if nested:
            tested, probabilities = dataset, _cross_validate(dataset, spec.fit, spec, part(progress, 0.2, 0.95))
        model, result = _fit(dataset, spec, choice, part(progress, 0.95 if nested else 0.85, 1))
    estimate = HoldoutMetrics(
        method=_method(tested, spec, nested),
        rows=len(tested),
        accuracy=float(np.mean(probabilities.argmax(axis=1) == tested.y)),
        baseline=float(np.mean(tested.y == np.bincount((dataset if nested else training).y).argmax())),
        log_loss=log_loss(tested.y, probabilities),
    )
    dataset.rows.parsed.clear()  # it can be many times the size of the table
    model = structs.replace(model, estimate=estimate)
    seconds = time.perf_counter() - began
    return Run(dataset, model, result.stop, choice, holdout, tested, probabilities, estimate, seconds, predict_seconds)


def _fit(
    dataset: Dataset, spec: TrainingSpec, choice: Choice, progress: Progress, history: bool = False
) -> tuple[Model, Fit]:
    manual, k = spec.manual, len(dataset.classes)
    message = f"Fitting {len(dataset):,} rows"
    progress(0, message)
    encoder, X = design(dataset, choice.shape, not manual or manual.standardise)
    if manual and manual.degree > 1 and choice.shape == "plain":
        encoder = with_powers(encoder, dataset.rows, manual.degree, manual.standardise)
        X = encoder.encode(dataset.rows)
    if not encoder.width:
        raise InputError("The columns in use give no features: no word occurs in more than one training row.")

    def on_step(step: int) -> None:
        progress(step / manual.steps if manual else step / (step + 30), f"{message}, step {step:,}")

    snapshots = int(np.clip(SNAPSHOT_CELLS // (k * encoder.width), 8, SNAPSHOTS)) if history else 0
    objective = Objective(X, dataset.y, choice.l2, dataset.weights, k)
    result = optimise(objective, spec.fit, spec.split.seed, snapshots, on_step)
    means = X.mean(axis=0, dtype=np.float64)
    model = Model(
        target=spec.target,
        classes=dataset.classes,
        encoder=encoder,
        theta=result.theta,
        means=means,
        shape=choice.shape,
        l2=choice.l2,
        balanced=spec.data.balanced,
        rows=len(dataset),
        layout=dataset.rows.table.names,
    )
    return model, result


def _cross_validate(dataset: Dataset, search: AutoFit, spec: TrainingSpec, progress: Progress) -> NDArray[np.float64]:
    """Predict each fold with a model that was chosen and fitted on the others."""
    probabilities = np.empty((len(dataset), len(dataset.classes)))
    folds = validation_folds(dataset, spec.split)
    for number, (training, test) in enumerate(folds):
        stretch = part(progress, number / len(folds), (number + 1) / len(folds))
        model, _ = _fit(training, spec, choose(training, search, spec.split, stretch), part(stretch, 1, 1))
        probabilities[np.searchsorted(dataset.rows.index, test.rows.index)] = model.probabilities(test.rows)
    return probabilities


def _method(tested: Dataset, spec: TrainingSpec, nested: bool) -> str:
    rows = f"all {len(tested):,} rows by cross-validation" if nested else f"{len(tested):,} held-out rows"
    latest = f", the latest by “{spec.split.latest}”" if spec.split.latest else ""
    return rows + latest + (f", with each “{spec.data.group}” kept together" if spec.data.group else "")
