"""A model that the visitor trained on a table of digit pictures, as a reader of drawings."""

import numpy as np
from PIL import Image

from softmax_lab.drawing.corrections import common_directions
from softmax_lab.drawing.ink import BOX
from softmax_lab.drawing.reader import FEATURE_MAPS, SCRIBBLE, DigitReader
from softmax_lab.features.picture import PictureEncoder
from softmax_lab.features.strokes import SIDE, Pictures
from softmax_lab.models.model import Model
from softmax_lab.tables import Table

_SAMPLE = 500  # rows
_NEVER = -30.0  # the intercept for a class that was absent from training, which makes its probability negligible


def reader_from_model(model: Model, table: Table) -> DigitReader | None:
    """Wrap a model that was trained on `table` as a DigitReader.

    Returns None unless the model's only input is a picture and all its classes are digits.
    """
    encoder = model.encoder.picture
    if encoder is None or encoder.width != model.encoder.width or set(model.classes) - set("0123456789"):
        return None
    sample = model.parse(table.take(slice(None, None, max(1, len(table) // _SAMPLE))))
    usual = PictureEncoder.learn(sample, encoder.pixels, standardise=True, strokes=False)  # the file's paper and ink
    height = np.median((usual.images(sample).max(2) > 0.1).sum(1)) / encoder.side
    # A drawing is trimmed until it fills as much of its frame as the table's digits do.
    margin = max(0.0, SIDE - BOX / max(height, 0.1)) / 2
    box, size = (margin, margin, SIDE - margin, SIDE - margin), (encoder.side, encoder.side)

    def prepare(pictures: Pictures) -> Pictures:
        """Crop, resize and rescale drawings (m, SIDE, SIDE) to match the model's training pictures."""
        framed = np.array([Image.fromarray(each).resize(size, Image.Resampling.BILINEAR, box) for each in pictures])
        return (usual.paper + framed * (usual.ink - usual.paper) - encoder.paper) / (encoder.ink - encoder.paper)

    theta = np.zeros((SCRIBBLE + 1, model.theta.shape[1]))
    theta[:, 0] = _NEVER
    theta[[int(name) for name in model.classes]] = model.theta - model.theta.mean(0)
    feature_map = "strokes" if encoder.strokes else "pixels"
    features = FEATURE_MAPS[feature_map](encoder.images(sample)).astype(float)
    return DigitReader(feature_map, theta, common_directions(features), prepare)
