"""Whitening a design matrix so that it is well conditioned, and dropping its collinear terms."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from softmax_core import blocks
from softmax_lab.inference.design import Design
from softmax_lab.inference.terms import Term

COLLINEARITY_TOLERANCE = 1e-7  # the share of a term's length that the terms before it must leave unexplained
SAMPLE = 2000  # rows from which a term's centre and scale are taken


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The maps from original units to scaled terms, and from those to whitened coordinates."""

    terms: tuple[Term, ...]  # those kept, n of them
    set_aside: dict[Term, tuple[Term, ...]]  # each dropped term, with the kept terms that it is a combination of
    centres: np.ndarray  # (n,): scaled = (X − centres) / scales
    scales: np.ndarray
    whitening: np.ndarray  # (n+1, n+1), upper triangular: [1, white] = [1, scaled] @ whitening

    def places(self, sources: Collection[str]) -> np.ndarray:
        """Return the indices of the kept terms that belong to these columns or interactions."""
        return np.flatnonzero([term.source in sources for term in self.terms])

    def without(self, white: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return whitened coordinates (m, n − len(places)) of the model that lacks the terms at `places`."""
        return white @ np.linalg.qr(self.whitening[places + 1, 1:].T, "complete").Q[:, len(places) :]

    def only(self, white: np.ndarray, sources: Collection[str]) -> np.ndarray:
        """Return whitened coordinates of the model that has only the terms of these columns or interactions."""
        return self.without(white, np.setdiff1d(np.arange(len(self.terms)), self.places(sources)))

    def scaled(self, design: Design) -> np.ndarray:
        """Return the kept terms, centred and scaled, (m, n)."""
        X = design.matrix(self.terms)
        X -= self.centres
        X /= self.scales
        return X

    @property
    def unscale(self) -> np.ndarray:
        """The matrix (n+1, n+1) that turns coefficients of the scaled terms into coefficients in original units."""
        matrix = np.diag([1.0, *1 / self.scales])
        matrix[0, 1:] = -self.centres / self.scales
        return matrix


def whiten(design: Design) -> tuple[Coordinates, np.ndarray]:
    """Return the whitening transform of a design, and its design matrix in whitened coordinates, (m, n).

    Terms are scaled by medians and rows are normalised to unit length, so that an outlier can't dominate the transform.
    """
    scaled = design.matrix(design.terms)
    is_indicator = [all(factor.level is not None for factor in term.factors) for term in design.terms]
    centres, scales = np.array(
        [(0.0, 1.0) if indicator else _centre_and_scale(x) for indicator, x in zip(is_indicator, scaled.T, strict=True)]
    ).T
    scaled -= centres
    scaled /= scales
    R = _cholesky_factor(scaled)
    kept, set_aside = np.arange(len(design.terms) + 1), {}
    if R is None:
        R = _qr_factor(np.vstack([_qr_factor(unit_rows(scaled[rows])) for rows in blocks(*scaled.shape)]))
        kept = _independent_columns(R)
        set_aside = _collinear_terms(design.terms, R, kept)
        scaled, R = scaled[:, kept[1:] - 1], _qr_factor(R[:, kept])
    whitening = np.linalg.inv(R) * R[0, 0]
    white = whitening[1:, 1:].T @ scaled.T
    white += whitening[:1, 1:].T
    term_indices = kept[1:] - 1
    terms = tuple(design.terms[index] for index in term_indices)
    return Coordinates(terms, set_aside, centres[term_indices], scales[term_indices], whitening), white.T


def row_lengths(X: np.ndarray) -> np.ndarray:
    """Return the length of each row of X (m, n) with a 1 put before it, (m,)."""
    return np.sqrt(1 + np.einsum("ij,ij->i", X, X))


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Return [1, X] with rows of length 1, (m, n+1). Scaling a row changes neither collinearity nor separation."""
    rows = np.empty((X.shape[1] + 1, len(X)))
    rows[0] = 1 / row_lengths(X)
    np.multiply(X.T, rows[0], out=rows[1:])
    return rows.T


def _qr_factor(A: np.ndarray) -> np.ndarray:
    """The R of A = QR."""
    return np.asarray(np.linalg.qr(A, "r"))


def _cholesky_factor(X: np.ndarray) -> np.ndarray | None:
    """Return the R of `unit_rows(X)` = QR, by Cholesky on the Gram matrix, or None if X is nearly collinear."""
    gram = sum(part.T @ part for part in (unit_rows(X[rows]) for rows in blocks(len(X), 4 * X.shape[1])))
    lengths = np.sqrt(np.diag(gram))
    if not lengths.all() or np.linalg.eigvalsh(gram / np.outer(lengths, lengths))[0] < 1e-6:
        return None
    return np.linalg.cholesky(gram).T


def _centre_and_scale(x: np.ndarray) -> tuple[float, float]:
    """The median of a term's distinct values, and their median distance from it."""
    values = np.unique(x[:: len(x) // SAMPLE + 1])
    values = values if len(values) > 2 else np.unique(x)
    centre = values[(len(values) - 1) // 2]
    distances = np.sort(np.abs(values - centre))[1:]
    return centre, distances[(len(distances) - 1) // 2] if len(distances) else 1.0


def _independent_columns(R: np.ndarray) -> np.ndarray:
    """The indices of the columns that are not combinations of earlier ones, by Gram–Schmidt, twice for accuracy."""
    basis, kept = np.empty(R.shape[::-1]), list[int]()
    for index, column in enumerate(R.T):
        rest, known = column, basis[: len(kept)]
        for _ in range(2):
            rest = rest - known @ rest @ known
        if (length := np.linalg.norm(rest)) > COLLINEARITY_TOLERANCE * np.linalg.norm(column):
            basis[len(kept)] = rest / length
            kept.append(index)
    return np.array(kept)


def _collinear_terms(terms: tuple[Term, ...], R: np.ndarray, kept: np.ndarray) -> dict[Term, tuple[Term, ...]]:
    """Map each dropped term to the kept terms that it is a linear combination of. R's column 0 is the intercept's."""
    dropped, lengths = np.setdiff1d(np.arange(R.shape[1]), kept), np.linalg.norm(R, axis=0)
    Q, triangle = np.linalg.qr(R[:, kept])
    parts = np.abs(np.linalg.solve(triangle, Q.T @ R[:, dropped])).T * lengths[kept]
    return {
        terms[index - 1]: tuple(terms[other - 1] for other in kept[part > 1e-5 * lengths[index]] if other)
        for index, part in zip(dropped, parts, strict=True)
    }
