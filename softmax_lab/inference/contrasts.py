"""From the fit's own coordinates to coefficients against a reference class, in the columns' original units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softmax_lab.inference.coordinates import Coordinates

FLAT_TOLERANCE = 1e-6  # a coefficient that a flat direction moves by more than this has no estimate


@dataclass(frozen=True, eq=False)
class Contrasts:
    """A fit's weights and their covariance. Index 0 of the n+1 is the intercept, and the rest are the kept terms."""

    coordinates: Coordinates
    theta: np.ndarray  # (k, n+1), in whitened coordinates, as are the next two
    root: np.ndarray  # (k, n+1, r): theta's covariance is root rootᵀ
    flat: np.ndarray  # (k, n+1, f): the directions that separation leaves undetermined

    def exist(self, reference: int) -> np.ndarray:
        """Return a mask (k, n+1) of the coefficients against the class index `reference` that are estimable.

        A coefficient is estimable if it does not change along any direction in which the likelihood is flat.
        """
        if not self.flat.size:
            return np.ones(self.theta.shape, bool)
        whitening, intercept = self.coordinates.whitening, self.coordinates.unscale[0]
        moves = whitening @ (self.flat - self.flat[reference])
        moves[np.linalg.norm(moves, axis=2) <= FLAT_TOLERANCE * np.linalg.norm(whitening, axis=1)] = 0
        sizes = np.linalg.norm(moves, axis=2)
        exist = sizes == 0
        exist[:, 0] = np.linalg.norm(intercept @ moves, axis=1) <= FLAT_TOLERANCE * sizes @ np.abs(intercept)
        return exist

    @cached_property
    def estimable(self) -> np.ndarray:
        """Which kept terms have an estimate in every class, whatever the reference, (n,)."""
        return np.asarray(self.exist(0)[:, 1:].all(0))

    def has_slopes(self, reference: int) -> bool:
        """Return whether any coefficient but an intercept has an estimate against this class."""
        return bool(np.delete(self.exist(reference), reference, 0)[:, 1:].any())

    def usual_reference(self, class_sizes: np.ndarray) -> int:
        """Return the index of the most frequent class, skipping any against which only intercepts are estimable."""
        order = np.argsort(-class_sizes, kind="stable").tolist()
        return next(filter(self.has_slopes, order), order[0])

    @cached_property
    def to_original(self) -> np.ndarray:
        """The matrix (n+1, n+1) that turns a class's whitened weights into coefficients in original units."""
        return np.asarray(self.coordinates.unscale @ self.coordinates.whitening)

    def against(self, reference: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the coefficients against a class and their standard errors, each (k, n+1), NaN where there is none."""
        values = (self.theta - self.theta[reference]) @ self.to_original.T
        errors = np.hypot.reduce(self.to_original @ (self.root - self.root[reference]), axis=2, initial=0.0)
        exist = self.exist(reference)
        return np.where(exist, values, np.nan), np.where(exist, errors, np.nan)

    def constraints(self, places: np.ndarray) -> np.ndarray:
        """Return C, (q, k(n+1)), where C @ theta.ravel() = 0 if the kept terms at indices `places` have no effect."""
        classes = np.eye(len(self.theta))
        return np.kron(classes[1:] - classes[0], self.coordinates.whitening[places + 1])
