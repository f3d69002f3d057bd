"""Reading and typing tables against pandas.read_csv, how the cost grows with the rows, and the Data page's reruns."""

import csv
import gzip
import io
import resource
import statistics
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from benchmarks.timing import best_time, duration, parser, print_table
from softmax_lab.examples import EXAMPLES
from softmax_lab.io import memory_needed, read
from softmax_lab.schema import profile
from tests.support import live
from tests.support.samples import mixed_csv, wide_csv
from tests.support.visitor import visitor


def pixels(rows: int = 42_000) -> bytes:
    """The bundled digits, repeated to the size of Kaggle's training file."""
    header, *lines = gzip.decompress(EXAMPLES["digits"].path.read_bytes()).splitlines(keepends=True)
    return header + b"".join(lines[row % len(lines)] for row in range(rows))


def read_and_type(data: bytes) -> None:
    profile(read(data))


def against_pandas(files: dict[str, bytes]) -> Iterator[list[str]]:
    for name, data in files.items():
        ours, peer = best_time(partial(read_and_type, data)), best_time(partial(_pandas, data))
        yield [name, f"{len(data) / 1e6:.0f} MB", duration(ours), duration(peer), f"{ours / peer:.2f}"]


def _pandas(data: bytes) -> None:
    pd.read_csv(io.BytesIO(data))


def growth(name: str, header: bytes, rows: bytes) -> list[str]:
    costs = []
    for data in (header + rows, header + rows * 10):
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
            (path := Path(folder) / "table.csv").write_bytes(data)
            costs.append((best_time(partial(read_and_type, data)), fresh.submit(_megabytes_needed, path).result()))
    (time, memory), (long_time, long_memory) = costs
    return [
        name,
        f"{duration(time)} → {duration(long_time)}",
        f"{long_time / time:.1f}",
        f"{memory:.0f} → {long_memory:.0f} MB",
        f"{long_memory / memory:.1f}",
        f"{memory_needed(header + rows * 10) / 1e6:.0f} MB",
    ]


def _megabytes_needed(path: Path) -> float:
    """How far reading raises the peak memory of a process that has only read a tiny table."""
    read_and_type(b"a,b\n1,x\n")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    read_and_type(path.read_bytes())
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / (1e6 if sys.platform == "darwin" else 1e3)


def page(files: dict[str, bytes]) -> Iterator[list[str]]:
    with live.server() as server, visitor(server.port) as guest:
        guest.open("data")
        for name, data in files.items():
            upload = guest.upload("table.csv", data)
            rerun = statistics.median(guest.open("data") for _ in range(9))
            box = guest.widget("selectbox", "Column to predict")
            target = statistics.median(guest.choose("selectbox", box.label, other) for other in box.options[-10:-1])
            yield [name, duration(upload), duration(rerun), duration(target)]


def main() -> None:
    tables = parser(__doc__).parse_args().tables
    mixed = mixed_csv(megabytes=30)
    quoted = pd.read_csv(io.BytesIO(mixed)).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode()
    files = {"42,000 × 785 pixels": pixels(), "Customer records": mixed}
    print_table(
        "Read and typed, against pandas.read_csv alone",
        ["File", "Size", "Softmax Lab", "pandas", "Ratio"],
        against_pandas(
            files | {"Customer records, text in quotes": quoted, "200 × 5,000 measurements": wide_csv(200, 5000)}
        ),
    )
    header, _, rows = mixed_csv(megabytes=3).partition(b"\n")
    small = [("Customer records", header + b"\n", rows)]
    small += [("adult.data", b"", (tables / "adult.data").read_bytes().rstrip() + b"\n")] if tables else []
    print_table(
        "Ten times the rows",
        ["File", "Time", "Ratio", "Memory", "Ratio", "Estimate"],
        (growth(*each) for each in small),
    )
    print_table("The Data page", ["File", "Upload to page", "Rerun", "New target"], page(files))


if __name__ == "__main__":
    main()
