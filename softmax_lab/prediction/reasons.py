"""Why a row got its prediction: the log-odds of the predicted class against the runner-up, split by column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softmax_core import Matrix, scores, softmax, to_dense
from softmax_lab.features.base import ColumnEncoder
from softmax_lab.features.encoder import Encoder
from softmax_lab.models.model import Model
from softmax_lab.schema import TypedRows
from softmax_lab.tables.arrays import Ints


@dataclass(frozen=True, eq=False)
class Contributor:
    """A group of features that gets one reason: a column's, or those of one of a picture's nine regions."""

    name: str
    encoder: ColumnEncoder
    features: slice | NDArray[np.intp]  # among all of the model's


@dataclass(frozen=True, eq=False)
class Reasons:
    """For each row, `base` and the contributions add up to log(p[winner] / p[runner_up])."""

    rows: TypedRows
    contributors: list[Contributor]
    X: Matrix  # (rows, features)
    probabilities: NDArray[np.float64]  # (rows, classes)
    winner: NDArray[np.intp]
    runner_up: NDArray[np.intp]
    base: NDArray[np.float64]  # the same log-odds for the typical row, whose features are the training means
    contributions: NDArray[np.float64]  # (rows, contributors)


def explain(model: Model, rows: TypedRows, between: tuple[Ints, Ints] | None = None) -> Iterator[Reasons]:
    """Yield the rows' probabilities and reasons, a few thousand rows at a time.

    The reasons are for the model's decision against its runner-up, unless `between` gives two classes for each row.
    """
    rows, contributors = rows.in_terms_of(model.formats), contributors_of(model.encoder)
    weights, means, first_product = model.theta[:, 1:], model.means, model.encoder.products_start
    typical = model.theta[:, 0] + weights @ means
    offsets = [weights[:, own.features] @ means[own.features] for own in contributors]
    shares = _product_shares(model.encoder, contributors)
    done = 0
    for X in model.blocks(rows):
        logits, each = scores(model.theta, X), np.arange(X.shape[0])
        probabilities = softmax(logits)
        if between is not None:
            winner, runner_up = (classes[done + each].astype(np.intp) for classes in between)
        else:
            # Without costs only the order counts, and logits keep it where probabilities underflow to zero.
            decided = model.decision.decide(logits if model.decision.costs is None else probabilities)
            winner, runner_up = decided.predicted, decided.runner_up

        pairs, pair = np.unique(winner * len(weights) + runner_up, return_inverse=True)
        gaps = weights[pairs // len(weights), first_product:] - weights[pairs % len(weights), first_product:]
        products = to_dense(X[:, first_product:]).T - means[first_product:, None]
        products *= gaps.T.take(pair, axis=1)
        contributions = shares @ products  # (contributors, rows)
        for contribution, own, offset in zip(contributions, contributors, offsets, strict=True):
            part = X[:, own.features] @ weights[:, own.features].T  # (rows, classes)
            contribution += part[each, winner] - part[each, runner_up] - (offset[winner] - offset[runner_up])

        base = typical[winner] - typical[runner_up]
        yield Reasons(rows.take(done + each), contributors, X, probabilities, winner, runner_up, base, contributions.T)
        done += len(each)


def contributors_of(encoder: Encoder) -> list[Contributor]:
    """Return everything that gets a contribution of its own, in the order of the features."""
    found = []
    for own in encoder.column_encoders:
        span = encoder.slices[own.name]
        for name, part in own.parts.items():
            found.append(Contributor(name, own, span if part is None else span.start + part))
    return found


def _product_shares(encoder: Encoder, contributors: list[Contributor]) -> NDArray[np.float64]:
    """Return (contributors, interactions): the share of each interaction feature that goes to each one."""
    owners = np.empty(encoder.products_start, dtype=np.intp)
    for number, own in enumerate(contributors):
        owners[own.features] = number
    shares = np.zeros((len(contributors), len(encoder.products)))
    for share, product in zip(shares.T, encoder.products, strict=True):
        np.add.at(share, owners[list(product.features)], 1 / len(product.features))
    return shares
