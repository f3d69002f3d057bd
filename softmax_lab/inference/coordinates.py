"""Coordinates in which a design is well conditioned, and the collinear terms that have none of their own."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from softmax_core.objective import blocks
from softmax_lab.inference.design import Design, Term

COLLINEAR = 1e-7  # the share of a term's length that the terms before it must leave unexplained
SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Coordinates:
    terms: tuple[Term, ...]  # those kept
    set_aside: dict[Term, tuple[Term, ...]]  # each with the kept terms that add up to it
    centres: np.ndarray
    scales: np.ndarray
    scaled: np.ndarray  # (m, n): (X − centres) / scales
    white: np.ndarray  # (m, n): [1, white] = [1, scaled] @ mix
    mix: np.ndarray  # (n+1, n+1), upper triangular

    def places(self, *columns: str) -> np.ndarray:
        """Which of the kept terms come from these columns."""
        return np.flatnonzero([term.column in columns for term in self.terms])

    def only(self, columns: Iterable[str]) -> np.ndarray:
        """As `white`, for the kept terms of some columns."""
        others = np.setdiff1d(np.arange(len(self.terms)), self.places(*columns))
        return self.white @ np.linalg.qr(self.mix[others + 1, 1:].T, "complete").Q[:, len(others) :]

    @property
    def unscale(self) -> np.ndarray:
        """From coefficients of the scaled terms to coefficients in original units."""
        matrix = np.diag([1.0, *1 / self.scales])
        matrix[0, 1:] = -self.centres / self.scales
        return matrix


def coordinates(design: Design) -> Coordinates:
    """Medians set the scales and every row counts as one unit of length, so no outlier can flatten the other rows."""
    centres, scales = np.array(
        [_typical(x) if term.level is None else (0.0, 1.0) for term, x in zip(design.terms, design.X.T, strict=True)]
    ).T
    scaled = design.X - centres
    scaled /= scales
    R = _triangle(np.vstack([_triangle(unit_rows(scaled[rows])) for rows in blocks(*scaled.shape)]))
    kept = _independent(R)
    lost = np.setdiff1d(np.arange(R.shape[1]), kept)
    Q, triangle = np.linalg.qr(R[:, kept])
    mix = np.linalg.inv(triangle)
    lengths = np.linalg.norm(R, axis=0)
    recipes = np.abs(mix @ Q.T @ R[:, lost]).T * lengths[kept] / lengths[lost, None]
    places = kept[1:] - 1
    terms = tuple(design.terms[place] for place in places)
    set_aside = {
        design.terms[place - 1]: tuple(term for term, share in zip(terms, recipe[1:], strict=True) if share > 1e-5)
        for place, recipe in zip(lost, recipes, strict=True)
    }
    scaled, mix = scaled[:, places] if len(lost) else scaled, mix / mix[0, 0]
    white = (mix[1:, 1:].T @ scaled.T + mix[:1, 1:].T).T
    return Coordinates(terms, set_aside, centres[places], scales[places], scaled, white, mix)


def row_lengths(X: np.ndarray) -> np.ndarray:
    """With the leading 1."""
    return np.sqrt(1 + np.einsum("ij,ij->i", X, X))


def unit_rows(X: np.ndarray) -> np.ndarray:
    """With the leading 1. Scaling a row changes neither collinearity nor separation."""
    return (np.vstack([np.ones(len(X)), X.T]) / row_lengths(X)).T


def _triangle(A: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.qr(A, "r"))


def _typical(x: np.ndarray) -> tuple[float, float]:
    """The middle and the spread of a column's distinct values."""
    values = np.unique(x[:: len(x) // SAMPLE + 1])
    values = values if len(values) > 2 else np.unique(x)
    centre = values[(len(values) - 1) // 2]
    gaps = np.sort(np.abs(values - centre))[1:]
    return centre, gaps[(len(gaps) - 1) // 2]


def _independent(R: np.ndarray) -> np.ndarray:
    """The columns that are not combinations of earlier ones, by Gram–Schmidt, twice over for accuracy."""
    basis, kept = np.empty(R.shape[::-1]), list[int]()
    for place, column in enumerate(R.T):
        rest, known = column, basis[: len(kept)]
        for _ in range(2):
            rest = rest - known @ rest @ known
        if (length := np.linalg.norm(rest)) > COLLINEAR * np.linalg.norm(column):
            basis[len(kept)] = rest / length
            kept.append(place)
    return np.array(kept)
