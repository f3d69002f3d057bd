"""What went wrong in a fit, why, and what would mend it. The Train page and the checks both report this."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from softmax_core import Objective, Stop, fit, metrics
from softmax_lab.evaluation.findings import Check, Remedy
from softmax_lab.progress import Progress, unwatched
from softmax_lab.schema import Kind
from softmax_lab.training.history import History, affordable_rows, penalised_losses, sample
from softmax_lab.training.optimisers import optimise
from softmax_lab.training.run import HoldoutFit, Run
from softmax_lab.training.specs import AutoFit, ManualFit
from softmax_lab.wording import counted, plain_number, quoted

UNEVEN_RANGES = 50  # columns whose ranges differ by this factor need learning rates too different to share one
MOST_STEPS, LEAST_RATE, MOST_L2 = 100_000, 1e-7, 10.0  # the ends of the Train page's controls
TRIAL_ROWS = 4000  # that a remedy is tried on before it is offered
TRIAL_PRODUCTS = 2_000_000_000  # steps times rows in a step times weights: a few seconds' work
TRIAL_SNAPSHOTS = 60

AUTOMATIC = Remedy("Train automatically", {"optimiser": "automatic", "shape": "auto", "choose_l2": True})
LBFGS = Remedy("Switch to L-BFGS", {"optimiser": "lbfgs", "steps": 1000})
UNTRIED = Remedy("Find settings that work", {})

RateSearch = Callable[[list[float]], Remedy]  # from the learning rates to try, to the remedy


def examine(run: Run, history: History, progress: Progress = unwatched, try_remedies: bool = True) -> Check | None:
    """Return the fit's fault with its remedy, or None. Each fault can cause later ones, so only the first is named.

    A remedy for a descent takes trial runs. Without `try_remedies` none are made, and UNTRIED stands in its place.
    """
    manual = run.spec.manual
    if manual is None:
        return _check_convergence(run) or _check_overfitting(run, history)

    def remedy_among(rates: list[float]) -> Remedy:
        return _tested_remedy(run, manual, rates, progress) if try_remedies else UNTRIED

    if diverged := _check_divergence(run, manual, history, remedy_among):
        return diverged
    unsettled = (
        _check_oscillation(run, manual, history, remedy_among)
        or _check_convergence(run)
        or _check_stopped_short(run, manual, remedy_among, progress)
    )
    if unsettled:
        return _check_uneven_scales(run, manual) or unsettled
    return _check_overfitting(run, history)


def overshoot(run: Run, history: History) -> str:
    """Return an explanation if the penalised loss J rose during full-batch gradient descent, or else ""."""
    spec = run.spec.manual
    if spec and spec.optimiser == "batch" and len(_rising_steps(spec, history.penalised_losses, history.sampled)):
        return _explain_rise(run, spec)
    return ""


def safe_rate(holdout: HoldoutFit) -> float:
    """Return the learning rate below which every step of gradient descent lowers J: 2 over J's greatest curvature.

    By Böhning's bound, that curvature is at most λ plus half the largest eigenvalue of the mean of x xᵀ.
    """
    objective = holdout.objective(sample(holdout.train, affordable_rows(holdout)))
    X = objective.X
    vector = np.random.default_rng(0).normal(size=1 + X.shape[1])  # its first entry goes with the intercept
    for _ in range(30):  # power iteration
        vector /= np.linalg.norm(vector)
        along = objective.normalised_weights * (vector[0] + X @ vector[1:])
        vector = np.append(along.sum(), along @ X)
    return 2 / (float(np.linalg.norm(vector)) / 2 + objective.l2)


def _convergence_check(title: str, detail: str, remedy: Remedy) -> Check:
    return Check("no convergence", title, detail, remedy)


def _check_divergence(run: Run, spec: ManualFit, history: History, remedy_among: RateSearch) -> Check | None:
    """Return a failed check if the optimiser diverged, or if weight decay overshoots and J grew, or else None.

    The gradient of L is bounded, so only the penalty's part of a step can make the weights grow exponentially.
    """
    J = history.penalised_losses
    if spec.descends and spec.rate * spec.l2 > 2 * (1 + spec.momentum) and J[-1] > J[0]:
        factor = f"{1 - spec.rate * spec.l2:.3g}".replace("-", "−")
        cause = (
            f"Weight decay alone multiplies the weights by 1 − αλ = {factor} at each step, so they change sign and "
            "grow without end."
        )
    elif run.stop is Stop.DIVERGED:
        cause = "The steps are so long that the loss left all bounds."
    else:
        return None
    remedy = remedy_among([safe_rate(run.holdout)]) if spec.descends else AUTOMATIC
    return _convergence_check("The run diverged", f"{cause} J went from {J[0]:.3g} to {J[-1]:.3g}.", remedy)


def _rising_steps(spec: ManualFit, J: np.ndarray, sampled: bool) -> np.ndarray:
    """Return the indices at which the recorded losses J rose by more than rounding or sampling noise explains."""
    exact = spec.optimiser == "batch" and not sampled
    allowed = 1.002 * J[:-1] + 1e-6 if exact else 1.1 * J[:-1] + 0.01
    return 1 + np.flatnonzero(J[1:] > allowed)


def _never_settles(spec: ManualFit, J: np.ndarray, sampled: bool) -> bool:
    """Whether J still rises in the last quarter of the kept steps, or has risen and ends above its start."""
    rises = _rising_steps(spec, J, sampled)
    return len(rises) > 0 and bool(rises[-1] >= 0.75 * (len(J) - 1) or J[-1] > J[0])


def _check_oscillation(run: Run, spec: ManualFit, history: History, remedy_among: RateSearch) -> Check | None:
    """Return a failed check if a gradient method's J never settles, or else None."""
    if not (spec.descends and _never_settles(spec, history.penalised_losses, history.sampled)):
        return None
    safe = safe_rate(run.holdout)
    if spec.optimiser == "batch":
        remedy = remedy_among([min(safe, spec.rate)])
        return _convergence_check("The loss oscillates", _explain_rise(run, spec), remedy)
    rows = "one row" if spec.optimiser == "stochastic" else f"{spec.batch_size:,} rows"
    detail = (
        f"Each step follows the gradient of only {rows}, which may point uphill for the rest. Shorter steps or larger "
        "batches average that noise out."
    )
    first = min(spec.rate / 5, safe)
    return _convergence_check("The loss jitters", detail, remedy_among([first, first / 10]))


def _explain_rise(run: Run, spec: ManualFit) -> str:
    """Return a sentence on why full-batch gradient descent overshot: its momentum, or else its learning rate."""
    if spec.momentum:
        return f"Each step keeps {spec.momentum:.0%} of the last, which carries the weights past the bottom and back."
    return (
        f"Steps of α = {plain_number(spec.rate)} jump across the valley and land higher on its far side. Here, any α "
        f"up to {plain_number(_round_down(safe_rate(run.holdout)))} is sure to lower J at every step."
    )


def _check_convergence(run: Run) -> Check | None:
    """Return a failed check if the classes are separable with no penalty, or an automatic fit ran out of steps."""
    if run.stop is Stop.SEPARABLE:
        detail = "Every training row is classified correctly, so with no penalty larger weights always lower the loss."
        return _convergence_check("There is no best fit to converge to", detail, _more_penalty(run))
    if run.stop is Stop.OUT_OF_STEPS and isinstance(run.spec.fit, AutoFit):
        detail = "It ran out of steps, which happens when the penalty is very weak."
        return _convergence_check("The fit did not converge", detail, _more_penalty(run))
    return None


def _check_stopped_short(run: Run, spec: ManualFit, remedy_among: RateSearch, progress: Progress) -> Check | None:
    """Return a failed check if the run used all its steps and ended far above the minimum of J, or else None."""
    if run.stop is not Stop.OUT_OF_STEPS:
        return None
    objective = run.holdout.objective(run.holdout.train)
    loss, minimum = objective.value(run.holdout.fit.theta), _approximate_minimum(objective, progress)
    if _is_near(loss, minimum):
        return None
    if spec.descends:
        rates = sorted({spec.rate, max(spec.rate, safe_rate(run.holdout) / 2)})
        remedy = remedy_among(rates)
    elif spec.steps < MOST_STEPS:
        remedy = _descent_remedy(spec, replace(spec, steps=min(10 * max(spec.steps, 20), MOST_STEPS)))
    else:
        remedy = _more_penalty(run)
    detail = f"After {counted(run.holdout.fit.steps, 'step')}, J is {loss:.3g}, where {minimum:.3g} is possible."
    return _convergence_check("The fit stopped short", detail, remedy)


def _approximate_minimum(objective: Objective, progress: Progress) -> float:
    """Return the minimum of J to about one per cent, from a short fit with a loose tolerance."""
    steps = 50
    best = fit(
        objective.X,
        objective.y,
        objective.l2,
        weights=objective.weights,
        classes=objective.classes,
        tolerance=1e-2,
        steps=steps,
        on_step=lambda step: progress(step / steps, "Finding how low the loss can go"),
    )
    return objective.value(best.theta)


def _is_near(loss: float, minimum: float) -> bool:
    """Whether a loss is within 10% plus 0.05 of the minimum. Stochastic gradient descent seldom gets closer."""
    return loss <= 1.1 * minimum + 0.05


def _tested_remedy(run: Run, spec: ManualFit, rates: list[float], progress: Progress) -> Remedy:
    """Return a remedy with the first of `rates`, at the fewest added steps, that converges in a trial run.

    Trials have no momentum, since the safe rate holds only without. If none works, the remedy is L-BFGS.
    """
    holdout = run.holdout
    dataset = sample(holdout.train, min(TRIAL_ROWS, affordable_rows(holdout)))
    objective = holdout.objective(dataset)
    minimum = _approximate_minimum(objective, progress)
    rows_in_step = {"batch": len(dataset), "mini-batch": spec.batch_size, "stochastic": 1}[spec.optimiser]
    for steps in sorted({min(factor * spec.steps, MOST_STEPS) for factor in (1, 10, 100)}):
        if steps * rows_in_step * holdout.fit.theta.size > TRIAL_PRODUCTS:
            break
        for rate in map(_round_down, rates):
            trial = replace(spec, rate=rate, steps=steps, momentum=0.0)
            if trial != spec and rate >= LEAST_RATE and _settles(objective, trial, run, minimum, progress):
                return _descent_remedy(spec, trial)
    return LBFGS


def _settles(objective: Objective, spec: ManualFit, run: Run, minimum: float, progress: Progress) -> bool:
    """Whether a descent with these settings ends near the minimum, without oscillating."""

    def report(step: int) -> None:
        progress(step / spec.steps, "Trying a remedy")

    result = optimise(objective, spec, run.spec.split.seed, TRIAL_SNAPSHOTS, report)
    J = penalised_losses(objective, np.array([snapshot.theta for snapshot in result.history]))
    return _is_near(J[-1], minimum) and not _never_settles(spec, J, sampled=False)


def _descent_remedy(old: ManualFit, new: ManualFit) -> Remedy:
    """The remedy that turns one run's settings into another's, with a label that names each change."""
    wordings = {"rate": f"α = {plain_number(new.rate)}", "steps": f"{new.steps:,} steps", "momentum": "no momentum"}
    changes = {name: getattr(new, name) for name in wordings if getattr(new, name) != getattr(old, name)}
    return Remedy(f"Use {', '.join(wordings[name] for name in changes)}", changes)


def _check_uneven_scales(run: Run, spec: ManualFit) -> Check | None:
    """Return a failed check if a gradient method ran on unscaled columns whose ranges differ widely, or else None."""
    if spec.standardise or not spec.descends or run.model.shape != "plain":
        return None
    ranges = {
        encoder.name: encoder.scale.quantiles[-1] - encoder.scale.quantiles[0]
        for encoder in run.model.encoder.column_encoders
        if encoder.kind is Kind.NUMBER and encoder.scale
    }
    varying = sorted((name for name in ranges if ranges[name]), key=ranges.__getitem__)
    if not varying or (ratio := ranges[varying[-1]] / ranges[varying[0]]) < UNEVEN_RANGES:
        return None
    detail = (
        f"{quoted(varying[-1])} spans {ratio:,.0f} times the range of {quoted(varying[0])}, so a learning rate that is "
        "safe for the first barely moves the weights of the second."
    )
    remedy = Remedy(f"Standardise, with α = {ManualFit.rate}", {"standardise": True, "rate": ManualFit.rate})
    return _convergence_check("The columns' scales differ widely", detail, remedy)


def _check_overfitting(run: Run, history: History) -> Check | None:
    """Return a failed check if the test loss rose while the training loss fell, or test metrics lag far behind."""
    spec, estimate = run.spec.fit, run.estimate
    low, high = metrics.wilson(np.array(estimate.accuracy), estimate.rows)
    training, test, accuracy = history.training_losses, history.test_losses, history.training_accuracy
    best = int(test.argmin())
    # If cross-validation chose λ, some gap between training and test accuracy is expected, so the margin is wider.
    tuned = isinstance(spec, AutoFit) and spec.choose_l2
    memorised = accuracy > high + (0.15 if tuned else 0.05) and (not tuned or low > estimate.baseline)
    overconfident = not tuned and accuracy > high and estimate.log_loss > max(3 * training[-1], training[-1] + 0.3)
    if isinstance(spec, ManualFit) and test[-1] > 1.25 * test[best] + 0.05 and training[-1] < training[best]:
        detail = (
            f"Since step {history.steps[best]:,}, the training loss has fallen from {training[best]:.2g} to "
            f"{training[-1]:.2g}, but the test loss has risen from {test[best]:.3g} to {test[-1]:.3g}: it is learning "
            "noise."
        )
    elif memorised or overconfident:
        detail = (
            f"Its accuracy is {accuracy:.1%} on its training set but {estimate.accuracy:.1%} on new rows, with log "
            f"loss {training[-1]:.3f} against {estimate.log_loss:.3f}."
        )
    else:
        return None
    if tuned:
        detail += " Cross-validation chose λ, so more rows or fewer columns may help more than a stronger penalty."
    remedy = _more_penalty(run)
    if isinstance(spec, AutoFit) and not tuned and spec.l2 < 1 / len(run.dataset):
        remedy = Remedy("Let cross-validation choose λ", {"choose_l2": True})
    elif (isinstance(spec, ManualFit) and not spec.standardise) or run.choice.l2 >= MOST_L2:
        remedy = AUTOMATIC  # on unscaled columns, there is no telling what λ would be enough
    return Check("overfitting", "The model is overfitting", detail, remedy)


def _more_penalty(run: Run) -> Remedy:
    """Return a remedy that raises λ about tenfold, to at least about 1 / rows, which is scikit-learn's default."""
    l2 = _round_down(min(max(10 * run.choice.l2, 1.25 / len(run.dataset)), MOST_L2))
    changes = {"l2": l2, "choose_l2": False} if run.refitted else {"l2": l2}
    return Remedy(f"Raise λ to {plain_number(l2)}", changes)


def _round_down(value: float) -> float:
    """Round down to a value that the Train page's sliders offer: 1, 2, 3 or 5 times a power of ten."""
    digits, power = f"{value:e}".split("e")
    return float(f"{max(digit for digit in (1, 2, 3, 5) if digit <= float(digits))}e{power}")
