"""Why a row got its prediction: the log-odds of the winner against the runner-up, shared out between the columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from softmax_core import scores, softmax
from softmax_lab.features.encoder import Encoder, Source
from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Rows
from softmax_lab.features.strokes import GRID
from softmax_lab.models.model import Model

REGIONS = ("top left", "top", "top right", "left", "middle", "right", "bottom left", "bottom", "bottom right")


@dataclass(frozen=True, eq=False)
class Term:
    """What one contribution belongs to: a column, or a ninth of a picture."""

    name: str
    source: Source
    features: slice | NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Reasons:
    """For each row, `base` and the contributions add up to log(p[winner] / p[runner_up])."""

    rows: Rows
    terms: list[Term]
    X: NDArray[np.float64]  # (rows, features)
    probabilities: NDArray[np.float64]  # (rows, classes)
    winner: NDArray[np.intp]
    runner_up: NDArray[np.intp]
    base: NDArray[np.float64]  # the same log-odds for the typical row, whose features are the training means
    contributions: NDArray[np.float64]  # (rows, terms)


def explain(model: Model, rows: Rows) -> Iterator[Reasons]:
    """The reasons for a few thousand rows at a time."""
    terms = terms_of(model.encoder)
    weights, means, plain = model.theta[:, 1:], model.means, model.encoder.starts[-1]
    typical = model.theta[:, 0] + weights @ means
    offsets = [weights[:, term.features] @ means[term.features] for term in terms]
    shares = _product_shares(model.encoder, terms)
    done = 0
    for X in model.blocks(rows):
        totals, each = scores(model.theta, X), np.arange(len(X))
        probabilities, winner = softmax(totals), totals.argmax(axis=1)
        totals[each, winner] = -np.inf
        runner_up = totals.argmax(axis=1)

        pairs, pair = np.unique(winner * len(weights) + runner_up, return_inverse=True)
        gaps = weights[pairs // len(weights), plain:] - weights[pairs % len(weights), plain:]
        products = X.T[plain:] - means[plain:, None]
        products *= gaps.T.take(pair, axis=1)
        contributions = shares @ products  # (terms, rows)
        won, lost = winner * len(X) + each, runner_up * len(X) + each
        for contribution, term, offset in zip(contributions, terms, offsets, strict=True):
            part = np.dot(weights[:, term.features], X.T[term.features])  # (classes, rows)
            part -= offset[:, None]
            contribution += part.take(won) - part.take(lost)

        base = typical[winner] - typical[runner_up]
        yield Reasons(rows.take(done + each), terms, X, probabilities, winner, runner_up, base, contributions.T)
        done += len(X)


def terms_of(encoder: Encoder) -> list[Term]:
    terms = []
    for source, start, end in zip(encoder.sources, encoder.starts, encoder.starts[1:], strict=False):
        if isinstance(source, Picture):
            regions = _regions(end - start, GRID if source.strokes else isqrt(end - start))
            for number, place in enumerate(REGIONS):
                terms.append(Term(f"the picture's {place}", source, start + np.flatnonzero(regions == number)))
        else:
            terms.append(Term(source.name, source, slice(start, end)))
    return terms


def _regions(features: int, side: int) -> NDArray[np.intp]:
    """The ninth in which each feature lies, where the features are one or more square grids, row by row."""
    third = (6 * np.arange(side) + 3) // (2 * side)
    return np.resize(3 * third[:, None] + third, features)


def _product_shares(encoder: Encoder, terms: list[Term]) -> NDArray[np.float64]:
    """(terms, products): each factor of a product takes an equal part of it."""
    owners = np.empty(encoder.starts[-1], dtype=np.intp)
    for number, term in enumerate(terms):
        owners[term.features] = number
    shares = np.zeros((len(terms), len(encoder.products)))
    for share, product in zip(shares.T, encoder.products, strict=True):
        np.add.at(share, owners[list(product.features)], 1 / len(product.features))
    return shares
