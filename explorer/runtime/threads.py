"""Share the calls of a kernel among the processor's cores."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Generic, TypeVar

from explorer import budget

T = TypeVar("T")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_slices(doing: str, work: Callable[[int, int], T], total: int, step: int, memory: int = 0) -> Iterator[T]:
    """Yield work(start, stop) for each slice of range(total), in order. Each thread needs `memory` bytes."""
    budget.reserve(memory, doing.lower())
    starts = range(0, total, step)
    threads = min(CORES, len(starts), budget.current().memory // max(2 * memory, 1))

    def one(start: int) -> T:
        return work(start, min(start + step, total))

    pool = ThreadPoolExecutor(threads) if threads > 1 else None
    try:
        results = pool.map(one, starts) if pool else map(one, starts)
        for start in starts:
            budget.tick(doing, start / total)
            yield next(results)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


class Spares(Generic[T]):
    """Room to work in. Each thread borrows its own, and more is made only when all of it is in use."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._free: list[T] = []

    @contextmanager
    def borrow(self) -> Iterator[T]:
        try:
            room = self._free.pop()
        except IndexError:
            room = self._make()
        yield room
        self._free.append(room)
