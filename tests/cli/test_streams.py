"""The commands in a shell's pipelines and redirections."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from softmax_lab.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These use Linux's shell and devices.")
TABLE = "A title, which raises a notice\nx,y,kind\n" + "".join(
    f"{i % 7},{i % 5}.5,{'ab'[i % 7 > 3]}\n" for i in range(40)
)
COMMAND = f"{shlex.quote(sys.executable)} -m softmax_lab.cli"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A table, its model and its scored file."""
    folder = tmp_path_factory.mktemp("streams")
    table, model, scored = (str(folder / name) for name in ("table.csv", "model.json", "scored.csv"))
    Path(table).write_text(TABLE)
    assert main(["train", table, "-o", model]) == main(["predict", model, table, "-o", scored]) == 0
    return folder


def shell(folder, line):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    return subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=folder, env=environment, capture_output=True)


def test_a_model_is_saved_though_nobody_reads_the_notices(folder):
    assert shell(folder, f"{COMMAND} train table.csv -o unread.json 2>&1 | true").returncode == 0
    assert (folder / "unread.json").read_bytes() == (folder / "model.json").read_bytes()


def test_a_dash_is_standard_input_or_output_and_the_summary_stays_out_of_the_rows(folder):
    done = shell(folder, f"cat table.csv | {COMMAND} predict model.json - -o -")
    assert done.stdout == (folder / "scored.csv").read_bytes()
    assert b"Scored 40 rows" in done.stderr
    assert not (folder / "-").exists()


@pytest.mark.parametrize("redirection", ["/dev/stdout >>", "/dev/fd/3 3>>"])
def test_output_is_appended_where_the_shell_says_so(folder, redirection):
    (folder / "all.csv").write_bytes(b"earlier\r\n")
    shell(folder, f"{COMMAND} predict model.json table.csv -o {redirection} all.csv")
    earlier, *lines = (folder / "all.csv").read_bytes().splitlines()
    assert (earlier, lines[1:]) == (b"earlier", (folder / "scored.csv").read_bytes().splitlines()[1:])


@pytest.mark.parametrize(
    ("output", "cause"),
    [("/dev/full", "No space left"), ("nowhere/out.csv", "folder does not exist"), ("out.docx", "not write .docx")],
)
def test_an_output_that_cannot_be_written_is_named(folder, capsys, output, cause):
    path = folder / output
    assert main(["predict", str(folder / "model.json"), str(folder / "table.csv"), "-o", str(path)]) == 2
    assert f"Can't write {path}: " in (message := capsys.readouterr().err)
    assert cause in message
    assert not path.is_file()


def test_numpy_is_not_loaded_before_its_threads_are_limited():
    code = "import sys, softmax_lab.cli; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
