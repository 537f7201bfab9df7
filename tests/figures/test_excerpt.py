from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.figures.excerpt import (
    LAYOUT_BUDGET,
    LONGEST_PATH,
    SHOW_ALL_LIMIT,
    WHOLE,
    circuit_excerpt,
    sdd_excerpt,
    slots_of,
)
from explorer.figures.folding import Folding
from explorer.figures.graph import graph_of, leaf_cell
from explorer.figures.layout import lay_out
from explorer.logic.leaves import literal
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.model.network import Network
from explorer.pipeline import Pipeline

NAMES = [f"x{i}" for i in range(9)]


def below(diagram, node):
    children = {child for slot in slots_of(diagram, node) for child in slot if child >= diagram.first}
    return {node}.union(*(below(diagram, child) for child in children))


@given(st.integers(0, 999), st.sampled_from(KINDS), st.booleans())
def test_an_excerpt_has_the_path_the_wanted_node_true_counts_and_no_overlap(seed, vtree, of_circuit):
    pipeline, rng = Pipeline(Network.random((9, 5, 1), seed), Options(vtree=vtree)), np.random.default_rng(seed)
    sdd, entity = pipeline.sdd, rng.integers(2, size=9)
    diagram = pipeline.circuit if of_circuit else sdd
    wanted = [int(rng.integers(diagram.first, diagram.root + 1))] if diagram.root >= diagram.first else []
    if of_circuit:
        part = circuit_excerpt(diagram, sdd, Folding(), entity, wanted)
    else:
        part = sdd_excerpt(sdd, Folding(), entity, wanted)
        path, alone = list(sdd.path(entity).items()), sdd_excerpt(sdd, Folding(path_only=True), entity)
        assert part.top or all(taken in part.slots[node] for node, taken in path[:LONGEST_PATH])
        assert all(taken in alone.slots[node] for node, taken in path)
        assert sdd.size <= WHOLE or all(len(slots) <= 3 for slots in part.slots.values())

    drawing = lay_out(graph_of(diagram, part, NAMES))
    cells = [(shape, cell) for shape in drawing.graph.shapes for cell in shape.cells]
    assert set(wanted) <= {cell.node for _, cell in cells}
    for shape, cell in cells:
        if cell.stub and cell.node != shape.node:
            assert cell.text.split()[-2] == f"{len(below(diagram, cell.node)):,}"
        elif cell.stub:
            assert cell.text == f"{len(slots_of(diagram, cell.node)) - len(part.slots[cell.node])} more"
    places = sorted((y, x, shape.width) for shape, (x, y) in zip(drawing.graph.shapes, drawing.centres, strict=True))
    for (y1, x1, w1), (y2, x2, w2) in pairwise(places):
        assert y1 != y2 or x2 - x1 >= (w1 + w2) / 2


def test_show_all_draws_every_element_up_to_its_limit():
    entity = np.zeros(15, dtype=np.uint8)
    sdd = Pipeline(Network.random((13, 13, 1), 1)).sdd
    assert LAYOUT_BUDGET < sdd.size <= SHOW_ALL_LIMIT
    part = sdd_excerpt(sdd, Folding(show_all=True), entity)
    assert sum(map(len, part.slots.values())) == sdd.size
    closed = sdd_excerpt(sdd, Folding(show_all=True).toggled(sdd.root - 1, is_open=True), entity)
    assert sdd.root - 1 not in closed.slots and len(closed.slots) > len(part.slots) / 2

    larger = Pipeline(Network.random((15, 15, 1), 1)).sdd
    assert larger.size > SHOW_ALL_LIMIT
    assert sdd_excerpt(larger, Folding(show_all=True), entity) == sdd_excerpt(larger, Folding(), entity)


@pytest.mark.parametrize(
    ("name", "negated"),
    [
        ("x1", "¬x1"),
        ("age > 40", "age ≤ 40"),
        ("mean radius ≥ -1.5e-3", "mean radius < -1.5e-3"),
        ("<1H OCEAN", "¬(<1H OCEAN)"),
        ("old or age > 40", "¬(old or age > 40)"),
        ("20 < age ≤ 40", "¬(20 < age ≤ 40)"),
    ],
)
def test_a_negative_literal_is_drawn_in_plain_words(name, negated):
    assert (leaf_cell(literal(0), [name]).text, leaf_cell(literal(0, False), [name]).text) == (name, negated)
