"""Each check fires on a table or a spec with that fault, and its remedy mends it."""

import numpy as np
import pytest

from softmax_lab import examples
from softmax_lab.evaluation import SET_COSTS, check, evaluate, in_force
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.links import OPTION_CHOICES

RNG = np.random.default_rng(0)
U, V, NOISE = RNG.normal(size=(3, 1200)).round(3)
Y = np.where(U + NOISE / 2 > 0, "yes", "no").astype(object)
QUICK = TrainingSpec.of("y", shape="plain")
DESCENT = TrainingSpec.of("y", optimiser="batch")


def table(y=Y, **more):
    return Table.of("", {"u": U, "v": V, **more, "y": y})


def with_classes(**sizes):
    return table(np.append(np.repeat(list(sizes), list(sizes.values())), Y[sum(sizes.values()) :]))


def wide(rows):
    columns = np.random.default_rng(1).normal(size=(80, rows)).round(2)
    return Table.of("", {"u": U[:rows], **{f"w{n}": cells for n, cells in enumerate(columns)}, "y": Y[:rows]})


def checked(table, spec):
    result = evaluate(train(table, spec))
    return result, check(result)


FAULTS = {
    "leak": (table(outcome=Y), QUICK, "leak", {"ignore": ("outcome",)}),
    "leaks": (table(a=Y, b=Y, c=Y, d=Y), QUICK, "leak", {"ignore": ("a", "b", "c", "d")}),
    "copies": (table().take(np.arange(1400) % 1200), QUICK, "duplicates", {"drop_duplicates": True}),
    "typo": (with_classes(yse=1), QUICK, "rare classes", {"drop_below": 2}),
    "tiny classes": (with_classes(a=3, b=9), QUICK, "rare classes", {"pool_below": 10}),
    "straight line": (table(U * V > 0), DESCENT, "no gain", {"optimiser": "automatic"}),
    "no penalty": (wide(200), TrainingSpec.of("y", optimiser="lbfgs", l2=1e-6), "overfitting", {"l2": 0.005}),
    "fixed penalty": (wide(100), QUICK.updated(choose_l2=False, l2=1e-4), "overfitting", {"choose_l2": True}),
    "few steps": (table(), DESCENT.updated(steps=3), "no convergence", {"rate": 1}),
    "diverged": (table(), DESCENT.updated(rate=5, l2=1), "no convergence", {"rate": 1}),
    "bouncing": (table(), DESCENT.updated(rate=50), "no convergence", {"rate": 3}),
    "separable": (table(U + V > 0), TrainingSpec.of("y", optimiser="newton", l2=0), "no convergence", {"l2": 0.001}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_and_its_remedy_mends_it(fault):
    faulty, spec, kind, changes = FAULTS[fault]
    before, [found] = checked(faulty, spec)
    assert found.kind == kind
    assert changes.items() <= found.remedy.changes.items()
    assert all(value in OPTION_CHOICES.get(field, [value]) for field, value in found.remedy.changes.items())
    after, left = checked(faulty, spec.updated(**found.remedy.changes))
    assert found.title not in [one.title for one in left] or kind == "overfitting"
    if kind in ("no gain", "overfitting") or fault in ("few steps", "diverged", "bouncing"):
        assert after.run.estimate.log_loss < 0.9 * before.run.estimate.log_loss


@pytest.mark.parametrize("spec", [QUICK, DESCENT, DESCENT.updated(optimiser="mini-batch")])
def test_a_sound_run_passes(spec):
    assert checked(table(), spec)[1] == []


@pytest.mark.parametrize("name", ["iris", "wine", "penguins"])
def test_the_examples_pass(name):
    assert checked(examples.load(name), TrainingSpec.of(examples.EXAMPLES[name].target, shape="plain"))[1] == []


def test_rows_that_match_by_chance_are_not_called_duplicates():
    result, checks = checked(Table.of("", {"u": U.round(1), "v": V.round(1), "y": Y}), QUICK)
    assert result.run.dataset.duplicates > 100
    assert checks == []


def test_repeated_texts_are_duplicates():
    notes = [f"this is message {n % 150} about {'rain' if n % 2 else 'sun'} {n % 150 % 7}" for n in range(200)]
    checks = checked(Table.of("", {"note": notes, "y": np.arange(200) % 2}), DESCENT)[1]
    assert "duplicates" in [found.kind for found in checks]


def test_a_class_that_is_seldom_found_is_offered_costs():
    [found] = checked(table(np.where(V + 2 * NOISE > 3.5, "odd", Y)), QUICK)[1]
    assert (found.title, found.remedy) == ("The model misses most rows of “odd”", SET_COSTS)


def test_shuffled_labels_show_no_gain_and_no_setting_is_offered():
    result, [found] = checked(table(np.random.default_rng(1).permutation(Y)), TrainingSpec.of("y"))
    assert not result.beats_baseline
    assert (found.kind, found.remedy) == ("no gain", None)


def test_what_is_in_force_can_be_undone():
    spec = QUICK.updated(ignore=("u", "v"), drop_duplicates=True, drop_below=2, pool_below=9, balanced=True)
    for _ in range(6):
        spec = spec.updated(**in_force(spec)[0].changes)
    assert (spec, in_force(spec)) == (QUICK, [])


def notes(labels, phrases):
    """Each class has several phrases, so that no one word follows it."""
    rng = np.random.default_rng(0)
    filler = ["please", "help", "again", "today", "still", "about", "thanks", "with"]
    return [f"{rng.choice(phrases[label])} {' '.join(rng.choice(filler, 5))}" for label in labels]


PHRASES = {"yes": ["signed the form", "paid a deposit", "took delivery"], "no": ["hung up", "sent it back", "left"]}


def test_a_note_that_tells_the_class_in_many_wordings_is_flagged():
    [found] = [one for one in checked(table(note=notes(Y, PHRASES)), QUICK)[1] if one.kind != "duplicates"]
    assert (found.kind, found.remedy.changes) == ("leak", {"ignore": ("note",)})


def test_two_columns_that_give_the_answer_away_together_are_flagged():
    billed = RNG.normal(500, 100, 1200).round()
    [found] = checked(table(billed=billed, paid=billed - np.where(NOISE > 0, 20, 0), y=NOISE > 0), QUICK)[1]
    assert (found.kind, set(found.remedy.changes["ignore"])) == ("leak", {"billed", "paid"})


def test_repeated_messages_are_named_and_scored_apart():
    labels = np.where(NOISE[:200] > 0, "yes", "no")
    texts = np.array(notes(Y[:200], PHRASES))
    which = np.append(np.arange(200), np.arange(600) % 3)
    result, checks = checked(Table.of("", {"note": texts[which], "y": labels[which]}), QUICK)
    [found] = [one for one in checks if one.kind == "duplicates"]
    assert result.run.estimate.rows == 200
    assert found.title == "600 rows (75%) repeat an earlier message in “note”"
    assert "100% of the repeats" in found.detail


def test_balancing_that_costs_more_accuracy_than_guessing_gets_no_green_light():
    result, [found] = checked(table(V + 2 * NOISE > 2), QUICK.updated(balanced=True))
    assert result.balanced_accuracy > 0.6
    assert result.run.estimate.accuracy < result.run.estimate.baseline
    assert (found.kind, found.remedy.changes) == ("no gain", {"balanced": False})
