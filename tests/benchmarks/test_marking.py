import json
import random
import subprocess
import sys

from explorer.words import duration
from tests.export.test_marking import right_answers, typed
from tests.test_cli import ask


def test_200_files_are_marked_within_5_seconds(qapp, tmp_path, seed, best, report):
    exercises = ask("exercises", "-o", tmp_path, "--count", 30, "--seed", seed)["exercises"]
    files = [tmp_path / f"{k}.txt" for k in range(200)]
    for k, file in enumerate(files):
        answers = right_answers(exercises[k % 30], k % 30 + 1)
        file.write_text(typed(answers, k % 30 + 1, random.Random(k)), encoding="utf-8")
    command = [sys.executable, "main.py", "mark", tmp_path, *files, "--json"]
    seconds, run = best(lambda: subprocess.run(command, capture_output=True, check=True), 1)
    report(f"marking 200 files for 30 sheets: {duration(seconds)}")
    assert all(mark["parts"]["scores"] for mark in json.loads(run.stdout)["marks"])
    assert seconds < 5
