"""Free text: sparse TF-IDF of words, word pairs and character n-grams."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
import pyarrow as pa

from softmax_core import Matrix, hstack
from softmax_lab.features.base import GRID_LEVELS, ColumnEncoder, Contrast, ValueGrid
from softmax_lab.features.drift import SAMPLE, Drift, Reference, Shift, largest_shift
from softmax_lab.features.phrases import filled_or, joined_by_row
from softmax_lab.features.tokens import Terms, TermUnit, TokenisedTexts
from softmax_lab.features.vocabulary import Vocabulary
from softmax_lab.schema import Kind, TypedRows
from softmax_lab.tables.arrays import Flags, Floats, Ints, remembered, spelled, strings, to_arrow
from softmax_lab.wording import percent, quoted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TermFeatures = Literal["words", "pairs", "ngrams"]

LENGTH = 4.0  # of a text's feature vector: at this length, text and standardised numbers suit the same penalty
# Each set's units, with their shares of the squared length.
UNITS: dict[TermFeatures, dict[TermUnit, float]] = {
    "words": {"words": 1.0},
    "pairs": {"words": 0.7, "word pairs": 0.3},
    "ngrams": {"words": 0.25, "word pairs": 0.1, "character n-grams": 0.65},
}
MOST_TERMS: dict[TermUnit, int] = {"words": 200_000, "word pairs": 50_000, "character n-grams": 60_000}
QUOTED_WORDS = 3


class TextEncoder(ColumnEncoder, frozen=True, tag="text"):
    """TF-IDF features of a text column: each vocabulary's in turn. The first vocabulary is always of words."""

    kind: ClassVar[Kind] = Kind.TEXT
    quotes_cells: ClassVar[bool] = False

    vocabularies: tuple[Vocabulary, ...]

    def __post_init__(self) -> None:
        if [vocabulary.unit for vocabulary in self.vocabularies[:1]] != ["words"]:
            raise ValueError("a text column has no words")

    @classmethod
    def learn(
        cls,
        rows: TypedRows,
        name: str,
        most: int | None = None,
        features: TermFeatures = "words",
        length: float = LENGTH,
    ) -> "TextEncoder":
        """Learn a column's vocabularies from training rows, with at most `most` terms between them.

        A text's features have this Euclidean `length`, if it has a term of each vocabulary.
        """
        texts, vocabularies = rows.cell_codes(name), []
        room = sum(MOST_TERMS.values()) if most is None else most
        for number, (unit, share) in enumerate(UNITS[features].items()):
            allowed = room if unit == "words" else room // (len(UNITS[features]) - number)
            found = tokenised(rows, name).terms(unit)
            vocabularies.append(
                Vocabulary.learn(unit, found, texts, min(allowed, MOST_TERMS[unit]), length * share**0.5)
            )
            room -= len(vocabularies[-1].terms)
        return cls(name, tuple(vocabularies))

    @property
    def words(self) -> tuple[str, ...]:
        """The words that have a feature, the commonest first."""
        return self.vocabularies[0].terms

    @property
    def feature_names(self) -> list[str]:
        return [
            f"{self.name} has the letters “{term.replace(' ', '_')}”"
            if vocabulary.unit == "character n-grams"
            else f"{self.name} has “{term}”"
            for vocabulary in self.vocabularies
            for term in vocabulary.terms
        ]

    @property
    def width(self) -> int:
        return sum(len(vocabulary.terms) for vocabulary in self.vocabularies)

    @property
    def dense_width(self) -> int:
        return 0

    @property
    def notices(self) -> list[str]:
        return [
            f"{quoted(self.name)} has too many different {vocabulary.unit}, so only the {len(vocabulary.terms):,} "
            f"commonest are used. {percent(vocabulary.cut)} of the rows have a rarer one that was left out."
            for vocabulary in self.vocabularies
            if vocabulary.cut
        ]

    def encode(self, rows: TypedRows) -> Matrix:
        texts = rows.cell_codes(self.name)
        return hstack([vocabulary.encode(found, texts) for vocabulary, found in self._terms(rows)])

    def stored_numbers(self, rows: TypedRows) -> int:
        return sum(found.size(rows.cell_codes(self.name)) for _, found in self._terms(rows))

    def describe(self) -> str:
        return "Free text"

    def grid(self, weights: Floats, means: Floats) -> ValueGrid:
        weights, means = weights[:, : len(self.words)], means[: len(self.words)]
        return word_grid(self.words, weights, np.ptp(weights, axis=0) * np.abs(means) ** 0.25)  # strong, and not rare

    def warnings(self, rows: TypedRows) -> dict[str, Flags]:
        found, texts = tokenised(rows, self.name).terms("words"), rows.cell_codes(self.name)
        written = np.diff(found.occurrences.indptr)[texts] > 0
        known = np.diff(self.vocabularies[0].presence(found, texts).indptr) > 0
        return {"has no word that the model knows": written & ~known}

    def drift(self, rows: TypedRows, reference: Reference) -> Drift | None:
        if not self.words:
            return None
        rows, vocabulary = rows.sample(SAMPLE), self.vocabularies[0]
        present = vocabulary.presence(tokenised(rows, self.name).terms("words"), rows.cell_codes(self.name))
        here, sizes = np.bincount(present.indices, minlength=len(self.words)) / len(rows), (len(rows), reference.rows)
        before = ((1 + reference.rows) * np.exp(1 - np.clip(vocabulary.idf, 1, None)) - 1) / reference.rows
        worst = int(np.argmax(np.abs(here - before)))
        shifts = [Shift(f"has {word_in_prose(self.words[worst])}", here[worst], before[worst], sizes, len(before))]
        if (silent := float(np.mean(np.diff(present.indptr) == 0))) > 1 - before.max():
            shifts.append(Shift("has no word that the model knows", silent, 1 - before.max(), sizes, at_most=True))
        return largest_shift(self.name, shifts, reference)

    def phrases(self, rows: TypedRows, label: str, contrast: Contrast) -> pa.Array:
        """Return a phrase for each row with the words that most favour its class, such as: text has “free”, “win”."""
        return quoted_words(rows, self.name, label, self._word_log_odds(rows, contrast))

    def _word_log_odds(self, rows: TypedRows, contrast: Contrast) -> Floats:
        """Return the log-odds that each of `word_occurrences` adds, by its own feature and by its character n-grams."""
        _, row, word = word_occurrences(rows, self.name)
        push, start, texts = np.zeros(len(word)), 0, rows.cell_codes(self.name)
        used, which = np.unique(word, return_inverse=True)
        for vocabulary, found in self._terms(rows):
            weights = contrast.weights[:, start : (start := start + len(vocabulary.terms))]
            if vocabulary.unit != "word pairs":
                logits = _word_logits(vocabulary.lookup(found)[used], vocabulary.idf_array, weights)
                gaps = logits[which, contrast.favoured[row]] - logits[which, contrast.other[row]]
                push += gaps * vocabulary.scales(found, texts)[row]
        return push

    def _terms(self, rows: TypedRows) -> Iterator[tuple[Vocabulary, Terms]]:
        """Yield each vocabulary with the column's terms of the same unit."""
        return ((vocabulary, tokenised(rows, self.name).terms(vocabulary.unit)) for vocabulary in self.vocabularies)


def tokenised(rows: TypedRows, name: str) -> TokenisedTexts:
    """Return a column's distinct texts, tokenised into words. The result is cached for as long as the table lives."""
    return _tokenised(rows.distinct_texts(name))


@remembered
def _tokenised(texts: pa.Array) -> TokenisedTexts:
    return TokenisedTexts.of(texts)


def word_occurrences(rows: TypedRows, name: str) -> tuple[pa.Array, Ints, Ints]:
    """Return a column's distinct words, and the row index and word index of each (row, word) pair, sorted by row."""
    words = tokenised(rows, name).terms("words")
    found = words.occurrences[rows.cell_codes(name)]
    return words.names, np.repeat(np.arange(len(rows)), np.diff(found.indptr)), found.indices


def quoted_words(rows: TypedRows, name: str, label: str, push: Floats) -> pa.Array:
    """Return a phrase for each row that quotes up to QUOTED_WORDS words with the largest positive `push`.

    `push` is the log-odds that each (row, word) pair of `word_occurrences` adds.
    """
    words, row, word = word_occurrences(rows, name)
    order = np.lexsort((-push, row))
    told = order[(np.arange(len(order)) - np.searchsorted(row, row) < QUOTED_WORDS) & (push[order] > 0)]
    used, which = np.unique(word[told], return_inverse=True)
    names = strings([word_in_prose(word) for word in words.take(to_arrow(used)).to_pylist()])
    quotes = joined_by_row([(row[told], names.take(to_arrow(which)))], len(rows), ", ")
    return filled_or(quotes, spelled(f"{label} has ", quotes), f"{label} has no telling word")


def word_grid(words: Sequence[str], logits: Floats, strength: Floats) -> ValueGrid:
    """Return a partial dependence grid: an empty text, then each of the words with the greatest `strength` (words,).

    The words are grouped by the class that their `logits` (classes, words) favour.
    """
    ranked = np.argsort(-strength, kind="stable")
    chosen = [number for number in ranked if not _is_digit_count(words[number])][: GRID_LEVELS - 1]
    shown = [words[number] for number in sorted(chosen, key=lambda number: logits[:, number].argmax())]
    return ValueGrid([None, *shown], ["no text", *(f"only {word_in_prose(word)}" for word in shown)])


def word_in_prose(word: str) -> str:
    """Return a word in quotes, or "a 3-digit number" for the word "###" that stands for one."""
    if not _is_digit_count(word):
        return f"“{word}”"
    return f"{'an' if len(word) in (8, 11) else 'a'} {len(word)}-digit number"


def _is_digit_count(word: str) -> bool:
    """Whether a word is a placeholder such as "###", which stands for any number with that many digits."""
    return set(word) == {"#"}


def _word_logits(features: "csr_array", idf: np.ndarray, weights: Floats) -> Floats:
    """Return what each word adds to each class's logit before scaling: (words, classes), from (words, terms)."""
    used = np.unique(features.indices)
    return features[:, used] @ (weights[:, used] * idf[used]).T
