"""Work in child processes, with progress, a budget, and a Cancel that always acts.

PySDD and Graphviz hold the GIL and can end their process, so the window never calls them itself. Workers keep no
state between jobs, and so can be killed at any time.
"""

import gc
import inspect
import multiprocessing
import os
import pickle
import queue
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Generic, TypeVar

import psutil

from explorer import budget
from explorer.errors import Cancelled, ExplorerError, InputError, LimitError

T = TypeVar("T")
GRACE = 0.4
"""Seconds that a cancelled job has to stop by itself, before its worker is killed."""


class State(Enum):
    WORKING = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


@dataclass(eq=False)
class Job(Generic[T]):
    """A call and its outcome. If the function is a generator, `value` is the last thing that it has yielded."""

    function: Callable[..., Any] | None = None
    arguments: tuple[Any, ...] = ()
    limits: budget.Budget = field(default_factory=budget.current)
    deadline: float | None = None
    """Seconds after which the worker is killed, for work that can't watch the clock itself."""
    state: State = State.WORKING
    value: T | None = None
    error: ExplorerError | None = None
    doing: str = "Starting"
    progress: float | None = None
    seconds: float = 0.0
    """How long it took, once it is done."""
    warm_up: Callable[..., object] | None = None
    """A worker calls this with the arguments before it starts the clock."""
    after: "Sequence[Job[Any]]" = ()
    """Jobs of other workers, which must be over before this one starts."""

    @property
    def done(self) -> bool:
        return self.state is State.DONE

    @property
    def working(self) -> bool:
        return self.state is State.WORKING

    @property
    def interrupted(self) -> bool:
        """It was cancelled or lost its worker, and so is worth another try."""
        return self.error is not None and not isinstance(self.error, InputError | LimitError)

    @property
    def result(self) -> T:
        assert self.value is not None
        return self.value

    def update(self, changes: Mapping[str, Any]) -> bool:
        """Take in news, unless the job is over. True if there is more than progress to show."""
        if not self.working:
            return False
        vars(self).update(changes)
        if not self.working:
            self.arguments = ()
        return "doing" not in changes


def settled(value: T) -> Job[T]:
    return Job(state=State.DONE, value=value)


def refused(error: ExplorerError) -> Job[Any]:
    return Job(state=State.FAILED, error=error)


def failure(error: ExplorerError) -> dict[str, Any]:
    return {"state": State.CANCELLED if isinstance(error, Cancelled) else State.FAILED, "error": error}


_report: ContextVar[Callable[[dict[str, Any]], Any]] = ContextVar("report")


def share(partial: Any) -> None:
    """From inside a job: make this its value for now."""
    _report.get()({"value": partial})


def _perform(job: Job[Any], report: Callable[[dict[str, Any]], Any]) -> None:
    assert job.function
    token = _report.set(report)
    try:
        with budget.within(job.limits):
            if job.warm_up:
                job.warm_up(*job.arguments)
            start = time.perf_counter()
            result = job.function(*job.arguments)
            if not inspect.isgenerator(result):
                report({"state": State.DONE, "value": result, "seconds": time.perf_counter() - start})
                return
            for partial in result:
                share(partial)
        report({"state": State.DONE})
    except ExplorerError as error:
        report(failure(error))
    except MemoryError:
        report(failure(LimitError("the machine ran out of memory")))
    finally:
        _report.reset(token)


def perform_here(job: Job[Any]) -> None:
    """Do a job in this process, under the caller's listener."""
    if job.limits is not budget.current():
        job.limits = replace(job.limits, listener=budget.current().listener)
    _perform(job, job.update)


def _serve(connection: Any, warm_up: Callable[[], object]) -> None:
    """A worker's life: jobs come in, news goes out, and None asks the current job to stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_end_with_parent, daemon=True).start()
    due, sending = 0.0, threading.Lock()

    def send(news: dict[str, Any]) -> None:
        with sending:  # any thread may compile a kernel
            connection.send(news)

    def announce(begins: bool) -> None:
        with suppress(ConnectionError):
            send({"doing": budget.kernels.DOING if begins else "Working", "progress": None})

    def listener(doing: str, progress: float | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + 0.05
            if connection.poll():
                raise Cancelled("cancelled")
            send({"doing": doing, "progress": progress})

    budget.kernels.announce = announce
    # Getting ready makes many objects that stay. Looking through them for garbage, then or later, is time lost.
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    warm_up()
    gc.freeze()
    gc.set_threshold(*usual)
    with suppress(EOFError, ConnectionError):
        send({})
        while True:
            if job := connection.recv():
                due, job.limits = time.monotonic() + 0.03, replace(job.limits, listener=listener)
                try:
                    _perform(job, send)
                except Exception as error:
                    traceback.print_exc()
                    send(failure(ExplorerError(f"an unexpected fault: {error!r}")))
                del job


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _pickled(call: Job[Any]) -> bytes:
    """Meanwhile another thread may fill a cached property of an argument, which spoils that try."""
    while True:
        try:
            return pickle.dumps(call)
        except RuntimeError as error:
            if "changed size during iteration" not in str(error):
                raise


_STARTING = threading.Lock()
"""multiprocessing imports its parts on first use and keeps global lists, so workers start one at a time."""


class _Worker(threading.Thread):
    """Keeps one warm child process, hands it jobs in turn, and replaces it when it dies or must be killed."""

    def __init__(self, warm_up: Callable[[], object], post: Callable[[Job[Any], dict[str, Any]], None]) -> None:
        super().__init__(daemon=True)
        self.warm_up, self.post = warm_up, post
        self.waiting: deque[Job[Any]] = deque()
        self.wake, self.closing = threading.Event(), False
        self.process: Any = None
        self.start()

    def run(self) -> None:
        while not self.closing:
            context = multiprocessing.get_context("spawn")
            with _STARTING:
                connection, theirs = context.Pipe()
                self.process = context.Process(target=_serve, args=(theirs, self.warm_up), daemon=True)
                self.process.start()
            theirs.close()
            job, error = None, None
            try:
                self._await_warm_up(connection)
                while (job := self._next()) and self.process.is_alive():
                    self._watch(connection, job)
                if job:  # the worker died while idle, which is no fault of this job
                    self.waiting.appendleft(job)
            except (EOFError, OSError, psutil.Error):
                error = ExplorerError("the worker process stopped unexpectedly")
            except ExplorerError as reason:
                error = reason
            self.process.kill()
            self.process.join()
            connection.close()
            # A worker that dies while starting fails the next job, so that it isn't restarted without end.
            if error and (job := job or self._next()):
                self.post(job, failure(error))

    def _await_warm_up(self, connection: Any) -> None:
        """The jobs that wait hear what holds it up. Empty news says that the worker is ready."""
        news, told = None, set[Job[Any]]()
        while not self.closing:
            if connection.poll(0.05):
                news, told = connection.recv(), set()
                if not news:
                    return
            for job in self.waiting.copy():
                if news and job not in told:
                    told.add(job)
                    self.post(job, news)

    def _next(self) -> Job[Any] | None:
        while not self.closing:
            self.wake.clear()
            if not self.waiting:
                self.wake.wait()
            elif (job := self.waiting.popleft()).working:
                return job
        return None

    def _watch(self, connection: Any, job: Job[Any]) -> None:
        while job.working and not self.closing and any(earlier.working for earlier in job.after):
            time.sleep(0.005)
        job.after = ()
        limits = replace(job.limits, listener=None, expendable=False)
        call: Job[Any] = Job(job.function, job.arguments, limits, warm_up=job.warm_up)
        if not job.working:
            return
        connection.send_bytes(_pickled(call))
        started, asked, compiling_since = time.monotonic(), None, None
        while True:
            if connection.poll(0.05):
                news = connection.recv()
                self.post(job, news)
                if "state" in news:
                    return
                if "doing" in news:  # the deadline moves by the time that kernels take to compile
                    now = time.monotonic()
                    started += now - (compiling_since or now)
                    compiling_since = now if news["doing"] == budget.kernels.DOING else None
            elif psutil.Process(self.process.pid).memory_info().rss > job.limits.memory + budget.GB // 2:
                raise LimitError(f"the work passed the memory budget of {job.limits.memory / budget.GB:.3g} GB")
            if job.deadline and (compiling_since or time.monotonic()) - started > job.deadline:
                raise LimitError(f"the work passed the time limit of {job.deadline:g} s")
            if not job.working and asked is None:
                asked = time.monotonic()
                connection.send(None)
            if self.closing or (asked and time.monotonic() - asked > GRACE):
                raise Cancelled("cancelled")


class Runner:
    """Named workers. Jobs change only in `collect` and `cancel`, so only on the thread that calls those."""

    def __init__(self, warm_ups: Mapping[str, Callable[[], object]]) -> None:
        self.notify: Callable[[], object] = lambda: None
        """Called from another thread when there is news to collect."""
        self._warm_ups = warm_ups
        self._workers: dict[str, _Worker] = {}
        self._news: queue.SimpleQueue[tuple[Job[Any], dict[str, Any]]] = queue.SimpleQueue()

    def start(self, *names: str) -> None:
        for name in names:
            if name not in self._workers:
                self._workers[name] = _Worker(self._warm_ups[name], self._post)

    def submit(self, name: str, job: Job[Any]) -> None:
        self.start(name)
        self._workers[name].waiting.append(job)
        self._workers[name].wake.set()

    def _post(self, job: Job[Any], news: dict[str, Any]) -> None:
        self._news.put((job, news))
        self.notify()

    def collect(self, awaited: Iterable[Job[Any]] = (), patience: float = 0.0) -> bool:
        """Apply the news, waiting that many seconds for the `awaited` jobs. True if there was more than progress."""
        changed, end, awaited = False, time.monotonic() + patience, list(awaited)
        with suppress(queue.Empty):
            while True:
                wait = end - time.monotonic() if any(job.working for job in awaited) else 0
                job, news = self._news.get(timeout=max(wait, 0))
                changed |= job.update(news)
        return changed

    def close(self) -> None:
        self.notify = lambda: None
        for worker in self._workers.values():
            worker.closing = True
            worker.wake.set()
        for worker in self._workers.values():
            worker.join()
        self._workers.clear()


def cancel(job: Job[Any]) -> None:
    """The job is over at once, and keeps what it has yielded. Whatever it still sends is dropped."""
    job.update(failure(Cancelled("cancelled")))
