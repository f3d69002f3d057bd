"""Race `fit` against scikit-learn at its best: the time to come within 1e-4 of the optimal penalised loss."""

import json
import math
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.problems import Problem, dense_problems, more_dense_problems, sparse_problems
from benchmarks.timing import best_time, duration, parser, print_table
from softmax_core import Matrix, Objective, fit

GAP = 1e-4
FLOPS = 4e11  # more than two cores reach, so a set-up that would lose even at this speed need not be run
QUICK = 0.5  # seconds; float64 is tried only on quicker problems, since on long ones it has twice the bytes to read
CONTENDER = 1.7  # a set-up within this factor of the fastest on one thread may win on two


class Setup(NamedTuple):
    """One way to run scikit-learn. The tolerance is 10 ** (−quarters / 4)."""

    solver: str
    dtype: str
    quarters: int


def peer(objective: Objective, solver: str = "lbfgs", tolerance: float = 1e-4) -> LogisticRegression:
    """scikit-learn's model of the same objective. For two classes it fits the difference of our two rows."""
    C = (2 if objective.classes == 2 else 1) / (objective.l2 * len(objective.y))
    model = LogisticRegression(C=C, solver=solver.removesuffix(" dual"), tol=tolerance, max_iter=10_000, random_state=0)
    if solver.startswith("liblinear"):  # it penalises the intercept, unless the intercept's column is large
        model.set_params(dual=solver.endswith("dual"), intercept_scaling=3 if solver.endswith("dual") else 10)
    return model


def peer_theta(model: LogisticRegression) -> np.ndarray:
    """A fitted scikit-learn model's weights as our theta, (k, n+1)."""
    theta = np.column_stack([model.intercept_, model.coef_]).astype(float)
    return np.vstack([-theta, theta]) / 2 if len(theta) == 1 else theta


def solvers(objective: Objective) -> list[str]:
    """scikit-learn's solvers that can win on this problem, the likeliest first."""
    if not sparse.issparse(objective.X):
        return ["newton-cg", "lbfgs", "newton-cholesky"]
    return ["newton-cg", "lbfgs", *(["liblinear", "liblinear dual", "sag"] if objective.classes == 2 else ["sag"])]


def loosest(objective: Objective, setup: Setup, goal: float, limit: float) -> tuple[Setup, float] | None:
    """The set-up with the loosest tolerance that reaches the goal, and its processor time.

    The search starts at the given set-up's tolerance. It gives None if a miss already takes over `limit` seconds.
    """
    X, times = objective.X.astype(setup.dtype), {}

    def reaches(quarters: int) -> bool:
        model, began = peer(objective, setup.solver, 10 ** (-quarters / 4)), time.process_time()
        model.fit(X, objective.y)
        times[quarters] = time.process_time() - began
        return objective.value(peer_theta(model)) <= goal

    hit, missed = setup.quarters, 0
    while not reaches(hit):
        if times[hit] > limit or hit >= 40:
            return None
        missed, hit = hit, hit + 2
    while hit - 1 > missed and reaches(hit - 1):
        hit -= 1
    return setup._replace(quarters=hit), times[hit]


def contenders(objective: Objective, goal: float) -> list[Setup]:
    """The set-ups that reach the goal about as fast as any, on one thread."""
    (m, n), k = objective.X.shape, objective.classes
    found: dict[Setup, float] = {}
    for solver in solvers(objective):
        side, best = n * (k if k > 2 else 1), min(found.values(), default=math.inf)
        if solver == "newton-cholesky" and 4 * (m * side**2 + side**3 / 3) / FLOPS > best:
            continue  # four Hessians and their factors alone would lose
        quarters = 4 if solver.startswith(("sag", "liblinear")) else 12
        for dtype in ("float32", "float64"):
            with threadpool_limits(1):
                result = loosest(objective, Setup(solver, dtype, quarters), goal, CONTENDER * best)
            if result:
                found[result[0]], quarters = result[1], result[0].quarters
            if min(found.values(), default=0) > QUICK:
                break
    return [setup for setup, seconds in found.items() if seconds < CONTENDER * min(found.values()) + 0.005]


def fastest(work: Callable[[], object], X: Matrix) -> tuple[float, int]:
    """The best time of either side's work on X, and the number of BLAS threads that gave it."""
    entries = []
    for threads in (1,) if sparse.issparse(X) else (1, 2):  # sparse products have one thread anyway
        with threadpool_limits(threads):
            entries.append((best_time(work, repeats=9, budget=0.25), threads))
    return min(entries)


def peer_time(objective: Objective, setups: list[Setup]) -> tuple[float, str]:
    """The best time of these set-ups, and which it was."""
    entries = []
    for solver, dtype, quarters in setups:
        X, model = objective.X.astype(dtype), peer(objective, solver, 10 ** (-quarters / 4))
        seconds, threads = fastest(partial(model.fit, X, objective.y), X)
        entries.append((seconds, f"{solver}, {dtype}, threads: {threads}"))
    return min(entries, default=(math.inf, "none gets there"))


def searched(name: str, objective: Objective, memory: Path | None) -> tuple[float, list[Setup]]:
    """The least loss and the peer's contenders, from the file `memory` if they are in it."""
    known = json.loads(memory.read_text()) if memory and memory.exists() else {}
    if name not in known:
        optimum = objective.value(fit(objective.X, objective.y, objective.l2, tolerance=1e-7).theta)
        known[name] = optimum, contenders(objective, optimum * (1 + GAP))
        if memory:
            memory.write_text(json.dumps(known))
    return known[name][0], [Setup(*setup) for setup in known[name][1]]


def race(problems: dict[str, Problem], memory: Path | None, ratios: list[list[float]]) -> Iterator[list[str]]:
    """A row for each problem. Its ratios for float32 and float64 input are appended to `ratios`."""
    for name, (l2, load) in problems.items():
        try:
            X, y = load()
        except FileNotFoundError:
            yield [name, "skipped: no data", *[""] * 8]
            continue
        objective = Objective(X if sparse.issparse(X) else np.ascontiguousarray(X), y, l2)
        optimum, setups = searched(name, objective, memory)
        ours, gaps = [], []
        for given in (objective.X.astype(np.float32), objective.X):
            with threadpool_limits(1):
                result = fit(given, y, l2)
            gaps.append(objective.value(result.theta) / optimum - 1)
            seconds, _ = fastest(partial(fit, given, y, l2), given)
            ours.append(seconds if gaps[-1] <= GAP else math.inf)
        theirs, setup = peer_time(objective, setups)
        ratios.append([theirs / seconds for seconds in ours])
        yield [
            name,
            f"{X.shape[0]:,} × {X.shape[1]:,}, {objective.classes} classes, λ = {l2:g}",
            duration(theirs),
            setup,
            *map(duration, ours),
            f"{result.passes:.0f}",
            f"{max(gaps):.0e}",
            *(f"{ratio:.1f}×" for ratio in ratios[-1]),
        ]


def summary(title: str, ratios: list[list[float]]) -> list[str]:
    """The geometric mean and the least of some problems' ratios, for float32 and for float64."""
    columns = list(zip(*ratios, strict=True))
    means = [statistics.geometric_mean(column) if all(column) else 0.0 for column in columns]
    return [title, str(len(ratios)), *(f"{ratio:.1f}×" for ratio in [*means, *map(min, columns)])]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("names", nargs="*", help="the problems to run; all of them if none is named")
    arguments.add_argument("--setups", type=Path, help="a file that remembers the search for the peer's best set-ups")
    options = arguments.parse_args()
    groups = {
        "Dense": dense_problems(options.tables),
        "Dense, other shapes": more_dense_problems(options.tables),
        "Sparse": sparse_problems(options.tables),
    }
    known = [name for problems in groups.values() for name in problems]
    if set(options.names) - set(known):
        arguments.error(f"choose from {', '.join(known)}")
    header = ["Problem", "Shape", "Peer's best", "Its set-up", "Ours, float32", "Ours, float64"]
    header += ["Passes", "Our gap", "Ratio, float32", "Ratio, float64"]
    warnings.simplefilter("ignore")  # the peer warns at tolerances that it cannot meet; the loss decides here
    ratios: dict[str, list[list[float]]] = {title: [] for title in groups}
    for title, problems in groups.items():
        if chosen := {name: problems[name] for name in problems if name in (options.names or known)}:
            print_table(title, header, race(chosen, options.setups, ratios[title]))
    ratios["All dense"] = ratios["Dense"] + ratios["Dense, other shapes"]
    header = ["Set", "Problems", "Geometric mean, float32", "float64", "Least, float32", "float64"]
    print_table("Summary", header, (summary(title, part) for title, part in ratios.items() if part))


if __name__ == "__main__":
    main()
