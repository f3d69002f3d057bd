"""What the search chose, and the validation results behind it."""

from dataclasses import dataclass

from softmax_lab.features.encoder import FeatureSet
from softmax_lab.training.design import FeatureSpec
from softmax_lab.wording import counted

WORDS: dict[FeatureSet, str] = {
    "plain": "plain features",
    "curves": "curves",
    "pairs": "curves and pairs",
    "strokes": "stroke directions",
}
TEXT_WORDS = {
    "words": "words",
    "pairs": "words and word pairs",
    "ngrams": "words and n-grams",
    "words+embeddings": "words and sentence embeddings",
    "embeddings": "sentence embeddings",
    "ngrams+embeddings": "n-grams and sentence embeddings",
}


def feature_words(features: FeatureSpec) -> str:
    """Return a short phrase for a set of features, such as 'curves' or 'words and n-grams'."""
    if features.text is None:
        return WORDS[features.shape]
    text = TEXT_WORDS[features.text]
    return text if features.shape == "plain" else f"{WORDS[features.shape]}, with {text}"


@dataclass(frozen=True)
class ValidationCurve:
    """One set of features' validation loss along the L2 penalties that were tried."""

    features: FeatureSpec
    l2s: tuple[float, ...]
    losses: tuple[float, ...]
    best_l2: float
    columns: int | None = None  # how many the lasso kept for it; None if it has them all

    @property
    def shape(self) -> FeatureSet:
        """The shape of its features."""
        return self.features.shape

    @property
    def name(self) -> str:
        """A short phrase for a legend."""
        return feature_words(self.features) + (f", {counted(self.columns, 'column')}" if self.columns else "")


@dataclass(frozen=True)
class ColumnCurve:
    """Validation accuracy against the number of columns, which the lasso chose anew in each fold.

    The last entry is the model of all the columns.
    """

    counts: tuple[int, ...]
    accuracies: tuple[float, ...]
    intervals: tuple[tuple[float, float], ...]  # 95%, of each accuracy


@dataclass(frozen=True)
class Choice:
    """How to fit a model. It names no columns: a lasso chooses them from the rows of each fit."""

    features: FeatureSpec
    l2: float
    curves: tuple[ValidationCurve, ...] = ()  # empty when there was nothing to choose
    validated: int = 0  # rows
    top_columns: int | None = None  # fit only this many columns, those that the lasso weighs most
    l1_strength: float = 0.0  # if positive, the model is the lasso's own fit, with l1 = this / √rows
    column_curve: ColumnCurve | None = None  # if the lasso was tried, whether or not it was kept
    repeats: int = 1  # of the folds

    @property
    def shape(self) -> FeatureSet:
        """The shape of the chosen features."""
        return self.features.shape

    @property
    def selects_columns(self) -> bool:
        """Whether the lasso decides which columns the model reads."""
        return bool(self.top_columns or self.l1_strength)

    @property
    def chosen_curve(self) -> ValidationCurve | None:
        """The validation curve of the chosen features; None if nothing was validated or the L1 fit was chosen."""
        wanted = (self.features, self.top_columns)
        on_it = (curve for curve in self.curves if (curve.features, curve.columns) == wanted)
        return None if self.l1_strength else next(on_it, None)

    @property
    def description(self) -> list[str]:
        """Short phrases that name the features and the penalty."""
        words = feature_words(self.features)
        if self.l1_strength:
            return [words, "with a lasso penalty"]
        selection = [f"the lasso's top {counted(self.top_columns, 'column')}"] if self.top_columns else []
        return [words, *selection, f"λ = {self.l2:g}"]

    @property
    def searched(self) -> list[str]:
        """Short phrases that name what validation had a choice of."""
        options = {
            "the shape": len({curve.features.shape for curve in self.curves}) > 1,
            "the text features": len({curve.features.text for curve in self.curves}) > 1,
            "the number of columns": self.column_curve is not None,
            "λ": any(len(curve.l2s) > 1 for curve in self.curves),
        }
        return [words for words, varied in options.items() if varied]
