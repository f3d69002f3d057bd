import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from softmax_core.selection import best_penalty, clearly_better, folds, hold_out, is_past_best

labelled_groups = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 30)), min_size=2, max_size=80).map(np.array)


@settings(derandomize=True, deadline=None)
@given(labelled_groups, st.floats(0.1, 0.5), st.integers(0, 9))
def test_a_held_out_split_keeps_groups_whole_and_every_class_in_training(pairs, share, seed):
    y, groups = pairs.T
    train, test = hold_out(y, groups, share, seed)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert not set(groups[train]) & set(groups[test])
    assert set(y[train]) == set(y)


@settings(derandomize=True, deadline=None)
@given(labelled_groups, st.integers(0, 9))
def test_folds_test_each_row_once_and_keep_groups_whole(pairs, seed):
    y, groups = pairs.T
    splits = folds(y, groups, 5, seed)
    assert sorted(row for _, test in splits for row in test) == list(range(len(y)))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)


def test_splits_are_stratified():
    y = np.repeat([0, 1, 2], [400, 80, 20])
    assert np.bincount(y[hold_out(y, np.arange(500), 0.25)[1]]).tolist() == [100, 20, 5]
    assert [np.bincount(y[test]).tolist() for _, test in folds(y, np.arange(500), 5)] == [[80, 16, 4]] * 5


def test_a_path_is_followed_just_past_its_best():
    def followed(losses):
        return next(losses[:count] for count in range(1, len(losses) + 1) if is_past_best(losses[:count]))

    assert followed([3, 2, 1, 1.5, 0.1]) == [3, 2, 1, 1.5]
    assert followed([2, 1, 1, 1, 1]) == [2, 1, 1]
    assert followed([2, 1, 0.99, 0.9899, 0.9898]) == [2, 1, 0.99]
    assert followed([1, 1, 1, 1]) == [1, 1, 1]
    assert followed([1, 0.9999, 0.9996, 0.9987, 0.99, 0.9, 1]) == [1, 0.9999, 0.9996, 0.9987, 0.99, 0.9, 1]


def test_a_richer_candidate_must_win_clearly():
    random = np.random.default_rng(0)
    plain, noise = random.exponential(size=400), random.normal(size=400)
    noise -= noise.mean()
    assert not clearly_better(plain - 0.02 + noise, plain)
    assert clearly_better(plain - 0.2 + noise, plain)
    assert not clearly_better(0.999 * plain, plain)


def test_a_near_tie_goes_to_the_weaker_penalty():
    random = np.random.default_rng(0)
    best, noise = random.exponential(size=400), random.normal(size=400)
    noise -= noise.mean()  # its standard error is 0.05
    assert best_penalty([best + 0.01 - noise, best, best + 0.01 + noise]) == 2
    assert best_penalty([best + 0.01 - noise, best, best + 0.1 + noise]) == 1
