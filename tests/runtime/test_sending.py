"""A job's arguments stay in use in the window while a thread sends them to a worker."""

from types import SimpleNamespace

from explorer.runtime.jobs import Job, Runner


class Meddler:
    """Does to its owner, in the middle of being pickled, what a cached property does."""

    def __init__(self, owner):
        self.owner = owner

    def __reduce__(self):
        self.owner.cached = 7
        return int, ()


def test_a_job_arrives_though_an_argument_gains_a_cached_value_on_the_way():
    argument = SimpleNamespace(first=1)
    argument.meddler, argument.last = Meddler(argument), 2
    runner, job = Runner({"only": int}), Job(getattr, (argument, "cached"))
    try:
        runner.submit("only", job)
        runner.collect([job], patience=20)
    finally:
        runner.close()
    assert job.value == 7
