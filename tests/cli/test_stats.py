"""The stats command, from a file to what it prints and saves."""

import csv
import json
import math

import docx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from softmax_lab.cli import main

# A table of counts, whose odds ratios and errors have a closed form.
COUNTS = {"low": {"a": 30, "b": 10, "c": 20}, "<=mid": {"a": 25, "b": 25, "c": 10}, "top": {"a": 10, "b": 40, "c": 30}}
SCHOOL = "band,track\n" + "".join(f"{band},{y}\n" * n for band, row in COUNTS.items() for y, n in row.items())


@pytest.fixture
def stats(tmp_path, capsys):
    def run(content, *options, status=0):
        path = tmp_path / "table.csv"
        path.write_text(content if isinstance(content, str) else content.to_csv(index=False), "utf-8")
        assert main(["stats", str(path), *map(str, options)]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in options else out

    return run


def noise(rows=200, **more):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.normal(size=rows).round(3), "y": rng.choice(["no", "yes"], rows), **more})


@pytest.mark.parametrize("reference", "abc")
@pytest.mark.parametrize("baseline", COUNTS)
def test_a_table_of_counts_gives_its_cross_ratios(stats, reference, baseline):
    found = stats(SCHOOL, "--target", "track", "--reference", reference, "--baseline", f"band={baseline}", "--json")
    assert (found["rows"], len(found["coefficients"])) == (200, 6)
    for row in found["coefficients"]:
        cells = [COUNTS[baseline][name] for name in (row["class"], reference)]
        ratio = cells[0] / cells[1]
        if row["term"] != "Intercept":
            cells += [COUNTS[row["term"].removeprefix("band=")][name] for name in (row["class"], reference)]
            ratio = cells[2] / cells[3] / ratio
        assert row["reference"] == reference
        assert row["estimate"] == pytest.approx(math.log(ratio), abs=1e-9)
        assert row["std_error"] == pytest.approx(math.sqrt(sum(1 / n for n in cells)))
    best = sum(n * math.log(n / sum(row.values())) for row in COUNTS.values() for n in row.values())
    assert (found["log_likelihood"], found["aic"]) == pytest.approx((best, 12 - 2 * best))


def test_the_printed_table(stats):
    out = stats(SCHOOL, "--target", "track", "--reference", "a", "--baseline", "band=low")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert lines[0] == "“band” is linked to “track” (p < 0.05)."
    assert "b a band=top low 2.485 0.5083 4.89 <0.0001 12.00 4.431 32.50" in lines
    assert {"Coefficients", "Likelihood-ratio tests", "Average marginal effects"} <= set(lines)


def test_a_european_file_gives_the_same_figures(stats):
    frame = noise()
    plain = stats(frame, "--target", "y", "--json")
    european = stats("\ufeff" + frame.to_csv(index=False, sep=";", decimal=","), "--target", "y", "--json")
    assert european["coefficients"] == plain["coefficients"]


def test_only_gaps_in_the_chosen_columns_cost_rows(stats):
    frame = noise(other=[None if row % 10 == 0 else row % 7 + 0.5 for row in range(200)])
    every, one = stats(frame, "--target", "y", "--json"), stats(frame, "--target", "y", "--columns", "x", "--json")
    assert (every["rows"], every["left_out"], one["rows"], one["left_out"]) == (180, 20, 200, 0)
    assert "Incomplete rows left out: 20 of 200 (20 with no “other”)." in every["notices"]
    assert stats(frame, "--target", "y", "--ignore", "other", "--json")["coefficients"] == one["coefficients"]


def test_a_baseline_makes_numbers_a_category_and_dates_count_in_years(stats):
    days = np.arange(200) * 37 % 3000
    frame = noise(grade=np.arange(200) % 3 + 1, day=np.datetime64("2015-01-01") + days.astype("m8[D]"))
    found = stats(frame, "--target", "y", "--reference", "no", "--baseline", "grade=2", "--json")["coefficients"]
    Z = np.c_[np.ones(200), frame.x, frame.grade == 1, frame.grade == 3, days / 365.2425]
    assert [row["term"] for row in found] == ["Intercept", "x", "grade=1", "grade=3", "day"]
    assert [row["estimate"] for row in found[1:]] == pytest.approx(sm.Logit(frame.y == "yes", Z).fit(disp=0).params[1:])


def test_figures_that_do_not_exist_are_null(stats):
    frame = noise()
    found = stats(frame.assign(y=np.where(frame.x > 0, "yes", "no")), "--target", "y", "--json")
    assert found["separation"] == {"kind": "complete", "classes": [["no", "yes"]], "columns": ["x"], "causes": ["x"]}
    rows = found["coefficients"] + found["marginal_effects"]
    assert {row[name] for row in rows for name in ("estimate", "std_error", "p")} == {None}


def test_a_small_class_is_pointed_out(stats):
    found = stats(noise().assign(y=["rare"] * 4 + ["usual"] * 196), "--target", "y", "--json")
    assert found["notices"][0].startswith("Class “rare” has only 4 rows for 1 term")


@pytest.mark.parametrize(("rows", "classes"), [(600, 10), (100, 2)])
def test_a_wide_table_is_pointed_to_the_lasso_and_a_few_of_its_columns_get_a_warning(stats, rows, classes):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 210)).round(2)).add_prefix("v").assign(y=np.arange(rows) % classes)
    message = stats(frame, "--target", "y", status=2)
    assert "too large" in message and "--max-columns" in message and "“v0”" not in message
    notices = stats(frame, "--target", "y", "--columns", "v7", "v90", "--json")["notices"]
    assert "2 of 210 columns" in notices[0] and "p-values are too small" in notices[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--reference z", "no class “z” in the rows used. Choose from “a”, “b” and “c”"),
        ("--baseline band=z", "no level “z”"),
        ("--baseline band", "COLUMN=LEVEL"),
        ("--baseline nope=1", "nope"),
        ("--columns nope", "nope"),
        ("--columns track", "is the target"),
        ("--ignore band", "No column is left"),
        ("--curve band", "only a number or a date"),
        ("--interact band band", "two different columns"),
        ("--cluster track", "is the target"),
        ("--robust --firth", "take the rows as independent"),
        ("--probabilities nope", "not one of the model's columns"),
    ],
)
def test_bad_options_name_the_cause_and_write_nothing(stats, tmp_path, options, cause):
    assert cause in stats(SCHOOL, "--target", "track", "-o", tmp_path / "out.csv", *options.split(), status=2)
    assert not (tmp_path / "out.csv").exists()


def test_the_saved_table_has_every_digit_and_no_formula(stats, tmp_path):
    frame = noise().rename(columns={"x": "=1+1"}).replace({"yes": "@SUM(A1)"})
    found = stats(frame, "--target", "y", "--reference", "no", "-o", tmp_path / "out.csv", "--json")
    saved = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (saved[1]["class"], saved[1]["term"]) == ("'@SUM(A1)", "'=1+1")
    for name in ("estimate", "std_error", "z", "p", "odds_ratio", "odds_low", "odds_high"):
        assert [float(row[name]) for row in saved] == [row[name] for row in found["coefficients"]]


def test_the_table_for_a_paper(stats, tmp_path):
    content = SCHOOL.replace("top", "\\input{x}_&<b>$")
    for name in ("paper.html", "paper.tex"):
        stats(content, "--target", "track", "--reference", "a", "--baseline", "band=low", "-o", tmp_path / name)
    page, tex = ((tmp_path / name).read_text("utf-8") for name in ("paper.html", "paper.tex"))
    assert "\\input{x}_&amp;&lt;b&gt;$</th><td>12.0 (4.43, 32.5)</td><td>&lt;0.001</td><td>4.50 (1.81, 11.2)" in page
    assert r"\textbackslash{}input\{x\}\_\&\textless{}b\textgreater{}\$} & 12.0 (4.43, 32.5) & \textless{}0.001" in tex
    assert all("b vs a" in text and "200 complete rows (a: 65, b: 75 and c: 60)" in text for text in (page, tex))


def test_a_word_file_holds_a_real_table_with_crude_and_adjusted_ratios_in_natural_order(stats, tmp_path):
    frame = noise(ses=np.random.default_rng(1).choice(["high", "low", "middle"], 200, p=[0.25, 0.25, 0.5]))
    stats(frame.rename(columns={"x": "<w:x>&"}), "--target", "y", "--reference", "no", "-o", tmp_path / "table.docx")
    document = docx.Document(tmp_path / "table.docx")
    rows = [[cell.text for cell in row.cells] for row in document.tables[0].rows]
    assert [row[0] for row in rows] == ["", "", "<w:x>&", "ses", "low", "middle", "high"]
    assert rows[1][1:] == ["Crude OR (95% CI)", "Adjusted OR (95% CI)", "p"]
    levels = np.c_[np.ones(200), frame.ses == "low", frame.ses == "high"]
    for cell, Z in zip(rows[4][1:3], [levels, np.c_[levels, frame.x]], strict=True):
        peer = sm.Logit((frame.y == "yes").to_numpy(), Z).fit(disp=0)
        assert cell == "{:.2f} ({:.2f}, {:.2f})".format(*np.exp([peer.params[1], *peer.conf_int()[1]]))
    assert "200 complete rows" in document.paragraphs[-1].text


@pytest.mark.parametrize("name", ["table.pdf", "table.doc", "table.xls"])
def test_a_format_that_cannot_be_written_is_refused(stats, tmp_path, name):
    assert ".docx" in stats(SCHOOL, "--target", "track", "-o", tmp_path / name, status=2)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["Freq", "n", "Count", "number of people"])
def test_a_table_of_counts_gives_the_result_of_the_rows_that_it_counts(stats, name):
    rng = np.random.default_rng(0)
    cells = pd.MultiIndex.from_product([[10, 20, 40, 50, 80], ["east", "west"], list("abc")], names=["dose", "at", "y"])
    counts = cells.to_frame(index=False).assign(**{name: np.r_[0, rng.integers(1, 60, 29)]})
    rows = counts.loc[counts.index.repeat(counts[name])].drop(columns=name)
    for options in ([], ["--robust", "--curve", "dose"]):
        counted, spelled_out = (stats(frame, "--target", "y", "--json", *options) for frame in (counts, rows))
        for key in ("rows", "left_out", "classes", "baselines", "knots", "log_likelihood", "bic"):
            assert counted[key] == (
                pytest.approx(spelled_out[key]) if key in ("log_likelihood", "bic") else spelled_out[key]
            )
        for key in ("coefficients", "column_tests", "marginal_effects"):
            pd.testing.assert_frame_equal(pd.DataFrame(counted[key]), pd.DataFrame(spelled_out[key]), rtol=1e-6)


def survey(rows=300):
    rng = np.random.default_rng(0)
    age, scale = rng.integers(18, 80, rows), rng.integers(1, 6, rows)
    y = np.where((age - 50) / 15 + (scale - 3) / 2 + rng.logistic(size=rows) > 0, "yes", "no")
    return pd.DataFrame({"age": age, "scale": scale, "y": y})


@pytest.mark.parametrize("options", ["--json", "--json --baseline scale=1 --curve age"])
@pytest.mark.parametrize(("column", "code"), [("age", 999), ("age", -99), ("age", 9999), ("scale", 99)])
def test_a_code_for_no_answer_gives_the_figures_of_blank_cells(stats, column, code, options):
    frame = survey()
    coded, blank = (
        stats(
            frame.assign(**{column: frame[column].astype("Int64").where(frame.index % 15 > 0, cell)}),
            "--target",
            "y",
            *options.split(),
        )
        for cell in (code, None)
    )
    assert (coded["rows"], coded["coefficients"]) == (280, blank["coefficients"])
    assert any(str(abs(code)) in notice for notice in coded["notices"])


@pytest.mark.parametrize("spelling", ["<1.0", "< 1", "≤1.0"])
def test_rows_below_a_limit_of_detection_stay_in_the_fit(stats, spelling):
    frame, level = survey(), np.random.default_rng(1).lognormal(0.4, 1, 300).round(1)
    found = stats(frame.assign(level=np.where(level < 1, spelling, level.astype(str))), "--target", "y", "--json")
    assert (found["rows"], found["columns"]) == (300, ["age", "scale", "level"])
    assert any(spelling in notice for notice in found["notices"])


@pytest.mark.parametrize("cell", [1e200, -1.7e308, 9.96921e36, 1e20])
def test_a_cell_too_large_to_compute_with_is_named(stats, cell):
    frame = noise()
    frame.loc[7, "x"] = cell
    assert f"“x” holds {cell:g} (line 9)" in stats(frame, "--target", "y", status=2)


def test_survey_columns_are_offered_and_not_fitted(stats):
    rng = np.random.default_rng(1)
    frame = noise(pweight=rng.uniform(50, 900, 200).round(1), psu=rng.integers(1, 3, 200), stratum=np.arange(200) % 20)
    found = stats(frame, "--target", "y", "--json")
    offer = "--weights pweight --cluster psu --strata stratum"
    assert found["columns"] == ["x"] and offer in found["notices"][0]
    taken = stats(frame, "--target", "y", *offer.split(), "--json")
    assert (taken["design"]["df"], taken["design"]["suggested"], taken["aic"], taken["notices"]) == (20, {}, None, [])
    printed = stats(frame, "--target", "y", *offer.split(), "--probabilities", "x")
    assert "Wald tests" in printed and "Adjusted probabilities" in printed and "AIC" not in printed
    assert stats(frame, "--target", "y", "--columns", "x", "pweight", "--json")["columns"] == ["x", "pweight"]
