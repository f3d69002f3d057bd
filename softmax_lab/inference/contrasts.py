"""The coefficients against any reference class, from one fit and without its rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softmax_lab.inference.design import Term

LEAK = 1e-6  # a coefficient that a flat direction moves by more than this has no estimate


@dataclass(frozen=True, eq=False)
class Contrasts:
    terms: tuple[Term, ...]  # the intercept and those kept
    sizes: np.ndarray  # (k,) rows in each class
    theta: np.ndarray  # (k, n+1), in whitened coordinates, as are the next two
    root: np.ndarray  # (k, n+1, r): theta's covariance is root rootᵀ
    flat: np.ndarray  # (k, n+1, r): directions that the likelihood's limit leaves free
    mix: np.ndarray  # from whitened coordinates to scaled terms
    unscale: np.ndarray  # from those to original units

    def exist(self, reference: int) -> np.ndarray:
        """(k, n+1): the coefficients against a class that no flat direction moves."""
        moves = self.mix @ (self.flat - self.flat[reference])
        moves *= np.linalg.norm(moves, axis=2, keepdims=True) > LEAK * np.linalg.norm(self.mix, axis=1, keepdims=True)
        sizes, intercept = np.linalg.norm(moves, axis=2), self.unscale[0]
        exist = sizes == 0
        exist[:, 0] = np.linalg.norm(intercept @ moves, axis=1) <= LEAK * sizes @ np.abs(intercept)
        return exist

    def has_slopes(self, reference: int) -> bool:
        return bool(np.delete(self.exist(reference), reference, 0)[:, 1:].any())

    @cached_property
    def usual_reference(self) -> int:
        """The commonest class, passing over any against which separation leaves no slope to estimate."""
        order = np.argsort(-self.sizes, kind="stable").tolist()
        return next(filter(self.has_slopes, order), order[0])

    def against(self, reference: int) -> Iterator[dict[Term, tuple[float, float]]]:
        """For each class, the estimate and standard error of each term that has them."""
        back = self.unscale @ self.mix
        values = (self.theta - self.theta[reference]) @ back.T
        errors = np.hypot.reduce(back @ (self.root - self.root[reference]), axis=2, initial=0.0)
        for rows in zip(values.tolist(), errors.tolist(), self.exist(reference), strict=True):
            yield {term: (value, error) for term, value, error, exists in zip(self.terms, *rows, strict=True) if exists}
