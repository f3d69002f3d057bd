import threading
import time

import pytest
from softmax_lab.ui.jobs import Job

from softmax_lab.errors import InputError
from softmax_lab.ui import jobs


def started(work, size=0):
    job = Job("key")
    job.watch(1)
    job.start(work, size)
    return job


def endless(progress):
    while True:
        progress(0.5, "working")
        time.sleep(0.001)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_job_stops_when_its_last_visitor_leaves():
    job = started(endless)
    job.watch(2)
    job.leave(1)
    assert not job.done.wait(0.05)
    job.leave(2)
    assert job.done.wait(30)
    assert job.abandoned


def test_a_job_stops_when_nobody_has_looked_for_a_while(monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0.02)
    job = started(endless)
    assert job.done.wait(30)
    assert job.abandoned


def test_a_job_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(jobs, "TIME_LIMIT", 0.02)
    job = started(endless)
    assert job.done.wait(30)
    with pytest.raises(InputError, match="time limit"):
        raise job.error


def test_large_jobs_queue_and_small_ones_pass_them(monkeypatch):
    monkeypatch.setattr(jobs, "_LARGE_LANE", threading.Semaphore(1))
    first = started(endless, jobs.LARGE)
    eventually(lambda: first.message == "working")
    second, small = started(lambda _: "second", jobs.LARGE), started(lambda _: "small")
    eventually(lambda: "Waiting for a turn" in second.message and small.done.is_set())
    assert (second.result, small.result) == (None, "small")
    first.leave(1)
    assert second.done.wait(30)
    assert second.result == "second"
