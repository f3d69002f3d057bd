"""Free text as a pretrained sentence encoder's vectors, alone or beside its TF-IDF features."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
import pyarrow as pa
from msgspec import Meta
from numpy.typing import NDArray

from softmax_core import Matrix, hstack
from softmax_lab.errors import InputError
from softmax_lab.features.base import ColumnEncoder, Contrast, ValueGrid
from softmax_lab.features.drift import SAMPLE, Drift, Reference, moved_on_average
from softmax_lab.features.embedder import Embedder, saved_embedder
from softmax_lab.features.fields import Positive
from softmax_lab.features.text import LENGTH, TermFeatures, TextEncoder, quoted_words, word_grid, word_occurrences
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import Kind, TypedRows
from softmax_lab.tables.arrays import Flags, Floats, remembered, to_arrow

EMBEDDED_SHARE = 2 / 3  # of the squared norm, when TF-IDF has the rest; much of it is a mean common to all texts
COMMON_WORDS = 300


class EmbeddingEncoder(ColumnEncoder, frozen=True, tag="embedding"):
    """The TF-IDF features of `terms`, if there are any, and then the text's vector."""

    kind: ClassVar[Kind] = Kind.TEXT
    quotes_cells: ClassVar[bool] = False

    embedder_name: str
    digest: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    dimensions: Annotated[int, Meta(ge=1, le=100_000)]
    length: Positive  # the Euclidean norm that each vector is scaled to
    terms: TextEncoder | None = None
    common_words: tuple[str, ...] = ()  # of the training texts: without terms, partial dependence tries these

    def __post_init__(self) -> None:
        if self.terms is not None and self.terms.name != self.name:
            raise ValueError("a text column's terms are another column's")

    @classmethod
    def learn(
        cls, rows: TypedRows, name: str, embedder: Embedder, beside: TermFeatures | None, most: int | None = None
    ) -> "EmbeddingEncoder":
        """Return an encoder that uses `embedder`, and the TF-IDF features that `beside` names unless it is None.

        The vocabulary is learned from the training rows, and truncated to keep within `most` features in all.
        """
        about = name, embedder.name, embedder.digest, embedder.dimensions
        if beside is None:
            return cls(*about, LENGTH, common_words=TextEncoder.learn(rows, name, COMMON_WORDS).words)
        room = None if most is None else max(0, most - embedder.dimensions)
        terms = TextEncoder.learn(rows, name, room, beside, LENGTH * (1 - EMBEDDED_SHARE) ** 0.5)
        return cls(*about, LENGTH * EMBEDDED_SHARE**0.5, terms)

    @cached_property
    def embedder(self) -> Embedder:
        """The recorded sentence encoder. Raises InputError if this machine lacks it or has a different one."""
        embedder = saved_embedder(self.embedder_name, self.digest)
        if embedder.dimensions != self.dimensions:
            raise InputError("This model file is damaged: its weights don't match its sentence encoder.")
        return embedder

    @property
    def feature_names(self) -> list[str]:
        own = [f"{self.name}, embedding {number + 1}" for number in range(self.dimensions)]
        return self.terms.feature_names + own if self.terms else own

    @property
    def width(self) -> int:
        return self.dimensions + (self.terms.width if self.terms else 0)

    @property
    def dense_width(self) -> int:
        return self.dimensions

    @property
    def notices(self) -> list[str]:
        return self.terms.notices if self.terms else []

    def prepare(self, rows: TypedRows, progress: Progress) -> None:
        embed_column(rows, self.name, self.embedder, progress)

    def encode(self, rows: TypedRows) -> Matrix:
        return hstack([self.terms.encode(rows), self._vectors(rows)]) if self.terms else self._vectors(rows)

    def stored_numbers(self, rows: TypedRows) -> int:
        return len(rows) * self.dimensions + (self.terms.stored_numbers(rows) if self.terms else 0)

    def describe(self) -> str:
        return f"Free text, read by the sentence encoder {self.embedder_name}"

    def grid(self, weights: Floats, means: Floats) -> ValueGrid:
        if self.terms:
            return self.terms.grid(weights, means)
        logits = weights @ (self.length * self.embedder.embed(self.common_words) - means).T
        return word_grid(self.common_words, logits, np.ptp(logits, axis=0))

    def warnings(self, rows: TypedRows) -> dict[str, Flags]:
        return self.terms.warnings(rows) if self.terms else {}

    def drift(self, rows: TypedRows, reference: Reference) -> Drift | None:
        if self.terms:
            return self.terms.drift(rows, reference)
        if moved_on_average(self._vectors(rows.sample(SAMPLE)), reference):
            return Drift(self.name, 1.0, "is about other things than in training, on average")
        return None

    def phrases(self, rows: TypedRows, label: str, contrast: Contrast) -> pa.Array:
        """Return a phrase for each row that quotes the words that add most to the log-odds of its favoured class.

        A word is scored by its TF-IDF features or, if the encoder has none, by embedding the word alone.
        """
        if self.terms:
            return self.terms.phrases(rows, label, contrast)
        words, row, word = word_occurrences(rows, self.name)
        used, which = np.unique(word, return_inverse=True)
        logits = self.embedder.embed(words.take(to_arrow(used)).to_pylist()) @ contrast.weights.T
        push = logits[which, contrast.favoured[row]] - logits[which, contrast.other[row]]
        return quoted_words(rows, self.name, label, push)

    def _vectors(self, rows: TypedRows) -> NDArray[np.float32]:
        """Return the rows' embeddings, scaled to the norm `length`: (rows, dimensions)."""
        return embed_column(rows, self.name, self.embedder) * np.float32(min(self.length, 1e15))


@dataclass(frozen=True, eq=False)
class _VectorCache:
    """The vectors of a column's distinct texts, filled in as they are asked for."""

    vectors: NDArray[np.float32]  # (texts, dimensions); memory is only taken as it is written
    done: Flags  # (texts,)


def embed_column(rows: TypedRows, name: str, embedder: Embedder, progress: Progress = unwatched) -> NDArray[np.float32]:
    """Return the vector of each row's text: (rows, dimensions).

    Each distinct text is embedded once, and its vector is kept for as long as its table lives.
    """
    texts, cells = rows.distinct_texts(name), rows.cell_codes(name)
    store = _vector_cache(texts, embedder.digest, embedder.dimensions)
    if len(wanted := np.unique(cells[~store.done[cells]])):
        store.vectors[wanted] = embedder.embed(texts.take(to_arrow(wanted)).to_pylist(), progress)
        store.done[wanted] = True
    return store.vectors[cells]


@remembered
def _vector_cache(texts: pa.Array, digest: str, dimensions: int) -> _VectorCache:
    """Return the cache of these texts' vectors, which starts empty. `digest` keeps each embedder's cache separate."""
    return _VectorCache(np.zeros((len(texts), dimensions), np.float32), np.zeros(len(texts), bool))
