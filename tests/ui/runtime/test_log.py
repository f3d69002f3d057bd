from pathlib import Path

from tests.support import live
from tests.support.visitor import visitor

FAULTY = """
import sys
from softmax_lab.cli import main
from softmax_lab.ui import runs

def train(table, *_):
    raise KeyError(table.names[2])

runs.train = train
sys.stdout = sys.stderr
main()
"""


def test_a_fault_of_our_own_shows_no_traceback_and_logs_no_data(capfd):
    launcher = (live.LAUNCHER[0], "-c", FAULTY)
    with live.server(launcher=launcher, cwd=str(Path(__file__).parents[3])) as server, visitor(server.port) as guest:
        guest.open("train", "data=penguins")
        assert ["Your work is still here" in error for error in guest.errors] == [True]
        assert guest.shown("exception") == []
    log = capfd.readouterr().err
    assert "KeyError" in log
    assert "bill_length" not in log


def test_nothing_of_an_upload_is_logged(capfd):
    with live.server() as server, visitor(server.port) as guest:
        guest.open("data", "data=iris")
        guest.upload("secret.csv", b"x,secret\n" + b"1,secret one\n2,secret two\n" * 9 + b"secret\n")
        guest.upload("secret.pdf", b"%PDF-1.4 secret\0")
        assert "was not opened" in guest.errors[0]
        guest.open("evaluate")
    assert "secret" not in capfd.readouterr().err
