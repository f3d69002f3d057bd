import numpy as np
import pytest

from softmax_lab.teaching.formulas import picture
from softmax_lab.teaching.formulas.picture import ClickableRows, boundary_dots


def test_the_dots_of_a_boundary_lie_where_the_two_largest_logits_tie(points):
    run = points(3, ignore=("x2", "x3", "x4", "x5"))
    dots = boundary_dots(ClickableRows.of(run, (1,)).scene.plane, run.model.theta)
    scales = [encoder.scale for encoder in run.model.encoder.column_encoders]
    X = (dots - [scale.centre for scale in scales]) / [scale.spread for scale in scales]
    logits = np.sort(np.column_stack([np.ones(len(X)), X]) @ run.model.theta.T)
    assert len(dots) > 50
    assert np.median(logits[:, -1] - logits[:, -2]) < 1e-5
    assert (logits[:, -1] - logits[:, -2]).max() < 0.05


def test_a_wanted_row_is_drawn_though_the_sample_missed_it(points, monkeypatch):
    monkeypatch.setattr(picture, "MOST_POINTS", 20)
    run = points(3)
    missed = min(set(range(1, 400)) - set(ClickableRows.of(run, (400,)).numbers))
    rows = ClickableRows.of(run, (missed,))
    own = run.model.probabilities(run.dataset.rows)[missed - 1, run.dataset.y[missed - 1]]
    assert rows.losses(run.model.theta)[rows.numbers == missed] == pytest.approx([-np.log(own)], abs=1e-5)
