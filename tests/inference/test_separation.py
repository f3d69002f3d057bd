"""Separation against one linear program over every pair, and against fits that leave the separated rows out."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.linalg import null_space
from scipy.optimize import linprog
from sklearn.datasets import load_iris

from softmax_core import scores
from softmax_core.inference import maximise
from softmax_core.synthetic import generate
from softmax_lab.errors import InputError
from softmax_lab.inference import headline, mle, separation
from softmax_lab.inference.models import MleModel
from softmax_lab.tables import Table
from tests.inference.fitting import fitted, mle_model


def table_of(X, y):
    return Table.of("", {f"x{i}": x for i, x in enumerate(X.T)} | {"y": np.asarray(y)})


def names_of(X):
    return [f"x{i}" for i in range(X.shape[1])]


def oracle(X, y, k):
    """The separated pairs (m, k), and which coefficients against class 0 exist (k, n+1)."""
    Z, eye = np.column_stack([np.ones(len(X)), X]), np.eye(k)
    A = np.array([np.kron(eye[own] - eye[rival], z) for z, own in zip(Z, y, strict=True) for rival in range(k)])
    rows, size = A.shape
    bounds = [(None, None)] * size + [(0, 1)] * rows
    found = linprog(np.r_[np.zeros(size), -np.ones(rows)], np.c_[-A, np.eye(rows)], np.zeros(rows), bounds=bounds)
    separated = found.x[size:] > 0.5
    flat = null_space(A[~separated]).reshape(k, Z.shape[1], -1)
    return separated.reshape(-1, k), np.linalg.norm(flat - flat[0], axis=2) < 1e-8


def random_problem(seed):
    rng = np.random.default_rng(seed)
    m, n, k = rng.integers(8, 60), rng.integers(1, 5), rng.integers(2, 5)
    X = np.column_stack([rng.integers(0, rng.choice([2, 3, 50]), m) for _ in range(n)]).astype(float)
    S = (X - X.mean(0)) / (X.std(0) + 1e-9) @ rng.normal(size=(n, k)) * rng.choice([0.5, 2, 6, 50])
    return X, np.unique((S + rng.gumbel(size=(m, k))).argmax(1), return_inverse=True)[1], rng


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_the_separated_pairs_and_missing_coefficients_are_those_of_the_full_linear_program(seed):
    X, y, rng = random_problem(seed)
    assume(y.max() > 0 and np.linalg.matrix_rank(X - X[0]) == X.shape[1])
    separated, exist = oracle(X, y, y.max() + 1)
    rescaled = X * 2.0 ** rng.integers(-20, 20, X.shape[1])
    model = mle_model(table_of(rescaled, y), names_of(X))
    assert (model.mle.separated == separated).all()
    assert (model.contrasts.exist(0) == exist).all()


def test_iris_keeps_the_two_classes_that_overlap():
    iris = load_iris()
    table = table_of(iris.data, iris.target_names[iris.target])
    result = fitted(table)
    peer = sm.Logit(iris.target[50:] == 2, sm.add_constant(iris.data[50:])).fit(disp=0)
    kept = [c for c in result.coefficients if c.outcome == "virginica"]
    assert result.reference == "versicolor"
    assert [c.estimate for c in kept] == pytest.approx(peer.params, rel=1e-6)
    assert [c.std_error for c in kept] == pytest.approx(peer.bse, rel=1e-6)
    assert result.log_likelihood == pytest.approx(peer.llf)
    assert all(c.record()["p"] is c.std_error is None for c in result.coefficients if c.outcome == "setosa")
    assert all(effect.estimate is None for effect in result.effects)
    assert result.separation.pairs == (("setosa", "versicolor"), ("setosa", "virginica"))
    assert "“setosa” is completely separated" in result.notices[0]
    assert "“x2” is at most 1.9 in class “setosa” and at least 3 elsewhere." in result.notices[1]

    against_setosa = fitted(table, reference="setosa")
    assert all(c.estimate is None for c in against_setosa.coefficients)
    assert headline(against_setosa).endswith("Some can against “versicolor”.")


def test_tests_under_separation_carry_a_note_and_make_no_headline():
    iris = load_iris()
    result = fitted(table_of(iris.data, iris.target_names[iris.target]))
    for notes in (result.tests_table()["note"], result.tests_table(rounded=True)["Note"]):
        assert all("separation" in note and "df counts" in note for note in notes.cells())
    assert min(test.p for test in result.tests) < 0.05
    assert headline(result).startswith("Separation by") and "linked" not in headline(result)


def test_an_empty_cell_withholds_one_coefficient_and_the_rest_match_a_fit_without_its_rows():
    rng = np.random.default_rng(0)
    x, group = rng.normal(size=300), rng.choice(["a", "b", "c"], 300, p=[0.6, 0.3, 0.1])
    y = ((x + rng.logistic(size=300) > 0) & (group != "c")).astype(int)
    result = fitted({"x": x, "group": group, "y": y}, reference="0")
    rest = group != "c"
    Z = sm.add_constant(np.c_[x, group == "b"])
    peer = sm.Logit(y[rest], Z[rest]).fit(disp=0)
    *kept, withheld = result.coefficients
    assert [c.estimate for c in kept] == pytest.approx(peer.params)
    assert [c.std_error for c in kept] == pytest.approx(peer.bse)
    assert (withheld.term.name, withheld.estimate, withheld.p) == ("group=c", None, None)
    assert (result.separation.kind, result.separation.columns) == ("quasi-complete", ("group",))
    assert result.notices[1] == "Every row with “group=c” is of class “0”."
    smaller = sm.Logit(y[rest], Z[rest][:, [0, 2]]).fit(disp=0), sm.Logit(y, Z[:, :2]).fit(disp=0)
    assert [t.statistic for t in result.tests] == pytest.approx([2 * (peer.llf - fit.llf) for fit in smaller])
    assert headline(result).startswith("“x” is linked to “y”") and all("separation" in t.note for t in result.tests)
    slope, margins = result.effects[1], peer.get_margeff()  # the separated rows add nothing to the average
    assert slope.estimate == pytest.approx(margins.margeff[0] * rest.mean())
    assert slope.std_error == pytest.approx(margins.margeff_se[0] * rest.mean(), rel=1e-5)
    assert all(effect.estimate is None for effect in result.effects if effect.term.column == "group")


def test_complete_separation_withholds_everything():
    x = np.arange(20.0)
    result = fitted({"dose": x + 1, "y": (x > 9).astype(int)}, numbers=["dose"])
    assert (result.separation.kind, result.log_likelihood) == ("complete", 0)
    heights = result.separation.path[1]
    assert (np.diff(heights) >= 0).all() and heights[0] < -1 and heights[0] / 300 < heights[-1] < 0
    assert all(c.estimate is None for c in result.coefficients)


def test_a_large_separated_table_is_settled():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(20_000, 5))
    y = np.where(X[:, 0] + X[:, 1] > 1.5, 2, X[:, 2] + rng.logistic(size=len(X)) > 0)
    result = fitted(table_of(X, y), reference="0")
    peer = sm.Logit(y[y < 2], sm.add_constant(X[y < 2])).fit(disp=0)
    assert [c.std_error for c in result.coefficients] == [*map(pytest.approx, peer.bse), *[None] * 6]


def test_a_linear_program_out_of_time_gives_a_message(monkeypatch):
    monkeypatch.setattr(separation, "SECONDS", 0)
    with pytest.raises(InputError, match="did not converge"):
        separation._widest_margin(np.eye(3), separation.SECONDS)


@pytest.mark.parametrize("rows", [20, 2000, 20_000])
def test_one_swapped_pair_of_neighbours_is_not_separation(rows):
    x = np.linspace(-1, 1, rows)
    y = (x > 0).astype(int)
    y[rows // 2 - 1 : rows // 2 + 1] = 1, 0
    result = fitted(table_of(x[:, None], y), numbers=names_of(x[:, None]))
    near = slice(max(rows // 2 - 40, 0), rows // 2 + 40)
    peer = sm.Logit(y[near], sm.add_constant(x[near] * rows)).fit(disp=0)
    assert result.separation is None
    assert result.coefficients[1].estimate == pytest.approx(peer.params[1] * rows, rel=1e-5)
    assert result.coefficients[1].std_error == pytest.approx(peer.bse[1] * rows, rel=1e-5)


@pytest.mark.parametrize("outlier", [1e4, 1e8, 1e12])
def test_a_far_outlier_on_the_trend_changes_nothing(outlier):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(400, 2))
    y = (X.sum(1) + rng.logistic(size=400) > 0).astype(int)
    result = fitted(table_of(np.r_[X, [[outlier, 0]]], np.r_[y, 1]), reference="0")
    peer = sm.Logit(y, sm.add_constant(X)).fit(disp=0)
    assert result.separation is None
    assert [c.estimate for c in result.coefficients] == pytest.approx(peer.params, rel=1e-6)
    assert [c.std_error for c in result.coefficients] == pytest.approx(peer.bse, rel=1e-6)


@pytest.mark.parametrize("outlier", [1e4, 1e8])
def test_a_far_outlier_against_the_trend_flattens_the_slope_and_is_not_separation(outlier):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(400, 2))
    y = (X.sum(1) + rng.logistic(size=400) > 0).astype(int)
    X, y = np.r_[X, [[outlier, 0]]], np.r_[y, 0]
    result = fitted(table_of(X, y), reference="0")
    peer = sm.Logit(y, sm.add_constant(X / [outlier, 1])).fit(disp=0, maxiter=100)
    assert result.separation is None
    assert [c.estimate for c in result.coefficients] == pytest.approx(peer.params / [1, outlier, 1], rel=1e-4)
    assert [c.std_error for c in result.coefficients] == pytest.approx(peer.bse / [1, outlier, 1], rel=1e-4)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_the_causes_give_the_whole_separation_with_none_to_spare_and_the_offer_gives_none(seed):
    X, y, _ = random_problem(seed)
    assume(y.max() > 0 and np.linalg.matrix_rank(X - X[0]) == X.shape[1])
    found = fitted(table_of(X, y), numbers=names_of(X)).separation
    assume(found)

    def separated(names):
        return oracle(X[:, [int(name[1:]) for name in names]], y, y.max() + 1)[0].sum()

    assert separated(found.causes) == separated(names_of(X))
    assert all(separated(set(found.causes) - {name}) < separated(found.causes) for name in found.causes)
    assert separated(found.smaller_model) == 0


def test_a_column_that_separation_can_do_without_is_tested_at_the_limit():
    iris = load_iris()
    result = fitted(table_of(iris.data, iris.target))
    Z, y = sm.add_constant(iris.data[50:]), iris.target[50:] == 2
    whole, *smaller = (sm.Logit(y, np.delete(Z, gone, 1)).fit(disp=0).llf for gone in ([], 1, 2, 3, 4))
    assert [test.statistic for test in result.tests] == pytest.approx(2 * (whole - np.array(smaller)), abs=1e-6)


def test_many_tight_classes_need_few_linear_programs(monkeypatch):
    X, y = generate("blobs", rows=1500, classes=26, noise=0.3, seed=13)
    calls, widest = [], separation._widest_margin
    monkeypatch.setattr(separation, "_widest_margin", lambda *given: calls.append(0) or widest(*given))
    limit = mle_model(table_of(X, y)).mle
    S = scores(limit.direction, limit.optimum.objective.X)
    margins = S[np.arange(len(y)), y][:, None] - S
    assert margins[limit.separated].min() > 0 and margins[~limit.separated] == pytest.approx(0, abs=1e-8)
    assert len(calls) < 15


def test_the_usual_baseline_is_not_a_level_that_lacks_a_class():
    group, y = ["big"] * 50 + ["p"] * 30 + ["q"] * 20, [0] * 70 + [1] * 25 + [0] * 5
    _, big, q = fitted({"group": group, "y": y}).coefficients
    assert (big.term.baseline, big.estimate) == ("p", None)
    assert q.estimate == pytest.approx(np.log((15 / 5) / (10 / 20)))


def test_tests_whose_smaller_models_do_not_converge_cost_only_themselves(monkeypatch):
    def fail(*_):
        raise separation.NotConverged

    iris = load_iris()
    table = table_of(iris.data, iris.target)
    expected, model = fitted(table), mle_model(table)
    monkeypatch.setattr(MleModel, "fit", lambda *_: model)
    monkeypatch.setattr(mle, "find_separated_pairs", fail)
    monkeypatch.setattr(mle, "maximise", lambda *given: maximise(*given[:2], steps=0))
    result = fitted(table)
    assert result.coefficients == expected.coefficients
    assert [test.statistic for test in result.tests] == [None] * 4
    assert result.notices[-1].startswith("Not tested")


def test_separation_among_too_many_terms_is_refused_with_the_number_that_would_do(monkeypatch):
    monkeypatch.setattr(mle, "MOST_SIDE", 12)
    iris = load_iris()
    with pytest.raises(InputError, match="room for 3 terms"):
        fitted(table_of(iris.data, iris.target))
    assert fitted(table_of(iris.data[:, :3], iris.target)).separation


@pytest.mark.parametrize(
    ("x", "said"),
    [
        ([0, 0, 0, 0, 0, 0, 1, 2], "No row with “x” above 0 is of class “a”."),
        ([1, 2, 0, 0, 0, 0, 0, 0], "Every row with “x” above 0 is of class “a”."),
        ([0, 1, 1, 1, 1, 1, 1, 1], "Every row with “x” below 1 is of class “a”."),
        ([1, 2, 3, 3, 3, 3, 3, 3], "Every row with “x” below 3 is of class “a”."),
    ],
)
def test_classes_that_share_only_an_edge_are_described_by_the_rows_beyond_it(x, said):
    result = fitted({"x": x, "y": list("aaaabbbb")}, numbers=["x"])
    assert result.notices[1] == said


def test_the_notice_counts_the_rows_in_which_each_class_is_ruled_out():
    group, y = list("p" * 30 + "q" * 8 + "r" * 4), list("abc" * 10 + "ab" * 4 + "a" * 4)
    notice = fitted({"group": group, "y": y}).notices[0]
    assert "gives no chance to “c” in 12 rows and “b” in 4 rows." in notice


@pytest.mark.parametrize("cause", ["one column", "one class", "every class"])
def test_a_large_model_is_refused_before_any_hessian_once_separation_is_proven(monkeypatch, cause):
    monkeypatch.setattr(mle, "MOST_SIDE", 12)
    monkeypatch.setattr(mle, "maximise", None)
    monkeypatch.setattr(mle, "examine", None)
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 6)), rng.integers(0, 3, 200)
    if cause == "one column":
        X[:, 0] = np.maximum(X[:, 0], 0) * (y > 0)
    else:
        y = X[:, :3].argmax(1) if cause == "every class" else np.where(X.sum(1) > 1, 2, y % 2)
    with pytest.raises(mle.TooLargeToCheck, match="--max-columns"):
        fitted(table_of(X, y))
