"""From typed rows to the matrix that the model sees: every column's encoder, and the products of their features."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from softmax_core import Matrix, hstack, to_dense
from softmax_lab import limits
from softmax_lab.errors import InputError
from softmax_lab.features.base import ColumnEncoder, Positions
from softmax_lab.features.categories import MOST_LEVELS, CategoryEncoder
from softmax_lab.features.choices import ChoicesEncoder
from softmax_lab.features.dates import DateEncoder
from softmax_lab.features.embedder import Embedder
from softmax_lab.features.embeddings import EmbeddingEncoder
from softmax_lab.features.fields import Ordinary
from softmax_lab.features.numbers import NumberEncoder, encode_numbers, learn_numbers
from softmax_lab.features.picture import PictureEncoder
from softmax_lab.features.scales import FARTHEST, FEWEST_PIECES, MOST_PIECES
from softmax_lab.features.text import TextEncoder
from softmax_lab.features.text_features import TextFeatures, learn_text
from softmax_lab.progress import Progress
from softmax_lab.schema import ColumnFormat, Kind, TypedRows
from softmax_lab.tables import Table

FeatureSet = Literal["plain", "curves", "pairs", "strokes"]
AnyColumnEncoder = (
    NumberEncoder | DateEncoder | CategoryEncoder | ChoicesEncoder | TextEncoder | EmbeddingEncoder | PictureEncoder
)

CURVE_CELLS = 100_000_000  # the budget of rows × spline features, so long tables get fewer segments
MOST_FACTORS_IN_PRODUCT = 20


class Product(Struct, frozen=True, array_like=True):
    """An interaction or power term: gain × Π (feature − centre), over the features with these indices."""

    features: tuple[int, ...]
    centres: tuple[Ordinary, ...]
    gain: Ordinary


class Encoder(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """The fitted transform from typed rows to features: each column encoder's in turn, then the interactions."""

    formats: dict[str, ColumnFormat]  # by which each column was parsed; a picture's pixels are plain numbers
    column_encoders: tuple[AnyColumnEncoder, ...]
    products: tuple[Product, ...] = ()

    def __post_init__(self) -> None:
        picture = self.picture
        kinds = {encoder.name: encoder.kind for encoder in self.column_encoders if encoder is not picture}
        if len(self.slices) != len(self.column_encoders):
            raise ValueError("a column is encoded twice")
        if kinds != {name: format.kind for name, format in self.formats.items()}:
            raise ValueError("the columns' formats don't match their encoders")
        for product in self.products:
            inside = all(0 <= feature < self.products_start for feature in product.features)
            if not (inside and 2 <= len(product.features) == len(product.centres) <= MOST_FACTORS_IN_PRODUCT):
                raise ValueError("a product refers to features that don't exist")

    @classmethod
    def learn(
        cls,
        rows: TypedRows,
        kinds: Mapping[str, Kind],
        pixels: tuple[str, ...],
        feature_set: FeatureSet,
        standardise: bool = True,
        *,
        text: TextFeatures = "words",
        embedder: Embedder | None = None,
        max_width: int | None = None,
    ) -> "Encoder":
        """Learn an encoder for each column in `kinds`, and one for the `pixels` if there are any, from training rows.

        `max_width` cuts vocabularies and levels short, to keep within about that many features. Products are added
        afterwards, by `softmax_lab.features.products`.
        """
        pieces = max(affordable_pieces(rows, kinds), FEWEST_PIECES) if feature_set in ("curves", "pairs") else 0
        formats = {name: rows.format(name, kind) for name, kind in kinds.items()}
        numbers = [name for name, kind in kinds.items() if kind is Kind.NUMBER]
        texts = [name for name, kind in kinds.items() if kind is Kind.TEXT]
        learned: dict[str, AnyColumnEncoder] = {
            encoder.name: encoder for encoder in learn_numbers(rows, numbers, standardise or pieces > 0, pieces)
        }
        for name, format in formats.items():
            if format.kind is Kind.DATE:
                learned[name] = DateEncoder.learn(rows, name, pieces)
            elif format.separator:
                learned[name] = ChoicesEncoder.learn(rows, name)
            elif format.kind is Kind.CATEGORY:
                learned[name] = CategoryEncoder.learn(rows, name, max_width // 2 if max_width else MOST_LEVELS)
        room = None if max_width is None else max(0, max_width - sum(encoder.width for encoder in learned.values()))
        for name in texts:
            learned[name] = learn_text(rows, name, text, embedder, None if room is None else room // len(texts))
        picture = [PictureEncoder.learn(rows, pixels, standardise, feature_set == "strokes")] if pixels else []
        return cls(formats, (*picture, *(learned[name] for name in kinds)))

    def __getitem__(self, name: str) -> ColumnEncoder:
        """Return the encoder of that name."""
        return self._by_name[name]

    @cached_property
    def picture(self) -> PictureEncoder | None:
        """The encoder of the pixel columns, if the rows are pictures."""
        return next((encoder for encoder in self.column_encoders if isinstance(encoder, PictureEncoder)), None)

    @cached_property
    def columns(self) -> list[str]:
        """The columns that a table needs in order to be encoded."""
        return [name for encoder in self.column_encoders for name in encoder.columns]

    @cached_property
    def slices(self) -> dict[str, slice]:
        """Each column encoder's features, by its name."""
        bounds = pairwise(accumulate((encoder.width for encoder in self.column_encoders), initial=0))
        return {encoder.name: slice(*span) for encoder, span in zip(self.column_encoders, bounds, strict=True)}

    @cached_property
    def products_start(self) -> int:
        """The number of features that are not products."""
        return max((span.stop for span in self.slices.values()), default=0)

    @property
    def width(self) -> int:
        """The number of features."""
        return self.products_start + len(self.products)

    @cached_property
    def dense_width(self) -> int:
        """The number of features that are held densely."""
        return self.width - sum(encoder.width - encoder.dense_width for encoder in self._sparse_encoders)

    @cached_property
    def feature_names(self) -> list[str]:
        """A readable name for each feature. The names contain the user's text, unescaped."""
        names = [name for encoder in self.column_encoders for name in encoder.feature_names]
        return names + [_product_name([names[feature] for feature in product.features]) for product in self.products]

    @cached_property
    def owners(self) -> Positions:
        """For each feature that is not a product, the position of its encoder in `column_encoders`."""
        return np.repeat(np.arange(len(self.slices)), [span.stop - span.start for span in self.slices.values()])

    @property
    def notices(self) -> list[str]:
        """A message for each size limit that truncated a column's levels or vocabulary."""
        return [notice for encoder in self.column_encoders for notice in encoder.notices]

    def with_products(self, products: tuple[Product, ...]) -> "Encoder":
        """Return the same column encoders with these products."""
        return Encoder(self.formats, self.column_encoders, products)

    def kept_features(self, names: Collection[str]) -> Positions:
        """Return the indices of the features that `select(names)` keeps, in its order."""
        wanted = set(names)
        kept = np.array([name in wanted for name in self.slices], bool)[self.owners]
        return np.flatnonzero([*kept, *(kept[list(product.features)].all() for product in self.products)])

    def select(self, names: Collection[str]) -> "Encoder":
        """Return an encoder with only the named column encoders, and the products among them."""
        wanted, kept = set(names), self.kept_features(names).tolist()
        new_index = {feature: number for number, feature in enumerate(kept)}
        products = (self.products[feature - self.products_start] for feature in kept if feature >= self.products_start)
        return Encoder(
            {name: format for name, format in self.formats.items() if name in wanted},
            tuple(encoder for encoder in self.column_encoders if encoder.name in wanted),
            tuple(Product(tuple(new_index[f] for f in old.features), old.centres, old.gain) for old in products),
        )

    def parse(self, table: Table) -> TypedRows:
        """Return a table's rows for scoring. The saved formats settle any spelling that the table leaves ambiguous."""
        return TypedRows.for_scoring(table, self.formats)

    def prepare(self, rows: TypedRows, progress: Progress) -> None:
        """Do the slow part of encoding these rows, which is embedding their texts, with progress."""
        for encoder in self.column_encoders:
            encoder.prepare(rows, progress)

    def stored_numbers(self, rows: TypedRows) -> int:
        """Return about how many numbers `encode(rows)` holds, without encoding."""
        sparse = (encoder.stored_numbers(rows) - len(rows) * encoder.dense_width for encoder in self._sparse_encoders)
        return len(rows) * self.dense_width + sum(sparse)

    def encode(self, rows: TypedRows) -> Matrix:
        """Return the rows' features in float32: (rows, width).

        It is a NumPy array, unless text or a category with many levels makes some of its columns sparse.
        """
        rows = rows.in_terms_of(self.formats)
        if self.stored_numbers(rows) > limits.MATRIX_CELLS:
            raise InputError(
                f"{len(rows):,} rows with {self.width:,} features each are more than the limit of "
                f"{limits.MATRIX_CELLS:,} numbers. Leave out columns with many different values, or use fewer rows."
            )
        if len(self.column_encoders) == 1 and not self.products:
            return next(self._encode_blocks(rows))
        if self.dense_width < self.width:
            X = hstack(list(self._encode_blocks(rows)))
            return hstack([X, self._sparse_products(X)]) if self.products else X
        features, done = np.empty((self.width, len(rows)), dtype=np.float32), 0  # each feature is contiguous
        for block in self._encode_blocks(rows):
            features[done : (done := done + block.shape[1])] = to_dense(block).T
        self._write_products(features, features[done:])
        return features.T

    def encode_dense(self, rows: TypedRows) -> NDArray[np.float32]:
        """Return `encode(rows)` as a NumPy array, which for text is only wise for a few rows."""
        return to_dense(self.encode(rows))

    @cached_property
    def _sparse_encoders(self) -> list[ColumnEncoder]:
        others = (encoder for encoder in self.column_encoders if not isinstance(encoder, NumberEncoder))
        return [encoder for encoder in others if encoder.dense_width < encoder.width]

    @cached_property
    def _by_name(self) -> dict[str, ColumnEncoder]:
        return {encoder.name: encoder for encoder in self.column_encoders}

    def _encode_blocks(self, rows: TypedRows) -> Iterator[Matrix]:
        """Yield the column encoders' features in order. Neighbouring numbers are encoded together."""
        numbers: list[NumberEncoder] = []
        for encoder in self.column_encoders:
            if isinstance(encoder, NumberEncoder):
                numbers.append(encoder)
                continue
            yield from encode_numbers(rows, numbers)
            yield encoder.encode(rows)
            numbers = []
        yield from encode_numbers(rows, numbers)

    def _sparse_products(self, X: Matrix) -> NDArray[np.float32]:
        """Return the interaction features (rows, products), given the columns' features as a partly sparse matrix."""
        factors = sorted({feature for product in self.products for feature in product.features})
        values = np.ascontiguousarray(to_dense(X[:, factors]).T)
        products = np.empty((len(self.products), X.shape[0]), np.float32)
        self._write_products(dict(zip(factors, values, strict=True)), products)
        return products.T

    def _write_products(
        self, features: NDArray[np.float32] | Mapping[int, np.ndarray], out: NDArray[np.float32]
    ) -> None:
        """Write the products into `out` (products, rows). `features[f]` is feature f in every row."""
        with np.errstate(over="ignore", invalid="ignore"):  # high powers of outliers overflow, and are clipped below
            for values, product in zip(out, self.products, strict=True):
                values[:] = product.gain
                for feature, centre in zip(product.features, product.centres, strict=True):
                    values *= features[feature] - centre
        if not -FARTHEST < out.min(initial=0) <= out.max(initial=0) < FARTHEST:
            np.clip(np.nan_to_num(out, copy=False), -FARTHEST, FARTHEST, out=out)


def affordable_pieces(rows: TypedRows, kinds: Mapping[str, Kind]) -> int:
    """Return the maximum number of spline segments for each number or date column, within CURVE_CELLS in all."""
    numbers = sum(kind in (Kind.NUMBER, Kind.DATE) for kind in kinds.values())
    return min(MOST_PIECES, CURVE_CELLS // len(rows.table) // max(numbers, 1) - 2)


def _product_name(factors: list[str]) -> str:
    """Return a name such as "a² × b"."""
    raised = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
    powers = {name: factors.count(name) for name in factors}
    return " × ".join(name + (str(power).translate(raised) if power > 1 else "") for name, power in powers.items())
