"""Softmax regression in NumPy: arrays in, arrays out. `reference.py` is the place to start reading.

theta is (k, n+1), with the intercepts in column 0. X is (m, n) with no column of ones, and may be a NumPy array, a
SciPy sparse matrix or a MixedMatrix.
"""

from softmax_core.descent import descent
from softmax_core.driver import TOLERANCE, Fit, Iterate, Snapshot, Stop, minimise
from softmax_core.lasso import largest_l1, lasso_path
from softmax_core.logits import cross_entropy, log_softmax, scores, softmax
from softmax_core.matrices import Matrix, MixedMatrix, blocks, hstack, stored_numbers, to_dense
from softmax_core.objective import Objective
from softmax_core.quasi_newton import MAX_HESSIAN_SIDE, lbfgs, newton
from softmax_core.solver import fit, fit_path

__all__ = [
    "MAX_HESSIAN_SIDE", "TOLERANCE", "Fit", "Iterate", "Matrix", "MixedMatrix", "Objective", "Snapshot", "Stop",
    "blocks", "cross_entropy", "descent", "fit", "fit_path", "hstack", "largest_l1", "lasso_path", "lbfgs",
    "log_softmax", "minimise", "newton", "scores", "softmax", "stored_numbers", "to_dense",
]  # fmt: skip
