"""Validating the lasso: how many columns to keep, with the columns chosen anew inside each fold."""

from dataclasses import dataclass

import numpy as np

from softmax_core import Matrix
from softmax_core.selection import clearly_better
from softmax_lab.features.encoder import Encoder
from softmax_lab.progress import Progress
from softmax_lab.training.dataset import Index
from softmax_lab.training.lasso import L1_STEPS, ColumnGroups, Norms, is_deep_enough, top_columns
from softmax_lab.training.validation import FoldMatrices, Outcome, Validation

PATIENCE = 3  # penalties past the best one, before a path is given up
COUNT_PATIENCE = 3  # likewise, numbers of columns
FEWER_THAN_ALLOWED = 3.0  # standard errors: to drop a real column that the limit has room for is the worse mistake
SHORTER_LIST = 0.01  # the increase in log loss that is accepted in return for fewer columns
COUNT_RATIO = 1.45  # between one number of columns that is tried and the next
REFIT_STRENGTH = 3.0  # λ times the rows, in the fits that compare numbers of columns; the best one's λ is then tuned


@dataclass(frozen=True, eq=False)
class ColumnSearch:
    """How the lasso's own fits did, and how L2 fits of its top columns did."""

    l1_strength: float  # the best l1, times the root of the number of rows
    lasso: Outcome  # at that penalty
    by_count: dict[int, Outcome]  # for each number of top columns, rising
    count: int  # the best of those numbers
    fold_columns: list[tuple[str, ...]]  # each fold's own top `count`
    fold_matrices: list[FoldMatrices]  # of those columns


def search_columns(
    validation: Validation, encoder: Encoder, X: Matrix, most: int | None, progress: Progress, whole_curve: bool
) -> ColumnSearch:
    """Follow the lasso's path in every fold. X is the encoder's matrix of `validation.dataset`.

    With a limit of `most` columns, the count is that limit unless fewer do clearly better. Unless the `whole_curve`
    is wanted for its picture, ever larger counts are tried only while they might still win.
    """
    groups, matrices = ColumnGroups.of(encoder, X), [fold.split(X) for fold in validation.folds]
    strengths = groups.penalties(X, validation.dataset) * np.sqrt(len(validation.dataset))
    outcomes: list[Outcome] = []
    paths: list[list[Norms]] = [[] for _ in validation.folds]

    def on_step(_step: int) -> None:
        progress(0.7 * len(outcomes) / L1_STEPS, "Choosing columns with the lasso")

    fold_paths = [
        groups.path(X_train, fold.train, strengths / np.sqrt(len(fold.train)), on_step)
        for fold, (X_train, _) in zip(validation.folds, matrices, strict=True)
    ]
    for fits in zip(*fold_paths, strict=True):
        outcomes.append(validation.outcome_of_fits(fits, matrices))
        for path, result in zip(paths, fits, strict=True):
            path.append(groups.norms(result))
        best = int(np.argmin([outcome.loss for outcome in outcomes]))
        if all(is_deep_enough(path[-1], most) for path in paths) if most else len(outcomes) > best + PATIENCE:
            break

    by_count: dict[int, Outcome] = {}

    def best_count(counts: list[int]) -> int:
        """Try these column counts; return the smallest so far whose loss is within SHORTER_LIST of the minimum."""
        for count in counts:
            progress(0.7 + 0.3 * len(by_count) / (len(by_count) + 3), f"Trying the top {count:,} of the columns")
            kept = [groups.features(top_columns(path, count)) for path in paths]
            by_count[count] = next(validation.l2_path(_select_features(matrices, kept), [l2], lambda _step: None))
            losses = [outcome.loss for outcome in by_count.values()]
            if (
                not (whole_curve or most)
                and len(losses) > np.argmin(losses) + COUNT_PATIENCE
                and count == max(by_count)
            ):
                break
        least = min(outcome.loss for outcome in by_count.values())
        return min(count for count, outcome in by_count.items() if outcome.loss <= least + SHORTER_LIST)

    l2 = REFIT_STRENGTH / len(validation.dataset)
    largest = most or min(int(np.count_nonzero(paths[0][-1])), len(groups.names) - 1)
    count = best_count(_counts_to_try(largest))
    count = best_count([near for near in (count - 1, count + 1) if 1 <= near <= largest and near not in by_count])
    if most and not clearly_better(by_count[count].losses, by_count[most].losses, errors=FEWER_THAN_ALLOWED):
        count = most
    tops = [top_columns(path, count) for path in paths]
    return ColumnSearch(
        l1_strength=float(strengths[best]),
        lasso=outcomes[best],
        by_count=dict(sorted(by_count.items())),
        count=count,
        fold_columns=[groups.named(top) for top in tops],
        fold_matrices=_select_features(matrices, [groups.features(top) for top in tops]),
    )


def _counts_to_try(most: int) -> list[int]:
    """The numbers of columns to try: every small one, then ever sparser, up to `most`."""
    counts = [1]
    while counts[-1] < most:
        counts.append(min(most, max(counts[-1] + 1, round(COUNT_RATIO * counts[-1]))))
    return counts


def _select_features(matrices: list[FoldMatrices], features: list[Index]) -> list[FoldMatrices]:
    """Each fold's matrices with only the features at that fold's indices."""
    return [(train[:, kept], test[:, kept]) for (train, test), kept in zip(matrices, features, strict=True)]
