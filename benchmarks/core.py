"""The core beside its peers: growth with the rows, memory, paths of penalties, prediction and the three descents."""

import time
import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.problems import Data, blobs, breast_cancer, correlated, genes, messages, mixed, mnist, small_digits
from benchmarks.race import peer
from benchmarks.timing import best_time, duration, parser, print_table
from softmax_core import Matrix, Objective, descent, fit, fit_path, minimise

PENALTIES = np.geomspace(1e-1, 1e-5, 9)


def shape(X: Matrix, y: np.ndarray) -> str:
    return f"{X.shape[0]:,} × {X.shape[1]:,} {X.dtype}, {y.max() + 1} classes"


def growth() -> Iterator[list[str]]:
    X, y = correlated(3_000_000, 20, 5)
    sizes = [(X[:rows].astype(dtype), y[:rows]) for dtype in "fd" for rows in (30_000, 300_000, 3_000_000)]
    for part, labels in [*sizes, mnist()]:
        seconds = best_time(partial(fit, part, labels, 1e-4))
        tracemalloc.start()
        fit(part, labels, 1e-4)
        peak = 1 + tracemalloc.get_traced_memory()[1] / part.nbytes
        tracemalloc.stop()
        yield [shape(part, labels), duration(seconds), f"{seconds / len(part) * 1e9:,.0f} ns", f"{peak:.2f}×"]


def sparse_memory() -> Iterator[list[str]]:
    for X, y in [messages(10_000, 50_000, 77, 150, 0.05), messages(200_000, 100_000, 50, 12, 0.2)]:
        X, began = X.astype(np.float32), time.perf_counter()
        tracemalloc.start()
        passes = sum(result.passes for result in fit_path(X, y, PENALTIES[-5:], tolerance=1e-3))
        peak, seconds = tracemalloc.get_traced_memory()[1], time.perf_counter() - began
        tracemalloc.stop()
        yield [shape(X, y), f"{X.nnz:,}", duration(seconds), f"{passes:.0f}", f"{peak / 1e6:,.0f} MB"]


def path(data: Data) -> list[str]:
    X, y = data[0].astype(np.float32), data[1]
    with threadpool_limits(1):  # as in the server
        whole = best_time(lambda: list(fit_path(X, y, PENALTIES)))
        one = best_time(lambda: [fit(X, y, l2) for l2 in PENALTIES]) / len(PENALTIES)
    return [shape(X, y), duration(one), duration(whole), f"{whole / one:.1f}"]


def prediction(X: np.ndarray, y: np.ndarray, rows: int) -> list[str]:
    ours, theirs = fit(X[:2000], y[:2000]), peer(Objective(X[:2000], y[:2000], 1e-3)).fit(X[:2000], y[:2000])
    our_time, peer_time = (best_time(partial(side.predict_proba, X[:rows]), 20) for side in (ours, theirs))
    return [shape(X[:rows], y), *_compared(our_time, peer_time)]


def textbook(X: np.ndarray, y: np.ndarray, rate: float, size: int | None, steps: int) -> None:
    """The peer of the descents: the equations as a plain NumPy loop."""
    Z, Y, random = np.column_stack([np.ones(len(X)), X]), np.eye(y.max() + 1)[y], np.random.default_rng(0)
    theta = np.zeros((Y.shape[1], Z.shape[1]))
    for _ in range(steps):
        rows = slice(None) if size is None else random.integers(len(Z), size=size)
        batch = Z[rows]
        S = batch @ theta.T
        P = np.exp(S - S.max(1, keepdims=True))
        theta -= rate * ((P / P.sum(1, keepdims=True) - Y[rows]).T @ batch / len(batch) + 0.01 * theta)


def descents() -> Iterator[list[str]]:
    pixels, digits = mnist()
    raw = (255 * pixels[:3333]).astype(np.float32), digits[:3333]
    for name, (X, y), rate, size, steps in [
        ("batch", blobs(), 0.1, None, 1000),
        ("batch", raw, 1e-6, None, 100),
        ("mini-batches of 32", raw, 1e-6, 32, 10_000),
        ("stochastic", raw, 1e-6, 1, 100_000),
    ]:
        objective, began = Objective(X, y, 0.01), time.perf_counter()
        iterates = descent(objective, np.zeros((objective.classes, X.shape[1] + 1)), rate=rate, batch_size=size)
        minimise(objective, iterates, steps=steps, snapshots=60)
        ours = time.perf_counter() - began
        yield [
            name,
            shape(X, y),
            f"{steps:,}",
            *_compared(ours, best_time(partial(textbook, X, y, rate, size, steps), 1)),
        ]


def _compared(ours: float, theirs: float) -> list[str]:
    return [duration(ours), duration(theirs), f"{theirs / ours:.1f}×"]


def main() -> None:
    parser(__doc__).parse_args()
    print_table("Growth and memory", ["Shape", "Fit", "Per row", "Peak, input included"], growth())
    print_table("A sparse path of five penalties", ["Shape", "Non-zeros", "Time", "Passes", "Peak"], sparse_memory())
    problems = [breast_cancer(), small_digits(), mixed(25_000, 10, (10, 30, 60), 2), mnist(), genes(200, 5000, 3)]
    print_table("A path of nine penalties", ["Shape", "One fit", "The path", "In fits"], map(path, problems))
    tall, wide, two = correlated(300_000, 50, 7), mnist(), mixed(100_000, 10, (10, 30, 60), 2)
    cases = [(*tall, 1), *((X.astype(dtype), y, len(y)) for X, y in (tall, wide, two) for dtype in "df")]
    print_table("Prediction", ["Shape", "Ours", "scikit-learn", "Ratio"], (prediction(*case) for case in cases))
    print_table("The descents", ["Descent", "Shape", "Steps", "Ours", "A plain loop", "Ratio"], descents())


if __name__ == "__main__":
    main()
