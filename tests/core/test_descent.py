import itertools

import numpy as np
import pytest

from softmax_core import Objective, Stop, descent, fit, minimise
from softmax_core.synthetic import generate

X, y = generate("overlapping", rows=200, classes=3, noise=1.0, seed=0)
GOAL, ZERO = Objective(X, y, 0.05), np.zeros((3, 3))


def run(steps, goal=GOAL, start=ZERO, snapshots=0, **options):
    return minimise(goal, descent(goal, start, **options), steps=steps, snapshots=snapshots)


@pytest.mark.parametrize("momentum", [0.0, 0.9])
@pytest.mark.parametrize("size", [None, 1, 4])
def test_each_step_follows_the_equations(size, momentum):
    """Rows of unequal weight, drawn with replacement from the seed's stream, and a velocity that carries over."""
    weights, random = 1.0 + np.arange(200) % 3, np.random.default_rng(5)
    Z, Y = np.column_stack([np.ones(200), X]), np.eye(3)[y]
    theta, velocity = np.arange(9.0).reshape(3, 3) / 9, 0
    iterates = descent(Objective(X, y, 0.2, weights), theta, rate=0.1, batch_size=size, momentum=momentum, seed=5)
    for iterate in itertools.islice(iterates, 25):
        assert iterate.theta == pytest.approx(theta, abs=1e-13)
        rows = np.arange(200) if size is None else random.integers(200, size=size)
        powers = np.exp(Z[rows] @ theta.T)
        errors = (powers / powers.sum(1, keepdims=True) - Y[rows]).T * weights[rows] / weights.mean()
        velocity = momentum * velocity - 0.1 * (errors @ Z[rows] / len(rows) + 0.2 * theta * [0, 1, 1])
        theta = theta + velocity


@pytest.mark.parametrize("rows", [200, 70_000])
def test_batch_descent_is_the_textbook_loop_at_any_size(rows):
    X, y = generate("overlapping", rows=rows, classes=3, noise=1.0, seed=1)
    weights, Z, theta = 1 + 3.0 * (y == 1), np.column_stack([np.ones(rows), X]), ZERO
    for _ in range(13):
        powers = np.exp(Z @ theta.T)
        errors = powers / powers.sum(1, keepdims=True) - np.eye(3)[y]
        theta = theta - 0.3 * ((errors.T * weights) @ Z / weights.sum() + 0.05 * theta * [0, 1, 1])
    assert run(13, Objective(X, y, 0.05, weights), rate=0.3).theta == pytest.approx(theta, abs=1e-12)


@pytest.mark.parametrize(("size", "momentum"), list(itertools.product([None, 20, 1], [0.0, 0.9])))
def test_every_descent_nears_the_weighted_optimum(size, momentum):
    weights = 1 + 9.0 * (y == 0)
    goal, rate = Objective(X, y, 0.05, weights), {None: 0.5, 20: 0.05, 1: 0.004}[size] * (1 - momentum)
    found = run(4000, goal, rate=rate, batch_size=size, momentum=momentum)
    assert goal.value(found.theta) == pytest.approx(goal.value(fit(X, y, 0.05, weights=weights).theta), rel=0.02)
    assert found.passes == pytest.approx(found.steps * (size or 200) / 200)


def test_momentum_converges_sooner():
    plain, heavy = run(5000, rate=0.1), run(5000, rate=0.1, momentum=0.8)
    assert plain.stop is heavy.stop is Stop.CONVERGED
    assert heavy.steps < plain.steps / 3
    assert plain.theta == pytest.approx(fit(X, y, 0.05, tolerance=1e-12).theta, abs=1e-3)


def test_a_plateau_is_not_convergence():
    assert run(300, Objective(X + 1e5, y, 0.05), rate=1e-11).stop is Stop.OUT_OF_STEPS


@pytest.mark.parametrize("size", [None, 1])
@pytest.mark.parametrize(("l2", "rate"), [(0.05, 100), (0.0, 1e300)])
def test_a_huge_rate_diverges_and_keeps_finite_weights(size, l2, rate):
    found = run(1000, Objective(X, y, l2), rate=rate, batch_size=size)
    assert found.stop is Stop.DIVERGED and not found.converged
    assert np.isfinite(found.predict_proba(X)).all()


def test_the_seed_decides_the_rows():
    first, again, other = (run(50, rate=0.1, batch_size=5, seed=seed).theta for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_history_runs_from_the_start_to_the_end():
    found = run(500, rate=0.01, batch_size=1, snapshots=30)
    steps = [snapshot.step for snapshot in found.history]
    assert (found.stop, found.steps) == (Stop.OUT_OF_STEPS, 500)
    assert steps == sorted(set(steps)) and (steps[0], steps[-1]) == (0, 500) and 30 <= len(steps) <= 41
    assert (found.history[15].theta == run(steps[15], rate=0.01, batch_size=1).theta).all()
    assert not ZERO.any()


@pytest.mark.parametrize("seed", range(3))
def test_the_classic_batch_recipe_scores_well_from_any_start(seed):
    X, y = generate("blobs", rows=5000, classes=4, noise=1.0, seed=13)
    found = run(1000, Objective(X[1250:], y[1250:], 0.01), np.random.default_rng(seed).random((4, 3)), rate=0.1)
    assert np.mean(found.predict_proba(X[:1250]).argmax(1) == y[:1250]) >= 0.993
