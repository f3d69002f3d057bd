"""Clusters, strata and weights: their coverage, the rows that count, and what is refused."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import softmax
from scipy.stats import norm

from softmax_lab.errors import InputError
from softmax_lab.inference import InferenceSpec, analyse, basis
from softmax_lab.inference.design import build_design
from softmax_lab.inference.models import MleModel
from tests.inference.fitting import dataset_of, draw_classes, figures, fitted

TRUTH = np.array([[0, 0, 0], [0.3, 0.5, -0.4], [-0.2, -0.3, 0.6]])  # classes × (intercept, shared, own)


def clustered(rng, clusters=60, size=12):
    """Rows that follow TRUTH exactly, and whose draws are correlated within a cluster by a Gaussian copula."""
    school = np.repeat(np.arange(clusters), size)
    shared, own = rng.normal(size=clusters)[school], rng.normal(size=len(school))
    P = softmax(np.c_[np.ones(len(school)), shared, own] @ TRUTH.T, axis=1)
    draws = norm.cdf(0.7 * rng.normal(size=clusters)[school] + np.sqrt(0.51) * rng.normal(size=len(school)))
    return {"shared": shared, "own": own, "school": school, "y": (draws[:, None] > P.cumsum(1)).sum(1)}


def test_clustered_intervals_cover_the_truth_95_times_in_100_and_plain_ones_do_not():
    rng, covered = np.random.default_rng(0), {"school": [], "": []}
    for _ in range(400):
        dataset = dataset_of(clustered(rng), group="school", frequency="")
        for cluster, hits in covered.items():
            coefficients = MleModel.fit(build_design(dataset, InferenceSpec(cluster=cluster))).coefficients(0)
            hits += [c.low < true < c.high for c, true in zip(coefficients, TRUTH[1:].ravel(), strict=True)]
    assert 0.93 <= np.mean(covered["school"]) <= 0.97
    assert np.mean(covered[""]) < 0.88


def test_a_training_group_clusters_the_errors_as_statsmodels_does():
    cells = clustered(np.random.default_rng(1))
    result = analyse(dataset_of(cells, group="school"), InferenceSpec(reference="0"))
    model = sm.MNLogit(cells["y"], sm.add_constant(np.c_[cells["shared"], cells["own"]]))
    peer = model.fit(disp=0, cov_type="cluster", cov_kwds={"groups": cells["school"], "use_correction": False})
    assert figures(result.coefficients, "std_error") == pytest.approx(peer.bse.T.ravel() * np.sqrt(60 / 59))
    assert result.columns == ("shared", "own") and "60 clusters of “school”" in basis(result)


def survey():
    rng = np.random.default_rng(0)
    x = rng.normal(size=240)
    design = {"w": rng.uniform(1, 9, 240), "unit": np.arange(240) % 3, "area": np.arange(240) // 24}
    return pd.DataFrame({"x": x, **design, "y": draw_classes(np.c_[0 * x, x, -x], rng)})


@pytest.mark.parametrize("lost", ["x", "y", "w"])
def test_a_unit_whose_rows_are_all_left_out_still_counts_in_the_design(lost):
    frame, design = survey(), {"weights": "w", "cluster": "unit", "strata": "area"}
    gone = (frame.area == 0) & (frame.unit > 0)
    result = fitted(frame.assign(**{lost: frame[lost].mask(gone, 0 if lost == "w" else None)}), **design)
    all_but_weightless = fitted(frame.assign(w=frame.w.mask(gone, 1e-9)), **design, reference=result.reference)
    assert (result.rows, result.left_out, result.design.study.df) == (224, 16, 20)
    assert figures(result.coefficients, "std_error") == pytest.approx(
        figures(all_but_weightless.coefficients, "std_error")
    )


@pytest.mark.parametrize("design", [{"weights": "w"}, {"strata": "area"}, {"weights": "w", "cluster": "area"}])
def test_counted_rows_have_the_errors_of_the_rows_spelled_out(design):
    frame = survey().assign(n=np.arange(240) % 4 + 1)
    counted = fitted(frame, columns=("x",), frequency="n", **design)
    spelled_out = fitted(frame.loc[frame.index.repeat(frame.n)], columns=("x",), **design)
    for name in ("estimate", "std_error", "p"):
        assert figures(counted.coefficients, name) == pytest.approx(figures(spelled_out.coefficients, name))
        assert figures(counted.effects, name) == pytest.approx(figures(spelled_out.effects, name))


def test_dropped_duplicates_are_not_in_the_fit():
    frame = survey()[["x", "y"]]
    doubled = analyse(dataset_of(pd.concat([frame, frame]), drop_duplicates=True))
    assert (doubled.rows, doubled.left_out) == (240, 0)
    assert figures(doubled.coefficients, "std_error") == pytest.approx(figures(fitted(frame).coefficients, "std_error"))


@pytest.mark.parametrize(
    ("column", "cell", "design", "message"),
    [
        ("w", -2, {"weights": "w"}, "“w” .* is negative on line 7"),
        ("w", None, {"weights": "w"}, "“w” .* is missing .* on line 7"),
        ("area", 77, {"cluster": "unit", "strata": "area"}, "a stratum has only one sampling unit.*“77”"),
        ("area", 77, {"strata": "area"}, "a stratum has only one sampling unit.*“77”"),
        ("w", 1, {"cluster": "half"}, "“half” makes only 2 clusters"),
    ],
)
def test_a_design_that_gives_no_variance_is_refused_with_the_cause(column, cell, design, message):
    frame = survey().assign(half=np.arange(240) % 2)
    frame.loc[5, column] = cell
    with pytest.raises(InputError, match=message):
        fitted(frame, columns=("x",), **design)


def test_very_few_clusters_are_named_and_tests_beyond_their_degrees_of_freedom_are_left_out():
    result = fitted(survey(), columns=("x", "w"), cluster="unit")
    assert any(notice.startswith("Very few clusters: “unit” makes only 3") for notice in result.notices)
    assert result.model_test.p is None and "too few clusters" in result.model_test.note
    assert [test.df_denominator for test in result.tests] == [1, 1]
