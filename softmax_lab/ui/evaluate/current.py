"""The evaluation of the tab's run, under the decision rule that the visitor has chosen."""

import streamlit as st

from softmax_lab.evaluation import Check, DecisionSpec, Evaluation, check, decide, evaluate, outstanding
from softmax_lab.evaluation.decisions import OutOfFold
from softmax_lab.models.model import Model
from softmax_lab.ui.evaluate.state import DecisionState
from softmax_lab.ui.runs import current_run
from softmax_lab.ui.runtime import current, derived, tab


def current_evaluation() -> Evaluation:
    """Return the test metrics of the tab's run under the visitor's costs and review threshold."""
    return _evaluation_under(_decision_spec())


def current_model() -> Model:
    """Return the tab's trained model, with the decision rule that the visitor has chosen."""
    spec = _decision_spec()
    return current_run().model if spec == DecisionSpec() else _evaluation_under(spec).model


def current_checks(result: Evaluation) -> list[Check]:
    """Return the checks that the tab's run fails and that the decision rule has not remedied."""
    invented = tab().source.origin in ("generated", "painted")
    argmax = _argmax_evaluation()
    return outstanding(derived("checks", invented, lambda told: check(argmax, told, invented), "Checking"), result.rule)


def _evaluation_under(spec: DecisionSpec) -> Evaluation:
    """Return the run's evaluation under the decision rule that `spec` asks for. The result is cached."""
    argmax, out_of_fold = _argmax_evaluation(), None
    if spec.target_accuracy:
        label = "Finding the review threshold"
        out_of_fold = derived("out of fold", None, lambda progress: OutOfFold.of(argmax.run, progress), label)
    return derived("decisions", spec, lambda _: decide(argmax, spec, out_of_fold=out_of_fold), "Deciding")


def _argmax_evaluation() -> Evaluation:
    """Return the run's evaluation when the most probable class is predicted, with no costs or review threshold."""
    run = current_run()
    return derived("evaluation", None, lambda progress: evaluate(run, progress), "Evaluating")


def _decision_spec() -> DecisionSpec:
    """Return the visitor's costs, target accuracy and review threshold.

    If the classes have changed or are balanced, the costs are left out and a warning is shown.
    """
    state, run = current(DecisionState), current_run()
    if state.costs and (state.classes != run.dataset.classes or run.spec.data.balanced):
        cause = "the classes are weighed equally" if run.spec.data.balanced else "the classes have changed"
        # Shown on every page that decides, for as long as it holds: the costs come back if the change is undone.
        st.warning(f"Your costs are not in use, because {cause}.")
        return DecisionSpec(None, state.target_accuracy, state.review_below)
    return DecisionSpec(state.costs, state.target_accuracy, state.review_below)
