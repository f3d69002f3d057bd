"""Choosing the features, the columns and the penalty by cross-validation.

The choices are made in turn, each with its own best λ: the text features, the shape, and then whether the lasso should
pick the columns. Each new candidate has to beat the best so far clearly, or small tables would overfit the choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from softmax_core.selection import best_penalty, clearly_better, is_past_best
from softmax_lab.progress import Progress, part
from softmax_lab.training.candidates import lasso_can_help, shapes, text_features
from softmax_lab.training.choice import Choice, ColumnCurve, ValidationCurve, feature_words
from softmax_lab.training.column_search import SHORTER_LIST, search_columns
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec, design
from softmax_lab.training.specs import AutoFit, SplitSpec
from softmax_lab.training.validation import FoldMatrices, Outcome, Validation

__all__ = ["PENALTIES", "Choice", "choose"]

PENALTIES = tuple(float(f"{10 ** (-half / 2):.0e}") for half in range(-1, 17))  # 3, 1, 0.3, 0.1, …, 1e-8
STRONGEST = 300  # λ times the rows, where a path starts
REPEATED_ROWS, MOST_REPEATS = 750, 3
REPEATED_CLASSES = 20
REPEATED_WORK = 1_900_000  # rows × columns × repeats
LEAST_SAVING, LEAST_TOTAL_SAVING = 1e-4, 0.1  # of loss that a weaker penalty must save: for each row, and over all
LEAST_TEXT_SAVING = 2e-3  # with so many weights, each further fit is slow
USUAL_STEPS = 8  # of a path, for showing progress


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A set of features whose penalty has been tuned."""

    curve: ValidationCurve
    outcome: Outcome  # at its best penalty


def choose(dataset: Dataset, spec: AutoFit, split: SplitSpec, progress: Progress, is_final: bool = True) -> Choice:
    """Return the best way to fit the dataset that `spec` leaves open. Only the dataset's own rows are seen.

    The search for the model that is kept `is_final`: it folds a small table several times over, which steadies the
    choice, and completes the curves for their pictures. The searches that only score the method do neither.
    """
    texts, all_shapes = text_features(dataset, spec), shapes(dataset, spec)
    limit = spec.max_columns if spec.max_columns and spec.max_columns < len(dataset.kinds) else None
    tries_lasso = bool(limit) or (spec.choose_l2 and lasso_can_help(dataset))
    first = FeatureSpec(all_shapes[0], texts[0], spec.sentence_encoder)
    repeats = _affordable_repeats(dataset) if is_final and split.is_random else 1
    validation = Validation.of(dataset, split, repeats)
    if not validation.folds or not (spec.choose_l2 or len(texts) > 1 or len(all_shapes) > 1 or tries_lasso):
        return Choice(first, 1 / len(dataset) if spec.choose_l2 else spec.l2, top_columns=limit)

    l2s = [l2 for l2 in PENALTIES if l2 <= max(STRONGEST / len(dataset), 1e-4)] if spec.choose_l2 else [spec.l2]
    search = _Search(validation, l2s, len(dataset) / len(validation.dataset), is_final)
    changes: list[dict[str, Any]] = [{"text": text} for text in texts[1:]] + [
        {"shape": shape} for shape in all_shapes[1:]
    ]
    stages = 1 + len(changes) + 2 * tries_lasso
    best = search.tune(first, part(progress, 0, 1 / stages))
    curves = [best.curve]
    for number, change in enumerate(changes, 1):
        rival = search.tune(
            replace(best.curve.features, **change), part(progress, number / stages, (number + 1) / stages)
        )
        curves.append(rival.curve)
        # Other text features can better the probabilities and yet get fewer messages right, which is no gain to users.
        is_less_accurate = "text" in change and validation.accuracy(rival.outcome) < validation.accuracy(best.outcome)
        if clearly_better(rival.outcome.losses, best.outcome.losses) and not is_less_accurate:
            best = rival
    choice = Choice(best.curve.features, best.curve.best_l2, tuple(curves), validation.rows, repeats=repeats)
    return search.with_lasso(choice, best.outcome, limit, part(progress, 1 - 2 / stages, 1)) if tries_lasso else choice


def _affordable_repeats(dataset: Dataset) -> int:
    """Return how many times to repeat cross-validation: once, unless the rows are few and a fit is cheap."""
    if (
        len(dataset) >= REPEATED_ROWS
        or dataset.pixels
        or dataset.text_columns
        or len(dataset.classes) > REPEATED_CLASSES
    ):
        return 1
    work = len(dataset) * len(dataset.kinds)
    return int(np.clip(REPEATED_WORK // work, 1, MOST_REPEATS))


@dataclass(frozen=True, eq=False)
class _Search:
    """The folds and the penalties that all the candidates of one search share."""

    validation: Validation
    l2s: Sequence[float]  # for the whole dataset
    thinning: float  # all rows / searched rows; scales λ so that λ times the rows stays constant
    is_final: bool

    def tune(self, features: FeatureSpec, progress: Progress, matrices: list[FoldMatrices] | None = None) -> _Candidate:
        """Follow the L2 path of these features until it is past its best. Each fold's `matrices` may be given."""
        losses: list[float] = []

        def report(_step: int = 0) -> None:
            l2 = self.l2s[min(len(losses), len(self.l2s) - 1)]
            progress(min(len(losses) / USUAL_STEPS, 1), f"Trying {feature_words(features)} with λ = {l2:.1g}")

        report()
        outcomes = []
        floor = max(LEAST_TEXT_SAVING if features.text else LEAST_SAVING, LEAST_TOTAL_SAVING / self.validation.rows)
        l2s = [l2 * self.thinning for l2 in self.l2s]
        for outcome in self.validation.l2_path(matrices or self._matrices(features), l2s, report):
            outcomes.append(outcome)
            losses.append(outcome.loss)
            if is_past_best(losses, floor=floor):
                break
        curve = ValidationCurve(
            features,
            tuple(self.l2s[: len(losses)]),
            tuple(losses),
            self.l2s[best_penalty([outcome.losses for outcome in outcomes])],
        )
        return _Candidate(curve, outcomes[int(np.argmin(losses))])

    def with_lasso(self, choice: Choice, every_column: Outcome, limit: int | None, progress: Progress) -> Choice:
        """Return the choice with the lasso's selection if there is a limit on the columns, or if that is better."""
        validation, additive = self.validation, choice.features.additive
        encoder, X = design(validation.dataset, additive)
        found = search_columns(validation, encoder, X, limit, part(progress, 0, 0.8), self.is_final)
        matrices = (
            found.fold_matrices if additive == choice.features else self._matrices(choice.features, found.fold_columns)
        )
        refit = self.tune(choice.features, part(progress, 0.8, 1), matrices)
        outcomes = found.by_count | {found.count: refit.outcome, len(validation.dataset.kinds): every_column}
        column_curve = ColumnCurve(
            tuple(outcomes),
            tuple(map(validation.accuracy, outcomes.values())),
            tuple(map(validation.interval, outcomes.values())),
        )
        curves = (*choice.curves, replace(refit.curve, columns=found.count))
        choice = replace(choice, curves=curves, column_curve=column_curve)
        if limit or refit.outcome.loss <= found.lasso.loss + SHORTER_LIST:
            sparse, outcome = replace(choice, l2=refit.curve.best_l2, top_columns=found.count), refit.outcome
        else:
            sparse, outcome = replace(choice, features=additive, l2=0.0, l1_strength=found.l1_strength), found.lasso
        if len(validation.dataset.kinds) > len(validation.dataset):  # a short list is then the model to beat
            return choice if not limit and clearly_better(every_column.losses, outcome.losses) else sparse
        return sparse if limit or clearly_better(outcome.losses, every_column.losses) else choice

    def _matrices(self, features: FeatureSpec, fold_columns: list[tuple[str, ...]] | None = None) -> list[FoldMatrices]:
        """Each fold's matrices. Features that the labels help to choose are learned inside the fold; others once."""
        folds = self.validation.folds
        if fold_columns is None and features == features.additive:
            X = design(self.validation.dataset, features)[1]
            return [fold.split(X) for fold in folds]
        matrices = []
        for number, fold in enumerate(folds):
            encoder, X = design(fold.train, replace(features, columns=fold_columns[number] if fold_columns else None))
            matrices.append((X, encoder.encode(fold.test.rows)))
        return matrices
