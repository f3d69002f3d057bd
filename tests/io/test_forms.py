"""One small table, saved in many forms, always reads as the same thing."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from softmax_lab.io import read
from softmax_lab.prediction.scored import score
from softmax_lab.prediction.sheet import sheet
from softmax_lab.schema import as_numbers, labels, profile
from softmax_lab.tables import Dialect
from softmax_lab.training.run import train
from softmax_lab.training.specs import TrainingSpec

NAMES = ["length", "count", "colour", "species"]
ROWS = [
    [f"{1.25 + 0.5 * i:.2f}", str(i * 7 % 5), ["red", "green", "blue"][i % 3], ["oak", "elm"][i // 6]]
    for i in range(12)
]


def text(separator=",", rows=(NAMES, *ROWS), end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def inserted(place, *lines):
    whole = text().splitlines()
    return "\n".join([*whole[:place], *lines, *whole[place:]]) + "\n"


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def zipped(data):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("folder/trees.csv", data)
    return out.getvalue()


TYPED = [[float(a), int(b), c, d] for a, b, c, d in ROWS]
FRAME = pd.DataFrame(TYPED, columns=NAMES)
SPEC = TrainingSpec.of("species", optimiser="newton", l2=0.1)
FORMS = {
    "commas": text(),
    "comma and space": text(", "),
    "semicolons with decimal commas": text(";").replace(".", ","),
    "tabs with decimal commas": text("\t").replace(".", ","),
    "spaces with decimal commas": text(" ").replace(".", ","),
    "quoted decimal commas": text(",", [[f'"{c.replace(".", ",")}"' for c in row] for row in [NAMES, *ROWS]]),
    "quoted after spaces": text(", ", [[f'"{cell}"' for cell in row] for row in [NAMES, *ROWS]]),
    "bars": text("|"),
    "aligned": text("", [[cell.rjust(9) for cell in row] for row in [NAMES, *ROWS]]),
    "some tabs doubled": text("\t").replace("\tred", "\t\tred"),
    "markdown": text(" | ", [["", *row, ""] for row in [NAMES, ["---"] * 4, *ROWS]]),
    "windows endings": text(end="\r\n"),
    "old mac endings": text(end="\r"),
    "doubled endings": text(end="\r\r\n"),
    "no last ending": text().rstrip(),
    "byte-order mark": text().encode("utf-8-sig"),
    "utf-16": text("\t", end="\r\n").encode("utf-16"),
    "trailing separator": text(end=",\n"),
    "trailing separator on rows": text(rows=[NAMES]) + text(rows=ROWS, end=",\n"),
    "trailing separator on header": text(rows=[NAMES], end=",\n") + text(rows=ROWS),
    "trailing separator on some": text().replace("oak", "oak,", 2),
    "empty first column": text(rows=[["", *row] for row in [NAMES, *ROWS]]),
    "title": inserted(0, "Trees of the north field", ""),
    "title with commas": inserted(0, "Trees, north field", "Counted 3 May, 2021"),
    "padded title": inserted(0, "Trees,,,", ",,,", "Exported,2024-01-05,,", ",,,"),
    "separator hint": "sep=;\n" + text(";"),
    "comments": inserted(0, "# trees", "# one, two, three, four"),
    "long preamble": inserted(0, *(f"setting {i}: {i}" for i in range(40))),
    "commented header": "# " + text(" "),
    "comment among rows": inserted(5, "# second day"),
    "group names above": inserted(0, "size,,looks,"),
    "units below": inserted(1, "cm,pieces,,"),
    "one unit below": inserted(1, "cm,,,"),
    "dashes for units": inserted(1, "-,-,,"),
    "code fence": "```csv\n" + text() + "```\n",
    "blank rows": inserted(4, "", ",,,", "  "),
    "repeated header": inserted(7, "", "South field", ",".join(NAMES)),
    "footer": inserted(13, "", "Source: the county, 2021"),
    "footer without a gap": inserted(13, "(12 rows affected)"),
    "totals": inserted(13, "Total,23,,"),
    "several totals": inserted(13, "Subtotal,23,4,5", "", "Gesamtergebnis,23,4,5", "Average,2,1,1"),
    "a total under the second name": inserted(13, ",Total general,4,5"),
    "single quotes": text(",", [[f"'{cell}'" for cell in row] for row in [NAMES, *ROWS]]),
    "each line saved as one cell": text(",", [[f'"{",".join(row)}"'] for row in [NAMES, *ROWS]]),
    "some lines saved as one cell": text().replace(",".join(ROWS[3]), '"{},{},""{}"",{}"'.format(*ROWS[3])),
    "padded by another spreadsheet": text(end=";;\n"),
    "arff": "% a, b, c, d\n@relation t\n"
    + "".join(f"@attribute '{name}' string\n" for name in NAMES)
    + "@data\n"
    + text(rows=ROWS).replace("oak", "'oak'"),
    "orange": inserted(1, "c,c,d,d", ",,,class").replace(",", "\t"),
    "survey subheading": inserted(1, ",,Response,Response"),
    "end-of-file mark": text() + "\x1a",
    "end-of-file mark on the last line": text().rstrip() + "\x1a",
    "ctrl-a": text("\x01"),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "gzip": gzip.compress(text().encode()),
    "zip": zipped(text()),
    "parquet": FRAME.to_parquet(),
    "parquet of categories": FRAME.astype({"colour": "category", "length": "float32"}).to_parquet(),
    "xlsx": workbook({"trees": [NAMES, *TYPED]}),
    "xlsx of strings": workbook({"trees": [NAMES, *ROWS]}),
    "xlsx with a cover and a title": workbook(
        {"about": [["Trees"]], "data": [[None, "Trees"], [], *([None, *row] for row in [NAMES, *TYPED])]}
    ),
}


def parsed(data, *arguments, **options):
    return read(data if isinstance(data, bytes) else data.encode(), "", *arguments, **options)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("expect", [(), NAMES[:3]])
def test_every_form_reads_the_same(form, expect):
    table = parsed(FORMS[form], expect=expect)
    assert table.names == tuple(NAMES)
    assert not table.problems
    assert as_numbers(table["length"]).values.tolist() == [row[0] for row in TYPED]
    assert as_numbers(table["count"]).values.tolist() == [row[1] for row in TYPED]
    assert [found.kind for found in profile(table).values()] == ["number", "number", "category", "category"]
    found = labels(table, "species")
    assert np.array(found.classes)[found.y].tolist() == [row[3] for row in ROWS]


def probabilities(model, table):
    written = sheet(score(model, table))
    return np.column_stack([as_numbers(written[f"p({name})"]).values for name in ("elm", "oak")])


@pytest.fixture(scope="module")
def clean():
    """The model of the plainest form, and its predictions."""
    table = parsed(text())
    model = train(table, SPEC).model
    return model, probabilities(model, table)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_predictions(clean, form):
    model, expected = clean
    assert 0.02 < expected.min() < 0.3  # neither certain nor flat, so that any misread cell would show
    np.testing.assert_allclose(probabilities(model, parsed(FORMS[form], expect=model.encoder.columns)), expected)
    own = train(parsed(FORMS[form]), SPEC).model
    np.testing.assert_allclose(probabilities(own, parsed(text())), expected)


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " "])
@pytest.mark.parametrize("columns", [slice(4), slice(2), slice(2, 4)])
@pytest.mark.parametrize("title", ["", "Trees\n"])
def test_a_missing_header_is_noticed_even_among_words(separator, columns, title):
    rows = [row[columns] for row in ROWS]
    if title and separator == " " and columns == slice(2, 4):
        assert parsed(title + text(separator, rows)).names == ("Trees",)  # one column of two-word values
        return
    table = parsed(title + text(separator, rows))
    assert table.names == tuple(f"column_{place + 1}" for place in range(len(rows[0])))
    assert table.to_frame().to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("a,b\n" + "x,y\nz,w\n" * 4, ["a", "b"], 8),
        ("0,1,2\n1.5,2.5,0\n3.5,0.1,1\n2.2,1.1,0\n", ["0", "1", "2"], 3),
        ("0,1,2\n1,2,0\n3,0,1\n2,1,0\n", ["column_1", "column_2", "column_3"], 4),
        (",0,1,label\n0,1.5,2.5,0\n1,3.5,0.1,1\n", ["column_1", "0", "1", "label"], 2),
        ("zone,2019,2020,2021\n" + "n,5,9,2\ns,4,1,7\n" * 4, ["zone", "2019", "2020", "2021"], 8),
        ("x,y\nr1,1,a\nr2,2,b\nr3,3,a\n", ["column_1", "x", "y"], 3),
        ('"x" "y"\n"1" 1.5 "a b"\n"2" 2.5 "c"\n', ["column_1", "x", "y"], 2),
        ("a,a,,a_2\n1,2,3,4\n5,6,7,8\n", ["a", "a_3", "column_3", "a_2"], 2),
        ('"body\nmass",k\n1,a\n2,b\n', ["body mass", "k"], 2),
        ("?,1,a\n2,5,b\n3,4,a\n", ["column_1", "column_2", "column_3"], 3),
        ("height\n1,5\n2,25\n3\n", ["height"], 3),
        ("town\nNew York\nParis\nSan Jose\nRome\n", ["town"], 4),
        ("sepal length   kind\n5.1            wild rose\n4.9            iris\n", ["sepal length", "kind"], 2),
        ("tags,n\na;b;c,1\nd;e;f,2\n", ["tags", "n"], 2),
        ("1,5;2,5;a\n3,5;4,25;b\n", ["column_1", "column_2", "column_3"], 2),
        ("spam,text\n" + "ham,see you at the station at ten\nspam,win a prize now\n" * 3, ["spam", "text"], 6),
        ("ham\tsee you, then\nspam\twin a prize, now\nham\tgood, thanks\n", ["column_1", "column_2"], 3),
        ("```csv\nwho,n\nAnn,1\nBo,2\n```\n", ["who", "n"], 2),
        ("% by Ann, Bo, Cy\n% in 1988\n1,2,a\n3,4,b\n", ["column_1", "column_2", "column_3"], 2),
        ("id,Travel by,,k\n,Bus,Train,Response\n" + "7,Bus,,a\n8,,Train,b\n" * 4, ["id", "Travel by", "Train", "k"], 8),
        ("q1,q2,q3,y\n" + "".join(f"L{n},L{n + 40},L{n + 80},{n % 2}\n" for n in range(9)), ["q1", "q2", "q3", "y"], 9),
        ("".join(f"L{n},M{n + 40}\n" for n in range(9)), ["column_1", "column_2"], 9),
        ("who,a,b,c,d,e,f\n" + "Ann,1,2,3,4,5,6\n" * 5 + "Total,,,15,,,\n", ["who", *"abcdef"], 5),
        ("who,w,t\n" + "Ann,1 kg,1:00:00\nBo,2 kg,2:00:00\n" * 3 + "Total,9 kg,9:00:00\n", ["who", "w", "t"], 6),
        ("grade,a,b\n" + "Good,10,2\nPoor,20,5\n" * 3 + "Average,15,3.5\n", ["grade", "a", "b"], 6),
        ("grade,a,b\n" + "Good,10,2\nPoor,20,5\n" * 3 + "Average,12,4\n", ["grade", "a", "b"], 7),
        ("firm,a,b\n" + "Esso,10,2\nBP,20,5\n" * 3 + "Total (France),12,4\nAVG,11,3\n", ["firm", "a", "b"], 8),
        ("a;b;c\n1;;\n2;3;\n", ["a", "b", "c"], 2),
        ('text\n"one, two, three"\n"four, five, six"\n', ["text"], 2),
        ("#,name,kind\n1,Ann,a\n2,Bo,b\n", ["#", "name", "kind"], 2),
        ("colour,n\n#ff0000,1\n#00ff00,2\n", ["colour", "n"], 2),
        ("@relation r\n@attribute x real\n@attribute k {a,b}\n@data\n1,a\n2,b\n", ["x", "k"], 2),
    ],
)
def test_headers_and_separators(content, names, rows):
    table = parsed(content)
    assert (list(table.names), len(table)) == (names, rows)


@pytest.mark.parametrize(
    ("content", "expect", "cells"),
    [
        ("colour,size\nred,big\n", ["size", "colour"], [["red", "big"]]),
        ("red,big\n", ["column_1", "column_2"], [["red", "big"]]),
        ("1.5 2.5\n", ["column_1", "column_2"], [["1.5", "2.5"]]),
        ("the text\nwell, hello there\nbye, now\n", ["The Text"], [["well, hello there"], ["bye, now"]]),
        ("a,b\n,\n1,\n", ["a", "b"], [["1", ""]]),
        ("a,b,c\n1,,\n", ["a", "b", "c"], [["1", "", ""]]),
        ("a,b,c\nred,,\n", ["a", "b", "c"], [["red", "", ""]]),
        ("a,b,c\nred,1,2\nblue,,\n", ["a", "b", "c"], [["red", "1", "2"], ["blue", "", ""]]),
    ],
)
def test_tiny_files_to_score(content, expect, cells):
    assert parsed(content, expect=expect).to_frame().to_numpy().tolist() == cells


def test_the_user_overrules_each_assumption():
    data = "größe:k\n1.234:a\n2.500:b\n".encode("cp850")
    table = parsed(data, Dialect("cp850", ":", 1, ","))
    assert table.names == ("größe", "k")
    assert as_numbers(table["größe"]).values.tolist() == [1234, 2500]
    assert len(parsed(text(), Dialect(header=0))) == 13
    assert parsed(text(), Dialect(header=2)).names == tuple(ROWS[0])


def test_sheets_can_be_chosen():
    data = workbook({"one": [NAMES, *TYPED], "two": [["x", "y"], *[[1.234, "007"]] * 9]})
    assert parsed(data).sheets == ("one", "two")
    assert parsed(data, expect=["x"]).dialect.sheet == "two"
    table = parsed(data, Dialect(sheet="Two"))
    assert as_numbers(table["x"]).values[0] == 1.234
    assert table["y"].cells()[0] == "007"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gb18030", ["颜色", "青绿", "乌黑"]),
        ("cp1251", ["город", "Москва", "Казань"]),
        ("cp1252", ["año", "niño", "más"]),
        ("cp1252", ["price", "£12.50", "£3.20"]),
    ],
)
def test_older_encodings_are_read_with_a_notice(encoding, words):
    table = parsed(f"{words[0]},n\n{words[1]},1\n{words[2]},2\n".encode(encoding))
    assert table[words[0]].cells() == words[1:]
    assert encoding in table.notices[0]


def test_the_first_real_table_of_a_workbook_is_read_though_a_later_one_is_larger():
    data = workbook({"one": [NAMES, *TYPED * 11], "two": [NAMES, *TYPED * 60]})
    assert parsed(data).dialect.sheet == "one"


def test_a_cell_merged_downwards_fills_its_rows():
    book = openpyxl.load_workbook(io.BytesIO(workbook({"trees": [NAMES, *TYPED]})))
    book.active.merge_cells("D2:D7")
    book.save(out := io.BytesIO())
    assert parsed(out.getvalue())["species"].cells() == [row[3] for row in ROWS]
