"""Speed and memory targets, each beside its peer in one run: `uv run pytest tests/benchmarks`.

Random networks take their seed from BNN_EXPLORER_SEED, or else from the clock, so that none is tuned to.
"""

import os
import time

import pytest

SEED = int(os.environ.get("BNN_EXPLORER_SEED", time.time() % 10**6))


@pytest.fixture
def seed():
    return SEED


@pytest.fixture
def report(capsys):
    def write(text):
        with capsys.disabled():
            print(f"\n  {text}", end=" ", flush=True)

    return write


@pytest.fixture
def best():
    """The best time of a few runs of some work, and its result."""

    def run(work, repeats=3):
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
        return min(times), result

    return run


def pytest_terminal_summary(terminalreporter):
    from explorer.timing.machine import machine

    terminalreporter.write_line(f"seed {SEED}; {machine()}")
