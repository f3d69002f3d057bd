"""The data sets that ship with the app, each with its credit and licence."""

import gzip
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from softmax_lab.io import read
from softmax_lab.tables import Table

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    """A bundled file, the column to predict in it, and the training options that it opens with."""

    title: str
    about: str
    credit: str
    licence: str
    target: str
    path: Path
    options: Mapping[str, Any] = field(default_factory=dict)  # none means automatic training


FIRST_EXAMPLE = "bills"  # what a new visitor sees

EXAMPLES = {
    "bills": Example(
        title="Penguin bills",
        about="342 penguins of three species, each with the length and depth of its bill.",
        credit="Kristen Gorman and Palmer Station LTER, prepared by Allison Horst and Alison Hill",
        licence="CC0",
        target="species",
        path=_FOLDER / "bills.csv",
        # Short steps from a start that gets nearly every row wrong, so that there is learning to watch.
        options={"optimiser": "batch", "rate": 0.05, "steps": 1000, "l2": 0.01, "start": "random", "seed": 1},
    ),
    "iris": Example(
        title="Iris flowers",
        about="150 flowers of three species, each with four measurements.",
        credit="Edgar Anderson (1935) and R. A. Fisher (1936), UCI Machine Learning Repository",
        licence="CC BY 4.0",
        target="species",
        path=_FOLDER / "iris.csv",
    ),
    "wine": Example(
        title="Wine",
        about="178 Italian wines from three cultivars, each with 13 chemical measurements.",
        credit="Stefan Aeberhard and M. Forina, UCI Machine Learning Repository",
        licence="CC BY 4.0",
        target="cultivar",
        path=_FOLDER / "wine.csv",
    ),
    "penguins": Example(
        title="Palmer penguins",
        about="344 penguins of three species, with numbers, categories and a few missing cells.",
        credit="Kristen Gorman and Palmer Station LTER, prepared by Allison Horst and Alison Hill",
        licence="CC0",
        target="species",
        path=_FOLDER / "penguins.csv",
    ),
    "messages": Example(
        title="Support messages",
        about="1,200 generated messages to an online shop, each sorted into one of six queues.",
        credit="Generated for Softmax Lab",
        licence="MIT",
        target="queue",
        path=_FOLDER / "messages.csv",
    ),
    "digits": Example(
        title="Handwritten digits",
        about="5,000 MNIST digits, each a picture of 28 × 28 grey pixels.",
        credit="Yann LeCun, Corinna Cortes and Christopher J. C. Burges",
        licence="CC BY-SA 3.0",
        target="label",
        path=_FOLDER / "digits.csv.gz",
    ),
}


@cache
def load(name: str) -> Table:
    """Return the table of the example with that key, read as an uploaded file would be."""
    path = EXAMPLES[name].path
    data = path.read_bytes()
    return read(gzip.decompress(data) if path.suffix == ".gz" else data, f"{name}.csv")
