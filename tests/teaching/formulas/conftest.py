import numpy as np
import pytest

from softmax_core.synthetic import generate
from softmax_lab.tables import Table
from softmax_lab.teaching.formulas.lesson_data import ChosenRow, LessonData
from softmax_lab.teaching.formulas.worked_example import WorkedExample
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

SPEC = TrainingSpec.of("class", optimiser="batch", steps=20, rate=0.3, l2=0.02)


@pytest.fixture(scope="session")
def points():
    """Trains on generated points with four useless features."""

    def run(classes, rows=400, **changes):
        X, y = generate("imbalanced", rows=rows, classes=classes, noise=1, seed=1)
        X = np.column_stack([X, np.random.default_rng(0).normal(size=(rows, 4))])
        table = Table.of("points", {f"x{f}": column for f, column in enumerate(X.T)} | {"class": y})
        return train(table, SPEC.updated(**changes))

    return run


@pytest.fixture(scope="session")
def messages():
    """Trains on generated messages beside a number, which gives a part-sparse matrix."""

    def run(**changes):
        rng, words = np.random.default_rng(0), [f"{a}{b}lo" for a in "bcdfghkm" for b in "aeiou"]
        y = rng.integers(3, size=150)
        notes = [" ".join([*rng.choice(words, 7), words[label + rng.integers(2)]]) for label in y]
        table = Table.of("messages", {"note": notes, "size": rng.normal(y).round(2), "class": y})
        return train(table, SPEC.updated(**changes))

    return run


@pytest.fixture(scope="session")
def example_of():
    """Makes a run's worked example, by default for its close call and last step."""

    def example(run, step=None, row=None, page=1):
        data = LessonData.of(run.holdout)
        chosen = ChosenRow.of(run, row or data.close_call)
        return WorkedExample(data, chosen, data.steps[-1] if step is None else step, page)

    return example
