"""'That was a 7': a copy of a reader that has learnt from a visitor's corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from softmax_core import scores, softmax
from softmax_lab.drawing.reader import Reader
from softmax_lab.features.strokes import Pictures

MAX_LESSONS = 100
_GOAL = 0.95  # the probability at which a lesson counts as learnt
_STEPS = 300
_COMMON = 48  # directions


@dataclass(frozen=True, eq=False)
class Lesson:
    picture: Pictures
    digit: int


def with_lesson(lessons: Sequence[Lesson], lesson: Lesson) -> tuple[Lesson, ...]:
    """A new lesson takes the place of an older one on the same picture. Past the limit, the oldest is forgotten."""
    others = (old for old in lessons if not np.array_equal(old.picture, lesson.picture))
    return (*others, lesson)[-MAX_LESSONS:]


def taught(reader: Reader, lessons: Sequence[Lesson]) -> Reader:
    """Gradient descent on the lessons alone, stopped as soon as they are learnt.

    A plain step would also move every drawing that shares features with a lesson. So each step goes along what is
    peculiar to the lesson: its features, less the directions that most drawings have in common.
    """
    if not lessons:
        return reader
    X = reader.features(np.array([lesson.picture for lesson in lessons]))
    wanted = np.eye(len(reader.theta))[[lesson.digit for lesson in lessons]]
    peculiar = X - X @ reader.common.T @ reader.common  # (lessons, features)
    effect = X @ peculiar.T  # of a step for one lesson on the scores of another
    rate = 1 / np.abs(effect).sum(1, keepdims=True)
    before, amounts = scores(reader.theta, X), np.zeros_like(wanted)
    for _ in range(_STEPS):
        error = wanted - softmax(before + effect @ amounts)
        unlearnt = error.max(1, keepdims=True) > 1 - _GOAL
        if not unlearnt.any():
            break
        amounts += rate * error * unlearnt
    return replace(reader, theta=reader.theta + np.pad(amounts.T @ peculiar, ((0, 0), (1, 0))))


def common_directions(features: NDArray[np.float64]) -> NDArray[np.float64]:
    """C such that I - CᵀC is proportional to the inverse of the second moments, the small ones taken as equal."""
    sizes, directions = np.linalg.eigh(features.T @ features)
    sizes = sizes.clip(1e-6 * sizes[-1] + 1e-12)
    return np.sqrt(1 - sizes[-_COMMON - 1] / sizes[-_COMMON:, None]) * directions.T[-_COMMON:]
