"""`SoftmaxClassifier`: the core's solvers behind the interface of scikit-learn's `LogisticRegression`."""

import math
import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, check_consistent_length, check_scalar
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from softmax_core import TOLERANCE, Fit, Matrix, Stop, fit, lasso_path, log_softmax, softmax, stored_numbers

SMALL = 2000  # with no more cells than this, solving to machine precision takes only milliseconds
LAST_DIGITS = 1e-22  # a relative gap in the loss, which is about the square of the weights' error


class SoftmaxClassifier(ClassifierMixin, BaseEstimator):
    """Softmax regression on a dense or sparse matrix, in place of `LogisticRegression`.

    Parameters
    ----------
    C : float, default 1.0
        The inverse of the penalty's strength, as in `LogisticRegression`. `np.inf` means no penalty.
    l1_ratio : float in [0, 1], default 0.0
        0 is an L2 penalty, 1 is the lasso, and values between mix them. With three or more classes the lasso is
        grouped: a feature's weights are zero for all the classes or for none.
    class_weight : dict, "balanced" or None, default None
        A weight for each class, which multiplies `sample_weight`.
    tol : float or None, default None
        The estimated distance from the minimum loss at which to stop, relative to the loss. None means 4e-5, except
        that an L2 problem of up to 2,000 cells is solved to machine precision.
    max_iter : int, default 5000
        The most steps to take.
    warm_start : bool, default False
        Whether an L2 fit starts from the previous one.
    random_state : any, default None
        Accepted as `LogisticRegression` accepts it. The result does not depend on it.

    Attributes
    ----------
    classes_ : (k,) array
        The labels, sorted, in their own type.
    coef_, intercept_ : (k, n) and (k,) arrays
        With two classes they are (1, n) and (1,), and give the log odds of `classes_[1]`.
    n_iter_ : (1,) array
        The steps taken.
    n_features_in_, feature_names_in_
        As in every scikit-learn estimator. Later calls must have the same columns.
    """

    coef_: np.ndarray
    intercept_: np.ndarray

    def __init__(
        self,
        *,
        C: float = 1.0,
        l1_ratio: float = 0.0,
        class_weight: dict | str | None = None,
        tol: float | None = None,
        max_iter: int = 5000,
        warm_start: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.l1_ratio = l1_ratio
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from features (m, n), labels (m,) of any type, and optional row weights (m,)."""
        check_scalar(self.C, "C", Real, min_val=0, max_val=math.inf, include_boundaries="right")
        check_scalar(self.l1_ratio, "l1_ratio", Real, min_val=0, max_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=0)
        if self.tol is not None:
            check_scalar(self.tol, "tol", Real, min_val=0)
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32])
        self.classes_, class_indices = _encode_labels(y)
        result = self._solve(X, class_indices, self._row_weights(class_indices, sample_weight))
        theta = result.theta[1:] - result.theta[:1] if len(self.classes_) == 2 else result.theta
        self.coef_, self.intercept_, self.n_iter_ = theta[:, 1:].copy("K"), theta[:, 0].copy(), np.array([result.steps])
        if result.stop is Stop.OUT_OF_STEPS:
            message = f"The fit had not converged after {self.max_iter:,} steps. Raise max_iter, or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        elif result.stop is Stop.SEPARABLE:
            message = "The classes are separable, so the maximum-likelihood estimate does not exist. Set a finite C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """The logits (m, k). With two classes, the log odds of `classes_[1]`, (m,)."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        logits = X @ self.coef_.T + self.intercept_
        return logits[:, 0] if len(self.coef_) == 1 else logits

    def predict(self, X: Any) -> np.ndarray:
        """Each row's most probable label, (m,)."""
        class_indices = self._logits(X).argmax(axis=1)
        return self.classes_[class_indices]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`, (m, k)."""
        return softmax(self._logits(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The logarithms of `predict_proba`, which stay finite where it rounds to zero."""
        return log_softmax(self._logits(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _logits(self, X: Any) -> np.ndarray:
        """Return the logits (m, k). With two classes, the first class's logit is fixed at zero."""
        logits = self.decision_function(X)
        return np.array([np.zeros(len(logits)), logits]).T if logits.ndim == 1 else logits

    def _row_weights(self, numbers: np.ndarray, sample_weight: Any) -> np.ndarray | None:
        """Return sample weight times class weight for each row, (m,), or None if neither is given.

        `numbers` holds each row's class index, (m,).
        """
        if sample_weight is None and self.class_weight is None:
            return None
        weights = np.ones(len(numbers))
        if isinstance(sample_weight, Real):
            weights *= float(sample_weight)
        elif sample_weight is not None:
            weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
            check_consistent_length(numbers, weights)
        if weights.ndim != 1 or weights.min() < 0 or not weights.any():
            raise ValueError("sample_weight must hold one number for each row, none negative and not all zero.")
        totals = np.bincount(numbers, weights)
        if self.class_weight == "balanced":
            return weights * (totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1))[numbers]
        return weights * compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_)[numbers]

    def _solve(self, X: Matrix, y: np.ndarray, weights: np.ndarray | None) -> Fit:
        """Minimise `LogisticRegression`'s objective: C times the sum of the losses, plus the penalty."""
        k = len(self.classes_)
        strength = 1 / (self.C * (len(y) if weights is None else weights.sum()))
        # For two classes, scikit-learn penalises one weight vector w, and the core penalises the two rows −w/2 and w/2.
        # The norm of w is √2 times the norm of those rows.
        norm_ratio = math.sqrt(2) if k == 2 else 1.0
        l1, l2 = norm_ratio * strength * self.l1_ratio, norm_ratio**2 * strength * (1 - self.l1_ratio)
        tolerance = self.tol
        if tolerance is None:
            tolerance = LAST_DIGITS if l2 and not l1 and stored_numbers(X) <= SMALL else TOLERANCE
        if l1:
            return next(lasso_path(X, y, [l1], l2, weights=weights, tolerance=tolerance, steps=self.max_iter))
        start = self._previous_theta(k, X.shape[1]) if self.warm_start else None
        return fit(X, y, l2, weights=weights, start=start, tolerance=tolerance, steps=self.max_iter)

    def _previous_theta(self, classes: int, features: int) -> np.ndarray | None:
        """The last fit's weights as a theta (k, n+1), if there was one with these numbers of classes and features."""
        if not hasattr(self, "coef_"):
            return None
        theta = np.column_stack([self.intercept_, self.coef_])
        if len(theta) == 1:
            theta = np.vstack([np.zeros_like(theta), theta])
        return theta if theta.shape == (classes, features + 1) else None


def _encode_labels(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Validate the labels y (m,). Return the sorted classes (k,) and each row's class index (m,)."""
    indices, labels = pd.factorize(y, use_na_sentinel=False)  # hashing strings is far faster than sorting them
    if len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError("y mixes text labels with numbers or missing values. Every row needs a label of one type.")
    # scikit-learn's check sorts its input, so it gets at most three rows of each label. That gives the same verdict.
    check_classification_targets(labels.repeat(np.minimum(np.bincount(indices), 3)))
    if len(labels) < 2:
        raise ValueError(f"There must be at least two classes, but y holds only one class: {labels[0]!r}.")
    classes, sorted_indices = np.unique(labels.astype(y.dtype), return_inverse=True)
    return classes, sorted_indices[indices]
