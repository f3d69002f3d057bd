"""One row's way from features to loss."""

from dataclasses import dataclass

import numpy as np

from softmax_core import log_softmax, softmax
from softmax_lab.teaching.formulas.scene import Scene


@dataclass(frozen=True, eq=False)
class Journey:
    """Each array has an entry for every class."""

    unshown: np.ndarray  # what the features that are not shown add to the score
    scaled: np.ndarray  # the scores over the temperature
    shifted: np.ndarray  # less the largest
    powers: np.ndarray
    probabilities: np.ndarray
    loss: float


@dataclass(frozen=True, eq=False)
class Overflow:
    """Softmax of raised scores, by the letter of the formula and by the core."""

    raised: np.ndarray
    naive_powers: np.ndarray
    naive: np.ndarray
    naive_loss: float
    safe: np.ndarray
    safe_loss: float


def journey(scene: Scene, temperature: float = 1.0) -> Journey:
    rest = scene.theta.copy()
    rest[:, scene.columns] = 0
    scaled = scene.scores / temperature
    p, loss = softmax(scaled), -float(log_softmax(scaled)[scene.row.label])
    return Journey(scene.scores_at(rest), scaled, scaled - scaled.max(), p / p.max(), p, loss)


def by_temperature(scene: Scene, temperatures: np.ndarray) -> np.ndarray:
    """The row's probabilities, (temperatures, classes)."""
    return softmax(scene.scores / temperatures[:, None])


def overflow(scene: Scene, added: float) -> Overflow:
    raised, label = scene.scores + added, scene.row.label
    with np.errstate(all="ignore"):  # going wrong is the point
        powers = np.exp(raised)
        naive = powers / powers.sum()
        naive_loss = -float(np.log(naive[label]))
    return Overflow(raised, powers, naive, naive_loss, softmax(raised), -float(log_softmax(raised)[label]))
