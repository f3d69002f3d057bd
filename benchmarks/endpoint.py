"""POST /api/predict on 127.0.0.1, beside `softmax_lab.score` on the same rows in Python. Both give reasons.

The time over HTTP runs from encoding the request to decoding the answer, on a connection that stays open.
"""

import io
import json
import statistics
import tempfile
import timeit
import warnings
from collections.abc import Iterator
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import pandas as pd

import softmax_lab
from benchmarks.timing import duration, parser, print_table
from softmax_lab.models.model import Model
from tests.support import live
from tests.support.samples import mixed_csv

REPEATS = {1: 200, 100: 50, 10_000: 5}  # for each number of rows in a request


def _post(connection: HTTPConnection, rows: list[dict[str, Any]]) -> object:
    connection.request("POST", "/api/predict", json.dumps(rows).encode())
    return json.load(connection.getresponse())["predictions"]


def _compare(model: Model, frame: pd.DataFrame, connection: HTTPConnection) -> Iterator[list[str]]:
    for count, repeats in REPEATS.items():
        rows = frame[:count]
        routes = (
            partial(softmax_lab.score, model, rows),
            partial(_post, connection, json.loads(rows.to_json(orient="records"))),
        )
        times = [[timeit.timeit(route, number=1) for route in routes] for _ in range(repeats)]
        python, http = map(statistics.median, zip(*times, strict=True))
        yield [f"{count:,}", duration(python), duration(http), f"{1e3 * (http - python):+.1f} ms"]


def main() -> None:
    parser(__doc__).parse_args()
    warnings.simplefilter("ignore")
    frame = pd.read_csv(io.BytesIO(mixed_csv(megabytes=1)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.json"
        softmax_lab.train(frame, target="outcome").save(path)
        with live.server("--model", str(path)) as server:
            connection = HTTPConnection("127.0.0.1", server.port)
            rows = _compare(softmax_lab.load_model(path), frame.drop(columns="outcome"), connection)
            print_table("Predictions over HTTP, medians", ["Rows", "Python", "HTTP", "HTTP adds"], rows)


if __name__ == "__main__":
    main()
