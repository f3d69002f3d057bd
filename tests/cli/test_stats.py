"""The stats command, from a file to what it prints and saves."""

import csv
import json
import math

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


def test_too_many_columns_are_refused_with_an_offer_that_works(stats):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 210)).round(2)).add_prefix("v").assign(y=np.arange(600) % 10)
    message = stats(frame, "--target", "y", status=2)
    offered = message.partition("Choose fewer columns")[2].replace("”", "“").split("“")[1::2]
    assert "too large" in message and len(offered) == 12
    assert len(stats(frame, "--target", "y", "--columns", *offered, "--json")["coefficients"]) == 9 * 13


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--reference z", "no class “z” in the rows used. Choose from “a”, “b” and “c”"),
        ("--baseline band=z", "no level “z”"),
        ("--baseline band", "COLUMN=LEVEL"),
        ("--baseline nope=1", "nope"),
        ("--columns nope", "nope"),
        ("--columns track", "is the target"),
        ("--ignore band", "no column of numbers, categories or dates"),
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
