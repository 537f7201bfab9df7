"""Limits, progress and cancelling.

Long work calls `tick` often and `reserve` before it allocates. Whoever starts the work sets the budget
with `within`, and cancels by raising from its `listener`.
"""

import math
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

import psutil

from explorer.errors import LimitError

GB = 2**30
MAX_FEATURES = 8192
"""Enough for a colour picture of 48×48."""
MAX_LAYERS = 64
MAX_WIDTH = 4096
MAX_MODEL_BYTES = 64 * 2**20
MAX_TABLE_BYTES = GB
_CHECK_EVERY = 0.02
"""Seconds between two looks at the memory."""

Listener = Callable[[str, float | None], None]
"""Hears what is being done, and the share of it that is done where that is known."""


def default_memory() -> int:
    """4 GB, or half of the machine's memory if that is less."""
    return min(4 * GB, psutil.virtual_memory().total // 2)


@dataclass(frozen=True)
class Budget:
    """What one stage may spend. `seconds` bounds compiling; scoring takes as long as its batch needs."""

    memory: int = field(default_factory=default_memory)
    """In bytes, such as `8 * budget.GB`. The default is 4 GB, or half of the machine's if that is less."""
    seconds: float = 10.0
    """For each stage of compiling. The default is 10."""
    listener: Listener | None = None
    """It is called with what is being done, and with the share that is done or None."""
    expendable: bool = False
    """Whether Ctrl-C may end the process outright, in work that can't be interrupted any other way."""
    total_seconds: float = math.inf
    """For reading a model and all the stages that compile it, together. There is none unless a user asks for one."""
    spent: float = 0.0
    """How much of that is gone."""


class KernelCompiles:
    """What numba has spent in this process. A kernel is compiled once and kept, so no budget pays for it."""

    DOING = "Compiling kernels, only this once"

    def __init__(self) -> None:
        self.announce: Callable[[bool], object] = lambda _: None
        """Hears True as a kernel's compiling begins and False as it ends, on whichever thread does it."""
        self.seconds, self.memory = 0.0, 0
        self.stopped_at: tuple[float, int] | None = None
        """What `clock` and `resident` stand at meanwhile."""

    def begin(self) -> None:
        self.stopped_at = clock(), resident()
        self.announce(True)

    def end(self) -> None:
        assert self.stopped_at
        seconds, memory = self.stopped_at
        self.seconds, self.memory = time.perf_counter() - seconds, psutil.Process().memory_info().rss - memory
        self.stopped_at = None
        self.announce(False)


kernels = KernelCompiles()


def clock() -> float:
    """Seconds, without those spent on compiling kernels."""
    stopped_at = kernels.stopped_at
    return stopped_at[0] if stopped_at else time.perf_counter() - kernels.seconds


def resident() -> int:
    """The process's bytes, without those that compiling kernels took."""
    stopped_at = kernels.stopped_at
    return stopped_at[1] if stopped_at else psutil.Process().memory_info().rss - kernels.memory


_DEFAULT = Budget()
_current = ContextVar("budget", default=_DEFAULT)


def current() -> Budget:
    return _current.get()


@contextmanager
def within(budget: Budget) -> Iterator[None]:
    """All work inside this `with` block has that budget."""
    token = _current.set(budget)
    try:
        yield
    finally:
        _current.reset(token)


def tick(doing: str, done: float | None = None) -> None:
    """Report progress. This is also where a cancelled job stops."""
    if listener := current().listener:
        listener(doing, done)


@contextmanager
def part(start: float, stop: float) -> Iterator[None]:
    """Report the progress of the work inside as that stretch of the whole."""
    outer = current().listener

    def listener(doing: str, done: float | None) -> None:
        if outer:
            outer(doing, start + (stop - start) * (done or 0))

    with within(replace(current(), listener=listener)):
        yield


@contextmanager
def uninterruptible() -> Iterator[None]:
    """Around library calls that hold the GIL, during which Python never sees Ctrl-C."""
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL) if current().expendable else None
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)


def reserve(size: float, what: str) -> None:
    """Refuse to go on if `what` needs more bytes than the budget has."""
    limit = current().memory
    if size > limit:
        raise LimitError(f"{what} would need more than the memory budget of {limit / GB:.3g} GB")


def expect(seconds: float, what: str) -> None:
    """Refuse a step that can't be interrupted, if a rate per item says that it would pass the time limit."""
    if seconds > current().seconds:
        raise LimitError(f"{what} would pass the time limit of {current().seconds:g} s")


def at_most(number: int, limit: int, what: str) -> None:
    if number > limit:
        raise LimitError(f"{number:,} {what} are past the limit of {limit:,}")


class Watch:
    """The clock and memory gauge of work whose cost can't be told beforehand."""

    def __init__(self, doing: str) -> None:
        self.doing = doing
        self._resident = resident()
        self._last = clock()
        self._start: float | None = None

    def start(self) -> None:
        self._start = clock()

    def tick(self, done: float | None = None) -> None:
        if clock() - self._last >= _CHECK_EVERY:
            tick(self.doing, done)
            self.check(current().seconds)

    def check(self, seconds: float) -> None:
        now = clock()
        if now - self._last < _CHECK_EVERY:
            return
        self._last = now
        self._start = self._start or now  # the first step may have loaded a kernel, which is no fault of this job
        reserve(resident() - self._resident, self.doing.lower())
        for limit, spent in [(seconds, 0), (current().total_seconds, current().spent)]:
            if spent + now - self._start > limit:
                raise LimitError(f"{self.doing.lower()} passed the time limit of {limit:g} s")


@contextmanager
def watched(doing: str, seconds: float) -> Iterator[None]:
    """Hold the work inside to the memory budget and to those seconds, at each of its ticks. It must load no kernel."""
    outer, watch = current().listener, Watch(doing)
    watch.start()

    def listener(step: str, done: float | None) -> None:
        if outer:
            outer(step, done)
        watch.check(seconds)

    with within(replace(current(), listener=listener)):
        yield


@contextmanager
def reading() -> Iterator[None]:
    """Reading a model is the first thing that its total time is spent on."""
    start = clock()
    with within(replace(current(), spent=0.0)), watched("Reading the model", math.inf):
        yield
    if current().total_seconds < math.inf:
        _current.set(replace(current(), spent=clock() - start))  # until the budget's `within` ends
