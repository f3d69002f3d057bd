"""How much each row curves the loss. Both preconditioners are built from this.

Class j's block of the Hessian is Σ_i c_ij x_i x_iᵀ + λĨ, with the row curvatures c_ij = w_i p_ij (1 − p_ij).
"""

import numpy as np

CLASS_COUPLING = 1.3  # what one class gains others lose, which curves the loss more than its own block shows
LEAST_CURVATURE = 1e-16  # keeps the block of a class with no probability invertible
HIDDEN_SHARE = 0.03  # of ‖∇J‖² / λ, which is twice the most loss that can be left; measured gaps stay below this share
PENALTY_VARIANCES = 300  # a column with less variance than this many λ is held down by the penalty, so is not scaled up


def row_curvatures(errors: np.ndarray, weights: np.ndarray, caution: float) -> np.ndarray:
    """The curvatures (k, m), from the errors w (P − Y)ᵀ (k, m) and the weights w (m,). Two classes share one row.

    A badly wrong row has little curvature where it is, but more along the step. So `caution` times its squared error
    is added.
    """
    k = len(errors)
    coupling = 1.0 if k == 2 else max(CLASS_COUPLING, k / (k - 1))
    sizes = np.abs(errors[:1] if k == 2 else errors)  # w p or w (1 − p), which give the same p (1 − p)
    curvatures = sizes * ((caution - coupling) / (weights + np.finfo(weights.dtype).tiny))
    curvatures += coupling
    curvatures *= sizes
    curvatures += LEAST_CURVATURE * weights
    return curvatures


def column_scales(variances: np.ndarray, l2: float) -> np.ndarray:
    """What to multiply each centred column by, so that columns in any units curve the loss about equally."""
    spread = variances + PENALTY_VARIANCES * l2
    return np.where(spread > 0, spread, 1) ** -0.5
