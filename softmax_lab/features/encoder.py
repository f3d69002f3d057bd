"""From a table's rows to the matrix that the model sees."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.features.categories import Category
from softmax_lab.features.dates import Date
from softmax_lab.features.numbers import Number, encode_numbers, learn_numbers
from softmax_lab.features.picture import Picture
from softmax_lab.features.rows import Block, Ordinary, Rows
from softmax_lab.features.scales import FARTHEST, FEWEST_PIECES, MOST_PIECES
from softmax_lab.features.words import Words
from softmax_lab.schema import Kind

FeatureSet = Literal["plain", "curves", "pairs", "strokes"]
Source = Number | Category | Date | Words | Picture
Matrix = NDArray[np.float32]  # rows by features

MOST_WORDS = 4000
WORD_CELLS = 100_000_000  # long tables get a shorter vocabulary
CURVE_CELLS = 100_000_000  # and coarser curves


class Product(Struct, frozen=True, array_like=True):
    """gain × Π (feature − centre)."""

    features: tuple[int, ...]
    centres: tuple[Ordinary, ...]
    gain: Ordinary


class Encoder(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """What was learned from the training rows. The features are each source's in turn, and then the products."""

    sources: tuple[Source, ...]
    products: tuple[Product, ...] = ()

    def __post_init__(self) -> None:
        for product in self.products:
            inside = all(0 <= feature < self.starts[-1] for feature in product.features)
            if not (inside and 2 <= len(product.features) == len(product.centres) <= 20):
                raise ValueError("a product refers to features that don't exist")

    @classmethod
    def learn(
        cls, rows: Rows, kinds: Mapping[str, Kind], pixels: tuple[str, ...], shape: FeatureSet, standardise: bool = True
    ) -> "Encoder":
        """Learn each source. Products are added afterwards, by `softmax_lab.features.products`."""
        pieces = max(affordable_pieces(rows, kinds), FEWEST_PIECES) if shape in ("curves", "pairs") else 0
        texts = sum(kind is Kind.TEXT for kind in kinds.values())
        sources: list[Source] = [Picture.learn(rows, pixels, standardise, shape == "strokes")] if pixels else []
        names = [name for name, kind in kinds.items() if kind is Kind.NUMBER]
        numbers = learn_numbers(rows, names, standardise or pieces > 0, pieces)
        for name, kind in kinds.items():
            if kind is Kind.NUMBER:
                sources.append(next(numbers))
            elif kind is Kind.DATE:
                sources.append(Date.learn(rows, name, pieces))
            elif kind is Kind.TEXT:
                most = min(MOST_WORDS * min(texts, 2), WORD_CELLS // len(rows.table)) // texts
                sources.append(Words.learn(rows, name, most))
            else:
                sources.append(Category.learn(rows, name))
        return cls(tuple(sources))

    @cached_property
    def starts(self) -> list[int]:
        """Source s has the features from starts[s] up to starts[s + 1]."""
        return np.cumsum([0, *(len(source.features) for source in self.sources)]).tolist()

    @property
    def width(self) -> int:
        return self.starts[-1] + len(self.products)

    @cached_property
    def features(self) -> list[str]:
        """A readable name for each feature. They hold the user's text."""
        names = [name for source in self.sources for name in source.features]
        return names + [_product_name([names[f] for f in product.features]) for product in self.products]

    @property
    def columns(self) -> list[str]:
        """The columns that a table needs in order to be encoded."""
        return [name for s in self.sources for name in (s.pixels if isinstance(s, Picture) else [s.name])]

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """The source of each feature that is not a product."""
        return np.repeat(np.arange(len(self.sources)), np.diff(self.starts))

    def encode(self, rows: Rows) -> Matrix:
        if len(rows) * self.width > limits.MATRIX_CELLS:
            raise InputError(
                f"{len(rows):,} rows with {self.width:,} features each are more than the limit of "
                f"{limits.MATRIX_CELLS:,} numbers. Leave out columns with many different values, or use fewer rows."
            )
        if len(self.sources) == 1 and not self.products:
            return next(self._parts(rows)).T
        block, done = np.empty((self.width, len(rows)), dtype=np.float32), 0
        for part in self._parts(rows):
            block[done : done + len(part)] = part
            done += len(part)
        products = block[done:]
        with np.errstate(over="ignore", invalid="ignore"):  # only high powers of wild cells, which are capped below
            for out, product in zip(products, self.products, strict=True):
                out[:] = product.gain
                for feature, centre in zip(product.features, product.centres, strict=True):
                    out *= block[feature] - centre
        if not -FARTHEST < products.min(initial=0) <= products.max(initial=0) < FARTHEST:
            np.clip(np.nan_to_num(products, copy=False), -FARTHEST, FARTHEST, out=products)
        return block.T

    def _parts(self, rows: Rows) -> Iterator[Block]:
        """The sources' features in order. Neighbouring numbers are encoded together."""
        numbers: list[Number] = []
        for source in self.sources:
            if isinstance(source, Number):
                numbers.append(source)
                continue
            yield from encode_numbers(rows, numbers)
            yield source.encode(rows)
            numbers = []
        yield from encode_numbers(rows, numbers)


def affordable_pieces(rows: Rows, kinds: Mapping[str, Kind]) -> int:
    """The most pieces that each number's curve may have in this table."""
    numbers = sum(kind in (Kind.NUMBER, Kind.DATE) for kind in kinds.values())
    return min(MOST_PIECES, CURVE_CELLS // len(rows.table) // max(numbers, 1) - 2)


def _product_name(factors: list[str]) -> str:
    raised = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
    powers = {name: factors.count(name) for name in factors}
    return " × ".join(name + (str(power).translate(raised) if power > 1 else "") for name, power in powers.items())
