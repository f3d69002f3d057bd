import json

import pytest

from softmax_lab.cli import main

ORDERS = "Orders\nid;price;country;paid\n" + "".join(
    f"{i + 1};{'?' if i == 4 else f'{i % 5},5'};DE;{'yes' if i % 4 else 'no'}\n" for i in range(12)
)


@pytest.fixture
def inspect(tmp_path, capsys):
    def run(content, *options):
        (path := tmp_path / "table.csv").write_text(content, "utf-8")
        return main(["inspect", str(path), *options]), *capsys.readouterr()

    return run


def test_json_says_how_the_file_was_read(inspect):
    status, out, _ = inspect(ORDERS + "13;2,5\n", "--json")
    found = json.loads(out)
    assert (status, found["rows"], found["target"], found["classes"]) == (0, 13, "paid", {"no": 3, "yes": 9})
    assert [(column["name"], column["kind"], column["missing"], column["used"]) for column in found["columns"]] == [
        ("id", "identifier", 0, False),
        ("price", "number", 1, True),
        ("country", "constant", 1, False),
        ("paid", "category", 1, True),
    ]
    assert [problem["line"] for problem in found["problems"]] == [15]
    assert [found["dialect"][key] for key in ("separator", "header", "decimal")] == [";", 2, ","]


def test_results_go_to_standard_output_and_notices_to_standard_error(inspect):
    _, out, err = inspect(ORDERS, "--target", "PAID")
    assert "separator: semicolon; header: line 2; decimal mark: comma" in out
    assert "Target “paid”, with 2 classes: “no” (3) and “yes” (9)." in out
    assert err == "Skipped 1 line above the header: “Orders” (line 1).\n"


def test_options_overrule_what_was_assumed(inspect):
    found = json.loads(inspect("a:b\n1:x\n2:y\n", "--separator", ":", "--header", "none", "--json")[1])
    assert (found["rows"], [column["name"] for column in found["columns"]]) == (3, ["column_1", "column_2"])


def test_a_table_without_classes_is_still_described(inspect):
    status, out, _ = inspect("x\n1.5\n2.5\n3.25\n")
    assert status == 0
    assert "No column looks like a set of classes" in out


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "empty"),
        (ORDERS, ["--target", "pain"], "Did you mean “paid”"),
        (ORDERS, ["--target", "id"], "every row"),
    ],
)
def test_unusable_input_gives_status_2_and_no_results(inspect, content, options, message):
    status, out, err = inspect(content, *options)
    assert (status, out) == (2, "")
    assert message in err
