"""Which rows enter the fit, and an account of those that don't."""

from collections.abc import Mapping

import numpy as np

from softmax_lab.schema import labels
from softmax_lab.training.dataset import Dataset
from softmax_lab.wording import listed, quoted


def complete_rows(dataset: Dataset, missing: Mapping[str, np.ndarray]) -> tuple[np.ndarray, int, list[str]]:
    """Return the positions of the rows to fit, the number of the table's cases left out, and notices on those.

    `missing` flags, for each column that the fit needs, the dataset's rows that lack it.
    """
    faults = {f"no {quoted(name)}": flags for name, flags in missing.items()}
    if dataset.sampling_weights is not None:
        faults["a weight of zero"] = dataset.sampling_weights == 0
    faults = {fault: flags for fault, flags in faults.items() if flags.any()}
    incomplete = np.any([np.zeros(len(dataset), bool), *faults.values()], axis=0)
    used = np.flatnonzero(~incomplete)

    cases = np.ones(len(dataset)) if dataset.frequencies is None else dataset.frequencies
    counts = {fault: round(cases[flags].sum()) for fault, flags in faults.items()}
    causes = [f"{count:,} with {fault}" for fault, count in sorted(counts.items(), key=lambda item: -item[1])]
    left_out = round(cases_left_out(dataset, used).sum())
    if unlabelled := left_out - round(cases[incomplete].sum()):
        rare = " or of a rare class" if dataset.spec.drop_below else ""
        causes.insert(0, f"{unlabelled:,} with no usable label{rare}")
    notices = []
    if left_out:
        total = left_out + round(cases[used].sum())
        notices.append(f"Incomplete rows left out: {left_out:,} of {total:,} ({listed(causes)}).")
    if dataset.spec.drop_duplicates:
        notices.append("Duplicate rows are dropped, as they are in training.")
    return used, left_out, notices


def cases_left_out(dataset: Dataset, used: np.ndarray) -> np.ndarray:
    """Return, for each row of the whole table, how many cases it holds that are not at the dataset's positions `used`.

    A duplicate that the dataset dropped is a copy and not a case, so it holds none.
    """
    table, index = dataset.table, dataset.rows.index
    cases = np.ones(len(table))
    if dataset.frequency_column:
        counts = dataset.rows.whole_table().numbers(dataset.frequency_column)
        cases = np.where(counts > 0, counts, 0)
    if dataset.spec.drop_duplicates:
        dropped = labels(table, dataset.spec.target).y >= 0
        dropped[index] = False
        cases[dropped] = 0
    cases[index[used]] = 0
    return cases
