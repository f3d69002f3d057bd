"""Maximum likelihood: the estimate's covariance, a proof that the estimate exists, and fits under constraints.

Every objective here is unpenalised. Its weights count cases, so a row of weight 3 is as good as three rows. Its
offsets may rule classes out, as separation does in the limit.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from softmax_core.driver import Fit, minimise
from softmax_core.logits import scores
from softmax_core.objective import Objective
from softmax_core.quasi_newton import lbfgs, newton

PRECISION = 1e-10  # of the log-likelihood, relative; `examine` then goes on to the last digits
FLAT = 1e-12  # an eigenvalue of the Hessian this far below the greatest may be rounding error
OnStep = Callable[[int], object] | None


@dataclass(frozen=True, eq=False)
class Optimum:
    """A candidate maximum of the likelihood, with its covariance and the evidence on whether it is a true one."""

    objective: Objective
    theta: np.ndarray  # (k, n+1)
    log_likelihood: float
    root: np.ndarray  # (k, n+1, r): theta's covariance is root rootᵀ
    conditioning: float  # the Hessian's least eigenvalue over its greatest
    decrement: float  # the length of one more Newton step, in the standard errors of m unweighted rows
    vanishing: np.ndarray  # (m, k): the probabilities that this step would halve, to first order


def total_weight(objective: Objective) -> float:
    """Return the number of cases, which turns the objective's mean loss into minus the log-likelihood."""
    return float(len(objective.y) if objective.weights is None else np.sum(objective.weights))


def maximise(objective: Objective, starts: list[np.ndarray], on_step: OnStep = None, steps: int = 100) -> Fit:
    """Run Newton's method from the best of `starts`. It nears the likelihood's supremum even if no maximum exists."""
    iterates = newton(objective, min(starts, key=objective.value))
    return minimise(objective, iterates, steps=steps, tolerance=PRECISION, on_step=on_step)


def examine(objective: Objective, theta: np.ndarray, basis: np.ndarray, polish: int = 3) -> Optimum:
    """Take up to `polish` full Newton steps from `theta`, and return the point reached with its covariance.

    `basis` (k(n+1), r) has orthonormal columns, the directions in which theta is identified.

    If no probability is vanishing, a finite maximum exists. For the step's first-order probabilities are then all
    positive and cancel the gradient exactly, so a direction that helps any row must harm another (Stiemke's lemma).
    """
    m, cases = len(objective.y), total_weight(objective)
    loss, gradient = objective.value_and_gradient(theta)
    eigenvalues, axes = np.linalg.eigh(m * basis.T @ objective.hessian(theta) @ basis)
    greatest = eigenvalues.max(initial=1e-100)
    conditioning = eigenvalues.min(initial=greatest) / greatest
    root = basis @ axes / np.sqrt(np.maximum(eigenvalues, 1e-18 * greatest))
    whitened_step = -m * gradient.ravel() @ root
    step, decrement = (root @ whitened_step).reshape(theta.shape), float(np.linalg.norm(whitened_step))

    log_changes = scores(step, objective.X).T  # (k, m): of each probability, to first order
    log_changes -= np.add.reduce(objective.probabilities(theta) * log_changes)
    vanishing = log_changes.T < -0.5
    if objective.offsets is not None:
        vanishing &= objective.offsets == 0
    # The Hessian changes by at most twice the largest of these, and over many rows by far less. So it still holds.
    if np.abs(log_changes).max() < min(max(1e-10 * m, 1e-6), 1e-5):
        theta = theta + step
    elif polish and decrement > 1e-8 * m**0.5 and conditioning > FLAT and objective.value(theta + step) < loss + 1e-14:
        return examine(objective, theta + step, basis, polish - 1)
    root = np.sqrt(m / cases) * root.reshape(*theta.shape, -1)
    return Optimum(objective, theta, -cases * loss, root, conditioning, decrement, vanishing)


class _PlaneObjective(Objective):
    """The loss on a plane through `origin`, as a function of the coordinates along `axes` (k, n+1, r)."""

    def __init__(self, whole: Objective, origin: np.ndarray, axes: np.ndarray) -> None:
        super().__init__(whole.X, whole.y, weights=whole.weights, classes=whole.classes, offsets=whole.offsets)
        self.origin, self.axes = origin, axes

    def value_and_gradient(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss at the coordinates `theta` (r,), and its gradient by them."""
        loss, gradient = super().value_and_gradient(self.origin + self.axes @ theta)
        return loss, gradient.ravel() @ self.axes.reshape(gradient.size, -1)

    def gap(self, gradient: np.ndarray) -> float:
        """Return an estimate of the loss left to gain, for a Hessian near the identity."""
        return float(gradient @ gradient)


def constrained_log_likelihood(optimum: Optimum, constraints: np.ndarray, on_step: OnStep = None) -> float | None:
    """Return the greatest log-likelihood with `constraints @ theta.ravel() = 0`, for constraints (q, k(n+1)).

    It starts at the Wald estimate, in coordinates where the optimum's Hessian is the identity, so a few gradients do.
    It returns None if they do not, because that maximum lies too far from the optimum.
    """
    cases, root = total_weight(optimum.objective), optimum.root
    Q, R = np.linalg.qr((constraints @ root.reshape(optimum.theta.size, -1)).T)
    start = optimum.theta - root @ (Q @ np.linalg.solve(R.T, constraints @ optimum.theta.ravel()))
    plane = _PlaneObjective(optimum.objective, start, np.sqrt(cases) * (root - root @ Q @ Q.T))
    found = minimise(plane, lbfgs(plane, np.zeros(root.shape[2])), steps=30, tolerance=PRECISION, on_step=on_step)
    return -cases * plane.value_and_gradient(found.theta)[0] if found.converged else None
