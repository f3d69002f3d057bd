"""When a score is nearly perfect, refitting with and without some columns shows which of them it rests on.

A set of columns is measured by its skill: the share of the baseline's mistakes that a model of them avoids, under
cross-validation on a sample of the rows.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from softmax_lab.errors import InputError
from softmax_lab.evaluation.leaks import Leak, independent_sample
from softmax_lab.models.model import Model
from softmax_lab.prediction.effects import importance
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.schema import Kind
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec
from softmax_lab.training.fitting import fit_model
from softmax_lab.training.run import Run, cross_validate

NEAR_PERFECT = 0.93  # skill
FAR_WORSE = 0.6  # skill; when a legitimate column predicts so well, the other columns usually do too
FEWEST_MISTAKES = 25  # of the baseline; with fewer, a perfect score may be luck
MOST_TOGETHER = 3  # columns
ROUGH_TOLERANCE = 1e-2


def explain_near_perfect(run: Run, progress: Progress = unwatched) -> list[Leak]:
    """Return the columns that a near-perfect score rests on; none if it is not near-perfect, or rests on many.

    A text column is returned if it alone is near-perfect. Other columns are, if up to three of the most important
    are near-perfect together, while the rest, and each of several on its own, are far worse. A table's only column has
    nothing to be compared with.
    """
    estimate, kinds = run.estimate, run.dataset.kinds
    if len(kinds) < 2 or 1 - estimate.accuracy > (1 - NEAR_PERFECT) * (1 - estimate.baseline):
        return []
    sample = run.dataset.fresh().take(np.sort(independent_sample(run.dataset)))
    if len(sample) - np.bincount(sample.y, minlength=1).max() < FEWEST_MISTAKES:
        return []
    texts = [name for name, kind in kinds.items() if kind is Kind.TEXT]
    telling = [
        name for name in texts if _cross_validated_skill(sample, [name], run, part(progress, 0, 0.5)) >= NEAR_PERFECT
    ]
    if telling:
        return [Leak(name, "text") for name in telling]
    ranked = [name for name in importance(run.model, sample.rows).names if name in kinds]
    stretch = part(progress, 0.5, 1)
    for count in range(1, min(MOST_TOGETHER, len(kinds) - 1) + 1):
        few = ranked[:count]
        if _cross_validated_skill(sample, few, run, stretch) >= NEAR_PERFECT:
            rivals = [kinds.keys() - set(few), *([{name} for name in few] if count > 1 else [])]
            if all(_cross_validated_skill(sample, columns, run, stretch) <= FAR_WORSE for columns in rivals):
                return [Leak(name, "alone" if count == 1 else "together") for name in few]
            break
    return []


def _cross_validated_skill(dataset: Dataset, columns: Collection[str], run: Run, progress: Progress) -> float:
    """Return 1 − (cross-validated errors of a model of these columns) / (errors of guessing the commonest class)."""
    narrowed = replace(
        dataset, kinds={name: kind for name, kind in dataset.kinds.items() if name in columns}, pixels=()
    )
    features = FeatureSpec("curves" if run.choice.shape in ("curves", "pairs") else "plain")

    def learn(training: Dataset, progress: Progress) -> Model:
        progress(0, "Finding what the near-perfect score rests on")
        return fit_model(training, features, 0.03 / len(training), tolerance=ROUGH_TOLERANCE)[0]

    try:
        predicted = cross_validate(narrowed, learn, 0, progress).argmax(axis=1)
    except InputError:  # these columns give no features
        return 0.0
    return float(1 - np.sum(predicted != dataset.y) / (len(dataset) - np.bincount(dataset.y).max()))
