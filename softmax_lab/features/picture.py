"""The pixel columns of a table of images, under one encoder: raw pixels, or the directions of their strokes."""

from math import isqrt
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from softmax_lab.errors import InputError
from softmax_lab.features.base import ColumnEncoder, Contrast, Positions
from softmax_lab.features.drift import SAMPLE, Drift, Reference, moved_on_average
from softmax_lab.features.fields import Ordinary
from softmax_lab.features.images import pictures
from softmax_lab.features.phrases import repeated
from softmax_lab.features.strokes import FEATURES, GRID, stroke_features
from softmax_lab.schema import Kind, TypedRows, Value
from softmax_lab.tables.arrays import Flags

if TYPE_CHECKING:
    from softmax_lab.features.sql import Sql, Steps

NAME = "the picture"
REGIONS = ("top left", "top", "top right", "left", "middle", "right", "bottom left", "bottom", "bottom right")


class PictureEncoder(ColumnEncoder, frozen=True, tag="picture"):
    """A square greyscale image, scaled so that the background (`paper`) is 0 and a full stroke (`ink`) is 1."""

    kind: ClassVar[Kind] = Kind.NUMBER
    quotes_cells: ClassVar[bool] = False

    pixels: tuple[str, ...]  # the columns, row by row
    paper: Ordinary  # the value of the background
    ink: Ordinary  # the value of a full stroke; raw, unscaled pixels have paper 0 and ink 1
    strokes: bool  # the features are stroke directions, and not the pixels themselves

    def __post_init__(self) -> None:
        if self.side < 2 or self.side**2 != len(self.pixels) or self.paper == self.ink:
            raise ValueError("a picture's pixels are inconsistent")

    @classmethod
    def learn(cls, rows: TypedRows, pixels: tuple[str, ...], standardise: bool, strokes: bool) -> "PictureEncoder":
        """Learn the values of paper and ink from training rows. Pixels that are not standardised stay as they are."""
        if not (standardise or strokes):
            return cls(NAME, pixels, 0.0, 1.0, strokes)
        sample = _all_pictures(rows, pixels)[rows.index[:: max(1, len(rows) // 1000)]]
        low, high = float(sample.min()), float(sample.max())
        high = high if high > low else low + 1
        dark_on_light = sample[:, [0, -1]].mean() > (low + high) / 2
        return cls(NAME, pixels, high, low, strokes) if dark_on_light else cls(NAME, pixels, low, high, strokes)

    @property
    def side(self) -> int:
        """The number of pixels along each side."""
        return isqrt(len(self.pixels))

    @property
    def columns(self) -> tuple[str, ...]:
        return self.pixels

    @property
    def feature_names(self) -> list[str]:
        return [f"stroke {number + 1}" for number in range(FEATURES)] if self.strokes else list(self.pixels)

    @property
    def typical_value(self) -> Value:
        return self.paper

    @property
    def parts(self) -> dict[str, Positions]:
        side = GRID if self.strokes else self.side
        third = (6 * np.arange(side) + 3) // (2 * side)
        regions = np.resize(3 * third[:, None] + third, self.width)  # the features are square grids, row by row
        return {f"{self.name}'s {region}": np.flatnonzero(regions == number) for number, region in enumerate(REGIONS)}

    def images(self, rows: TypedRows) -> NDArray[np.float32]:
        """Return the rows' pictures, with paper at 0 and ink at 1: (rows, side, side)."""
        images = _all_pictures(rows, self.pixels)[rows.index]
        images -= self.paper
        images /= self.ink - self.paper
        return images

    def encode(self, rows: TypedRows) -> NDArray[np.float32]:
        if not self.strokes:
            return self.images(rows).reshape(len(rows), len(self.pixels))
        whole = rows.whole_table()
        if len(rows) < len(whole) // 20 and self not in rows.parsed:  # too few to encode and cache all rows
            return self._encode_strokes(rows)
        return rows.once(self, lambda: self._encode_strokes(whole))[rows.index]

    def sql_features(self, steps: "Steps") -> "list[Sql]":
        if self.strokes:
            raise InputError(
                f"The stroke directions of the picture in “{self.pixels[0]}” to “{self.pixels[-1]}” are more than SQL "
                "can encode. Train on the plain pixels (--shape plain), or score with softmax-lab predict."
            )
        scaled, contrast = "(COALESCE(:pixel, 0) - :paper) / :contrast", self.ink - self.paper
        return [
            steps.expression(scaled, pixel=steps.number(name), paper=self.paper, contrast=contrast)
            for name in self.pixels
        ]

    def describe(self) -> str:
        return f"A picture of {self.side} × {self.side} pixels"

    def warnings(self, rows: TypedRows) -> dict[str, Flags]:
        images = _all_pictures(rows, self.pixels)[rows.index].reshape(len(rows), len(self.pixels))
        return {"is blank": images.min(axis=1) == images.max(axis=1)}

    def drift(self, rows: TypedRows, reference: Reference) -> Drift | None:
        if moved_on_average(self.encode(rows.sample(SAMPLE)), reference):
            return Drift(self.name, 1.0, "looks different from training's, on average")
        return None

    def phrases(self, rows: TypedRows, label: str, contrast: Contrast) -> pa.Array:
        return repeated(label, len(rows))

    def _encode_strokes(self, rows: TypedRows) -> NDArray[np.float32]:
        images = self.images(rows)
        return stroke_features(np.clip(images, 0, 1, out=images))


def _all_pictures(rows: TypedRows, pixels: tuple[str, ...]) -> NDArray[np.float32]:
    """Return the picture in every row of the table, in the file's own units: (table rows, side, side)."""
    return rows.once(pixels, lambda: pictures(rows.table, tuple(rows.column(name).name for name in pixels)))
