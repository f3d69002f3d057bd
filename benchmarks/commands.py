"""What users wait for: imports, a cold start, each command and each page, on a small and a large generated table."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import best_time, duration, parser, print_table
from tests.support import live
from tests.support.samples import mixed_csv
from tests.support.visitor import visitor

SIZES = {"500 rows": 0.049, "20,000 rows": 1.96, "500,000 rows": 49.0}  # megabytes
PAGES = ("train", "explain", "evaluate", "coefficients", "predict", "draw", "data")
IMPORTS = {
    "from softmax_core import fit": "from sklearn.linear_model import LogisticRegression",
    "from softmax_lab import load_model, score": "import pandas, sklearn.pipeline, sklearn.linear_model",
}
COMMANDS = (
    "inspect table.csv",
    "train table.csv --target outcome -o model.json",
    "predict model.json table.csv -o scored.csv",
    "stats table.csv --target outcome",
)


def _timed(*words: str, cwd: str | None = None) -> float:
    return best_time(partial(subprocess.run, words, cwd=cwd, check=True, capture_output=True), repeats=3)


def imports() -> Iterator[list[object]]:
    for pair in IMPORTS.items():
        ours, theirs = (_timed(sys.executable, "-c", line) for line in pair)
        yield [f"`{pair[0]}`", duration(ours), f"`{pair[1]}`", duration(theirs), f"{theirs / ours:.1f}×"]


def commands(files: dict[str, bytes]) -> Iterator[list[object]]:
    for size, data in files.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "table.csv").write_bytes(data)
            yield [size, *(duration(_timed(*live.LAUNCHER, *line.split(), cwd=folder)) for line in COMMANDS)]


def pages(port: int, files: dict[str, bytes]) -> Iterator[list[object]]:
    """Each page's first answer, in the order of the columns, and its answer on coming back."""
    for size, data in {"the four blobs": b"", **files}.items():
        with visitor(port) as guest:
            guest.open("data", "data=blobs")
            upload = duration(guest.upload("table.csv", data)) if data else ""
            first = [guest.open(page) for page in PAGES]
            again = [guest.open(page) for page in PAGES]
            yield [size, upload, *(f"{duration(a)}, {duration(b)}" for a, b in zip(first, again, strict=True))]


def main() -> None:
    parser(__doc__).parse_args()
    files = {size: mixed_csv(megabytes) for size, megabytes in SIZES.items()}
    print_table("Starting Python", ["Ours", "Time", "Peer", "Time", "Ratio"], imports())
    print_table("Commands", ["Table", *(line.split()[0] for line in COMMANDS)], commands(files))
    began = time.perf_counter()
    with live.server() as server:
        listening = time.perf_counter() - began
        with visitor(server.port) as guest:
            first = guest.open("data", "data=blobs")
        print_table(
            "A cold server", ["Listens after", "First page after"], [[duration(listening), duration(listening + first)]]
        )
        header = ["Table", "Upload", *(page.title() for page in PAGES)]
        print_table("Pages: the first visit, and the next", header, pages(server.port, files))


if __name__ == "__main__":
    main()
