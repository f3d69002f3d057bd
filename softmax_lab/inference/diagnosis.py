"""Separation and collinearity in words: which classes and columns are behind them."""

from itertools import combinations

import numpy as np

from softmax_core.inference import OnStep
from softmax_lab.inference.cases import cases
from softmax_lab.inference.coordinates import Coordinates
from softmax_lab.inference.design import Term, Variable
from softmax_lab.inference.estimates import Estimates
from softmax_lab.inference.results import Separation
from softmax_lab.inference.separation import climb, still_separates, well_behaved
from softmax_lab.wording import counted, listed, quoted, some

INFLATED = 100  # a variance inflation factor


def separation(estimates: Estimates, on_step: OnStep = None) -> Separation | None:
    design, separated = estimates.design, estimates.limit.separated
    if not separated.any():
        return None
    names, apart, columns = design.classes, _told_apart(estimates), estimates.separating
    kind = "complete" if (separated.sum(1) == len(names) - 1).all() else "quasi-complete"
    causes, instead = _causes(estimates, on_step), _instead(estimates, on_step)
    notices = [
        f"{kind.capitalize()} separation by {some(causes, 8)}: {_classes(estimates)}. The likelihood then keeps "
        "rising as some coefficients grow, so those have no estimate, standard error or p-value, and are withheld."
    ]
    if others := [name for name in columns if name not in causes]:
        notices[0] += f" So are some coefficients of {some(others)}, since the separated rows no longer pin them down."
    found = [case for variable in design.variables if variable.name in columns for case in cases(variable, design)]
    if len(found) > 8:
        found[6:] = [f"There are {len(found) - 6:,} more such cases."]
    notices += [" ".join(found)] if found else []
    notices.append(
        "The log-likelihood is its upper limit. AIC, BIC, R² and the likelihood-ratio tests rest on that limit, "
        "and the tests' p-values are rough."
    )
    if instead:
        notices.append(f"Every coefficient exists in a smaller model, of {some(instead, 20)}.")
    pairs = tuple((names[a], names[b]) for a, b in combinations(range(len(names)), 2) if apart[a, b])
    return Separation(kind, pairs, columns, causes, instead, tuple(notices), climb(estimates.limit))


def _causes(estimates: Estimates, on_step: OnStep) -> tuple[str, ...]:
    """Drop each column that the separation can do without, starting with those that say least about the class."""
    causes, design = estimates.separating, estimates.design
    strength = {v.name: _strength(v, design.y) for v in design.variables if v.name in causes}
    for name in sorted(causes, key=strength.__getitem__) if estimates.can_refit else ():
        fewer = tuple(other for other in causes if other != name)
        if fewer and still_separates(estimates.limit, estimates.frame.only(fewer), on_step):
            causes = fewer
    return causes


def _strength(variable: Variable, y: np.ndarray) -> float:
    """The share of a number's variance that lies between the classes, or a category's Pearson χ² for each row."""
    sizes, x = np.bincount(y), variable.values
    if variable.levels:
        counts = variable.by_class(y)
        return float((counts**2 / np.outer(counts.sum(1), sizes)).sum() - 1)
    x = x / np.abs(x).max()
    return float((np.bincount(y, x - x.mean()) ** 2 / sizes).sum() / (len(y) * x.var()))


def _instead(estimates: Estimates, on_step: OnStep) -> tuple[str, ...]:
    """Where separation leaves little to report: the columns that remain if each is taken unless it would separate."""
    design, frame, reference = estimates.design, estimates.frame, estimates.contrasts.usual_reference
    if not estimates.can_refit or np.delete(estimates.contrasts.exist(reference), reference, 0).mean() >= 0.5:
        return ()
    columns = [name for name in design.columns if all(term.column != name for term in frame.set_aside)]
    taken = {name for name in columns if name not in estimates.separating}
    for name in columns:
        if name not in taken and well_behaved(frame.only({*taken, name}), design.y, len(design.classes), on_step):
            taken.add(name)
    return tuple(name for name in columns if name in taken)


def collinearity_notices(set_aside: dict[Term, tuple[Term, ...]]) -> list[str]:
    groups: dict[tuple[Term, ...], list[str]] = {}
    for term, partners in set_aside.items():
        groups.setdefault(partners, []).append(term.name)
    parts = [
        f"{listed([quoted(name, 80) for name in names], 10)}, which can be worked out exactly from "
        f"{some(term.name for term in partners)}"
        for partners, names in list(groups.items())[:8]
    ]
    if len(groups) > 8:
        parts.append("and more, marked in the table")
    return [f"Collinear terms set aside: {'; '.join(parts)}. The terms kept carry their effects too."] if parts else []


def nearly_collinear(frame: Coordinates) -> list[str]:
    """Numbers with a high variance inflation factor. A level's would mostly say that its baseline is rare."""
    spreads, axes = np.linalg.eigh(np.atleast_2d(np.corrcoef((frame.scaled / np.abs(frame.scaled).max(0)).T)))
    factors = axes**2 @ (1 / np.maximum(spreads, 1e-14))
    return [t.name for t, factor in zip(frame.terms, factors, strict=True) if t.level is None and factor > INFLATED]


def _classes(estimates: Estimates) -> str:
    """Such as '“a” is completely separated from the other classes'."""
    names, y, separated = estimates.design.classes, estimates.design.y, estimates.limit.separated
    alone = (_told_apart(estimates) == 1).sum(1) == len(names) - 1
    if alone.all():
        return f"{some(names, 8)} can be told apart in every row"
    clauses = []
    if lone := [name for name, flag in zip(names, alone, strict=True) if flag]:
        clauses.append(f"{some(lone)} {'are' if lone[1:] else 'is'} completely separated from the other classes")
    rows = separated.sum(0, where=~alone[y, None]) * ~alone
    if most := [index for index in np.argsort(-rows, kind="stable") if rows[index]]:
        counts = [f"{quoted(names[index])} in {counted(int(rows[index]), 'row')}" for index in most]
        clauses.append(f"{'among the rest ' * bool(lone)}the model gives no chance to {listed(counts, 6)}")
    return ", and ".join(clauses)


def _told_apart(estimates: Estimates) -> np.ndarray:
    """(k, k): the share of two classes' rows in which the other class is ruled out."""
    y, separated = estimates.design.y, estimates.limit.separated
    counts, sizes = np.array([np.bincount(y, column) for column in separated.T]), np.bincount(y)
    return (counts + counts.T) / (sizes + sizes[:, None])
