"""The sets of text features that the search chooses between."""

from collections.abc import Sequence
from typing import Literal

from softmax_lab.features.embedder import Embedder
from softmax_lab.features.embeddings import EmbeddingEncoder
from softmax_lab.features.text import UNITS, TermFeatures, TextEncoder, tokenised
from softmax_lab.schema import TypedRows

TextFeatures = Literal["words", "pairs", "ngrams", "embeddings", "words+embeddings", "ngrams+embeddings"]

MOST_STORED = 30_000_000  # numbers in a sparse matrix: about 250 MB, and a few seconds for each step of the search

_TERMS: dict[TextFeatures, TermFeatures | None] = {
    "words": "words",
    "pairs": "pairs",
    "ngrams": "ngrams",
    "embeddings": None,
    "words+embeddings": "words",
    "ngrams+embeddings": "ngrams",
}


def affordable(rows: TypedRows, names: Sequence[str], with_embeddings: bool = False) -> list[TextFeatures]:
    """Return the text feature sets whose matrices fit MOST_STORED, the simplest first. "words" is always included."""

    def fits(features: TermFeatures) -> bool:
        terms = ((name, tokenised(rows, name).terms(unit)) for name in names for unit in UNITS[features])
        return sum(found.size(rows.cell_codes(name)) for name, found in terms) <= MOST_STORED

    sets: list[TextFeatures] = ["words"]
    if fits("pairs"):
        sets += ["pairs", "ngrams"] if fits("ngrams") else ["pairs"]
    if with_embeddings:
        sets += ["embeddings", "ngrams+embeddings" if "ngrams" in sets else "words+embeddings"]
    return sets


def learn_text(
    rows: TypedRows, name: str, features: TextFeatures, embedder: Embedder | None, most: int | None
) -> TextEncoder | EmbeddingEncoder:
    """Learn a text column's encoder from training rows, with at most `most` features."""
    terms = _TERMS[features]
    if terms is not None and terms == features:
        return TextEncoder.learn(rows, name, most, terms)
    if embedder is None:
        raise ValueError(f"The text features {features!r} need an embedder.")
    return EmbeddingEncoder.learn(rows, name, embedder, terms, most)
