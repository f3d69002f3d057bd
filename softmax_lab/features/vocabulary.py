"""TF-IDF over one unit of terms: those that recur in the training rows, each with its inverse document frequency."""

from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from softmax_lab.features.fields import Positive, Share
from softmax_lab.features.tokens import Terms, TermUnit
from softmax_lab.tables.arrays import Ints, strings, to_arrow, to_numpy

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# In a small training set, most informative words occur once, and only their character n-grams can generalise. So
# n-grams that only one row has are kept too, until the vocabulary reaches this size.
FEWEST_GRAMS = 12_000
TEXTS_AT_ONCE = 10_000  # whose words are expanded into n-grams while those are counted


class Vocabulary(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """The terms of a binary TF-IDF encoding: a text gets the idf of each term that it has, scaled to norm `length`."""

    unit: TermUnit
    terms: tuple[str, ...]
    idf: tuple[Positive, ...]  # log((1 + rows) / (1 + rows with the term)) + 1
    length: Positive
    cut: Share = 0.0  # of the training rows: they have a term that recurs, but that a limit left out

    def __post_init__(self) -> None:
        if len(self.terms) != len(self.idf):
            raise ValueError("a text column's weights don't match its terms")

    @classmethod
    def learn(cls, unit: TermUnit, found: Terms, texts: Ints, most: int, length: float) -> "Vocabulary":
        """Keep the terms that two or more training rows have, the commonest first, and at most `most` of them.

        `texts` (rows,) says which of the column's distinct texts each training row has.
        """
        counts = _rows_with_each_term(found, texts)
        recurring, fewest = int((counts >= 2).sum()), FEWEST_GRAMS if unit == "character n-grams" else 0
        seen = np.flatnonzero(counts >= (1 if recurring < fewest else 2))
        by_name = seen[to_numpy(pc.array_sort_indices(found.names.take(to_arrow(seen))))]
        ranked = by_name[np.argsort(-counts[by_name], kind="stable")]
        kept, dropped = ranked[: min(most, max(recurring, fewest))], ranked[most:recurring]
        idf = np.log((1 + len(texts)) / (1 + counts[kept])) + 1
        terms = tuple(found.names.take(to_arrow(kept)).to_pylist())
        return cls(unit, terms, tuple(idf.tolist()), length, _share_with_any(found, texts, dropped))

    def encode(self, found: Terms, texts: Ints) -> "csr_array":
        """Return the features of the given distinct texts, in float32: (texts, terms)."""
        X = self.presence(found, texts)
        scales = self._row_scales(X)
        np.take(self.idf_array, X.indices, out=X.data)
        X.data *= np.repeat(scales, np.diff(X.indptr))
        return X

    def presence(self, found: Terms, texts: Ints) -> "csr_array":
        """Return a matrix that is nonzero where a text has one of the vocabulary's terms: (texts, terms)."""
        return found.occurrences[texts] @ self.lookup(found)

    def scales(self, found: Terms, texts: Ints) -> NDArray[np.float32]:
        """Return what each text's idf values are multiplied by to have the vocabulary's length: (texts,)."""
        return self._row_scales(self.presence(found, texts))

    def lookup(self, found: Terms) -> "csr_array":
        """Return a cached sparse map from the columns of `found.occurrences` to this vocabulary: (columns, terms)."""
        if (lookup := self._lookups.get(found)) is None:
            lookup = self._lookups[found] = _build_lookup(strings(self.terms), found)
        return lookup

    @cached_property
    def idf_array(self) -> NDArray[np.float32]:
        """The idf in float32: (terms,)."""
        return np.clip(self.idf, 1e-15, 1e15).astype(np.float32)

    @cached_property
    def _lookups(self) -> "WeakKeyDictionary[Terms, csr_array]":
        """The cache of `lookup`, since a long file is encoded in many blocks. An entry lives as long as its key."""
        return WeakKeyDictionary()

    def _row_scales(self, presence: "csr_array") -> NDArray[np.float32]:
        """Return `length` over the norm of each row's idf values, or 0 for a row without terms: (texts,)."""
        filled = np.flatnonzero(np.diff(presence.indptr))
        squares = np.add.reduceat(np.square(self.idf_array)[presence.indices], presence.indptr[filled])
        scales = np.zeros(presence.shape[0], np.float32)
        scales[filled] = self.length / np.sqrt(squares)
        return scales


def _build_lookup(names: pa.Array, found: Terms) -> "csr_array":
    """Return a sparse map from the columns of `found.occurrences` to the terms in `names`: (columns, names)."""
    from scipy.sparse import csr_array

    indices_in_names = pc.index_in(found.names, value_set=names)
    known = to_numpy(indices_in_names.is_valid())
    starts = np.append(0, np.cumsum(known)).astype(np.int32)
    parts = np.ones(starts[-1], np.float32), np.array(to_numpy(indices_in_names.drop_null())), starts
    lookup = csr_array(parts, shape=(len(found.names), len(names)))
    return lookup if found.expansion is None else found.expansion @ lookup


def _rows_with_each_term(found: Terms, texts: Ints) -> Ints:
    """Return each term's document frequency among these texts: (terms,)."""
    counts = np.zeros(len(found.names), np.int64)
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        block = found.occurrences[texts[start : start + TEXTS_AT_ONCE]]
        block = block if found.expansion is None else block @ found.expansion
        counts += np.bincount(block.indices, minlength=len(counts))
    return counts


def _share_with_any(found: Terms, texts: Ints, terms: Ints) -> float:
    """Return the share of these texts that have any of these terms."""
    if not len(terms):
        return 0.0
    wanted = np.zeros(len(found.names), np.float32)
    wanted[terms] = 1
    wanted = wanted if found.expansion is None else found.expansion @ wanted
    return float(np.mean((found.occurrences @ wanted)[texts] > 0))
