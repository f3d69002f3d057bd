"""Generated files for the benchmarks."""

import numpy as np
import pandas as pd


def mixed_csv(megabytes: float, seed: int = 0) -> bytes:
    """Customer records of about that size: an identifier, numbers with gaps, categories, a date and three classes."""
    rng, rows = np.random.default_rng(seed), int(megabytes * 1e6 / 98)
    numbers, region, plan = rng.normal(size=(rows, 8)), rng.integers(12, size=rows), rng.integers(3, size=rows)
    scores = numbers @ rng.normal(size=(8, 3)) / 2 + rng.normal(size=(12, 3))[region] + rng.gumbel(size=(rows, 3))
    scores[:, 0] += np.abs(numbers[:, 0]) + numbers[:, 1] * (plan - 1)
    numbers[rng.random(rows) < 0.05, 2] = np.nan
    columns = {
        "customer_id": np.char.add("C", (10_000_000 + rng.permutation(rows)).astype(str)),
        **{f"measure_{n + 1}": (100 + 20 * column).round(2) for n, column in enumerate(numbers.T)},
        "region": np.char.add("Region ", region.astype(str)),
        "plan": np.array(["basic", "plus", "premium"])[plan],
        "joined": (np.datetime64("2019-01-01") + rng.integers(2000, size=rows).astype("m8[D]")).astype(str),
        "outcome": np.array(["stays", "upgrades", "leaves"])[scores.argmax(axis=1)],
    }
    return pd.DataFrame(columns).to_csv(index=False).encode()


def wide_csv(rows: int, columns: int) -> bytes:
    """Measurements as of genes: two classes, which the first ten columns tell apart."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    outcome = np.where(X[:, :10].sum(axis=1) + rng.normal(size=rows) > 0, "ill", "well")
    return pd.DataFrame(X.round(3)).add_prefix("gene_").assign(outcome=outcome).to_csv(index=False).encode()
