"""The model refitted along the path of λ."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Fit, fit_path, scores
from softmax_lab.progress import Progress
from softmax_lab.teaching.formulas.material import Lesson, Row, Sample, row_losses
from softmax_lab.training.search import PENALTIES

L2S = (100.0, 30.0, 10.0, *(l2 for l2 in PENALTIES if l2 >= 1e-6))
MOST_ROWS = 4000
MOST_FEATURES = 300
MOST_WEIGHTS = 1200
WORK = 2_000_000  # the most that rows × weights may come to
TOLERANCE = 1e-8  # finer than training's, as what holds at the optimum is shown to three decimals
ORIGIN_MOVED = 100.0


@dataclass(frozen=True, eq=False)
class Path:
    """The arrays have an entry for each λ, the largest first."""

    l2s: tuple[float, ...]
    thetas: np.ndarray
    converged: np.ndarray
    train_losses: np.ndarray
    test_losses: np.ndarray
    penalties: np.ndarray
    mean_probabilities: np.ndarray  # (λ, classes), over the training rows
    shares: np.ndarray  # (classes,) of the training rows
    features: np.ndarray  # those that were fitted, the strongest first
    train_rows: int
    test_rows: int

    @property
    def best(self) -> int:
        return int(self.test_losses.argmin())

    def row_loss(self, row: Row, place: int) -> float:
        return float(row_losses(scores(self.thetas[place], row.x[None, self.features + 1]), np.array([row.label]))[0])

    def moved_intercepts(self, place: int) -> np.ndarray:
        """The intercepts that give the same model once ORIGIN_MOVED is added to the strongest feature."""
        return self.thetas[place, :, 0] - ORIGIN_MOVED * self.thetas[place, :, 1]


def path(lesson: Lesson, progress: Progress) -> Path:
    k, own = len(lesson.model.classes), lesson.model.l2
    features = lesson.ranking[: int(np.clip(MOST_WEIGHTS // k, 1, MOST_FEATURES))]
    rows = min(MOST_ROWS, WORK // (k * len(features)))
    train, test = lesson.train.narrowed(features, rows), lesson.test.narrowed(features, MOST_ROWS)
    l2s = tuple(sorted({*L2S, own} - {0.0}, reverse=True))
    fits: list[Fit] = []

    def report(_step: int) -> None:
        progress(len(fits) / len(l2s), f"λ = {l2s[len(fits)]:g}")

    for result in fit_path(
        train.X, train.y, l2s, weights=train.weights, classes=k, tolerance=TOLERANCE, on_step=report
    ):
        fits.append(result)

    def losses(sample: Sample) -> np.ndarray:
        return np.array([sample.objective(0).cross_entropy(result.theta) for result in fits])

    shares = np.bincount(train.y, train.weights, k)
    return Path(
        l2s=l2s,
        thetas=np.array([result.theta for result in fits]),
        converged=np.array([result.converged for result in fits]),
        train_losses=losses(train),
        test_losses=losses(test),
        penalties=np.array([train.objective(l2).penalty(r.theta) for l2, r in zip(l2s, fits, strict=True)]),
        mean_probabilities=np.array([np.average(r.predict_proba(train.X), 0, train.weights) for r in fits]),
        shares=shares / shares.sum(),
        features=features,
        train_rows=len(train),
        test_rows=len(test),
    )


def scikit_learn_c(l2: float, rows: int, classes: int) -> float:
    """The same penalty as scikit-learn states it. With two classes it fits θ₂ − θ₁, whose square is twice the sum."""
    return (2 if classes == 2 else 1) / (l2 * rows)
