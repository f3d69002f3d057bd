"""The pixel columns of a table of images, as one source: raw pixels, or the directions of their strokes."""

from functools import cache
from math import isqrt

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from softmax_lab.features.images import pictures
from softmax_lab.features.rows import Block, Ordinary, Rows
from softmax_lab.features.strokes import stroke_features


class Picture(Struct, frozen=True, tag="picture", tag_field="kind", forbid_unknown_fields=True):
    pixels: tuple[str, ...]  # the columns, row by row
    paper: Ordinary  # the value of the background
    ink: Ordinary  # the value of a full stroke; raw, unscaled pixels have paper 0 and ink 1
    strokes: bool

    def __post_init__(self) -> None:
        if self.side < 2 or self.side**2 != len(self.pixels) or self.paper == self.ink:
            raise ValueError("a picture's pixels are inconsistent")

    @classmethod
    def learn(cls, rows: Rows, pixels: tuple[str, ...], standardise: bool, strokes: bool) -> "Picture":
        if not (standardise or strokes):
            return cls(pixels, 0.0, 1.0, strokes)
        sample = _read(rows, pixels)[rows.index[:: max(1, len(rows) // 1000)]]
        low, high = float(sample.min()), float(sample.max())
        high = high if high > low else low + 1
        dark_on_light = sample[:, [0, -1]].mean() > (low + high) / 2
        return cls(pixels, high, low, strokes) if dark_on_light else cls(pixels, low, high, strokes)

    @property
    def name(self) -> str:
        return "the picture"

    @property
    def side(self) -> int:
        return isqrt(len(self.pixels))

    @property
    def features(self) -> list[str]:
        return [f"stroke {i + 1}" for i in range(_stroke_count(self.side))] if self.strokes else list(self.pixels)

    @property
    def factors(self) -> tuple[int, ...]:
        return ()

    def images(self, rows: Rows) -> NDArray[np.float32]:
        """(rows, side, side), with paper at 0 and ink at 1."""
        images = _read(rows, self.pixels)[rows.index]
        images -= self.paper
        images /= self.ink - self.paper
        return images

    def encode(self, rows: Rows) -> Block:
        if not self.strokes:
            return self.images(rows).reshape(len(rows), -1).T
        whole = Rows(rows.table, np.arange(len(rows.table)), rows.parsed)
        if len(rows) < len(whole) // 20 and self not in rows.parsed:  # a few rows are not worth the whole table
            return self._strokes(rows).T
        return rows.once(self, lambda: self._strokes(whole))[rows.index].T

    def doubts(self, rows: Rows) -> dict[str, NDArray[np.bool_]]:
        images = _read(rows, self.pixels)[rows.index].reshape(len(rows), -1)
        return {"is blank": images.min(axis=1) == images.max(axis=1)}

    def _strokes(self, rows: Rows) -> NDArray[np.float32]:
        images = self.images(rows)
        return stroke_features(np.clip(images, 0, 1, out=images))


def _read(rows: Rows, pixels: tuple[str, ...]) -> NDArray[np.float32]:
    return rows.once(pixels, lambda: pictures(rows.table, tuple(rows.column(name).name for name in pixels)))


@cache
def _stroke_count(side: int) -> int:
    return stroke_features(np.zeros((1, side, side), dtype=np.float32)).shape[1]
