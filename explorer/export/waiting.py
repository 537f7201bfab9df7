"""An export is tried again and again, until every result that it needs is there."""

from typing import Any

from explorer.errors import InputError
from explorer.runtime.jobs import Job
from explorer.workspace.results import Results


class NotYet(Exception):
    """A worker is still on it."""


def finished(job: Job[Any]) -> Any:
    """The job's value, or why there is none."""
    if job.working:
        raise NotYet
    if job.value is None and job.error:
        raise job.error
    return job.value


def refuse_hidden(results: Results) -> None:
    if results.lesson.hidden:
        raise InputError("the scores are hidden for the exercise")
