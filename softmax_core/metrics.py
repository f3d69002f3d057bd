"""How good predictions are. A figure that does not exist, such as a share of no rows, is NaN.

y is (m,) class numbers and P is (m, k) probabilities. `weights` (m,), where given, weigh the rows.
"""

import numpy as np

from softmax_core.logits import cross_entropy

Z95 = 1.959963984540054  # the normal quantile of a two-sided 95% interval


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Return part / whole, with NaN where the whole is zero."""
    return part / np.where(whole > 0, whole, np.nan)


def log_losses(y: np.ndarray, P: np.ndarray) -> np.ndarray:
    """Return each row's cross-entropy, (m,). A probability of zero counts as machine epsilon, as in scikit-learn."""
    return cross_entropy(np.log(P.clip(np.finfo(float).eps)), y)


def log_loss(y: np.ndarray, P: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the mean cross-entropy."""
    return float(np.average(log_losses(y, P), weights=weights))


def confusion(y: np.ndarray, predicted: np.ndarray, k: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the confusion matrix, (k, k), with a row for each true class: counts, or sums of weights."""
    return np.bincount(y * k + predicted, weights, k * k).reshape(k, k)


def precision_recall_f1(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each class's precision, recall and F1, (k,) each, from a confusion matrix."""
    right, predicted, actual = counts.diagonal(), counts.sum(0), counts.sum(1)
    return ratio(right, predicted), ratio(right, actual), ratio(2 * right, predicted + actual)


def sweep(
    positive: np.ndarray, score: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lower a threshold through the scores.

    Return each distinct score, falling, then how many positive rows reach it, then how many rows of any kind do.
    """
    order = np.argsort(-score)
    ends = np.flatnonzero(np.diff(score[order], append=-np.inf))
    if weights is None:
        return score[order[ends]], np.cumsum(positive[order])[ends], ends + 1
    return score[order[ends]], np.cumsum((positive * weights)[order])[ends], np.cumsum(weights[order])[ends]


def roc(hits: np.ndarray, taken: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """From the two counts of `sweep`, return the false and true positive rates, and the area under their curve."""
    false, true = ratio(taken - hits, taken[-1] - hits[-1]), ratio(hits, hits[-1])
    return false, true, float(np.trapezoid(np.append(0, true), np.append(0, false)))


def precision_recall(hits: np.ndarray, taken: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """From the two counts of `sweep`, return precision and recall at each threshold, and the average precision."""
    precision, recall = hits / taken, ratio(hits, hits[-1])
    return precision, recall, float(np.diff(recall, prepend=0) @ precision)


def calibration(
    happened: np.ndarray, stated: np.ndarray, bins: int = 10, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort the stated probabilities (m,) of some event into equal bins.

    Return, for each bin that holds rows, the mean stated probability, the share in which it happened, and the rows.
    With weights, the rows are the effective sample size, (Σw)² / Σw².
    """
    weights = np.ones(len(stated)) if weights is None else weights
    places = np.unique(np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], stated), return_inverse=True)[1]
    totals = np.bincount(places, weights)
    rows = np.rint(totals**2 / np.bincount(places, weights**2)).astype(np.intp)
    return np.bincount(places, stated * weights) / totals, np.bincount(places, happened * weights) / totals, rows


def wilson(share: np.ndarray, rows: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of Wilson's 95% interval for a share of independent rows, which holds up near 0 and 1."""
    centre, half = rows * share + Z95**2 / 2, Z95 * np.sqrt(rows * share * (1 - share) + Z95**2 / 4)
    return np.clip((centre - half) / (rows + Z95**2), 0, share), np.clip((centre + half) / (rows + Z95**2), share, 1)


def interval(right: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """Return the 95% interval of an accuracy, given which rows are right and each row's group number, (m,) each.

    The design effect widens it, as far as rows of one group succeed or fail together and the weights are uneven.
    """
    weights = np.ones(len(right)) if weights is None else weights / np.mean(weights)
    share = np.average(right, weights=weights)
    errors = right - share if np.ptp(1.0 * right) else np.ones(len(right))
    design_effect = max(np.sum(np.bincount(groups, weights * errors) ** 2) / np.sum(weights * errors**2), 1)
    low, high = wilson(share, len(right) / design_effect)
    return float(low), float(high)
