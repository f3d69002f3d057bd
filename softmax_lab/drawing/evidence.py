"""A digit model's prediction for a picture, and each pixel's contribution to it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_lab.drawing.reader import DigitReader
from softmax_lab.features.strokes import DIRECTIONS, GRID, WINDOWS, Pictures, edges, pool, straighten

SURE = 0.7  # a prediction with less probability than this is doubtful


@dataclass(frozen=True, eq=False)
class DigitReading:
    """One reader's answer for one picture."""

    probabilities: NDArray[np.float64]  # (10,)
    seen: Pictures  # the picture as the model got it
    evidence: NDArray[np.float64]  # like `seen`: each pixel's contribution to the top logit minus the second

    @property
    def ranking(self) -> list[int]:
        """The ten digits, from the likeliest."""
        return _ranking(self.probabilities)

    @property
    def doubtful(self) -> bool:
        """Whether even the likeliest digit is below SURE."""
        return bool(self.probabilities.max() < SURE)


@dataclass(frozen=True, eq=False)
class TemplateMatch:
    """A raw-pixel reader's arithmetic for one picture. The arrays have an entry for 0 to 9 and for SCRIBBLE."""

    templates: NDArray[np.float64]  # (11, SIDE, SIDE): each class's weights, laid out as the pixels are
    products: NDArray[np.float64]  # (11, SIDE, SIDE): the picture times each template
    intercepts: NDArray[np.float64]

    @property
    def logits(self) -> NDArray[np.float64]:
        """The sum of each class's products, plus its intercept."""
        return self.products.sum(axis=(1, 2)) + self.intercepts


def read_with_evidence(reader: DigitReader, picture: Pictures) -> DigitReading:
    """Classify a picture, and attribute the gap between the two top digits' logits to its pixels.

    The evidence sums to that gap minus the gap between the two intercepts.
    """
    probabilities = reader.probabilities(picture)
    predicted, runner_up = _ranking(probabilities)[:2]
    contributions = (reader.theta[predicted, 1:] - reader.theta[runner_up, 1:]) * reader.features(picture[None])[0]
    given = reader.prepare(picture[None])
    if reader.feature_map == "pixels":
        return DigitReading(probabilities, given[0], contributions.reshape(given[0].shape))
    upright = straighten(given)
    planes = edges(upright)
    # A feature's part in the logit is shared among the pixels in proportion to what each put into that feature.
    per_unit = (contributions / np.maximum(pool(planes)[0], 1e-12)).reshape(DIRECTIONS, GRID, GRID)
    return DigitReading(probabilities, upright[0], (planes[0] * (WINDOWS.T @ per_unit @ WINDOWS)).sum(0))


def match_templates(reader: DigitReader, picture: Pictures) -> TemplateMatch:
    """Multiply a picture, (SIDE, SIDE), by each template of a reader of raw pixels."""
    templates = reader.theta[:, 1:].reshape(-1, *picture.shape)
    return TemplateMatch(templates, templates * picture, reader.theta[:, 0])


def _ranking(probabilities: NDArray[np.float64]) -> list[int]:
    """Return the ten digits in order of falling probability."""
    return np.argsort(-probabilities, kind="stable").tolist()
