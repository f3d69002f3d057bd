import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import softmax_lab
from softmax_lab.estimators.auto import AutoSoftmaxClassifier


def customers(rows=240, seed=0):
    rng = np.random.default_rng(seed)
    spend, plan = rng.normal(size=rows).round(2), rng.choice(["basic", "plus"], rows)
    y = (3 * spend + 3 * (plan == "plus") + rng.logistic(size=rows) > 1.5).astype(int)
    spend[::20] = np.nan
    joined = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D")
    return pd.DataFrame({"id": [f"C{n}" for n in range(rows)], "spend": spend, "plan": plan, "joined": joined}), y


@pytest.mark.parametrize("names", [[10, 2], [False, True], ["yes", "Yes"], ["?", "NA"]])
def test_labels_come_back_in_their_own_type(names):
    (X, y), (fresh, truth), names = customers(), customers(seed=1), np.array(names)
    fitted = AutoSoftmaxClassifier(shape="plain").fit(X, names[y])
    assert fitted.predict(fresh).dtype == names.dtype
    assert list(fitted.classes_) == sorted(names)
    assert fitted.score(fresh, names[truth]) > 0.8


def test_it_is_the_model_that_train_gives():
    X, y = customers()
    fitted = pickle.loads(pickle.dumps(AutoSoftmaxClassifier().fit(X, y)))
    scored = softmax_lab.score(softmax_lab.train(X.assign(y=y), "y").model, X)
    np.testing.assert_allclose(
        fitted.predict_proba(X[["plan", "joined", "spend"]]), scored[["p(0)", "p(1)"]], atol=1e-5
    )
    assert list(fitted.feature_names_in_) == list(X.columns)


def test_it_works_in_a_grid_search_and_a_pipeline():
    X, y = customers()
    search = GridSearchCV(
        make_pipeline(AutoSoftmaxClassifier(shape="plain")), {"autosoftmaxclassifier__l2": [100, 0.01]}
    )
    assert search.fit(X, y).best_params_ == {"autosoftmaxclassifier__l2": 0.01}
    on_arrays = make_pipeline(StandardScaler(), AutoSoftmaxClassifier(shape="plain"))
    assert clone(on_arrays).fit(X[["spend"]].to_numpy(), y).score(X[["spend"]].to_numpy(), y) > 0.7


def test_weights_shift_the_probabilities():
    X, y = customers()
    plain, weighted = (AutoSoftmaxClassifier(shape="plain").fit(X, y, weights) for weights in (None, 1 + 9 * y))
    assert weighted.predict_proba(X)[:, 1].mean() > plain.predict_proba(X)[:, 1].mean() + 0.1


def test_misuse_raises_scikit_learns_errors():
    X, y = customers()
    with pytest.raises(NotFittedError):
        AutoSoftmaxClassifier().predict(X)
    with pytest.raises(ValueError, match="inconsistent"):
        AutoSoftmaxClassifier().fit(X, y[:-1])
    with pytest.raises(ValueError, match="“plan”"):
        AutoSoftmaxClassifier(shape="plain").fit(X, y).predict(X.drop(columns="plan"))
