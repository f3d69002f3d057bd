"""`softmax_lab.stats`, on a DataFrame and on a path."""

import json

import numpy as np
import pandas as pd
import pytest

from softmax_lab.api.stats import stats
from softmax_lab.cli import main
from softmax_lab.errors import InputError
from tests.inference.fitting import draw_classes

OPTIONS = {"interact": [("<b>group", "x")], "curve": "x", "cluster": "site", "reference": "a"}


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400).round(3)
    cells = {"x": x, "<b>group": rng.choice(["@ink", "q"], 400), "site": np.arange(400) % 40}
    return pd.DataFrame(cells | {"y": draw_classes(np.c_[0 * x, x, x**2 - 1], rng)})


def test_a_frame_a_path_and_the_command_give_the_same_result(frame, tmp_path, capsys):
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    words = ["--interact", "<b>group", "x", "--curve", "x", "--cluster", "site", "--reference", "a"]
    assert main(["stats", str(path), "--target", "y", "--json", *words]) == 0
    printed = json.loads(capsys.readouterr().out)
    for data in (frame, path):
        result = stats(data, target="y", **OPTIONS)
        assert json.loads(json.dumps(result.to_dict())) == printed
    assert result.coefficients.estimate.tolist() == [row["estimate"] for row in printed["coefficients"]]
    assert result.tests.column.tolist() == ["x", "x (non-linear)", "<b>group", "<b>group:x"]


def test_the_result_shows_as_html_and_plotly_figures_with_users_text_as_text(frame):
    result = stats(frame, "y", **OPTIONS)
    assert "&lt;b&gt;group" in result._repr_html_() and "<b>group" not in result._repr_html_()
    adjusted, plot = result.adjusted_probabilities("x", by="<b>group"), result.probability_plot("x")
    first_line = next(trace for trace in plot.data if trace.name == "@ink")
    assert list(first_line.y) == adjusted.query("`class` == 'a' and by_value == '@ink'").estimate.tolist()
    assert [trace.name for trace in result.forest_plot().data[:2]] == ["b against a", "c against a"]
    assert len(result.probability_plot("<b>group").data) == 3 * 3  # classes × the quartiles of x


def test_mistaken_options_are_named(frame, tmp_path):
    with pytest.raises(TypeError, match="clusters"):
        stats(frame, "y", clusters="site")
    with pytest.raises(InputError, match="pairs of columns"):
        stats(frame, "y", interact=["x"])
    with pytest.raises(InputError, match="pdf"):
        stats(frame, "y").save(tmp_path / "table.pdf")
