"""Train the digit readers and overwrite their weights: python -m softmax_lab.models.digits.rebuild"""

import numpy as np
from numpy.typing import NDArray

from softmax_core import fit
from softmax_lab.drawing.handwriting import scribble, write
from softmax_lab.drawing.ink import render
from softmax_lab.drawing.reader import SCRIBBLE, VIEWS, WEIGHTS, Reader
from softmax_lab.drawing.teaching import common_directions
from softmax_lab.examples import load
from softmax_lab.features.images import find_pixels, pictures
from softmax_lab.features.strokes import Pictures
from softmax_lab.schema import as_numbers

SEED = 0
PER_CLASS = 3000  # generated drawings
L2 = {"strokes": 1e-4, "pixels": 1e-3}
_REAL = 3  # copies of each MNIST digit, so that generated hands don't drown the real ones


def training_set() -> tuple[Pictures, NDArray[np.int64]]:
    """The bundled MNIST digits, then generated digits and scribbles in pens of many widths."""
    rng = np.random.default_rng(SEED)
    labels = np.tile(np.arange(SCRIBBLE + 1), PER_CLASS)
    drawings = (scribble(rng) if label == SCRIBBLE else write(label, rng) for label in labels)
    drawn = [render(strokes, pen=rng.uniform(1.2, 3.2)) for strokes in drawings]
    table = load("digits")
    scanned = pictures(table, find_pixels(table, "label")) / 255
    known = as_numbers(table["label"]).values.astype(int)
    return np.concatenate([scanned] * _REAL + [np.array(drawn)]), np.concatenate([known] * _REAL + [labels])


def train(view: str, images: Pictures, labels: NDArray[np.int64]) -> Reader:
    features = VIEWS[view](images).astype(float)
    return Reader(view, fit(features, labels, L2[view]).theta, common_directions(features))


def main() -> None:
    images, labels = training_set()
    arrays = {}
    for view in VIEWS:
        reader = train(view, images, labels)
        arrays[f"{view}_theta"] = reader.theta.astype(np.float32)
        arrays[f"{view}_common"] = reader.common.astype(np.float16)
    np.savez_compressed(WEIGHTS, allow_pickle=False, **arrays)
    print(f"Trained on {len(labels):,} pictures and wrote {WEIGHTS}")


if __name__ == "__main__":
    main()
