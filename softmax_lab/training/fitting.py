"""Fitting one model to a dataset, with features and hyperparameters that are already settled."""

import numpy as np

from softmax_core import TOLERANCE, Fit, Objective, fit
from softmax_lab.errors import InputError
from softmax_lab.features.encoder import Encoder, Matrix
from softmax_lab.models.model import Model
from softmax_lab.progress import Progress, unwatched
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec, design
from softmax_lab.training.optimisers import optimise
from softmax_lab.training.specs import ManualFit

MOST_SNAPSHOTS, FEWEST_SNAPSHOTS = 60, 8
SNAPSHOT_WEIGHTS = 2_000_000  # a large model keeps fewer snapshots
USUAL_STEPS = 30  # the solver's steps are not known beforehand, so progress shows a half after this many


def fit_model(
    dataset: Dataset,
    features: FeatureSpec,
    l2: float,
    progress: Progress = unwatched,
    *,
    tolerance: float = TOLERANCE,
    history: bool = False,
) -> tuple[Model, Fit]:
    """Fit to convergence with the core's solver. With `history`, the Fit keeps snapshots of the weights on the way."""
    message = f"Fitting {dataset.size:,} rows"
    progress(0, message)
    encoder, X = _design(dataset, features)
    result = fit(
        X,
        dataset.y,
        l2,
        weights=dataset.weights,
        classes=len(dataset.classes),
        tolerance=tolerance,
        snapshots=_snapshots(dataset, encoder) if history else 0,
        on_step=lambda step: progress(step / (step + USUAL_STEPS), f"{message}, step {step:,}"),
    )
    return _model(dataset, features, l2, encoder, X, result), result


def fit_manually(dataset: Dataset, spec: ManualFit, seed: int = 0, progress: Progress = unwatched) -> tuple[Model, Fit]:
    """Run the spec's optimiser for at most its number of steps. The Fit keeps snapshots of the weights on the way."""
    message, features = f"Fitting {dataset.size:,} rows", manual_features(spec)
    progress(0, message)
    encoder, X = _design(dataset, features)
    objective = Objective(X, dataset.y, spec.l2, dataset.weights, len(dataset.classes))

    def on_step(step: int) -> None:
        progress(step / spec.steps, f"{message}, step {step:,}")

    result = optimise(objective, spec, seed, _snapshots(dataset, encoder), on_step)
    return _model(dataset, features, spec.l2, encoder, X, result), result


def manual_features(spec: ManualFit) -> FeatureSpec:
    """Return the features that a manual fit asks for."""
    return FeatureSpec(
        "plain" if spec.shape == "auto" else spec.shape, degree=spec.degree, standardise=spec.standardise
    )


def _design(dataset: Dataset, features: FeatureSpec) -> tuple[Encoder, Matrix]:
    encoder, X = design(dataset, features)
    if not encoder.width:
        raise InputError("The columns in use give no features: no word occurs in more than one training row.")
    return encoder, X


def _snapshots(dataset: Dataset, encoder: Encoder) -> int:
    return int(np.clip(SNAPSHOT_WEIGHTS // (len(dataset.classes) * encoder.width), FEWEST_SNAPSHOTS, MOST_SNAPSHOTS))


def _model(dataset: Dataset, features: FeatureSpec, l2: float, encoder: Encoder, X: Matrix, result: Fit) -> Model:
    return Model(
        target=dataset.spec.target,
        classes=dataset.classes,
        encoder=encoder,
        theta=result.theta,
        means=np.full(X.shape[0], 1 / X.shape[0]) @ X,
        shape=features.shape,
        l2=l2,
        balanced=dataset.spec.balanced,
        rows=dataset.size,
        layout=dataset.table.names,
    )
