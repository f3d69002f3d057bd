"""Pen strokes to a picture laid out as MNIST's are: the digit fills a 20-pixel box and its ink is centred."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from softmax_lab.drawing.paths import Stroke
from softmax_lab.errors import InputError
from softmax_lab.features.strokes import SIDE, Pictures

BOX = 20  # pixels along the digit's longer side
PEN = 2.0  # pixels across
MAX_POINTS = 20_000

_SPECK = 0.06  # a stroke below this share of the largest stroke's size is a dot
_STRAY = 0.1  # a dot further outside the other strokes than this share of their size is a stray tap
_MOST_STRAYS = 3
_BLOCK = 256  # segments at a time, which bounds the memory
_AT = np.arange(SIDE, dtype=np.float32) - np.float32((SIDE - 1) / 2)
_MALFORMED = "A drawing is a list of strokes, and each stroke is a list of (x, y) points."


def as_strokes(strokes: Iterable[ArrayLike]) -> list[Stroke]:
    """Return the strokes as (points, 2) arrays, without empty ones. Raises InputError if they are no drawing."""
    try:
        lines = [line for stroke in strokes if len(line := np.asarray(stroke, dtype=float))]
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(_MALFORMED) from error
    if not lines:
        raise InputError("The drawing is empty: it has no points.")
    if any(line.ndim != 2 or line.shape[1] != 2 for line in lines):
        raise InputError(_MALFORMED)
    if sum(map(len, lines)) > MAX_POINTS:
        raise InputError(f"The drawing has more than {MAX_POINTS:,} points.")
    if not all(np.isfinite(line).all() for line in lines):
        raise InputError("The drawing has a point that is missing or infinite.")
    return lines


def render(strokes: Sequence[Stroke], pen: float = PEN) -> Pictures:
    """Return a picture, (SIDE, SIDE) with ink in 0..1, of strokes with y down, whatever their position and size."""
    strokes = _without_strays(strokes)
    # Each stroke's last point is also a segment of no length, so that a tap leaves a dot.
    starts = np.concatenate(strokes)
    ends = np.concatenate([np.concatenate([line[1:], line[-1:]]) for line in strokes])
    low, high = starts.min(0) / 2, starts.max(0) / 2  # halved, so that their sum and difference can't overflow
    radius = (high - low).max() or 1.0
    starts, ends = (
        ((points - (low + high)) / radius * (BOX - pen) / 2).astype(np.float32) for points in (starts, ends)
    )
    centre = centre_of_ink(_rasterise(starts, ends, pen))
    return _rasterise(starts - centre, ends - centre, pen)


def centre_of_ink(picture: Pictures) -> NDArray[np.float32]:
    """Return the ink's centre of mass as (x, y), in pixels from the middle of the picture."""
    return np.array([picture.sum(0) @ _AT, picture.sum(1) @ _AT]) / picture.sum()


def _without_strays(strokes: Sequence[Stroke]) -> list[Stroke]:
    """Drop a few stray taps, which would shrink the digit into a corner. A digit that is made of dots keeps them."""
    lows, highs = (np.array([end(line, axis=0) / 4 for line in strokes]) for end in (np.min, np.max))
    sizes = (highs - lows).max(1)
    dots = sizes < _SPECK * sizes.max()
    low, high = lows[~dots].min(0), highs[~dots].max(0)
    strays = dots & (np.maximum(low - highs, lows - high).max(1) > _STRAY * (high - low).max())
    few = strays.sum() <= _MOST_STRAYS
    return [line for line, stray in zip(strokes, strays, strict=True) if not (stray and few)]


def _rasterise(starts: NDArray[np.float32], ends: NDArray[np.float32], pen: float) -> Pictures:
    """Draw the segments from `starts` to `ends`, each (segments, 2), as an anti-aliased (SIDE, SIDE) picture."""
    blocks = (slice(first, first + _BLOCK) for first in range(0, len(starts), _BLOCK))
    distance = np.min([_distance(starts[block], ends[block]) for block in blocks], axis=0)
    return np.clip((pen + 1) / 2 - distance, 0, 1)


def _distance(starts: NDArray[np.float32], ends: NDArray[np.float32]) -> Pictures:
    """Return each pixel's distance from the nearest of the segments, (SIDE, SIDE)."""
    (x, y), (run, rise) = starts.T[:, :, None, None], (ends - starts).T[:, :, None, None]
    dx, dy = _AT - x, _AT[:, None] - y  # (segments, 1, SIDE), (segments, SIDE, 1)
    along = np.clip((dx * run + dy * rise) / (run * run + rise * rise + np.float32(1e-12)), 0, 1)
    return np.sqrt(((dx - along * run) ** 2 + (dy - along * rise) ** 2).min(0))
