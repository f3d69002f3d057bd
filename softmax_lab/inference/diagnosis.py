"""Separation and collinearity in words: which classes and columns are behind them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from softmax_core import Objective
from softmax_core.inference import OnStep
from softmax_lab.inference.coordinates import Coordinates
from softmax_lab.inference.mle import has_finite_maximum, likelihood_path, still_separates
from softmax_lab.inference.models import FittedModel, MleModel
from softmax_lab.inference.separating_values import separating_values
from softmax_lab.inference.terms import Term, Variable
from softmax_lab.wording import counted, listed, quoted, some

INFLATED = 100  # a variance inflation factor


@dataclass(frozen=True, eq=False)
class Separation:
    """Why some maximum likelihood estimates do not exist."""

    kind: str  # "complete" if every row is told from every other class, or else "quasi-complete"
    pairs: tuple[tuple[str, str], ...]  # classes that are told apart in some rows or in all
    columns: tuple[str, ...]  # the columns and interactions with a coefficient that has no estimate
    causes: tuple[str, ...]  # as few of them as were found to give the whole separation by themselves
    smaller_model: tuple[str, ...]  # if most coefficients are withheld, some columns with which none would be
    notices: tuple[str, ...]
    path: np.ndarray  # (2, points): distances along a separating direction, and the log-likelihood at each
    limit: float  # the log-likelihood's supremum


def describe_separation(model: MleModel, on_step: OnStep = None) -> Separation | None:
    """Return what separates the classes of a fitted model, or None if nothing does."""
    design, separated = model.design, model.mle.separated
    if not separated.any():
        return None
    names, apart, columns = design.classes, _separated_shares(model), model.separating
    kind = "complete" if (separated.sum(1) == len(names) - 1).all() else "quasi-complete"
    causes, smaller_model = _minimal_separating_columns(model, on_step), _columns_without_separation(model, on_step)
    notices = [
        f"{kind.capitalize()} separation by {some(causes, 8)}: {_describe_classes(model)}. The likelihood then keeps "
        "rising as some coefficients grow, so those have no estimate, standard error or p-value, and are withheld."
    ]
    if others := [name for name in columns if name not in causes]:
        notices[0] += f" So are some coefficients of {some(others)}, since the separated rows no longer pin them down."
    found = [case for v in design.variables if v.name in columns for case in separating_values(v, design)]
    if len(found) > 8:
        found[6:] = [f"There are {len(found) - 6:,} more such cases."]
    if found:
        notices.append(" ".join(found))
    if design.study.is_independent:
        notices.append(
            "The log-likelihood is its upper limit. AIC, BIC, R² and the likelihood-ratio tests rest on that limit, "
            "and the tests' p-values are unreliable."
        )
    if smaller_model:
        notices.append(
            f"Every coefficient exists in a smaller model, of {some(smaller_model, 20)}. The labels chose that model, "
            "so its p-values would be too small."
        )
    pairs = tuple((names[a], names[b]) for a, b in combinations(range(len(names)), 2) if apart[a, b])
    path = likelihood_path(model.mle)
    return Separation(kind, pairs, columns, causes, smaller_model, tuple(notices), path, model.log_likelihood)


def collinearity_notices(model: FittedModel) -> list[str]:
    """Return notices on the terms that were dropped as collinear, and on nearly collinear numeric terms."""
    coordinates, notices = model.contrasts.coordinates, []
    groups: dict[tuple[Term, ...], list[str]] = {}
    for term, partners in coordinates.set_aside.items():
        groups.setdefault(partners, []).append(quoted(term.name, 80))
    if empty := groups.pop((), None):
        notices.append(f"Terms set aside because no row has that combination: {listed(empty, 10)}.")
    parts = [
        f"{listed(names, 10)}, which can be worked out exactly from {some(term.name for term in partners)}"
        for partners, names in list(groups.items())[:8]
    ]
    if len(groups) > 8:
        parts.append("and more, marked in the table")
    if parts:
        notices.append(f"Collinear terms set aside: {'; '.join(parts)}. The terms kept carry their effects too.")
    if inflated := _nearly_collinear(coordinates, model.objective.X):
        notices.append(
            f"Nearly collinear: the other terms explain over 99% of the variance of {some(inflated, 8)}. "
            "Such a column can matter and still have a wide interval and a large p."
        )
    return notices


def _nearly_collinear(coordinates: Coordinates, white: np.ndarray) -> list[str]:
    """Numbers with a high variance inflation factor among the main effects, from the whitened rows (m, n).

    Levels are skipped, as their VIF mostly reflects a rare baseline. So are splines and interactions, whose VIF is
    high by construction.
    """
    indices = [index for index, term in enumerate(coordinates.terms) if term.partner is None and not term.spline]
    scaled = np.linalg.inv(coordinates.whitening[1:, 1:])[:, indices].T @ white.T
    eigenvalues, axes = np.linalg.eigh(np.atleast_2d(np.corrcoef(scaled)))
    vifs = axes**2 @ (1 / np.maximum(eigenvalues, 1e-14))
    terms = (coordinates.terms[index] for index in indices)
    return [term.name for term, vif in zip(terms, vifs, strict=True) if term.level is None and vif > INFLATED]


def _minimal_separating_columns(model: MleModel, on_step: OnStep) -> tuple[str, ...]:
    """Columns that give the whole separation, found by dropping each in turn, the least associated first."""
    causes, design, coordinates = model.separating, model.design, model.contrasts.coordinates
    strength = {v.name: _association(v, design.y) for v in design.variables if v.name in causes}
    for name in sorted(causes, key=lambda name: strength.get(name, -1)) if model.can_refit else ():
        fewer = tuple(other for other in causes if other != name)
        if fewer and still_separates(model.mle, coordinates.only(model.objective.X, fewer), on_step):
            causes = fewer
    return causes


def _association(variable: Variable, y: np.ndarray) -> float:
    """Return a variable's association with the labels: η² for a number, or Pearson's χ² / rows for a category."""
    sizes, x = np.bincount(y), variable.values
    if variable.levels:
        counts = variable.by_class(y)
        return float((counts**2 / np.outer(counts.sum(1), sizes)).sum() - 1)
    x = x / np.abs(x).max()
    return float((np.bincount(y, x - x.mean()) ** 2 / sizes).sum() / (len(y) * x.var()))


def _columns_without_separation(model: MleModel, on_step: OnStep) -> tuple[str, ...]:
    """Return a greedily chosen subset of the columns whose maximum-likelihood estimate exists.

    Returns () if at least half the coefficients are estimable, if there are interactions, or if refits are too slow.
    """
    design, contrasts, coordinates = model.design, model.contrasts, model.contrasts.coordinates
    reference = contrasts.usual_reference(design.class_sizes)
    if design.interactions or not model.can_refit or np.delete(contrasts.exist(reference), reference, 0).mean() >= 0.5:
        return ()
    columns = [name for name in design.columns if all(term.column != name for term in coordinates.set_aside)]
    taken = {name for name in columns if name not in model.separating}
    for name in (name for name in columns if name in model.separating):
        X = coordinates.only(model.objective.X, {*taken, name})
        if has_finite_maximum(Objective(X, design.y, classes=len(design.classes)), on_step):
            taken.add(name)
    return tuple(name for name in columns if name in taken)


def _describe_classes(model: MleModel) -> str:
    """A clause on which classes are separated, such as '“a” is completely separated from the other classes'."""
    names, y, frequencies = model.design.classes, model.design.y, model.design.study.frequencies
    alone = (_separated_shares(model) == 1).sum(1) == len(names) - 1
    if alone.all():
        return f"{some(names, 8)} can be told apart in every row"
    clauses = []
    if lone := [name for name, flag in zip(names, alone, strict=True) if flag]:
        clauses.append(f"{some(lone)} {'are' if lone[1:] else 'is'} completely separated from the other classes")
    cases = np.where(alone[y], 0, 1 if frequencies is None else frequencies)
    rows = np.where(alone, 0, cases @ model.mle.separated)
    if most := [index for index in np.argsort(-rows, kind="stable") if rows[index]]:
        counts = [f"{quoted(names[index])} in {counted(round(rows[index]), 'row')}" for index in most]
        clauses.append(f"{'among the rest ' if lone else ''}the model gives no chance to {listed(counts, 6)}")
    return ", and ".join(clauses)


def _separated_shares(model: MleModel) -> np.ndarray:
    """(k, k): the share of two classes' rows in which the other class is ruled out."""
    y = model.design.y
    counts, sizes = np.array([np.bincount(y, column) for column in model.mle.separated.T]), np.bincount(y)
    return (counts + counts.T) / (sizes + sizes[:, None])
