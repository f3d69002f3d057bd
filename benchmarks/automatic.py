"""Automatic training: its held-out log loss and its time, beside scikit-learn's cross-validated logistic regression.

The folder of tables needs a manifest.json that lists each file, its target and the peers' scores on the split below.
"""

import io
import json
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.timing import best_time, duration, parser, print_table
from softmax_core import fit
from softmax_lab.io import read
from softmax_lab.progress import unwatched
from softmax_lab.schema import match
from softmax_lab.tables import Table
from softmax_lab.training.choice import WORDS
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec, design
from softmax_lab.training.run import train
from softmax_lab.training.search import choose
from softmax_lab.training.specs import AutoFit, SplitSpec, propose
from softmax_lab.training.splits import train_test_split
from tests.support.samples import wide_csv


def _table(folder: Path, entry: dict[str, Any]) -> Table:
    return read((folder / entry["file"]).read_bytes(), entry["file"])


def _split(table: Table) -> tuple[Table, Table]:
    test, training = np.split(np.random.default_rng(0).permutation(len(table)), [len(table) // 4])
    return table.take(np.sort(training)), table.take(np.sort(test))


def quality(folder: Path, entries: list[dict[str, Any]]) -> Iterator[list[object]]:
    ratios = []
    for entry in entries:
        training, test = _split(_table(folder, entry))
        model = train(training, propose(training, entry["target"])).model
        y, probabilities = match(test[model.target], model.classes), model.probabilities(model.parse(test))
        loss = log_loss(y, probabilities, labels=range(len(model.classes)))
        ratio = loss / entry["peers"]["logistic_cv"]["log_loss"]
        ratios += [ratio] if "boosting" in entry["peers"] else []
        began = time.perf_counter()
        whole = _table(folder, entry)
        train(whole, propose(whole, entry["target"]))
        accuracy, taken = np.mean(probabilities.argmax(axis=1) == y), duration(time.perf_counter() - began)
        yield [
            entry["file"],
            WORDS[model.shape],
            f"{model.l2:g}",
            f"{accuracy:.4f}",
            f"{loss:.4f}",
            f"{ratio:.3f}",
            taken,
        ]
    yield ["geometric mean, text aside", "", "", "", "", f"{np.exp(np.log(ratios).mean()):.3f}", ""]


def penalty_search(folder: Path, entry: dict[str, Any]) -> list[object]:
    """Both sides choose λ and refit. Ours encodes the table as it goes; the peer is handed the finished matrix."""
    table = _table(folder, entry)
    dataset, test = train_test_split(Dataset.of(table, propose(table, entry["target"]).data), SplitSpec())
    encoder, X = design(dataset, FeatureSpec())
    peer, ours = LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000), []

    def search() -> None:
        ours.append(
            fit(
                design(dataset, FeatureSpec())[1],
                dataset.y,
                choose(dataset, AutoFit("plain"), SplitSpec(), unwatched).l2,
            )
        )

    our_time, peer_times = best_time(search), []
    for threads in (1, 2):
        with threadpool_limits(threads), warnings.catch_warnings(action="ignore"):
            peer_times.append(best_time(lambda: peer.fit(X, dataset.y), repeats=2))
    losses = [f"{log_loss(test.y, side.predict_proba(encoder.encode(test.rows))):.4f}" for side in (ours[-1], peer)]
    return [entry["file"], duration(our_time), duration(min(peer_times)), f"{min(peer_times) / our_time:.1f}×", *losses]


def short_and_wide(rows: int, columns: int) -> list[object]:
    """From the bytes of a file to a model and its score by nested cross-validation, on both sides."""
    data = wide_csv(rows, columns)

    def ours() -> None:
        table = read(data)
        train(table, propose(table, "outcome").updated(shape="plain"))

    def peer() -> None:
        X = pd.read_csv(io.BytesIO(data))
        y = X.pop("outcome")
        pipeline = make_pipeline(StandardScaler(), LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000))
        cross_val_predict(pipeline, X, y, method="predict_proba")
        pipeline.fit(X, y)

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        our_time, peer_time = (best_time(side, repeats=2) for side in (ours, peer))
    return [f"{rows:,} × {columns:,}", duration(our_time), duration(peer_time), f"{peer_time / our_time:.1f}×"]


def main() -> None:
    folder = parser(__doc__).parse_args().tables
    sizes = (short_and_wide(200, columns) for columns in (50, 5000))
    print_table("Short tables, file to scored model", ["Table", "Ours", "scikit-learn", "Ratio"], sizes)
    if folder is None:
        print("The rest is measured on public tables: give --tables.")
        return
    entries = [entry for entry in json.loads((folder / "manifest.json").read_text("utf-8")) if "peers" in entry]
    header = ["Table", "Shape", "λ", "Accuracy", "Log loss", "Of the peer's", "Whole file, read and trained"]
    print_table("Automatic training", header, quality(folder, entries))
    header = ["Table", "Ours", "LogisticRegressionCV", "Ratio", "Our log loss", "Its log loss"]
    print_table("Choosing λ", header, (penalty_search(folder, entry) for entry in entries if entry["rows"] >= 10_000))


if __name__ == "__main__":
    main()
