"""The weights, the losses and the accuracy at each kept step of a run."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Objective, Snapshot
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.run import HoldoutFit

MOST_ROWS = 20_000  # of the training set, and of the test set, that the losses are measured on
MOST_CELLS = 20_000_000  # rows times features, so a wide model is measured on fewer rows
FEWEST_ROWS = 1000  # the widest models have sparse features, which cost little
REPLAY_WEIGHTS = 300_000  # steps times weights, so a large model keeps fewer steps
FEWEST_STEPS = 30


@dataclass(frozen=True, eq=False)
class History:
    """A run's learning curves. Each array has one entry for each kept step, the start being the first."""

    steps: np.ndarray
    epochs: np.ndarray
    thetas: np.ndarray  # (steps, classes, 1 + features)
    training_losses: np.ndarray  # L, the cross-entropy
    penalised_losses: np.ndarray  # J, which is what the optimiser lowers
    test_losses: np.ndarray
    test_accuracies: np.ndarray
    training_accuracy: float  # at the last step
    rows: int  # that were measured, in both sets together
    sampled: bool  # whether those are fewer than all


def measure(holdout: HoldoutFit) -> History:
    """Return the losses and the accuracy of the fit's kept steps, on its training set and on its test set."""
    whole = holdout.train.without_repeated_messages(), holdout.test.without_repeated_messages()
    train, test = (sample(dataset, affordable_rows(holdout)) for dataset in whole)
    snapshots = kept_snapshots(holdout)
    thetas = np.array([snapshot.theta for snapshot in snapshots])
    objective = holdout.objective(train)
    training_losses, training_accuracies = objective.losses_and_accuracies(thetas)
    test_losses, test_accuracies = holdout.objective(test).losses_and_accuracies(thetas)
    return History(
        steps=np.array([snapshot.step for snapshot in snapshots], np.int32),
        epochs=np.array([snapshot.passes for snapshot in snapshots]),
        thetas=thetas,
        training_losses=training_losses,
        penalised_losses=training_losses + [objective.penalty(theta) for theta in thetas],
        test_losses=test_losses,
        test_accuracies=test_accuracies,
        training_accuracy=float(training_accuracies[-1]),
        rows=len(train) + len(test),
        sampled=len(train) + len(test) < sum(map(len, whole)),
    )


def kept_snapshots(holdout: HoldoutFit) -> list[Snapshot]:
    """Return the snapshots that a replay shows: all of the fit's, or evenly spaced ones of a large model's."""
    history = holdout.fit.history
    count = min(len(history), max(FEWEST_STEPS, REPLAY_WEIGHTS // holdout.fit.theta.size))
    return [history[index] for index in np.linspace(0, len(history) - 1, count).round().astype(int)]


def penalised_losses(objective: Objective, thetas: np.ndarray) -> np.ndarray:
    """Return J (count,) for a stack of weights (count, classes, 1 + features), to single precision."""
    return objective.losses_and_accuracies(thetas)[0] + [objective.penalty(theta) for theta in thetas]


def affordable_rows(holdout: HoldoutFit) -> int:
    """Return the number of rows on which this model's loss can be measured many times over without a wait."""
    return int(np.clip(MOST_CELLS // holdout.model.encoder.width, min(FEWEST_ROWS, MOST_ROWS), MOST_ROWS))


def sample(dataset: Dataset, most: int) -> Dataset:
    """Return at most `most` of the rows, the same random ones each time, but always a row of every class."""
    if len(dataset) <= most:
        return dataset
    order = np.random.default_rng(0).permutation(len(dataset))
    one_of_each = np.unique(dataset.y[order], return_index=True)[1]
    preferred = np.concatenate([order[one_of_each], np.delete(order, one_of_each)])
    return dataset.take(np.sort(preferred[: max(most, len(one_of_each))]))
