"""Products of features: every power up to a degree, or the pairs that promise most within a budget."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder, Matrix, Product
from softmax_lab.features.numbers import Number
from softmax_lab.features.rows import Rows

MOST_POWERS = 2000
MOST_PAIRS = 500
PAIR_CELLS = 40_000_000
MOST_FACTORS = 400
SCREENED_ROWS = 20_000


def with_powers(encoder: Encoder, rows: Rows, degree: int, standardise: bool) -> Encoder:
    """Add every monomial of the number columns up to a degree."""
    numbers = [start for s, start in zip(encoder.sources, encoder.starts, strict=False) if isinstance(s, Number)]
    count = comb(len(numbers) + degree, degree) - len(numbers) - 1
    if count > MOST_POWERS:
        raise InputError(
            f"Degree {degree} on {len(numbers)} number columns makes {count:,} extra features, and the limit is "
            f"{MOST_POWERS:,}. Lower the degree, or leave out columns."
        )
    terms = [term for power in range(2, degree + 1) for term in combinations_with_replacement(numbers, power)]
    raw = Encoder(encoder.sources, tuple(Product(term, (0.0,) * len(term), 1.0) for term in terms))
    if not (standardise and terms):
        return raw
    spreads = raw.encode(rows)[:, encoder.width :].std(axis=0, dtype=np.float64).tolist()
    scaled = (Product(p.features, p.centres, 1 / (s or 1)) for p, s in zip(raw.products, spreads, strict=True))
    return Encoder(encoder.sources, tuple(scaled))


def pair_budget(rows: Rows) -> int:
    """More rows can support more products, until their cost on the whole table takes over."""
    return min(len(rows) // 4, MOST_PAIRS, PAIR_CELLS // len(rows.table))


def with_pairs(encoder: Encoder, X: Matrix, residuals: NDArray[np.float64], budget: int) -> Encoder:
    """Add products of two different columns' features, given a fit without them: its matrix, and its Y − P.

    They are ranked by a score test, that is, by how far the gradient of their weights stands from chance.
    """
    every = max(1, len(X) // SCREENED_ROWS)
    factors = np.array(
        [start + f for s, start in zip(encoder.sources, encoder.starts, strict=False) for f in s.factors]
    )
    factors = factors[:MOST_FACTORS].astype(int)
    F, residuals = X[::every, factors], residuals[::every]
    centres = F.mean(axis=0, dtype=np.float64)
    F = (F - centres).astype(np.float32)
    pull = np.zeros((len(factors), len(factors)))
    for residual in residuals.T.astype(np.float32):
        pull += ((F.T * residual) @ F) ** 2
    noise = (F.T**2 * (residuals**2).sum(axis=1)) @ F**2
    promise = pull / (noise + 0.01 * noise.mean() + 1e-30) if len(factors) else pull
    first, second = np.nonzero(encoder.owners[factors][:, None] < encoder.owners[factors])
    best = np.sort(np.argsort(-promise[first, second], kind="stable")[:budget])
    pairs = zip(first[best].tolist(), second[best].tolist(), strict=True)
    products = (
        Product((int(factors[a]), int(factors[b])), (float(centres[a]), float(centres[b])), 0.5) for a, b in pairs
    )
    return Encoder(encoder.sources, tuple(products))
