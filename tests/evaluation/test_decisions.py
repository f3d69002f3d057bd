"""Costs, the promised accuracy, and the headline for a rare class."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as peer

from softmax_lab.errors import InputError
from softmax_lab.evaluation import SET_COSTS, DecisionSpec, check, decide, decision_text, evaluate, sentences
from softmax_lab.evaluation.costs import miss_costs
from softmax_lab.evaluation.decisions import OutOfFold
from softmax_lab.evaluation.review import choose_threshold
from softmax_lab.models.decision import REVIEW_ALL
from softmax_lab.models.storage import from_json, to_json
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

QUICK = TrainingSpec.of("y", shape="plain", choose_l2=False, l2=1e-4)
MISS = DecisionSpec(miss_costs(1, 5))


def loans(rows, seed=0):
    rng = np.random.default_rng(seed)
    debt, age = rng.normal(size=(2, rows)).round(3)
    return Table.of(
        "", {"debt": debt, "age": age, "y": np.where(2 * debt + rng.logistic(size=rows) > 4.5, "yes", "no")}
    )


@pytest.fixture(scope="module")
def rare():
    return evaluate(train(loans(8000), QUICK))


def test_a_rare_class_leads_the_headline_and_is_judged_by_log_loss(rare):
    y, predicted = rare.y, rare.probabilities.argmax(axis=1)
    first, rest = sentences.headline(rare)
    assert first == f"The model finds {np.sum(y & predicted)} of the {y.sum()} new rows where “y” is “yes”"
    assert f"precision of {peer.precision_score(y, predicted):.1%}" in rest
    assert "It is clearly better than guessing" in rest


def test_a_rare_class_that_the_columns_say_nothing_of_is_not_better_than_guessing():
    table = loans(4000)
    shuffled = replace(table, columns=(*table.columns[:2], loans(4000, seed=1)["y"]))
    assert "not clearly better than guessing" in sentences.headline(evaluate(train(shuffled, QUICK)))[1]


def test_costs_are_the_remedy_for_a_rare_class(rare):
    [found] = check(rare)
    assert found.remedy is SET_COSTS
    assert check(decide(rare, MISS)) == []


def test_the_cost_of_1000_rows_is_counted_for_the_rule_the_argmax_and_the_best_constant(rare):
    result, ill, chance = decide(rare, MISS), rare.y == 1, rare.probabilities[:, 1]

    def cost(flagged):
        return 1000 * (5 * np.mean(ill & ~flagged) + np.mean(~ill & flagged))

    assert result.record()["cost_per_1000_rows"] == {
        "model": pytest.approx(cost(chance > 1 / 6)),
        "argmax": pytest.approx(cost(chance > 1 / 2)),
        "constant": pytest.approx(cost(chance > 1)),
        "constant_class": "no",
    }
    assert result.costs.model < 0.9 * result.costs.argmax
    assert result.probabilities is rare.probabilities
    assert result.counts.tolist() == peer.confusion_matrix(ill, chance > 1 / 6).tolist()


def test_the_rule_is_saved_with_the_model_and_the_weights_are_untouched(rare):
    result = decide(rare, replace(MISS, target_accuracy=0.97))
    saved = from_json(to_json(result.model))
    assert saved.decision == result.rule
    assert (saved.decision.costs, saved.decision.target_accuracy) == (((0, 1), (5, 0)), 0.97)
    np.testing.assert_allclose(saved.theta, rare.run.model.theta, rtol=1e-6)
    assert saved.estimate.accuracy == result.accuracy < rare.accuracy
    json.dumps(result.record(), allow_nan=False)


def test_costs_are_refused_on_probabilities_that_class_weights_have_distorted():
    with pytest.raises(InputError, match="Costs need the true probabilities"):
        decide(evaluate(train(loans(1000), QUICK.updated(balanced=True))), MISS)


def test_the_promise_holds_on_fresh_rows_in_nine_tables_of_ten():
    rng, held = np.random.default_rng(0), []
    for _ in range(200):
        P = softmax(rng.normal(size=(21_000, 3)) * rng.uniform(2, 5), axis=1)
        confidence, right = P.max(axis=1)[:1000], rng.random(1000) < P.max(axis=1)[:1000]
        threshold, _ = choose_threshold(confidence, right, np.arange(1000), np.ones(1000), 0.9)
        fresh = P.max(axis=1)[1000:]
        held.append(fresh[fresh >= threshold].mean())
    assert np.mean(np.array(held) >= 0.9) >= 0.9
    assert np.mean(held) < 0.93  # the margin is no wider than it need be


def test_the_test_rows_measure_the_threshold_and_have_no_part_in_choosing_it(rare):
    spec, out_of_fold = DecisionSpec(target_accuracy=0.99), OutOfFold.of(rare.run)
    assert not set(out_of_fold.dataset.rows.index) & set(rare.run.tested.rows.index)
    result = decide(rare, spec, out_of_fold=out_of_fold)
    automated = rare.probabilities.max(axis=1) >= result.rule.review_below
    assert result.review.coverage == pytest.approx(automated.mean())
    assert result.review.accuracy == pytest.approx(np.mean(rare.right[automated]))
    assert result.review.accuracy > 0.985 > rare.accuracy
    assert "does not hold for “yes”" in decision_text.classes_below_target(result)


def test_in_a_small_table_each_fold_is_measured_at_the_threshold_of_the_others():
    result = decide(evaluate(train(loans(900), QUICK)), DecisionSpec(target_accuracy=0.975))
    assert 0.5 < result.review.coverage < 1
    assert (result.promise.automated != (result.confidence >= result.rule.review_below)).any()


def test_a_promise_that_cannot_be_met_is_said_so_and_sends_every_row_to_review():
    result = decide(evaluate(train(loans(200), QUICK)), DecisionSpec(target_accuracy=0.999))
    assert (result.rule.review_below, result.review.automated) == (REVIEW_ALL, 0)
    assert result.record()["review"]["attainable"] is False
    assert decision_text.summary(result)[0].startswith("An accuracy of 99.9% can't be promised")


def test_a_promise_that_all_rows_keep_reviews_none(rare):
    result = decide(rare, DecisionSpec(target_accuracy=0.8))
    assert (result.rule.review_below, result.review.coverage) == (0, 1)
