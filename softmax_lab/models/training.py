"""From a table and a recipe to a model with an honest score."""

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
from softmax_lab.models.model import Estimate, Model
from softmax_lab.models.optimisers import optimise
from softmax_lab.models.recipe import Recipe
from softmax_lab.models.search import Choice, choose, design
from softmax_lab.models.task import Progress, Task, part, unwatched
from softmax_lab.tables import Table

SMALL = 1000  # with fewer rows, one held-out quarter is too noisy a score, so each row takes a turn
SNAPSHOTS = 60
SNAPSHOT_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Trial:
    """A fit on the training rows alone, with its history: what the learning curves and the replay show."""

    model: Model
    fit: Fit
    train: Task
    test: Task

    def objective(self, task: Task) -> Objective:
        """The trial's objective on its `train` or `test` rows, or a part of them. This encodes the rows anew."""
        X = self.model.encoder.encode(Rows.of(task.rows.table, task.rows.index))
        return Objective(X, task.y, self.model.l2, task.weights, len(task.classes))


@dataclass(frozen=True, eq=False)
class Run:
    task: Task  # all the labelled rows
    model: Model  # automatic training refits it on all of them; otherwise it is the trial's
    stop: Stop  # how the model's own fit ended
    choice: Choice
    trial: Trial
    tested: Task  # the rows behind the score, which chose nothing; in a small table, every row in turn
    probabilities: NDArray[np.float64]  # (tested, classes)
    estimate: Estimate
    seconds: float  # all of it
    predict_seconds: float  # the trial's prediction of its test rows

    @property
    def table(self) -> Table:
        return self.task.rows.table

    @property
    def recipe(self) -> Recipe:
        return self.task.recipe

    @property
    def refitted(self) -> bool:
        return self.recipe.automatic


def train(table: Table, recipe: Recipe, progress: Progress = unwatched) -> Run:
    began = time.perf_counter()
    progress(0, "Reading the columns")
    task = Task.of(table, recipe)
    if recipe.shape == "strokes" and not task.pixels:
        raise InputError("Stroke features need a table of square pictures, and this table is not one.")
    training, test = task.split()
    by_turns = recipe.automatic and len(task) < SMALL and not (recipe.latest or recipe.test_first)
    if recipe.automatic:
        choice = choose(task if by_turns else training, part(progress, 0, 0.2 if by_turns else 0.75))
    else:
        choice = Choice("plain" if recipe.shape == "auto" else recipe.shape, recipe.l2)

    stretch = (0.2, 0.2) if by_turns else (0.75, 0.85) if recipe.automatic else (0, 1)
    model, result = _fit(training, choice, part(progress, *stretch), history=True)
    trial = Trial(model, result, training, test)
    predicting = time.perf_counter()
    tested, probabilities = test, model.probabilities(test.rows)
    predict_seconds = time.perf_counter() - predicting

    if by_turns:
        tested, probabilities = task, _cross_validate(task, part(progress, 0.2, 0.95))
    if recipe.automatic:
        model, result = _fit(task, choice, part(progress, 0.95 if by_turns else 0.85, 1))
    estimate = Estimate(
        method=_method(tested, by_turns),
        rows=len(tested),
        accuracy=float(np.mean(probabilities.argmax(axis=1) == tested.y)),
        baseline=float(np.mean(tested.y == np.bincount((task if by_turns else training).y).argmax())),
        log_loss=log_loss(tested.y, probabilities),
    )
    task.rows.parsed.clear()  # it can be many times the size of the table
    model = structs.replace(model, estimate=estimate)
    seconds = time.perf_counter() - began
    return Run(task, model, result.stop, choice, trial, tested, probabilities, estimate, seconds, predict_seconds)


def _fit(task: Task, choice: Choice, progress: Progress, history: bool = False) -> tuple[Model, Fit]:
    recipe, k = task.recipe, len(task.classes)
    message = f"Fitting {len(task):,} rows"
    progress(0, message)
    encoder, X = design(task, choice.shape, recipe.automatic or recipe.standardise)
    if not recipe.automatic and recipe.degree > 1 and choice.shape == "plain":
        encoder = with_powers(encoder, task.rows, recipe.degree, recipe.standardise)
        X = encoder.encode(task.rows)
    if not encoder.width:
        raise InputError("The columns in use give no features: no word occurs in more than one training row.")

    def on_step(step: int) -> None:
        progress(step / (step + 30) if recipe.automatic else step / recipe.steps, f"{message}, step {step:,}")

    snapshots = int(np.clip(SNAPSHOT_CELLS // (k * encoder.width), 8, SNAPSHOTS)) if history else 0
    result = optimise(Objective(X, task.y, choice.l2, task.weights, k), recipe, snapshots, on_step)
    means = X.mean(axis=0, dtype=np.float64)
    model = Model(
        target=recipe.target,
        classes=task.classes,
        encoder=encoder,
        theta=result.theta,
        means=means,
        shape=choice.shape,
        l2=choice.l2,
        balanced=recipe.balanced,
        rows=len(task),
        layout=task.rows.table.names,
    )
    return model, result


def _cross_validate(task: Task, progress: Progress) -> NDArray[np.float64]:
    """Predict each fold with a model that was chosen and fitted on the others."""
    probabilities = np.empty((len(task), len(task.classes)))
    folds = task.folds()
    for number, (training, test) in enumerate(folds):
        stretch = part(progress, number / len(folds), (number + 1) / len(folds))
        model, _ = _fit(training, choose(training, stretch), part(stretch, 1, 1))
        probabilities[np.searchsorted(task.rows.index, test.rows.index)] = model.probabilities(test.rows)
    return probabilities


def _method(tested: Task, by_turns: bool) -> str:
    recipe = tested.recipe
    rows = f"all {len(tested):,} rows by cross-validation" if by_turns else f"{len(tested):,} held-out rows"
    latest = f", the latest by “{recipe.latest}”" if recipe.latest else ""
    return rows + latest + (f", with each “{recipe.group}” kept together" if recipe.group else "")
