"""Sparse text features and many-level categories."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from softmax_core import to_dense
from softmax_lab.features import text, text_features, tokens
from softmax_lab.features.base import Contrast
from softmax_lab.features.encoder import Encoder
from softmax_lab.features.products import with_pairs
from softmax_lab.features.text import LENGTH, UNITS, TextEncoder
from softmax_lab.schema import Kind, TypedRows
from softmax_lab.tables import Table

WORDS = ["refund", "refunded", "parcel", "late", "card", "my", "the", "café", "lost", "declined"]
RANDOM = np.random.default_rng(0)
TEXTS = [" ".join(RANDOM.choice(WORDS, RANDOM.integers(0, 7))) for _ in range(80)] + ["unique"]
PEERS = {
    "words": {"min_df": 2},
    "word pairs": {"ngram_range": (2, 2), "min_df": 2},
    "character n-grams": {"analyzer": "char_wb", "ngram_range": (2, 5)},
}


def rows(**cells):
    return TypedRows.of(Table.of("", cells))


def test_each_unit_is_scikit_learns_binary_tf_idf():
    encoder, new = TextEncoder.learn(rows(m=TEXTS), "m", features="ngrams"), ["My  REFUND\tlate", "", "refnd cards"]
    X, start = encoder.encode(rows(m=new)), 0
    assert sparse.issparse(X)
    assert len(encoder.feature_names) == encoder.width == X.shape[1]
    for vocabulary in encoder.vocabularies:
        peer = TfidfVectorizer(binary=True, **PEERS[vocabulary.unit]).fit(TEXTS)
        assert sorted(vocabulary.terms) == list(peer.get_feature_names_out())
        expected = peer.transform(new).toarray()[:, [peer.vocabulary_[term] for term in vocabulary.terms]]
        ours = X[:, start : (start := start + len(vocabulary.terms))].toarray()
        np.testing.assert_allclose(ours / LENGTH, expected * UNITS["ngrams"][vocabulary.unit] ** 0.5, atol=1e-6)


@pytest.mark.parametrize("texts", [["", " "], ["one", "two"], ["a", "a"], ["!" * 5000, "x" * 5000]])
def test_texts_with_next_to_nothing_in_them(texts):
    encoder = TextEncoder.learn(rows(m=texts), "m", features="ngrams")
    assert np.isfinite(to_dense(encoder.encode(rows(m=["", "a b"])))).all()


def test_the_vocabulary_never_shrinks_as_rows_are_added():
    words = ["".join(letters) for letters in RANDOM.choice(list("abcdefgh"), (9000, 6))]
    many = rows(
        m=[" ".join(RANDOM.choice(words[:9000:30] if n < 300 else [words[n], words[-n]], 3)) for n in range(9000)]
    )
    fewer, more = (set(TextEncoder.learn(many.take(slice(count)), "m").words) for count in (1000, 9000))
    assert fewer < more
    assert len(more) > 4000


def test_a_column_is_cut_into_words_once_for_all_folds(monkeypatch):
    seen, cut = [], tokens.words_in
    monkeypatch.setattr(tokens, "words_in", lambda run: seen.append(run) or cut(run))
    table = rows(m=TEXTS)
    for fold in (table.take(slice(40)), table.take(slice(40, None)).fresh()):
        TextEncoder.learn(fold, "m", features="ngrams").encode(fold)
    assert sorted(filter(None, seen)) == sorted([*WORDS, "unique"])


def test_a_cut_names_the_column_and_the_share_of_rows():
    table = rows(note=["red green", "red green", "red blue", "red blue", "red green"], shop=list("aabbc"))
    (words,) = Encoder.learn(table, {"note": Kind.TEXT}, (), "plain", max_width=2).notices
    assert "“note”" in words
    assert "40.0% of the rows" in words
    (levels,) = Encoder.learn(table, {"shop": Kind.CATEGORY}, (), "plain", max_width=2).notices
    assert "“shop”" in levels
    assert "40.0% of the rows" in levels
    assert not Encoder.learn(table, {"note": Kind.TEXT, "shop": Kind.CATEGORY}, (), "plain").notices


def test_richer_features_are_offered_only_while_they_fit(monkeypatch):
    table = rows(m=TEXTS)
    assert text_features.affordable(table, ["m"]) == ["words", "pairs", "ngrams"]
    monkeypatch.setattr(text_features, "MOST_STORED", 1000)
    assert text_features.affordable(table, ["m"], True) == ["words", "pairs", "embeddings", "words+embeddings"]


def test_a_reason_quotes_the_whole_word_behind_its_letters():
    encoder = TextEncoder.learn(rows(m=TEXTS), "m", features="ngrams")
    weights = np.zeros((2, encoder.width))
    weights[1, encoder.feature_names.index("m has the letters “_ref”")] = 1
    scored = rows(m=["my refnd is late", "lost card"])
    phrases = encoder.phrases(scored, "m", Contrast(weights, np.array([1, 1]), np.array([0, 0])))
    assert phrases.to_pylist() == ["m has “refnd”", "m has no telling word"]
    assert text.word_in_prose("###") == "a 3-digit number"


@pytest.fixture(scope="module")
def mixed():
    shops = [f"S{number}" for number in [*range(1000), *range(1000), *[7] * 500]]
    table = rows(x=RANDOM.normal(size=2500), shop=shops, m=np.resize(TEXTS, 2500), z=RANDOM.normal(size=2500))
    kinds = {"x": Kind.NUMBER, "shop": Kind.CATEGORY, "m": Kind.TEXT, "z": Kind.NUMBER}
    encoder = Encoder.learn(table, kinds, (), "plain")
    return table, with_pairs(encoder, encoder.encode(table), RANDOM.normal(size=(2500, 2)), budget=3)


def test_every_recurring_level_has_a_feature_and_numbers_stay_dense_beside_them(mixed):
    table, encoder = mixed
    X = encoder.encode(table)
    assert encoder["shop"].width == 1000
    assert [encoder.feature_names[column] for column in X.dense_columns] == [
        "x",
        "z",
        "x × shop = S7",
        "x × z",
        "shop = S7 × z",
    ]
    shops = to_dense(X[:, encoder.slices["shop"]])
    assert [encoder["shop"].levels[level] for level in shops.argmax(axis=1)] == table.column("shop").cells()
    assert X.dense.size + X.sparse.nnz == encoder.stored_numbers(table)
    product, dense = encoder.products[0], to_dense(X)
    expected = product.gain * np.prod(dense[:, list(product.features)] - product.centres, axis=1)
    np.testing.assert_allclose(dense[:, encoder.products_start], expected, atol=1e-6)


def test_an_encoder_restricted_to_some_columns_needs_no_others(mixed):
    table, encoder = mixed
    fewer = encoder.select(["z", "shop"])
    alone = Table.from_columns("", [table.column("shop"), table.column("z")])
    assert fewer.feature_names[-2:] == ["z", "shop = S7 × z"]
    expected = encoder.encode_dense(table)[:, encoder.kept_features(["z", "shop"])]
    np.testing.assert_array_equal(fewer.encode_dense(fewer.parse(alone)), expected)
