import pytest

from softmax_lab.errors import InputError
from softmax_lab.evaluation.costs import costs_table, open_costs, read_costs
from softmax_lab.io import write

CLASSES = ("No", "Yes")


def costs(text, classes=CLASSES):
    return read_costs(open_costs(text.encode(), "costs.csv"), classes)


@pytest.mark.parametrize(
    "text",
    [
        "actual,No,Yes\nNo,0,1.5\nYes,5,0\n",
        ",Yes,No\nYes,0,5\nNo,1.5,0",
        "\ufeffactual;no;YES\r\n yes ;5;0\r\nno;0;1,5\r\n",
        "actual\tNo\tYes\nNo\t$0\t$1.50\nYes\t$5\t$0\n",
        "What mistakes cost\n\nactual,No,Yes\nNo,0,1.5\nYes,5,0\n",
    ],
)
def test_costs_are_read_in_the_order_of_the_classes_however_they_are_saved(text):
    assert costs(text) == ((0, 1.5), (5, 0))


@pytest.mark.parametrize("corner", ["", "actual"])
def test_classes_may_be_numbers(corner):
    assert costs(f"{corner},0,1,2\n0,0,1,2\n1,3,0,1\n2,9,3,0\n", ("0", "1", "2")) == ((0, 1, 2), (3, 0, 1), (9, 3, 0))


@pytest.mark.parametrize("classes", [("1", "2", "3"), ("actual", "None", "Total"), ("=a", "b, c", "Average")])
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_written_table_of_costs_reads_back(classes, kind):
    matrix = ((0, 1, 2), (3, 0, 0.5), (3, 1, 0))
    assert read_costs(open_costs(write(costs_table(classes, matrix), kind), f"costs.{kind}"), classes) == matrix


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("actual,No,Yes\nNo,0,1\nYes,-5,0\n", r"predicting “No” for an actual “Yes” \(line 3\) is -5"),
        ("actual,No,Yes\nNo,0,\nYes,5,0\n", r"predicting “Yes” for an actual “No” \(line 2\) is missing"),
        ("actual,No,Yes\nNo,0,dear\nYes,5,0\n", "is “dear”, which is not a number"),
        ("actual,No,Yes\nNo,0,inf\nYes,5,0\n", r"predicting “Yes” for an actual “No” \(line 2\)"),
        ("actual,No,Maybe\nNo,0,1\nYes,5,0\n", "“Maybe” in column 3, which is not one of the classes"),
        ("actual,No,Yes\nNo,0,1\nYse,5,0\n", "“Yse” on line 3, which is not one of the classes"),
        ("actual,No,Yes\nNo,0,1\nNo,5,0\n", "a second row for “No”, on line 3"),
        ("actual,No,Yes\nNo,0,1\n", "no row for “Yes”"),
        ("No,Yes\n0,1\n5,0\n", "a row and a column for each class"),
        ("actual,No,Yes\nNo,0,0\nYes,5,5\n", "the same whatever is predicted"),
    ],
)
def test_bad_costs_get_a_message_that_names_the_cell(text, message):
    with pytest.raises(InputError, match=message):
        costs(text)
