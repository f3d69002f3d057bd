"""How well digits are read: real pen drawings by the shipped readers, and MNIST by a model from `softmax-lab train`."""

import gzip
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import duration, parser, print_table
from softmax_lab.drawing.evidence import SURE
from softmax_lab.drawing.ink import as_strokes, render
from softmax_lab.drawing.paths import Stroke
from softmax_lab.drawing.photo import find_digit
from softmax_lab.drawing.reader import FEATURE_MAPS, shipped_reader
from softmax_lab.errors import InputError
from softmax_lab.examples import EXAMPLES
from softmax_lab.models.storage import load_model
from softmax_lab.tables import Table
from tests.drawing.photos import SCENES, compose
from tests.support.live import LAUNCHER

Drawing = list[Stroke]


def _size(strokes: Drawing) -> float:
    return float(np.ptp(np.concatenate(strokes), axis=0).max())


CHANGES: dict[str, Callable[[Drawing], Drawing]] = {
    "moved and 20 times smaller": lambda strokes: [line / 20 + (900, -40) for line in strokes],
    "every third point only": lambda strokes: [np.vstack([line[::3], line[-1:]]) for line in strokes],
    "snapped to a 12 × 12 grid": lambda strokes: [(12 * line / _size(strokes)).round() for line in strokes],
    "60% wider": lambda strokes: [line * (1.6, 1) for line in strokes],
    "with a stray tap": lambda strokes: [*strokes, strokes[0][:1] + 2 * _size(strokes)],
}


def _scores(feature_map: str, digits: np.ndarray, drawings: list[Drawing]) -> list[str]:
    probabilities = np.array([shipped_reader(feature_map).probabilities(render(strokes)) for strokes in drawings])
    right, sure = probabilities.argmax(1) == digits, probabilities.max(1) >= SURE
    share, worst = min((right[digits == digit].mean(), digit) for digit in np.unique(digits))
    return [f"{right.mean():.1%}", f"{share:.1%} ({worst})", f"{1 - sure.mean():.1%}", f"{right[sure].mean():.1%}"]


def pen_digits(path: Path) -> Iterator[list[str]]:
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    digits = np.array([record["digit"] for record in records])
    drawings, half = [as_strokes(record["strokes"]) for record in records], len(records) // 2
    for feature_map in FEATURE_MAPS:
        for name, part in {"all": slice(None), "first half": slice(half), "second half": slice(half, None)}.items():
            yield [feature_map, name, *_scores(feature_map, digits[part], drawings[part])]
    for name, change in CHANGES.items():
        yield ["strokes", f"second half, {name}", *_scores("strokes", digits[half:], [*map(change, drawings[half:])])]


def photos(path: Path, count: int) -> Iterator[list[str]]:
    """Compose a photo of each of the file's last drawings, taking the scenes in turn, and read it."""
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()[-count:]]
    rng, outcomes = np.random.default_rng(0), []
    for record, scene in zip(records, cycle(SCENES)):
        try:
            found = find_digit(compose(record["strokes"], scene, rng))
        except InputError:
            outcomes.append((False, True))
            continue
        probabilities = shipped_reader("strokes").probabilities(found.picture)
        outcomes.append((probabilities.argmax() == record["digit"], found.is_doubtful(probabilities)))
    parts = {scene: slice(first, None, len(SCENES)) for first, scene in enumerate(SCENES)} | {"all": slice(None)}
    for name, part in parts.items():
        right, doubtful = np.array(outcomes[part]).T
        yield [name, f"{len(right):,}", *(f"{share.mean():.1%}" for share in (right, doubtful, ~right & ~doubtful))]


def picture_tables(test: Path, others: list[Path]) -> Iterator[list[str]]:
    unseen = pd.read_csv(test)
    with tempfile.TemporaryDirectory() as folder:
        bundled, saved = Path(folder, "bundled.csv"), Path(folder, "model.json")
        bundled.write_bytes(gzip.decompress(EXAMPLES["digits"].path.read_bytes()))
        for file in (bundled, *others):
            began = time.perf_counter()
            subprocess.run(
                [*LAUNCHER, "train", file, "--target", "label", "-o", saved], check=True, capture_output=True
            )
            seconds, model = time.perf_counter() - began, load_model(saved)
            right = (
                np.array(model.classes, int)[model.probabilities(model.parse(Table.from_frame(unseen))).argmax(1)]
                == unseen["label"]
            )
            yield [file.name, f"{model.rows:,}", model.shape, duration(seconds), f"{right.mean():.2%}"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pen-digits", type=Path, help='a file with {"digit": 7, "strokes": […]} on each line')
    options.add_argument("--photos", type=int, default=0, help="how many of those drawings to compose photos of")
    options.add_argument("--test", type=Path, help="unseen digits in Kaggle's layout: label, pixel0 … pixel783")
    options.add_argument("--train", type=Path, nargs="*", default=[], help="more tables in that layout to train on")
    arguments = options.parse_args()
    if not (arguments.pen_digits or arguments.test):
        print("Digits are measured on public data: give --pen-digits, --test or both.")
    if arguments.pen_digits:
        header = ["Features", "Drawings", "Right", "Worst digit", "Doubtful", "Right when not doubtful"]
        print_table("Pen digits", header, pen_digits(arguments.pen_digits))
    if arguments.pen_digits and arguments.photos:
        header = ["Scene", "Photos", "Right", "Doubtful", "Wrong without doubt"]
        print_table("Composed photos", header, photos(arguments.pen_digits, arguments.photos))
    if arguments.test:
        header = ["Table", "Rows", "Chosen shape", "File to model", "Right on the unseen digits"]
        print_table("Tables of pictures", header, picture_tables(arguments.test, arguments.train))


if __name__ == "__main__":
    main()
