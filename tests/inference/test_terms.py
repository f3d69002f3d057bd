"""Interactions, curves and derived columns, and the effects that follow a column through them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.api as sm
from statsmodels.tools.numdiff import approx_fprime

from softmax_lab.inference import sentence
from softmax_lab.inference.levels import natural_order
from softmax_lab.reporting.paper import paper_table
from softmax_lab.tables import Declared, Table
from tests.inference.fitting import draw_classes, figures, fitted


def people(rows=900):
    rng = np.random.default_rng(0)
    age, income, sex = rng.integers(18, 80, rows), rng.gamma(9, 5, rows).round(1), rng.choice(["F", "M"], rows)
    logits = np.c_[0 * age, np.sin(age / 12) + (sex == "M") * (age - 50) / 30, (income - 45) * (age - 40) / 900]
    return pd.DataFrame({"age": age, "income": income, "sex": sex, "y": draw_classes(logits, rng)})


class Peer:
    """statsmodels on patsy's design matrix, whose natural spline has a basis of its own."""

    def __init__(self, formula, frame):
        self.frame, Z = frame, patsy.dmatrix(formula, frame)
        self.info, self.fit = Z.design_info, sm.MNLogit(pd.factorize(frame.y, sort=True)[0], np.asarray(Z)).fit(disp=0)

    def predictions(self, **changes):
        """The mean probabilities with some columns changed, as a function of the coefficients."""
        Z = np.asarray(patsy.dmatrix(self.info, self.frame.assign(**changes)))
        return lambda params: self.fit.model.predict(params.reshape(2, -1).T, Z).mean(0)

    def with_errors(self, function):
        params = self.fit.params.T.ravel()
        jacobian = approx_fprime(params, function, centered=True, epsilon=1e-4 * self.fit.bse.T.ravel())
        return np.array([function(params), np.sqrt(np.diag(jacobian @ self.fit.cov_params() @ jacobian.T))])

    def difference(self, low, high, step=1.0):
        below, above = self.predictions(**low), self.predictions(**high)
        return self.with_errors(lambda params: (above(params) - below(params)) / step)

    def slope(self, name):
        return self.difference({name: self.frame[name] - 0.01}, {name: self.frame[name] + 0.01}, 0.02)


def effects(result, term):
    rows = [effect for effect in result.effects if effect.term.name == term]
    return np.array([figures(rows, "estimate"), figures(rows, "std_error")])


@pytest.fixture(scope="module")
def curved():
    frame = people()
    result = fitted(
        frame, reference="a", baselines={"sex": "F"}, curves=("age",), interactions=(("sex", "age"), ("income", "age"))
    )
    first, *inner, last = result.record()["knots"]["age"]
    spline = f"cr(age, knots={inner}, lower_bound={first}, upper_bound={last}, constraints='center')"
    return result, Peer(f"{spline} * (sex + income)", frame), spline


def test_a_curve_and_its_interactions_have_the_likelihood_and_the_joint_tests_of_refitted_models(curved):
    result, peer, spline = curved
    assert result.record()["knots"]["age"] == tuple(
        np.quantile(peer.frame.age, [0.05, 0.35, 0.65, 0.95], method="inverted_cdf")
    )
    smaller = {
        "age": "sex + income",
        "age (non-linear)": "age * (sex + income)",
        "income": f"{spline} * sex",
        "sex": f"{spline} * income",
        "sex:age": f"{spline} * income + sex",
        "income:age": f"{spline} * sex + income",
    }
    assert [test.name for test in result.tests] == list(smaller)
    assert result.log_likelihood == pytest.approx(peer.fit.llf)
    for test in result.tests:
        fit = Peer(smaller[test.name], peer.frame).fit
        assert (test.statistic, test.df) == pytest.approx(
            (2 * (peer.fit.llf - fit.llf), peer.fit.df_model - fit.df_model)
        )


def test_marginal_effects_are_finite_differences_of_predictions_through_every_term(curved):
    result, peer, _ = curved
    for name in ("age", "income"):
        assert effects(result, name) == pytest.approx(peer.slope(name), rel=1e-4)
    assert effects(result, "sex=M") == pytest.approx(peer.difference({"sex": "F"}, {"sex": "M"}), rel=1e-5)


def test_adjusted_probabilities_are_mean_predictions_with_the_columns_set(curved):
    result, peer, _ = curved
    adjusted = result.margins.adjusted_probabilities("age", result.margins.partner("age"))
    assert adjusted.groups == ["F", "M"]
    for g, v in [(0, 0), (1, 9), (1, -1)]:
        expected = peer.with_errors(peer.predictions(sex=adjusted.groups[g], age=adjusted.values[v]))
        assert [adjusted.estimate[g, v], adjusted.std_error[g, v]] == pytest.approx(expected, rel=1e-5)
    assert ((adjusted.low > 0) & (adjusted.low < adjusted.estimate) & (adjusted.high < 1)).all()
    assert adjusted.high - adjusted.low == pytest.approx(2 * 1.96 * adjusted.std_error, rel=0.1)


@pytest.mark.parametrize("column", ["age", "sex", "income"])
def test_odds_ratios_compare_values_of_a_curve_and_hold_an_interactions_other_column_at_its_median(curved, column):
    result, peer, _ = curved
    ratio = next(c for c in result.odds_ratios if c.term.column == column)
    usual = {"age": round(peer.frame.age.median()), "sex": "F", "income": round(peer.frame.income.median())}
    compared = {"age": [round(peer.frame.age.quantile(0.1)), usual["age"]], "sex": ["M", "F"], "income": [1, 0]}
    contrast = np.subtract(*np.asarray(patsy.dmatrix(peer.info, pd.DataFrame(usual | {column: compared[column]}))))
    assert [ratio.estimate, ratio.std_error] == pytest.approx(
        peer.with_errors(lambda params: params.reshape(2, -1) @ contrast)[:, 0], rel=1e-5
    )
    where = f"income is {usual['income']} and sex is F" if column == "age" else f"age is {usual['age']}"
    assert f"where {where}" in ratio.term.label and f"in rows where {where}" in sentence(result, ratio)


def test_interactions_are_named_after_their_factors_and_match_statsmodels():
    frame = people()
    pairs = (("sex", "age"), ("age", "income"), ("AGE", "sex"))
    result = fitted(frame, columns=("age",), reference="a", baselines={"sex": "F"}, interactions=pairs)
    names = ["Intercept", "age", "sex=M", "income", "sex=M:age", "age:income"]
    Z = np.c_[
        np.ones(900),
        frame.age,
        frame.sex == "M",
        frame.income,
        (frame.sex == "M") * frame.age,
        frame.age * frame.income,
    ]
    peer = sm.MNLogit(frame.y.to_numpy(), Z).fit(disp=0)
    assert list(figures(result.coefficients, "term")) == 2 * names
    assert figures(result.coefficients, "estimate") == pytest.approx(peer.params.T.ravel())
    assert figures(result.coefficients, "std_error") == pytest.approx(peer.bse.T.ravel())


def test_an_empty_cell_of_an_interaction_is_set_aside_and_its_effects_are_withheld():
    frame = people()
    frame["job"] = np.where(
        (frame.index % 3 == 0) & (frame.sex == "M"), "miner", np.where(frame.index % 2, "clerk", "cook")
    )
    result = fitted(frame, baselines={"sex": "M", "job": "cook"}, interactions=(("job", "sex"),))
    assert result.set_aside == ("job=miner:sex=F",) and "no row has that combination" in result.notices[0]
    assert {e.term.column for e in result.effects if e.estimate is None} == {"job", "sex"}


@pytest.mark.parametrize(
    ("columns", "formula"),
    [
        ({"age2": "age ** 2"}, "I(age ** 2)"),
        ({"bend": "(age - 40.5) ** 2 / 100"}, "I(age ** 2)"),
        ({"third": "(age / 10) ** 3", "second": "age * age"}, "I(age ** 2) + I(age ** 3)"),
        ({"cubed": "age ** 3"}, "I(age ** 3)"),
        ({"ln": "log(age)"}, "np.log(age)"),
        ({"both": "age * income"}, "age:income"),
        ({"male_age": "age * (sex == 'M')"}, "age:sex"),
    ],
)
def test_squares_and_products_in_the_file_move_with_their_columns(columns, formula):
    frame = people()
    derived = pd.DataFrame({name: frame.eval(expression).round(4) for name, expression in columns.items()})
    result = fitted(derived.join(frame), baselines={"sex": "F"}, numbers=list(columns))
    peer = Peer(f"age + income + sex + {formula}", frame)
    for name in ("age", "income"):
        assert effects(result, name) == pytest.approx(peer.slope(name), rel=0.01, abs=1e-5)
    assert effects(result, "sex=M") == pytest.approx(peer.difference({"sex": "F"}, {"sex": "M"}), rel=0.01, abs=1e-5)
    assert {e.term.name for e in result.effects if e.note.startswith("moves with")} == set(columns)
    test = next(test for test in result.tests if test.name == "age")
    assert test.statistic == pytest.approx(2 * (peer.fit.llf - Peer("income + sex", frame).fit.llf), rel=1e-3)


def test_a_column_that_is_only_close_to_a_product_is_its_own():
    frame = people()
    noisy = frame.age * frame.income * np.random.default_rng(1).normal(1, 0.02, len(frame))
    assert not fitted(frame.assign(total=noisy)).margins.derived


def test_each_choice_of_a_multi_select_column_is_a_term_and_the_column_has_one_test():
    frame, ticked = people(), np.random.default_rng(1).random((900, 3)) < 0.55
    ticked[:, 0] |= ~ticked.any(1)
    cells = [";".join(np.array(["Chat", "Email", "Phone"])[row]) for row in ticked]
    result = fitted(frame[["y"]].assign(contact=cells), reference="a")
    peer = sm.MNLogit(frame.y.to_numpy(), sm.add_constant(ticked.astype(float))).fit(disp=0)
    assert [c.term.name for c in result.coefficients[1:4]] == ["contact=Chat", "contact=Email", "contact=Phone"]
    assert figures(result.coefficients, "estimate") == pytest.approx(peer.params.T.ravel())
    assert [(test.name, test.df) for test in result.tests] == [("contact", 6)]


@pytest.mark.parametrize(
    "levels",
    [
        ["low", "middle", "high"],
        ["Low risk", "Medium risk", "High risk", "Unknown"],
        ["very_low", "low", "high", "very_high"],
        ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Don't know"],
        ["Never", "Former", "Current"],
        ["Under 18", "18-24", "25-64", "65+"],
        ["<$25k", "$25k-$100k", ">$100k"],
        ["Mon", "Tue", "Wed", "Sat"],
        ["apple", "high", "low"],
    ],
)
def test_levels_come_in_their_natural_order(levels):
    alphabetical = sorted(levels)
    assert [alphabetical[index] for index in natural_order(alphabetical)] == levels


def test_a_files_own_labels_and_order_are_kept():
    frame = people()
    table = Table.from_frame(frame.assign(sex=np.array(["zeta", "alpha", "mu"])[frame.index % 3]))
    labelled = {
        "sex": Declared("category", "Study arm", ("zeta", "mu", "alpha")),
        "age": Declared(label="Age at entry"),
    }
    columns = tuple(replace(c, declared=labelled.get(c.name, c.declared)) for c in table.columns)
    result = fitted(replace(table, columns=columns), baselines={"sex": "zeta"})
    labels = ["Age at entry", "income", "Study arm: mu vs zeta", "Study arm: alpha vs zeta"]
    assert [term.label for term in result.design.terms] == labels


def test_an_interaction_in_the_paper_table_names_its_number():
    table = paper_table(fitted(people(), interactions=(("sex", "age"),)))
    assert table.panels[0].rows[-1].name == "M × age (per 1)"


def test_an_odds_ratio_for_a_date_says_that_its_step_is_in_years():
    days = pd.date_range("2024-03-01", periods=30).strftime("%Y-%m-%d")
    frame = pd.DataFrame({"opened": np.tile(days, 30), "y": people().y})
    assert fitted(frame).coefficients[1].term.label == "opened (per 0.01 years)"
