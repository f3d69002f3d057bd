"""What a reader made of a picture, and which parts of the picture led it there."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_lab.drawing.reader import Reader
from softmax_lab.features.strokes import DIRECTIONS, GRID, WINDOWS, Pictures, edges, pool, straighten

SURE = 0.7  # a winner with less probability than this is doubtful


@dataclass(frozen=True, eq=False)
class Reading:
    probabilities: NDArray[np.float64]  # (10,)
    seen: Pictures  # the picture as the model got it
    evidence: NDArray[np.float64]  # like seen: each pixel's part in the winner's lead over the runner-up

    @property
    def ranking(self) -> list[int]:
        return _ranking(self.probabilities)

    @property
    def doubtful(self) -> bool:
        return bool(self.probabilities.max() < SURE)


def explain(reader: Reader, picture: Pictures) -> Reading:
    """The evidence sums to the gap between the two best scores, less the gap between their intercepts."""
    probabilities = reader.probabilities(picture)
    winner, runner_up = _ranking(probabilities)[:2]
    parts = (reader.theta[winner, 1:] - reader.theta[runner_up, 1:]) * reader.features(picture[None])[0]
    given = reader.prepare(picture[None])
    if reader.view == "pixels":
        return Reading(probabilities, given[0], parts.reshape(given[0].shape))
    upright = straighten(given)
    planes = edges(upright)
    # A feature's part in the score is shared among the pixels in proportion to what each put into that feature.
    per_unit = (parts / np.maximum(pool(planes)[0], 1e-12)).reshape(DIRECTIONS, GRID, GRID)
    return Reading(probabilities, upright[0], (planes[0] * (WINDOWS.T @ per_unit @ WINDOWS)).sum(0))


def _ranking(probabilities: NDArray[np.float64]) -> list[int]:
    return np.argsort(-probabilities, kind="stable").tolist()
