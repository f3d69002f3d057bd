"""The gradient of the loss: by the logits, by the weights, and checked by finite differences."""

from dataclasses import dataclass

import numpy as np

from softmax_lab.teaching.formulas.worked_example import WorkedExample


@dataclass(frozen=True)
class SplitByClass:
    """The values in the derivation of ∂ℓ/∂θ_jf that treats class j apart from the other classes."""

    own_class: float  # ∂ log p_j / ∂θ_jf
    other_class: float  # ∂ log p_c / ∂θ_jf, for any c but j
    derivative: float  # ∂ℓ/∂θ_jf


def logit_gradient(example: WorkedExample) -> np.ndarray:
    """Return the derivative of the row's loss by each logit, p − y, (k,)."""
    errors = example.probabilities
    errors[example.row.label] -= 1
    return errors


def row_gradient(example: WorkedExample) -> np.ndarray:
    """Return the derivative of the row's loss by each shown weight, (shown classes, shown columns)."""
    return np.outer(logit_gradient(example)[example.classes], example.row.x[example.columns])


def split_by_class(example: WorkedExample, label: int, column: int) -> SplitByClass:
    """Return the terms of the class-by-class derivation of ∂ℓ/∂θ, for the weight Θ[label, column]."""
    x, p = float(example.row.x[column]), float(example.probabilities[label])
    own_class, other_class = x * (1 - p), -x * p
    return SplitByClass(own_class, other_class, -own_class if label == example.row.label else -other_class)


def finite_differences(example: WorkedExample, epsilon: float) -> np.ndarray:
    """Return (J(θ + ε) − J(θ − ε)) / 2ε for each shown weight θ, (shown classes, shown columns)."""
    data, theta = example.data, example.theta[:, example.columns]
    objective = data.partial_objective(example.theta, example.columns, data.model.l2)
    measured = np.empty((len(example.classes), len(example.columns)))
    for row, column in np.ndindex(measured.shape):
        perturbation = np.zeros(theta.shape)
        perturbation[example.classes[row], column] = epsilon
        measured[row, column] = (objective.value(theta + perturbation) - objective.value(theta - perturbation)) / (
            2 * epsilon
        )
    return measured
