"""Homework for a class, from the start of Python to its end."""

import json
import subprocess
import sys
import time
from pathlib import Path

from tests.export.test_homework import check_set

MAIN = Path(__file__).parents[2] / "main.py"


def test_thirty_students_take_under_twenty_seconds(tmp_path, seed, report):
    def make(folder):
        command = [sys.executable, MAIN, "exercises", "-o", folder, "--count", "30", "--seed", str(seed), "--json"]
        start = time.perf_counter()
        output = subprocess.run(command, check=True, capture_output=True).stdout
        return time.perf_counter() - start, json.loads(output)["exercises"]

    def contents(exercises):
        return [(Path(each["model"]).read_bytes(), each["entity"], each["scores"]) for each in exercises]

    (seconds, first), (again, second) = make(tmp_path / "first"), make(tmp_path / "second")
    report(f"30 sheets and keys: {seconds:.1f} s, and {again:.1f} s the second time")
    assert len(first) == 30
    check_set(first)
    assert contents(first) == contents(second)
    assert seconds < 20
