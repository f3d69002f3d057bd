"""The results in plain sentences."""

import math

from softmax_lab.inference.results import COLLINEAR, LOOSE, SHARED, Coefficient, Statistics
from softmax_lab.inference.rounding import figure, p_value
from softmax_lab.wording import counted, listed, quoted, some

LEVEL = 0.05


def headline(result: Statistics) -> str:
    """The answer: which columns matter, or why that can't be said."""
    target, total = quoted(result.target), len(result.coefficients)
    withheld = sum(c.estimate is None and c.note != COLLINEAR for c in result.coefficients)
    if (found := result.separation) and not result.has_odds_ratios:
        usual = result.contrasts.usual_reference
        others = f" Some can against {quoted(result.classes[usual])}." * result.contrasts.has_slopes(usual)
        return (
            f"With {some(found.causes, 4)}, classes of {target} can be told apart without error, "
            f"so no odds ratio against {quoted(result.reference)} can be estimated.{others}"
        )
    tested = sorted((t for t in result.tests if t.p is not None), key=lambda t: (t.p, -(t.statistic or 0) / t.df))
    clear = [test.column or "" for test in tested if (test.p or 0) < LEVEL]
    others = " once the other columns are allowed for" if len(result.columns) > 1 else ""
    if clear:
        answer = f"{some(clear, 4)} {'is' if len(clear) == 1 else 'are'} linked to {target}{others} (p < 0.05)."
    elif (result.model_test.p or 0) < LEVEL:
        none = ", but no one of them stands out" if len(tested) == len(result.tests) else ""
        answer = f"Together the columns are linked to {target} (p < 0.05){none}."
    else:
        answer = f"These rows show no clear link between {target} and {some(result.columns, 3)}."
    if not withheld:
        return answer
    cause = "Separation" if found else "Near separation"
    loss = f"{cause} leaves {withheld:,} of the {total:,} coefficients with no estimate."
    return f"{answer} {loss}" if clear or withheld <= total / 2 else loss  # the tests then have too little power


def basis(result: Statistics) -> str:
    """What the figures rest on."""
    return (
        f"Unpenalised maximum likelihood on {counted(result.rows, 'complete row')}, with "
        f"{f'{result.left_out:,}' if result.left_out else 'none'} left out. "
        f"Each class is compared with {quoted(result.reference)}."
    )


def fit_figures(result: Statistics) -> dict[str, str]:
    return {
        "Log-likelihood": f"{result.log_likelihood:z,.2f}",
        "AIC": f"{result.aic:,.2f}",
        "BIC": f"{result.bic:,.2f}",
        "McFadden’s R²": f"{result.mcfadden_r2:.4f}",
    }


def methods(result: Statistics) -> str:
    """What a paper has to say about the fit."""
    test, model = result.model_test, "Multinomial logistic" if len(result.classes) > 2 else "Logistic"
    sizes = listed([f"{name}: {count:,}" for name, count in result.counts.items()], 8)
    left = f"; {counted(result.left_out, 'incomplete row')} left out" if result.left_out else ""
    figures = ", ".join(f"{name} {value}" for name, value in fit_figures(result).items())
    limit = " The classes are separated, so these figures are limits and the test is rough." * bool(result.separation)
    return (
        f"{model} regression by unpenalised maximum likelihood on {counted(result.rows, 'complete row')} "
        f"({sizes}){left}. Intervals and p-values are Wald's, not adjusted for multiple comparisons. {figures}. "
        f"Likelihood-ratio test against intercepts alone: {test.statistic:,.2f} on {test.df:,} df, "
        f"{_p_is(test.p or 0)}.{limit}"
    )


def _p_is(p: float) -> str:
    shown = p_value(p)
    return f"p < {shown[1:]}" if shown.startswith("<") else f"p = {shown}"


def sentence(result: Statistics, coefficient: Coefficient) -> str:
    """One coefficient, as it might be put in a paper."""
    term, p = coefficient.term, coefficient.p
    odds = f"the odds of {quoted(coefficient.label)} rather than {quoted(coefficient.reference)}"
    if coefficient.note == COLLINEAR:
        return f"{quoted(term.name)} was set aside: it can be worked out exactly from other terms."
    if coefficient.span is None or p is None:
        return (
            f"The part that {quoted(term.name)} plays in {odds} has no estimate: "
            "under separation, no one value of it fits best."
        )
    ratio, low, high = ratio_texts(coefficient)
    interval = f"95% interval {low} to {high}, {_p_is(p)}"
    if term.column is None:
        return f"With every number at zero and every category at its baseline, {odds} are {ratio} ({interval})."
    if term.level is None or term.baseline is None:
        change = f"Each increase of {term.change} in {quoted(term.column)} multiplies {odds} by {ratio}"
    else:
        change = (
            f"Where {quoted(term.column)} is {quoted(term.level)}, {odds} are {ratio} times "
            f"what they are where it is {quoted(term.baseline)}"
        )
    held = ", with the other columns held fixed" if len(result.columns) > 1 else ""
    doubt = " The data are also consistent with no effect." if p >= LEVEL else ""
    if coefficient.note == LOOSE:
        doubt = " The likelihood is almost flat here, so go by the column's likelihood-ratio test rather than this p."
    shared = " This includes the effect of a collinear term that was set aside." if coefficient.note == SHARED else ""
    return f"{change}{held} ({interval}).{doubt}{shared}"


def ratio_texts(coefficient: Coefficient) -> list[str]:
    """The odds ratio for one step of its term and the ends of its interval, to decimals that tell the three apart."""
    assert coefficient.span is not None
    logarithms = [coefficient.term.step * x for x in coefficient.span]
    width = logarithms[2] - logarithms[1]
    return [_ratio(x, 2 + (width < 0.2) + (width < 0.02)) for x in logarithms]


def _ratio(logarithm: float, places: int) -> str:
    if abs(logarithm) >= 700:
        return f"exp({figure(logarithm)})"
    ratio = math.exp(logarithm)
    return f"{ratio:.{places}f}" if 0.1 <= ratio < 10 else figure(ratio, places + (ratio > 1))
