"""Softmax regression in NumPy: arrays in, arrays out.

theta is always (k, n+1) float64 with the intercepts in column 0, and X is (m, n) with no column of ones.
"""

from softmax_core.descent import descent
from softmax_core.driver import TOLERANCE, Fit, Iterate, Snapshot, Stop, minimise
from softmax_core.objective import Objective, log_softmax, scores, softmax
from softmax_core.solver import MAX_HESSIAN_SIDE, fit, fit_path, lbfgs, newton

__all__ = [
    "MAX_HESSIAN_SIDE", "TOLERANCE", "Fit", "Iterate", "Objective", "Snapshot", "Stop", "descent", "fit", "fit_path",
    "lbfgs", "log_softmax", "minimise", "newton", "scores", "softmax",
]  # fmt: skip
