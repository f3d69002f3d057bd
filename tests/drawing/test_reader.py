import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from softmax_lab.drawing import read_digit
from softmax_lab.drawing import reader as readers
from softmax_lab.drawing.corrections import MAX_CORRECTIONS, Correction, corrected, with_correction
from softmax_lab.drawing.evidence import match_templates, read_with_evidence
from softmax_lab.drawing.handwriting import write
from softmax_lab.drawing.ink import MAX_POINTS, as_strokes, render
from softmax_lab.drawing.paths import resample
from softmax_lab.drawing.reader import FEATURE_MAPS, shipped_reader
from softmax_lab.errors import InputError
from softmax_lab.models.digits import rebuild


@pytest.fixture(scope="module")
def pictures(drawings):
    return [render(as_strokes(strokes)) for _, strokes in drawings]


def test_digits_of_lines_and_arcs_are_read_with_confidence(drawings):
    for digit, strokes in drawings:
        assert read_digit(strokes)[digit] > 0.7, digit


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (0.3, -500), (40, 1e6), (1e305, 0)])
def test_position_and_size_change_nothing(drawings, scale, shift):
    for _, strokes in drawings:
        moved = [np.array(stroke) * scale + (shift, -shift) for stroke in strokes]
        np.testing.assert_allclose(read_digit(moved), read_digit(strokes), atol=1e-3)


def test_the_order_and_direction_of_strokes_change_nothing(drawings):
    for _, strokes in drawings:
        np.testing.assert_allclose(read_digit([line[::-1] for line in strokes[::-1]]), read_digit(strokes), atol=1e-3)


def test_the_spacing_of_points_changes_nothing(drawings):
    for _, strokes in drawings:
        dense = [np.concatenate([np.linspace(a, b, 40) for a, b in pairwise(line)]) for line in strokes]
        np.testing.assert_allclose(read_digit(dense), read_digit(strokes), atol=1e-3)


def test_a_stray_tap_changes_nothing(drawings):
    for _, strokes in drawings:
        np.testing.assert_allclose(read_digit([[(300, -90)], *strokes, [(-40, 50), (-39, 51)]]), read_digit(strokes))


def test_a_digit_made_of_taps_is_read(drawings):
    for digit, strokes in drawings:
        taps = [[point] for line in strokes for point in resample(np.array(line, float), 80)]
        assert read_digit(taps).argmax() == digit


def test_digits_in_the_segments_of_a_clock_are_read():
    corners = {"a": (0, 0), "b": (5, 0), "c": (0, 5), "d": (5, 5), "e": (0, 10), "f": (5, 10)}
    paths = ["abfea", "bf", "abdcef", "abfe cd", "acd bf", "bacdfe", "baefdc", "abf", "abfea cd", "dcabfe"]
    read = [read_digit([[corners[name] for name in line] for line in path.split()]).argmax() for path in paths]
    assert read == list(range(10))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1), min_size=1))
def test_any_drawing_gives_ten_probabilities(strokes):
    probabilities = read_digit(strokes)
    assert probabilities.shape == (10,) and probabilities.min() >= 0
    assert probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("strokes", "cause"),
    [
        ([], "empty"),
        ([[], []], "empty"),
        (None, "list of strokes"),
        ("7", "list of strokes"),
        ([(1, 2), (3, 4)], "list of strokes"),
        ([[(1, 2), (3,)]], "list of strokes"),
        ([[(1, 2, 3)]], "list of strokes"),
        ([[("a", "b")]], "list of strokes"),
        ([[(1, None)]], "missing"),
        ([[(1, np.inf)]], "infinite"),
        ([np.zeros((MAX_POINTS + 1, 2))], "20,000"),
    ],
)
def test_unusable_strokes_are_refused_by_name(strokes, cause):
    with pytest.raises(InputError, match=cause):
        read_digit(strokes)


@pytest.mark.parametrize(
    "strokes",
    [
        [[(0, 0)]],
        [[(0, 0), (100, 0)]],
        [[(0, 0), (100, 100)], [(100, 0), (0, 100)]],
        [[(0, 0), (20, 100), (40, 0), (60, 100), (80, 0), (100, 100)]],
        [[(30, 0), (30, 90)], [(60, 0), (60, 90)], [(0, 30), (90, 30)], [(0, 60), (90, 60)]],
    ],
    ids=["dot", "dash", "cross", "zigzag", "hash"],
)
def test_what_is_no_digit_is_doubtful(strokes):
    assert read_with_evidence(shipped_reader("strokes"), render(as_strokes(strokes))).doubtful


def test_reading_loads_no_heavy_library():
    code = (
        "import sys; from softmax_lab import read_digit; read_digit([[(0, 0), (0, 1)]]);"
        "print(*{'streamlit', 'pandas', 'pyarrow', 'scipy', 'plotly'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip() == ""


@pytest.mark.parametrize("feature_map", FEATURE_MAPS)
def test_evidence_adds_up_to_the_winners_lead(pictures, feature_map):
    reader = shipped_reader(feature_map)
    for picture in pictures:
        reading = read_with_evidence(reader, picture)
        gap = np.subtract(*reader.theta[reading.ranking[:2]])
        assert reading.evidence.sum() == pytest.approx(FEATURE_MAPS[feature_map](picture[None])[0] @ gap[1:], abs=1e-3)


def test_a_correction_is_learnt_carries_over_and_spares_the_rest(drawings, pictures):
    def cross(lean):
        return render(as_strokes([[(0, 0), (80 + lean, 100)], [(80, lean), (0, 100)]]))

    original = shipped_reader("strokes")
    theta = original.theta.copy()
    pupil = corrected(original, [Correction(cross(0), 7)])
    assert pupil.probabilities(cross(0))[7] >= 0.95
    assert pupil.probabilities(cross(10)).argmax() == 7
    assert [pupil.probabilities(picture).argmax() for picture in pictures] == [digit for digit, _ in drawings]
    np.testing.assert_array_equal(shipped_reader("strokes").theta, theta)


@pytest.mark.parametrize("feature_map", FEATURE_MAPS)
def test_many_contrary_corrections_hold_together(pictures, feature_map):
    corrections = [Correction(picture, (place + 3) % 10) for place, picture in enumerate(pictures)]
    pupil = corrected(shipped_reader(feature_map), corrections)
    assert [pupil.probabilities(correction.picture).argmax() for correction in corrections] == [
        correction.digit for correction in corrections
    ]


def test_a_second_word_on_a_drawing_replaces_the_first_and_corrections_are_bounded(pictures):
    corrections = with_correction(
        [Correction(pictures[0], 1), Correction(pictures[1], 2)], Correction(pictures[0].copy(), 3)
    )
    assert [correction.digit for correction in corrections] == [2, 3]
    assert (
        len(with_correction([Correction(pictures[0], 1)] * MAX_CORRECTIONS, Correction(pictures[1], 2)))
        == MAX_CORRECTIONS
    )


def test_the_shipped_weights_read_fresh_generated_hands():
    rng = np.random.default_rng(123)
    assert np.mean([read_digit(write(digit, rng)).argmax() == digit for digit in list(range(10)) * 30]) > 0.97


def test_a_small_rebuild_gives_a_working_reader(monkeypatch, tmp_path, drawings, pictures):
    monkeypatch.setattr(rebuild, "PER_CLASS", 100)
    images, labels = rebuild.training_set()
    monkeypatch.setattr(rebuild, "training_set", lambda: (images[-2000:], labels[-2000:]))
    for module in (rebuild, readers):
        monkeypatch.setattr(module, "WEIGHTS", tmp_path / "weights.npz")
    rebuild.main()
    reader = shipped_reader.__wrapped__("strokes")  # past the cache, which holds the shipped one
    assert [reader.probabilities(picture).argmax() for picture in pictures] == [digit for digit, _ in drawings]


def test_a_picture_times_the_templates_gives_the_readers_logits(pictures):
    reader = shipped_reader("pixels")
    for picture in pictures:
        match = match_templates(reader, picture)
        assert match.logits == pytest.approx(reader.theta @ np.append(1, picture))
        assert not match.products[:, picture == 0].any()
