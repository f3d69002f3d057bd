"""The Train page's controls and views for automatic training."""

import numpy as np
import pytest

from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.sources import Source
from softmax_lab.ui.train.state import TrainState

RANDOM = np.random.default_rng(0)
Y = np.arange(90) % 2
GENES = {f"<b>g{n}": (RANDOM.normal(size=90) + 2 * Y * (n < 2)).round(2) for n in range(120)}


def uploaded(cells):
    return Source("upload", Table.of("t.csv", cells | {"y": Y}), TrainingSpec.of("y", shape="plain"))


def captions(app):
    return " ".join(caption.value for caption in app.caption)


def test_a_limit_on_the_columns_reaches_the_model_and_its_three_pictures(open_page):
    app = open_page("train", uploaded(GENES))
    app.number_input(key="spec_max_columns").set_value(2).run()
    for picture, words in {"counts": "95% interval", "paths": "enter one by one", "stability": "bootstrap"}.items():
        app.set(TrainState, view="columns", lasso=picture)
        assert not app.exception
        assert words in captions(app).replace("\\", "")
        assert "The model needs 2 columns" in captions(app)


@pytest.mark.parametrize("obstacle", [None, "Install the extra"])
def test_text_gets_the_embeddings_switch_or_the_way_to_get_it(open_page, monkeypatch, obstacle):
    monkeypatch.setattr("softmax_lab.ui.train.automatic.why_unavailable", lambda: obstacle)
    app = open_page(
        "train", uploaded({"note": [f"the {'cat' if y else 'dog'} sat at gate {n}" for n, y in enumerate(Y)]})
    )
    assert app.toggle(key="spec_embeddings").disabled == bool(obstacle)
    assert ("Install the extra" in captions(app)) == bool(obstacle)


def test_a_narrow_table_of_numbers_gains_no_control(open_page):
    app = open_page("train", uploaded({"u": GENES["<b>g0"]}))
    assert not {widget.key for widget in (*app.toggle, *app.number_input)} & {"spec_embeddings", "spec_max_columns"}
