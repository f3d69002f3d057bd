"""The model refitted at each strength λ of weight decay, with λ chosen by cross-validation within the training set."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Fit, Objective, cross_entropy, fit_path, scores, to_dense
from softmax_lab.progress import Progress
from softmax_lab.teaching.formulas.lesson_data import LessonData
from softmax_lab.training.history import sample
from softmax_lab.training.splits import fold_positions

L2S = (100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6)
MOST_ROWS = 4000
MOST_FEATURES = 300
MOST_WEIGHTS = 1200
WORK = 2_000_000  # the most that rows × weights may come to
ENOUGH_VALIDATION_ROWS = 300  # further folds are fitted only until this many rows have been validated on
SHOWN_TOLERANCE = 1e-8  # finer than training's, as what holds at the minimum is shown to three decimals
FOLD_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class DecayPath:
    """A fit to the training rows for each λ, the largest first. A large model keeps only its strongest features."""

    l2s: tuple[float, ...]
    features: np.ndarray  # those that were fitted, the strongest first
    thetas: np.ndarray  # (λ, k, 1 + fitted features)
    converged: np.ndarray  # (λ,)
    training_losses: np.ndarray  # (λ,)
    validation_losses: np.ndarray | None  # (λ,), or None if there are too few rows to hold some out
    mean_probabilities: np.ndarray  # (λ, k), over the training rows
    class_shares: np.ndarray  # (k,), of the training rows
    training_rows: int
    validation_rows: int

    @property
    def best(self) -> int | None:
        """The index in `l2s` of the λ with the lowest validation loss, or None if there was no validation."""
        return None if self.validation_losses is None else int(self.validation_losses.argmin())

    def full_theta(self, place: int, width: int) -> np.ndarray:
        """Return the fit at `l2s[place]` as (k, 1 + width), with zeros for the features that were left out."""
        theta = np.zeros((self.thetas.shape[1], 1 + width))
        theta[:, np.append(0, self.features + 1)] = self.thetas[place]
        return theta


def decay_path(data: LessonData, progress: Progress) -> DecayPath:
    """Refit at each λ, on the training rows and on folds of them. The test rows are not used."""
    k = len(data.model.classes)
    features = data.ranking[: int(np.clip(MOST_WEIGHTS // k, 1, MOST_FEATURES))]
    train = sample(data.train, min(MOST_ROWS, WORK // (k * len(features))))
    X = to_dense((data.X if train is data.train else data.holdout.objective(train).X)[:, features])
    y, weights = train.y, np.ones(len(train)) if train.weights is None else train.weights
    l2s = tuple(sorted({*L2S, data.model.l2} - {0.0}, reverse=True))
    folds = _enough_folds(fold_positions(train, data.holdout.spec.split.seed))
    done: list[Fit] = []

    def report(_step: int) -> None:
        progress(len(done) / len(l2s) / (1 + len(folds)), f"λ = {l2s[len(done) % len(l2s)]:g}")

    def fits_on(rows: np.ndarray | slice, tolerance: float) -> list[Fit]:
        for fit in fit_path(
            X[rows], y[rows], l2s, weights=weights[rows], classes=k, tolerance=tolerance, on_step=report
        ):
            done.append(fit)
        return done[-len(l2s) :]

    fits, validated, totals = fits_on(slice(None), SHOWN_TOLERANCE), 0.0, np.zeros(len(l2s))
    for fitting, held in folds:
        losses = [cross_entropy(scores(fit.theta, X[held]), y[held]) for fit in fits_on(fitting, FOLD_TOLERANCE)]
        totals, validated = totals + np.array(losses) @ weights[held], validated + weights[held].sum()
    objective = Objective(X, y, 0, weights, k)
    return DecayPath(
        l2s=l2s,
        features=features,
        thetas=np.array([fit.theta for fit in fits]),
        converged=np.array([fit.converged for fit in fits]),
        training_losses=np.array([objective.cross_entropy(fit.theta) for fit in fits]),
        validation_losses=totals / validated if folds else None,
        mean_probabilities=np.array([np.average(fit.predict_proba(X), 0, weights) for fit in fits]),
        class_shares=np.bincount(y, weights, k) / weights.sum(),
        training_rows=len(train),
        validation_rows=sum(len(held) for _, held in folds),
    )


def loss_on_test_set(data: LessonData, theta: np.ndarray) -> float:
    """Return the loss of some weights, (k, 1 + n), on at most MOST_ROWS of the test rows."""
    test = sample(data.holdout.test.without_repeated_messages(), MOST_ROWS)
    return data.holdout.objective(test).cross_entropy(theta)


def _enough_folds(folds: list[tuple[np.ndarray, np.ndarray]]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the first non-empty folds that together hold out ENOUGH_VALIDATION_ROWS rows, or all if fewer."""
    usable = [(fitting, held) for fitting, held in folds if len(fitting) and len(held)]
    validated = np.cumsum([len(held) for _, held in usable])
    return usable[: np.searchsorted(validated, ENOUGH_VALIDATION_ROWS) + 1]
