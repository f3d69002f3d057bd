"""The time and peak memory of `softmax-lab predict` on files far longer than it holds at once."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import duration, parser, print_table
from tests.support.samples import mixed_csv

COMMAND = (sys.executable, "-m", "softmax_lab.cli")
# A child's peak starts from its parent's, so a small process stands between this one and the command.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def many_classes(rows: int) -> bytes:
    """Return a CSV file of 16 measurements that tell 300 classes apart."""
    rng = np.random.default_rng(0)
    y = rng.integers(300, size=rows)
    X = 2 * rng.normal(size=(300, 16))[y] + rng.normal(size=(rows, 16))
    return pd.DataFrame(X.round(3)).add_prefix("x").assign(outcome=[f"k{j}" for j in y]).to_csv(index=False).encode()


def measure(name: str, sample: bytes, rows: int, extension: str) -> list[str]:
    """Train on the sample, repeat its rows to make a long file, and score that."""
    header, _, body = sample.partition(b"\n")
    repeats = max(round(rows / body.count(b"\n")), 1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sample.csv").write_bytes(sample)
        train = "train sample.csv --target outcome --shape plain --l2 0.001 -o model.json"
        subprocess.run([*COMMAND, *train.split()], cwd=folder, check=True, capture_output=True)
        with (given := Path(folder, "rows.csv")).open("wb") as file:
            file.writelines([header, b"\n", *(body for _ in range(repeats))])
        began, predict = time.perf_counter(), f"predict model.json rows.csv -o scored.{extension}"
        done = subprocess.run(
            [sys.executable, "-c", PEAK, *COMMAND, *predict.split()], cwd=folder, check=True, capture_output=True
        )
        seconds, peak = time.perf_counter() - began, int(done.stdout.split()[-1])
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
        total = repeats * body.count(b"\n")
        sizes = (f"{path.stat().st_size / 1e6:,.0f} MB" for path in (given, Path(folder, f"scored.{extension}")))
        return [name, f"{total:,}", *sizes, duration(seconds), f"{megabytes:.0f} MB"]


def main() -> None:
    """Print a line for each file."""
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=10_000_000, help="of customer records")
    arguments.add_argument("--class-rows", type=int, default=400_000, help="of the table with 300 classes")
    arguments.add_argument("--format", choices=["csv", "parquet"], default="csv", help="of the scored file")
    options = arguments.parse_args()
    cases = [
        ("Customer records", mixed_csv(9.8), options.rows),
        ("300 classes", many_classes(20_000), options.class_rows),
    ]
    header = ["File", "Rows", "In", "Out", "Time", "Peak memory"]
    print_table("Scoring long files", header, (measure(*case, options.format) for case in cases if case[2]))


if __name__ == "__main__":
    main()
