"""Evaluates the stage graph: at once for Python and the commands, and in worker processes for the window.

A result is kept with the arguments that it was computed from, and is handed out only for the same arguments.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from explorer import budget
from explorer.errors import ExplorerError, InputError
from explorer.runtime import jobs
from explorer.runtime.graph import HERE, Choice, Given, IfPossible, Node, Part, Seconds, Stage, hiding
from explorer.runtime.jobs import Job, Runner, refused, settled

T = TypeVar("T")
_OVERRUN = 6
"""A stage with a share of the time limit is killed at this many times that share."""


class Hidden(InputError):
    def __init__(self, message: str = "hidden for the exercise, until Hide the answers is turned off") -> None:
        super().__init__(message)


@dataclass(eq=False)
class _Entry:
    arguments: tuple[Any, ...]
    job: Job[Any]
    worker: str


@dataclass(eq=False)
class _Scope:
    """The nodes that have been replaced, and the answers found under those replacements."""

    bindings: Mapping[Node[Any], Any]
    outer: "_Scope | None" = None
    answers: dict[Node[Any], Job[Any]] = field(default_factory=dict)


def same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, np.ndarray):
        return np.array_equal(a, b)
    try:
        return bool(a == b)
    except ValueError:  # they hold different arrays
        return False


class Evaluator:
    def __init__(self, settings: Mapping[Node[Any], Any], runner: Runner | None = None) -> None:
        """`settings` has a value or another node for each Setting. Without a runner, every job is done at once."""
        self.runner = runner
        self._entries: dict[Callable[..., Any], list[_Entry]] = {}
        self._submitted: list[tuple[str, Job[Any]]] = []
        self._peeking = False
        self._watched: list[Job[Any]] | None = None
        self._spent = 0.0  # by the stages of compiling, for the present request
        self.set(settings)

    def set(self, settings: Mapping[Node[Any], Any]) -> None:
        self._scope = _Scope({hiding: False, **settings})
        self._asked: set[_Entry] = set()

    def borrow(self, other: "Evaluator") -> None:
        """Start with the results that another has found. They are used wherever the arguments are the same."""
        self._entries = {function: list(entries) for function, entries in other._entries.items()}

    # Asking.

    def ask(self, node: Node[T]) -> Job[T]:
        """The node's job, or that of an input which is not done and so stands in for it."""
        self._spent = 0.0
        job = self._evaluate(node, self._scope)
        if self._watched is not None:
            self._watched.append(job)
        return job

    @contextmanager
    def watching(self) -> Iterator[list[Job[Any]]]:
        """Lists the jobs that are asked for meanwhile."""
        before, asked = self._watched, list[Job[Any]]()
        self._watched = asked
        try:
            yield asked
        finally:
            self._watched = before
            if before is not None:
                before += asked

    def value(self, node: Node[T]) -> T:
        """For a node that is computed at once. A failure is raised and not kept, so a larger budget gets a new try."""
        job: Job[Any] = self.ask(node)
        if job.error:
            self._drop(lambda entry: entry.job is job)
            raise job.error
        assert job.done, "this node needs a worker: use ask"
        value: Any = job.value
        return value

    def peek(self, node: Node[T]) -> T | None:
        """The node's value so far, without starting any work for it."""
        return self._peek(node, self._scope).value

    def _peek(self, node: Node[Any], scope: _Scope) -> Job[Any]:
        before, self._peeking = self._peeking, True
        try:
            return self._evaluate(node, scope)
        finally:
            self._peeking = before

    def _evaluate(self, node: Any, scope: _Scope) -> Job[Any]:
        if not isinstance(node, Node):
            return settled(node)
        if job := scope.answers.get(node):
            return job
        job = self._work_out(node, scope)
        if job.done and not isinstance(node, Seconds):
            scope.answers[node] = job
        return job

    def _work_out(self, node: Node[Any], scope: _Scope) -> Job[Any]:
        binder: _Scope | None = scope
        while binder:
            if node in binder.bindings:
                # What `given` puts in is computed outside it. The outermost bindings are computed where they are used.
                return self._evaluate(binder.bindings[node], binder.outer or scope)
            binder = binder.outer
        match node:
            case Stage() | Choice():
                return self._call(node, scope)
            case Part():
                whole = self._evaluate(node.node, scope)
                return settled(attrgetter(node.path)(whole.value)) if whole.done else whole
            case Given():
                return self._evaluate(node.node, _Scope(node.bindings, scope))
            case IfPossible():
                job = self._evaluate(node.node, scope)
                return settled(None) if job.error and not job.interrupted else job
            case Seconds():
                return settled(self._seconds(node, scope))
        raise LookupError(f"{node} has no value")

    def _seconds(self, node: Seconds, scope: _Scope) -> dict[str, float]:
        seconds: dict[str, float] = {}
        counted: list[Job[Any]] = []
        for name, timed in node.nodes.items():
            job = self._peek(timed, scope)
            if job.done:  # a choice may lead to a job that is counted already
                seconds[name] = 0.0 if job in counted else job.seconds
                counted.append(job)
        return seconds

    def _call(self, node: Stage[Any] | Choice[Any], scope: _Scope) -> Job[Any]:
        if isinstance(node, Stage) and node.is_answer and self._evaluate(hiding, scope).value:
            return refused(Hidden())
        inputs = []
        for source in node.inputs:
            inputs.append(self._evaluate(source, scope))
            if inputs[-1].error:
                return inputs[-1]
        for job in inputs:  # all have been started, so they can run side by side
            if job.working:
                return job
        arguments = tuple(job.value for job in inputs)
        if isinstance(node, Stage):
            return self._job(node, arguments)
        try:
            chosen = node.function(*arguments)
        except ExplorerError as error:
            return refused(error)
        return self._evaluate(chosen, scope)

    def _job(self, stage: Stage[Any], arguments: tuple[Any, ...]) -> Job[Any]:
        for entry in self._entries.get(stage.function, ()):
            if all(map(same, entry.arguments, arguments)):
                entry.arguments = arguments  # so that the next comparison finds them identical
                if entry.job.done or not self._peeking:
                    self._asked.add(entry)
                return entry.job

        worker = stage.worker if isinstance(stage.worker, str) else stage.worker(*arguments)
        job: Job[Any] = Job(stage, arguments)
        if self._peeking and worker != HERE:
            return job
        if self.runner and worker != HERE:
            job.warm_up, job.limits = stage.warm_up, replace(job.limits, spent=0.0)  # it has the time to itself
            job.after = [entry.job for entry in self._all_entries if entry.job.working and entry.worker in stage.after]
            if stage.time_share:
                job.limits = replace(job.limits, seconds=budget.current().seconds * stage.time_share)
                job.deadline = _OVERRUN * job.limits.seconds
            self.runner.submit(worker, job)
            self._submitted.append((worker, job))
        elif stage.time_share and job.limits.total_seconds < math.inf:
            job.warm_up, job.limits = stage.warm_up, replace(job.limits, spent=job.limits.spent + self._spent)
            jobs.perform_here(job)
            self._spent += job.seconds
        else:
            jobs.perform_here(job)
        entry = _Entry(arguments, job, worker)
        self._entries.setdefault(stage.function, []).append(entry)
        self._asked.add(entry)
        return job

    # Tidying up, and cancelling.

    def sweep(self, thorough: bool = False) -> list[tuple[str, Job[Any]]]:
        """Stop the work that nobody has asked for since the last sweep. Returns the new jobs, with their workers.

        A finished result is kept until its stage is asked for with other arguments, or until a `thorough` sweep.
        """
        replaced: set[_Entry] = set()
        for entries in self._entries.values():
            if not self._asked.isdisjoint(entries):
                replaced.update(entries)

        def is_unwanted(entry: _Entry) -> bool:
            if entry in self._asked:
                return False
            unfinished = entry.job.working or entry.job.interrupted
            return unfinished or entry in replaced or (thorough and bool(entry.arguments))

        self._drop(is_unwanted)
        self.set(self._scope.bindings)
        submitted, self._submitted = self._submitted, []
        return submitted

    def _drop(self, is_unwanted: Callable[[_Entry], bool]) -> None:
        for entries in self._entries.values():
            for entry in list(filter(is_unwanted, entries)):
                jobs.cancel(entry.job)
                entries.remove(entry)

    @property
    def _all_entries(self) -> list[_Entry]:
        return [entry for entries in self._entries.values() for entry in entries]

    @property
    def working(self) -> list[Job[Any]]:
        return [entry.job for entry in self._all_entries if entry.job.working]

    @property
    def interrupted(self) -> list[Job[Any]]:
        return [entry.job for entry in self._all_entries if entry.job.interrupted]

    def cancel(self) -> None:
        for job in self.working:
            jobs.cancel(job)

    def resume(self) -> None:
        self._drop(lambda entry: entry.job.interrupted)
