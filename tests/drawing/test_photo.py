import io
import struct
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from softmax_lab.drawing.handwriting import write
from softmax_lab.drawing.photo import find_digit
from softmax_lab.drawing.reader import read_digit, shipped_reader
from softmax_lab.errors import InputError
from tests.drawing.photos import SCENES, compose


def sheet(strokes, *, width=14, scale=3, at=(200, 80), size=(640, 480), mode="L", paper=235, ink=40):
    image = Image.new(mode, size, paper)
    for stroke in strokes:
        points = [tuple(point) for point in np.array(stroke) * scale + at]
        ImageDraw.Draw(image).line(points, ink, width, joint="curve")
    return image


def saved(image, kind="png", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def snapshot(strokes):
    """A fine pen on grainy, ruled paper, with uneven light, a hard shadow and a speck."""
    image = sheet(strokes, width=4, scale=2, at=(330, 200), ink=70)
    ImageDraw.Draw(image).ellipse((60, 60, 66, 66), 30)
    y, x = np.mgrid[:480, :640]
    light = (1 - x / 2000) * np.where(x + y / 3 < 260, 0.6, 1) * np.where(y % 60 < 2, 0.85, 1)
    grain = np.random.default_rng(0).normal(0, 6, x.shape)
    return saved(Image.fromarray((np.asarray(image) * light + grain).clip(0, 255).astype(np.uint8)), "jpeg")


def on_its_side(strokes):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(sheet(strokes).rotate(90, expand=True).convert("RGB"), "jpeg", exif=exif)


def with_a_mistyped_tag(strokes):
    """Turned by a camera that stored its resolution as text, where EXIF asks for a fraction."""
    tags = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    return saved(sheet(strokes).rotate(90, expand=True), "jpeg", exif=exif)


WAYS = {
    "turned, with a mistyped EXIF tag": with_a_mistyped_tag,
    "scan": lambda strokes: saved(sheet(strokes)),
    "chalk": lambda strokes: saved(ImageOps.invert(sheet(strokes))),
    "snapshot": snapshot,
    "turned by the camera": on_its_side,
    "bold and cropped": lambda strokes: saved(sheet(strokes, width=42, at=(25, 25), size=(250, 350))),
    "tiny": lambda strokes: saved(sheet(strokes, width=36, at=(110, 60), size=(420, 420), paper=0, ink=255).reduce(15)),
    "black on clear": lambda strokes: saved(sheet(strokes, mode="RGBA", paper=(0, 0, 0, 0), ink="black")),
    "white on clear": lambda strokes: saved(sheet(strokes, mode="RGBA", paper=(255, 255, 255, 0), ink="white")),
    "fax": lambda strokes: saved(sheet(strokes, mode="1", paper=1, ink=0), "tiff", compression="group4"),
    "16 bits": lambda strokes: saved(Image.fromarray(np.asarray(sheet(strokes)).astype(np.uint16) * 257)),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_digit_is_read_however_it_was_pictured(drawings, way):
    some = [drawings[place] for place in (0, 1, 5, 10, 11)]
    read = [
        shipped_reader("strokes").probabilities(find_digit(WAYS[way](strokes)).picture).argmax() for _, strokes in some
    ]
    assert read == [digit for digit, _ in some]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_is_undone_as_pillow_would(drawings, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(sheet(drawings[5][1], size=(512, 512)), exif=exif)
    upright = saved(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    np.testing.assert_array_equal(find_digit(data).picture, find_digit(upright).picture)


def legible(digit, rng):
    """Generated handwriting that is clearly read from its strokes, so that any mistake is the photo's."""
    while read_digit(strokes := write(digit, rng))[digit] < 0.9:
        pass
    return strokes


def test_digits_are_read_with_a_desk_round_the_paper_and_mistakes_come_with_doubt():
    rng, right, misleading = np.random.default_rng(2024), [], []
    for scene, digit in product(SCENES, range(10)):
        found = find_digit(compose(legible(digit, rng), scene, rng))
        probabilities = shipped_reader("strokes").probabilities(found.picture)
        right.append(probabilities.argmax() == digit)
        misleading.append(not right[-1] and not found.is_doubtful(probabilities))
    assert np.mean(right) >= 0.9
    assert np.mean(misleading) < 0.02


def test_two_digits_apart_are_doubtful_however_clear_each_is(drawings):
    left, right = (sheet(drawings[place][1], scale=2, at=(90, 140), size=(320, 480)) for place in (0, 9))
    found = find_digit(saved(Image.fromarray(np.hstack([left, right]))))
    probabilities = shipped_reader("strokes").probabilities(found.picture)
    assert probabilities.max() > 0.9 and found.is_doubtful(probabilities)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "can't be read"),
        (lambda: b"a,b\n1,2\n", "can't be read"),
        (lambda: snapshot([])[:3000], "can't be read"),
        (lambda: saved(sheet([])), "No digit.*Crop"),
        (lambda: saved(Image.new("L", (1, 900))), "No digit"),
        (lambda: saved(Image.new("1", (8000, 8000))), "too large"),
    ],
)
def test_unusable_files_are_refused_by_name(make, cause):
    with pytest.raises(InputError, match=cause):
        find_digit(make())
