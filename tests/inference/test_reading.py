"""What a reader is told about a fit."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from softmax_lab.inference import sentence
from tests.inference.fitting import fitted


@pytest.mark.parametrize("noise", [0.001, 0.08, 0.13, 1])
def test_columns_with_a_variance_inflation_factor_over_100_are_named(noise):
    rng = np.random.default_rng(0)
    a, b, other = rng.normal(size=(3, 500))
    cells = {"minutes": a, "charge": 1e4 * (a + noise * b), "other": other}
    notices = " ".join(fitted(cells | {"y": rng.integers(0, 3, 500)}).notices)
    X = sm.add_constant(np.transpose(list(cells.values())))
    for place, name in enumerate(cells, 1):
        assert (f"“{name}”" in notices) == (variance_inflation_factor(X, place) > 100)


@pytest.mark.parametrize("scale", [1, 1e3, 1e6])
def test_a_rounded_odds_ratio_keeps_the_digits_that_tell_it_from_its_interval(scale):
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    y = (x + rng.logistic(size=500) > 0).astype(int)
    table = fitted({"income": scale * x, "y": y}, reference="0").table(rounded=True)
    peer = sm.Logit(y, sm.add_constant(x)).fit(disp=0)
    shown = [float(table[name].cells()[1]) for name in ("Odds ratio", "OR 95% low", "OR 95% high")]
    assert scale * np.log(shown) == pytest.approx([peer.params[1], *peer.conf_int()[1]], rel=0.01)


def test_a_level_that_is_all_but_separated_keeps_its_figures_and_is_marked():
    rng = np.random.default_rng(0)
    x, rare = np.r_[rng.normal(size=400), -7, -7.5, 7, 7.5], np.arange(404) >= 400
    y = np.r_[2 * x[:400] + rng.logistic(size=400) > 0, 0, 0, 1, 1]
    result = fitted({"x": x, "group": np.where(rare, "rare", "usual"), "y": y}, reference="0")
    peer = sm.Logit(y, sm.add_constant(np.c_[x, rare])).fit(disp=0)
    assert result.separation is None
    assert [c.std_error for c in result.coefficients] == pytest.approx(peer.bse, rel=1e-4)
    assert [c.note.startswith("barely determined") for c in result.coefficients] == [False, False, True]
    assert "likelihood-ratio test" in sentence(result, result.coefficients[2])


def test_a_coefficient_is_per_the_unit_that_most_rows_have_and_says_so():
    rng = np.random.default_rng(0)
    months = np.r_[12 * rng.integers(1, 6, 250), rng.integers(1, 12, 50)]
    y = (months / 12 - 2 + rng.logistic(size=300) > 0).astype(int)
    cells = [f"{count} months" if count < 12 else f"{count // 12} years" for count in months]
    result = fitted({"tenure": cells, "y": y}, reference="0")
    ratio = np.exp(sm.Logit(y, sm.add_constant(months / 12)).fit(disp=0).params[1])
    assert result.coefficients[1].term.label == "tenure (per 1 year)"
    said = sentence(result, result.coefficients[1])
    assert said.startswith("Each increase of 1 year in “tenure”") and f"by {ratio:.2f}" in said
