import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from softmax_lab.estimators.classifier import SoftmaxClassifier


def data(classes):
    return make_classification(300, 10, n_informative=4, n_classes=classes, flip_y=0.1, random_state=0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_every_check_of_scikit_learn():
    results = check_estimator(SoftmaxClassifier())
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {"check_array_api_input"}
    check_dataframe_column_names_consistency("SoftmaxClassifier", SoftmaxClassifier())


@pytest.mark.parametrize("kind", [np.asarray, sparse.csc_matrix])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0}])
def test_the_same_parameters_give_the_model_of_logistic_regression(kind, classes, class_weight):
    (X, y), weights = data(classes), np.arange(300) % 4.0
    peer = LogisticRegression(C=0.05, class_weight=class_weight, solver="newton-cholesky", tol=1e-12).fit(X, y, weights)
    ours = SoftmaxClassifier(C=0.05, class_weight=class_weight, tol=1e-14).fit(kind(X), y, weights)
    assert ours.coef_ == pytest.approx(peer.coef_, abs=1e-5)
    assert ours.intercept_ == pytest.approx(peer.intercept_, abs=1e-5)
    for method in ("decision_function", "predict", "predict_proba", "predict_log_proba"):
        assert getattr(ours, method)(kind(X)) == pytest.approx(getattr(peer, method)(X), abs=1e-4)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
def test_with_two_classes_the_lasso_is_that_of_logistic_regression(l1_ratio):
    X, y = data(2)
    X = X + np.random.default_rng(0).normal(size=X.shape)  # exactly collinear columns would leave the weights open
    peer = LogisticRegression(C=0.05, l1_ratio=l1_ratio, solver="saga", tol=1e-9, max_iter=5000).fit(X, y)
    ours = SoftmaxClassifier(C=0.05, l1_ratio=l1_ratio, tol=1e-12).fit(X, y)
    assert ours.coef_ == pytest.approx(peer.coef_, abs=1e-4)
    assert ((ours.coef_ == 0) == (peer.coef_ == 0)).all() and (ours.coef_ == 0).any()


@pytest.mark.parametrize(
    "labels",
    [np.array(["b", "a"]), np.array(["b", "a"], object), np.array([True, False]), np.int8([7, -3]), np.array([2.0, 1])],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_come_back_in_their_own_type(labels):
    X, y = data(2)
    predicted = SoftmaxClassifier().fit(X, labels[y]).predict(X)
    assert predicted.dtype == labels.dtype
    assert (predicted == labels[SoftmaxClassifier().fit(X, y).predict(X)]).all()


def test_it_works_in_a_pipeline_a_search_a_clone_and_a_pickle():
    X, y = load_iris(return_X_y=True, as_frame=True)
    grid = {"softmaxclassifier__C": [1e-3, 10], "softmaxclassifier__l1_ratio": [0, 1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SoftmaxClassifier()), grid, cv=3).fit(X, y)
    assert search.best_params_["softmaxclassifier__C"] == 10 and search.best_score_ > 0.9
    again = pickle.loads(pickle.dumps(clone(search.best_estimator_).fit(X, y)))
    assert (again.predict_proba(X) == search.predict_proba(X)).all()
    texts = make_pipeline(TfidfVectorizer(), SoftmaxClassifier()).fit(["lost card", "late refund"], ["card", "refund"])
    assert texts.predict(["my refund"]).tolist() == ["refund"]


def test_columns_in_another_order_are_refused():
    X, y = data(3)
    frame = pd.DataFrame(X, columns=list("abcdefghij"))
    with pytest.raises(ValueError, match="same order"):
        SoftmaxClassifier().fit(frame, y).predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize("classes", [2, 3])
def test_a_warm_start_needs_no_more_steps(classes):
    model = SoftmaxClassifier(warm_start=True, tol=1e-9).fit(*data(classes))
    assert model.set_params(tol=None).fit(*data(classes)).n_iter_.tolist() == [0]


def test_a_fit_that_stops_short_says_why():
    with pytest.warns(ConvergenceWarning, match="after 1 steps"):
        SoftmaxClassifier(max_iter=1).fit(*data(3))
    with pytest.warns(ConvergenceWarning, match="separable"):
        SoftmaxClassifier(C=np.inf).fit([[0.0], [1.0]], [0, 1])


@pytest.mark.parametrize("bad", [{"C": 0}, {"l1_ratio": 2}, {"tol": -1}, {"max_iter": -1}, {"class_weight": "even"}])
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        SoftmaxClassifier(**bad).fit(*data(2))


@pytest.mark.parametrize("y", [["a", None, "b"], [None, "a", "b"], ["a", 1, "b"], [0, np.nan, 1]])
def test_missing_or_mixed_labels_are_refused(y):
    with pytest.raises(ValueError, match=r"label|NaN"):
        SoftmaxClassifier().fit(np.eye(3), np.array(y, object))
