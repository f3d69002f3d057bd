"""Free text: TF-IDF over the words that recur in the training rows."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from operator import add

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from softmax_lab.features.rows import Block, Positive, Rows
from softmax_lab.tables import Column

LENGTH = 4.0  # of a row's word vector: at this length, words and standardised columns suit the same penalty
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han are written without spaces
MARKS = "\u0300-\u036f\u0590-\u05c7\u064b-\u065f\u0900-\u0dff"  # vowel signs and accents, which \w leaves out
TOKEN = re.compile(rf"[{UNSPACED}]+|\d+|(?:[^\W\d_{UNSPACED}]|[{MARKS}])+|[^\w\s.,'\"’“”，。、]")


def words_in(text: str) -> set[str]:
    """Words and symbols; characters and their pairs in unspaced scripts; and each number's length, as in '###'."""
    found: set[str] = set()
    for token in TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if token.isdigit():
            found.update((token, "#" * min(len(token), 12)))
        elif "\u0e00" <= token[0] <= "\u0e7f" or "\u3040" <= token[0] <= "\u9fff":
            found.update(token, map(add, token, token[1:]))
        else:
            found.add(token)
    return found


@dataclass(frozen=True)
class _Index:
    """The words of each distinct cell, as numbers: cell c holds `ids[starts[c]:starts[c + 1]]`."""

    numbers: dict[str, int]
    ids: NDArray[np.intp]
    starts: NDArray[np.intp]

    @classmethod
    def of(cls, column: Column) -> "_Index":
        numbers: dict[str, int] = defaultdict(count().__next__)
        cells = [[numbers[word] for word in words_in(text)] for text in column.values.to_pylist()]
        ids = np.fromiter((number for cell in cells for number in cell), dtype=np.intp)
        return cls(dict(numbers), ids, np.cumsum([0, *map(len, cells)]))


def _occurrences(rows: Rows, name: str) -> tuple[dict[str, int], NDArray[np.intp], NDArray[np.intp]]:
    """The column's numbering of words, then the row and the word of each occurrence."""
    column = rows.column(name)
    index = rows.once(("words", name), lambda: _Index.of(column))
    cells = column.codes[rows.index].astype(np.intp)
    sizes = index.starts[cells + 1] - index.starts[cells]
    shifts = np.repeat(index.starts[cells] - (np.cumsum(sizes) - sizes), sizes)
    return index.numbers, np.repeat(np.arange(len(rows)), sizes), index.ids[np.arange(sizes.sum()) + shifts]


class Words(Struct, frozen=True, tag="text", tag_field="kind", forbid_unknown_fields=True):
    name: str
    words: tuple[str, ...]
    rarity: tuple[Positive, ...]  # each word's inverse document frequency

    def __post_init__(self) -> None:
        if len(self.words) != len(self.rarity):
            raise ValueError("a text column's weights don't match its words")

    @classmethod
    def learn(cls, rows: Rows, name: str, most: int) -> "Words":
        numbers, _, ids = _occurrences(rows, name)
        counts, words = np.bincount(ids, minlength=len(numbers)), list(numbers)
        kept = sorted(np.flatnonzero(counts >= 2).tolist(), key=lambda i: (-counts[i], words[i]))[:most]
        rarity = np.log((1 + len(rows)) / (1 + counts[kept])) + 1
        return cls(name, tuple(words[i] for i in kept), tuple(rarity.tolist()))

    @property
    def features(self) -> list[str]:
        return [f"{self.name} has “{word}”" for word in self.words]

    @property
    def factors(self) -> tuple[int, ...]:
        return ()

    def encode(self, rows: Rows) -> Block:
        row, feature = self._known(rows)
        rarity = np.array(self.rarity)[feature]
        block = np.zeros((len(self.words), len(rows)), dtype=np.float32)
        block[feature, row] = LENGTH * rarity / np.sqrt(np.bincount(row, rarity**2))[row]
        return block

    def doubts(self, rows: Rows) -> dict[str, NDArray[np.bool_]]:
        written = np.bincount(_occurrences(rows, self.name)[1], minlength=len(rows)) > 0
        known = np.bincount(self._known(rows)[0], minlength=len(rows)) > 0
        return {"has no word that the model knows": written & ~known}

    def _known(self, rows: Rows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and the feature of each occurrence of a word in the vocabulary."""
        numbers, row, ids = _occurrences(rows, self.name)
        features = np.full(len(numbers) + 1, -1)  # the last slot takes the words that this table lacks
        features[[numbers.get(word, -1) for word in self.words]] = np.arange(len(self.words))
        known = features[ids] >= 0
        return row[known], features[ids][known]
