"""Costs, the promised accuracy and the label audit. python -m benchmarks.decisions [--datasets FOLDER]

The folder holds credit_default.csv, banking77_train.csv and banking77_test.csv. Without it, only the simulation runs.
The audit's peer needs `pip install cleanlab`.
"""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import softmax_lab
from benchmarks.timing import parser, print_table
from softmax_lab.evaluation import DecisionSpec, decide, evaluate
from softmax_lab.evaluation.audit import audit
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

TABLES, FRESH_ROWS = 200, 20_000
NOISY_CLASSES, NOISE, LISTED = 20, 0.05, 1.4


def costs(folder: Path) -> Iterator[list[str]]:
    """Train on the first half of the credit table with a miss costing five false alarms, and cost the second half."""
    frame = pd.read_csv(folder / "credit_default.csv")
    first, second = frame[:5000], frame[5000:]
    matrix = pd.DataFrame({"actual": ["No", "Yes"], "No": [0, 5], "Yes": [1, 0]})
    for name, options in {"Least expected cost": {"costs": matrix}, "Argmax": {}}.items():
        model = softmax_lab.train(first, "default", **options).model
        flagged, late = softmax_lab.score(model, second)["prediction"] == "Yes", second["default"] == "Yes"
        yield [name, str(5 * (late & ~flagged).sum() + (flagged & ~late).sum())]


def promise_on_messages(folder: Path) -> Iterator[list[str]]:
    """Promise 98% on banking77's training file, and score its test file."""
    model = softmax_lab.train(folder / "banking77_train.csv", "category", target_accuracy=0.98).model
    scored = softmax_lab.score(model, pd.read_csv(folder / "banking77_test.csv"))
    automated = scored[~scored["needs_review"]]
    accuracy = (automated["prediction"] == automated["category"]).mean()
    yield [f"{model.decision.review_below:.4f}", f"{len(automated) / len(scored):.1%}", f"{accuracy:.1%}"]


def promise_on_simulated_tables() -> Iterator[list[str]]:
    """Tables of 300 to 3,000 rows and 2 to 5 classes, with an interaction that the plain features lack."""
    outcomes = []
    for seed in range(TABLES):
        rng = np.random.default_rng(seed)
        rows, classes, target = rng.choice([300, 800, 3000]), rng.integers(2, 6), rng.choice([0.85, 0.9, 0.95])
        X = rng.normal(size=(rows + FRESH_ROWS, 5))
        logits = np.column_stack([X, X[:, 0] * X[:, 1] / 2]) @ rng.normal(0, rng.uniform(1, 2.5), (6, classes))
        y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
        frame = pd.DataFrame(X.round(4), columns=list("abcde")).assign(y=y)
        run = train(Table.from_frame(frame[:rows]), TrainingSpec.of("y", shape="plain"))
        model = decide(evaluate(run), DecisionSpec(target_accuracy=float(target))).model
        decisions = model.decision.decide(np.asarray(softmax_lab.predict_proba(model, frame[rows:])))
        right = (np.array(model.classes, int)[decisions.predicted] == y[rows:])[~decisions.needs_review]
        if len(right):
            outcomes.append((right.mean() >= target, len(right) / FRESH_ROWS))
    held, coverage = np.mean(outcomes, axis=0)
    yield [f"{len(outcomes)} of {TABLES}", f"{held:.1%}", f"{coverage:.1%}"]


def wrong_labels(folder: Path, seeds: int = 3) -> Iterator[list[str]]:
    """Make 5% of the labels of 20 classes wrong, and count them among the first 1.4 times as many suspects."""
    whole = pd.read_csv(folder / "banking77_train.csv")
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        classes = rng.choice(np.sort(whole["category"].unique().tolist()), NOISY_CLASSES, replace=False)
        frame = whole[whole["category"].isin(classes)]
        y = pd.Categorical(frame["category"], classes).codes.astype(int)
        wrong = rng.choice(len(y), round(NOISE * len(y)), replace=False)
        y[wrong] = (y[wrong] + rng.integers(1, NOISY_CLASSES, len(wrong))) % NOISY_CLASSES
        run = train(Table.from_frame(frame.assign(category=classes[y])), TrainingSpec.of("category"))
        rankings = [audit(run).rows, _cleanlab_ranking(frame["text"], y)]
        found = ["–" if rows is None else np.isin(wrong, rows[: round(LISTED * len(wrong))]).sum() for rows in rankings]
        yield [str(seed), str(len(wrong)), *map(str, found)]


def _cleanlab_ranking(texts: pd.Series, y: np.ndarray) -> np.ndarray | None:
    if not find_spec("cleanlab"):
        return None
    from cleanlab.rank import get_label_quality_scores

    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=10, max_iter=1000))
    return np.argsort(get_label_quality_scores(y, cross_val_predict(peer, texts, y, method="predict_proba")))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--datasets", type=Path, help="the folder with the credit and banking77 tables")
    folder = arguments.parse_args().datasets
    with threadpool_limits(1):
        if folder:
            print_table("Cost of 5,000 new customers", ["Rule", "Cost"], costs(folder))
            print_table("Wrong labels found", ["Seed", "Planted", "Softmax Lab", "cleanlab"], wrong_labels(folder))
            print_table(
                "98% promised on banking77", ["Threshold", "Automated", "Accuracy"], promise_on_messages(folder)
            )
        headings = ["Promises made", "Held on fresh rows", "Mean share automated"]
        print_table("The promise on simulated tables", headings, promise_on_simulated_tables())


if __name__ == "__main__":
    main()
