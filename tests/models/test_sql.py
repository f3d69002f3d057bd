"""The exported query gives what `predict` gives, on real databases."""

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from softmax_lab.cli import main
from softmax_lab.errors import InputError
from softmax_lab.models.decision import DecisionRule
from softmax_lab.models.sql import to_sql
from softmax_lab.models.storage import to_json
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec
from tests.models.databases import postgres_server, run_on_duckdb

TABLE = 'o\'dd "table"; --'
SPEND, PLAN = 'spend "net"; DROP TABLE x', "it's the `plan` :x %s"
PLANS = ["Gold", "O'Brien; --", 'say "hi"', "back\\slash", "Énorme", "${HOME}", "None", "two  spaces"]
CLASSES = np.array(["it's", 'a "b"; c', "plain\\"])


def customers(count, seed):
    random = np.random.default_rng(seed)

    def with_gaps(values):
        return pd.Series(values).mask(random.random(count) < 0.1)

    frame = pd.DataFrame(
        {
            "row": np.arange(count),
            SPEND: with_gaps(random.lognormal(3, 1, count).round(2)),
            "age": np.where(random.random(count) < 0.1, 999, random.integers(18, 80, count)),
            "level": [f"{value:.1f}" if value > 1 else "<1.0" for value in random.uniform(0, 6, count)],
            PLAN: with_gaps(random.choice(PLANS, count)),
            "genotype": random.choice(["AA", "Aa", "aa"], count),
            "store_id": random.choice([101, 205, 317], count),
            "active": random.random(count) < 0.5,
            "joined": with_gaps(pd.Timestamp("1965-01-01") + pd.to_timedelta(random.integers(0, 10**9, count), "s")),
            "contact": [
                ";".join(np.compress(row, ["Chat", "E'mail", "Post"])) for row in random.random((count, 3)) < 0.5
            ],
            "prediction": random.normal(size=count),
        }
    )
    signal = (frame[SPEND] > 20) * 1 + (frame[PLAN] == "Gold") * (frame["age"] > 50) + (random.random(count) < 0.3)
    return frame.assign(y=CLASSES[signal % 3])


def fitted(frame, **options):
    return train(Table.from_frame(frame), TrainingSpec.of("y", optimiser="lbfgs", **options)).model


@pytest.fixture(scope="module")
def models():
    frame = customers(300, seed=0)
    frame.loc[0, PLAN] = "once"
    shapes = {"plain": {}, "pairs": {"shape": "pairs"}, "powers": {"degree": 3}}
    return {name: fitted(frame, **options) for name, options in shapes.items()}


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def query(request):
    """A function that scores a DataFrame with a model's query, inside the database."""

    def using(run):
        return lambda model, frame: run(TABLE, frame, to_sql(model, request.param, TABLE)).sort_values("row")

    if request.param == "duckdb":
        yield using(run_on_duckdb)
    else:
        with postgres_server() as run:
            yield using(run)


def new_rows():
    frame = customers(120, seed=1).drop(columns="y")
    frame.loc[:5, PLAN] = ["never seen", " gOLD ", "once", "", "N/A", "gold."]
    frame.loc[:2, "genotype"] = ["aA", None, ""]
    frame.loc[:2, "level"] = [" ", "NA", None]
    frame.loc[3, ["store_id", "contact"]] = [9, "post ; Fax"]
    return frame


def assert_scores_alike(result, model, frame):
    expected = model.probabilities(model.parse(Table.from_frame(frame)))
    np.testing.assert_allclose(result[[f"p({name})" for name in model.classes]], expected, atol=1e-5)
    return model.decision.decide(expected)


@pytest.mark.parametrize("name", ["plain", "pairs", "powers"])
def test_the_query_adds_the_prediction_and_the_probabilities(query, models, name):
    model, frame = models[name], new_rows()
    assert model.encoder.columns == list(frame)[1:]
    result = query(model, frame)
    assert list(result) == [*frame, "prediction_2", *(f"p({name})" for name in model.classes)]
    decisions = assert_scores_alike(result, model, frame)
    assert result["prediction_2"].tolist() == [model.classes[number] for number in decisions.predicted]
    assert result[PLAN].fillna("null").tolist() == frame[PLAN].fillna("null").tolist()


def test_columns_may_have_other_types_than_in_training(query, models):
    frame = new_rows().astype({"store_id": float, "active": int, "age": str, "joined": str})
    assert_scores_alike(query(models["plain"], frame), models["plain"], frame)


def test_huge_logits_neither_overflow_nor_underflow(query, models):
    model, frame = structs.replace(models["plain"], theta=models["plain"].theta * 1e6), new_rows()
    frame.loc[:2, SPEND] = [1e300, -1e300, np.inf]
    assert_scores_alike(query(model, frame), model, frame)


def test_the_decision_follows_the_costs_and_the_review_threshold(query, models):
    rule = DecisionRule(costs=((0, 9, 9), (1, 0, 1), (1, 3, 0)), review_below=0.5)
    model, frame = structs.replace(models["plain"], decision=rule), new_rows()
    result = query(model, frame)
    decisions = assert_scores_alike(result, model, frame)
    assert result["prediction_2"].tolist() == [model.classes[number] for number in decisions.predicted]
    assert result["prediction_2"].tolist() != query(models["plain"], frame)["prediction_2"].tolist()
    assert result["needs_review"].tolist() == decisions.needs_review.tolist()
    np.testing.assert_allclose(result["confidence"], decisions.confidence, atol=1e-5)


@pytest.mark.parametrize("query", ["postgres"], indirect=True)
def test_more_features_than_a_query_may_have_columns(query):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(60, 250)).round(2)).add_prefix("x").assign(row=range(60))
    model = fitted(frame.assign(y=["a", "b"] * 30), shape="curves", ignore=("row",), degree=1)
    assert model.encoder.width > 1400
    assert_scores_alike(query(model, frame), model, frame)


def test_text_is_refused_by_name():
    notes = [f"the parcel number {n} came {['late', 'early'][n % 2]} again" for n in range(40)]
    with pytest.raises(InputError, match="“note” is text"):
        to_sql(fitted(pd.DataFrame({"note": notes, "y": ["a", "b"] * 20})), "duckdb", "t")


def test_spark_is_given_no_variable_to_substitute(models):
    assert "${" not in to_sql(models["plain"], "spark", "t")
    with pytest.raises(InputError, match="variable"):
        to_sql(models["plain"], "spark", "${env:HOME}")


def test_the_command_prints_or_saves_the_query(models, tmp_path, capfd):
    (model := tmp_path / "model.json").write_bytes(to_json(models["plain"]))
    words = ["export", str(model), "--sql", "postgres", "--table", 'sales."q1.orders"']
    assert main(words) == main([*words, "-o", str(tmp_path / "query.sql")]) == 0
    printed = capfd.readouterr().out
    assert printed == (tmp_path / "query.sql").read_text("utf-8")
    assert 'FROM "sales"."q1.orders"' in printed
    assert main([*words[:-1], "sales..orders"]) == 2
