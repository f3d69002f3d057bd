"""The grouped multinomial lasso, along a path of penalties.

It minimises J + l1 Σ_g factor_g ‖W_g‖, where W_g holds the weights of a group of features for all the classes.
W_g = 0 is optimal exactly when ‖∇_g J‖ ≤ l1 factor_g. So each penalty is solved on a working set of the groups that are
likely to break that condition, and then the condition is checked on all the others.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import DTypeLike

from softmax_core.driver import FLOAT32_GAP, LEAST_LOSS, TOLERANCE, Fit, Iterate, minimise
from softmax_core.matrices import Matrix
from softmax_core.objective import Objective
from softmax_core.products import Precision, column_moments, products
from softmax_core.proximal import Groups, StepLengths, proximal_descent
from softmax_core.solver import fit
from softmax_core.validation import TrainingRows, check_groups, check_penalty, check_training_rows

STEPS = 5000  # for each penalty; proximal steps are cheaper than `fit`'s, and it takes more of them
LONGEST_JUMP = 3.0  # a penalty further than this factor below the last is approached through others
PASSING_TOLERANCE = 1e-2  # for those others
FEWEST_NEW_GROUPS = 30  # a working set may double at a time, or grow by this many
FLOAT32_OFF_CENTRE = 1e4  # float32 keeps enough digits of a column whose mean square is below this many variances
FLOAT32_RANGE = 1e16  # and its gradients can be squared if the variance is within this factor of 1
TIE = 1e-5  # a gradient norm this little above the penalty, relatively, is rounding error


class _WorkingSet:
    """The problem that has only some groups' features. Its thetas are for centred features, as are all of `_Path`'s."""

    def __init__(self, path: "_Path", members: np.ndarray) -> None:
        self.members, self.groups = members, Groups(path.groups.sizes[members])
        skipped = path.first_features[members] - (self.groups.sizes.cumsum() - self.groups.sizes)
        features = path.by_group[skipped.repeat(self.groups.sizes) + np.arange(self.groups.sizes.sum())]
        self.columns = np.concatenate([[0], 1 + features])  # of the whole theta
        self.objective = path.whole.with_columns(features)
        self.mean: np.ndarray | None = path.mean[features].astype(path.whole.precision)
        if isinstance(X := self.objective.X, np.ndarray) and X.dtype == path.whole.precision:
            X -= self.mean  # it is a copy, so it can be centred once and for all
            self.mean = None

    def uncentred(self, theta: np.ndarray) -> np.ndarray:
        """The theta that gives the same logits on the objective's features."""
        if self.mean is not None:
            theta = theta.copy("K")
            theta[:, 0] -= theta[:, 1:].dot(self.mean)
        return theta

    def value_and_gradient(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """J and its gradient for the centred features."""
        value, gradient = self.objective.value_and_gradient(self.uncentred(theta))
        if self.mean is not None:
            gradient[:, 1:] -= gradient[:, :1] * self.mean
        return value, gradient


class _Path:
    """The data, and the present solution with its working set."""

    def __init__(
        self, data: TrainingRows, l2: float, groups: np.ndarray | None, factors: np.ndarray | None, tolerance: float
    ) -> None:
        self.data, (m, n) = data, data.X.shape
        numbers, self.factors = check_groups(groups, factors, n)
        self.by_group, self.groups = np.argsort(numbers, kind="stable"), Groups(np.bincount(numbers))
        self.first_features = self.groups.sizes.cumsum() - self.groups.sizes
        weights = np.full(m, 1 / m) if data.weights is None else data.weights / data.weights.sum()
        self.mean, variance = column_moments(data.X, weights)
        precision = _choose_precision(self.mean, variance, tolerance)
        X = data.X32 if precision is np.float32 else data.X
        self.whole = Objective(X, data.y, l2, data.weights, data.classes, precision=precision)
        self.X, self.weights = products(X, precision).converted(precision), weights.astype(precision)
        variances = self.groups.sums(variance[self.by_group]) / self.groups.sizes
        # A constant column only repeats the intercept, so it never enters.
        self.inverse_factors = np.where(variances > 0, 1 / self.factors, 0)
        self.variances, self.lengths = np.where(variances > 0, variances + l2, 1), StepLengths()
        self.theta = self.whole.intercepts_only()
        self.working = _WorkingSet(self, np.arange(0))
        self.gradient_norms = self._gradient_norms(self.theta[:, :1])
        self.l1 = self.largest_l1 = float(self.gradient_norms.max(initial=0))
        self.earlier = (self.l1, self.theta)  # the penalty and the solution before the present ones

    def solve(self, l1: float, steps: int, tolerance: float, on_step: Callable[[int], object] | None) -> Fit:
        """Solve for the penalty l1 from the present solution, store the result as the new one, and return its Fit."""
        iterates = self._iterates(l1, tolerance)
        result = minimise(self.whole, iterates, steps=steps, tolerance=tolerance, on_step=on_step, has_minimum=True)
        self._accept(l1, result.theta)
        theta = self._expanded(result.theta, float)
        theta[:, 0] -= theta[:, 1:] @ self.mean
        return replace(result, theta=theta, column_names=self.data.column_names)

    def _iterates(self, l1: float, tolerance: float) -> Iterator[Iterate]:
        """Iterates in the working set's columns. Only the last, which has been checked on all groups, has a gap."""
        passes = 0.0
        while self.l1 > LONGEST_JUMP * l1:
            between = self.l1 / LONGEST_JUMP
            for last in self._descend(between, max(tolerance, PASSING_TOLERANCE), passes):
                yield last._replace(gap=math.inf)
            passes = last.passes
            self._accept(between, last.theta)
        yield from self._descend(l1, tolerance, passes)

    def _descend(self, l1: float, tolerance: float, passes: float) -> Iterator[Iterate]:
        """Descend on the working set, and enlarge it until no other group breaks the optimality condition."""
        theta, active = self._warm_start(l1)
        # Tibshirani's strong rule: a gradient norm seldom changes faster than the penalty does.
        likely = self._groups_above(2 * l1 - self.l1 if l1 < self.largest_l1 else math.inf, active)
        members = np.concatenate([active, likely])
        while True:
            members.sort()
            if not np.array_equal(members, self.working.members):
                self.working = _WorkingSet(self, members)
            working, start = self.working, np.array(theta[:, self.working.columns], order=self.working.objective.order)
            l1s, variances = l1 * self.factors[members], self.variances[members]
            for last in proximal_descent(
                working.value_and_gradient, start, working.groups, l1s, variances, self.lengths
            ):
                # However good the start is, one step lets the groups enter that ought to.
                if last.passes > 1 and last.gap < tolerance * max(last.loss, LEAST_LOSS):
                    break
                yield Iterate(last.theta, passes + last.passes, last.loss)
            self.gradient_norms, passes = self._gradient_norms(last.theta), passes + last.passes + 1
            violators = self._groups_above(l1 * (1 + TIE), members)
            if not violators.size:
                yield last._replace(passes=passes)
                return
            theta, members = self._expanded(last.theta, last.theta.dtype), np.concatenate([members, violators])

    def _groups_above(self, threshold: float, members: np.ndarray) -> np.ndarray:
        """The groups outside `members` whose gradient norms exceed the threshold; if too many, the largest."""
        wanted = self.gradient_norms > max(threshold, 0)
        wanted[members] = False
        found, room = np.flatnonzero(wanted), max(len(members), FEWEST_NEW_GROUPS)
        return found if len(found) <= room else found[np.argpartition(-self.gradient_norms[found], room)[:room]]

    def _warm_start(self, l1: float) -> tuple[np.ndarray, np.ndarray]:
        """Return a theta (k, n+1) extrapolated from the last two solutions, and the numbers of its non-zero groups.

        A group whose weights would change sign is set to zero.
        """
        working, (earlier_l1, earlier) = self.working, self.earlier
        present = start = self.theta[:, working.columns]
        if earlier_l1 > self.l1 > l1:
            ahead = min(1, math.log(l1 / self.l1) / math.log(self.l1 / earlier_l1))
            start = present + ahead * (present - earlier[:, working.columns])
        active = working.groups.sums(np.add.reduce(start * present)[1:]) > 0
        start[:, 1:] *= working.groups.spread(active, start.shape[1] - 1)
        return self._expanded(start, start.dtype), working.members[active]

    def _accept(self, l1: float, working_theta: np.ndarray) -> None:
        """Store a working-set theta as the present solution, for the penalty l1."""
        self.earlier = (self.l1, self.theta)
        self.l1, self.theta = min(l1, self.largest_l1), self._expanded(working_theta, self.whole.precision)

    def _expanded(self, working_theta: np.ndarray, dtype: DTypeLike) -> np.ndarray:
        """Theta (k, n+1) from its columns for the intercept and the working set."""
        theta = np.zeros(self.theta.shape, dtype)
        theta[:, self.working.columns] = working_theta
        return theta

    def _gradient_norms(self, working_theta: np.ndarray) -> np.ndarray:
        """Each group's ‖∇_g J‖ over its penalty factor, (g,). Zero weights are optimal where it is at most l1."""
        errors = np.concatenate(self.working.objective.errors(self.working.uncentred(working_theta)), axis=1)
        errors -= np.add.reduce(errors, 1, keepdims=True) * self.weights  # as if the features were centred
        gradient = self.X.backward(errors if len(errors) > 2 else 2**0.5 * errors[1:])  # two classes mirror each other
        squares = np.square(gradient.T) @ np.ones(len(gradient), gradient.dtype)
        return np.sqrt(self.groups.sums(squares[self.by_group])) * self.inverse_factors


def _choose_precision(mean: np.ndarray, variance: np.ndarray, tolerance: float) -> Precision:
    """float32 if it is accurate enough for these columns and this tolerance, or else float64."""
    varying = variance > 0
    mean, variance = mean[varying], variance[varying]
    safe = (mean**2 < FLOAT32_OFF_CENTRE * variance) & (variance > 1 / FLOAT32_RANGE) & (variance < FLOAT32_RANGE)
    return np.float32 if tolerance > FLOAT32_GAP and safe.all() else np.float64


def largest_l1(
    X: Matrix,
    y: np.ndarray,
    *,
    groups: np.ndarray | None = None,
    penalty_factors: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    classes: int | None = None,
) -> float:
    """The largest useful penalty: the least l1 at which `lasso_path`, given the same arguments, has no weights."""
    return _Path(check_training_rows(X, y, weights, classes), 0.0, groups, penalty_factors, TOLERANCE).largest_l1


def lasso_path(
    X: Matrix,
    y: np.ndarray,
    l1s: Iterable[float],
    l2: float = 0.0,
    *,
    groups: np.ndarray | None = None,
    penalty_factors: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    classes: int | None = None,
    tolerance: float = TOLERANCE,
    steps: int = STEPS,
    on_step: Callable[[int], object] | None = None,
) -> Iterator[Fit]:
    """Lazily yield a Fit for each l1, which adds l1 · Σ_f ‖weights[:, f]‖₂ to `fit`'s loss. Falling l1s are fastest.

    X (m, n) is dense, sparse or mixed, and is used as given. y (m,) holds class indices.
    `groups` (n,) gives each feature a number from 0; features with one number share one norm, and so enter together.
    `penalty_factors[g]` multiplies the penalty of group g. The other options are those of `fit`.
    """
    check_penalty("l2", l2)
    data = check_training_rows(X, y, weights, classes)
    path = _Path(data, l2, groups, penalty_factors, tolerance)
    for l1 in l1s:
        check_penalty("l1", l1)
        if l1 > 0:
            yield path.solve(float(l1), steps, tolerance, on_step)
        else:
            yield fit(X, y, l2, weights=weights, classes=classes, tolerance=tolerance, steps=steps, on_step=on_step)
