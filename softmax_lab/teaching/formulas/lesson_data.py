"""What every section of the Explain page starts from: a fit, its history, its encoded training rows, and one row."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Matrix, Objective, cross_entropy, scores, stored_numbers, to_dense
from softmax_lab.models.model import Model
from softmax_lab.models.weights import centred
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.history import sample
from softmax_lab.training.run import HoldoutFit, Run

WORK = 6_000_000  # the most that rows × (stored features in a row + CLASS_WORK × classes) may come to
CLASS_WORK = 80  # a section evaluates the loss dozens of times, but multiplies by the features only a few times
FEWEST_ROWS = 300
CLOSE_CALL = 0.7  # the suggested example is the row whose true-class probability is nearest to this


@dataclass(frozen=True, eq=False)
class LessonData:
    """A holdout fit with its training rows encoded. A large training set is sampled, to keep sliders quick."""

    holdout: HoldoutFit
    train: Dataset  # the holdout fit's training rows, or a sample of them
    X: Matrix  # their features, (rows, n), dense or sparse
    weight_sizes: np.ndarray  # (n,): how far each feature's final weights differ between classes
    ranking: np.ndarray  # (n,): feature indices, by decreasing influence on the logits
    close_call: int  # the number of a row that the model gets right without being sure
    worst: int  # the number of the row with the largest loss

    @classmethod
    def of(cls, holdout: HoldoutFit) -> "LessonData":
        """Encode the fit's training rows and rank its features."""
        model, few = holdout.model, sample(holdout.train, FEWEST_ROWS)
        train, X = few, holdout.objective(few).X
        if len(few) < len(holdout.train):
            row_work = stored_numbers(X) // len(few) + CLASS_WORK * len(model.classes)
            train = sample(holdout.train, max(FEWEST_ROWS, WORK // row_work))
            X = holdout.objective(train).X
        logits, weights = scores(model.theta, X), centred(model)
        # A feature's part in the variance of the logits is its weights times its covariance with them.
        parts = np.abs(np.sum(weights * ((logits - logits.mean(axis=0)).T @ X), axis=0))
        losses = cross_entropy(logits, train.y)
        notable = [np.abs(np.exp(-losses) - CLOSE_CALL).argmin(), losses.argmax()]
        close_call, worst = row_numbers(train)[notable].tolist()
        ranking = np.argsort(-parts, kind="stable")
        return cls(holdout, train, X, np.linalg.norm(weights, axis=0), ranking, close_call, worst)

    @property
    def model(self) -> Model:
        """The model as fitted to the training rows."""
        return self.holdout.model

    @property
    def steps(self) -> list[int]:
        """The steps of training whose weights were kept."""
        return [snapshot.step for snapshot in self.holdout.fit.history]

    @property
    def objective(self) -> Objective:
        """The penalised loss J of the training rows."""
        return Objective(self.X, self.train.y, self.model.l2, self.train.weights, len(self.model.classes))

    def term(self, column: int) -> str:
        """Return the name of a column of Θ."""
        return self.model.encoder.feature_names[column - 1] if column else "intercept"

    def partial_objective(self, theta: np.ndarray, columns: np.ndarray, l2: float) -> Objective:
        """Return J as a function of `theta[:, columns]` alone. The columns start with the intercept's, 0."""
        held = theta.copy()
        held[:, columns] = 0
        X, y = to_dense(self.X[:, columns[1:] - 1]), self.train.y
        return Objective(X, y, l2, self.train.weights, len(theta), offsets=scores(held, self.X))


@dataclass(frozen=True, eq=False)
class ChosenRow:
    """The row of the table that the visitor follows through the formulas."""

    dataset: Dataset  # of this row alone
    x: np.ndarray  # (1 + n,): its features, led by a 1
    in_test_set: bool

    @classmethod
    def of(cls, run: Run, number: int) -> "ChosenRow":
        """Return the row with that number, counted from 1, or the next labelled one if it has no label."""
        position = min(int(np.searchsorted(row_numbers(run.dataset), number)), len(run.dataset) - 1)
        dataset = run.dataset.take(np.array([position]))
        x = run.holdout.model.encoder.encode_dense(dataset.rows.fresh())[0]
        return cls(dataset, np.append(1.0, x), dataset.rows.index[0] not in run.holdout.train.rows.index)

    @property
    def number(self) -> int:
        """The row's position in the table, counted from 1."""
        return int(row_numbers(self.dataset)[0])

    @property
    def label(self) -> int:
        """The index of the row's true class."""
        return int(self.dataset.y[0])

    def cell(self, column: str) -> str:
        """Return the row's cell in a column, as it was typed."""
        return self.dataset.table[column].take(self.dataset.rows.index).cells()[0]

    def objective(self, l2: float = 0.0) -> Objective:
        """Return the loss of this row alone, with a penalty of strength `l2`."""
        return Objective(self.x[None, 1:], self.dataset.y, l2, classes=len(self.dataset.classes))


def row_numbers(dataset: Dataset) -> np.ndarray:
    """Return each row's position in the table, counted from 1."""
    return dataset.rows.index + 1
