"""Train the digit readers and overwrite their weights: python -m softmax_lab.models.digits.rebuild"""

import numpy as np
from numpy.typing import NDArray

from softmax_core import fit
from softmax_lab.drawing.corrections import common_directions
from softmax_lab.drawing.handwriting import scribble, write
from softmax_lab.drawing.ink import render
from softmax_lab.drawing.reader import FEATURE_MAPS, SCRIBBLE, WEIGHTS, DigitReader
from softmax_lab.examples import load
from softmax_lab.features.images import find_pixels, pictures
from softmax_lab.features.strokes import Pictures
from softmax_lab.schema import as_numbers

SEED = 0
PER_CLASS = 3000  # generated drawings
L2 = {"strokes": 1e-4, "pixels": 1e-3}
_MNIST_COPIES = 3  # so that generated hands don't drown the real ones


def training_set() -> tuple[Pictures, NDArray[np.int64]]:
    """Return pictures (m, 28, 28) and labels (m,): the bundled MNIST digits, then generated digits and scribbles."""
    rng = np.random.default_rng(SEED)
    labels = np.tile(np.arange(SCRIBBLE + 1), PER_CLASS)
    drawings = (scribble(rng) if label == SCRIBBLE else write(label, rng) for label in labels)
    drawn = [render(strokes, pen=rng.uniform(1.2, 3.2)) for strokes in drawings]
    table = load("digits")
    scanned = pictures(table, find_pixels(table, "label")) / 255
    known = as_numbers(table["label"]).values.astype(int)
    images = np.concatenate([np.tile(scanned, (_MNIST_COPIES, 1, 1)), drawn])
    return images, np.concatenate([np.tile(known, _MNIST_COPIES), labels])


def train(feature_map: str, images: Pictures, labels: NDArray[np.int64]) -> DigitReader:
    """Fit a reader to the pictures, on "strokes" or "pixels"."""
    features = FEATURE_MAPS[feature_map](images).astype(float)
    return DigitReader(feature_map, fit(features, labels, L2[feature_map]).theta, common_directions(features))


def main() -> None:
    """Train both readers and write their weights."""
    images, labels = training_set()
    arrays = {}
    for feature_map in FEATURE_MAPS:
        reader = train(feature_map, images, labels)
        arrays[f"{feature_map}_theta"] = reader.theta.astype(np.float32)
        arrays[f"{feature_map}_common"] = reader.common_directions.astype(np.float16)
    np.savez_compressed(WEIGHTS, allow_pickle=False, **arrays)
    print(f"Trained on {len(labels):,} pictures and wrote {WEIGHTS}")


if __name__ == "__main__":
    main()
