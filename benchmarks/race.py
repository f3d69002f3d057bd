"""Race `fit` against scikit-learn at its best: the time to come within 1e-4 of the optimal penalised loss."""

import itertools
import math
import statistics
import warnings
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.problems import Problem, main_problems, other_problems, product_problems
from benchmarks.timing import best_time, duration, parser, print_table
from softmax_core import Objective, fit

GAP = 1e-4
FLOPS = 4e11  # more than two cores reach, so a set-up that would lose even at this speed need not be run


class Entry(NamedTuple):
    """One set-up of scikit-learn and its time."""

    seconds: float
    setup: str


def peer(objective: Objective, solver: str = "lbfgs", tolerance: float = 1e-4) -> LogisticRegression:
    """scikit-learn's model of the same objective. For two classes it fits the difference of our two rows."""
    C = (2 if objective.classes == 2 else 1) / (objective.l2 * len(objective.y))
    return LogisticRegression(C=C, solver=solver, tol=tolerance, max_iter=10_000)


def peer_theta(model: LogisticRegression) -> np.ndarray:
    theta = np.column_stack([model.intercept_, model.coef_]).astype(float)
    return np.vstack([-theta, theta]) / 2 if len(theta) == 1 else theta


def loosest(
    objective: Objective, X: np.ndarray, solver: str, goal: float, limit: float, hint: int | None
) -> tuple[int, float] | None:
    """The loosest tolerance that reaches the goal, in quarters of a decade, and its time on one thread.

    None if a miss already takes over `limit` seconds.
    """
    times = {}

    def reaches(quarters: int) -> bool:
        model = peer(objective, solver, 10 ** (-quarters / 4))
        times[quarters] = best_time(partial(model.fit, X, objective.y), repeats=1)
        return objective.value(peer_theta(model)) <= goal

    hit, stride = (12, 2) if hint is None else (hint, 1)
    missed = 0
    while not reaches(hit):
        if times[hit] > limit or hit >= 40:
            return None
        missed, hit = hit, hit + stride
    while hit - 1 > missed and reaches(hit - 1):
        hit -= 1
    return hit, times[hit]


def peer_entries(objective: Objective, goal: float) -> tuple[Entry, float]:
    """The best set-up, and the time with the default solver and threads on float64."""
    (m, n), k = objective.X.shape, objective.classes
    best, default, hints = Entry(math.inf, "none gets there"), math.inf, dict[str, int]()
    for solver, dtype in itertools.product(("newton-cg", "lbfgs", "newton-cholesky"), ("float32", "float64")):
        side = n * (k if k > 2 else 1)
        if solver == "newton-cholesky" and 4 * (m * side**2 + side**3 / 3) / FLOPS > best.seconds:
            continue  # four Hessians and their factors alone would lose
        X, is_default = objective.X.astype(dtype), (solver, dtype) == ("lbfgs", "float64")
        limit = math.inf if is_default else 2 * best.seconds  # a second thread can at best halve a time
        with threadpool_limits(1):
            found = loosest(objective, X, solver, goal, limit, hints.get(solver))
        if found is None:
            continue
        hints[solver], seconds = found
        work = partial(peer(objective, solver, 10 ** (-hints[solver] / 4)).fit, X, objective.y)
        if is_default:
            default = best_time(work, budget=1.0)
        if seconds > 2.5 * best.seconds + 0.1:
            continue  # it would lose with a second thread too
        for threads in (1, 2):
            with threadpool_limits(threads):
                taken = seconds if threads == 1 and seconds > 1 else best_time(work, budget=1.0)
            best = min(best, Entry(taken, f"{solver}, {dtype}, {threads} thread{'s' * (threads > 1)}"))
    return best, default


def race(problems: dict[str, Problem]) -> Iterator[list[str]]:
    """A row for each problem, then the geometric means."""
    ratios = []
    for name, (l2, load) in problems.items():
        try:
            X, y = load()
        except FileNotFoundError:
            yield [name, "skipped: no data", *[""] * 9]
            continue
        objective = Objective(np.ascontiguousarray(X), y, l2)
        optimum = objective.value(fit(X, y, l2, tolerance=1e-8).theta)
        ours, gaps = [], []
        for given in (objective.X.astype(np.float32), objective.X):
            result = fit(given, y, l2)
            gaps.append(objective.value(result.theta) / optimum - 1)
            seconds = best_time(partial(fit, given, y, l2), budget=1.0)
            ours.append(seconds if gaps[-1] <= GAP else math.inf)
        best, default = peer_entries(objective, optimum * (1 + GAP))
        ratios.append([best.seconds / seconds for seconds in ours])
        yield [
            name,
            f"{len(X):,} × {X.shape[1]:,}, {objective.classes} classes, λ = {l2:g}",
            duration(default),
            duration(best.seconds),
            best.setup,
            *map(duration, ours),
            f"{result.passes:.0f}",
            f"{max(gaps):.0e}",
            *(f"{ratio:.1f}×" for ratio in ratios[-1]),
        ]
    means = [statistics.geometric_mean(column) if all(column) else 0.0 for column in zip(*ratios, strict=True)]
    yield ["**geometric mean**", *[""] * 8, *(f"**{mean:.1f}×**" for mean in means)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("names", nargs="*", help="the problems to run; all of them if none is named")
    options = arguments.parse_args()
    groups = {
        "The race": main_problems(options.tables),
        "The race on shapes that automatic training meets": product_problems(options.tables),
        "The race on shapes that the solver was not tuned on": other_problems(options.tables),
    }
    known = [name for problems in groups.values() for name in problems]
    if set(options.names) - set(known):
        arguments.error(f"choose from {', '.join(known)}")
    header = ["Problem", "Shape", "Peer's default", "Peer's best", "Its set-up", "Ours, float32", "Ours, float64"]
    header += ["Passes", "Our gap", "Ratio, float32", "Ratio, float64"]
    warnings.simplefilter("ignore")  # the peer warns at tolerances that it cannot meet; the loss decides here
    for title, problems in groups.items():
        if chosen := {name: problems[name] for name in problems if name in (options.names or known)}:
            print_table(title, header, race(chosen))


if __name__ == "__main__":
    main()
