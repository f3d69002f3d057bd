"""The data behind the formulas: a holdout fit, its history and a sample of its rows."""

# TRANSITIONAL, with the modules that import it: they go when the Explain page has moved to lesson_data.py.

from dataclasses import dataclass

import numpy as np

from softmax_core import Objective, Snapshot, log_softmax, scores, to_dense
from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.models.model import Model
from softmax_lab.models.weights import centred
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.history import sample
from softmax_lab.training.run import HoldoutFit, Run

WORK = 6_000_000  # the most that rows × (features + CLASS_WORK × classes) may come to
CLASS_WORK = 80  # a section takes a few dozen losses, but only a few products with the features
FEWEST_ROWS = 300


@dataclass(frozen=True, eq=False)
class Sample:
    """Encoded rows."""

    dataset: Dataset
    X: np.ndarray
    drawn_from: int

    def __len__(self) -> int:
        return len(self.dataset)

    @property
    def y(self) -> np.ndarray:
        return self.dataset.y

    @property
    def weights(self) -> np.ndarray | None:
        return self.dataset.weights

    @property
    def numbers(self) -> np.ndarray:
        """Each row's place in the table, counted from 1."""
        return self.dataset.rows.index + 1

    def narrowed(self, kept_features: np.ndarray, most: int) -> "Sample":
        part = sample(self.dataset, most)
        rows = np.flatnonzero(np.isin(self.dataset.rows.index, part.rows.index))
        return Sample(part, self.X[np.ix_(rows, kept_features)], self.drawn_from)

    def objective(self, l2: float) -> Objective:
        return Objective(self.X, self.y, l2, self.weights, len(self.dataset.classes))


@dataclass(frozen=True, eq=False)
class Lesson:
    model: Model
    history: tuple[Snapshot, ...]
    train: Sample
    test: Sample
    ranking: np.ndarray  # the features, from the one that moves the scores most
    close_call: int  # the number of a row that the model gets right without being sure
    worst: int  # the number of the row with the largest loss

    @classmethod
    def of(cls, holdout: HoldoutFit) -> "Lesson":
        model = holdout.model
        most = max(FEWEST_ROWS, WORK // (model.encoder.width + CLASS_WORK * len(model.classes)))
        parts = sample(holdout.train, most), sample(holdout.test, most)
        train, test = map(
            Sample,
            parts,
            [to_dense(holdout.objective(part).X) for part in parts],
            (len(holdout.train), len(holdout.test)),
        )
        sway = train.X.std(axis=0, dtype=np.float64) * np.linalg.norm(centred(model), axis=0)
        losses = row_losses(scores(model.theta, train.X), train.y)
        close_call, worst = train.numbers[[np.abs(np.exp(-losses) - 0.7).argmin(), losses.argmax()]].tolist()
        return cls(model, holdout.fit.history, train, test, np.argsort(-sway, kind="stable"), close_call, worst)

    @property
    def objective(self) -> Objective:
        return self.train.objective(self.model.l2)

    @property
    def terms(self) -> list[str]:
        """A name for each column of Θ."""
        return ["intercept", *self.model.encoder.features]

    def part(self, theta: np.ndarray, columns: np.ndarray, l2: float) -> Objective:
        """The objective of `theta[:, columns]`, with all other weights held. The columns start with the intercept's."""
        held = theta.copy()
        held[:, columns] = 0
        X, y, weights = self.train.X, self.train.y, self.train.weights
        return Objective(X[:, columns[1:] - 1], y, l2, weights, len(theta), offsets=scores(held, X))


@dataclass(frozen=True, eq=False)
class Row:
    """The row that the visitor chose."""

    number: int
    x: np.ndarray  # with its leading 1
    label: int
    held_out: bool
    cells: dict[str, str]  # as typed, for the columns that the model reads
    picture: np.ndarray | None  # paper at 0 and ink at 1

    @classmethod
    def of(cls, run: Run, number: int) -> "Row":
        """That row of the table or, if it has no label, the next one that has."""
        position = min(int(np.searchsorted(run.dataset.rows.index, number - 1)), len(run.dataset) - 1)
        index, encoder = run.dataset.rows.index[[position]], run.holdout.model.encoder
        rows = Rows.of(run.table.take(index))
        picture = next((s.images(rows)[0] for s in encoder.sources if isinstance(s, Picture)), None)
        return cls(
            number=int(index[0]) + 1,
            x=np.append(1.0, encoder.encode_dense(rows).astype(float)),
            label=int(run.dataset.y[position]),
            held_out=index[0] not in run.holdout.train.rows.index,
            cells={name: rows.column(name).cells()[0] for name in run.dataset.kinds},
            picture=None if picture is None else (picture / max(picture.max(), 1)).clip(0),  # raw pixels go up to 255
        )

    def objective(self, classes: int, l2: float = 0.0, label: int | None = None) -> Objective:
        """The objective of this row alone, with its own label or another."""
        return Objective(self.x[None, 1:], np.array([self.label if label is None else label]), l2, classes=classes)


def row_losses(S: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's cross-entropy, from scores (rows, classes)."""
    return -log_softmax(S)[np.arange(len(y)), y]
