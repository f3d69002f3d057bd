import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from softmax_lab.drawing.photo import read_photo
from softmax_lab.drawing.reader import shipped
from softmax_lab.errors import InputError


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


WAYS = {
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
    read = [shipped("strokes").probabilities(read_photo(WAYS[way](strokes))).argmax() for _, strokes in some]
    assert read == [digit for digit, _ in some]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "can't be read"),
        (lambda: b"a,b\n1,2\n", "can't be read"),
        (lambda: snapshot([])[:3000], "can't be read"),
        (lambda: saved(sheet([])), "No digit"),
        (lambda: saved(Image.new("L", (1, 900))), "No digit"),
        (lambda: saved(Image.new("1", (8000, 8000))), "too large"),
    ],
)
def test_unusable_files_are_refused_by_name(make, cause):
    with pytest.raises(InputError, match=cause):
        read_photo(make())
