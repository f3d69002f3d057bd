"""Probabilities and their derivatives averaged over the rows, with the Jacobians that the delta method needs.

With z a row led by a 1, p its probabilities and g the derivative of its logits by some variable:

    ∂p_j/∂θ_l = p_j (δ_jl − p_l) z
    e_j = p_j (g_j − Σ_l p_l g_l)                                   the derivative of p_j by that variable
    ∂e_j/∂θ_l = (δ_jl e_j − p_l e_j − p_j e_l) z + p_j (δ_jl − p_l) z′

Averages use the objective's weights, and its offsets hold throughout. A Jacobian's axes are j, l and z's.
"""

from collections.abc import Sequence

import numpy as np

from softmax_core.logits import scores, softmax
from softmax_core.matrices import blocks
from softmax_core.objective import Objective

FeatureValues = tuple[np.ndarray, np.ndarray]  # the indices of some features (f,), and a figure for each row (f, m)


def mean_probabilities(
    objective: Objective, theta: np.ndarray, replaced: FeatureValues
) -> tuple[np.ndarray, np.ndarray]:
    """Return each class's mean probability (k,) with some features replaced, and its Jacobian (k, k, n+1)."""
    (k, d), (features, values) = theta.shape, replaced
    others = theta.copy()
    others[:, features + 1] = 0
    first, second = np.triu_indices(k, 1)
    means, pair_sums = np.zeros(k), np.zeros((len(first), d))
    for rows in blocks(len(objective.y), len(first) + d):
        X, weights = objective.X[rows], objective.normalised_weights[rows]
        logits = scores(others, X).T + theta[:, features + 1] @ values[:, rows]
        if objective.offsets is not None:
            logits += objective.offsets[rows].T
        P = softmax(logits, axis=0)
        means += P @ weights
        pairs = P[first] * (P * weights)[second]
        sums = np.column_stack([pairs.sum(1), pairs @ X])
        sums[:, features + 1] = pairs @ values[:, rows].T
        pair_sums += sums
    products = np.zeros((k, k, d))
    products[first, second] = products[second, first] = pair_sums
    return means, _with_diagonal(products)


def mean_derivatives(
    objective: Objective, theta: np.ndarray, derivatives: Sequence[FeatureValues]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean derivative of each probability by each of v variables (v, k), and its Jacobian (v, k, k, n+1).

    `derivatives` has, for each variable, the features that depend on it and their derivatives by it.
    """
    (k, d), v = theta.shape, len(derivatives)
    means, cross, direct = np.zeros((v, k)), np.zeros((v * k, k * d)), np.zeros((v, k * k, d))
    for rows in blocks(len(objective.y), 2 * k * d):
        P = objective.probabilities(theta, rows)
        weighted = P * objective.normalised_weights[rows]
        pairs = (weighted[:, None] * P).reshape(k * k, -1)
        E = np.empty((v, *P.shape))
        for variable, (features, slopes) in enumerate(derivatives):
            G = np.dot(theta[:, features + 1], slopes[:, rows])
            G -= np.einsum("km,km->m", P, G)
            np.multiply(weighted, G, out=E[variable])
            direct[variable][:, features + 1] += pairs @ slopes[:, rows].T
        Z = np.vstack([np.ones(P.shape[1]), objective.X[rows].T])
        means += E.sum(2)
        cross += E.reshape(v * k, -1) @ (P[:, None] * Z).reshape(k * d, -1).T
    e_times_p = cross.reshape(v, k, k, d)
    return means, _with_diagonal(e_times_p + e_times_p.swapaxes(1, 2) + direct.reshape(v, k, k, d))


def _with_diagonal(products: np.ndarray) -> np.ndarray:
    """A Jacobian (…, k, k, n+1) from minus its entries with j ≠ l. Its sum over l is zero, as the p_j add up to 1."""
    identity = np.eye(products.shape[-2])[:, :, None]
    off_diagonal = (1 - identity) * products
    return identity * off_diagonal.sum(-2, keepdims=True) - off_diagonal
