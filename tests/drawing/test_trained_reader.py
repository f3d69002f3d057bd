import numpy as np
import pytest
from sklearn.datasets import load_digits

from softmax_lab.drawing.corrections import Correction, corrected
from softmax_lab.drawing.evidence import read_with_evidence
from softmax_lab.drawing.ink import as_strokes, render
from softmax_lab.drawing.trained_reader import reader_from_model
from softmax_lab.examples import load
from softmax_lab.features.images import pictures
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec


def trained(table, target="label", **choices):
    return train(table, TrainingSpec.of(target, optimiser="lbfgs", steps=40, **choices)).model


@pytest.mark.parametrize("choices", [{"shape": "strokes"}, {}, {"standardise": False}], ids=str)
def test_a_picture_gets_the_probabilities_that_its_row_would(choices):
    table = load("digits").take(slice(400))
    model = trained(table, **choices)
    reader = reader_from_model(model, table)
    read = [reader.probabilities(picture / 255) for picture in pictures(table, table.names[1:], slice(8))]
    np.testing.assert_allclose(read, model.probabilities(model.parse(table).take(slice(8))), atol=1e-3)


@pytest.mark.parametrize(("shape", "least"), [("strokes", 0.75), ("plain", 0.5)])
def test_a_model_of_small_dark_on_light_pictures_reads_drawings_and_takes_corrections(drawings, shape, least):
    small = load_digits()
    table = Table.of("t", {"label": small.target, **{f"p{i}": 16 - column for i, column in enumerate(small.data.T)}})
    reader = reader_from_model(trained(table, shape=shape), table)
    drawn = [(digit, render(as_strokes(strokes))) for digit, strokes in drawings]
    assert np.mean([read_with_evidence(reader, picture).ranking[0] == digit for digit, picture in drawn]) >= least
    assert corrected(reader, [Correction(drawn[0][1], 5)]).probabilities(drawn[0][1]).argmax() == 5


def test_other_models_read_no_drawings():
    assert reader_from_model(trained(load("iris"), "species"), load("iris")) is None
