"""Finding the written digit among everything else in a photo.

A *mark* is a connected patch that is darker, or lighter, than what lies on both sides of it. Wood grain, a paper's
shadow and a pen on the desk make marks too. The digit is the one that looks most like writing: a line of some size
that stands out from one plain surface, stays inside the picture and lies near its middle.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy  # which loads ndimage on first use, so that the page opens without it
from numpy.typing import NDArray

Shades = NDArray[np.float32]  # (height, width)
Pixels = NDArray[np.bool_]  # (height, width)
Bounds = tuple[slice, slice]

WIDEST_LINES = (13, 41, 129)  # pixels: marks are looked for at each scale, from a ballpoint to a close-up of a marker
FAINTEST = 0.05  # contrast, in log brightness, below which a mark is taken for noise
RIVALRY = 0.6  # another mark with this share of the best one's score could be the digit too

_FLARE = 0.15  # added to brightness before its logarithm, so that noise in the dark is not taken for contrast
_CAMERA_NOISE = 0.03  # the most contrast that noise alone gives blank paper. More than this is a surface's texture
_SMALLEST = 14  # pixels along a digit's longer side
_MOST_MARKS = 12  # that are scored at each scale


@dataclass(frozen=True, eq=False)
class MarkLayer:
    """The dark or the light marks of a photo, up to one line width."""

    contrast: Shades  # how far each pixel stands out from the surface round it
    labels: NDArray[np.int32]  # each pixel's mark, counted from 1, or 0
    boxes: list[Bounds]  # of each mark
    areas: NDArray[np.intp]  # of each mark, in pixels
    strengths: NDArray[np.float64]  # each mark's mean contrast
    unevenness: NDArray[np.float64]  # how much the surface's brightness changes under each mark, on average


@dataclass(frozen=True, eq=False)
class Mark:
    """One mark of a layer, with a score for how much it looks like writing."""

    layer: MarkLayer
    index: int
    score: float

    @property
    def box(self) -> Bounds:
        """The rows and columns that the mark spans."""
        return self.layer.boxes[self.index]


def find_writing(grey: Shades) -> tuple[Pixels, bool] | None:
    """Return the digit's pixels, cropped, and whether something elsewhere in the photo could be the digit too.

    `grey` is each pixel's brightness in 0..1. None means that nothing stands out from its background.
    """
    marks = [mark for layer in _layers(grey) for mark in _scored_marks(layer)]
    best = max(marks, key=lambda mark: mark.score, default=None)
    if best is None or best.score <= 0:
        return None
    digit = _with_nearby_strokes(best)
    box = scipy.ndimage.find_objects(digit.astype(np.int8))[0]
    rivals = (mark for mark in marks if not _overlap(mark.box, box))
    return digit[box], any(mark.score > RIVALRY * best.score for mark in rivals)


def _layers(grey: Shades) -> Iterator[MarkLayer]:
    """Yield a layer for dark ink and one for light ink, at each line width."""
    ndimage = scipy.ndimage
    # A shadow multiplies brightness, so in logarithms ink has much the same contrast inside it as outside.
    brightness = np.log(ndimage.gaussian_filter(grey, 0.8) + _FLARE)
    for shade in (brightness, -brightness):
        for width in WIDEST_LINES:
            surface = _without_lines(shade, width)
            contrast = surface - shade
            contrast -= min(np.median(contrast[::4, ::4]), _CAMERA_NOISE)
            # Each pixel is compared with the strongest ink nearby, to separate a digit from ruled lines under it.
            inked = contrast > np.maximum(FAINTEST, 0.42 * ndimage.maximum_filter(contrast, 25))
            labels, _ = ndimage.label(inked, np.ones((3, 3)))
            areas = np.bincount(labels[inked])[1:]
            strengths = np.bincount(labels[inked], contrast[inked])[1:] / areas
            unevenness = np.bincount(labels[inked], ndimage.morphological_gradient(surface, 15)[inked])[1:] / areas
            yield MarkLayer(contrast, labels, ndimage.find_objects(labels), areas, strengths, unevenness)


def _without_lines(shade: Shades, width: int) -> Shades:
    """Fill in every dark line that is narrower than `width` (a morphological closing).

    The picture is first continued beyond its edges, so that a sliver of table counts as broad and is left alone.
    """
    margin = width // 2
    return scipy.ndimage.grey_closing(np.pad(shade, margin, "edge"), width)[margin:-margin, margin:-margin]


def _scored_marks(layer: MarkLayer) -> Iterator[Mark]:
    """Yield the layer's most prominent marks, scored."""
    sizes = np.array([_longer_side(box) for box in layer.boxes])
    prominence = (layer.strengths / (layer.unevenness + 0.02)) ** 2 * np.minimum(sizes, 80) * (sizes >= _SMALLEST)
    for index in np.argsort(-prominence)[:_MOST_MARKS]:
        if prominence[index] > 0:
            yield Mark(layer, index, _score(layer, index))


def _score(layer: MarkLayer, index: int) -> float:
    """Return how much a mark looks like writing: the product of clarity, slenderness, containment, centrality, size."""
    box, shape = layer.boxes[index], np.array(layer.labels.shape)
    size = _longer_side(box)
    # Joints between planks, cables and ruled lines run out of the picture.
    edges_met = sum((span.start == 0) + (span.stop == length) for span, length in zip(box, shape, strict=True))
    containment = 0.4 ** min(edges_met, 2)
    # People aim at the digit, and not at the pen beside the paper.
    middle = np.array([(span.start + span.stop) / 2 for span in box]) / shape - 0.5
    centrality = np.exp(-6 * middle @ middle)
    # Specks are small, and a scale that is too fine for the pen finds only part of a line.
    extent = size / (size + 30) * layer.areas[index] ** 0.05
    return float(_clarity(layer, index) ** 2 * _slenderness(layer, index) * containment * centrality * extent)


def _clarity(layer: MarkLayer, index: int) -> float:
    """Return 0..1, near 1 for a strong mark on one plain surface.

    Wood grain lies among more grain, and the shadow of a paper's edge lies between two different surfaces.
    """
    around = _grown(layer.boxes[index], 14)
    mark = layer.labels[around] == index + 1
    halo = scipy.ndimage.maximum_filter(mark, 29) & ~scipy.ndimage.maximum_filter(mark, 7)
    clutter = np.abs(layer.contrast[around][halo]).sum() / max(halo.sum(), 1) + layer.unevenness[index]
    return layer.strengths[index] / (layer.strengths[index] + 6 * clutter + 0.08)


def _slenderness(layer: MarkLayer, index: int) -> float:
    """Return 1 for a line, falling to 0 for a blob such as a whole sticky note or a knot in the wood."""
    box = layer.boxes[index]
    if layer.areas[index] > 0.6 * _longer_side(box) ** 2:
        return 0.0
    mark = np.pad(layer.labels[box] == index + 1, 1)
    thickness = 4 * scipy.ndimage.distance_transform_cdt(mark, "taxicab")[mark].mean() - 2  # from mean edge distance
    return np.clip((0.3 - thickness / _longer_side(box)) / 0.1, 0, 1)


def _with_nearby_strokes(main: Mark) -> Pixels:
    """Return the pixels of a mark and of the digit's other strokes: marks close by, in like ink on a plain surface."""
    layer = main.layer
    reach = round(0.3 * _longer_side(main.box))
    labels = layer.labels[_grown(main.box, reach)]
    near = np.unique(labels[(labels > 0) & (scipy.ndimage.distance_transform_edt(labels != main.index + 1) < reach)])
    clarity = _clarity(layer, main.index)
    strokes = [
        index
        for index in near - 1
        if 0.55 < layer.strengths[index] / layer.strengths[main.index] < 1.8
        and 0.03 < layer.areas[index] / layer.areas[main.index] < 2
        and _clarity(layer, index) > 0.6 * clarity
    ]
    return np.isin(layer.labels, np.add(strokes, 1))


def _longer_side(box: Bounds) -> int:
    """Return the length of a box's longer side, in pixels."""
    return max(span.stop - span.start for span in box)


def _grown(box: Bounds, margin: int) -> Bounds:
    """Return a box with a margin added on every side."""
    rows, columns = (slice(max(span.start - margin, 0), span.stop + margin) for span in box)
    return rows, columns


def _overlap(first: Bounds, second: Bounds) -> bool:
    """Return whether two boxes share a pixel."""
    return all(a.start < b.stop and b.start < a.stop for a, b in zip(first, second, strict=True))
