"""Firth's bias-reduced estimates, which stay finite under separation, and their profile likelihood.

They maximise the penalised log-likelihood ℓ*(β) = ℓ(β) + ½ log det I(β), where I is the Fisher information. Its
gradient for class a is the ordinary score with an adjusted residual (Firth 1993; Kosmidis and Firth 2011):

    Σ_rows [y_a − p_a + ½ p_a (v_a − Σ_j p_j v_j)] z,   v_j = Var(s_j − Σ_l p_l s_l)

where s are a row's logits, whose variance comes from I⁻¹. Here β is `theta[1:].ravel()`, with `theta[0]` held at zero.
"""

from dataclasses import dataclass

import numpy as np

from softmax_core import Objective, blocks
from softmax_core.inference import OnStep, total_weight
from softmax_lab.inference.separation import NotConverged

TOLERANCE = 1e-6  # of the gradient, in standard errors
PROFILE_TOLERANCE = 1e-4  # the same for a constrained maximum, whose height is then right to about 1e-8
ROUNDS = 60  # of BFGS, each in coordinates whitened afresh
_NOT_CONVERGED = "Firth's estimates did not converge. Look for an extreme outlier, or choose fewer columns."


@dataclass(frozen=True, eq=False)
class PenalisedPoint:
    """The penalised log-likelihood at one β, with its gradient and a root of the inverse information."""

    beta: np.ndarray  # (r,), r = (k−1)(n+1)
    value: float
    gradient: np.ndarray  # (r,)
    root: np.ndarray  # (r, r): I⁻¹ = root rootᵀ


class HigherPoint(Exception):
    """Raised when profiling finds a point above the supposed maximum, which was therefore only a local one."""

    def __init__(self, point: PenalisedPoint) -> None:
        super().__init__()
        self.point = point


@dataclass(frozen=True, eq=False)
class PenalisedLikelihood:
    """Firth's penalised log-likelihood of an unpenalised objective, whose weights count cases."""

    objective: Objective
    on_step: OnStep = None

    def theta(self, beta: np.ndarray) -> np.ndarray:
        """Return β (r, …) as weights (k, n+1, …) whose first class is zero."""
        width = self.objective.X.shape[1] + 1
        return np.concatenate([np.zeros((width, *beta.shape[1:])), beta]).reshape(-1, width, *beta.shape[1:])

    def at(self, beta: np.ndarray) -> PenalisedPoint | None:
        """Evaluate at β. Returns None where probabilities are so extreme that the information is singular."""
        if self.on_step:
            self.on_step(0)
        objective, theta, cases = self.objective, self.theta(beta), total_weight(self.objective)
        k, d = theta.shape
        try:
            factor = np.linalg.cholesky(cases * objective.hessian(theta)[d:, d:])
        except np.linalg.LinAlgError:
            return None
        root = np.linalg.inv(factor).T
        loss, gradient = objective.value_and_gradient(theta)
        adjustment, class_roots = np.zeros((k, d)), root.reshape(k - 1, d, -1)
        for rows in blocks(len(objective.y), 4 * k * len(beta)):
            X, P = objective.X[rows], objective.probabilities(theta, rows)
            Z = np.column_stack([np.ones(len(X)), X])
            logit_roots = Z @ class_roots  # (k−1, rows, r); the first class's logit is zero
            mean = np.einsum("km,kmr->mr", P[1:], logit_roots)
            logit_roots -= mean
            variances = np.vstack([np.square(mean).sum(1), np.square(logit_roots).sum(2)])
            adjustment += P * (variances - (P * variances).sum(0)) * objective.normalised_weights[rows] @ Z
        value = float(np.log(factor.diagonal()).sum()) - cases * loss
        return PenalisedPoint(beta, value, cases * (adjustment / 2 - gradient)[1:].ravel(), root)

    def maximum(self, start: PenalisedPoint | None = None) -> PenalisedPoint:
        """Return the local maximum reached from `start`, or from zero. Raises NotConverged if none is."""
        size = (self.objective.classes - 1) * (self.objective.X.shape[1] + 1)
        return self._maximise_from(start or self.at(np.zeros(size)), np.zeros((0, size)), TOLERANCE)

    def constrained_maximum(self, near: PenalisedPoint, constraints: np.ndarray, values: np.ndarray) -> PenalisedPoint:
        """Return the maximum with `constraints @ β = values`, for constraints (q, r), starting from a point `near`."""
        shift = np.linalg.lstsq(constraints @ near.root, values - constraints @ near.beta)[0]  # in standard errors
        try:
            return self._maximise_from(self.at(near.beta + near.root @ shift), constraints, PROFILE_TOLERANCE)
        except NotConverged:
            if np.linalg.norm(shift) < 1:
                raise
        # That was too far for the quadratic approximation to give a start, so go half-way first.
        half_way = self.constrained_maximum(near, constraints, (values + constraints @ near.beta) / 2)
        return self.constrained_maximum(half_way, constraints, values)

    def profile_bound(self, best: PenalisedPoint, contrast: np.ndarray, z: float) -> float:
        """Return the value of `contrast @ β` at which the signed root of the penalised likelihood ratio is `z`.

        That root is nearly linear in the value, so Newton's method takes a few steps, within a shrinking bracket.
        Raises HigherPoint if the profile rises above `best`.
        """
        estimate, error = float(contrast @ best.beta), float(np.linalg.norm(contrast @ best.root))
        outward = np.sign(z) * contrast / error  # measures the distance from the estimate in standard errors
        origin, target = float(outward @ best.beta), abs(z)
        point, distance, inside, outside = best, target, 0.0, np.inf
        for _ in range(60):
            point = self.constrained_maximum(point, outward[None], np.array([origin + distance]))
            if point.value > best.value + 1e-6:
                raise HigherPoint(point)
            ratio = np.sqrt(max(2 * (best.value - point.value), 1e-12))
            inside, outside = (distance, outside) if ratio < target else (inside, distance)
            # The profile's slope is the constraint's Lagrange multiplier.
            normal = outward @ point.root
            slope = -float(point.gradient @ point.root @ normal / (normal @ normal)) / ratio
            newton = distance + (target - ratio) / max(slope, 1e-12)
            if abs(ratio - target) < 1e-3 and slope > 1e-2:
                return estimate + float(np.sign(z)) * error * newton
            if outside - inside < 1e-6:
                return estimate + float(np.sign(z)) * error * distance
            distance = min(newton, 2 * distance) if inside < newton < outside else (inside + outside) / 2
        raise NotConverged(_NOT_CONVERGED)

    def _maximise_from(self, point: PenalisedPoint | None, constraints: np.ndarray, tolerance: float) -> PenalisedPoint:
        """Maximise from `point` by rounds of BFGS, holding `constraints @ β` fixed. Raises NotConverged on failure."""
        for _ in range(ROUNDS):
            if point is None:
                break
            axes = point.root @ np.linalg.qr((constraints @ point.root).T, "complete").Q[:, len(constraints) :]
            # A gradient g promises a rise of g² / 2, which must exceed the rounding error of very large counts.
            if np.linalg.norm(point.gradient @ axes, np.inf) <= max(tolerance, np.sqrt(1e-15 * abs(point.value))):
                return point
            start, point = point, self._bfgs(point, axes, tolerance / 2)
            if point is start:  # rounding error hides any further rise
                if np.linalg.norm(point.gradient @ axes) < 1e-2:
                    return point
                break
        raise NotConverged(_NOT_CONVERGED)

    def _bfgs(self, start: PenalisedPoint, axes: np.ndarray, tolerance: float) -> PenalisedPoint:
        """Return the best point of a short BFGS run from `start`, in the span of `axes` (r, q), which are whitened."""
        from scipy.optimize import minimize

        highest = start

        def loss_and_gradient(position: np.ndarray) -> tuple[float, np.ndarray]:
            nonlocal highest
            point = self.at(start.beta + axes @ position) if position.any() else start
            if point is None:
                return 1e30, position
            if point.value > highest.value:
                highest = point
            return start.value - point.value, -point.gradient @ axes

        options = {"gtol": tolerance, "maxiter": 15}
        minimize(loss_and_gradient, np.zeros(axes.shape[1]), jac=True, method="BFGS", options=options)
        return highest
