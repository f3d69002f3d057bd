"""Automatic training: its held-out log loss and its time, beside scikit-learn's cross-validated logistic regression.

The folder of tables needs a manifest.json that lists each file, its target and the peers' scores on the split below.
"""

import io
import json
import multiprocessing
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

import softmax_lab
from benchmarks.timing import best_time, duration, parser, print_table
from softmax_core import Matrix, fit, largest_l1, lasso_path
from softmax_lab.io import read
from softmax_lab.progress import unwatched
from softmax_lab.schema import match
from softmax_lab.tables import Table
from softmax_lab.training.choice import WORDS, feature_words
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec, design
from softmax_lab.training.run import train
from softmax_lab.training.search import choose
from softmax_lab.training.specs import AutoFit, SplitSpec, propose
from softmax_lab.training.splits import train_test_split
from tests.support.samples import wide_csv

PEER_PATIENCE = 4  # times our own time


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


def _peer_search(X: Matrix, y: np.ndarray) -> None:
    with warnings.catch_warnings(action="ignore"):
        LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000).fit(X, y)


def messages(path: Path, target: str) -> list[object]:
    """Ours reads the file, searches, scores and refits. The peer is handed the matrix, and stopped if far behind."""
    began = time.perf_counter()
    run = softmax_lab.train(path, target).evaluation.run
    ours = time.perf_counter() - began
    peer = multiprocessing.Process(
        target=_peer_search, args=(run.model.encoder.encode(run.dataset.rows), run.dataset.y)
    )
    began = time.perf_counter()
    peer.start()
    peer.join(PEER_PATIENCE * ours)
    theirs, over = time.perf_counter() - began, "over " if peer.is_alive() else ""
    peer.kill()
    return [
        path.name,
        feature_words(run.choice.features),
        duration(ours),
        over + duration(theirs),
        f"{over}{theirs / ours:.1f}×",
    ]


def few_columns_matter(seed: int, rows: int = 300, columns: int = 2000, true: int = 9) -> list[object]:
    """Accuracy on fresh generated rows, beside that of the lasso whose penalty is best on those very rows."""
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(rows + 2000, columns)).round(3), rng.normal(size=(true, 3))
    weights -= weights.mean(axis=1, keepdims=True)
    weights *= 2 / np.linalg.norm(weights, axis=1, keepdims=True)
    y = (X[:, :true] @ weights + rng.gumbel(size=(len(X), 3))).argmax(axis=1)
    path = lasso_path(X[:rows], y[:rows], largest_l1(X[:rows], y[:rows]) * np.logspace(0, -2, 30))
    best = max(np.mean(result.predict_proba(X[rows:]).argmax(axis=1) == y[rows:]) for result in path)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
    default, limited = (softmax_lab.train(frame[:rows], "y", test=frame[rows:], max_columns=n) for n in (None, 12))
    found = len(set(limited.columns) & set(frame.columns[:true]))
    return [seed, f"{default.evaluation.accuracy:.1%}", len(default.columns), f"{best:.1%}", f"{found} of {true}"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--messages", nargs=2, metavar=("FILE", "TARGET"), help="a table of labelled messages")
    options = arguments.parse_args()
    folder = options.tables
    if options.messages:
        header = ["Table", "Features", "Ours", "LogisticRegressionCV", "Ratio"]
        print_table("Messages", header, [messages(Path(options.messages[0]), options.messages[1])])
    header = ["Seed", "Accuracy", "Columns", "Best lasso", "True columns among 12"]
    print_table("Nine columns that matter among 2,000, in 300 rows", header, map(few_columns_matter, range(3)))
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
