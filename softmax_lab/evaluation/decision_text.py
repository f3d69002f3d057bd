"""What a decision rule does, in plain words: the same on the page, in the report and from the command."""

from softmax_lab.evaluation.results import Evaluation
from softmax_lab.evaluation.sentences import span
from softmax_lab.models.decision import REVIEW_ALL
from softmax_lab.wording import counted, percent, quoted, some


def amount(cost: float) -> str:
    """Return a cost to three significant figures, or as a whole number if it is larger."""
    return f"{cost:,.0f}" if cost >= 100 else f"{cost:.3g}"


def short_percent(share: float) -> str:
    """Return a percentage with no needless decimals, such as '98%' or '99.5%'."""
    return f"{100 * share:.6g}%"


def summary(result: Evaluation) -> list[str]:
    """Return a paragraph on the costs and one on the review threshold, for whichever of them the rule has."""
    paragraphs = [costs(result)] if result.costs else []
    if result.rule.review_below or result.promise:
        paragraphs.append(" ".join(filter(None, [review(result), classes_below_target(result), method(result)])))
    return paragraphs


def costs(result: Evaluation) -> str:
    """Return a sentence that compares the rule's cost with that of the argmax and of the best constant guess."""
    if (found := result.costs) is None:
        return "Every mistake costs the same, so the likeliest class is predicted."
    return (
        f"Predicting the class of least expected cost comes to {amount(found.model)} for each 1,000 rows, against "
        f"{amount(found.argmax)} for the likeliest class and {amount(found.constant)} for always guessing "
        f"{quoted(found.constant_class)}."
    )


def review(result: Evaluation) -> str:
    """Return a paragraph on the share of rows that is automated and its accuracy, or on why the target can't be met."""
    found, rule = result.review, result.rule
    if result.promise and rule.target_accuracy and rule.review_below == REVIEW_ALL:
        return (
            f"An accuracy of {short_percent(rule.target_accuracy)} can't be promised, so every row is marked for "
            f"review. With a margin for chance, these {counted(result.promise.rows, 'row')} support "
            f"{short_percent(int(1000 * result.promise.best) / 1000)} at most."
        )
    if not rule.review_below:
        return f"No row needs review. The model decides all of them and is right in {percent(result.accuracy)}."
    threshold = f"Rows under {short_percent(rule.review_below)} confidence go to a person."
    if found.interval is None:
        return f"{threshold} No test row was automated, so the accuracy of automated rows could not be measured."
    outcome = (
        f"{percent(found.coverage)} of rows are automated, and {percent(found.accuracy)} of those are right "
        f"({span(found.interval)})."
    )
    if rule.target_accuracy and found.accuracy < rule.target_accuracy:
        verdict = "clearly" if found.interval[1] < rule.target_accuracy else "perhaps by chance"
        outcome += f" That falls short of the {short_percent(rule.target_accuracy)} promised, {verdict}."
    if mistakes := found.caught + found.slipped:
        threshold += f" They hold {found.caught:,} of the {counted(mistakes, 'mistake')}."
    return f"{outcome} {threshold}"


def classes_below_target(result: Evaluation) -> str:
    """Return which classes' automated rows fall below the target accuracy; empty without a target."""
    if not (result.rule.target_accuracy and result.review.automated):
        return ""
    clearly, perhaps = ([result.classes[i] for i in part] for part in result.review.below(result.rule.target_accuracy))
    if not (clearly or perhaps):
        return "The promise also holds for each class."
    parts = []
    if clearly:
        parts.append(f"The promise is for all automated rows together, and does not hold for {some(clearly)}.")
    if perhaps:
        parts.append(f"{some(perhaps, 3)} fell below the promise by no more than chance could explain.")
    return " ".join(parts)


def method(result: Evaluation) -> str:
    """Return how the review threshold was chosen; empty unless it was chosen for a target accuracy."""
    if not result.promise or result.rule.review_below == REVIEW_ALL:
        return ""
    return (
        f"The threshold comes from out-of-fold predictions for {counted(result.promise.rows, 'row')}, with a margin "
        "for chance, and was measured on rows that did not choose it."
    )
