"""Which line is the header, which lines are rows, and that none goes unaccounted for."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from softmax_lab.io import header_rules, read
from softmax_lab.io.non_data_rows import BODY_RULES
from softmax_lab.io.records import records
from softmax_lab.io.sample import Sample
from softmax_lab.tables import Dialect

LINE_RULES = [
    (rules, rule)
    for rules in (
        header_rules.TITLE_RULES,
        (*header_rules.HEADER_RULES, *header_rules.DATA_RULES),
        header_rules.SUBHEADING_RULES,
    )
    for rule in rules
]
MESSAGES = "".join(f"please help me with order {n} today,{'ab'[n % 2]}\n" for n in range(12))
TRIPS = "".join(f"{20 + n};{30 + n},5;{('bus', 'car')[n % 2]}\n" for n in range(12))


def skipped(table):
    return {one.reason: one.lines.tolist() for one in table.skipped}


@pytest.mark.parametrize(("rules", "rule"), LINE_RULES, ids=[rule.name for _, rule in LINE_RULES])
def test_each_rule_for_a_line_is_the_first_to_match_its_example(rules, rule):
    rows = list(records(rule.example.split("\n"), ","))
    assert header_rules.first_match(rules, Sample(rows, len(rows[-1].cells)).compare(rows[0])) is rule


@pytest.mark.parametrize("rule", BODY_RULES, ids=lambda rule: rule.name)
def test_each_rule_skips_its_example_and_the_line_can_be_taken_back(rule):
    assert skipped(read(rule.example.encode())) == {rule.name: [4]}
    assert read(rule.example.encode(), "", Dialect(keep=(4,))).lines.tolist() == [2, 3, 4]


@pytest.mark.parametrize("end", [",", ""])
@pytest.mark.parametrize("gap", ["", "\n", ",\n"])
@pytest.mark.parametrize(
    "unlabelled",
    [
        ["where is my parcel", "cancel it"],
        ["#help my card is gone", "where is my parcel", "#fail"],
        ["// broken link", "Total", "Note: my card was stolen", "thanks"],
        ["@support hello"],
        ["100% wrong"],
    ],
)
def test_messages_without_labels_are_rows(unlabelled, gap, end):
    if not end and unlabelled[0].startswith("// "):
        unlabelled = unlabelled[1:]  # without its separator, that is a comment
    table = read(("text,label\n" + MESSAGES + gap + "".join(f"{text}{end}\n" for text in unlabelled)).encode())
    assert table["text"].cells()[12:] == unlabelled


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("town,k\n" + "Rome,a\nOslo,b\n" * 4 + "\nSan Jose,\nLima,\n", 10),
        ("town,n,k\n" + "Rome,1,a\nOslo,2,b\n" * 4 + "\nSan Jose,,\n", 9),
        ("age,town,k\n" + "31,Rome,a\n45,Oslo,b\n" * 4 + "\n52,,\n,Lima,\nunknown,,\n", 11),
        ("tag,k\n" + "#red,a\n#blue,b\n" * 4 + "#green,\n", 9),
        ("firm,a,b\n" + "Esso,10,2\nBP,20,5\n" * 3 + "Total,12,4\n", 7),
        ("age,pay,k\nrefused,declined,\n" + "31,5,a\n45,7,b\n" * 4, 9),
        ("size,oak\n" + "1,oak\n2,elm\n" * 4, 8),
        ("size,tree\nrefused,oak\n" + "1,oak\n2,elm\n" * 4, 9),
        ("a first message with no label yet,\n" + MESSAGES, 13),
    ],
)
def test_a_line_that_could_be_a_row_is_one(content, rows):
    assert len(read(content.encode())) == rows


@pytest.mark.parametrize("footer", ["\nSource: the help desk\n", "(12 rows affected)\n", "\nExported on 4 May 2024,\n"])
def test_a_note_under_messages_is_known_by_its_words(footer):
    assert len(read(("text,label\n" + MESSAGES + footer).encode())) == 12


@pytest.mark.parametrize(
    "title",
    [
        "Export;Lab 3;04.01.2024",
        "Report;Second quarter;Confidential",
        "04.01.2024;12;Export",
        "Made by;Anna;Monday\n",
        "Study;A;1\nSite;North;2",
        "One;two;three;four",
    ],
)
@pytest.mark.parametrize("names", ["age;income;choice", "Age in years;Net income;Way to work"])
def test_a_title_as_wide_as_the_table_is_not_the_header(title, names):
    table = read(f"{title}\n{names}\n{TRIPS}".encode())
    assert (table.names, len(table)) == (tuple(names.split(";")), 12)


def test_a_dated_title_over_a_table_of_words():
    table = read(("Export,2024-01-04\nquestion,queue\n" + MESSAGES).encode())
    assert table.names == ("question", "queue")


@pytest.mark.parametrize("under", ["years;kEUR;", "[a];[€];-", "Age in years;Net income;Way to work"])
def test_units_and_descriptions_do_not_replace_the_names(under):
    table = read(f"age;income;choice\n{under}\n{TRIPS}".encode())
    assert (table.names, skipped(table)) == (("age", "income", "choice"), {"subheading": [2]})


def test_lines_around_the_header_can_be_taken_back():
    table = read(f"Trips\nage;income;choice\nyears;€;\n{TRIPS}".encode(), "", Dialect(keep=(1, 3)))
    assert (table.lines[:3].tolist(), table["age"].cells()[:3]) == ([1, 3, 4], ["Trips", "years", "20"])
    assert not table.skipped


@pytest.mark.parametrize(
    "lines",
    [
        ["where is my parcel"],
        ["hello"],
        ["well, where is it?"],
        ["well, where is it?", "no, cancel it"],
        ["I paid 1,200 twice", "send 3,000 back"],
        ["my card; gone", "#help me now", '"Fast" delivery, you said', "thanks"],
        ["where is it", "send it back"],
    ],
)
@pytest.mark.parametrize("header", [[], ["Text"]])
def test_each_pasted_line_is_a_message_for_a_model_of_one_text_column(lines, header):
    table = read("\n".join(header + lines).encode(), expect=["text"], messages=True)
    assert table.find("text").cells() == lines


@pytest.mark.parametrize("content", ["ham\tsee you, then\nspam\twin a prize", "id,message\n1,see you\n2,win a prize"])
def test_a_real_table_is_not_taken_for_messages(content):
    assert len(read(content.encode(), expect=["text"], messages=True).names) == 2


ODD_LINES = [
    "",
    ",,",
    "# a remark",
    "Source: the county",
    "Total,99,",
    "x,y,k",
    "-----",
    "7",
    '1,"two\nlines",a',
    "1,2,3,4",
]


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from(ODD_LINES)), max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_every_line_is_the_header_or_a_row_or_listed_as_skipped(insertions, end):
    lines = ["x,y,k", *(f"{n},{n * n},{'ab'[n % 2]}" for n in range(8))]
    for place, line in insertions:
        lines.insert(place, line)
    text = end.join(lines) + end
    reader, starts = csv.reader(io.StringIO(text)), [1]
    starts += [reader.line_num + 1 for _ in reader]
    table = read(text.encode())
    listed = [line for lines in skipped(table).values() for line in lines]
    assert sorted([*filter(None, [table.dialect.header]), *table.lines, *listed]) == starts[:-1]
    assert {str(n * n) for n in range(8)} <= set(table.columns[1].cells())
