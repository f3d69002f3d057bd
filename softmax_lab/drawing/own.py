"""A model that the visitor trained on a table of digit pictures, as a reader of drawings."""

import numpy as np
from PIL import Image

from softmax_lab.drawing.ink import BOX
from softmax_lab.drawing.reader import SCRIBBLE, VIEWS, Reader
from softmax_lab.drawing.teaching import common_directions
from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.features.strokes import SIDE, Pictures
from softmax_lab.models.model import Model
from softmax_lab.tables import Table

_SAMPLE = 500  # rows
_NEVER = -30.0  # the intercept of a class that the model has not met


def own_reader(model: Model, table: Table) -> Reader | None:
    """None unless the model reads a picture alone and its classes are digits. `table` is what it was trained on."""
    source, *others = model.encoder.sources
    if others or model.encoder.products or not isinstance(source, Picture) or set(model.classes) - set("0123456789"):
        return None
    sample = Rows.of(table.take(slice(None, None, max(1, len(table) // _SAMPLE))))
    usual = Picture.learn(sample, source.pixels, standardise=True, strokes=False)  # the file's paper and ink
    height = np.median((usual.images(sample).max(2) > 0.1).sum(1)) / source.side
    margin = (
        max(0.0, SIDE - BOX / max(height, 0.1)) / 2
    )  # trimmed from a drawing, so that it fills as much of its frame
    box = (margin, margin, SIDE - margin, SIDE - margin)

    def prepare(pictures: Pictures) -> Pictures:
        size = (source.side, source.side)
        framed = np.array(
            [Image.fromarray(picture).resize(size, Image.Resampling.BILINEAR, box) for picture in pictures]
        )
        return (usual.paper + framed * (usual.ink - usual.paper) - source.paper) / (source.ink - source.paper)

    theta = np.zeros((SCRIBBLE + 1, model.theta.shape[1]))
    theta[:, 0] = _NEVER
    theta[[int(name) for name in model.classes]] = model.theta - model.theta.mean(0)
    view = "strokes" if source.strokes else "pixels"
    return Reader(view, theta, common_directions(VIEWS[view](source.images(sample)).astype(float)), prepare)
