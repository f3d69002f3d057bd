import threading
import time

import pytest

from softmax_lab.errors import InputError
from softmax_lab.ui.runtime import jobs, settings
from softmax_lab.ui.runtime.jobs import Job


@pytest.fixture
def start():
    """Start a job that one tab waits for. They are all stopped afterwards."""
    started = []

    def start(work, size=0):
        started.append(job := Job("key", size))
        job.watch("tab")
        job.start(work)
        return job

    yield start
    for job in started:
        job.leave("tab")
    assert all(job.done.wait(30) for job in started)


def endless(progress):
    while True:
        progress(0.5, "working")
        time.sleep(0.001)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_job_stops_when_its_last_tab_leaves(start):
    job = start(endless)
    job.watch("other tab")
    job.leave("tab")
    assert not job.done.wait(0.05)
    job.leave("other tab")
    assert job.done.wait(30)
    assert job.abandoned


def test_a_job_stops_when_nobody_has_looked_for_a_while(start, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0.02)
    job = start(endless)
    assert job.done.wait(30)
    assert job.abandoned


def test_a_job_has_a_time_limit(start, monkeypatch):
    monkeypatch.setattr(settings, "JOB_SECONDS", 0.02)
    job = start(endless)
    assert job.done.wait(30)
    with pytest.raises(InputError, match="time limit"):
        job.outcome()


def test_a_long_job_pauses_for_a_shorter_one_and_then_goes_on(start, monkeypatch):
    monkeypatch.setattr(jobs, "AT_ONCE", 1)
    long, may_end = start(endless), threading.Event()
    long._began -= 60

    def work(progress):
        while not may_end.wait(0.001):
            progress(0.5, "working")
        return "short"

    short = start(work)
    eventually(lambda: long.message == jobs.WAITING)
    may_end.set()
    assert short.done.wait(30) and short.outcome() == "short"
    eventually(lambda: long.message == "working")


def test_a_second_large_job_waits_for_memory_but_a_smaller_one_passes_it(start):
    large = 2 * jobs.SIDE_INPUT
    first = start(endless, large)
    eventually(lambda: first.message == "working")
    second, smaller = start(lambda _: "second", large), start(lambda _: "smaller", jobs.SIDE_INPUT // 4)
    eventually(lambda: second.message == jobs.WAITING and smaller.done.is_set())
    assert (second.result, smaller.result) == (None, "smaller")
    first.leave("tab")
    assert second.done.wait(30) and second.outcome() == "second"


@pytest.mark.parametrize("death", [SystemExit, KeyboardInterrupt, type("PanicException", (BaseException,), {})])
def test_a_job_that_dies_of_a_base_exception_ends_with_an_error(start, death):
    def work(_):
        raise death

    job = start(work)
    assert job.done.wait(30)
    with pytest.raises(RuntimeError, match=death.__name__):
        job.outcome()


def test_a_refusal_keeps_its_kind_and_details_but_not_the_works_frames(start):
    class Refusal(InputError):
        def __init__(self, message, advice):
            super().__init__(message)
            self.advice = advice

    def work(_):
        raise Refusal("No.", "Try fewer.")

    job = start(work)
    assert job.done.wait(30)
    with pytest.raises(Refusal, match="No") as raised:
        job.outcome()
    assert (raised.value.advice, job.error.__traceback__) == ("Try fewer.", None)
