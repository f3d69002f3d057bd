"""POST /api/predict on a real server."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests

import softmax_lab
from softmax_lab import examples
from softmax_lab.models.storage import to_json
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec
from tests.support import live, proxy

GUIDE = Path(__file__).parents[3] / "docs" / "deploying.md"
BIRD = {
    "island": "Dream",
    "bill_length_mm": 49.5,
    "bill_depth_mm": 19,
    "flipper_length_mm": 200,
    "body_mass_g": 3800,
    "sex": "male",
    "year": 2008,
}


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    run = train(examples.load("penguins"), TrainingSpec.of("species", shape="plain", choose_l2=False))
    path = tmp_path_factory.mktemp("model") / "penguins.json"
    path.write_bytes(to_json(run.model))
    return path


@pytest.fixture(scope="module")
def post(model_file):
    with live.server("--model", str(model_file), SOFTMAX_LAB_MAX_MB="1") as server, requests.Session() as web:
        web.trust_env = False

        def post(body, **options):
            data = json.dumps(body) if isinstance(body, list | dict) else body
            return web.post(f"{server.url}/api/predict", data, timeout=60, **options)

        yield post


def test_it_answers_as_python_does(post, model_file):
    frame = pd.read_csv(examples.EXAMPLES["penguins"].path).drop(columns="species")
    expected = softmax_lab.score(softmax_lab.load_model(model_file), frame, 0.99)
    answer = post({"rows": json.loads(frame.to_json(orient="records")), "review_below": 0.99})
    assert answer.headers["Cache-Control"] == "no-store" and "Set-Cookie" not in answer.headers
    found = pd.DataFrame(answer.json()["predictions"])
    for name in ("prediction", "reasons", "notes", "runner_up", "needs_review"):
        assert found[name].tolist() == expected[name].tolist()
    assert found["needs_review"].any()
    np.testing.assert_allclose(pd.DataFrame(found["probabilities"].tolist()), expected.filter(like="p("), atol=1e-9)


def test_a_bare_list_text_cells_and_absent_keys_are_understood(post):
    as_text = {name: str(value) for name, value in BIRD.items()}
    without_sex = {name: value for name, value in BIRD.items() if name != "sex"}
    typed, text, absent, null = post([BIRD, as_text, without_sex, BIRD | {"sex": None}]).json()["predictions"]
    assert typed["prediction"] == "Chinstrap"
    assert text["probabilities"] == pytest.approx(typed["probabilities"])
    assert absent["probabilities"] == pytest.approx(null["probabilities"])
    assert absent["probabilities"] != pytest.approx(typed["probabilities"])


def test_reasons_can_be_left_out(post):
    [answer] = post({"rows": [BIRD], "reasons": False}).json()["predictions"]
    assert "reasons" not in answer and answer["prediction"] == "Chinstrap"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not valid JSON"),
        (b'[{"island": "Dream"', 400, "not valid JSON"),
        (b'[{"year": NaN}]', 400, "not valid JSON"),
        (b'[{"island": "\xff"}]', 400, "not valid JSON"),
        pytest.param(b"[" * 100_000, 422, "$[0]", id="deeply nested"),
        ([BIRD | {"year": [2008]}], 422, "$[0]"),
        (BIRD, 422, '{"rows"'),
        ([], 422, "no cells"),
        ([{"island": "Dream"}], 422, "bill_length_mm"),
        ({"rows": [BIRD], "review_below": 80}, 422, "from 0 to 1"),
        pytest.param([BIRD] * 8000, 413, "limit of 1 MB", id="long"),
        pytest.param(iter([b" " * 600_000] * 2), 413, "limit of 1 MB", id="long, in chunks"),
        pytest.param([{str(key): 1} for key in range(5000)], 413, "5,000 columns", id="every row its own key"),
    ],
)
def test_a_bad_request_gets_its_cause(post, body, status, cause):
    answer = post(body)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_it_is_behind_the_host_check(post):
    assert post([BIRD], headers={"Host": "other.test"}).status_code == 403


def test_the_documented_request_gets_the_documented_fields(post):
    section = GUIDE.read_text("utf-8").partition("## Predictions over HTTP")[2]
    answer = post(re.search(r"-d '(.*?)'", section, re.DOTALL)[1].encode()).json()
    shown = json.loads(re.search(r"```json\n(.*?)```", section, re.DOTALL)[1])
    assert answer.keys() == shown.keys()
    assert answer["predictions"][0].keys() == shown["predictions"][0].keys()
    assert answer["predictions"][0]["prediction"] == shown["predictions"][0]["prediction"]


@pytest.mark.skipif(not proxy.NGINX, reason="This needs nginx.")
def test_it_is_behind_the_proxys_password_and_logs_no_row(model_file, capfd):
    with proxy.replicas("--model", str(model_file), user="anna:{PLAIN}secret") as front, requests.Session() as web:
        url, web.trust_env = f"{front.url}/api/predict", False
        assert web.post(url, json=[BIRD]).status_code == 401
        web.auth, web.headers["Host"] = ("anna", "secret"), proxy.NAME
        assert web.post(url, json=[BIRD | {"island": "Private Isle"}]).status_code == 200
        assert web.post(url, json=[{"Private Isle": 1}]).status_code == 422
    assert "Private Isle" not in capfd.readouterr().err
