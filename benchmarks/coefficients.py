"""The coefficient table against statsmodels' MNLogit, on the same generated rows and to the same answer."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

from benchmarks.timing import best_time, duration, parser, print_table
from softmax_lab.api.stats import stats
from softmax_lab.errors import InputError
from softmax_lab.inference import Coefficient, InferenceSpec, analyse
from softmax_lab.inference.design import build_design
from softmax_lab.inference.models import MleModel
from softmax_lab.io import read
from softmax_lab.tables import Table
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.specs import DataSpec

SIZES = ((100_000, 20, 5), (1_000, 5, 3), (10_000, 16, 20))  # rows, columns, classes
CLUSTER_ROWS = 20
SCRIPT = """
import sys, pandas, statsmodels.api as sm
frame = pandas.read_csv(sys.argv[1])
y, clusters = frame.pop("y"), {"groups": frame.pop("site")}
print(sm.MNLogit(y, sm.add_constant(frame)).fit(disp=0, cov_type="cluster", cov_kwds=clusters).summary())
"""

Work = Callable[[], object]


@dataclass(frozen=True)
class ClusteredRows:
    """The same rows as a DataFrame, as our parsed dataset and as statsmodels' arrays."""

    frame: pd.DataFrame
    dataset: Dataset
    Z: np.ndarray  # (m, n+1), with a column of ones
    y: np.ndarray
    sites: np.ndarray

    @classmethod
    def generate(cls, m: int, n: int, k: int) -> "ClusteredRows":
        """Return m rows of n correlated columns on different scales, in k classes and in clusters of alike rows."""
        rng = np.random.default_rng(0)
        X, sites = rng.normal(size=(m, n)) + 0.7 * rng.normal(size=(m, 1)), rng.integers(m // CLUSTER_ROWS, size=m)
        logits = X @ rng.normal(0, 1 / np.sqrt(n), (n, k)) + rng.normal(0, 0.5, (m // CLUSTER_ROWS, k))[sites]
        y = (logits + rng.gumbel(size=(m, k))).argmax(1)
        X = ((X + rng.normal(size=n)) * 10 ** rng.uniform(0, 2, n)).round(4)
        frame = pd.DataFrame(X).add_prefix("x").assign(site=sites, y=y)
        return cls(
            frame, Dataset.of(Table.from_frame(frame), DataSpec("y", group="site")), sm.add_constant(X), y, sites
        )

    def our_table(self, clustered: bool) -> tuple[Coefficient, ...]:
        """Return estimates, errors, p-values and intervals."""
        return MleModel.fit(build_design(self.dataset, _spec(clustered))).coefficients(0)

    def their_fit(self, clustered: bool) -> Any:
        """Return statsmodels' result, with the same figures worked out."""
        clusters = {"cov_type": "cluster", "cov_kwds": {"groups": self.sites, "use_correction": False}}
        fit = sm.MNLogit(self.y, self.Z).fit(disp=0, **(clusters if clustered else {}))
        _ = fit.bse, fit.pvalues, fit.conf_int()
        return fit

    def their_tests(self) -> list[float]:
        """Return each column's likelihood-ratio χ². Starting from the whole model's estimates spares some steps."""
        fit, statistics = self.their_fit(clustered=False), []
        for column in range(1, self.Z.shape[1]):
            start = fit.params.copy()
            start[0] += self.Z[:, column].mean() * start[column]
            smaller = sm.MNLogit(self.y, np.delete(self.Z, column, 1))
            statistics.append(2 * (fit.llf - smaller.fit(np.delete(start, column, 0).ravel("F"), disp=0).llf))
        return statistics

    def check_agreement(self) -> None:
        """Raise unless both give the same estimates and errors, apart from our factor G / (G − 1) for G clusters."""
        clusters = len(np.unique(self.sites))
        for clustered, factor in ((False, 1), (True, np.sqrt(clusters / (clusters - 1)))):
            ours, theirs = self.our_table(clustered), self.their_fit(clustered)
            figures = np.array([(c.estimate, c.std_error) for c in ours], float)
            np.testing.assert_allclose(figures, np.c_[theirs.params.T.ravel(), factor * theirs.bse.T.ravel()], 1e-5)


def _spec(clustered: bool) -> InferenceSpec:
    return InferenceSpec(cluster="site" if clustered else "")


def quickest(work: Work) -> float:
    """Return the best time in seconds, with one BLAS thread or with all, whichever suits the work."""
    with threadpool_limits(1):
        alone = best_time(work, 30, budget=1)
    return min(alone, best_time(work, 30, budget=1)) if alone < 2 else alone


def races(m: int, n: int, k: int, slow: bool) -> Iterator[tuple[str, ...]]:
    """Yield a row of the printed table for each kind of work. `slow` adds those that take statsmodels many seconds."""
    rows = ClusteredRows.generate(m, n, k)
    rows.check_agreement()
    with tempfile.TemporaryDirectory() as folder:
        rows.frame.to_csv(path := Path(folder, "table.csv"), index=False)
        run = partial(subprocess.run, check=True, capture_output=True)
        command = [sys.executable, "-m", "softmax_lab.cli", "stats", str(path), "--target", "y", "--cluster", "site"]
        their_clusters = partial(rows.their_fit, True)
        pairs: dict[str, tuple[Work, Work]] = {
            "Coefficient table": (partial(rows.our_table, False), partial(rows.their_fit, False)),
            "The same with clusters": (partial(rows.our_table, True), their_clusters),
            "Clusters, with our joint tests and marginal effects": (
                partial(analyse, rows.dataset, _spec(True)),
                their_clusters,
            ),
            "The same from a DataFrame": (partial(stats, rows.frame, "y", cluster="site"), their_clusters),
        }
        if slow:
            pairs["With every likelihood-ratio test"] = partial(analyse, rows.dataset, _spec(False)), rows.their_tests
            pairs["Command with clusters, against a script that prints `summary()`"] = (
                partial(run, command),
                partial(run, [sys.executable, "-c", SCRIPT, str(path)]),
            )
        times = {work: quickest(work) for work in dict.fromkeys(work for pair in pairs.values() for work in pair)}
    for name, (ours, theirs) in pairs.items():
        ratio = f"{times[theirs] / times[ours]:.1f}×"
        yield f"{m:,} × {n}, {k} classes", name, duration(times[ours]), duration(times[theirs]), ratio


def outcome(table: Table) -> str:
    """Return how many coefficients a table's default analysis gives."""
    try:
        coefficients = stats(table).statistics.coefficients
    except InputError:
        return "refused"
    return f"{sum(c.span is not None for c in coefficients)} of {len(coefficients)} coefficients exist"


def public_tables(folder: Path) -> Iterator[tuple[str, ...]]:
    """Yield each table's name, outcome and time."""
    for path in sorted(path for path in folder.iterdir() if path.suffix != ".json"):
        table = read(path.read_bytes(), path.name)
        yield path.name, outcome(table), duration(quickest(partial(outcome, table)))


def main() -> None:
    """Print the tables."""
    arguments = parser(__doc__)
    arguments.add_argument("--quick", action="store_true", help="leave out the races that take statsmodels longest")
    options = arguments.parse_args()
    header = ["Data", "Work", "Softmax Lab", "statsmodels", "Speed-up"]
    print_table("Coefficients", header, (row for size in SIZES for row in races(*size, slow=not options.quick)))
    print("\nBoth sides start from parsed numbers in memory, except where a row says otherwise. statsmodels is never")
    print("asked for marginal effects or Wald tests, which Softmax Lab gives in all but the first two rows of a size.")
    if options.tables:
        print_table("Coefficients of public tables", ["File", "Outcome", "Time"], public_tables(options.tables))


if __name__ == "__main__":
    main()
