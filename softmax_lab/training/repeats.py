"""Rows that repeat one another. They stay on one side of every split, so that duplicates can't inflate test scores."""

from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from softmax_lab.schema import Kind, TypedRows
from softmax_lab.tables.arrays import to_numpy

Index = NDArray[np.intp]

CHANCE_TWINS = 5  # when chance alone gives a row this many twins, repeats are real cases rather than copies
STOCK_PHRASE_ROWS = 10  # with fewer copies, a text's labels can't show that it says nothing about the class
STOCK_PHRASE_IMPURITY = 0.8  # of the table's Gini impurity
STOCK_PHRASE_LETTERS = 12  # "no comment" and "see above" are shorter


def first_identical(rows: TypedRows, kinds: Mapping[str, Kind]) -> Index:
    """For each row, the position of the first row with the same values in these columns, (rows,).

    Where the columns have so few values that twins arise by chance, each row gets its own position.
    """
    keys, twins = np.zeros(len(rows), dtype=np.uint64), float(len(rows))
    for done, (name, kind) in enumerate(kinds.items(), 1):
        cells = _hashable_cells(rows, name, kind)
        keys = (keys ^ cells) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(31)
        if twins > CHANCE_TWINS:
            twins *= np.sum((np.unique(cells, return_counts=True)[1] / len(rows)) ** 2)
        if done.bit_count() == 1 and done >= 8 and len(np.unique(keys)) == len(keys):  # all rows already differ
            break
    # Categories and numbers can coincide by chance, but identical free text is a real duplicate.
    if twins > CHANCE_TWINS and set(kinds.values()) != {Kind.TEXT}:
        return np.arange(len(rows))
    return _first_equal(keys)


def first_with_same_message(rows: TypedRows, kinds: Mapping[str, Kind], y: Index) -> Index:
    """For each row, the position of the first row whose text columns say the same, (rows,).

    Case, spacing and punctuation are ignored. Beside other columns, a stock phrase such as "no comment" repeats no
    message, so each of its rows gets its own position, as do rows without text.
    """
    names, own = [name for name, kind in kinds.items() if kind is Kind.TEXT], np.arange(len(rows))
    if not names:
        return own
    keys, letters = np.zeros(len(rows), np.intp), np.zeros(len(rows), np.intp)
    for name in names:
        lowered = pc.utf8_lower(pc.utf8_normalize(rows.distinct_texts(name), "NFKC"))
        texts, cells = pc.replace_substring_regex(lowered, r"[\pP\pZ\pC]+", ""), rows.cell_codes(name)
        keys = _first_equal(keys * len(texts) + to_numpy(texts.dictionary_encode().indices)[cells])
        letters += to_numpy(pc.utf8_length(texts))[cells]
    if len(names) == len(kinds):
        return np.where(letters > 0, keys, own)
    return np.where((letters < STOCK_PHRASE_LETTERS) | _has_mixed_labels(keys, y), own, keys)


def merge_groups(groups: Index, codes: NDArray[np.integer]) -> Index:
    """Return the finest groups that keep both groupings together, (rows,). A negative code joins nothing."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset, known = groups.max() + 1, codes >= 0
    size = offset + max(codes.max(), 0) + 1
    links = coo_array(
        (np.ones(known.sum()), (groups[known], offset + codes[known].astype(np.intp))), shape=(size, size)
    )
    return connected_components(links, directed=False)[1][groups].astype(np.intp)


def _first_equal(keys: NDArray[np.integer]) -> Index:
    """Return, for each key, the position of the first key that equals it, (rows,)."""
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[numbers]


def _hashable_cells(rows: TypedRows, name: str, kind: Kind) -> NDArray[np.uint64]:
    """Return a column as integers that are equal exactly where its values are, (rows,)."""
    if kind is Kind.NUMBER:
        return np.nan_to_num(rows.numbers(name) + 0.0, nan=np.inf).view(np.uint64)
    if kind is Kind.DATE:
        return rows.dates(name).view(np.uint64)
    if kind is Kind.TEXT:
        return rows.cell_codes(name).astype(np.uint64)
    return rows.categories(name).codes.astype(np.uint64)


def _has_mixed_labels(groups: Index, y: Index) -> NDArray[np.bool_]:
    """Which rows are in a large group whose labels are nearly as mixed as the whole table's, (rows,)."""
    sizes = np.bincount(groups)[groups]
    _, cells, counts = np.unique(groups * (y.max() + 1) + y, return_inverse=True, return_counts=True)
    agreement = np.bincount(groups, (counts[cells] - 1) / np.maximum(sizes - 1, 1))[groups] / sizes
    impurity = 1 - np.sum((np.bincount(y) / len(y)) ** 2)
    return (sizes >= STOCK_PHRASE_ROWS) & (1 - agreement > STOCK_PHRASE_IMPURITY * impurity)
