import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits

from softmax_lab.examples import load
from softmax_lab.features.images import find_pixels, pictures
from softmax_lab.io import read
from softmax_lab.tables import Table

KAGGLE = tuple(f"pixel{i}" for i in range(784))


def numbered(values):
    return Table.of("t", {f"column_{i}": column for i, column in enumerate(values.T, 1)})


@pytest.fixture(scope="module")
def sets():
    rng = np.random.default_rng(0)
    small = load_digits()
    mnist = pictures(load("digits"), KAGGLE, slice(200)).reshape(200, -1)
    photos = 128 + 200 * gaussian_filter(rng.normal(size=(200, 12, 12)), (0, 1.5, 1.5)).reshape(200, -1)
    return {"mnist": mnist, "unit": mnist / 255, "binary": mnist // 128, "small": small.data[:200], "photos": photos}


@pytest.mark.parametrize("target", [None, "label"])
def test_kaggles_layout(target):
    assert find_pixels(load("digits"), target) == KAGGLE


@pytest.mark.parametrize("name", ["mnist", "unit", "binary", "small", "photos"])
@pytest.mark.parametrize("layout", ["p", "lp", "pl", "ilp", "ipl", "pli"])
def test_pixels_are_told_from_labels_and_ids_without_names(sets, name, layout):
    parts = {"p": sets[name], "l": np.arange(200)[:, None] * 7 % 10, "i": np.arange(200)[:, None]}
    table = numbered(np.hstack([parts[letter] for letter in layout]))
    first = layout.index("p")
    assert find_pixels(table) == table.names[first : first + sets[name].shape[1]]


def test_names_pick_the_pixels_from_among_many_other_columns(sets):
    rng = np.random.default_rng(0)
    pixels = {f"{i // 8 + 1}x{i % 8 + 1}": column for i, column in enumerate(sets["small"].T)}
    others = {f"other {i}": rng.normal(size=200) for i in range(30)}
    assert find_pixels(Table.of("t", {"who": ["a", "b"] * 100, **others, **pixels})) == tuple(pixels)


@pytest.mark.parametrize("width", [64, 65, 100])
@pytest.mark.parametrize("rows", [12, 400])
def test_ordinary_tables_hold_no_picture(width, rows):
    rng = np.random.default_rng(1)
    noise = rng.normal(size=(rows, width))
    spectra = gaussian_filter(noise, (0, 3))
    common_cause = noise + 2 * rng.normal(size=(rows, 1))
    for values in (noise, spectra, noise.cumsum(1), common_cause, noise > 1.5, 0 * noise):
        assert find_pixels(numbered(values.astype(float))) == ()


def test_pictures_keep_units_and_blank_the_missing():
    table = read(b"a,b,c,d\n1,2,3,255\n5,,7,8\n", "t.csv")
    assert pictures(table, "abcd").tolist() == [[[1, 2], [3, 255]], [[5, 0], [7, 8]]]
    assert pictures(table, "abcd", [1]).tolist() == [[[5, 0], [7, 8]]]
