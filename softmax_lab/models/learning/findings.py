"""What went wrong in a run, why, and what would mend it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from softmax_core import Stop
from softmax_lab.features.numbers import Number
from softmax_lab.models.learning.history import MOST_CELLS, History, sample
from softmax_lab.models.model import Model
from softmax_lab.models.recipe import Recipe
from softmax_lab.models.training import Trial
from softmax_lab.tables.wording import quoted

DESCENTS = ("batch", "mini-batch", "stochastic")  # the optimisers that have a learning rate
UNEVEN = 50  # columns whose ranges differ by this factor need learning rates too different to share one


@dataclass(frozen=True)
class Finding:
    title: str
    text: str  # may hold column names
    remedy: dict[str, Any] = field(default_factory=dict)  # changes to the recipe; a rate is the most that it may be


def examine(trial: Trial, history: History) -> Finding | None:
    """The gravest thing that the run's history shows, if anything."""
    recipe = trial.train.recipe
    if recipe.automatic:  # its penalty was validated, and it has no rate
        return None
    descent = recipe.optimiser in DESCENTS
    found = descent and (_divergence(trial, history) or _uneven(trial.model, recipe) or _overshoot(trial, history))
    return found or _overfitting(history, recipe) or _separation(trial)


def safe_rate(trial: Trial) -> float:
    """The rate below which every step of batch descent lowers J: 2 over the most that J can curve anywhere.

    By Böhning's bound, that curvature is λ plus half the largest eigenvalue of the mean of x xᵀ.
    """
    objective = trial.objective(sample(trial.train, MOST_CELLS // trial.model.encoder.width))
    X = np.column_stack([np.ones(len(objective.y)), objective.X])
    vector = np.random.default_rng(0).normal(size=X.shape[1])
    for _ in range(30):
        vector = (objective.shares * (X @ (vector / np.linalg.norm(vector)))) @ X
    return 2 / (float(np.linalg.norm(vector)) / 2 + objective.l2)


def _divergence(trial: Trial, history: History) -> Finding | None:
    """The gradient of L is bounded, so only the penalty's part of a step can make the weights grow exponentially."""
    recipe, J = trial.train.recipe, history.penalised
    runaway = recipe.rate * recipe.l2 > 2 * (1 + recipe.momentum) and J[-1] > J[0]
    if not (runaway or trial.fit.stop is Stop.DIVERGED):
        return None
    cause = (
        f"The penalty alone multiplies the weights by 1 − αλ = {1 - recipe.rate * recipe.l2:.3g} at each step, so "
        "they change sign and grow without end.".replace("= -", "= −")
        if runaway
        else "The steps are so long that the loss left all bounds."
    )
    return Finding("The run diverged.", f"{cause} J went from {J[0]:.3g} to {J[-1]:.3g}.", {"rate": safe_rate(trial)})


def _uneven(model: Model, recipe: Recipe) -> Finding | None:
    if recipe.standardise or model.shape != "plain":
        return None
    numbers = [source for source in model.encoder.sources if isinstance(source, Number)]
    ranges = sorted((size, n.name) for n in numbers if (size := n.scale.quantiles[-1] - n.scale.quantiles[0]))
    if not ranges or ranges[-1][0] < UNEVEN * ranges[0][0]:
        return None
    (least, narrow), (most, wide) = ranges[0], ranges[-1]
    text = (
        f"{quoted(wide)} spans {most / least:,.0f} times the range of {quoted(narrow)}. A learning rate that is safe "
        "for the first barely moves the weights of the second, and one that suits the second overshoots on the first."
    )
    return Finding("The columns' scales differ widely.", text, {"standardise": True, "rate": Recipe.rate})


def _overshoot(trial: Trial, history: History) -> Finding | None:
    recipe, J = trial.train.recipe, history.penalised
    exact = recipe.optimiser == "batch" and not history.sampled
    rises = np.flatnonzero(J[1:] > J[:-1] * (1.002 if exact else 1.1) + 1e-6) + 1
    if not len(rises):
        return None
    lasting = rises[-1] >= 0.75 * (len(J) - 1) or J[-1] > J[0]
    if recipe.optimiser != "batch":
        rows = "one row" if recipe.optimiser == "stochastic" else f"{recipe.batch_size:,} rows"
        text = (
            f"Each step follows the gradient of only {rows}, which may point uphill for the rest, so J goes up as well "
            "as down. Shorter steps or larger batches average that noise out."
        )
        return Finding("The loss jitters.", text, {"rate": recipe.rate / 5}) if lasting else None
    title = "The loss oscillates." if lasting else "The loss overshot, then settled."
    if recipe.momentum:
        text = f"Each step keeps {recipe.momentum:.0%} of the last, which carries the weights past the bottom and back."
        return Finding(title, text, {"momentum": 0.0, "rate": min(recipe.rate, safe_rate(trial))} if lasting else {})
    safe = safe_rate(trial)
    text = (
        f"Steps of α = {recipe.rate:g} jump across the valley and land higher on its far side. "
        f"On these rows, any rate below {safe:.2g} is sure to lower J at every step."
    )
    return Finding(title, text, {"rate": safe})


def _overfitting(history: History, recipe: Recipe) -> Finding | None:
    held, best = history.held_loss, int(history.held_loss.argmin())
    if held[-1] < 1.25 * held[best] + 0.05 or history.loss[-1] >= history.loss[best]:
        return None
    text = (
        f"Since step {history.steps[best]:,}, L has fallen from {history.loss[best]:.2g} to {history.loss[-1]:.2g} on "
        f"the training rows but risen from {held[best]:.3g} to {held[-1]:.3g} on held-out rows: it is learning noise."
    )
    return Finding("The model overfits.", text, {"l2": 0.01} if recipe.l2 < 0.01 else {})


def _separation(trial: Trial) -> Finding | None:
    text = "Without a penalty there is then no minimum: larger weights always lower L a little more, so the run stops."
    separated = trial.fit.stop is Stop.SEPARABLE
    return Finding("Every training row is classified rightly.", text, {"l2": Recipe.l2}) if separated else None
