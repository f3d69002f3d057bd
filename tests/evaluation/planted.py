"""Generated columns that give a table's labels away."""

from typing import Any

import numpy as np

FILLER = ["north", "south", "team", "desk", "office", "late", "early", "again", "today", "staff", "branch", "review"]


def planted_leaks(y: np.ndarray) -> dict[str, Any]:
    """Columns that give these labels away, in the ways that real files do."""
    rng, y = np.random.default_rng(0), y.astype(int)
    usual = y == np.bincount(y[y >= 0]).argmax()
    slipped = np.where(np.arange(len(y)) % 25 == 0, rng.permutation(y), y)
    return {
        "a copy": [f"kind {label}" for label in y],
        "a copy with slips": [f"kind {label}" for label in slipped],
        "a code": 10 * y + 3,
        "a finer category": [f"reason {label}{rng.choice(list('abcd'))}" for label in y],
        "a coarser category": usual.astype(int),
        "the score behind the class": (y + rng.random(len(y))).round(4),
        "a date": np.datetime64("2020-01-01") + (100 * y + rng.integers(90, size=len(y))).astype("m8[D]"),
        "zero in one class": np.where(usual, 0, rng.gamma(2, 50, len(y)).round(2)),
        "blank in one class": np.where(usual, np.nan, rng.normal(size=len(y)).round(2)),
        "a word in a note": [
            f"it was {'shut' if one else 'left'} by {' '.join(rng.choice(FILLER, 6))}" for one in usual
        ],
    }
