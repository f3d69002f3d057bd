"""The coefficient table against statsmodels' MNLogit, on the same generated rows and to the same answer."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

from benchmarks.timing import best_time, duration, parser, print_table
from softmax_lab.errors import InputError
from softmax_lab.inference import Coefficient, analyse
from softmax_lab.inference.design import build
from softmax_lab.inference.estimates import Estimates
from softmax_lab.io import read, write
from softmax_lab.tables import Table
from softmax_lab.training.specs import propose

SIZES = ((100_000, 20, 5), (1_000, 5, 3), (10_000, 16, 20))  # rows, columns, classes
SCRIPT = """
import sys, pandas, statsmodels.api as sm
frame = pandas.read_csv(sys.argv[1])
print(sm.MNLogit(frame.pop("y"), sm.add_constant(frame)).fit(disp=0).summary())
"""


def problem(m: int, n: int, k: int) -> tuple[Table, np.ndarray, np.ndarray]:
    """Correlated columns on different scales: as a table, and as statsmodels takes them."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, n)) + 0.7 * rng.normal(size=(m, 1))
    y = (X @ rng.normal(0, 1 / np.sqrt(n), (n, k)) + rng.gumbel(size=(m, k))).argmax(1)
    X = ((X + rng.normal(size=n)) * 10 ** rng.uniform(0, 2, n)).round(4)
    return Table.of("", {f"x{i}": x for i, x in enumerate(X.T)} | {"y": y}), sm.add_constant(X), y


def our_table(table: Table) -> list[dict[str, Any]]:
    _, *others = Estimates.of(build(table, "y")).contrasts.against(0)
    return [Coefficient("", "", term, *figures).record() for found in others for term, figures in found.items()]


def their_table(Z: np.ndarray, y: np.ndarray) -> tuple[Any, ...]:
    fit = sm.MNLogit(y, Z).fit(disp=0)
    return fit.params, fit.bse, fit.pvalues, fit.conf_int()


def their_tests(Z: np.ndarray, y: np.ndarray) -> list[float]:
    """Each smaller model starts from the whole one's estimates, which spares statsmodels some steps."""
    fit = sm.MNLogit(y, Z).fit(disp=0)
    fit.summary()
    statistics = []
    for column in range(1, Z.shape[1]):
        start = fit.params.copy()
        start[0] += Z[:, column].mean() * start[column]
        smaller = sm.MNLogit(y, np.delete(Z, column, 1)).fit(np.delete(start, column, 0).ravel("F"), disp=0)
        statistics.append(2 * (fit.llf - smaller.llf))
    return statistics


def quickest(work: Callable[[], object]) -> float:
    """With one BLAS thread or with all, whichever suits the work."""
    with threadpool_limits(1):
        alone = best_time(work, 3)
    return min(alone, best_time(work, 3)) if alone < 5 else alone


def races(m: int, n: int, k: int) -> Iterator[tuple[str, ...]]:
    table, Z, y = problem(m, n, k)
    ours, (estimates, errors, *_) = our_table(table), their_table(Z, y)
    np.testing.assert_allclose([row["estimate"] for row in ours], estimates.T.ravel(), 1e-6)
    np.testing.assert_allclose([row["std_error"] for row in ours], errors.T.ravel(), 1e-6)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_bytes(write(table, "csv"))
        run = partial(subprocess.run, check=True, capture_output=True)
        pairs: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
            "Coefficient table": (lambda: our_table(table), lambda: their_table(Z, y)),
            "With every likelihood-ratio test": (lambda: analyse(table, "y").record(), lambda: their_tests(Z, y)),
            "Command, against a script that prints `summary()`": (
                lambda: run([sys.executable, "-m", "softmax_lab.cli", "stats", path, "--target", "y"]),
                lambda: run([sys.executable, "-c", SCRIPT, path]),
            ),
        }
        for name, pair in pairs.items():
            mine, theirs = map(quickest, pair)
            yield f"{m:,} × {n}, {k} classes", name, duration(mine), duration(theirs), f"{theirs / mine:.1f}×"


def outcome(table: Table) -> str:
    try:
        result = analyse(table, propose(table).target)
    except InputError:
        return "refused"
    exist = sum(coefficient.span is not None for coefficient in result.coefficients)
    return f"{exist} of {len(result.coefficients)} coefficients exist"


def public_tables(folder: Path) -> Iterator[tuple[str, ...]]:
    for path in sorted(path for path in folder.iterdir() if path.suffix != ".json"):
        table = read(path.read_bytes(), path.name)
        yield path.name, outcome(table), duration(quickest(partial(outcome, table)))


def main() -> None:
    options = parser(__doc__).parse_args()
    header = ["Data", "Work", "Softmax Lab", "statsmodels", "Speed-up"]
    print_table("Coefficients", header, (row for size in SIZES for row in races(*size)))
    print("\nThe first two rows of each size start from numbers in memory. In the second and third, Softmax Lab also")
    print("gives marginal effects, and in the third each column's test, which statsmodels is not asked for.")
    if options.tables:
        print_table("Coefficients of public tables", ["File", "Outcome", "Time"], public_tables(options.tables))


if __name__ == "__main__":
    main()
