"""An export is tried again and again, until every result that it needs is there."""

from collections.abc import Callable
from typing import Any, TypeVar

from explorer.errors import ExplorerError
from explorer.runtime.jobs import Job, refused, settled
from explorer.workspace.results import Results

T = TypeVar("T")


class NotYet(Exception):
    """A worker is still on it."""


def finished(job: Job[Any]) -> Any:
    """The job's value, or why there is none."""
    if job.working:
        raise NotYet
    if job.value is None and job.error:
        raise job.error
    return job.value


def so_far(job: Job[Any]) -> Any:
    """What the job has by now, such as an estimate that is still improving."""
    return finished(job) if job.value is None else job.value


def attempt(view: Callable[[Results], T], results: Results) -> Job[T]:
    """For the window: what the view shows by now, or else the job that it waits for or that failed."""
    with results.watching() as asked:
        try:
            return settled(view(results))
        except NotYet:
            waiting: Job[Any] = next((job for job in reversed(asked) if job.working), Job())
            return waiting if waiting.value is None else Job(doing=waiting.doing, progress=waiting.progress)
        except ExplorerError as error:
            return refused(error)


def complete(view: Callable[[Results], T], results: Results) -> T:
    """For a file: what the view shows once all that it asks for is over."""
    with results.watching() as asked:
        shown = view(results)
    if any(job.working for job in asked):
        raise NotYet
    return shown
