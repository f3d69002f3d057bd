"""Automatic training as a scikit-learn classifier."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from softmax_lab.api.options import TrainOptions
from softmax_lab.features import embedder
from softmax_lab.features.encoder import FeatureSet
from softmax_lab.prediction.frames import predict_proba
from softmax_lab.tables import Column, Table, spell, unique_names
from softmax_lab.training.run import train_without_score


class AutoSoftmaxClassifier(ClassifierMixin, BaseEstimator):
    """Softmax regression on a raw DataFrame of numbers, categories, dates and text, which may have missing values.

    `fit` works out each column's kind, and chooses the features and the penalty by cross-validation. The parameters
    are the options of `softmax-lab train` with those names, and `random_state` is its seed.

    After `fit`, `classes_` holds the labels in their own type, and `model_` is the Softmax Lab model.
    """

    def __init__(
        self,
        *,
        shape: FeatureSet | Literal["auto"] = "auto",
        l2: float | Literal["auto"] = "auto",
        max_columns: int | None = None,
        embeddings: bool = False,
        balanced: bool = False,
        ignore: Iterable[str] = (),
        kind: Mapping[str, str] | None = None,
        group: str | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.shape = shape
        self.l2 = l2
        self.max_columns = max_columns
        self.embeddings = embeddings
        self.balanced = balanced
        self.ignore = ignore
        self.kind = kind
        self.group = group
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Choose and fit the model on X (rows, columns) and the labels y (rows,), with optional row weights (rows,)."""
        table, labels = Table.from_frame(self._as_dataframe(X, reset=True)), column_or_1d(y, warn=True)
        check_consistent_length(table.lines, labels, sample_weight)
        if pd.isna(labels).any():
            raise ValueError("y has missing labels (NaN or None). Leave those rows out.")
        check_classification_targets(labels)
        self.classes_, class_indices = np.unique(labels, return_inverse=True)
        *_, target, weights = unique_names([*table.names, str(getattr(y, "name", None) or "target"), "sample_weight"])
        # The labels go in as codes, because a table's reader would merge "Yes" with "yes", and take "?" as missing.
        added = [Column.of(target, [f"class {number}" for number in class_indices])]
        if sample_weight is not None:
            added.append(Column.of(weights, column_or_1d(sample_weight).astype(float)))
        table = replace(table, columns=(*table.columns, *added))
        options = self.get_params() | {"kind": self.kind or {}}
        options["seed"] = options.pop("random_state") or 0
        chosen = TrainOptions(target, frequency=False, weights=None if sample_weight is None else weights, **options)
        if self.embeddings:
            embedder.download()
        model = train_without_score(table, chosen.data_spec(table), chosen.fit_spec(), chosen.split_spec(table))
        self._columns = [int(name.split()[1]) for name in model.classes]
        self.model_ = structs.replace(model, classes=tuple(spell(self.classes_[number]) for number in self._columns))
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each row's probability of each of `classes_`, (rows, classes)."""
        check_is_fitted(self, "model_")
        frame = self._as_dataframe(X, reset=False)
        probabilities = np.zeros((len(frame), len(self.classes_)))
        probabilities[:, self._columns] = predict_proba(self.model_, frame)
        return probabilities

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the logarithms of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's likeliest label, (rows,)."""
        probabilities = self.predict_proba(X)[:, self._columns]
        return self.classes_[self._columns][self.model_.decision.predict(probabilities)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _as_dataframe(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """Return X as a DataFrame. With `reset`, as in `fit`, also record its column names.

        Columns are matched by name, so a DataFrame to predict on needs only those that the model reads.
        """
        if isinstance(X, pd.DataFrame):
            if reset:
                validate_data(self, X, skip_check_array=True)
                self._names = list(X.columns)
            return X
        cells = check_array(X, dtype=None, ensure_all_finite=False)
        validate_data(self, cells, skip_check_array=True, reset=reset)
        if reset:
            self._names = [f"x{number}" for number in range(cells.shape[1])]
        return pd.DataFrame(cells, columns=self._names)
