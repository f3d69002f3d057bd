"""Race `lasso_path` against R's glmnet at its defaults, on 30 penalties from the largest useful one to a hundredth."""

import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

from benchmarks import problems
from benchmarks.timing import best_time, duration, parser, print_table
from softmax_core import largest_l1, lasso_path

PENALTIES = np.geomspace(1, 0.01, 30)  # as shares of the largest useful one


def lasso_problems(tables: Path | None) -> dict[str, Callable[[], problems.Data]]:
    """Four wide and four long. They are standardised before the race, so that both sides have one objective."""
    return {
        "tumours": lambda: problems.tumours(tables),
        "genes": lambda: problems.genes(300, 2000, 3),
        "two-class genes": lambda: problems.genes(200, 5000, 2),
        "genome": lambda: problems.genes(150, 20_000, 5),
        "digits": problems.small_digits,
        "correlated": lambda: problems.correlated(10_000, 40, 4),
        "clusters": lambda: problems.clusters(20_000, 40, 2),
        "one-hot": lambda: problems.mixed(10_000, 6, (5, 15, 40), 3),
    }


def glmnet(X: np.ndarray, y: np.ndarray, l1s: np.ndarray) -> tuple[float, np.ndarray]:
    """glmnet's best time inside R, and its theta (k, n+1) for each penalty that it reached."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, array in {"X": X, "y": y, "l1s": l1s}.items():
            array.astype(float).tofile(folder / file)
        subprocess.run(["Rscript", Path(__file__).with_name("glmnet.R"), folder], check=True)
        thetas = np.fromfile(folder / "thetas").reshape(y.max() + 1, -1, X.shape[1] + 1)
        return float(np.fromfile(folder / "seconds")[0]), thetas.swapaxes(0, 1)


def objective(X: np.ndarray, y: np.ndarray, l1: float, theta: np.ndarray) -> float:
    """The lasso's loss, written without either side's code."""
    log_P = log_softmax(X @ theta[:, 1:].T + theta[:, 0], axis=1)
    return -log_P[np.arange(len(y)), y].mean() + l1 * np.linalg.norm(theta[:, 1:], axis=0).sum()


def race(X: np.ndarray, y: np.ndarray) -> tuple[float, list[str]]:
    """The ratio of the two times, and a row of the table."""
    l1s = largest_l1(X, y) * PENALTIES
    their_time, their_thetas = glmnet(X, y, l1s)
    with threadpool_limits(1):  # glmnet has one thread
        our_time, fits = best_time(lambda: list(lasso_path(X, y, l1s)), budget=1.0), list(lasso_path(X, y, l1s))
    excess = max(
        objective(X, y, l1, ours.theta) / objective(X, y, l1, theirs) - 1
        for l1, ours, theirs in zip(l1s, fits, their_thetas, strict=False)
    )
    return their_time / our_time, [
        f"{len(X):,} × {X.shape[1]:,}, {y.max() + 1} classes",
        f"{fits[-1].weights.any(axis=0).sum()}",
        f"{duration(their_time)}, {len(their_thetas)} penalties",
        duration(our_time),
        f"{excess:.0e}",
        f"{their_time / our_time:.1f}×",
    ]


def rows(tables: Path | None) -> Iterator[list[str]]:
    """A row for each problem, then the geometric mean."""
    ratios = []
    for name, load in lasso_problems(tables).items():
        try:
            ratio, row = race(*problems.scaled(load()))
        except FileNotFoundError:
            yield [name, "skipped: no data", *[""] * 5]
            continue
        ratios.append(ratio)
        yield [name, *row]
    yield ["**geometric mean**", *[""] * 5, f"**{statistics.geometric_mean(ratios):.1f}×**"]


def main() -> None:
    tables = parser(__doc__).parse_args().tables
    if not shutil.which("Rscript"):
        print("Skipped: this needs R with glmnet (Debian's r-cran-glmnet).")
        return
    header = ["Problem", "Shape", "Columns kept", "glmnet", "Ours", "Our loss above glmnet's, at most", "Ratio"]
    print_table("The lasso path", header, rows(tables))


if __name__ == "__main__":
    main()
