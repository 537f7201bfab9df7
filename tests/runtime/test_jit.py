"""Whatever has happened to numba's cache, a kernel gives its answer."""

import errno
import importlib.util
import os
import subprocess
import sys
import time

import numba
import pytest
from numba.core import caching

from explorer import budget


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Loads a module with one kernel afresh, as a new process would. Its cache is in `tmp_path / "cache"`."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    source = tmp_path / "one_kernel.py"

    def load(offset=None):
        if offset is not None:
            text = f"from explorer.runtime.jit import kernel\n@kernel\ndef shift(x):\n    return x + {offset}\n"
            source.write_text(text, encoding="utf-8")
        spec = importlib.util.spec_from_file_location("one_kernel", source)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "one_kernel", module)
        spec.loader.exec_module(module)
        return module.shift

    return load


def came_from_the_cache(function):
    return sum(function.stats.cache_hits.values()) == 1


def disk_full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "overwritten": lambda data: b"not a cache",
}


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_replaced(damage, suffix, start, tmp_path):
    assert start(1000)(1) == 1001
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    damaged = start()
    assert damaged(1) == 1001
    assert not came_from_the_cache(damaged)
    mended = start()
    assert mended(1) == 1001
    assert came_from_the_cache(mended)


def test_changed_machine_code_is_never_run(start, tmp_path):
    assert start(0x12345678)(0) == 0x12345678
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(file.read_bytes().replace(b"\x78\x56\x34\x12", b"\x79\x56\x34\x12"))
    assert start()(0) == 0x12345678


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_file_that_can_be_neither_read_nor_replaced_is_passed_over(suffix, start, tmp_path):
    start(1000)(1)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.unlink()
    file.mkdir()
    assert start()(1) == 1001


def test_a_disk_that_fills_up_leaves_no_old_code_in_use(start, monkeypatch):
    assert start(1000)(1) == 1001
    monkeypatch.setattr(caching.IndexDataCacheFile, "_save_data", disk_full)  # the index is written, and no more
    assert start(20000)(1) == 20001
    assert start()(1) == 20001


def test_kernels_run_where_no_folder_is_writable(start, monkeypatch, tmp_path):
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", disk_full)
    assert start(1000)(1) == 1001
    assert not list(tmp_path.rglob("*.nbc"))


def test_cached_kernels_are_loaded_without_numbas_compiler():
    """Importing it takes longer than most commands' work."""
    script = (
        "import sys, explorer; model = explorer.load('digits'); explorer.Explainer(model)([[0] * 64]);"
        "print('numba.np.linalg' in sys.modules)"
    )
    runs = [
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True) for _ in range(2)
    ]
    assert runs[1].stdout.strip() == "False"


def test_only_real_compiling_is_announced_and_it_stops_the_budgets_clock(start, monkeypatch):
    heard = []

    def announce(begins):
        heard.append(begins)
        time.sleep(0.3 * begins)

    monkeypatch.setattr(budget.kernels, "announce", announce)
    shift = start(7)
    shift(1)  # numba's own start is no compiling
    wall, counted = time.perf_counter(), budget.clock()
    assert shift(1.5) == 8.5
    assert (time.perf_counter() - wall) - (budget.clock() - counted) >= 0.3
    assert start()(1) == 8
    assert heard == [True, False] * 2
