"""One row's forward pass: from features to logits, probabilities and a prediction."""

from dataclasses import dataclass

import numpy as np

from softmax_core import cross_entropy, softmax
from softmax_lab.teaching.formulas.worked_example import WorkedExample

LARGEST_READABLE = 11  # beyond ± this, the exponential of a logit no longer fits a table's cell


@dataclass(frozen=True, eq=False)
class Exponentials:
    """The middle step of softmax."""

    subtracted: float  # from every logit first; 0 unless they are too large to exponentiate legibly
    values: np.ndarray  # (k,)


@dataclass(frozen=True, eq=False)
class Overflow:
    """Softmax of logits that were all raised by a constant, computed naively and with the maximum subtracted."""

    logits: np.ndarray  # each array is (k,)
    naive_exponentials: np.ndarray
    naive_probabilities: np.ndarray
    naive_loss: float
    stable_probabilities: np.ndarray
    stable_loss: float


def hidden_terms(example: WorkedExample) -> np.ndarray:
    """Return what the features that are not shown add to each logit, (k,)."""
    x = example.row.x.copy()
    x[example.columns] = 0
    return example.theta @ x


def exponentials(example: WorkedExample) -> Exponentials:
    """Return the numerators of the row's softmax."""
    largest = float(example.logits.max())
    subtracted = largest if largest > LARGEST_READABLE or largest < -2 else 0.0
    return Exponentials(subtracted, np.exp(example.logits - subtracted))


def leading_pair(example: WorkedExample) -> tuple[int, int]:
    """Return the classes with the row's largest and second largest logits, whose boundary decides its prediction."""
    first, second = np.argsort(-example.logits, kind="stable")[:2].tolist()
    return first, second


def tempered(example: WorkedExample, temperatures: np.ndarray) -> np.ndarray:
    """Return the row's probabilities with its logits divided by each temperature, (temperatures, k)."""
    return softmax(example.logits / temperatures[:, None])


def overflow(example: WorkedExample, added: float) -> Overflow:
    """Add `added` to each of the row's logits, and compute softmax and the loss both naively and stably."""
    logits = example.logits + added
    with np.errstate(all="ignore"):  # the overflow is what is being demonstrated
        powers = np.exp(logits)
        naive = powers / powers.sum()
        naive_loss = -float(np.log(naive[example.row.label]))
    stable_loss = float(cross_entropy(logits[None], example.row.dataset.y)[0])
    return Overflow(logits, powers, naive, naive_loss, softmax(logits), stable_loss)
