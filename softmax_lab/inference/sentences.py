"""The results in plain sentences."""

from collections.abc import Iterator

from softmax_lab.inference import estimates
from softmax_lab.inference.estimates import Coefficient, JointTest
from softmax_lab.inference.results import Statistics
from softmax_lab.inference.rounding import p_value, ratio_texts
from softmax_lab.inference.terms import NOT_CHOSEN, Term
from softmax_lab.wording import counted, listed, quoted, some

SIGNIFICANCE = 0.05


def headline(result: Statistics) -> str:
    """Return the main finding: which columns are significant, or why that can't be said.

    Tests that separation makes unreliable are not used.
    """
    target, total = quoted(result.target), len(result.coefficients)
    if result.separation and not result.has_odds_ratios:
        others = f" Some can against {quoted(result.other_reference)}." if result.other_reference else ""
        return (
            f"With {some(result.separation.causes, 4)}, classes of {target} can be told apart without error, "
            f"so no odds ratio against {quoted(result.reference)} can be estimated.{others}"
        )
    clear = _significant_names(result, "column")
    links = [f"{some(clear, 4)} {'is' if len(clear) == 1 else 'are'} linked to {target}"] if clear else []
    if links and len(result.columns) > 1:
        links[0] += " once the other columns are allowed for"
    if interactions := _significant_names(result, "interaction"):
        pairs = {f"{a}:{b}": f"{quoted(a)} and {quoted(b)}" for a, b in result.design.interactions}
        links.append(f"{pairs[interactions[0]]} interact")
    answer = f"{', and '.join(links)} (p < 0.05)." if links else ""
    if answer and result.spec.chosen_by_labels:
        answer += " The labels chose these columns, so the p-values are too small."

    if withheld := sum(c.estimate is None and c.note != estimates.COLLINEAR for c in result.coefficients):
        cause = f"Separation by {some(result.separation.causes, 3)}" if result.separation else "Near separation"
        return f"{answer} {cause} leaves {withheld:,} of the {total:,} coefficients with no estimate.".lstrip()
    if answer:
        return answer
    if result.model_test.p is not None and result.model_test.p < SIGNIFICANCE:
        none = ", but no one of them stands out" if all(test.p is not None for test in result.tests) else ""
        return f"Together the columns are linked to {target} (p < 0.05){none}."
    if all(test.p is None for test in result.tests):
        return f"There are too few clusters to test the link of {some(result.columns, 3)} to {target}."
    return f"These rows do not clearly link {some(result.columns, 3)} to {target}."


def basis(result: Statistics) -> str:
    """Return what the figures rest on: the method, the rows, the reference class and the study design."""
    left_out = f"{result.left_out:,}" if result.left_out else "none"
    fit = (
        f"{_estimator_name(result, capital=True)} on {counted(result.rows, 'complete row')}, with {left_out} left out."
    )
    return " ".join([fit, f"Each class is compared with {quoted(result.reference)}.", *_design_sentences(result)])


def fit_figures(result: Statistics) -> dict[str, str]:
    """Return the measures of fit that are valid for the design and the method, by name."""
    likelihood = "Log-likelihood" if result.design.study.is_independent else "Log pseudolikelihood"
    figures = [
        (likelihood, result.log_likelihood, "z,.2f"),
        ("AIC", result.aic, ",.2f"),
        ("BIC", result.bic, ",.2f"),
        ("McFadden’s R²", result.mcfadden_r2, ".4f"),
    ]
    return {name: format(value, form) for name, value, form in figures if value is not None}


def methods(result: Statistics) -> str:
    """Return what a paper has to say about the fit: its method, rows, design, terms and overall test."""
    model = "Multinomial logistic" if len(result.classes) > 2 else "Logistic"
    sizes = listed([f"{name}: {count:,}" for name, count in result.counts.items()], 8)
    left_out = f"; {counted(result.left_out, 'incomplete row')} left out" if result.left_out else ""
    rows = f"{counted(result.rows, 'complete row')} ({sizes}){left_out}"
    said = [f"{model} regression by {_estimator_name(result)} on {rows}."]
    said += _design_sentences(result)
    for variable in result.design.variables:
        if variable.knots:
            knots = listed([f"{knot:.6g}" for knot in variable.knots])
            said.append(f"{quoted(variable.title, 200)} enters as a natural cubic spline with knots at {knots}.")
    for column in result.margins.derived:
        parents = listed([quoted(parent.title, 200) for parent in column.parents])
        said.append(f"{quoted(column.variable.title, 200)} is derived from {parents}, so their ratios go together.")
    intervals = "from the profile penalised likelihood" if result.spec.firth else "Wald's"
    said.append(f"Intervals and p-values are {intervals}, not adjusted for multiple comparisons.")
    if result.spec.chosen_by_labels:
        said.append("The columns were selected on these same rows, so the p-values are too small.")
    if figures := fit_figures(result):
        said.append(f"{', '.join(f'{name} {value}' for name, value in figures.items())}.")
    if result.model_test.p is not None:
        said.append(
            f"{result.test_method.capitalize()} test against intercepts alone: {reported_test(result.model_test)}."
        )
    if result.withheld_by_separation and result.design.study.is_independent:
        said.append("The classes are separated, so these figures are limits and the test's p-value is unreliable.")
    return " ".join(said)


def reported_test(test: JointTest) -> str:
    """Return a test that has a statistic as it is reported, such as 'F(2, 14) = 5.10, p = 0.0217'."""
    name = f"χ²({test.df:,})" if test.df_denominator is None else f"F({test.df:,}, {test.df_denominator:,})"
    return f"{name} = {test.statistic:,.2f}, {_p_statement(test.p or 0)}"


def sentence(result: Statistics, coefficient: Coefficient) -> str:
    """Return one of the result's `odds_ratios` as it might be put in a paper."""
    term, p = coefficient.term, coefficient.p
    odds = f"the odds of {quoted(coefficient.outcome)} rather than {quoted(coefficient.reference)}"
    if coefficient.note == estimates.COLLINEAR:
        return f"{quoted(term.name)} was set aside: it can be worked out exactly from other terms."
    if coefficient.span is None or p is None:
        return (
            f"The part that {quoted(term.name)} plays in {odds} has no estimate: "
            "under separation, no one value of it fits best."
        )
    if any(term.column == v.name for column in result.margins.derived for v in (column.variable, *column.parents)):
        return (
            f"{quoted(term.name)} can't change while the other columns stay fixed, so its odds ratio has no meaning "
            "alone. Go by the adjusted probabilities and the marginal effects."
        )
    ratio, low, high = ratio_texts(coefficient)
    interval = f"95% interval {low} to {high}, {_p_statement(p)}"
    held = ", with the other columns held fixed" if len(result.columns) > len(term.factors) else ""
    said = [f"{_describe_effect(term, odds, ratio)}{held} ({interval})."]
    if coefficient.note == estimates.BARELY_DETERMINED:
        said.append(f"The likelihood is almost flat here, so go by the column's {result.test_method} test, not this p.")
    elif p >= SIGNIFICANCE:
        said.append("The data are also consistent with no effect.")
    if coefficient.note == estimates.CARRIES_ANOTHER:
        said.append("This includes the effect of a collinear term that was set aside.")
    return " ".join(said)


def _describe_effect(term: Term, odds: str, ratio: str) -> str:
    """What an odds ratio says, without its interval."""
    column = quoted(term.title)
    if term.partner is not None:
        first, other = term.factors
        return f"In {odds}, {_describe_change(other)} multiplies the odds ratio of {quoted(first.label, 80)} by {ratio}"
    if term.level is None or term.baseline is None or term.baseline == NOT_CHOSEN:
        change = _describe_change(term)
        effect = f"{change[0].upper()}{change[1:]} multiplies {odds} by {ratio}"
    else:
        effect = (
            f"Where {column} is {quoted(term.level)}, {odds} are {ratio} times "
            f"what they are where it is {quoted(term.baseline)}"
        )
    return f"{effect}, in rows where {term.condition}" if term.condition else effect


def _describe_change(term: Term) -> str:
    """The change that a main effect is of, as the subject of a sentence."""
    if term.level is None or term.baseline is None:
        return f"each increase of {term.change} in {quoted(term.title)}"
    if term.baseline == NOT_CHOSEN:
        return f"choosing {quoted(term.level)} in {quoted(term.title)}"
    return f"going from {quoted(term.baseline)} to {quoted(term.level)} in {quoted(term.title)}"


def _significant_names(result: Statistics, scope: str) -> list[str]:
    """The names of the reliable tests of this scope that reject, the clearest first."""
    tests = [t for t in result.tests if t.scope == scope and not t.separated and t.p is not None and t.p < SIGNIFICANCE]
    return [t.name or "" for t in sorted(tests, key=lambda t: (t.p, -(t.statistic or 0) / t.df))]


def _estimator_name(result: Statistics, capital: bool = False) -> str:
    """The method of estimation in words, with a capital if it opens a sentence."""
    if result.spec.firth:
        return "Firth's penalised likelihood"
    name = "weighted maximum likelihood" if result.design.study.weight_column else "unpenalised maximum likelihood"
    return name.capitalize() if capital else name


def _design_sentences(result: Statistics) -> Iterator[str]:
    """The study design: counts, sampling weights, and where the standard errors come from."""
    study = result.design.study
    if study.frequency_column:
        yield f"Rows are counted by {quoted(study.frequency_column)}."
    if study.units is None:
        return
    if study.df is None:
        yield "Standard errors are robust (Huber–White)."
        return
    parts = [f"sampling weights {quoted(study.weight_column)}"] if study.weight_column else []
    if study.cluster_column:
        parts.append(f"{counted(study.units.count, 'cluster')} of {quoted(study.cluster_column)}")
    if study.strata_column:
        strata = len(study.units.sizes)
        parts.append(f"{strata:,} {'stratum' if strata == 1 else 'strata'} of {quoted(study.strata_column)}")
    yield (
        f"Standard errors are linearised (sandwich) and allow for {listed(parts)}, with "
        f"{counted(study.df, 'design degree')} of freedom."
    )


def _p_statement(p: float) -> str:
    """Such as 'p = 0.0312' or 'p < 0.0001'."""
    shown = p_value(p)
    return f"p < {shown[1:]}" if shown.startswith("<") else f"p = {shown}"
