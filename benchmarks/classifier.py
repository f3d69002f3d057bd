"""`cross_val_score` of `SoftmaxClassifier` beside `LogisticRegression`, with defaults on both sides."""

import warnings
from collections.abc import Iterator
from functools import partial

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from threadpoolctl import threadpool_limits

from benchmarks.problems import find, standardised
from benchmarks.timing import best_time, duration, parser, print_table
from softmax_lab.estimators.classifier import SoftmaxClassifier


def rows(letters: pd.DataFrame) -> Iterator[list[str]]:
    """A row for each scaling. Each side has its better time of one and two BLAS threads."""
    y, raw = letters[0], letters.drop(columns=0).to_numpy()
    for name, X in {"as given": raw, "standardised": standardised(raw)}.items():
        times, accuracies = [], []
        for model in (LogisticRegression(), SoftmaxClassifier()):
            tried = []
            for threads in (2, 1):
                with threadpool_limits(threads):
                    tried.append(best_time(partial(cross_val_score, model, X, y), budget=0.5))
            with threadpool_limits(1):
                accuracies.append(f"{cross_val_score(model, X, y).mean():.1%}")
            times.append(min(tried))
        yield [name, *map(duration, times), *accuracies, f"{times[0] / times[1]:.1f}×"]


def main() -> None:
    try:
        letters = pd.read_csv(find(parser(__doc__).parse_args().tables, "letter-recognition.data"), header=None)
    except FileNotFoundError:
        print("Skipped: this needs letter-recognition.data among the tables.")
        return
    warnings.simplefilter("ignore")  # the peer stops short of the optimum, and says so
    header = ["Columns", "LogisticRegression", "Ours", "Its accuracy", "Our accuracy", "Ratio"]
    print_table("Five-fold cross-validation on the letter data", header, rows(letters))


if __name__ == "__main__":
    main()
