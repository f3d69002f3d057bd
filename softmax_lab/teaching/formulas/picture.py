"""The rows in the picture beside the formulas, placed on a plane."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Matrix, cross_entropy, scores
from softmax_lab.teaching.formulas.lesson_data import row_numbers
from softmax_lab.teaching.scene import Scene, all_columns_if_drawable, build_scene
from softmax_lab.training.history import sample
from softmax_lab.training.run import Run

MOST_POINTS = 400  # few enough to pick one with a finger, and to redraw quickly


@dataclass(frozen=True, eq=False)
class ClickableRows:
    """The rows that are plotted. With more than two columns, the plane is a projection of all the features."""

    scene: Scene
    X: Matrix  # their features, (points, n)

    @classmethod
    def of(cls, run: Run, wanted: tuple[int, ...]) -> "ClickableRows":
        """Return a sample of the run's rows, with the rows of the `wanted` numbers among them."""
        drawn = np.union1d(row_numbers(sample(run.dataset, MOST_POINTS)), wanted)
        dataset = run.dataset.take(np.searchsorted(row_numbers(run.dataset), drawn))
        scene = build_scene(run, all_columns_if_drawable(run.holdout.model), dataset)
        return cls(scene, run.holdout.objective(dataset).X)

    @property
    def numbers(self) -> np.ndarray:
        """Each point's position in the table, counted from 1."""
        return self.scene.rows + 1

    def losses(self, theta: np.ndarray) -> np.ndarray:
        """Return each point's cross-entropy under weights (k, 1 + n)."""
        return cross_entropy(scores(theta, self.X), self.scene.y)
