"""Splitting a dataset into training and test rows, and into cross-validation folds."""

import numpy as np
from numpy.typing import NDArray

from softmax_core import selection
from softmax_lab.errors import InputError
from softmax_lab.training.dataset import Dataset, Index
from softmax_lab.training.specs import SplitSpec

FOLDS = 5


def train_test_split(dataset: Dataset, spec: SplitSpec) -> tuple[Dataset, Dataset]:
    """Return the training rows and the test rows."""
    if dataset.spec.group and len(np.unique(dataset.groups)) < 3:
        raise InputError(f"“{dataset.spec.group}” makes fewer than three groups, too few to train, choose and test.")
    if spec.latest:
        train, test = _split_by_time(_group_times(dataset, spec.latest), spec.test_share)
    elif spec.test_first:
        test, train = np.split(np.arange(len(dataset)), [round(spec.test_share * len(dataset))])
    else:
        train, test = selection.hold_out(dataset.y, dataset.groups, spec.test_share, spec.seed)
    if not (len(train) and len(test)):
        cause = f"too few different dates in “{spec.latest}”" if spec.latest else "too few different rows"
        raise InputError(f"There are {cause} to hold some out for testing.")
    return dataset.take(train), dataset.take(test)


def validation_positions(dataset: Dataset, spec: SplitSpec, seed: int) -> list[tuple[Index, Index]]:
    """Return the positions of each fold's training and validation rows. With dates, the past predicts the future."""
    return (
        [_split_by_time(_group_times(dataset, spec.latest), 1 / FOLDS)]
        if spec.latest
        else fold_positions(dataset, seed)
    )


def fold_positions(dataset: Dataset, seed: int) -> list[tuple[Index, Index]]:
    """Return the positions of the training and test rows of stratified folds, which test each row once."""
    return selection.folds(dataset.y, dataset.groups, FOLDS, seed)


def _group_times(dataset: Dataset, name: str) -> NDArray[np.float64]:
    """Each row's time: the earliest in its group, so that groups stay whole. Undated rows count as oldest."""
    dates, groups = dataset.rows.dates(name), dataset.groups
    if np.isnat(dates).all():
        raise InputError(f"“{name}” holds no dates, so there are no latest rows to test on.")
    earliest = np.full(groups.max() + 1, np.inf)
    np.minimum.at(earliest, groups, np.where(np.isnat(dates), -np.inf, dates.astype(np.int64)))
    return earliest[groups]


def _split_by_time(times: NDArray[np.float64], share: float) -> tuple[Index, Index]:
    """Return the positions of the earlier and the later rows, cut between dates so that about `share` are later."""
    dates, counts = np.unique(times, return_counts=True)
    earlier = np.cumsum(counts)[:-1]
    cut = dates[np.argmin(np.abs(earlier - (1 - share) * len(times)))] if len(earlier) else dates[0]
    return np.flatnonzero(times <= cut), np.flatnonzero(times > cut)
