"""Scoring through Python, the command and the page, against a scikit-learn pipeline with the same features."""

import io
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd
from sklearn.pipeline import Pipeline

from benchmarks import scoring_peer
from benchmarks.timing import best_time, duration, parser, print_table
from softmax_lab import score
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.models.model import Model
from softmax_lab.models.storage import to_json
from softmax_lab.prediction.frames import predict_proba
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import propose
from tests.support import live
from tests.support.samples import mixed_csv
from tests.support.visitor import visitor

TRAINING_ROWS = 20_000
NUMBERS = [*(f"measure_{number}" for number in range(1, 9)), "outcome"]
CASES: tuple[tuple[str, FeatureSet, list[str] | slice], ...] = (
    ("Mixed columns", "plain", slice(None)),
    ("Mixed columns with curves", "curves", slice(None)),
    ("Numbers only", "plain", NUMBERS),
)


def trained(frame: pd.DataFrame, shape: FeatureSet) -> tuple[Model, Pipeline]:
    """Return our model and the peer's, fitted to the same rows."""
    table = Table.from_frame(frame)
    model = train(table, propose(table, "outcome").updated(shape=shape, choose_l2=False)).model
    scale = model.encoder["measure_1"].scale
    return model, scoring_peer.pipeline(frame, len(scale.knots) + 1 if scale and scale.knots else 0)


def race(model: Model, peer: Pipeline, frame: pd.DataFrame, folder: Path) -> Iterator[list[str]]:
    """Yield a line for each route. The peer never gives reasons, and both commands' start-up counts."""

    def line(route: str, ours: Callable[[], object], theirs: float, repeats: int = 5) -> list[str]:
        seconds = best_time(ours, repeats)
        return [route, duration(seconds), duration(theirs), f"{theirs / seconds:.2g}×"]

    def command(*words: object) -> Callable[[], object]:
        return partial(subprocess.run, list(map(str, words)), check=True, capture_output=True)

    whole, row = best_time(partial(peer.predict_proba, frame)), frame.iloc[[0]]
    yield line("`predict_proba`", partial(predict_proba, model, frame), whole)
    yield line("`score`, without reasons", partial(score, model, frame, reasons=False), whole)
    yield line("`score`", partial(score, model, frame), whole)
    single = best_time(partial(peer.predict_proba, row), 50)
    yield line("`predict_proba`, one row", partial(predict_proba, model, row), single, 50)
    yield line("`score`, one row", partial(score, model, row), single, 50)

    saved, pickled, given, output = (folder / name for name in ("model.json", "peer.pickle", "rows.csv", "scored.csv"))
    saved.write_bytes(to_json(model))
    pickled.write_bytes(pickle.dumps(peer))
    frame.to_csv(given, index=False)
    script = best_time(command(sys.executable, "-m", scoring_peer.__name__, pickled, given, output))
    predict = *live.LAUNCHER, "predict", saved, given, "-o", output
    yield line("`predict`, file to file", command(*predict), script)
    yield line("`predict --no-reasons`", command(*predict, "--no-reasons"), script)


def page(folder: Path) -> Iterator[list[str]]:
    """Yield the time that each view of the Predict page takes, for the files that `race` left."""
    with live.server("--model", str(folder / "model.json")) as server:
        for view in ("file", "row", "columns"):
            with visitor(server.port) as someone:
                someone.open("predict", f"data=blobs&predict_view={view}")
                upload = someone.upload("rows.csv", (folder / "rows.csv").read_bytes())
                if someone.errors:
                    raise RuntimeError(someone.errors[0])
                yield [view, duration(upload), duration(median(someone.open("predict") for _ in range(7)))]


def main() -> None:
    """Print a table for each case."""
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=300_000)
    arguments.add_argument("--page", action="store_true", help="also time the Predict page")
    options = arguments.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    records = pd.read_csv(io.BytesIO(mixed_csv((TRAINING_ROWS + options.rows) / 10_000)))
    for name, shape, columns in CASES:
        frame = records.loc[:, columns]
        model, peer = trained(frame[:TRAINING_ROWS], shape)
        rows = frame[TRAINING_ROWS : TRAINING_ROWS + options.rows].drop(columns="outcome")
        with tempfile.TemporaryDirectory() as folder:
            title = f"{name}: {len(rows):,} rows, {model.encoder.width} features against {peer[-1].n_features_in_}"
            print_table(title, ["Route", "Ours", "Peer", "Speed-up"], race(model, peer, rows, Path(folder)))
            if options.page:
                print_table("The Predict page", ["View", "Upload to result", "Rerun"], page(Path(folder)))


if __name__ == "__main__":
    main()
