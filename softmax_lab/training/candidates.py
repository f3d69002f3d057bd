"""What the search tries on a dataset: only what would differ on its columns, and would fit in memory."""

from softmax_lab import limits
from softmax_lab.features.encoder import CURVE_CELLS, FeatureSet, affordable_pieces
from softmax_lab.features.products import PAIR_CELLS
from softmax_lab.features.scales import FEWEST_PIECES
from softmax_lab.features.text_features import TextFeatures, affordable
from softmax_lab.schema import Kind
from softmax_lab.training.dataset import Dataset
from softmax_lab.training.design import FeatureSpec, learn_encoder
from softmax_lab.training.specs import AutoFit

MOST_CURVES = 200  # number columns; more are left as straight lines
FEWEST_LASSO_COLUMNS = 20
LASSO_ROWS_PER_COLUMN = 20  # with more rows than this for each column, useless columns cost little


def shapes(dataset: Dataset, spec: AutoFit) -> list[FeatureSet]:
    """Return the shapes of features to try, the simplest first."""
    if spec.shape != "auto":
        return [spec.shape]
    if dataset.pixels:
        return ["plain", "strokes"]
    kinds = list(dataset.kinds.values())
    numbers = kinds.count(Kind.NUMBER) + kinds.count(Kind.DATE)
    helps: dict[FeatureSet, bool] = {"curves": numbers > 0, "pairs": numbers + kinds.count(Kind.CATEGORY) > 1}
    if not any(helps.values()) or numbers > MOST_CURVES:
        return ["plain"]
    if affordable_pieces(dataset.rows, dataset.kinds) < FEWEST_PIECES:
        return ["plain"]
    cells = learn_encoder(dataset, FeatureSpec()).stored_numbers(dataset.rows) * len(dataset.table) / len(dataset)
    if cells + CURVE_CELLS + PAIR_CELLS > limits.MATRIX_CELLS:
        return ["plain"]
    return ["plain", *(shape for shape in helps if helps[shape])]


def text_features(dataset: Dataset, spec: AutoFit) -> list[TextFeatures | None]:
    """Return the sets of text features to try, or [None] if there is no text.

    The richest n-grams come first, so that they stay unless words alone are clearly better: they also read the
    misspelt words of later messages, which validation can't reward.
    """
    if not dataset.text_columns:
        return [None]
    sets = affordable(dataset.rows, dataset.text_columns, spec.embeddings)
    embedded = [features for features in reversed(sets) if "embeddings" in features]
    richest = [features for features in sets if features not in embedded][-1]
    return list(dict.fromkeys([richest, "words", *embedded]))


def lasso_can_help(dataset: Dataset) -> bool:
    """Whether the table has many columns for its rows. Text is left to the L2 penalty, as its words are one column."""
    columns = len(dataset.kinds)
    wide = columns >= FEWEST_LASSO_COLUMNS and len(dataset) < LASSO_ROWS_PER_COLUMN * columns
    return wide and not dataset.pixels and not dataset.text_columns
