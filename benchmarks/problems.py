"""The problems that the solver is timed on. Each is built when asked for, as float64."""

import gzip
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer

import softmax_lab
from softmax_core import softmax
from softmax_core.synthetic import generate

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist

Data = tuple[Any, np.ndarray]  # a dense or sparse matrix, and its labels


class Problem(NamedTuple):
    """A penalty and a way to get the data, which raises FileNotFoundError if its file is not on this machine."""

    l2: float
    load: Callable[[], Data]


def standardised(X: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and variance 1. A constant column becomes zeros."""
    return (X - X.mean(0)) / np.where(X.std(0) > 0, X.std(0), 1)


def scaled(data: Data) -> Data:
    """The same problem with standardised columns, as automatic training would pose it."""
    return standardised(data[0]), data[1]


def find(folder: Path | None, name: str) -> Path:
    """A public table in the folder, or in a folder beside it."""
    if folder is not None:
        for path in [folder / name, *folder.parent.glob(f"*/{name}")]:
            if path.exists():
                return path
    raise FileNotFoundError(name)


def labelled(X: Any, classes: int, spread: float) -> Data:
    """Labels drawn from a random softmax model whose scores have the given standard deviation."""
    random = np.random.default_rng(1)
    scores = X @ random.normal(size=(X.shape[1], classes))
    P = softmax(spread * standardised(scores) + random.normal(0, 0.5, classes))
    return X, (P.cumsum(1)[:, :-1] < random.random((len(P), 1))).sum(1)


def blobs() -> Data:
    X, y = generate("blobs", rows=5000, classes=4, noise=1.0, seed=13)
    return X[1250:], y[1250:]


def small_digits() -> Data:
    X, y = datasets.load_digits(return_X_y=True)
    return X / 16, y


def mixed(rows: int, numbers: int, levels: tuple[int, ...], classes: int) -> Data:
    """Numbers, then one-hot columns whose levels grow rarer by Zipf's law."""
    random = np.random.default_rng(0)
    columns = [random.normal(size=(rows, numbers))]
    for count in levels:
        shares = 1 / np.arange(1, count + 1)
        columns.append(np.eye(count)[random.choice(count, rows, p=shares / shares.sum())])
    return labelled(np.hstack(columns), classes, 2.0)


def correlated(rows: int, columns: int, classes: int) -> Data:
    """Each column is correlated 0.9 with the one before."""
    X = np.random.default_rng(0).normal(size=(rows, columns))
    for column in range(1, columns):
        X[:, column] = 0.9 * X[:, column - 1] + np.sqrt(1 - 0.9**2) * X[:, column]
    return labelled(X, classes, 2.0)


def letters(tables: Path | None) -> Data:
    cells = np.loadtxt(find(tables, "letter-recognition.data"), str, delimiter=",")
    return standardised(cells[:, 1:].astype(float)), np.unique(cells[:, 0], return_inverse=True)[1]


def with_products(data: Data, rows: int) -> Data:
    X, y = data[0][:rows], data[1][:rows]
    first, second = np.triu_indices(X.shape[1])
    return np.hstack([X, standardised(X[:, first] * X[:, second])]), y


def mnist() -> Data:
    cells = np.loadtxt(Path(softmax_lab.__file__).parent / "examples" / "digits.csv.gz", delimiter=",", skiprows=1)
    return cells[:, 1:] / 255, cells[:, 0].astype(int)


def fashion(rows: int) -> Data:
    def read(name: str, header: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header)

    images, labels = read("train-images-idx3-ubyte.gz", 16), read("train-labels-idx1-ubyte.gz", 8)
    return images.reshape(-1, 784)[:rows] / 255, labels[:rows].astype(int)


def words(rows: int, vocabulary: int, classes: int) -> Data:
    """TF-IDF of short generated texts, held densely."""
    shares = 1 / np.arange(5, vocabulary + 5)
    counts = np.random.default_rng(0).multinomial(20, shares / shares.sum(), rows)
    X = counts * np.log(rows / (1 + (counts > 0).sum(0)))
    return labelled(X / np.linalg.norm(X, axis=1, keepdims=True), classes, 4.0)


def breast_cancer() -> Data:
    X, y = datasets.load_breast_cancer(return_X_y=True)
    return standardised(X), y


def clusters(rows: int, columns: int, classes: int) -> Data:
    return datasets.make_classification(
        rows, columns, n_informative=columns // 4, n_redundant=columns // 4, n_classes=classes, random_state=0
    )


def two_garments() -> Data:
    X, y = fashion(40_000)
    return X[np.isin(y, (0, 6))], y[np.isin(y, (0, 6))] // 6


def raw_wines(tables: Path | None) -> Data:
    cells = np.genfromtxt(find(tables, "winequality-red.csv"), delimiter=";", skip_header=1)
    return cells[:, :-1], np.unique(cells[:, -1], return_inverse=True)[1]


def genes(rows: int, columns: int, classes: int) -> Data:
    """Far more columns than rows. Ten shared factors correlate them, and the first nine decide the class."""
    random = np.random.default_rng(0)
    factors = random.normal(size=(rows, 10)) @ random.normal(0, 0.2, (10, columns))
    X = standardised(factors + random.normal(size=(rows, columns)))
    return X, labelled(X[:, :9], classes, 4.0)[1]


def tumours(tables: Path | None) -> Data:
    frame = pd.read_csv(find(tables, "khan_train.csv"))
    y = np.unique(frame.pop("tumour"), return_inverse=True)[1]
    return standardised(frame.to_numpy(float)), y


def tf_idf(texts: pd.Series, labels: pd.Series, n_grams: bool) -> Data:
    """Sparse TF-IDF of words, or of words, word pairs and character 2- to 5-grams."""
    y = np.unique(labels, return_inverse=True)[1]
    if not n_grams:
        return TfidfVectorizer(sublinear_tf=True).fit_transform(texts), y
    pairs = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2))
    characters = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5))
    return sparse.hstack([pairs.fit_transform(texts), characters.fit_transform(texts)], "csr") / 2**0.5, y


def banking(tables: Path | None, n_grams: bool) -> Data:
    frame = pd.read_csv(find(tables, "banking77_train.csv"))
    return tf_idf(frame["text"], frame["category"], n_grams)


def spam(tables: Path | None, n_grams: bool) -> Data:
    frame = pd.read_csv(find(tables, "spam.csv"), encoding="latin-1")
    return tf_idf(frame["v2"], frame["v1"], n_grams)


def messages(rows: int, vocabulary: int, classes: int, length: int, telling: float) -> Data:
    """Sparse TF-IDF of generated texts. Words follow Zipf's law, and the share `telling` come from a class's topic."""
    random = np.random.default_rng(0)
    y, frequencies = random.integers(classes, size=rows), 1 / np.arange(3, vocabulary + 3)
    tokens = random.choice(vocabulary, (rows, length), p=frequencies / frequencies.sum())
    topics = random.integers(vocabulary // 4, size=(classes, vocabulary // 20))
    topical = topics[y[:, None], tokens % topics.shape[1]]
    tokens = np.where(random.random(tokens.shape) < telling, topical, tokens)
    places = (np.repeat(np.arange(rows, dtype=np.int32), length), tokens.ravel().astype(np.int32))
    counts = sparse.csr_matrix((np.ones(tokens.size), places), (rows, vocabulary))
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts), y


def levels(rows: int, counts: tuple[int, ...], classes: int) -> Data:
    """Sparse one-hot columns whose levels grow rarer by Zipf's law."""
    random, columns = np.random.default_rng(0), []
    for count in counts:
        frequencies = 1 / np.arange(1, count + 1)
        drawn = random.choice(count, rows, p=frequencies / frequencies.sum())
        columns.append(sparse.eye(count, format="csr")[drawn])
    return labelled(sparse.hstack(columns, "csr"), classes, 2.0)


def dense_problems(tables: Path | None) -> dict[str, Problem]:
    """Each as it comes and, where that differs, standardised."""
    given = {
        "blobs": Problem(1e-3, blobs),
        "digits": Problem(1e-3, small_digits),
        "one-hot": Problem(1e-4, lambda: mixed(30_000, 6, (2, 5, 8, 15, 30, 40), 3)),
        "mnist": Problem(1e-3, mnist),
        "fashion": Problem(1e-3, lambda: fashion(28_140)),
    }
    return {
        **given,
        **{f"{name}-std": Problem(l2, partial(_load_scaled, load)) for name, (l2, load) in given.items()},
        "letters": Problem(1e-4, lambda: letters(tables)),
        "correlated": Problem(1e-5, lambda: correlated(300_000, 50, 7)),
    }


def _load_scaled(load: Callable[[], Data]) -> Data:
    return scaled(load())


def more_dense_problems(tables: Path | None) -> dict[str, Problem]:
    """Other shapes that automatic training meets."""
    return {
        "cancer": Problem(1e-3, breast_cancer),
        "two-class": Problem(1e-5, lambda: mixed(25_000, 30, (10, 20, 40, 100, 200), 2)),
        "products": Problem(1e-5, lambda: with_products(letters(tables), 12_000)),
        "small": Problem(1e-2, lambda: clusters(1000, 20, 5)),
        "raw-wines": Problem(1e-4, lambda: raw_wines(tables)),
        "many-classes": Problem(1e-4, lambda: correlated(8000, 12, 40)),
        "tall": Problem(1e-6, lambda: clusters(500_000, 12, 2)),
        "garments": Problem(1e-3, two_garments),
        "wide": Problem(1e-2, lambda: genes(200, 5000, 3)),
        "words": Problem(1e-4, lambda: words(4000, 3000, 2)),
        "topics": Problem(1e-4, lambda: words(3000, 1500, 8)),
    }


def sparse_problems(tables: Path | None) -> dict[str, Problem]:
    """Texts and categories, held as SciPy sparse matrices."""
    return {
        "spam-words": Problem(1e-5, lambda: spam(tables, n_grams=False)),
        "spam-grams": Problem(1e-5, lambda: spam(tables, n_grams=True)),
        "banking-words": Problem(1e-5, lambda: banking(tables, n_grams=False)),
        "banking-grams": Problem(3e-6, lambda: banking(tables, n_grams=True)),
        "articles": Problem(1e-5, lambda: messages(20_000, 30_000, 4, 60, 0.05)),
        "news": Problem(1e-5, lambda: messages(8000, 40_000, 20, 150, 0.04)),
        "intents": Problem(1e-5, lambda: messages(15_000, 6000, 150, 10, 0.4)),
        "levels": Problem(1e-5, lambda: levels(50_000, (5, 30, 300, 1000, 3000), 6)),
    }
