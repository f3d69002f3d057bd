import io

import numpy as np
import pandas as pd
import pytest

from softmax_lab import InputError
from softmax_lab.io import read
from softmax_lab.prediction.scored import score
from softmax_lab.prediction.sheet import sheet
from softmax_lab.schema import TypedRows
from softmax_lab.tables import Table
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec


def spelled(frame, column, pattern):
    return frame.assign(**{column: [pattern.format(cell) if cell == cell else "" for cell in frame[column]]})


def saved(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def binary(writer):
    writer(file := io.BytesIO(), index=False)
    return file.getvalue()


FORMS = {
    "semicolons and decimal commas": lambda frame: saved(frame, sep=";", decimal=","),
    "tabs in UTF-16": lambda frame: frame.to_csv(index=False, sep="\t").encode("utf-16"),
    "columns reversed": lambda frame: saved(frame.iloc[:, ::-1]),
    "names in capitals and padded": lambda frame: saved(frame.rename(columns=lambda name: f" {name.upper()} ")),
    "levels in capitals and padded": lambda frame: saved(frame.assign(plan=" " + frame.plan.str.upper())),
    "money": lambda frame: saved(spelled(frame, "spend", "${:,.2f}")),
    "day first": lambda frame: saved(spelled(frame, "joined", "{:%d/%m/%Y}")),
    "month names": lambda frame: saved(spelled(frame, "joined", "{:%b %d, %Y}")),
    "an extra column": lambda frame: saved(frame.assign(region="north")),
    "only the inputs": lambda frame: saved(frame.drop(columns=["id", "outcome"])),
    "a title": lambda frame: b"Customers in March\n\n" + saved(frame),
    "no header": lambda frame: saved(frame, header=False),
    "no header or labels": lambda frame: saved(frame.drop(columns="outcome"), header=False),
    "workbook": lambda frame: binary(frame.to_excel),
    "parquet": lambda frame: binary(frame.to_parquet),
}


@pytest.mark.parametrize("form", FORMS)
def test_another_spelling_of_a_file_scores_the_same(model, new, form):
    scored = score(model, read(FORMS[form](new), expect=model.encoder.columns))
    np.testing.assert_allclose(
        scored.probabilities, model.probabilities(TypedRows.of(Table.from_frame(new))), rtol=1e-12
    )
    assert not scored.noted.any()


def flagged(flag=("False", "True"), names=("Is Active", "Signed Up", "Paid"), date="2022-03-{:02}"):
    rows = [f"{flag[day % 2]},{date.format(day)},{flag[day % 2 == 1 and day > 5]}" for day in range(1, 29)]
    return read("\n".join([",".join(names), *rows]).encode())


def trained_on(table):
    return train(table, TrainingSpec.of("Paid", shape="plain", choose_l2=False)).model


@pytest.mark.parametrize("first", [("False", "True"), ("0", "1"), ("No", "Yes")])
@pytest.mark.parametrize("second", [("FALSE", "TRUE"), ("0.0", "1.0"), ("f", "t"), ("FALSCH", "WAHR")])
def test_true_and_false_score_the_same_as_any_program_spells_them(first, second):
    model = trained_on(flagged(first))
    expected, scored = score(model, flagged(first)), score(model, flagged(second))
    np.testing.assert_array_equal(scored.probabilities, expected.probabilities)
    assert scored.agreement == expected.agreement and not scored.noted.any()


@pytest.mark.parametrize("codes", [("1", "2"), ("f", "m")])
def test_other_codes_are_not_taken_for_true_and_false(codes):
    assert score(trained_on(flagged()), flagged(codes)).noted.all()


@pytest.mark.parametrize("names", [("is_active", "signed_up", "paid"), ("Is.Active", "SignedUp", "Paid")])
def test_names_as_other_programs_write_them_are_matched_with_a_notice(names):
    model = trained_on(flagged())
    scored = score(model, flagged(names=names))
    np.testing.assert_array_equal(scored.probabilities, score(model, flagged()).probabilities)
    assert f"“{names[1]}” for “Signed Up”" in scored.notices[0] and sheet(scored).names[:3] == names
    with pytest.raises(InputError, match="lacks: “Signed Up”"):
        score(model, flagged(names=("Is Active", "signed_up", "Signed.Up")))


@pytest.mark.parametrize(("date", "read_as"), [("2022-03-{:02}", "02 March"), ("{}/3/2022", "03 February")])
def test_an_open_date_order_follows_training_only_if_that_had_one(date, read_as):
    scored = score(trained_on(flagged(date=date)), read(b"Is Active,Signed Up\nTrue,3/2/2022\n"))
    assert f"was read as {read_as} 2022" in scored.notices[0]


def test_the_identifier_is_found_among_the_spare_columns(model, new, as_table):
    assert score(model, as_table(new.iloc[:, ::-1])).key == "id"
    assert score(model, as_table(new.drop(columns="id"))).key is None


def test_missing_columns_are_named(model, new, as_table):
    with pytest.raises(InputError, match="2 columns that this table lacks: “plan” and “visits”"):
        score(model, as_table(new.drop(columns=["plan", "visits"])))


def test_nameless_columns_in_another_order_are_refused(model, new):
    with pytest.raises(InputError, match="can't be matched by their order"):
        score(model, read(saved(new.iloc[:, ::-1], header=False), expect=model.encoder.columns))


@pytest.mark.parametrize("target", [0, 3])
def test_a_model_without_names_takes_files_with_and_without_labels(fit, target):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal([0, 50, 900], [1, 5, 90], (200, 3)).round(2), columns=["a", "b", "c"])
    frame.insert(target, "y", np.where(frame.a + rng.normal(size=200) > 0, "yes", "no"))
    whole = read(saved(frame, header=False))
    model = fit(whole, f"column_{target + 1}")
    bare = frame.drop(columns="y")
    for data in (saved(bare, header=False), saved(bare), saved(frame)):
        found = score(model, read(data, expect=model.encoder.columns)).probabilities
        np.testing.assert_array_equal(found, score(model, whole).probabilities)


def test_names_that_pandas_made_up_are_known(fit):
    rows = np.random.default_rng(0).normal(size=(80, 3)).round(2)
    data = ("x,,x,y\n" + "".join(f"{a},{b},{c},{a + b + c > 0}\n" for a, b, c in rows)).encode()
    model, frame = fit(read(data), "y"), pd.read_csv(io.BytesIO(data))
    assert list(frame) == ["x", "Unnamed: 1", "x.1", "y"]
    found = score(model, Table.from_frame(frame)).probabilities
    np.testing.assert_array_equal(found, score(model, read(data)).probabilities)


@pytest.mark.parametrize(
    ("column", "cell", "note"),
    [
        ("plan", "Platinum", "plan “Platinum” was not seen in training."),
        ("spend", "lots", "spend “lots” is not a number, so it counts as missing."),
        ("visits", 1e300, "visits “1e+300” is far outside the training range of 0 to 29."),
        ("joined", "soon", "joined “soon” is not a date, so it counts as missing."),
        ("comment", "zzz", "comment has no word that the model knows."),
    ],
)
def test_an_odd_cell_gets_a_prediction_and_a_note(model, new, as_table, column, cell, note):
    odd = new.astype(object)
    odd.loc[4, column] = cell
    scored = score(model, as_table(odd))
    assert scored.notes.cells() == [""] * 4 + [note] + [""] * 55
    np.testing.assert_allclose(scored.probabilities.sum(axis=1), 1)


def test_a_date_that_could_be_read_two_ways_is_told(model, new, as_table):
    scored = score(model, as_table(new.assign(joined="01/02/2023")))
    assert any("“01/02/2023” was read as" in notice for notice in scored.notices)


def test_accuracy_counts_labelled_rows_and_takes_new_classes_for_wrong(model, new, as_table):
    right = (
        np.array(model.classes)[model.probabilities(TypedRows.of(Table.from_frame(new))).argmax(axis=1)] == new.outcome
    )
    new.loc[:9, "outcome"], new.loc[10:11, "outcome"] = "", "moved"
    scored = score(model, as_table(new.assign(outcome=new.outcome.str.upper())))
    assert (scored.agreement.rows, scored.agreement.right) == (50, right[12:].sum())
    assert scored.wrong.sum() == 50 - right[12:].sum() and not scored.agreement.trained_on
    assert "2 rows with other labels" in scored.notices[-1]


def test_labels_in_another_code_give_no_accuracy(model, new, as_table):
    scored = score(model, as_table(new.assign(outcome=new.outcome.str.len())))
    assert scored.agreement is None and scored.notices[-1].startswith("No accuracy is given")


def test_the_training_rows_are_known_again_in_any_order(model, customers, as_table):
    assert "flatters" in score(model, as_table(customers(1200, 0)[::-1])).agreement.sentence
    assert "flatters" not in score(model, as_table(customers(1200, 5))).agreement.sentence


@pytest.mark.parametrize("rows", [1, 5, 30, 300, 3000])
def test_rows_like_the_training_rows_have_not_drifted(model, customers, rows):
    assert [score(model, Table.from_frame(customers(rows, seed))).summary.warnings for seed in range(10, 14)] == [
        []
    ] * 4


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("spend", lambda cells: cells * 2, "is above"),
        ("spend", lambda cells: cells.where(cells.index % 2 == 0), "is missing"),
        ("joined", lambda cells: cells + pd.Timedelta(days=500), "is after 202"),
        ("plan", lambda cells: cells.replace("Basic", "Gold"), "% in training"),
        ("city", lambda cells: "Lima", "is rare or new in 100% of rows"),
        ("comment", lambda cells: "", "has no word"),
    ],
)
def test_drift_names_the_column_that_moved(model, customers, as_table, column, change, words):
    frame = customers(400, 3)
    (warning,) = score(model, as_table(frame.assign(**{column: change(frame[column])}))).summary.warnings
    assert warning.startswith(f"“{column}”") and words in warning


def test_a_few_nameless_rows_with_odd_cells_are_still_scored(model, new):
    odd = new[:3].assign(plan="Platinum", city="Lima", outcome=["stay", "", ""])
    scored = score(model, read(saved(odd, header=False), expect=model.encoder.columns))
    np.testing.assert_allclose(
        scored.probabilities, model.probabilities(TypedRows.of(Table.from_frame(odd))), rtol=1e-12
    )
    assert scored.noted.all()
