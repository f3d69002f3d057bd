"""Maximum likelihood: the estimate's covariance, a proof that it exists, constrained fits and marginal effects.

Every objective here is unpenalised and unweighted. Its offsets may rule classes out, as separation does in the limit.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from softmax_core.driver import Fit, minimise
from softmax_core.objective import Objective, blocks, scores, softmax
from softmax_core.solver import lbfgs, newton

PRECISION = 1e-10  # of the log-likelihood, relative; `examine` then goes on to the last digits
FLAT = 1e-12  # curvature this far below the greatest may be rounding error
OnStep = Callable[[int], object] | None


@dataclass(frozen=True, eq=False)
class Optimum:
    objective: Objective
    theta: np.ndarray
    log_likelihood: float
    root: np.ndarray  # (k, n+1, r): theta's covariance is root rootᵀ
    conditioning: float  # the least curvature over the greatest
    decrement: float  # the length of one more Newton step, in standard errors
    fading: np.ndarray  # (m, k): probabilities that this step would halve, to first order


def _offsets(objective: Objective) -> np.ndarray:
    return np.broadcast_to(0.0, (len(objective.y), 1)) if objective.offsets is None else objective.offsets


def maximise(objective: Objective, starts: list[np.ndarray], on_step: OnStep = None, steps: int = 100) -> Fit:
    """Newton's method from the best of `starts`. It nears the likelihood's upper limit even if no maximum exists."""
    iterates = newton(objective, min(starts, key=objective.value))
    return minimise(objective, iterates, steps=steps, tolerance=PRECISION, on_step=on_step)


def examine(objective: Objective, theta: np.ndarray, basis: np.ndarray, polish: int = 3) -> Optimum:
    """The curvature at `theta`, along the orthonormal columns of `basis`, after up to `polish` full Newton steps.

    If nothing is fading, a finite maximum exists. For the step's first-order probabilities are then all positive and
    cancel the gradient exactly, so a direction that helps any row must harm another (Stiemke's lemma).
    """
    m = len(objective.y)
    loss, gradient = objective.value_and_gradient(theta)
    curvatures, axes = np.linalg.eigh(m * basis.T @ objective.hessian(theta) @ basis)
    greatest = curvatures.max(initial=1e-100)
    root = basis @ axes / np.sqrt(np.maximum(curvatures, 1e-18 * greatest))
    reach = -m * gradient.ravel() @ root
    step, decrement = (root @ reach).reshape(theta.shape), float(np.linalg.norm(reach))
    moves = scores(step, objective.X)
    moves -= (objective.probabilities(theta).T * moves).sum(1, keepdims=True)
    fading, conditioning = (moves < -0.5) & (_offsets(objective) == 0), curvatures.min(initial=greatest) / greatest
    if np.abs(moves).max() < 1e-6:  # no curvature changes by more than twice this share, so the Hessian still holds
        theta = theta + step
    elif polish and decrement > 1e-8 * m**0.5 and conditioning > FLAT and objective.value(theta + step) < loss + 1e-14:
        return examine(objective, theta + step, basis, polish - 1)
    return Optimum(objective, theta, -m * loss, root.reshape(*theta.shape, -1), conditioning, decrement, fading)


class _Plane(Objective):
    """The loss on a plane through `origin`, as a function of the coordinates along `axes`."""

    def __init__(self, whole: Objective, origin: np.ndarray, axes: np.ndarray) -> None:
        super().__init__(whole.X, whole.y, classes=whole.classes, offsets=whole.offsets)
        self.origin, self.axes = origin, axes

    def value_and_gradient(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = super().value_and_gradient(self.origin + self.axes @ theta)
        return loss, np.tensordot(gradient, self.axes)

    def gap(self, gradient: np.ndarray) -> float:
        return float(gradient @ gradient)


def constrained(optimum: Optimum, zeros: np.ndarray, on_step: OnStep = None) -> float | None:
    """The greatest log-likelihood with `zeros @ theta.ravel() = 0`, or None if it lies too far from the optimum.

    It starts at the Wald estimate, in coordinates where the optimum's Hessian is the identity: a few gradients do.
    """
    m, root = len(optimum.objective.y), optimum.root
    rates = zeros @ root.reshape(optimum.theta.size, -1)
    Q, R = np.linalg.qr(rates.T)
    start = optimum.theta - root @ (Q @ np.linalg.solve(R.T, zeros @ optimum.theta.ravel()))
    plane = _Plane(optimum.objective, start, np.sqrt(m) * (root - root @ Q @ Q.T))
    found = minimise(plane, lbfgs(plane, np.zeros(root.shape[2])), steps=30, tolerance=PRECISION, on_step=on_step)
    return -m * plane.value_and_gradient(found.theta)[0] if found.converged else None


def slopes(objective: Objective, theta: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean derivative of each probability by each of `features` (f, k), and its Jacobian (f, k, k, n+1)."""
    (k, d), f, B = theta.shape, len(features), theta[:, features + 1].T
    C, W = np.zeros((f * k, k * d)), np.zeros((k, k))
    for rows in blocks(len(objective.y), k * d):
        P = objective.probabilities(theta, rows)
        E = P * (B[:, :, None] - (B @ P)[:, None])  # each row's own derivatives, p_j (θ_jf − Σ_l p_l θ_lf)
        Z = np.vstack([np.ones(P.shape[1]), objective.X[rows].T])
        C += E.reshape(f * k, -1) @ (P[:, None] * Z).reshape(k * d, -1).T
        W += np.diag(P.sum(1)) - P @ P.T
    # ∂E_j/∂θ_l = (δ_jl E_j − p_l E_j − p_j E_l) x + p_j (δ_jl − p_l) e_f
    J = _spread(C.reshape(f, k, k, d)) - C.reshape(f, k, k, d).swapaxes(1, 2)
    J[np.arange(f), :, :, features + 1] += W
    return B @ W / len(objective.y), J / len(objective.y)


def changes(objective: Objective, theta: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `slopes`, for one category's indicators: the mean change on moving every row from the baseline to a level."""
    (k, d), X = theta.shape, objective.X
    baseline = theta.copy()
    baseline[:, features + 1] = 0
    means, J = np.zeros((len(features) + 1, k)), np.zeros((len(features) + 1, k, k, d))
    for rows in blocks(len(X), k * k + d):
        S = scores(baseline, X[rows]).T + _offsets(objective)[rows].T
        for level, shift in enumerate([np.zeros(k), *theta[:, features + 1].T]):
            P = softmax(S + shift[:, None], axis=0)
            means[level] += P.sum(1)
            J[level, :, :, 0] += P @ P.T
            J[level, :, :, 1:] += ((P[:, None] * P).reshape(k * k, -1) @ X[rows]).reshape(k, k, -1)
    J[..., features + 1] = J[..., :1] * np.eye(len(means))[:, None, None, 1:]  # the indicators as set, not as observed
    return (means[1:] - means[0]) / len(X), _spread(J[1:] - J[0]) / len(X)


def _spread(C: np.ndarray) -> np.ndarray:
    """From sums of a_j p_l x, shaped (f, j, l, n+1), to sums of a_j (δ_jl − p_l) x."""
    return np.eye(C.shape[1])[:, :, None] * C.sum(2, keepdims=True) - C
