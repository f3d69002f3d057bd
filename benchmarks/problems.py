"""The problems that the solver is timed on. Each is built when asked for, as float64."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn import datasets

import softmax_lab
from softmax_core import softmax
from softmax_core.synthetic import generate

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist

Data = tuple[np.ndarray, np.ndarray]


class Problem(NamedTuple):
    """A penalty and a way to get the data, which raises FileNotFoundError if its file is not on this machine."""

    l2: float
    load: Callable[[], Data]


def standardised(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(0)) / X.std(0)


def labelled(X: np.ndarray, classes: int, spread: float) -> Data:
    """Labels drawn from a random softmax model whose scores have the given standard deviation."""
    random = np.random.default_rng(1)
    scores = X @ random.normal(size=(X.shape[1], classes))
    P = softmax(spread * standardised(scores) + random.normal(0, 0.5, classes))
    return X, (P.cumsum(1)[:, :-1] < random.random((len(X), 1))).sum(1)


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
    if tables is None:
        raise FileNotFoundError("letter-recognition.data")
    cells = np.loadtxt(tables / "letter-recognition.data", str, delimiter=",")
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


def main_problems(tables: Path | None) -> dict[str, Problem]:
    """The seven that the headline figure is the geometric mean of."""
    return {
        "blobs": Problem(1e-3, blobs),
        "digits": Problem(1e-3, small_digits),
        "one-hot": Problem(1e-4, lambda: mixed(30_000, 6, (2, 5, 8, 15, 30, 40), 3)),
        "letters": Problem(1e-4, lambda: letters(tables)),
        "mnist": Problem(1e-3, mnist),
        "correlated": Problem(1e-5, lambda: correlated(300_000, 50, 7)),
        "fashion": Problem(1e-3, lambda: fashion(28_140)),
    }


def product_problems(tables: Path | None) -> dict[str, Problem]:
    """Shapes that automatic training meets."""
    return {
        "cancer": Problem(1e-3, breast_cancer),
        "two-class": Problem(1e-5, lambda: mixed(25_000, 30, (10, 20, 40, 100, 200), 2)),
        "products": Problem(1e-5, lambda: with_products(letters(tables), 12_000)),
        "words": Problem(1e-4, lambda: words(4000, 3000, 2)),
    }


def two_garments() -> Data:
    X, y = fashion(40_000)
    return X[np.isin(y, (0, 6))], y[np.isin(y, (0, 6))] // 6


def raw_wines(tables: Path | None) -> Data:
    if tables is None:
        raise FileNotFoundError("winequality-red.csv")
    cells = np.genfromtxt(tables / "winequality-red.csv", delimiter=";", skip_header=1)
    return cells[:, :-1], np.unique(cells[:, -1], return_inverse=True)[1]


def other_problems(tables: Path | None) -> dict[str, Problem]:
    """Shapes that played no part in choosing the solver's constants."""
    return {
        "small": Problem(1e-2, lambda: clusters(1000, 20, 5)),
        "raw-wines": Problem(1e-4, lambda: raw_wines(tables)),
        "many-classes": Problem(1e-4, lambda: correlated(8000, 12, 40)),
        "tall": Problem(1e-6, lambda: clusters(500_000, 12, 2)),
        "garments": Problem(1e-3, two_garments),
        "topics": Problem(1e-4, lambda: words(3000, 1500, 8)),
    }
