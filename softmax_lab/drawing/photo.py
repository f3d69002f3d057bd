"""A photo or scan of one digit to a picture laid out as a drawing's is."""

import io
from dataclasses import dataclass

import numpy as np
import scipy  # which loads ndimage on first use, so that the page opens without it
from numpy.typing import NDArray
from PIL import ExifTags, Image

from softmax_lab.drawing.ink import BOX, PEN, centre_of_ink
from softmax_lab.drawing.marks import find_writing
from softmax_lab.errors import InputError
from softmax_lab.features.strokes import SIDE, Pictures

MAX_MEGAPIXELS = 50
FORMATS = ("png", "jpeg", "webp", "tiff", "bmp", "gif")
SURE_OF_A_PHOTO = 0.8  # more than a drawing needs, since a stroke may have been lost or a stray mark kept
CROP_HINT = "Crop the photo to the digit and the paper round it, and try again."

_WORKING_SIDE = 512
# The transform that turns a photo upright, for each value of its EXIF orientation tag.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, eq=False)
class PhotographedDigit:
    """The digit that was found in a photo."""

    picture: Pictures  # (SIDE, SIDE), with ink in 0..1
    ambiguous: bool  # something else in the photo could be the digit too

    def is_doubtful(self, probabilities: NDArray[np.float64]) -> bool:
        """Return whether a reading of this picture, as ten probabilities, should be shown with doubt."""
        return self.ambiguous or bool(probabilities.max() < SURE_OF_A_PHOTO)


def find_digit(data: bytes) -> PhotographedDigit:
    """Return the digit in an image file, whether it is dark on light or light on dark.

    Raises InputError if the file is no picture, is too large, or shows nothing like writing.
    """
    found = find_writing(_decode(data))
    if found is None:
        raise InputError(f"No digit stands out from the background in this picture. {CROP_HINT}")
    pixels, ambiguous = found
    return PhotographedDigit(_framed(pixels), ambiguous)


def _decode(data: bytes) -> NDArray[np.float32]:
    """Return the brightness in 0..1, (height, width), the right way up and with a longer side of _WORKING_SIDE."""
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_MEGAPIXELS * 10**6:
                raise Image.DecompressionBombError
            opened.draft("L", (_WORKING_SIDE, _WORKING_SIDE))
            image = _opaque(opened)
            # Pillow's exif_transpose also writes all the other tags back, and fails on any that a camera mistyped.
            turn = _UPRIGHT.get(opened.getexif().get(ExifTags.Base.Orientation, 1))
    except Image.DecompressionBombError as error:
        raise InputError(f"The picture is too large. The limit is {MAX_MEGAPIXELS} megapixels.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(
            "This file can't be read as a picture. Use a whole PNG, JPEG, WebP, TIFF, BMP or GIF file."
        ) from error
    width, height = (max(1, round(length * _WORKING_SIDE / max(image.size))) for length in image.size)
    image = image.resize((width, height), Image.Resampling.BILINEAR)
    return np.asarray(image if turn is None else image.transpose(turn), np.float32) / np.float32(255)


def _opaque(image: Image.Image) -> Image.Image:
    """Return the image in grey. Whatever is transparent becomes white behind dark ink and black behind light ink."""
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("L")
    grey, alpha = image.convert("RGBA").convert("LA").split()
    shades = np.array(grey.histogram(alpha))
    light_ink = shades[128:].sum() > shades[:128].sum() and shades.sum() < image.width * image.height / 2
    return Image.composite(grey, Image.new("L", image.size, 0 if light_ink else 255), alpha)


def _framed(digit: NDArray[np.bool_]) -> Pictures:
    """Shrink a digit's pixels into the box and centre them. A fine line is thickened first, or it would fade away."""
    pen = PEN * max(digit.shape) / (BOX - PEN)
    padded = np.pad(digit, int(pen) + 1)
    width = 4 * (scipy.ndimage.distance_transform_edt(padded)[padded].mean() - 0.5)  # estimated line width
    bold = scipy.ndimage.distance_transform_edt(~padded) <= max(pen - width, 0) / 2
    bold = bold[scipy.ndimage.find_objects(bold.astype(int))[0]]
    side = round(max(bold.shape) * SIDE / BOX)
    square = np.pad(bold, [((side - length) // 2, (side - length + 1) // 2) for length in bold.shape])
    picture = np.asarray(Image.fromarray(square.astype(np.float32)).resize((SIDE, SIDE), Image.Resampling.BOX))
    return scipy.ndimage.shift(picture, -centre_of_ink(picture)[::-1], order=1)
