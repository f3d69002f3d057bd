"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from softmax_lab.cli import main
from tests.support import live

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
USUAL_SERVER = "http://127.0.0.1:8501"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_route_runs_as_shown_and_gives_the_same_predictions(tmp_path, monkeypatch):
    (examples := tmp_path / "softmax_lab" / "examples").mkdir(parents=True)
    shutil.copy(ROOT / "softmax_lab" / "examples" / "penguins.csv", examples)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "commands.md").read_text("utf-8"), re.S):
        if language == "sh":
            assert [main(shlex.split(line)[1:]) for line in code.splitlines()] == [0] * len(code.splitlines())
        elif USUAL_SERVER in code:
            with live.server("--model", str(tmp_path / "model.json"), cwd=str(ROOT)) as server:
                exec(code.replace(USUAL_SERVER, server.url), names)
        else:
            exec(code, names)

    scored = names["scored"]
    probabilities = [f"p({name})" for name in names["model"].classes]
    assert names["probabilities"] == pytest.approx(scored[probabilities].to_numpy(), abs=1e-5)
    for route in ("from_sql", "from_dask"):
        assert names[route][probabilities].to_numpy() == pytest.approx(names["probabilities"], abs=1e-5)
    assert [answer["prediction"] for answer in names["answers"]] == scored["prediction"][:2].tolist()
    assert min(names["on_numbers"], names["on_all_columns"]) > 0.95
    assert names["seven"] == 7


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text("utf-8")):
        file, _, heading = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not heading or heading in anchors(target), link
