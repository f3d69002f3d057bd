import gzip
import time

import numpy as np
import pytest
from scipy import sparse

from softmax_lab.errors import InputError
from softmax_lab.limits import MEGABYTE as MB
from softmax_lab.tables import Table
from softmax_lab.training.specs import TrainingSpec
from softmax_lab.ui.runtime import internals, memory, settings, workspaces
from softmax_lab.ui.runtime.jobs import Job
from softmax_lab.ui.runtime.tabs import PendingUpload, Tab
from softmax_lab.ui.sources import File, Source


def file_needing(megabytes):
    file = File("new.csv", b"x")
    vars(file)["memory"] = int(megabytes * MB)
    return file


@pytest.fixture
def arrive(monkeypatch):
    """Add a visitor, with uploads and a result of so many megabytes, to a server that has 10. Returns their tab."""
    monkeypatch.setattr(workspaces, "_workspaces", {})
    monkeypatch.setattr(settings, "MEMORY_BYTES", 10 * MB)
    monkeypatch.setattr(internals, "is_connected", lambda session: session == "connected")

    def add(name, idle=0, files=(), result=0, session="connected"):
        workspace = workspaces.workspace_for(name)
        tab = Tab(workspace, session_id=session, seen=time.monotonic() - idle)
        workspace.tabs[tab.id], workspace.seen = tab, tab.seen
        for number, size in enumerate(files):
            file = File(f"{number}.csv", bytes(int(size * MB)))
            tab.open(Source("upload", Table.of(file.name, {"a": [1]}), TrainingSpec.of(""), file))
        if result:
            tab.jobs["run"] = Job(name, result=np.zeros(int(result * MB), dtype=np.uint8))
            tab.jobs["run"].done.set()
        return tab

    return add


def cookies():
    return {workspace.cookie for workspace in workspaces.all_workspaces()}


def test_what_is_reached_twice_counts_once():
    array = np.zeros(MB)
    assert memory.footprint({"a": [array, (array,)], "b": array.copy()}) == pytest.approx(16 * MB, rel=0.001)


def test_a_sparse_matrix_counts_by_what_it_stores():
    matrix = sparse.eye_array(100_000, format="csr")
    stored = matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes
    assert memory.footprint(matrix) == pytest.approx(stored, rel=0.01)


def test_idle_work_expires_and_its_visitor_can_learn_why(arrive):
    gone = arrive("gone", idle=60 * settings.KEEP_MINUTES + 1, files=[1])
    arrive("back soon", idle=60 * settings.KEEP_MINUTES - 60, files=[1])
    workspaces.expire()
    assert cookies() == {"back soon"}
    assert "left unused for 120 minutes" in workspaces.workspace_for("gone").why_gone(gone.key)
    assert "only be opened in the browser" in workspaces.workspace_for("back soon").why_gone(gone.key)


def test_the_longest_idle_give_up_results_but_never_files(arrive):
    tabs = [arrive(name, idle, files=[1], result=2) for name, idle in [("a", 0), ("b", 300), ("c", 600)]]
    memory.trim_results(2 * MB)
    assert [bool(tab.jobs) for tab in tabs] == [True, True, False]
    memory.trim_results(6 * MB)
    assert [bool(tab.jobs) for tab in tabs] == [True, False, False]
    assert [len(tab.source.made_from.data) for tab in tabs] == [MB] * 3


def test_a_packed_file_is_admitted_by_what_it_unpacks_to(arrive):
    packed = File("rows.csv.gz", gzip.compress(b"1.5,2.5,yes\n" * 900_000))
    assert len(packed.data) < MB / 10
    with pytest.raises(InputError, match=r"needs about \d+ MB of memory, and the server has 9 MB free"):
        memory.admit(arrive("owner").workspace, packed)


def test_others_large_work_never_shuts_out_a_small_file(arrive):
    arrive("owner", files=[8], result=50)
    newcomer = arrive("newcomer").workspace
    memory.admit(newcomer, file_needing(0.09))
    with pytest.raises(InputError, match="was not taken"):
        memory.admit(newcomer, file_needing(0.5))


def test_a_file_that_is_being_read_holds_its_room(arrive):
    arrive("reader").pending = PendingUpload(file_needing(6))
    with pytest.raises(InputError):
        memory.admit(arrive("newcomer").workspace, file_needing(6))


def test_replacing_frees_room_and_only_as_much_as_is_needed(arrive):
    other, owner = arrive("other", files=[1]), arrive("owner", files=[3, 3, 1], result=50)
    workspace, file = owner.workspace, file_needing(3)
    first, second, _ = workspace.tables
    owner.show(first)
    with pytest.raises(InputError):
        memory.admit(workspace, file)
    memory.admit(workspace, file, workspace.tables.values())
    assert len(workspace.tables) == 3  # until the file has been read
    assert [source.title for source in memory.force_out(workspace, file)] == ["1.csv"]
    assert "memory was full" in workspace.why_gone(second)
    assert len(other.workspace.tables) == 1


def test_a_flood_of_visits_evicts_nobody_who_is_connected_or_has_work(arrive, monkeypatch):
    monkeypatch.setattr(workspaces, "MOST_VISITORS", 5)
    arrive("away with a table", idle=900, files=[0.01], session="closed")
    arrive("away with a model", idle=900, session="closed").workspace.took_files = True
    arrive("connected", idle=900)
    for number in range(20):
        arrive(f"{workspaces.NO_COOKIE}{number}", files=[0.01], session="closed")
        arrive(f"passer-by {number}", session="closed")
    assert cookies() == {
        "away with a table",
        "away with a model",
        "connected",
        f"{workspaces.NO_COOKIE}19",
        "passer-by 19",
    }
