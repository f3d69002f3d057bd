"""Composed photos of a written digit: paper or a sticky note, on a desk, under uneven light."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter

SCENES = ("on a desk", "on a sticky note", "with a sliver of table", "at one side", "among clutter", "paper alone")

_SIZES = ((480, 640), (640, 480), (560, 560), (405, 720))
_DESKS = ((60, 42, 30), (110, 66, 40), (170, 125, 80), (215, 185, 140), (28, 28, 32), (130, 132, 136), (242, 242, 238))
_PAPERS = ((245, 245, 240), (232, 226, 205), (225, 230, 240), (205, 205, 200))
_NOTES = ((245, 230, 100), (250, 160, 190), (150, 220, 130), (130, 200, 240), (250, 170, 70), (200, 170, 235))
_INKS = ((25, 35, 110), (20, 20, 22), (165, 30, 35), (20, 95, 55), (100, 100, 105))  # the last is a pencil
_SMOOTHING = 2  # shapes are drawn this many times too large and shrunk, which softens their edges

Colours = NDArray[np.float32]  # (height, width, 3), in 0..255


def compose(strokes: Sequence[ArrayLike], scene: str, rng: Generator) -> bytes:
    """Return a JPEG of the strokes in one of the SCENES. Everything else about the photo is drawn at random."""
    size = _SIZES[rng.integers(len(_SIZES))]
    centre, half, digit_at, digit_size = _layout(scene, np.array(size, float), rng)
    turn = _rotation(rng.normal(0, 2 if scene == "with a sliver of table" else 5))
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    corners = centre + (square * half * rng.uniform(0.96, 1.04, (4, 2))) @ turn

    photo = _desk(size, rng)
    if scene == "among clutter":
        photo = _cluttered(photo, size, rng)
    drop_shadow = _mask(size, polygon=corners + rng.uniform(-5, 5, 2), blur=rng.uniform(1, 5))
    photo *= 1 - rng.uniform(0, 0.5) * drop_shadow
    photo = _over(photo, _paper(size, scene, rng), _mask(size, polygon=corners))

    lines = [np.asarray(stroke, float) for stroke in strokes]
    low, high = np.concatenate(lines).min(0), np.concatenate(lines).max(0)
    placed = [digit_at + (line - (low + high) / 2) / (high - low).max() * digit_size @ turn for line in lines]
    pen = max(1.5, digit_size * np.exp(rng.uniform(np.log(0.01), np.log(0.09))))
    pressure = 1 - 0.3 * _clouds(size, (12, 12), rng)
    photo = _over(photo, np.float32(_INKS[rng.integers(len(_INKS))]), _mask(size, lines=placed, pen=pen) * pressure)
    return _photographed(photo * _light(size, rng), rng)


def _layout(scene: str, size: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Return the paper's centre and half-sides, and the digit's centre and size, in pixels."""
    centre = size * rng.uniform(0.44, 0.56, 2)
    if scene in ("on a sticky note", "among clutter"):
        half = np.full(2, size.min() * rng.uniform(0.13, 0.38))
    elif scene == "on a desk":
        half = size * rng.uniform(0.28, 0.46, 2)
    elif scene == "with a sliver of table":
        centre, half = size * rng.uniform(0.47, 0.53, 2), size * rng.uniform(0.46, 0.53, 2)
    elif scene == "at one side":
        half = size * rng.uniform(0.4, 0.7, 2)
        side = rng.integers(2)
        centre[side] += rng.choice([-1, 1]) * size[side] * rng.uniform(0.25, 0.45)
    else:
        half = size
    low, high = np.maximum(centre - half, 0), np.minimum(centre + half, size)  # the part of the paper in view
    digit_size = max((high - low).min() * rng.uniform(0.25, 0.7), 50)
    room = 0.4 * (high - low - digit_size) / 2
    return centre, half, (low + high) / 2 + rng.uniform(-1, 1, 2) * room, digit_size


def _desk(size: tuple[int, int], rng: Generator) -> Colours:
    """Return a plain, wooden or speckled desk. Wood may be made of planks with dark joints."""
    shade = 1 + 0.1 * (_clouds(size, (4, 4), rng) - 0.5)
    material, order = rng.choice(["plain", "wood", "wood", "stone"]), rng.choice([1, -1])
    if material == "wood":
        across = np.indices(size[::-1], np.float32)[int(order == 1)][..., None]
        rings = np.sin(across / rng.uniform(2, 9) + 14 * _clouds(size, (7, 3)[::order], rng)) ** 8
        shade *= 1 - rng.uniform(0.05, 0.3) * rings - rng.uniform(0.05, 0.3) * _clouds(size, (200, 8)[::order], rng)
        if rng.random() < 0.4:
            shade *= np.where((across + rng.uniform(0, 200)) % rng.uniform(120, 300) < 3, 0.45, 1)
    elif material == "stone":
        shade *= 1 - rng.uniform(0.1, 0.45) * _clouds(size, (110, 110), rng)
    return shade * np.float32(_DESKS[rng.integers(len(_DESKS))])


def _cluttered(desk: Colours, size: tuple[int, int], rng: Generator) -> Colours:
    """Add a pen, a cable and a book, each towards an edge of the photo."""
    for thing in ("pen", "cable", "book"):
        outwards = _rotation(rng.uniform(0, 360))
        place = np.array(size) * (0.5 + 0.45 * outwards[0])
        if thing == "pen":
            mask = _mask(size, lines=[place + np.outer([-120, 120], outwards[1])], pen=rng.uniform(8, 16))
        elif thing == "cable":
            run = np.linspace(-500, 500, 60)
            mask = _mask(size, lines=[place + np.column_stack([25 * np.sin(run / 70), run]) @ outwards], pen=5)
        else:
            mask = _mask(size, polygon=place + np.array([(0, -110), (200, -110), (200, 110), (0, 110)]) @ outwards)
        desk = _over(desk, rng.uniform(0, 255, 3).astype(np.float32), mask)
    return desk


def _paper(size: tuple[int, int], scene: str, rng: Generator) -> Colours:
    """Return a coloured note, or a sheet that may be ruled or squared."""
    if scene in ("on a sticky note", "among clutter"):
        return np.float32(_NOTES[rng.integers(len(_NOTES))])
    paper = np.float32(_PAPERS[rng.integers(len(_PAPERS))])
    y, x = np.indices(size[::-1])[..., None]
    gap, slope, ruling = rng.uniform(22, 50), rng.normal(0, 0.04), rng.random()
    ruled = ((y + slope * x) % gap < 1.3) & (ruling < 0.35) | ((x - slope * y) % gap < 1.3) & (ruling < 0.12)
    return np.where(ruled, paper * np.float32((0.78, 0.84, 0.93)), paper)


def _light(size: tuple[int, int], rng: Generator) -> Colours:
    """Return the brightness of a tinted lamp that falls off to one side, often with a hand's or phone's shadow."""
    light = rng.uniform(0.7, 1.05) * (1 - rng.uniform(0, 0.45) * _clouds(size, (2, 2), rng))
    if rng.random() < 0.5:
        outline = np.array([(0, -400), (900, -400), (900, 0), (0, 0)]) @ _rotation(rng.uniform(0, 360))
        shadow = _mask(size, polygon=np.array(size) * rng.uniform(0.1, 0.9, 2) + outline, blur=rng.uniform(2, 25))
        light = light * (1 - rng.uniform(0.15, 0.5) * shadow)
    return light * rng.uniform(0.9, 1, 3).astype(np.float32)


def _photographed(colours: Colours, rng: Generator) -> bytes:
    """Return the JPEG that a camera makes: a little blurred, grainy and compressed."""
    sharp = Image.fromarray(colours.clip(0, 255).astype(np.uint8))
    blurred = np.asarray(sharp.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1.2))))
    grain = rng.uniform(1, 6) * rng.standard_normal((*blurred.shape[:2], 1), np.float32)
    file = io.BytesIO()
    Image.fromarray((blurred + grain).clip(0, 255).astype(np.uint8)).save(
        file, "jpeg", quality=int(rng.integers(55, 93))
    )
    return file.getvalue()


def _mask(
    size: tuple[int, int],
    *,
    polygon: np.ndarray | None = None,
    lines: Sequence[np.ndarray] = (),
    pen: float = 0,
    blur: float = 0,
) -> NDArray[np.float32]:
    """Return how much of each pixel a polygon or some pen lines cover, (height, width, 1)."""
    image = Image.new("L", (size[0] * _SMOOTHING, size[1] * _SMOOTHING))
    draw = ImageDraw.Draw(image)
    if polygon is not None:
        draw.polygon((polygon * _SMOOTHING).ravel().tolist(), 255)
    for line in lines:
        draw.line((line * _SMOOTHING).ravel().tolist(), 255, round(pen * _SMOOTHING), joint="curve")
    return np.asarray(image.reduce(_SMOOTHING).filter(ImageFilter.GaussianBlur(blur)), np.float32)[..., None] / 255


def _clouds(size: tuple[int, int], cells: tuple[int, int], rng: Generator) -> NDArray[np.float32]:
    """Return smooth noise in about 0..1 with that many bumps across and down, (height, width, 1)."""
    coarse = Image.fromarray(rng.random(cells[::-1], np.float32))
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))[..., None]


def _over(below: Colours, above: Colours, cover: NDArray[np.float32]) -> Colours:
    return below + cover * (above - below)


def _rotation(degrees: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])
