import datetime
import re

import numpy as np
import pandas as pd
import pytest

from softmax_core.synthetic import generate
from softmax_lab import examples
from softmax_lab.models import model as model_module
from softmax_lab.prediction import effects, what_if
from softmax_lab.prediction.reasons import explain
from softmax_lab.prediction.scored import score
from softmax_lab.reporting.effects import effect_chart
from softmax_lab.reporting.reasons import waterfall
from softmax_lab.schema import TypedRows
from softmax_lab.tables import Table


def points(classes):
    X, y = generate("blobs", rows=1040, classes=classes, noise=2.0, seed=1)
    return Table.of("points", {"x1": X[:, 0], "x2": X[:, 1], "class": y})


def one_row(model, table, row, **edits):
    return what_if.predict_row(model, model.parse(table).take(np.array([row])).excerpt(), edits, {})


@pytest.fixture(scope="module", params=["mixed", "two classes", "26 classes", "powers", "pixels", "strokes"])
def trained(request, model, fit, customers, as_table):
    if request.param == "mixed":
        return model, as_table(customers(200, 2))
    if request.param in ("pixels", "strokes"):
        table = examples.load("digits").take(np.arange(0, 5000, 20))
        shape = "strokes" if request.param == "strokes" else "plain"
        return fit(table, "label", shape=shape, optimiser="lbfgs", steps=15), table
    table = points(26 if request.param == "26 classes" else 2)
    settings = {"optimiser": "batch", "degree": 3} if request.param == "powers" else {"shape": "pairs"}
    return fit(table, "class", **settings), table


def test_contributions_sum_to_the_log_odds_of_winner_against_runner_up(trained, monkeypatch):
    model, table = trained
    second, first = np.sort(model.probabilities(TypedRows.of(table)), axis=1)[:, -2:].T
    monkeypatch.setattr(model_module, "BLOCK_CELLS", 70 * model.encoder.width)
    sums = [block.base + block.contributions.sum(axis=1) for block in explain(model, TypedRows.of(table))]
    assert len(sums) > 1
    np.testing.assert_allclose(np.concatenate(sums), np.log(first / second), rtol=0, atol=1e-10)


def test_one_row_agrees_with_its_file_and_its_waterfall_is_unbroken(trained):
    model, table = trained
    case, expected = one_row(model, table, 7), score(model, table).probabilities[7]
    np.testing.assert_allclose(case.probabilities, expected, rtol=1e-4)
    *steps, total = [(bar["base"][0], bar["x"][0]) for bar in waterfall(case)["data"] if bar["type"] == "bar"]
    ends = [start + size for start, size in steps]
    assert [start for start, _ in steps] == pytest.approx([0, *ends[:-1]])
    log_odds = np.log(case.probabilities[case.winner] / case.probabilities[case.runner_up])
    assert (ends[-1], total[1]) == pytest.approx((log_odds, log_odds), abs=1e-10)


def test_a_typical_row_needs_no_table(trained):
    model, _ = trained
    assert what_if.predict_row(model, what_if.typical_row(model), {}, {}).probabilities.sum() == pytest.approx(1)


def test_a_plain_column_contributes_its_slope_times_its_distance_from_the_mean(fit):
    table = points(2)
    model, frame = fit(table, "class"), table.to_frame()[["x1", "x2"]].astype(float)

    def log_odds(rows):
        return np.diff(np.log(model.probabilities(TypedRows.of(Table.from_frame(rows)))))[:, 0]

    average = frame.mean().to_frame().T
    slopes = [(log_odds(average.assign(**{name: average[name] + 1})) - log_odds(average))[0] for name in frame]
    expected = (frame - frame.mean()).to_numpy() * slopes * np.sign(log_odds(frame))[:, None]
    np.testing.assert_allclose(next(explain(model, TypedRows.of(table))).contributions, expected, atol=1e-4)
    found = effects.importance(model, TypedRows.of(table))
    assert dict(zip(found.names, found.sizes, strict=True)) == pytest.approx(
        dict(zip(frame, np.abs(expected).mean(axis=0), strict=True)), abs=1e-4
    )


def test_the_words_give_the_largest_contributions_with_the_cells_as_typed(model, new, as_table):
    table = as_table(new)
    reasons, typed = next(explain(model, TypedRows.of(table))), table.to_frame()
    for row, words in enumerate(score(model, table).reasons.cells()):
        rival, said = words.split(": ")
        assert rival == f"rather than {model.classes[reasons.runner_up[row]]}"
        sizes = reasons.contributions[row]
        expected = [size for size in sorted(sizes, reverse=True)[:3] if size >= 0.005]
        expected += [sizes.min()] * bool(sizes.min() <= -0.25)
        assert [float(size) for size in re.findall(r"\(([-+][\d.]+)\)", said)] == pytest.approx(expected, abs=0.0051)
        name = reasons.contributors[sizes.argmax()].name
        assert said.startswith("comment has" if name == "comment" else f"{name} is {typed[name][row] or 'missing'} (")


def test_text_is_explained_by_its_telling_word(model, new, as_table):
    rows = as_table(new.assign(comment="the order was really awful"))
    steps = [phrase for phrase, _ in one_row(model, rows, 0, joined=datetime.date(2024, 6, 1), visits=0.0).steps]
    assert any(phrase.startswith("comment has “awful”") for phrase in steps)


def test_edits_score_as_if_they_were_typed_in_the_file(model, new, as_table):
    edits = {"joined": datetime.date(2023, 2, 1), "plan": "Gold", "spend": 1.234, "visits": None, "comment": "great"}
    german = as_table(new.assign(joined=[f"{day:%d.%m.%Y}" for day in new.joined]), sep=";", decimal=",")
    case = one_row(model, german, 3, **edits)
    np.testing.assert_allclose(
        case.probabilities, model.probabilities(TypedRows.of(Table.from_frame(new.assign(**edits))))[3], rtol=1e-6
    )
    assert case.notes == "visits is missing, which it never was in training."


def test_per_cent_columns_keep_their_unit_in_one_row(fit, as_table):
    rng = np.random.default_rng(0)
    rates = rng.integers(1, 1000, 300) / 10
    frame = pd.DataFrame({"rate": [f"{rate}%" for rate in rates], "y": rates + rng.normal(0, 20, 300) > 50})
    model = fit(as_table(frame), "y")
    shares = as_table(pd.DataFrame({"rate": [0.45, 0.5, 0.6, 0.7, 0.005, 12]}))
    half, huge = model.probabilities(TypedRows.of(Table.from_frame(pd.DataFrame({"rate": ["0.5%", "1200%"]}))))
    np.testing.assert_allclose(one_row(model, shares, 0, rate=0.5).probabilities, half)
    np.testing.assert_allclose(one_row(model, shares, 5).probabilities, huge)


@pytest.mark.parametrize("column", ["joined", "plan", "spend", "comment"])
def test_an_effect_is_the_mean_probability_with_the_column_set(model, new, as_table, column):
    effect = effects.partial_dependence(model, TypedRows.of(as_table(new)), column)
    values = effect.points or [re.sub("only “|”|no text", "", label) for label in effect.labels]
    for place in (0, len(values) // 2, -1):
        expected = model.probabilities(TypedRows.of(Table.from_frame(new.assign(**{column: values[place]})))).mean(
            axis=0
        )
        np.testing.assert_allclose(effect.probabilities[place], expected, rtol=1e-6)


def test_an_effect_is_told_in_the_users_units(model, new, as_table):
    finding = effects.partial_dependence(model, TypedRows.of(as_table(new)), "joined").finding
    assert re.fullmatch(r"moves .* of “leave” from \d% \(at 2022-.*\) to [4-9]\d% \(at 2024-.*\)", finding)


def test_every_class_has_its_effect_though_few_start_on_show(fit):
    table = points(26)
    traces = effect_chart(effects.partial_dependence(fit(table, "class"), TypedRows.of(table), "x1"))["data"]
    assert (len(traces), sum(trace["visible"] is True for trace in traces)) == (26, 8)


def test_a_typical_row_leaves_blank_what_is_mostly_blank(fit):
    cabins = ["B9", "B9", "C2", "C2", *[""] * 26] * 2
    table = Table.of("", {"cabin": cabins, "deck": ["top", "top", ""] * 20, "y": ["a", "b"] * 30})
    model = fit(table, "y")
    row = what_if.typical_row(model)
    assert [model.encoder[name].values(row) for name in ("cabin", "deck")] == [[None], ["top"]]
