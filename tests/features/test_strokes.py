import numpy as np
import pytest
from scipy import ndimage
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from softmax_lab.examples import load
from softmax_lab.features.images import pictures
from softmax_lab.features.strokes import FEATURES, edges, straighten, stroke_features


@pytest.fixture(scope="module")
def digits():
    table = load("digits")
    return pictures(table, table.names[1:]) / 255, np.array(table["label"].cells())


def test_saved_models_still_get_the_same_features():
    y, x = np.mgrid[:28, :28]
    open_ring = np.exp(-((np.hypot(x - 9 - 0.2 * y, (y - 14) / 1.4) - 6) ** 2) / 2) * (x + y > 18)
    probes = np.cos(np.arange(1, 7)[:, None] * np.arange(588))
    pinned = [3.9731, -0.321, 0.2705, -1.2308, 0.202, 1.3981]
    np.testing.assert_allclose(probes @ stroke_features(open_ring[None])[0], pinned, atol=5e-3)


def test_edges_are_sobel_gradients_sorted_by_angle(digits):
    image = digits[0][0]
    gx, gy = (ndimage.sobel(image, axis, mode="constant") for axis in (1, 0))
    off = np.arctan2(gy, gx) - np.radians(30 * np.arange(12))[:, None, None]
    expected = np.hypot(gx, gy) * np.maximum(np.cos(off) - np.cos(np.radians(30)), 0)
    np.testing.assert_allclose(edges(image[None])[0], expected, atol=1e-5)


def test_a_slanted_line_off_centre_comes_out_upright_and_centred():
    y, x = np.mgrid[:40, :40]
    line = np.exp(-((x - 8 - 0.5 * y) ** 2) / 4) * (y < 25)
    upright = straighten(line[None])[0]
    rows = upright[upright.sum(1) > 0.5][1:-1]  # the ends were cut square to the slanted line
    np.testing.assert_allclose(rows @ np.arange(28) / rows.sum(1), 13.5, atol=0.6)


def test_a_row_does_not_depend_on_the_others(digits):
    together = stroke_features(digits[0][:70])
    np.testing.assert_allclose(stroke_features(digits[0][41:42])[0], together[41], atol=5e-3)


def test_blank_pictures_and_no_pictures():
    assert not stroke_features(np.zeros((2, 9, 9))).any()
    assert stroke_features(np.zeros((0, 28, 28))).shape == (0, FEATURES)


def test_unseen_digits_are_read_at_any_size(digits):
    small = load_digits()
    for images, labels in (digits, (small.images / 16, small.target)):
        features = stroke_features(images)
        model = LogisticRegression(max_iter=300).fit(features[:-500], labels[:-500])
        assert model.score(features[-500:], labels[-500:]) >= (0.98 if len(labels) == 5000 else 0.95)
