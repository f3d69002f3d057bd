"""Category columns: one feature per common level, and one for the rare levels together."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from softmax_lab.features.rows import Block, Rows, Share
from softmax_lab.schema import BLANK, UNSEEN, as_categories, match

MOST_LEVELS = 300


class Category(Struct, frozen=True, tag="category", tag_field="kind", forbid_unknown_fields=True):
    name: str
    levels: tuple[str, ...]
    rare: tuple[str, ...]  # seen in training, but too seldom for a weight of their own
    shares: tuple[Share, ...]  # of the training rows: each level, then the rare ones, then blanks

    def __post_init__(self) -> None:
        if len(self.shares) != len(self.levels) + 2:
            raise ValueError("a category column's shares don't match its levels")

    @classmethod
    def learn(cls, rows: Rows, name: str) -> "Category":
        found = rows.once(("category", name), lambda: as_categories(rows.column(name)))
        blanks, *rest = np.bincount(found.codes[rows.index] + 1, minlength=len(found.levels) + 1)
        counts, names = np.array(rest, dtype=int), np.array(found.levels, dtype=object)
        common = counts >= (2 if len(rows) < 2000 else 5)
        common[np.argsort(-counts, kind="stable")[MOST_LEVELS:]] = False
        shares = np.array([*counts[common], counts[~common].sum(), blanks]) / len(rows)
        known = np.append(np.flatnonzero(common), np.flatnonzero(~common & (counts > 0)))
        places = np.append(np.full(len(names), UNSEEN), BLANK).astype(np.int32)
        places[known] = np.arange(len(known))
        rows.once(("match", name, tuple(names[known])), lambda: places[found.codes])  # its own table needs no matching
        return cls(name, tuple(names[common]), tuple(names[known[common.sum() :]]), tuple(shares.tolist()))

    @property
    def features(self) -> list[str]:
        names = [
            *(f"{self.name} = {level}" for level in self.levels),
            f"{self.name} is rare",
            f"{self.name} is missing",
        ]
        return [name for name, share in zip(names, self.shares, strict=True) if share]

    @property
    def factors(self) -> tuple[int, ...]:
        shares = [share for share in self.shares if share]
        # Of two levels, one says it all.
        return (0,) if len(shares) == 2 else tuple(i for i, share in enumerate(shares) if 0.01 <= share < 1)

    def slots(self, rows: Rows) -> NDArray[np.intp]:
        """Each row's index into `shares`. A level that training never saw counts as rare."""
        codes, common = self._codes(rows), len(self.levels)
        return np.where(codes == BLANK, common + 1, np.where(codes == UNSEEN, common, np.minimum(codes, common)))

    def encode(self, rows: Rows) -> Block:
        shares, slots = np.array(self.shares), self.slots(rows)
        used = np.flatnonzero(shares)
        block = (used[:, None] == slots).astype(np.float32)
        block[:, shares[slots] == 0] = shares[used, None]  # with nothing to go on, the row is an average one
        return block

    def doubts(self, rows: Rows) -> dict[str, NDArray[np.bool_]]:
        codes = self._codes(rows)
        return {
            "was not seen in training": codes == UNSEEN,
            "is missing, which it never was in training": (codes == BLANK) & (not self.shares[-1]),
        }

    def _codes(self, rows: Rows) -> NDArray[np.integer]:
        known = self.levels + self.rare
        return rows.once(("match", self.name, known), lambda: match(rows.column(self.name), known))[rows.index]
