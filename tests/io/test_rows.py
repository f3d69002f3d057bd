"""No row is dropped or shifted unseen."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from softmax_lab.errors import InputError
from softmax_lab.io import read, write
from softmax_lab.schema import all_notices, as_numbers, labels, profile
from softmax_lab.tables import Dialect


def rows_of(table):
    return [list(row) for row in zip(*(column.cells() for column in table.columns), strict=True)]


def test_ragged_and_unlabelled_rows_are_kept_and_told_by_line():
    table = read(b'x,y,k\n1,2,a\n\n3,b\n4,5,"a"\n6,7,8,b\n9,10,\n11,"1\n2",b\n13,14,b\n')
    assert table.lines.tolist() == [2, 4, 5, 6, 7, 8, 10]
    assert list(table.problems) == [1, 3]
    assert "Line 4 has 2 fields" in table.problems[1]
    assert "Left over: “b”" in table.problems[3]
    assert labels(table, "k").y.tolist() == [0, -1, 0, -1, -1, 1, 1]
    told = " ".join(all_notices(table, "k"))
    assert "lines 4 and 6" in told
    assert "no label in “k” will not be used for training (line 7)" in told
    assert table.take([3, 0]).problems == {0: table.problems[3]}


def test_a_shifted_row_does_not_change_a_kind():
    table = read(b"x,y,k\n1,2,a\n3,b\n4,2,a\n5,c\n6,3,b\n7,3,b\n")
    assert profile(table)["y"].kind == "number"


@pytest.mark.parametrize("cell", ['"open', '5" disk', '"Big" Al', 'say "hi"', '"'])
def test_a_stray_quote_swallows_no_rows(cell):
    rows = [[str(i), cell if i in (2, 7) else "plain", "ab"[i % 2]] for i in range(10)]
    table = read("\n".join(["n,text,k", *map(",".join, rows)]).encode())
    assert rows_of(table) == rows
    assert not table.problems


def test_a_line_inside_a_cell_is_not_a_row():
    table = read(b'n,text\n1,"a\n2,b\nc"\n3,"d, e"\n')
    assert (rows_of(table), table.lines.tolist()) == ([["1", "a\n2,b\nc"], ["3", "d, e"]], [2, 5])


@pytest.mark.parametrize("width", [999, 1000, 1001, 1002])
def test_very_wide_rows_with_quotes(width):
    rows = [["1.5"] * (width - 1) + [label] for label in ("a, b", "c", "c")]
    csv.writer(out := io.StringIO()).writerows(rows)
    assert rows_of(read(out.getvalue().encode(), "", Dialect(header=0))) == rows


def test_lines_inside_cells_survive_the_cuts_between_blocks(monkeypatch):
    monkeypatch.setattr("softmax_lab.io.parsing._BLOCK", 64)
    rows = [[str(number), f"one\ntwo\n{number}"] for number in range(200)]
    assert rows_of(read(("n,text\n" + "".join(f'{n},"{text}"\n' for n, text in rows)).encode())) == rows


def test_quotes_inside_quotes():
    table = read(b'n,text,k\n1,"a \\"b\\", c",x\n2,"a "b" and, c",y\n3,"a ""b"", c",x\n')
    assert table["text"].cells() == ['a "b", c', 'a "b" and, c', 'a "b", c']


def test_unquoted_commas_in_a_last_column_of_prose():
    table = read(b"k,text\na,hello there\nb,well, no, thanks\na,fine\n")
    assert table["text"].cells()[1] == "well, no, thanks"
    assert "line 3" in table.notices[0]


def test_a_habit_of_leaving_off_empty_cells_loses_no_training_rows():
    table = read(b"x,k,remark\n" + b"1,a\n2,b,seen twice\n3,b\n" * 5)
    assert not table.problems
    assert table["remark"].cells()[:3] == ["", "seen twice", ""]


def test_decimal_commas_between_commas_are_explained():
    table = read(b"x,y,k\n" + b"1,5,2,5,a\n3,5,4,5,b\n" * 3)
    with pytest.raises(InputError, match="Most rows"):
        labels(table, "k")


@pytest.mark.parametrize("odd", [None, "", "007", "1000", "-1", "1.5", "x"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_wide_tables_of_digits_keep_every_cell(odd, end):
    rows = np.random.default_rng(0).integers(0, 1000, (1100, 70)).astype(str).tolist()
    rows[1050][69] = rows[1050][69] if odd is None else odd
    table = read(end.join(map(",".join, [[f"p{i}" for i in range(70)], *rows])).encode())
    assert rows_of(table) == rows
    assert table.lines[-1] == 1101


@pytest.mark.parametrize("last", ["9", "é"])
def test_a_long_table_of_digits_is_judged_by_its_head_but_read_to_its_end(last):
    rows = np.random.default_rng(0).integers(0, 256, (5000, 70))
    lines = [
        ",".join(f"é{i}" for i in range(70)),
        *(",".join(map(str, row)) for row in rows.tolist()),
        "0," * 69 + last,
    ]
    table = read("\n".join(lines).encode())
    assert table["é0"].cells() == [*map(str, rows[:, 0]), "0"]
    assert table["é69"].cells() == [*map(str, rows[:, 69]), last]


def test_wide_tables_of_digits_notice_rows_whose_errors_cancel():
    rows = [["1"] * 70, ["2"] * 69, ["3"] * 71, ["4"] * 70, ["5"] * 70]
    assert list(read("\n".join(map(",".join, rows)).encode()).problems) == [1, 2]


WORDS = st.text('abcXYZ éß中,;|"\n=', min_size=1, max_size=8).map(lambda word: f"w{word}z")


@st.composite
def saved_tables(draw):
    """A table with a column of numbers, as true cells and as the bytes of a file."""
    size = draw(st.integers(5, 12))
    numbers = draw(st.lists(st.integers(-(10**6), 10**6), min_size=size, max_size=size))
    mark = draw(st.sampled_from(".,"))
    columns = [[f"{number / 100:.2f}".replace(".", mark) for number in numbers]]
    columns += draw(st.lists(st.lists(WORDS, min_size=size, max_size=size), min_size=1, max_size=4))
    rows = [list(row) for row in zip(*columns, strict=True)]
    names = [f"name {place}" for place in range(len(columns))] if draw(st.booleans()) else None

    separator, end = draw(st.sampled_from(",;\t|")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    quoting, trailing = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])), draw(st.booleans())
    out = io.StringIO()
    out.write(draw(st.sampled_from(["", "A title" + end, f"# a comment{end}{end}"])))
    for row in [names] * bool(names) + rows:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        out.write(line.getvalue().removesuffix("\r\n") + separator * trailing + end * draw(st.sampled_from([1, 1, 2])))
    return names, rows, numbers, out.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(saved_tables())
def test_random_tables_in_random_dialects_read_back(saved):
    names, rows, numbers, data = saved
    table = read(data)
    assert list(table.names) == (names or [f"column_{place + 1}" for place in range(len(rows[0]))])
    assert rows_of(table) == rows
    assert as_numbers(table.columns[0]).values.tolist() == [number / 100 for number in numbers]
    assert rows_of(read(write(table, "csv"))) == rows


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.text('a1,;" \t\n\r#.-', max_size=40).map(str.encode) | st.binary(max_size=40))
def test_any_bytes_give_a_table_or_an_explanation(data):
    try:
        table = read(data)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert {len(column) for column in table.columns} == {len(table)}
        assert tuple(profile(table)) == table.names


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_carriage_return_inside_quotes_stays_in_its_cell(end):
    table = read(end.join(["n,text", '1,"a\rb"', '2,"c\r\nd ""e"""', "3,f"]).encode())
    assert table["text"].cells() == ["a\rb", 'c\r\nd "e"', "f"]
