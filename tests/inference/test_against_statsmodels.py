"""Every figure against statsmodels, for every reference class."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import chi2
from statsmodels.tools.numdiff import approx_fprime

from softmax_lab.tables import Table
from tests.inference.fitting import figures, fitted

SCALES = {"income": 1e7, "dose": 1e-6, "stamp": 50.0}
CENTRES = {"income": 0.0, "dose": 0.0, "stamp": 1.7e9}


def peer_fit(Z, labels, classes):
    """`classes` has the reference first."""
    return sm.MNLogit(np.array([classes.index(label) for label in labels]), Z).fit(disp=0, tol=1e-12, maxiter=100)


def ordered(result):
    return [result.reference, *(name for name in result.classes if name != result.reference)]


def check_fit_and_tests(result, peer, Z, labels, groups):
    assert result.separation is None
    ours = result.log_likelihood, result.aic, result.bic, result.mcfadden_r2, result.model_test.statistic
    assert ours == pytest.approx((peer.llf, peer.aic, peer.bic, peer.prsquared, peer.llr), rel=1e-6)
    assert (result.model_test.df, result.model_test.p) == pytest.approx((peer.df_model, peer.llr_pvalue), 1e-3, 0)
    for test, places in zip(result.tests, groups, strict=True):
        smaller = peer_fit(np.delete(Z, places, 1), labels, ordered(result))
        statistic, df = 2 * (peer.llf - smaller.llf), peer.df_model - smaller.df_model
        assert (test.statistic, test.df) == pytest.approx((statistic, df), abs=1e-6)
        assert test.p == pytest.approx(chi2.sf(statistic, df), 1e-5, 0)


@pytest.mark.parametrize("reference", "0123456")
def test_anes96(reference):
    data = sm.datasets.anes96.load_pandas()
    frame, labels = data.exog, data.endog.astype(int).astype(str)
    result = fitted(frame.assign(PID=labels), "PID", reference=reference)
    Z = sm.add_constant(frame.to_numpy())
    peer = peer_fit(Z, labels, ordered(result))
    assert {c.reference for c in result.coefficients} == {reference}
    for name, theirs in [("estimate", peer.params), ("std_error", peer.bse), ("z", peer.tvalues)]:
        assert figures(result.coefficients, name) == pytest.approx(theirs.T.ravel(), 1e-6, 0)
    assert np.log(figures(result.coefficients, "p")) == pytest.approx(np.log(peer.pvalues.T.ravel()), 1e-5, 0)
    intervals = np.c_[figures(result.coefficients, "odds_low"), figures(result.coefficients, "odds_high")]
    assert intervals == pytest.approx(np.exp(peer.conf_int()).reshape(-1, 2), rel=1e-6)
    assert figures(result.coefficients, "odds_ratio") == pytest.approx(np.exp(peer.params.T.ravel()))
    check_fit_and_tests(result, peer, Z, labels, [[1], [2], [3], [4], [5]])
    margins, back = peer.get_margeff(), [ordered(result).index(name) for name in result.classes]
    assert figures(result.effects, "estimate") == pytest.approx(margins.margeff[:, back].ravel(), 1e-5, 0)
    assert figures(result.effects, "std_error") == pytest.approx(margins.margeff_se[:, back].ravel(), 1e-5, 0)


def messy(k):
    """A table in awkward units with gaps, and the same complete rows in units that statsmodels can cope with."""
    rng = np.random.default_rng(k)
    tame = pd.DataFrame(rng.normal(size=(700, 3)), columns=list(SCALES))
    tame["region"] = rng.choice(["east", "north", "west"], 700)
    Z = np.c_[np.ones(700), tame[list(SCALES)], tame.region == "east", tame.region == "west"]
    tame["y"] = np.array(list("abcd"))[(Z @ rng.normal(0, 0.6, (6, k)) + rng.gumbel(size=(700, k))).argmax(1)]
    frame = tame.assign(**{name: tame[name] * SCALES[name] + CENTRES[name] for name in SCALES})
    frame = frame.mask(rng.random(frame.shape) < 0.04)
    complete = frame.notna().all(axis=1).to_numpy()
    return Table.from_frame(frame), Z[complete], tame.y[complete]


@pytest.mark.parametrize(("k", "reference"), [(k, name) for k in (2, 4) for name in "abcd"[:k]])
def test_badly_scaled_columns_with_missing_cells(k, reference):
    table, Z, labels = messy(k)
    result = fitted(table, reference=reference, baselines={"region": "north"})
    peer = peer_fit(Z, labels, ordered(result))
    assert (result.rows, result.left_out) == (len(Z), 700 - len(Z))
    scales = np.array([*SCALES.values(), 1, 1])
    units = np.diag([1, *1 / scales])
    units[0, 1:4] = -np.array([*CENTRES.values()]) / scales[:3]
    units = np.kron(np.eye(k - 1), units)
    flat, covariance = peer.params.T.ravel(), peer.cov_params()
    assert figures(result.coefficients, "estimate") == pytest.approx(units @ flat, 1e-5, 0)
    errors = np.sqrt(np.diag(units @ covariance @ units.T))
    assert figures(result.coefficients, "std_error") == pytest.approx(errors, 1e-5, 0)
    check_fit_and_tests(result, peer, Z, labels, [[1], [2], [3], [4, 5]])

    def shift(params, level):
        means = [
            peer.model.predict(params.reshape(k - 1, -1).T, np.c_[Z[:, :4], [to] * len(Z)]).mean(0) for to in level
        ]
        return means[1] - means[0]

    margins, back = peer.get_margeff(), [ordered(result).index(name) for name in result.classes]
    values, errors = margins.margeff.copy(), margins.margeff_se.copy()
    for place, level in (3, [[0, 0], [1, 0]]), (4, [[0, 0], [0, 1]]):
        jacobian = approx_fprime(flat, shift, args=(level,), centered=True)
        values[place], errors[place] = shift(flat, level), np.sqrt(np.diag(jacobian @ covariance @ jacobian.T))
    assert figures(result.effects, "estimate") == pytest.approx((values.T / scales).T[:, back].ravel(), 1e-5, 0)
    assert figures(result.effects, "std_error") == pytest.approx((errors.T / scales).T[:, back].ravel(), 1e-5, 0)


def test_collinear_terms_are_set_aside_and_the_rest_match():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 300)).round(2)
    plan = rng.choice(["basic", "none", "plus"], 300, p=[0.5, 0.2, 0.3])
    extra = np.where(plan == "none", "no plan", rng.choice(["no", "yes"], 300, p=[0.7, 0.3]))
    labels = np.where(a + rng.logistic(size=300) > 0, "stay", "go")
    cells = {"a": a, "b": b * 1e6, "total": (a + b + 5).round(2), "plan": plan, "extra": extra, "y": labels}
    result = fitted(cells)
    Z = np.c_[np.ones(300), a, b * 1e6, plan == "none", plan == "plus", extra == "yes"]
    peer = peer_fit(Z, labels, ordered(result))
    assert result.set_aside == ("total", "extra=no plan")
    assert "“total”, which can be worked out exactly from “a” and “b”" in result.notices[0]
    assert "“extra=no plan”, which can be worked out exactly from “plan=none”" in result.notices[0]
    assert [c.term.name for c in result.coefficients if c.estimate is None] == ["total", "extra=no plan"]
    assert [c.std_error for c in result.coefficients if c.span] == pytest.approx(peer.bse.ravel(), 1e-6, 0)
    assert result.aic == pytest.approx(peer.aic)
    assert (result.tests[2].df, result.tests[2].p) == (0, None)


def test_a_cubic_in_the_year_is_not_collinear():
    rng = np.random.default_rng(0)
    year = rng.integers(1990, 2021, 500).astype(float)
    labels = np.where(rng.random(500) < 0.4, "a", "b")
    cells = {"linear": year, "square": year**2, "cube": year**3, "y": labels}
    result = fitted(cells, numbers=list(cells)[:3])
    peer = peer_fit(np.vander(year - 2005, 4, increasing=True), labels, ordered(result))
    assert not result.set_aside and result.separation is None
    assert result.coefficients[3].z == pytest.approx(peer.tvalues[3, 0], rel=1e-6)
