"""Synthetic handwriting: pen strokes generated from the digits' shapes, with random distortions."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from softmax_lab.drawing.paths import Stroke, path_length, resample
from softmax_lab.drawing.shapes import SHAPES

_CHOICE = re.compile(r"\(([^()]*)\)")
_POINT = re.compile(r"(-?\d+),(-?\d+)(\*?)")
_STEPS = np.linspace(0, 1, 5)[1:, None, None]  # the parameter values sampled along each spline segment


def write(digit: int, rng: Generator) -> list[Stroke]:
    """Return the strokes of a digit, in a random one of its shapes and a random hand."""
    path = SHAPES[digit][rng.integers(len(SHAPES[digit]))]
    while _CHOICE.search(path):
        path = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), path)
    shake = rng.uniform(0.5, 4)
    strokes = []
    for part in path.split(";"):
        marks = _POINT.findall(part)
        points = np.array([mark[:2] for mark in marks], float) + rng.normal(0, shake, (len(marks), 2))
        corners = np.array([bool(mark[2]) and rng.random() < 0.85 for mark in marks])
        strokes.append(_hermite_spline(points, corners) + rng.normal(0, shake / 2, 2))
    if len(strokes) > 1 and rng.random() < 0.15:  # join the strokes, as if the pen was not lifted
        strokes = [np.concatenate(strokes)]
    mouse = rng.random()
    if mouse < 0.1:  # jitter, as from a slowly moved mouse
        strokes = [stroke + rng.normal(0, 1.5, stroke.shape) for stroke in strokes]
    elif mouse < 0.25:  # few points joined by straight lines, as from a quickly moved mouse
        gap = sum(map(path_length, strokes)) / rng.uniform(7, 16)
        strokes = [resample(stroke, round(path_length(stroke) / gap) + 2) for stroke in strokes]
    return _warp(strokes, rng)


def write_on_pad(digit: int, rng: Generator) -> list[Stroke]:
    """Return the strokes of a digit, in the middle of a unit square."""
    strokes = write(digit, rng)
    points = np.concatenate(strokes)
    low, high = points.min(0), points.max(0)
    return [0.5 + 0.7 * (stroke - (low + high) / 2) / (high - low).max() for stroke in strokes]


def neat_three() -> list[Stroke]:
    """Return the strokes of a tidy 3, in the middle of a unit square."""
    points = np.array([(32, 25), (50, 16), (66, 28), (59, 43), (45, 48), (63, 54), (69, 70), (50, 84), (29, 76)]) / 100
    cusp = np.arange(len(points)) == 4
    return [_hermite_spline(points, cusp)]


def scribble(rng: Generator) -> list[Stroke]:
    """Return random strokes that are, nearly always, no digit."""
    count = rng.integers(1, 5)
    if rng.random() < 0.05:
        return list(rng.uniform(0, 100, (count, 1, 2)))  # taps
    sizes = rng.integers(2, 2 + 14 // count, count) + (4 if count == 1 else 0)
    angular = rng.random() < 0.4
    strokes = [_hermite_spline(rng.uniform(0, 100, (size, 2)), np.full(size, angular)) for size in sizes]
    flat = rng.uniform(0, 0.4) if rng.random() < 0.1 else 1
    return [stroke * (1, flat) for stroke in strokes]


def _warp(strokes: Sequence[Stroke], rng: Generator) -> list[Stroke]:
    """The same drawing bent by slow waves, then made wider or narrower, slanted and turned."""
    points = np.concatenate(strokes)
    middle, size = points.mean(0), np.ptp(points, axis=0).max() or 1.0
    waves, phases = rng.normal(0, 3, (2, 4)), rng.uniform(0, 2 * np.pi, 4)
    heights = rng.normal(0, 0.036, (4, 2))
    stretch, slant, turn = rng.normal((0.05, -0.08, 0), (0.27, 0.22, 0.13))
    cos, sin = np.cos(turn), np.sin(turn)
    linear = np.array([[np.exp(stretch), 0], [slant, 1]]) @ np.array([[cos, sin], [-sin, cos]])
    scaled = ((stroke - middle) / size for stroke in strokes)
    return [(line + np.sin(line @ waves + phases) @ heights) @ linear for line in scaled]


def _hermite_spline(points: Stroke, corners: np.ndarray) -> Stroke:
    """Return samples of a cubic Hermite spline through the points, (points, 2).

    The tangent at a point is parallel to the chord between its neighbours, or zero where `corners` is true.
    """
    chords = np.diff(points, axis=0)
    heading = np.gradient(points, axis=0)
    heading *= ~corners[:, None] / (np.linalg.norm(heading, axis=1, keepdims=True) + 1e-9)
    lengths = np.linalg.norm(chords, axis=1, keepdims=True)
    t = _STEPS
    bend = (1 - t) * heading[:-1] - t * heading[1:]
    segments = points[:-1] + t * t * (3 - 2 * t) * chords + t * (1 - t) * lengths * bend  # (steps, segments, 2)
    return np.concatenate([points[:1], segments.transpose(1, 0, 2).reshape(-1, 2)])
