"""The scored file follows the model's decision rule, and can fill in a partly labelled table."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from msgspec import structs

import softmax_lab
from softmax_lab.io import read, write
from softmax_lab.models.decision import DecisionRule
from softmax_lab.prediction.files import read_for
from softmax_lab.prediction.scored import score, with_threshold
from softmax_lab.prediction.sheet import FILLED_NOTE, SheetOptions, sheet

COSTS = ((0, 9, 9), (1, 0, 1), (1, 1, 0))


@pytest.mark.parametrize("reasons", [True, False])
def test_the_prediction_is_the_class_of_least_cost_and_the_saved_threshold_applies(model, new, reasons):
    model = structs.replace(model, decision=DecisionRule(COSTS, review_below=0.5))
    scored = softmax_lab.score(model, new, reasons=reasons)
    probabilities, classes = scored.filter(like="p(").to_numpy(), np.array(model.classes)
    best, second = (probabilities @ np.array(COSTS)).argsort(axis=1).T[:2]
    assert (best != probabilities.argmax(axis=1)).any()
    assert (scored.prediction.tolist(), scored.runner_up.tolist()) == (classes[best].tolist(), classes[second].tolist())
    assert scored.confidence.tolist() == probabilities[np.arange(len(new)), best].tolist()
    assert scored.needs_review.tolist() == (scored.confidence < 0.5).tolist()
    assert not softmax_lab.score(model, new, review_below=0).needs_review.any()


def test_blank_labels_are_filled_unless_the_row_needs_review(model, new, as_table):
    blank = new.index % 2 == 1
    scored = score(with_threshold(model, 0.7), as_table(new.assign(outcome=new.outcome.mask(blank))))
    written = sheet(scored, SheetOptions(fill_labels=True)).to_frame()
    review = (written.needs_review == "true").to_numpy()
    assert (blank & review).any() and (blank & ~review).any()
    assert written.outcome.tolist() == np.where(blank, np.where(review, "", written.prediction), new.outcome).tolist()
    assert (written.notes == FILLED_NOTE).tolist() == (blank & ~review).tolist()
    assert sheet(scored, SheetOptions(unlabelled_only=True))["id"].cells() == new.id[blank].tolist()


def test_a_filled_label_has_the_type_of_the_others_in_a_workbook(fit):
    frame = pd.DataFrame({"x": np.arange(40) % 9, "y": pd.array(np.arange(40) % 9 > 4, "boolean")})
    frame.loc[30:, "y"] = None
    frame.to_excel(data := io.BytesIO(), index=False)
    table = read(data.getvalue())
    written = write(sheet(score(fit(table, "y"), table), SheetOptions(fill_labels=True)), "xlsx")
    assert [cell.value for cell in openpyxl.load_workbook(io.BytesIO(written)).active["B"][1:]] == list(frame.x > 4)


@pytest.mark.parametrize("messages", [["my order was awful"], ["great, really great", "well, my order was awful"]])
def test_pasted_messages_are_scored_by_a_model_of_one_text_column(customers, as_table, fit, messages):
    model = fit(as_table(customers(300, 0)[["comment", "outcome"]]), "outcome")
    scored = score(model, read_for(model, "\n".join(messages).encode()))
    np.testing.assert_allclose(
        scored.probabilities, softmax_lab.score(model, pd.DataFrame({"comment": messages})).filter(like="p(")
    )
    assert not scored.notices
