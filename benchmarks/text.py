"""Text and many-level columns: the default model's accuracy, time and memory, through `softmax_lab.train`.

The banking77 rows need a folder with banking77_train.csv and banking77_test.csv. The other tables are generated.
"""

import os
import re
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import softmax_lab
from benchmarks.timing import duration, parser, print_table
from softmax_lab.models.model import Model
from softmax_lab.tables import Table


def accuracy(model: Model, frame: pd.DataFrame) -> float:
    """Return the share of a frame's rows that the model gets right."""
    predicted = model.probabilities(model.parse(Table.from_frame(frame))).argmax(axis=1)
    return float(np.mean(np.array(model.classes)[predicted] == frame[model.target].to_numpy()))


def with_typos(texts: pd.Series) -> list[str]:
    """Drop a letter from 30% of the words of five letters or more."""
    random = np.random.default_rng(0)

    def shortened(word: re.Match[str]) -> str:
        lost = random.integers(len(word[0]))
        return word[0][:lost] + word[0][lost + 1 :] if random.random() < 0.3 else word[0]

    return [re.sub(r"[A-Za-z]{5,}", shortened, text) for text in texts]


def banking77(folder: Path, embeddings: bool) -> Iterator[list[str]]:
    """Yield the accuracy on the published test file, for all training rows and for three samples of ten a class."""
    training, test = (pd.read_csv(folder / f"banking77_{part}.csv") for part in ("train", "test"))
    samples = {
        f"Ten a class, seed {seed}": training.groupby("category").sample(10, random_state=seed) for seed in range(3)
    }
    for name, rows in ({"All rows": training} | samples).items():
        began = time.process_time()
        model = softmax_lab.train(rows, "category", embeddings=embeddings).model
        seconds = time.process_time() - began
        mistyped = "" if embeddings else f"{accuracy(model, test.assign(text=with_typos(test['text']))):.1%}"
        yield [name, f"{model.encoder.width:,}", f"{accuracy(model, test):.1%}", mistyped, duration(seconds)]


def rare_word_messages(count: int, seed: int) -> pd.DataFrame:
    """Return messages in 50 classes. Each has ten Zipf filler words, and two of its class's own 40 rare words."""
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), (32_000, 7))
    words, random = np.array(["".join(word) for word in letters], object), np.random.default_rng(seed)
    y, frequencies = random.integers(50, size=count), 1 / np.arange(1, 30_001)
    filler = 2000 + random.choice(30_000, (count, 10), p=frequencies / frequencies.sum())
    chosen = random.permuted(np.hstack([filler, 40 * y[:, None] + random.integers(40, size=(count, 2))]), axis=1)
    return pd.DataFrame({"message": list(map(" ".join, words[chosen])), "class": [f"class {label}" for label in y]})


def many_levels(count: int, seed: int) -> tuple[pd.DataFrame, float]:
    """Return rows whose class follows a 1,000-level column four times in five, and the accuracy of the true look-up."""
    usual, random = np.random.default_rng(0).integers(20, size=1000), np.random.default_rng(seed)
    level = random.integers(1000, size=count)
    y = np.where(random.random(count) < 0.8, usual[level], random.integers(20, size=count))
    cells = {"shop": [f"S{number:04}" for number in level], "noise": random.normal(size=count).round(2)}
    return pd.DataFrame(cells | {"class": [f"class {label}" for label in y]}), float(np.mean(y == usual[level]))


def by_command(frame: pd.DataFrame) -> tuple[Model, str, str]:
    """Train by the command, and return the model, its processor time and its peak memory."""
    with TemporaryDirectory() as folder:
        file, saved = Path(folder) / "table.csv", Path(folder) / "model.json"
        frame.to_csv(file, index=False)
        command = [sys.executable, "-m", "softmax_lab.cli", "train", str(file), "--target", "class", "-o", str(saved)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            usage = os.wait4(process.pid, 0)[2]
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return softmax_lab.load_model(saved), duration(usage.ru_utime + usage.ru_stime), f"{megabytes:,.0f} MB"


def generated() -> Iterator[list[str]]:
    """Yield the accuracy on fresh rows for each generated table."""
    model, *cost = by_command(many_levels(30_000, 1)[0])
    fresh, lookup = many_levels(20_000, 2)
    yield ["1,000 levels, 30,000 rows", f"{accuracy(model, fresh):.1%}, and the look-up {lookup:.1%}", *cost]
    for count in (5000, 200_000):
        model, *cost = by_command(rare_word_messages(count, 1))
        yield [f"{count:,} messages", f"{accuracy(model, rare_word_messages(5000, 2)):.1%}", *cost]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--datasets", type=Path, help="the folder with banking77; without it, the generated tables")
    arguments.add_argument("--embeddings", action="store_true", help="offer sentence embeddings to the search")
    options = arguments.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    if options.datasets:
        header = ["Training rows", "Features", "Test accuracy", "With typos", "Processor time"]
        print_table("banking77", header, banking77(options.datasets, options.embeddings))
    else:
        print_table(
            "Generated tables", ["Table", "Accuracy on fresh rows", "Processor time", "Peak memory"], generated()
        )
