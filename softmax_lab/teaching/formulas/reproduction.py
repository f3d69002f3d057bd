"""What other code needs in order to repeat a run: its encoded split, its settings, and the numbers to expect."""

import io
from dataclasses import dataclass

import numpy as np
import scipy  # which loads scipy.sparse on first use

from softmax_core import Matrix, Stop, fit, scores, stored_numbers
from softmax_core.matrices import as_mixed
from softmax_lab.progress import Progress
from softmax_lab.training.run import Run
from softmax_lab.training.specs import ManualFit

SPLIT_FILE = "split.npz"
MOST_SOLVER_STEPS = 300  # in the search for the minimum of a run that stopped short of it


@dataclass(frozen=True)
class PrintedNumbers:
    """The three numbers that every listing prints."""

    loss: float  # L of the training set
    penalised_loss: float  # J
    test_accuracy: float


@dataclass(frozen=True)
class RunSettings:
    """What a listing is written from. It holds no text of the user's, so none can get into the code."""

    classes: int
    l2: float
    descent: ManualFit | None  # None for a run that went to the minimum by some other optimiser
    steps: int  # that the run took, which is fewer than it was allowed if it converged or diverged
    seed: int
    weighted: bool
    sparse: bool
    given_weights: bool  # a grouped lasso made them, which no listing can repeat


@dataclass(frozen=True, eq=False)
class Reproduction:
    """A run's settings, and its numbers as it ended and at the minimum of J."""

    settings: RunSettings
    at_end: PrintedNumbers
    at_minimum: PrintedNumbers | None  # the same object if the run converged; None if no minimum was found
    split_size: int  # the numbers in the split's two matrices

    @classmethod
    def of(cls, run: Run, progress: Progress) -> "Reproduction":
        """Measure the run's holdout fit on all of its rows and, unless it converged, go on to the minimum."""
        holdout = run.holdout
        model, train, test = holdout.model, holdout.train, holdout.test.without_repeated_messages()
        objective, X_test = holdout.objective(train), holdout.objective(test).X
        X = objective.X

        def printed(theta: np.ndarray) -> PrintedNumbers:
            loss, right = objective.cross_entropy(theta), scores(theta, X_test).argmax(axis=1) == test.y
            return PrintedNumbers(loss, loss + objective.penalty(theta), float(right.mean()))

        at_end = printed(model.theta)
        at_minimum: PrintedNumbers | None = at_end
        if not (holdout.fit.stop is Stop.CONVERGED or run.choice.l1_strength):
            best = fit(
                X, train.y, model.l2, weights=train.weights, classes=len(model.classes), steps=MOST_SOLVER_STEPS,
                on_step=lambda step: progress(step / MOST_SOLVER_STEPS, "Finding the minimum"),
            )  # fmt: skip
            at_minimum = printed(best.theta) if best.converged else None
        settings = RunSettings(
            classes=len(model.classes),
            l2=model.l2,
            descent=holdout.spec.manual if holdout.spec.descends else None,
            steps=holdout.fit.steps,
            seed=holdout.spec.split.seed,
            weighted=train.weights is not None,
            sparse=not isinstance(X, np.ndarray),
            given_weights=bool(run.choice.l1_strength),
        )
        return cls(settings, at_end, at_minimum, stored_numbers(X) + stored_numbers(X_test))


def split_file(run: Run) -> bytes:
    """Return the training and test sets as the model saw them, as a NumPy .npz file that needs no pickle.

    It holds X_train, y_train, X_test, y_test, class_names and feature_names; w_train for weighted rows; and theta
    for a lasso.
    A sparse X is stored as the three arrays of the CSR format: X_train_data, X_train_indices and X_train_indptr.
    """
    holdout = run.holdout
    train, test = holdout.train, holdout.test.without_repeated_messages()
    X_train, X_test = holdout.objective(train).X, holdout.objective(test).X
    arrays = {
        **_matrix_arrays("X_train", X_train),
        **_matrix_arrays("X_test", X_test),
        "y_train": train.y,
        "y_test": test.y,
        "class_names": np.array(holdout.model.classes),
        "feature_names": np.array(holdout.model.encoder.feature_names),
    }
    if train.weights is not None:
        arrays["w_train"] = train.weights / train.weights.mean()
    if run.choice.l1_strength:
        arrays["theta"] = holdout.model.theta
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


def _matrix_arrays(name: str, X: Matrix) -> dict[str, np.ndarray]:
    """Return the named arrays that store X: itself if it is dense, or else its three CSR arrays."""
    if isinstance(X, np.ndarray):
        return {name: X}
    mixed = as_mixed(X)
    order = np.argsort(np.concatenate([mixed.dense_columns, mixed.sparse_columns]))
    rows = scipy.sparse.hstack([scipy.sparse.csr_array(mixed.dense), mixed.sparse], format="csr")[:, order]
    return {f"{name}_data": rows.data, f"{name}_indices": rows.indices, f"{name}_indptr": rows.indptr}
