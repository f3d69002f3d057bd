"""Firth's profile intervals and tests, against the penalised likelihood written out and maximised by SciPy."""

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import chi2

from softmax_lab.inference import basis, headline
from softmax_lab.inference.firth_model import FirthModel
from tests.inference.fitting import draw_classes, figures, fitted


def separated_rows():
    """No row of the rare group is of class c."""
    rng = np.random.default_rng(0)
    x, rare = rng.normal(size=60), np.arange(60) < 9
    y = draw_classes(np.c_[0 * x, x, np.where(rare, -np.inf, -x)], rng)
    return {"x": x, "group": np.where(rare, "rare", "usual"), "y": y}, np.c_[np.ones(60), x, rare]


def penalised(beta, Z, y):
    log_p = log_softmax(np.c_[np.zeros(len(Z)), Z @ beta.reshape(2, -1).T], axis=1)
    P = np.exp(log_p[:, 1:])
    W = P[:, :, None] * np.eye(2) - P[:, :, None] * P[:, None]
    information = np.einsum("mab,mi,mj->aibj", W, Z, Z).reshape(len(beta), -1)
    return log_p[np.arange(len(y)), y].sum() + np.linalg.slogdet(information)[1] / 2


@pytest.mark.parametrize("reference", "ac")
def test_intervals_and_tests_are_those_of_the_profile_penalised_likelihood(reference):
    cells, Z = separated_rows()
    result = fitted(cells, reference=reference, firth=True)
    order = [reference, *(name for name in "abc" if name != reference)]
    y, best = np.array([order.index(name) for name in cells["y"]]), figures(result.coefficients, "estimate")

    def ratio(places, value):
        start, free = best.copy(), null_space(np.eye(6)[places])
        start[places] = value
        found = minimize(lambda u: -penalised(start + free @ u, Z, y), np.zeros(free.shape[1]))
        return 2 * (penalised(best, Z, y) + found.fun)

    for place, coefficient in enumerate(result.coefficients):
        ends = [ratio([place], end) for end in (coefficient.low, coefficient.high)]
        assert ends == pytest.approx([chi2.ppf(0.95, 1)] * 2, abs=1e-4)
        assert coefficient.p == pytest.approx(chi2.sf(ratio([place], 0), 1), abs=1e-5)
    assert [test.statistic for test in result.tests] == pytest.approx([ratio([1, 4], 0), ratio([2, 5], 0)], abs=1e-4)


def test_a_two_by_two_table_with_an_empty_cell_gets_a_half_added_to_each():
    cells = {"group": list("p" * 12 + "q" * 7), "y": list("a" * 8 + "b" * 4 + "a" * 7)}
    result = fitted(cells, reference="a", baselines={"group": "p"}, firth=True)
    assert result.coefficients[1].estimate == pytest.approx(np.log(0.5 / 7.5 / (4.5 / 8.5)), abs=1e-6)
    assert (
        basis(result).startswith("Firth") and "Firth" in result.table().name and "no estimate" not in headline(result)
    )
    assert result.separation.causes == ("group",) and "Firth's are finite" in result.notices[0]
    assert result.aic is None and all(effect.span for effect in result.effects)


def test_when_time_is_short_the_separated_coefficient_is_profiled_and_the_rest_say_that_they_are_not(monkeypatch):
    monkeypatch.setattr(FirthModel, "most_profiled", 1)
    result = fitted(separated_rows()[0], reference="a", firth=True)
    assert [(c.outcome, c.term.name) for c in result.coefficients if not c.note] == [("c", "group=rare")]
    assert result.test_method == "Wald" and "5 of the 6 coefficients were not profiled" in result.notices[-1]


def test_of_several_local_maxima_the_estimates_are_at_the_highest():
    rng = np.random.default_rng(17)
    y = np.repeat([0, 1, 2], 10)
    X = rng.normal(size=(30, 2)) + 6 * rng.normal(size=(3, 2))[y]
    result = fitted({"u": X[:, 0], "v": X[:, 1], "y": y}, reference="0", firth=True)
    Z, best = np.c_[np.ones(30), X], figures(result.coefficients, "estimate")
    heights = [-minimize(lambda beta: -penalised(beta, Z, y), size * best).fun for size in (0, 1, 3)]
    assert "more than one local maximum" in result.notices[-1] and not any(c.note for c in result.coefficients)
    first_found = FirthModel.fit(result.design).contrasts.against(0)[0][1:].ravel()
    assert penalised(first_found, Z, y) + 0.01 < penalised(best, Z, y) == pytest.approx(max(heights))
