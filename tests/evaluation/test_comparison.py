import numpy as np
import pytest
from sklearn.metrics import log_loss
from statsmodels.stats.contingency_tables import mcnemar

from softmax_lab.evaluation.comparison import RowScores, compare, paired_interval
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

U, V, NOISE = np.random.default_rng(0).normal(size=(3, 2000))
TABLE = Table.of("", {"u": U, "v": V, "y": U + V + NOISE > 0})
SPEC = TrainingSpec.of("y", optimiser="lbfgs")


def test_a_run_without_a_useful_column_is_clearly_worse_on_the_same_rows():
    both, one = train(TABLE, SPEC), train(TABLE, SPEC.updated(ignore=("v",)))
    found = compare(one, RowScores.of(both))
    assert found.accuracy.mean == pytest.approx(one.estimate.accuracy - both.estimate.accuracy)
    losses = [log_loss(run.tested.y, run.probabilities) for run in (one, both)]
    assert found.log_loss.mean == pytest.approx(losses[0] - losses[1], rel=1e-5)
    assert found.sentence().startswith("This run is clearly worse")
    assert compare(both, RowScores.of(both)).sentence().startswith("The difference may be chance")


def test_runs_are_compared_on_the_test_rows_that_they_share():
    one, other = train(TABLE, SPEC), train(TABLE, SPEC.updated(seed=1))
    shared = set(one.tested.rows.index) & set(other.tested.rows.index)
    assert compare(one, RowScores.of(other)).rows == len(shared) < 200
    assert compare(one, RowScores.of(train(TABLE.take(slice(1, None)), SPEC))) is None


@pytest.mark.parametrize(("wins", "losses"), [(3, 0), (4, 0), (20, 10), (21, 10), (10, 30)])
def test_the_interval_excludes_zero_when_mcnemars_test_rejects(wins, losses):
    differences = np.repeat([1.0, -1.0, 0.0], [wins, losses, 100])
    low, high = paired_interval(differences, np.arange(len(differences)), np.ones(len(differences)))
    test = mcnemar([[100, wins], [losses, 0]], exact=False, correction=False)
    assert (low > 0 or high < 0) == (test.pvalue < 0.05)
