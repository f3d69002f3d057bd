"""Learning an encoder from a dataset's rows, and the design matrix that it gives."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from softmax_core import Matrix, fit
from softmax_lab.errors import InputError
from softmax_lab.features.embedder import open_embedder
from softmax_lab.features.encoder import Encoder, FeatureSet
from softmax_lab.features.products import pair_budget, with_pairs, with_powers
from softmax_lab.features.text_features import TextFeatures
from softmax_lab.models.storage import check_size, most_features
from softmax_lab.training.dataset import Dataset

# A search, its lasso and its final fit ask in turn for the same design. In a short, wide table that is their main cost.
REMEMBERED_ROWS = 1000
SCREENING_TOLERANCE = 1e-2  # the fit that ranks candidate pairs needs only rough residuals


@dataclass(frozen=True)
class FeatureSpec:
    """Which features are made from a dataset's columns."""

    shape: FeatureSet = "plain"
    text: TextFeatures | None = None  # None where nothing chose them, which gives any text column its words
    sentence_encoder: str | None = None  # as in AutoFit
    degree: int = 1  # plain features gain every monomial of the number columns up to this degree
    standardise: bool = True
    columns: tuple[str, ...] | None = None  # only these, of the dataset's inputs

    @property
    def additive(self) -> "FeatureSpec":
        """The same features without pairs, so that each belongs to one column."""
        return replace(self, shape="curves") if self.shape == "pairs" else self


def design(dataset: Dataset, features: FeatureSpec) -> tuple[Encoder, Matrix]:
    """Learn the features from the dataset's rows. Return their encoder and those rows' matrix, (rows, features)."""
    if len(dataset) >= REMEMBERED_ROWS or features.columns is not None:
        return _design(dataset, features)
    latest = dataset.rows.once("latest design", dict[Hashable, tuple[Encoder, Matrix]])
    key = features, tuple(dataset.kinds), dataset.rows.index.tobytes()
    if key not in latest:
        latest.clear()
        latest[key] = _design(dataset, features)
    return latest[key]


def _design(dataset: Dataset, features: FeatureSpec) -> tuple[Encoder, Matrix]:
    """Do the work of `design`, without its cache."""
    encoder = learn_encoder(dataset, features)
    check_size(len(dataset.classes), encoder.width)
    if not encoder.width:
        raise InputError("The columns in use give no features: no word occurs in more than one training row.")
    return encoder, encoder.encode(dataset.rows)


def learn_encoder(dataset: Dataset, features: FeatureSpec) -> Encoder:
    """Return the encoder of these features, learned from the dataset's rows."""
    if features.shape == "strokes" and not dataset.pixels:
        raise InputError("Stroke features need a table of square pictures, and this table is not one.")
    encoder = Encoder.learn(
        dataset.rows,
        dataset.kinds if features.columns is None else {name: dataset.kinds[name] for name in features.columns},
        dataset.pixels,
        features.shape,
        features.standardise,
        text=features.text or "words",
        embedder=open_embedder(features.sentence_encoder) if "embeddings" in (features.text or "") else None,
        max_width=most_features(len(dataset.classes)) - pair_budget(dataset.rows),
    )
    if features.shape == "pairs":
        encoder = _with_promising_pairs(encoder, dataset)
    elif features.shape == "plain" and features.degree > 1:
        encoder = with_powers(encoder, dataset.rows, features.degree, features.standardise)
    return encoder


def _with_promising_pairs(encoder: Encoder, dataset: Dataset) -> Encoder:
    """Add the products of two features that best explain the residuals of a fit without any."""
    X, k = encoder.encode(dataset.rows), len(dataset.classes)
    additive = fit(X, dataset.y, 3 / len(dataset), weights=dataset.weights, classes=k, tolerance=SCREENING_TOLERANCE)
    residuals = np.eye(k)[dataset.y] - additive.predict_proba(X)
    if dataset.case_weights is not None:
        residuals *= dataset.case_weights[:, None]
    return with_pairs(encoder, X, residuals, pair_budget(dataset.rows))
