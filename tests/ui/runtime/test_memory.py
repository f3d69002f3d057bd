import time

import numpy as np
import pytest
from softmax_lab.ui.jobs import Job
from softmax_lab.ui.memory import footprint

from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui import workspace
from softmax_lab.ui.sources import File, Source

MB = 1_000_000


@pytest.fixture
def arrive(monkeypatch):
    monkeypatch.setattr(workspace, "_workspaces", {})
    monkeypatch.setattr(workspace, "BUDGET", 10 * MB)

    def add(name, idle=0, file=0, result=0):
        work = workspace._workspaces[name] = workspace.Workspace(seen=time.monotonic() - idle)
        if file:
            work.open(Source("upload", Table.of(name, {"a": [1]}), TrainingSpec.of(""), File(name, bytes(file))))
        if result:
            work.jobs["run"] = Job(name, result=np.zeros(result, dtype=np.uint8))
            work.jobs["run"].done.set()
        return work

    return add


def test_what_is_reached_twice_counts_once():
    array = np.zeros(MB)
    assert footprint({"a": [array, (array,)], "b": array.copy()}) == pytest.approx(16 * MB, rel=0.001)


def test_idle_work_expires(arrive):
    arrive("gone", idle=60 * workspace.KEEP_MINUTES + 1, file=MB)
    arrive("back soon", idle=60 * workspace.KEEP_MINUTES - 60, file=MB)
    workspace.expire()
    assert list(workspace._workspaces) == ["back soon"]


def test_the_longest_idle_give_up_results_but_never_files(arrive):
    visitors = [arrive(name, idle, file=MB, result=2 * MB) for name, idle in [("a", 0), ("b", 300), ("c", 600)]]
    assert workspace.make_room(2 * MB)
    assert [bool(work.jobs) for work in visitors] == [True, True, False]
    assert not workspace.make_room(6 * MB)
    assert [bool(work.jobs) for work in visitors] == [True, False, False]
    assert [len(work.source.made_from.data) for work in visitors] == [MB] * 3


def test_at_the_most_visitors_one_without_data_gives_way(arrive, monkeypatch):
    monkeypatch.setattr(workspace, "MOST_VISITORS", 3)
    arrive("owner", idle=900, file=10), arrive("onlooker", idle=500), arrive("newer onlooker", idle=5)
    workspace._make_way()
    assert list(workspace._workspaces) == ["owner", "newer onlooker"]
