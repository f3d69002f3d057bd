import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from softmax_core.synthetic import generate
from softmax_lab.drawing.painting import MAX_POINTS, Painting, fit_painting
from softmax_lab.drawing.paths import path_length, resample
from softmax_lab.errors import InputError
from softmax_lab.io import read, write
from softmax_lab.schema import as_numbers
from softmax_lab.tables import Table
from softmax_lab.training.run import train


def generated(name, classes=2, noise=1.0):
    X, y = generate(name, rows=300, classes=classes, noise=noise, seed=1)
    return Painting.from_table(Table.of(name, {"x1": X[:, 0], "x2": X[:, 1], "class": y}))


def ring(radius, count=40):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return (0.75, 0.5) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def test_places_on_the_screen_become_points_with_y_up():
    painting = Painting().painted(np.array([(0, 0), (0.75, 0.5), (1.5, 1), (9, 9)]), 3)
    assert painting.points.tolist() == [[-6, 4], [0, 0], [6, -4], [6, -4]]
    assert painting.classes == [3]


def test_the_rubber_takes_what_lies_between_the_samples_of_a_quick_stroke():
    painting = Painting().painted(np.array([(0.7, 0.54), (0.7, 0.56), (1.3, 0.5)]), 0)
    np.testing.assert_allclose(
        painting.erased(np.array([(0.1, 0.5), (1.2, 0.5)]), 0.05).places, [(0.7, 0.56), (1.3, 0.5)]
    )
    assert painting.erased(np.array([(0.1, 0.1)]), 0.05) is painting


def test_a_full_painting_says_so():
    with pytest.raises(InputError, match="25,000"):
        Painting().painted(np.zeros((MAX_POINTS + 1, 2)), 0)


def test_a_generated_set_lies_wholly_on_view():
    places = generated("spirals").places
    assert (places > 0).all() and (places < (1.5, 1)).all()


def test_a_boundary_needs_two_classes_and_one_point_of_each_will_do():
    one = Painting().painted(np.array([(0.2, 0.5)]), 0)
    assert fit_painting(Painting()) is None and fit_painting(one) is None
    two = one.painted(np.array([(1.2, 0.5)]), 4)
    boundary = fit_painting(two)
    assert (boundary.degree, boundary.correct, boundary.model.classes) == (1, 2, ("0", "4"))
    np.testing.assert_allclose(boundary.probabilities(two.points.mean(0)[None]), 0.5, atol=0.01)


def test_two_classes_on_one_spot_are_equally_likely():
    spot = np.array([(0.2, 0.5)])
    painting = Painting().painted(spot, 0).painted(spot, 1)
    np.testing.assert_allclose(fit_painting(painting).probabilities(painting.points), 0.5, atol=0.01)


def test_the_degree_is_the_lowest_that_will_do():
    assert fit_painting(Painting().painted(ring(0.1), 0).painted(ring(0.3), 1)).degree == 2
    rng = np.random.default_rng(0)
    clouds = Painting().painted(rng.normal(0.45, 0.1, (500, 2)), 0).painted(rng.normal(0.55, 0.1, (500, 2)), 1)
    boundary = fit_painting(clouds)
    assert (boundary.degree, len(boundary.dataset)) == (1, 1000)


def test_a_straight_boundary_is_scikit_learns():
    painting = generated("overlapping", 3)
    X = (painting.points - painting.points.mean(0)) / painting.points.std(0)
    peer = LogisticRegression(C=1 / (1e-4 * len(X))).fit(X, painting.labels)
    np.testing.assert_allclose(
        fit_painting(painting, 1).probabilities(painting.points), peer.predict_proba(X), atol=0.03
    )


def test_the_regions_are_the_models_own():
    painting = generated("moons")
    boundary = fit_painting(painting, 3)
    plane = boundary.plane(painting)
    x, y = np.meshgrid(plane.x.centres, plane.y.centres)
    direct = boundary.probabilities(np.column_stack([x.ravel(), y.ravel()]))
    np.testing.assert_allclose(plane.probabilities(boundary.model.theta).reshape(2, -1).T, direct, atol=1e-3)


def test_a_painting_is_a_table_that_trains_and_survives_a_csv():
    painting = Painting().painted(ring(0.1), 0).painted(ring(0.3), 1)
    table = read(write(painting.table(), "csv"), "points.csv")
    np.testing.assert_array_equal(as_numbers(table["x2"]).values, painting.points[:, 1])
    assert train(table, fit_painting(painting).spec).estimate.accuracy == 1


def test_a_path_is_measured_and_divided_evenly():
    path = np.array([(0.0, 0), (3, 0), (3, 0), (3, 1)])
    assert path_length(path) == 4
    assert resample(path, 5).tolist() == [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1]]


@pytest.mark.parametrize(("classes", "gone", "left"), [(3, 0, [0, 1]), (4, 1, [0, 1, 2]), (2, 0, [1])])
def test_erasing_a_class_leaves_each_with_the_colour_that_the_other_pages_give_it(classes, gone, left):
    painting = Painting()
    for label in range(classes):
        painting = painting.painted(np.array([(0.3 * label, 0.5)]), label)
    assert painting.erased(np.array([(0.3 * gone, 0.5)]), 0.05).labels.tolist() == left
