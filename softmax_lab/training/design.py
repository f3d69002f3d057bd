"""Learning an encoder from a dataset's rows, and the design matrix that it gives."""

from dataclasses import dataclass

import numpy as np

from softmax_core import fit
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder, FeatureSet, Matrix
from softmax_lab.features.products import pair_budget, with_pairs, with_powers
from softmax_lab.training.dataset import Dataset

SCREENING_TOLERANCE = 1e-2  # the fit that ranks candidate pairs needs only rough residuals


@dataclass(frozen=True)
class FeatureSpec:
    """Which features are made from a dataset's columns."""

    shape: FeatureSet = "plain"
    degree: int = 1  # plain features gain every monomial of the number columns up to this degree
    standardise: bool = True


def design(dataset: Dataset, features: FeatureSpec) -> tuple[Encoder, Matrix]:
    """Learn the features from the dataset's rows. Return their encoder and those rows' matrix, (rows, features)."""
    if features.shape == "strokes" and not dataset.pixels:
        raise InputError("Stroke features need a table of square pictures, and this table is not one.")
    encoder = Encoder.learn(dataset.rows, dataset.kinds, dataset.pixels, features.shape, features.standardise)
    if features.shape == "pairs":
        encoder = _with_promising_pairs(encoder, dataset)
    elif features.shape == "plain" and features.degree > 1:
        encoder = with_powers(encoder, dataset.rows, features.degree, features.standardise)
    return encoder, encoder.encode(dataset.rows)


def _with_promising_pairs(encoder: Encoder, dataset: Dataset) -> Encoder:
    """Add the products of two features that best explain the residuals of a fit without any."""
    X, k = encoder.encode(dataset.rows), len(dataset.classes)
    additive = fit(X, dataset.y, 3 / len(dataset), weights=dataset.weights, classes=k, tolerance=SCREENING_TOLERANCE)
    residuals = np.eye(k)[dataset.y] - additive.predict_proba(X)
    if dataset.case_weights is not None:
        residuals *= dataset.case_weights[:, None]
    return with_pairs(encoder, X, residuals, pair_budget(dataset.rows))
