"""Interaction and polynomial features: every monomial up to a degree, or the best pairs by a score test."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np
from numpy.typing import NDArray

from softmax_core import Matrix, to_dense
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder, Product
from softmax_lab.features.numbers import NumberEncoder
from softmax_lab.schema import TypedRows

MOST_POWERS = 2000
MOST_PAIRS = 500
PAIR_CELLS = 40_000_000
MOST_FACTORS = 400
SCREENED_ROWS = 20_000


def with_powers(encoder: Encoder, rows: TypedRows, degree: int, standardise: bool) -> Encoder:
    """Return the encoder with every monomial of its number columns up to a degree, scaled on the training rows."""
    numbers = [encoder.slices[own.name].start for own in encoder.column_encoders if isinstance(own, NumberEncoder)]
    count = comb(len(numbers) + degree, degree) - len(numbers) - 1
    if count > MOST_POWERS:
        raise InputError(
            f"Degree {degree} on {len(numbers)} number columns makes {count:,} extra features, and the limit is "
            f"{MOST_POWERS:,}. Lower the degree, or leave out columns."
        )
    terms = [term for power in range(2, degree + 1) for term in combinations_with_replacement(numbers, power)]
    raw = encoder.with_products(tuple(Product(term, (0.0,) * len(term), 1.0) for term in terms))
    if not (standardise and terms):
        return raw
    spreads = to_dense(raw.encode(rows)[:, encoder.width :]).std(axis=0, dtype=np.float64).tolist()
    scaled = (Product(p.features, p.centres, 1 / (s or 1)) for p, s in zip(raw.products, spreads, strict=True))
    return encoder.with_products(tuple(scaled))


def pair_budget(rows: TypedRows) -> int:
    """Return the number of pairwise interactions to add: one for every four training rows, within the size limits."""
    return min(len(rows) // 4, MOST_PAIRS, PAIR_CELLS // len(rows.table))


def with_pairs(encoder: Encoder, X: Matrix, residuals: NDArray[np.float64], budget: int) -> Encoder:
    """Return the encoder with up to `budget` interactions, each the product of two different columns' features.

    `X` (rows, features) and `residuals` (rows, classes), which are Y − P, come from a fit without products. The
    candidates are ranked by a score test, that is, by their weights' squared gradient over its variance.
    """
    every = max(1, X.shape[0] // SCREENED_ROWS)
    factors = np.array([encoder.slices[own.name].start + f for own in encoder.column_encoders for f in own.factors])
    factors = factors[:MOST_FACTORS].astype(int)
    F, residuals = to_dense(X[::every][:, factors]), residuals[::every]
    centres = F.mean(axis=0, dtype=np.float64)
    F = (F - centres).astype(np.float32)
    squared_gradient = np.zeros((len(factors), len(factors)))
    for residual in residuals.T.astype(np.float32):
        squared_gradient += ((F.T * residual) @ F) ** 2
    variance = (F.T**2 * (residuals**2).sum(axis=1)) @ F**2
    score = squared_gradient / (variance + 0.01 * variance.mean() + 1e-30) if len(factors) else squared_gradient
    first, second = np.nonzero(encoder.owners[factors][:, None] < encoder.owners[factors])
    best = np.sort(np.argsort(-score[first, second], kind="stable")[:budget])
    pairs = zip(first[best].tolist(), second[best].tolist(), strict=True)
    products = (
        Product((int(factors[a]), int(factors[b])), (float(centres[a]), float(centres[b])), 0.5) for a, b in pairs
    )
    return encoder.with_products(tuple(products))
