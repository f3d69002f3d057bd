"""The picture beside the formulas: some rows on a plane, and where a set of weights puts the decision boundaries."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Matrix, cross_entropy, scores
from softmax_lab.exploration.plane import Plane
from softmax_lab.teaching.formulas.lesson_data import row_numbers
from softmax_lab.teaching.scene import Scene, all_columns_if_drawable, build_scene
from softmax_lab.training.history import sample
from softmax_lab.training.run import Run

MOST_POINTS = 400  # few enough to pick one with a finger, and to redraw quickly
DOT_SPACING = 2  # cells between the dots of a dotted boundary


@dataclass(frozen=True, eq=False)
class ClickableRows:
    """The rows that are drawn. A model of more than two columns is projected, so that each lies in its own region."""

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
        """Each point's place in the table, counted from 1."""
        return self.scene.rows + 1

    def losses(self, theta: np.ndarray) -> np.ndarray:
        """Return each point's cross-entropy under weights (k, 1 + n)."""
        return cross_entropy(scores(theta, self.X), self.scene.y)


def boundary_dots(plane: Plane, theta: np.ndarray) -> np.ndarray:
    """Return points, (dots, 2), along the decision boundaries of `theta`. With one axis, each is an upright line."""
    logits = (plane.coefficients(theta)[:, None] * plane.up) @ plane.across.T  # (k, cells up, cells across)
    if plane.y is None:
        _, x = _ties(logits, plane.x.centres)
        return np.array([(across, up) for across in x for up in np.linspace(0, 1, 40)]).reshape(-1, 2)
    some = slice(None, None, DOT_SPACING)
    rows, x = _ties(logits[:, some], plane.x.centres)
    columns, y = _ties(logits[:, :, some].transpose(0, 2, 1), plane.y.centres)
    return np.column_stack([np.append(x, plane.x.centres[some][columns]), np.append(plane.y.centres[some][rows], y)])


def _ties(logits: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the line and the position of each change of winner along the lines of logits (k, lines, positions)."""
    winners = logits.argmax(axis=0)
    lines, cells = np.nonzero(np.diff(winners))
    old, new = winners[lines, cells], winners[lines, cells + 1]
    lead_before, lead_after = (logits[old, lines, at] - logits[new, lines, at] for at in (cells, cells + 1))
    share = lead_before / (lead_before - lead_after)
    return lines, positions[cells] + share * (positions[cells + 1] - positions[cells])
