"""Timing and printing that all the benchmarks share."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path


def best_time(work: Callable[[], object], repeats: int = 5, budget: float = 2.0) -> float:
    """The shortest of several runs, in seconds. Repeats stop early once they have used up the budget."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def duration(seconds: float) -> str:
    """Such as '4.2 ms' or '1.31 s'."""
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def parser(description: str | None) -> argparse.ArgumentParser:
    """A command line with the option that every benchmark takes."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "--tables", type=Path, help="a folder of public tables; rows that need it are skipped without it"
    )
    return arguments
