"""Scoring with reasons through Python, the command and the page, against pandas and scikit-learn without reasons."""

import io
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.timing import best_time, duration, parser, print_table
from softmax_lab import load_model, score
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.io import read
from softmax_lab.models.storage import to_json
from softmax_lab.training.run import train
from softmax_lab.training.specs import propose
from tests.support import live
from tests.support.samples import mixed_csv
from tests.support.visitor import visitor

TRAINING_ROWS = 20_000
SHAPES: tuple[FeatureSet, ...] = ("plain", "pairs")


def peer_model(frame: pd.DataFrame) -> Pipeline:
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), ["region", "plan"]),
    )
    return make_pipeline(columns, LogisticRegression()).fit(frame, frame["outcome"])


def measure(model_file: Path, peer: Pipeline, file: Path, port: int) -> Iterator[list[str]]:
    model, frame, output = load_model(model_file), pd.read_csv(file), file.with_name("scored.csv")

    def by_peer() -> None:
        rows = pd.read_csv(file)
        rows.join(pd.DataFrame(peer.predict_proba(rows))).to_csv(output, index=False)

    def line(route: str, seconds: float, against: float | None = None) -> list[str]:
        compared = [duration(against), f"{against / seconds:.2g}×"] if against else ["", ""]
        return [f"{len(frame):,}", route, duration(seconds), *compared]

    command = [*live.LAUNCHER, "predict", str(model_file), str(file), "-o", str(output)]
    in_memory = best_time(lambda: peer.predict_proba(frame))
    yield line("Python, frame to frame", best_time(lambda: score(model, frame)), in_memory)
    commanded = best_time(lambda: subprocess.run(command, check=True, capture_output=True))
    yield line("Command, file to file (its start-up counts, the peer's doesn't)", commanded, best_time(by_peer))
    for view in ("file", "row", "columns"):
        with visitor(port) as someone:
            someone.open("predict", f"data=blobs&predict_view={view}")
            yield line(f"Page, {view} view: upload to result", someone.upload(file.name, file.read_bytes()))
            if someone.errors:
                raise RuntimeError(someone.errors[0])
            yield line(f"Page, {view} view: a rerun", median(someone.open("predict") for _ in range(7)))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, nargs="+", default=[20_000, 1_000_000])
    sizes = arguments.parse_args().rows
    header, *lines = mixed_csv((TRAINING_ROWS + max(sizes)) / 10_000).splitlines(keepends=True)
    training = b"".join([header, *lines[:TRAINING_ROWS]])
    table, peer = read(training), peer_model(pd.read_csv(io.BytesIO(training)))
    with tempfile.TemporaryDirectory() as folder:
        model_file, files = Path(folder, "model.json"), [Path(folder, f"{rows}.csv") for rows in sizes]
        for file, rows in zip(files, sizes, strict=True):
            file.write_bytes(b"".join([header, *lines[TRAINING_ROWS : TRAINING_ROWS + rows]]))
        for shape in SHAPES:
            model = train(table, propose(table, "outcome").updated(shape=shape, choose_l2=False)).model
            model_file.write_bytes(to_json(model))
            with live.server("--model", str(model_file)) as server:
                print_table(
                    f"{model.encoder.width} features with reasons, against {peer[-1].n_features_in_} without",
                    ["Rows", "Route", "Ours", "Peer", "Speed-up"],
                    (line for file in files for line in measure(model_file, peer, file, server.port)),
                )


if __name__ == "__main__":
    main()
