"""How large the block preconditioner may be for a given effort, and the sample of rows that it is built from.

Costs are counted in float32 multiplications of a large matrix product. Their factors were measured.
"""

from typing import NamedTuple

import numpy as np

from softmax_core.objective import Objective

READING_COST = 32  # of fetching one cell of X in a pass; with two classes it is half of this
LOGIT_COST = 200  # of the softmax, for each logit; each row costs about two logits more
CALLS_COST = 1.2e7  # of the NumPy calls in one step, whatever their arrays' size
FACTORING_COST = 36  # of a block's Cholesky factor and its inverse, for each rank³
DRAW_COST = (3000, 100, 1)  # of adding one row to a block: a constant, and factors of the rank and of its square
FULL_RANK_BONUS = 3  # blocks that cover every direction save so many steps that they may cost this many times more
ALWAYS_FULL_RANK = 10  # features
LEAST_RANK = 4
LEAST_ROOM = 2**22  # numbers in any one array; large inputs are allowed an eighth of their own size
FULL_RANK_SAMPLE, LOW_RANK_SAMPLE = 5000, 1500  # rows at least; exact blocks deserve less noise than rough ones
ROWS_FOR_EACH_RANK = 8  # with fewer rows than this for each dimension, a covariance matrix is mostly noise
FULL_EFFORT = 30  # the effort at which drawing rows may take the whole budget


class Plan(NamedTuple):
    """The size of the preconditioner."""

    rank: int  # the directions that each block covers, besides the intercept
    sample_rows: int
    draws: int  # about how many of those rows go into one block


def plan(objective: Objective, effort: float) -> Plan:
    """The largest preconditioner that costs about as much to build as `effort` passes over the rows."""
    (m, n), k = objective.X.shape, objective.classes
    block_count, room = k if k > 2 else 1, max(LEAST_ROOM, objective.X.nbytes // 32)
    cell_cost = READING_COST + 2 * k if k > 2 else READING_COST / 2
    budget = effort * (m * (n * cell_cost + LOGIT_COST * (k + 2)) + CALLS_COST)

    def sample_rows(rank: int) -> int:
        least = FULL_RANK_SAMPLE if rank == n else LOW_RANK_SAMPLE
        wanted = max(least, effort * m / 48, 2 * effort * max(k, 3) * rank)  # it grows with the rows and the weights
        return int(min(m if wanted > m / 2 else wanted, room / (rank + k)))  # copying most rows would save nothing

    def cost(rank: int) -> float:
        projected_rows = sample_rows(rank) + 4 * min(m, ROWS_FOR_EACH_RANK * rank) if rank < n else 0
        return FACTORING_COST * block_count * rank**3 + 2 * n * rank * projected_rows

    affordable = cost(n) < FULL_RANK_BONUS * budget and block_count * n**2 < room
    rank = n if n < ALWAYS_FULL_RANK or affordable else n // 2
    while LEAST_RANK < rank < n and (cost(rank) > budget or max(block_count * rank, n) * rank > room):
        rank = int(0.85 * rank)
    draw_cost = sum(factor * rank**power for power, factor in enumerate(DRAW_COST))
    draws = max(ROWS_FOR_EACH_RANK * rank, min(1, effort / FULL_EFFORT) * budget / block_count / draw_cost)
    return Plan(rank, sample_rows(rank), int(draws))


def stratified_sample(objective: Objective, size: int) -> Objective:
    """About `size` rows, half of them spread evenly over the classes, weighted so that each class keeps its share."""
    m, k, weights = len(objective.y), objective.classes, objective.weights
    if size >= m:
        return objective
    totals = np.bincount(objective.y, weights, k)
    rates = size / 2 * (1 / totals.sum() + 1 / (k * np.where(totals > 0, totals, 1)))
    chances = rates.astype(np.float32)[objective.y] if weights is None else rates[objective.y] * weights
    rows = np.flatnonzero(np.random.default_rng(0).random(m, np.float32) < chances)
    y, weights = objective.y[rows], objective.normalised_weights[rows] / np.minimum(chances[rows], 1)
    weights *= totals[y] / np.bincount(y, weights)[y]
    return Objective(objective.X[rows], y, objective.l2, weights, k, precision=objective.precision)
