"""Fitting one model to a dataset, with features and hyperparameters that are already settled."""

from dataclasses import replace

import numpy as np

from softmax_core import TOLERANCE, Fit, Matrix, Objective, Snapshot, fit
from softmax_lab.features.encoder import Encoder
from softmax_lab.models.model import Model
from softmax_lab.progress import Progress, part, unwatched
from softmax_lab.training.choice import Choice
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec, design
from softmax_lab.training.lasso import ColumnGroups
from softmax_lab.training.optimisers import optimise
from softmax_lab.training.specs import ManualFit

MOST_SNAPSHOTS, FEWEST_SNAPSHOTS = 60, 8
SNAPSHOT_WEIGHTS = 2_000_000  # a large model keeps fewer snapshots
LARGE_MODEL = 200_000  # weights
LARGE_TOLERANCE = 1e-3  # of the loss: half the steps, for a change in predictions far below their sampling error
USUAL_STEPS = 30  # the solver's steps are not known beforehand, so progress shows a half after this many


def fit_choice(
    dataset: Dataset,
    choice: Choice,
    progress: Progress = unwatched,
    *,
    tolerance: float = TOLERANCE,
    history: bool = False,
    near: Model | None = None,
) -> tuple[Model, Fit]:
    """Fit as the search chose. If a lasso picks the columns, it does so from this dataset's rows alone."""
    features = choice.features
    if choice.l1_strength:
        return _fit_lasso(dataset, features, choice.l1_strength / np.sqrt(len(dataset)), progress)
    if choice.top_columns:
        encoder, X = design(dataset, features.additive)
        groups = ColumnGroups.of(encoder, X)
        top = groups.choose(X, dataset, choice.top_columns, lambda _: progress(0, "Choosing columns with the lasso"))
        features, progress = replace(features, columns=groups.named(top)), part(progress, 0.5, 1)
    return fit_model(dataset, features, choice.l2, progress, tolerance=tolerance, history=history, near=near)


def fit_model(
    dataset: Dataset,
    features: FeatureSpec,
    l2: float,
    progress: Progress = unwatched,
    *,
    tolerance: float = TOLERANCE,
    history: bool = False,
    near: Model | None = None,
) -> tuple[Model, Fit]:
    """Fit to convergence with the core's solver. With `history`, the Fit keeps snapshots of the weights on the way.

    A large model starts from the weights of the model `near`, if one is given, and is fitted a little less finely.
    """
    message = f"Fitting {dataset.size:,} rows"
    progress(0, message)
    encoder, X = design(dataset, features)
    is_large = len(dataset.classes) * encoder.width > LARGE_MODEL
    result = fit(
        X,
        dataset.y,
        l2,
        weights=dataset.weights,
        classes=len(dataset.classes),
        start=_warm_start(near, encoder) if near and is_large else None,
        tolerance=max(tolerance, LARGE_TOLERANCE) if is_large else tolerance,
        snapshots=_snapshot_limit(dataset, encoder) if history else 0,
        on_step=lambda step: progress(step / (step + USUAL_STEPS), f"{message}, step {step:,}"),
    )
    return _build_model(dataset, features, l2, encoder, X, result), result


def fit_manually(dataset: Dataset, spec: ManualFit, seed: int = 0, progress: Progress = unwatched) -> tuple[Model, Fit]:
    """Run the spec's optimiser for at most its number of steps. The Fit keeps snapshots of the weights on the way."""
    message, features = f"Fitting {dataset.size:,} rows", manual_features(spec)
    progress(0, message)
    encoder, X = design(dataset, features)
    objective = Objective(X, dataset.y, spec.l2, dataset.weights, len(dataset.classes))

    def on_step(step: int) -> None:
        progress(step / spec.steps, f"{message}, step {step:,}")

    result = optimise(objective, spec, seed, _snapshot_limit(dataset, encoder), on_step)
    return _build_model(dataset, features, spec.l2, encoder, X, result), result


def manual_features(spec: ManualFit) -> FeatureSpec:
    """Return the features that a manual fit asks for."""
    return FeatureSpec(
        "plain" if spec.shape == "auto" else spec.shape, degree=spec.degree, standardise=spec.standardise
    )


def _fit_lasso(dataset: Dataset, features: FeatureSpec, l1: float, progress: Progress) -> tuple[Model, Fit]:
    """The lasso's fit at one penalty, without the columns that it left out. Its history is the path that led there."""
    encoder, X = design(dataset, features)
    groups = ColumnGroups.of(encoder, X)
    l1s = groups.penalties(X, dataset)
    l1 = min(l1, l1s[0])  # so that some column is in
    path = list(groups.path(X, dataset, [*l1s[l1s > l1], l1], lambda _: progress(0.5, "Fitting the lasso")))
    norms = groups.norms(path[-1])
    columns = np.flatnonzero(norms) if norms.any() else np.array([0])
    kept = groups.features(columns)
    thetas = [result.theta[:, np.append(0, 1 + kept)] for result in path]
    thetas.insert(0, np.zeros_like(thetas[0]))
    passes, seconds = (np.cumsum([0, *(getattr(result, cost) for result in path)]) for cost in ("passes", "seconds"))
    history = tuple(map(Snapshot, range(len(thetas)), passes.tolist(), seconds.tolist(), thetas))
    result = replace(path[-1], theta=thetas[-1], steps=len(path), history=history)
    return _build_model(dataset, features, 0.0, encoder.select(groups.named(columns)), X[:, kept], result), result


def _warm_start(model: Model, encoder: Encoder) -> np.ndarray:
    """Return warm-start weights for `encoder`: the model's for features of the same name, and zero for the rest."""
    places = {name: place for place, name in enumerate(model.encoder.feature_names, 1)}
    padded = np.column_stack([model.theta, np.zeros(len(model.theta))])
    return padded[:, [0, *(places.get(name, -1) for name in encoder.feature_names)]]


def _snapshot_limit(dataset: Dataset, encoder: Encoder) -> int:
    """Return how many snapshots of the weights a fit may keep within its memory budget."""
    return int(np.clip(SNAPSHOT_WEIGHTS // (len(dataset.classes) * encoder.width), FEWEST_SNAPSHOTS, MOST_SNAPSHOTS))


def _build_model(dataset: Dataset, features: FeatureSpec, l2: float, encoder: Encoder, X: Matrix, result: Fit) -> Model:
    """Return the Model for a finished fit. X is the matrix that it was fitted to."""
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
