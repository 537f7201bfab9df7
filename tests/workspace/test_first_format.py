"""Lessons that version 0.1.0 saved with a selected node. The orders and the nodes are those that it showed."""

import json
from pathlib import Path

import pytest

from explorer import pipeline
from explorer.workspace import lesson_file
from explorer.workspace.results import Results

LESSONS = Path(__file__).parents[1] / "fixtures" / "lessons"


@pytest.mark.parametrize(
    ("name", "first_features", "size", "elements"),
    [
        ("groups", (0, 1, 2, 3, 4, 5), 24, [[5, 22], [4, 21]]),
        ("sparse", (2, 10, 11, 13, 14, 18, 5, 7, 15, 22, 23, 3), 430, [[17, 260], [16, 261]]),
        ("dimacs", (0, 3, 10, 12, 14, 26, 27, 6, 9, 19, 5, 22), 1292, [[9, 704], [8, 703]]),
    ],
)
def test_the_selected_node_is_the_one_that_was_saved(name, first_features, size, elements):
    opened = lesson_file.open_lesson(LESSONS / f"format-1-{name}.lesson")
    for lesson in (opened, lesson_file.from_text(lesson_file.to_text(opened).encode())):
        sdd = Results(lesson).value(pipeline.sdd)
        decision = lesson.selection.index - sdd.first
        assert (sdd.vtree.order[: len(first_features)], sdd.size) == (first_features, size)
        assert sdd.elements[sdd.starts[decision] : sdd.starts[decision + 1]].tolist() == elements


def test_a_lesson_that_names_no_node_takes_the_default_order():
    document = json.loads((LESSONS / "format-1-dimacs.lesson").read_bytes()) | {"selection": None, "sdd_folding": {}}
    assert lesson_file.from_text(json.dumps(document).encode()).options.order is None


def test_inputs_with_no_weight_come_first_as_they_did():
    weights = [[0 if i in (5, 11) else 1 for i in range(18)], [0 if i in (5, 11) else (-1) ** i for i in range(18)]]
    layers = [{"weights": weights, "biases": [0, 0]}, {"weights": [[1, 1]], "biases": [0]}]
    document = {"lesson": 1, "model": {"layers": layers}, "selection": {"kind": "node", "index": 40}}
    assert lesson_file.from_text(json.dumps(document).encode()).options.order[:2] == (5, 11)
