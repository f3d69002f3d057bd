"""Coefficients with standard errors, tests and marginal effects, from an unpenalised fit of their own.

`analyse(dataset, spec)` builds a `Design` (design.py), fits it (models.py), tests its terms (joint_tests.py), averages
its effects (margins.py) and returns `Statistics` (results.py).
"""

from softmax_lab.inference.analysis import analyse, crude_odds_ratios
from softmax_lab.inference.columns import default_columns, usable_columns
from softmax_lab.inference.diagnosis import Separation
from softmax_lab.inference.estimates import Coefficient
from softmax_lab.inference.margins import AdjustedProbabilities
from softmax_lab.inference.results import Statistics
from softmax_lab.inference.rounding import TEXT_HEADINGS, WITHHELD, ratio_texts
from softmax_lab.inference.sentences import basis, fit_figures, headline, sentence
from softmax_lab.inference.spec import InferenceSpec
from softmax_lab.inference.terms import Term

__all__ = [
    "TEXT_HEADINGS", "WITHHELD", "AdjustedProbabilities", "Coefficient", "InferenceSpec", "Separation", "Statistics",
    "Term", "analyse", "basis", "crude_odds_ratios", "default_columns", "fit_figures", "headline",
    "ratio_texts", "sentence", "usable_columns",
]  # fmt: skip
