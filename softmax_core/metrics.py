"""How good predictions are. A figure that does not exist, such as a share of no rows, is NaN."""

import numpy as np

Z95 = 1.959963984540054


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def log_loss(y: np.ndarray, P: np.ndarray) -> float:
    return float(-np.log(P[np.arange(len(y)), y].clip(np.finfo(float).eps)).mean())


def confusion(y: np.ndarray, predicted: np.ndarray, k: int) -> np.ndarray:
    """(k, k) counts, with a row for each true class."""
    return np.bincount(y * k + predicted, minlength=k * k).reshape(k, k)


def precision_recall_f1(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each class of a confusion matrix."""
    right, predicted, actual = counts.diagonal(), counts.sum(0), counts.sum(1)
    return ratio(right, predicted), ratio(right, actual), ratio(2 * right, predicted + actual)


def sweep(positive: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score, falling, with the numbers of positive rows and of all rows that reach it."""
    order = np.argsort(-score)
    ends = np.flatnonzero(np.diff(score[order], append=-np.inf))
    return score[order[ends]], np.cumsum(positive[order])[ends], ends + 1


def roc(hits: np.ndarray, taken: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """From a sweep: the false and true positive rates, and the area under them."""
    false, true = ratio(taken - hits, taken[-1] - hits[-1]), ratio(hits, hits[-1])
    return false, true, float(np.trapezoid(np.append(0, true), np.append(0, false)))


def precision_recall(hits: np.ndarray, taken: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """From a sweep: precision, recall and the average precision."""
    precision, recall = hits / taken, ratio(hits, hits[-1])
    return precision, recall, float(np.diff(recall, prepend=0) @ precision)


def calibration(happened: np.ndarray, stated: np.ndarray, bins: int = 10) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For equal bins of probability that hold rows: the mean stated, the share that happened, and the rows."""
    places = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], stated)
    rows = np.bincount(places)
    used = rows > 0
    return np.bincount(places, stated)[used] / rows[used], np.bincount(places, happened)[used] / rows[used], rows[used]


def wilson(share: np.ndarray, rows: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of a share of independent rows, which holds up near 0 and 1."""
    centre, half = rows * share + Z95**2 / 2, Z95 * np.sqrt(rows * share * (1 - share) + Z95**2 / 4)
    return np.clip((centre - half) / (rows + Z95**2), 0, share), np.clip((centre + half) / (rows + Z95**2), share, 1)


def interval(right: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The 95% interval of an accuracy. Rows of one group count for less, as far as they succeed or fail together."""
    share = right.mean()
    errors = right - share if 0 < share < 1 else np.ones(len(right))
    design_effect = max(np.sum(np.bincount(groups, errors) ** 2) / np.sum(errors**2), 1)
    low, high = wilson(share, len(right) / design_effect)
    return float(low), float(high)
