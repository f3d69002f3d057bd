import msgspec
import numpy as np
import pytest

from softmax_lab.models.decision import REVIEW_ALL, DecisionRule

P = np.random.default_rng(0).dirichlet(np.ones(4), 200)


def test_the_default_rule_is_the_argmax_and_reviews_nothing():
    decisions = DecisionRule().decide(P)
    assert np.array_equal(np.column_stack([decisions.predicted, decisions.runner_up]), np.argsort(-P)[:, :2])
    assert np.array_equal(decisions.confidence, P.max(axis=1))
    assert not decisions.needs_review.any()


def test_the_prediction_has_the_least_expected_cost_and_probabilities_are_untouched():
    costs, before = np.random.default_rng(1).integers(0, 20, (4, 4)).tolist(), P.copy()
    decisions = DecisionRule(tuple(map(tuple, costs))).decide(P)
    for row, predicted, runner_up in zip(P, decisions.predicted, decisions.runner_up, strict=True):
        ranked = sorted(range(4), key=lambda guess: sum(row[actual] * costs[actual][guess] for actual in range(4)))
        assert [predicted, runner_up] == ranked[:2]
    assert np.array_equal(P, before)


def test_a_miss_that_costs_five_false_alarms_moves_the_cut_off_to_a_sixth():
    chance = np.array([0.16, 0.17])
    assert DecisionRule(((0, 1), (5, 0))).predict(np.column_stack([1 - chance, chance])).tolist() == [0, 1]


def test_rows_below_the_threshold_need_review():
    rows = np.array([[0.8, 0.2], [0.21, 0.79], [1.0, 0.0]])
    assert DecisionRule(review_below=0.8).decide(rows).needs_review.tolist() == [False, True, False]
    assert DecisionRule(review_below=REVIEW_ALL).decide(rows).needs_review.all()


@pytest.mark.parametrize("text", ['{"costs": [[0, 1], [1]]}', '{"costs": [[0, -1], [1, 0]]}', '{"review_below": -1}'])
def test_a_damaged_rule_is_refused(text):
    with pytest.raises(msgspec.ValidationError):
        msgspec.json.decode(text, type=DecisionRule)
