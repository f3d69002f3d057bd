import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder
from softmax_lab.io import read
from softmax_lab.models import storage
from softmax_lab.models.model import Model
from softmax_lab.models.storage import VERSION, from_json, load_model, to_json
from softmax_lab.prediction.scored import score
from softmax_lab.schema import Kind, TypedRows
from softmax_lab.tables import Table

SAVED = Path(__file__).parent / "saved"
OLDER = (SAVED / "format_2" / "mixed.json").read_bytes()
NEWEST = (SAVED / f"format_{VERSION}" / "mixed.json").read_bytes()
TABLE = read((SAVED / f"format_{VERSION}" / "mixed.csv").read_bytes(), "mixed.csv")


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*.csv")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_model_of_every_format_predicts_as_it_did_when_saved(path):
    """Never make these files again: they stand for the models that people have saved."""
    model, rows = load_model(path.with_suffix(".json")), list(csv.DictReader(path.read_text("utf-8").splitlines()))
    expected = [[float(row[f"p({label})"]) for label in model.classes] for row in rows]
    np.testing.assert_allclose(
        model.probabilities(model.parse(read(path.read_bytes(), path.name))), expected, atol=1e-5
    )


def leaves(value):
    """Every number and string in decoded JSON."""
    if isinstance(value, dict | list):
        return [leaf for child in (value.values() if isinstance(value, dict) else value) for leaf in leaves(child)]
    return [value]


@pytest.mark.parametrize(
    "path", sorted(SAVED.glob("format_[12]/*.json")), ids=lambda path: path.parent.name + path.stem
)
def test_an_older_format_opens_whole(path):
    old, new = json.loads(path.read_bytes())["model"], json.loads(to_json(load_model(path)))["model"]
    assert set(leaves(old)) - set(leaves(new)) <= {".", "", None}  # defaults are not written
    assert (new["theta"], new["means"], new["estimate"]) == (old["theta"], old["means"], old["estimate"])


def test_saving_loses_nothing():
    assert json.loads(to_json(from_json(NEWEST))) == json.loads(NEWEST)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a Softmax Lab model"),
        (b"a,b\n1,2\n", "not a Softmax Lab model"),
        (b"\x80\x04\x95 a pickle", "not a Softmax Lab model"),
        (b'{"format": "other", "version": 1}', "not a Softmax Lab model"),
        (b"[" * 100_000, "not a Softmax Lab model"),
        (NEWEST[: len(NEWEST) // 2], "damaged"),
        (b'{"format": "softmax-lab model", "version": 1}', "damaged"),
        (b'{"format": "softmax-lab model", "version": 99, "model": {"new": 1}}', "newer Softmax Lab"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        from_json(data)


def wide_model(classes, levels):
    """A model of one category column, with random weights."""
    rows = TypedRows.of(Table.of("", {"x": [f"level {n % levels}" for n in range(2 * levels)]}))
    encoder, random = Encoder.learn(rows, {"x": Kind.CATEGORY}, (), "plain"), np.random.default_rng(0)
    theta, names = random.normal(size=(classes, levels + 1)), tuple(map(str, range(classes)))
    return Model("y", names, encoder, theta, np.zeros(levels), "plain", 0.1, False, len(rows), ("x", "y")), rows


def test_large_weights_are_packed_and_give_the_same_probabilities():
    model, rows = wide_model(classes=100, levels=2000)
    saved = to_json(model)
    assert len(saved) < 6 * model.theta.size
    np.testing.assert_allclose(from_json(saved).probabilities(rows), model.probabilities(rows), rtol=1e-5)
    with pytest.raises(InputError, match="damaged"):
        from_json(saved.replace(b'"shape":[100,', b'"shape":[101,'))


def test_a_model_that_could_not_be_opened_is_not_saved(monkeypatch):
    storage.check_size(classes=500, width=40 * 300)
    with pytest.raises(InputError, match="weights"):
        storage.check_size(classes=500, width=100_000)
    monkeypatch.setattr(storage, "MODEL_BYTES", 1000)
    with pytest.raises(InputError, match="the limit is"):
        to_json(wide_model(3, 50)[0])


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(storage.MODEL_BYTES + 1)
    with pytest.raises(InputError, match="limit is 200 MB"):
        load_model(tmp_path / "huge.json")


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value[:6]) if isinstance(value, list) else ()
    return [path] + [place for key, child in children for place in places(child, (*path, key))]


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([(file, place) for file in (OLDER, NEWEST) for place in places(json.loads(file))[1:]]),
    st.sampled_from([..., None, True, -1, 0, 10**9, 1e300, -1e300, 1e-320, "", "x", [], [[]], {}]),
)
def test_any_one_change_is_refused_or_still_gives_probabilities(where, value):
    file, place = where
    parent = content = json.loads(file)
    for key in place[:-1]:
        parent = parent[key]
    if value is ...:
        del parent[place[-1]]
    else:
        parent[place[-1]] = value
    try:
        scored = score(from_json(json.dumps(content).encode()), TABLE)
    except InputError as error:
        assert str(error)
    else:
        np.testing.assert_allclose(scored.probabilities.sum(axis=1), 1)
