import multiprocessing
import os
import time

import numpy as np
import pytest

from explorer import budget
from explorer.errors import InputError, LimitError
from explorer.runtime import jobs
from explorer.runtime.jobs import Job, Runner, State


def counting():
    for count in range(10**6):
        yield count
        time.sleep(0.01)
        budget.tick("Counting", 0.5)


def hoarding():
    hoard = np.ones(budget.GB, np.uint8)
    time.sleep(60)
    return hoard


@pytest.fixture(scope="module")
def runner():
    runner = Runner({"only": tuple})
    yield runner
    runner.close()
    assert not multiprocessing.active_children()


def outcome(runner, job):
    runner.submit("only", job)
    runner.collect([job], patience=30)
    return job


def test_a_cancelled_job_keeps_its_partial_value_and_its_worker(runner):
    before, job = outcome(runner, Job(os.getpid)).value, Job(counting)
    runner.submit("only", job)
    while job.progress is None:
        runner.collect([job], patience=0.05)
    jobs.cancel(job)
    kept = job.value
    assert outcome(runner, Job(os.getpid)).value == before != os.getpid()
    assert (job.state, job.value) == (State.CANCELLED, kept)
    assert kept > 0


def test_a_job_that_ignores_cancel_is_killed(runner):
    before, job = outcome(runner, Job(os.getpid)).value, Job(time.sleep, (600,))
    runner.submit("only", job)
    runner.collect([job], patience=0.3)
    jobs.cancel(job)
    assert outcome(runner, Job(os.getpid)).value not in (None, before)


@pytest.mark.parametrize(
    ("job", "words", "is_limit"),
    [
        (Job(os._exit, (1,)), "stopped unexpectedly", False),
        (Job(int, ("x",)), "unexpected fault", False),
        (Job(time.sleep, (600,), deadline=0.1), "time limit", True),
        (Job(hoarding, limits=budget.Budget(memory=1)), "memory budget", True),
    ],
)
def test_a_failure_has_its_cause_and_the_next_job_runs(runner, job, words, is_limit):
    assert words in str(outcome(runner, job).error)
    assert isinstance(job.error, LimitError) == is_limit != job.interrupted
    assert outcome(runner, Job(abs, (-3,))).value == 3


def test_a_users_error_keeps_its_kind_across_the_pipe(runner):
    from explorer import load

    assert isinstance(outcome(runner, Job(load, ("no such model",))).error, InputError)


def test_a_job_waits_for_those_that_it_comes_after(runner):
    earlier = Job()
    later = Job(abs, (-3,), after=[earlier])
    runner.submit("only", later)
    runner.collect([later], patience=0.3)
    assert later.working
    jobs.cancel(earlier)
    runner.collect([later], patience=30)
    assert later.value == 3


def compiling_a_kernel():
    budget.kernels.begin()
    time.sleep(0.6)
    budget.kernels.end()
    return 1


@pytest.mark.parametrize(("warm_up", "work"), [(tuple, compiling_a_kernel), (compiling_a_kernel, os.getpid)])
def test_a_job_says_that_kernels_are_compiled_and_its_deadline_waits(warm_up, work):
    runner, job, said = Runner({"only": warm_up}), Job(work, deadline=0.4), set()
    runner.submit("only", job)
    while job.working:
        runner.collect([job], patience=0.02)
        said.add(job.doing)
    runner.close()
    assert job.done
    assert "Compiling kernels, only this once" in said
