"""A photo or scan of one digit to a picture laid out as a drawing's is."""

import io

import numpy as np
import scipy  # which loads ndimage on first use, so that the page opens without it
from numpy.typing import NDArray
from PIL import Image, ImageOps

from softmax_lab.drawing.ink import BOX, PEN, centre_of_ink
from softmax_lab.errors import InputError
from softmax_lab.features.strokes import SIDE, Pictures

MAX_MEGAPIXELS = 50
FORMATS = ("png", "jpeg", "webp", "tiff", "bmp", "gif")

_WORKING_SIDE = 512
_FAINTEST = 0.06  # of the range from black to white


def read_photo(data: bytes) -> Pictures:
    """(SIDE, SIDE), with ink in 0..1, whether the digit was dark on light or light on dark."""
    ink = _ink(_grey(data))
    if ink.max() < _FAINTEST:
        raise InputError("No digit stands out from the background in this picture.")
    return _framed(_digit(ink))


def _grey(data: bytes) -> NDArray[np.float32]:
    """Brightness in 0..1, the right way up, with a longer side of _WORKING_SIDE."""
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_MEGAPIXELS * 10**6:
                raise Image.DecompressionBombError
            opened.draft("L", (_WORKING_SIDE, _WORKING_SIDE))
            image = _opaque(ImageOps.exif_transpose(opened))
    except Image.DecompressionBombError as error:
        raise InputError(f"The picture is too large. The limit is {MAX_MEGAPIXELS} megapixels.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(
            "This file can't be read as a picture. Use a whole PNG, JPEG, WebP, TIFF, BMP or GIF file."
        ) from error
    size = [max(1, round(length * _WORKING_SIDE / max(image.size))) for length in image.size]
    return np.asarray(image.resize((size[0], size[1]), Image.Resampling.BILINEAR), np.float32) / np.float32(255)


def _opaque(image: Image.Image) -> Image.Image:
    """In grey. Whatever is transparent becomes white behind dark ink and black behind light ink."""
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("L")
    grey, alpha = image.convert("RGBA").convert("LA").split()
    shades = np.array(grey.histogram(alpha))
    light_ink = shades[128:].sum() > shades[:128].sum() and shades.sum() < image.width * image.height / 2
    return Image.composite(grey, Image.new("L", image.size, 0 if light_ink else 255), alpha)


def _ink(grey: NDArray[np.float32]) -> NDArray[np.float32]:
    """How far each pixel stands out from the paper around it. Shadows and edges, being broad, count as paper."""
    grey = scipy.ndimage.gaussian_filter(grey, 1)
    paper = scipy.ndimage.median_filter(grey[::16, ::16], 15, mode="nearest")
    # The gaps in a dark digit are narrow and light, but unlike its lines they are no lighter than the paper nearby.
    inks, strengths = [], []
    for shade, palest in ((grey, paper), (-grey, -paper)):
        nearby = scipy.ndimage.maximum_filter(palest, 5).repeat(16, 0).repeat(16, 1)[: len(grey), : grey.shape[1]]
        inks.append(scipy.ndimage.white_tophat(shade, _WORKING_SIDE // 4, mode="nearest"))
        strengths.append((np.clip(shade - nearby, 0, inks[-1]) ** 3).sum())
    ink = inks[np.argmax(strengths)]
    return ink - np.median(ink)


def _digit(ink: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The heaviest mark and the sizeable marks beside it, cropped. Specks and far-off marks are dropped."""
    marks, _ = scipy.ndimage.label(ink > 0.4 * ink.max(), np.ones((3, 3)))
    weights = np.bincount(marks.ravel(), ink.ravel() ** 2)[1:]
    main = weights.argmax()
    reach = 0.3 * max(span.stop - span.start for span in scipy.ndimage.find_objects(marks)[main])
    near = np.unique(marks[(marks > 0) & (scipy.ndimage.distance_transform_edt(marks != main + 1) < reach)])
    digit = np.isin(marks, near[weights[near - 1] > 0.03 * weights[main]])
    return digit[scipy.ndimage.find_objects(digit.astype(int))[0]]


def _framed(digit: NDArray[np.bool_]) -> Pictures:
    """Shrunk into the box and centred. A fine line is first thickened to the pen's width, or it would fade away."""
    pen = PEN * max(digit.shape) / (BOX - PEN)
    padded = np.pad(digit, int(pen) + 1)
    width = 4 * (scipy.ndimage.distance_transform_edt(padded)[padded].mean() - 0.5)  # of a line with this mean depth
    bold = scipy.ndimage.distance_transform_edt(~padded) <= max(pen - width, 0) / 2
    bold = bold[scipy.ndimage.find_objects(bold.astype(int))[0]]
    side = round(max(bold.shape) * SIDE / BOX)
    square = np.pad(bold, [((side - length) // 2, (side - length + 1) // 2) for length in bold.shape])
    picture = np.asarray(Image.fromarray(square.astype(np.float32)).resize((SIDE, SIDE), Image.Resampling.BOX))
    return scipy.ndimage.shift(picture, -centre_of_ink(picture)[::-1], order=1)
