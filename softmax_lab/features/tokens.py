"""Tokenising texts into terms: words, pairs of neighbouring words, and the character n-grams within words.

A column is tokenised once, however many folds use it. Python sees only each distinct run of characters between spaces;
Arrow and sparse products do the rest. Saved models hold weights for exactly these terms, so a change to how they are
cut is a change of the model format.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import TYPE_CHECKING, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from softmax_lab.tables.arrays import Ints, spelled, strings, to_arrow, to_numpy

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TermUnit = Literal["words", "word pairs", "character n-grams"]

SHORTEST_GRAM, LONGEST_GRAM = 2, 5  # characters, counting a space at each end of the word
LONGEST_WORD = 24  # characters of a word that are cut into n-grams
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han are written without spaces
MARKS = "\u0300-\u036f\u0590-\u05c7\u064b-\u065f\u0900-\u0dff"  # vowel signs and accents, which \w leaves out
TOKEN = re.compile(rf"[{UNSPACED}]+|\d+|(?:[^\W\d_{UNSPACED}]|[{MARKS}])+|[^\w\s.,'\"’“”，。、]")


def words_in(text: str) -> list[str]:
    """Return a text's words and symbols in order, without case.

    A number is followed by its length, as in "###". Unspaced scripts give each character and each pair of them.
    """
    if text.isascii() and text.isalpha():
        return [text.lower()]
    found: list[str] = []
    for token in TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if token.isdigit():
            found += [token, "#" * min(len(token), 12)]
        elif "\u0e00" <= token[0] <= "\u0e7f" or "\u3040" <= token[0] <= "\u9fff":
            found.append(token[0])
            for first, second in pairwise(token):
                found += [first + second, second]
        else:
            found.append(token)
    return found


@dataclass(frozen=True, eq=False)
class Terms:
    """The terms of one unit in a column. `occurrences[texts] @ expansion` is nonzero where a text has a term."""

    names: pa.Array  # (terms,)
    occurrences: "csr_array"  # (distinct texts, terms), or (distinct texts, words) if there is an expansion
    expansion: "csr_array | None" = None  # (words, terms): the n-grams of each word

    def size(self, texts: Ints) -> int:
        """Return about how many terms these texts have between them, without expanding their words."""
        return int(self._sizes[texts].sum())

    @cached_property
    def _sizes(self) -> Ints:
        """The number of terms in each distinct text. An n-gram counts once for each word that has it."""
        if self.expansion is None:
            return np.diff(self.occurrences.indptr)
        return (self.occurrences @ np.diff(self.expansion.indptr)).astype(np.int64)


@dataclass(frozen=True, eq=False)
class TokenisedTexts:
    """A column's distinct texts as words: text t is `words[ids[starts[t] : starts[t + 1]]]`."""

    words: pa.Array
    ids: Ints
    starts: Ints

    @classmethod
    def of(cls, texts: pa.Array) -> "TokenisedTexts":
        """Tokenise an Arrow array of strings into words."""
        split = pc.utf8_split_whitespace(texts)
        runs = split.flatten().dictionary_encode()
        numbers: dict[str, int] = defaultdict(count().__next__)
        run_words = [[numbers[word] for word in words_in(run)] for run in runs.dictionary.to_pylist()]
        sizes = np.array([len(words) for words in run_words], np.int32)
        flat = np.array([number for words in run_words for number in words], np.int32)
        # Replace each run by its words.
        run = to_numpy(runs.indices)
        ends = np.append(0, np.cumsum(sizes[run]))
        shifts = np.repeat((np.cumsum(sizes) - sizes)[run] - ends[:-1], sizes[run])
        offsets = to_numpy(split.offsets)
        return cls(strings(list(numbers)), flat[np.arange(ends[-1]) + shifts], ends[offsets - offsets[0]])

    def terms(self, unit: TermUnit) -> Terms:
        """Return the texts' terms of one unit."""
        if unit == "words":
            return self._single_words
        return self._word_pairs if unit == "word pairs" else self._character_grams

    @cached_property
    def _single_words(self) -> Terms:
        return Terms(self.words, _presence_matrix(self.ids, self.starts, len(self.words)))

    @cached_property
    def _word_pairs(self) -> Terms:
        opens_text = np.zeros(len(self.ids) + 1, bool)
        opens_text[self.starts] = True
        second = np.flatnonzero(~opens_text[:-1])
        pairs = to_arrow(self.ids[second - 1].astype(np.int64) * len(self.words) + self.ids[second]).dictionary_encode()
        words = [self.words.take(to_arrow(ids)) for ids in np.divmod(to_numpy(pairs.dictionary), len(self.words) or 1)]
        names = spelled(words[0], " ", words[1])
        return Terms(names, _presence_matrix(to_numpy(pairs.indices), np.searchsorted(second, self.starts), len(names)))

    @cached_property
    def _character_grams(self) -> Terms:
        padded = spelled(" ", self.words, " ")
        sizes = np.minimum(to_numpy(pc.utf8_length(padded)), LONGEST_WORD)
        owners, grams = [np.zeros(0, np.intp)], [strings([])]
        for end in range(SHORTEST_GRAM, sizes.max(initial=0) + 1):
            long_enough = np.flatnonzero(sizes >= end)
            words = padded.take(to_arrow(long_enough))
            for size in range(SHORTEST_GRAM, min(LONGEST_GRAM, end) + 1):
                owners.append(long_enough)
                grams.append(pc.utf8_slice_codeunits(words, end - size, end))
        found, owner = pa.concat_arrays(grams).dictionary_encode(), np.concatenate(owners)
        starts = np.append(0, np.cumsum(np.bincount(owner, minlength=len(self.words))))
        expansion = _presence_matrix(
            to_numpy(found.indices)[np.argsort(owner, kind="stable")], starts, len(found.dictionary)
        )
        return Terms(found.dictionary, self._single_words.occurrences, expansion)


def _presence_matrix(ids: Ints, starts: Ints, width: int) -> "csr_array":
    """Return a sparse matrix whose row r has a 1 in each of the columns `ids[starts[r] : starts[r + 1]]`."""
    from scipy.sparse import csr_array

    parts = np.ones(len(ids), np.float32), ids.astype(np.int32), starts.astype(np.int32)
    matrix = csr_array(parts, shape=(len(starts) - 1, width))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix
