import numpy as np
import pytest

from softmax_lab.teaching.formulas import picture
from softmax_lab.teaching.formulas.picture import ClickableRows


def test_a_wanted_row_is_drawn_though_the_sample_missed_it(points, monkeypatch):
    monkeypatch.setattr(picture, "MOST_POINTS", 20)
    run = points(3)
    missed = min(set(range(1, 400)) - set(ClickableRows.of(run, (400,)).numbers))
    rows = ClickableRows.of(run, (missed,))
    own = run.model.probabilities(run.dataset.rows)[missed - 1, run.dataset.y[missed - 1]]
    assert rows.losses(run.model.theta)[rows.numbers == missed] == pytest.approx([-np.log(own)], abs=1e-5)
