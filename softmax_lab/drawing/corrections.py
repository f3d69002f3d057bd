"""Fine-tuning a copy of a digit model on the drawings whose labels a visitor has corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from softmax_core import scores, softmax
from softmax_lab.drawing.reader import DigitReader
from softmax_lab.features.strokes import Pictures

MAX_CORRECTIONS = 100
_LEARNT = 0.95  # the probability at which a correction needs no further steps
_MOST_STEPS = 300
_COMMON_DIRECTIONS = 48


@dataclass(frozen=True, eq=False)
class Correction:
    """A picture, and the digit that the visitor says it shows."""

    picture: Pictures
    digit: int


def with_correction(corrections: Sequence[Correction], new: Correction) -> tuple[Correction, ...]:
    """Add a correction, in place of any older one of the same picture. Past the limit, the oldest is dropped."""
    others = (old for old in corrections if not np.array_equal(old.picture, new.picture))
    return (*others, new)[-MAX_CORRECTIONS:]


def corrected(reader: DigitReader, corrections: Sequence[Correction]) -> DigitReader:
    """Return a copy of the reader after gradient descent on the corrections, stopped as soon as they are learnt.

    A plain step would also move every drawing that shares features with a corrected one. So each step goes along what
    is peculiar to that drawing: its features, less the directions that most drawings have in common.
    """
    if not corrections:
        return reader
    X = reader.features(np.array([correction.picture for correction in corrections]))
    Y = np.eye(len(reader.theta))[[correction.digit for correction in corrections]]
    peculiar = X - X @ reader.common_directions.T @ reader.common_directions  # (corrections, features)
    effect = X @ peculiar.T  # of a step for one correction on the logits of another
    rate = 1 / np.abs(effect).sum(1, keepdims=True)
    logits, amounts = scores(reader.theta, X), np.zeros_like(Y)
    for _ in range(_MOST_STEPS):
        errors = Y - softmax(logits + effect @ amounts)
        unlearnt = errors.max(1, keepdims=True) > 1 - _LEARNT
        if not unlearnt.any():
            break
        amounts += rate * errors * unlearnt
    return replace(reader, theta=reader.theta + np.pad(amounts.T @ peculiar, ((0, 0), (1, 0))))


def common_directions(features: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the leading principal directions C, (48, n), of features (m, n), scaled for `corrected`.

    I − CᵀC is proportional to the inverse of the features' second moments, with all the smaller ones taken as equal.
    """
    moments, directions = np.linalg.eigh(features.T @ features)
    moments = moments.clip(1e-6 * moments[-1] + 1e-12)
    leading = slice(-_COMMON_DIRECTIONS, None)
    return np.sqrt(1 - moments[-_COMMON_DIRECTIONS - 1] / moments[leading, None]) * directions.T[leading]
