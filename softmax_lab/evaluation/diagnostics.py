"""What went wrong in a fit, why, and what would mend it. The Train page and the checks both say this."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from softmax_core import Stop, fit, metrics
from softmax_lab.features.numbers import Number
from softmax_lab.progress import Progress, unwatched
from softmax_lab.training.history import MOST_CELLS, History, sample
from softmax_lab.training.run import HoldoutFit, Run
from softmax_lab.training.specs import AutoFit, ManualFit
from softmax_lab.wording import counted, plain_number, quoted

UNEVEN = 50  # columns whose ranges differ by this factor need learning rates too different to share one
MOST_STEPS, LEAST_RATE, MOST_L2 = 100_000, 1e-7, 10.0  # the ends of the Train page's controls


@dataclass(frozen=True)
class Remedy:
    label: str
    changes: dict[str, Any]  # to fields of the spec


@dataclass(frozen=True)
class Check:
    kind: str
    title: str
    detail: str  # may hold column names
    remedy: Remedy | None  # None when no setting can help


AUTOMATIC = Remedy("Train automatically", {"optimiser": "automatic", "shape": "auto", "choose_l2": True})
LBFGS = Remedy("Switch to L-BFGS", {"optimiser": "lbfgs"})


def examine(run: Run, history: History, progress: Progress = unwatched) -> Check | None:
    """The fault of the fit, if it has one. Each can cause those after it, so only the first is worth acting on."""
    manual = run.spec.manual
    if manual is None:
        return _shortfall(run, progress) or _overfitting(run, history)
    if diverged := _divergence(run, manual, history):
        return diverged
    if unsettled := _bouncing(run, manual, history) or _shortfall(run, progress):
        return _uneven(run, manual) or unsettled
    return _overfitting(run, history)


def overshoot(run: Run, history: History) -> str:
    """Why batch descent's J rose on its way, if it did. That is no fault in a run that then settled."""
    spec = run.spec.manual
    return _why_it_rose(run, spec) if spec and spec.optimiser == "batch" and len(_rises(spec, history)) else ""


def safe_rate(holdout: HoldoutFit) -> float:
    """The rate below which every step of batch descent lowers J: 2 over the most that J can curve anywhere.

    By Böhning's bound, that curvature is λ plus half the largest eigenvalue of the mean of x xᵀ.
    """
    objective = holdout.objective(sample(holdout.train, MOST_CELLS // holdout.model.encoder.width))
    X = np.column_stack([np.ones(len(objective.y)), objective.X])
    vector = np.random.default_rng(0).normal(size=X.shape[1])
    for _ in range(30):
        vector = (objective.shares * (X @ (vector / np.linalg.norm(vector)))) @ X
    return 2 / (float(np.linalg.norm(vector)) / 2 + objective.l2)


def _unsettled(title: str, detail: str, remedy: Remedy) -> Check:
    return Check("no convergence", title, detail, remedy)


def _divergence(run: Run, spec: ManualFit, history: History) -> Check | None:
    """The gradient of L is bounded, so only the penalty's part of a step can make the weights grow exponentially."""
    J = history.penalised
    runaway = spec.descends and spec.rate * spec.l2 > 2 * (1 + spec.momentum) and J[-1] > J[0]
    if not (runaway or run.stop is Stop.DIVERGED):
        return None
    cause = (
        f"The penalty alone multiplies the weights by 1 − αλ = {1 - spec.rate * spec.l2:.3g} at each step, so "
        "they change sign and grow without end.".replace("= -", "= −")
        if runaway
        else "The steps are so long that the loss left all bounds."
    )
    detail = f"{cause} The loss J went from {J[0]:.3g} to {J[-1]:.3g}."
    return _unsettled("The run diverged", detail, _slower(spec, safe_rate(run.holdout)))


def _rises(spec: ManualFit, history: History) -> np.ndarray:
    """The kept steps at which a descent's J went up, by more than sampling explains."""
    J, exact = history.penalised, spec.optimiser == "batch" and not history.sampled
    return 1 + np.flatnonzero(spec.descends & (J[1:] > (1.002 * J[:-1] + 1e-6 if exact else 1.1 * J[:-1] + 0.01)))


def _bouncing(run: Run, spec: ManualFit, history: History) -> Check | None:
    """Whether J still rises late in a descent, or ends above its start."""
    J, rises = history.penalised, _rises(spec, history)
    if not (len(rises) and (rises[-1] >= 0.75 * (len(J) - 1) or J[-1] > J[0])):
        return None
    if spec.optimiser != "batch":
        rows = "one row" if spec.optimiser == "stochastic" else f"{spec.batch_size:,} rows"
        detail = (
            f"Each step follows the gradient of only {rows}, which may point uphill for the rest. Shorter steps or "
            "larger batches average that noise out."
        )
        return _unsettled("The loss jitters", detail, _slower(spec, spec.rate / 5))
    return _unsettled("The loss oscillates", _why_it_rose(run, spec), _slower(spec, safe_rate(run.holdout)))


def _why_it_rose(run: Run, spec: ManualFit) -> str:
    if momentum := spec.momentum:
        return f"Each step keeps {momentum:.0%} of the last, which carries the weights past the bottom and back."
    return (
        f"Steps of α = {plain_number(spec.rate)} jump across the valley and land higher on its far side. Here, "
        f"any rate up to {plain_number(_offered(safe_rate(run.holdout)))} is sure to lower the loss J at every step."
    )


def _shortfall(run: Run, progress: Progress) -> Check | None:
    """A run that ends near the minimum is let be, as stochastic descent never does more."""
    spec, holdout = run.spec.fit, run.holdout
    if run.stop is Stop.SEPARABLE:
        detail = "Every training row is classified rightly, so with no penalty larger weights always lower the loss."
        return _unsettled("There is no best fit to converge to", detail, _more_penalty(run))
    if run.stop is not Stop.OUT_OF_STEPS:
        return None
    if isinstance(spec, AutoFit):
        detail = "It ran out of steps, which happens when the penalty is very weak."
        return _unsettled("The fit did not converge", detail, _more_penalty(run))
    goal = holdout.objective(holdout.train)
    near = fit(
        goal.X, goal.y, goal.l2, weights=goal.weights, classes=goal.classes, tolerance=1e-2, steps=50,
        on_step=lambda step: progress(step / 50, "Finding how low the loss can go"),
    )  # fmt: skip
    loss, least = goal.value(holdout.fit.theta), goal.value(near.theta)
    if loss <= 1.1 * least + 0.05:
        return None
    remedy = LBFGS if spec.descends else _more_penalty(run)
    if (steps := min(10 * spec.steps, MOST_STEPS)) > spec.steps:
        remedy = Remedy(f"Take {steps:,} steps", {"steps": steps})
    detail = f"After {counted(holdout.fit.steps, 'step')} the loss J is {loss:.3g}, where {least:.3g} is possible."
    return _unsettled("The fit stopped short", detail, remedy)


def _uneven(run: Run, spec: ManualFit) -> Check | None:
    if spec.standardise or not spec.descends or run.model.shape != "plain":
        return None
    numbers = [source for source in run.model.encoder.sources if isinstance(source, Number)]
    ranges = sorted((size, n.name) for n in numbers if (size := n.scale.quantiles[-1] - n.scale.quantiles[0]))
    if not ranges or ranges[-1][0] < UNEVEN * ranges[0][0]:
        return None
    (least, narrow), (most, wide) = ranges[0], ranges[-1]
    detail = (
        f"{quoted(wide)} spans {most / least:,.0f} times the range of {quoted(narrow)}, so a rate that is safe for the "
        "first barely moves the weights of the second."
    )
    remedy = Remedy(f"Standardise, with α = {ManualFit.rate}", {"standardise": True, "rate": ManualFit.rate})
    return _unsettled("The columns' scales differ widely", detail, remedy)


def _overfitting(run: Run, history: History) -> Check | None:
    spec, estimate = run.spec.fit, run.estimate
    low, high = metrics.wilson(np.array(estimate.accuracy), estimate.rows)
    loss, held, best = history.loss, history.held_loss, int(history.held_loss.argmin())
    # Cross-validation has already weighed a gap against its benefits, so then only a wide one is news.
    tuned = isinstance(spec, AutoFit) and spec.choose_l2
    memorised = history.accuracy > high + (0.15 if tuned else 0.05) and (not tuned or low > estimate.baseline)
    cocksure = not tuned and history.accuracy > high and estimate.log_loss > max(3 * loss[-1], loss[-1] + 0.3)
    turned = isinstance(spec, ManualFit) and held[-1] > 1.25 * held[best] + 0.05 and loss[-1] < loss[best]
    if not (memorised or cocksure or turned):
        return None
    detail = (
        f"Since step {history.steps[best]:,}, the loss L has fallen from {loss[best]:.2g} to {loss[-1]:.2g} on the "
        f"training rows but risen from {held[best]:.3g} to {held[-1]:.3g} on held-out rows: it is learning noise."
        if turned
        else f"It is right in {history.accuracy:.1%} of its training rows but {estimate.accuracy:.1%} of new ones, "
        f"with log loss {loss[-1]:.3f} against {estimate.log_loss:.3f}."
    )
    detail += " Cross-validation chose λ, so more rows or fewer columns may help more than a stronger penalty." * tuned
    remedy = _more_penalty(run)
    if isinstance(spec, AutoFit) and not tuned and spec.l2 < 1 / len(run.dataset):
        remedy = Remedy("Let cross-validation choose λ", {"choose_l2": True})
    elif (isinstance(spec, ManualFit) and not spec.standardise) or run.choice.l2 >= MOST_L2:
        remedy = AUTOMATIC  # on unscaled columns, there is no telling what λ would be enough
    return Check("overfitting", "The model is overfitting", detail, remedy)


def _slower(spec: ManualFit, most: float) -> Remedy:
    """A rate of at most that much, and no momentum, since the safe rate holds only without."""
    rate = _offered(min(most, spec.rate if spec.momentum else spec.rate / 1.5))
    if not spec.descends or rate < LEAST_RATE:
        return AUTOMATIC
    first = "No momentum, and" if spec.momentum else "Lower the rate to"
    return Remedy(f"{first} α = {plain_number(rate)}", {"rate": rate, "momentum": 0.0})


def _more_penalty(run: Run) -> Remedy:
    l2 = _offered(min(max(10 * run.choice.l2, 1.25 / len(run.dataset)), MOST_L2))
    return Remedy(f"Raise λ to {plain_number(l2)}", {"l2": l2} | ({"choose_l2": False} if run.refitted else {}))


def _offered(most: float) -> float:
    """Rounded down to a value that the Train page's sliders offer: 1, 2, 3 or 5 times a power of ten."""
    digits, power = f"{most:e}".split("e")
    return float(f"{max(digit for digit in (1, 2, 3, 5) if digit <= float(digits))}e{power}")
