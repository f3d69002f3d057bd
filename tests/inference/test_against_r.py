"""Weights, survey designs, clusters and Firth's estimates against the output of R in recorded/."""

import json
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats as distributions

from softmax_lab.api.stats import stats
from tests.inference.fitting import figures

RECORDED = Path(__file__).parent / "recorded"
HOUSING = {"target": "Sat", "reference": "Low", "baseline": {"Infl": "Low", "Type": "Tower", "Cont": "Low"}}
HOUSING_TERMS = ["Intercept", "Infl=Medium", "Infl=High", "Type=Apartment", "Type=Atrium", "Type=Terrace", "Cont=High"]
CHOLESTEROL = {"target": "HI_CHOL", "reference": 0, "columns": ["race", "agecat", "RIAGENDR"]}
CHOLESTEROL["baseline"] = {"race": 1, "agecat": "(0,19]", "RIAGENDR": 1}
SURVEY = {"weights": "WTMEC2YR", "cluster": "SDMVPSU", "strata": "SDMVSTRA"}


def recorded(name):
    return json.loads((RECORDED / f"{name}.json").read_text())


def assert_matches(coefficients, peer):
    for name in ("estimate", "std_error"):
        assert figures(coefficients, name) == pytest.approx(peer[name], abs=1e-5, rel=1e-5)


def in_r_order(result, terms):
    by_name = {(c.outcome, c.term.name): c for c in result.coefficients}
    return [by_name[outcome, term] for outcome in ("Medium", "High") for term in terms]


@pytest.fixture(scope="module")
def nhanes():
    return pd.read_csv(RECORDED / "nhanes.csv.gz")


@pytest.mark.parametrize("frequency", [None, "Freq"])
def test_housing_counts_match_nnet(frequency):
    result, peer = (
        stats(RECORDED / "housing.csv", **HOUSING, frequency=frequency).statistics,
        recorded("housing")["main"],
    )
    assert_matches(in_r_order(result, HOUSING_TERMS), peer)
    assert (result.rows, result.log_likelihood, result.aic) == pytest.approx(
        (1681, peer["log_likelihood"], peer["aic"])
    )


def test_an_interaction_and_its_joint_test_match_nnet():
    result = stats(RECORDED / "housing.csv", **HOUSING, interact=("Infl", "Type")).statistics
    peer = recorded("housing")["crossed"]
    crossed = [name.replace("Infl", "Infl=").replace("Type", "Type=") for name in peer["terms"][7:]]
    assert_matches(in_r_order(result, HOUSING_TERMS + crossed), peer)
    test = result.tests[-1]
    assert (test.name, test.df, test.statistic) == ("Infl:Type", 12, pytest.approx(peer["statistic"]))


@pytest.mark.parametrize(
    ("design", "roles"), [("whole", SURVEY), ("strata", ["weights", "strata"]), ("weights", ["weights"])]
)
def test_a_survey_matches_svyglm_with_t_and_f_on_the_designs_degrees_of_freedom(nhanes, design, roles):
    result = stats(nhanes, **CHOLESTEROL, **{role: SURVEY[role] for role in roles}).statistics
    peer = recorded("nhanes")["binary"][design]
    assert_matches(result.coefficients, peer)
    df, estimate, error = peer["df"], peer["estimate"][1], peer["std_error"][1]
    race, test = result.coefficients[1], result.tests[0]
    assert result.design.study.df == df
    assert race.p == pytest.approx(2 * distributions.t.sf(abs(estimate / error), df), rel=1e-4)
    assert (race.low, race.high) == pytest.approx(distributions.t.interval(0.95, df, estimate, error), abs=1e-5)
    f = peer["race_chi2"] * (df - 2) / (3 * df)
    assert (test.df, test.df_denominator) == (3, df - 2)
    assert (test.statistic, test.p) == pytest.approx((f, distributions.f.sf(f, 3, df - 2)), rel=1e-4)
    assert (result.log_likelihood, result.aic, result.bic, result.test_method) == (None, None, None, "Wald")


def test_a_multinomial_survey_model_matches_surveys_variance_of_nnets_influence_functions(nhanes):
    options = {"columns": ["agecat", "HI_CHOL"], "reference": 1, "baseline": {"agecat": "(0,19]"}}
    result = stats(nhanes, "race", **options, **SURVEY).statistics
    assert_matches(result.coefficients, recorded("nhanes")["multinomial"])


@pytest.mark.parametrize(("errors", "option"), [("cluster", "SDMVSTRA"), ("robust", True)])
def test_clustered_and_robust_errors_match_sandwich(nhanes, errors, option):
    result = stats(nhanes, **CHOLESTEROL, **{errors: option}).statistics
    assert figures(result.coefficients, "std_error") == pytest.approx(recorded("nhanes")["sandwiches"][errors], 1e-6)
    assert (result.errors, result.aic) == (errors, None)


def test_firths_estimates_match_brglm2_under_separation_and_with_counts():
    columns = ["Sepal.Length", "Sepal.Width"]
    iris = stats(RECORDED / "iris.csv", "Species", columns=columns, reference="setosa", firth=True).statistics
    assert_matches(iris.coefficients, recorded("firth")["iris"])
    housing = stats(RECORDED / "housing.csv", **HOUSING, firth=True).statistics
    assert_matches(in_r_order(housing, HOUSING_TERMS), recorded("firth")["housing"])
