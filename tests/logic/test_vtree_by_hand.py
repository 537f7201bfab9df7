"""Any vtree can be reached by rotating and swapping, and the SDD on it is the same function."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.logic.compilers import apply
from explorer.logic.options import Options
from explorer.logic.vtree import Vtree
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.workspace import lesson_file
from tests import oracle


def nested(vtree, node=None):
    node = vtree.root if node is None else node
    return tuple(nested(vtree, child) for child in vtree.children[node]) if node % 2 else vtree.feature(node)


def replaced(tree, old, new):
    return new if tree == old else tuple(replaced(each, old, new) for each in tree) if isinstance(tree, tuple) else tree


@st.composite
def vtrees(draw):
    order = draw(st.permutations(range(draw(st.integers(2, 6)))))
    return Vtree.of_kind(tuple(draw(st.lists(st.integers(0, 5), max_size=7))), order)


@given(vtrees())
def test_a_rotation_and_a_swap_are_the_textbooks(vtree):
    whole = nested(vtree)
    assert Vtree.of_kind(vtree.depths, vtree.order) == vtree
    for node, (left, right) in vtree.children.items():
        a, b = own = nested(vtree, node)
        assert nested(vtree.swapped(node)) == replaced(whole, own, (b, a))
        if left % 2:
            assert nested(vtree.rotated(left)) == replaced(whole, own, (a[0], (a[1], b)))
        if right % 2:
            assert nested(vtree.rotated(right)) == replaced(whole, own, ((a, b[0]), b[1]))


@settings(max_examples=30)
@given(vtrees(), st.integers(0, 10**6), st.sampled_from(["direct", "cnf"]))
def test_the_sdd_is_on_that_vtree_and_is_the_one_that_the_sdd_package_makes(vtree, seed, route):
    n = len(vtree.order)
    network, rows = Network.random((n, 3, 1), seed), np.array(oracle.cube(n), dtype=np.uint8)
    sdd = Pipeline(network, Options(route).on(vtree, range(n), n)).sdd
    assert sdd.vtree == vtree
    assert sdd.predict(rows).tolist() == network.predict(rows).tolist()
    manager = apply.Manager(vtree.depths, vtree.order, "Checking")
    assert manager.read(manager.rebuild(Pipeline(network).sdd)).same_as(sdd)


@given(vtrees(), st.randoms())
def test_a_vtree_made_under_a_focus_comes_back_under_it(vtree, random):
    free = random.sample(range(9), len(vtree.order))
    options = Options().on(vtree, free, 9).restricted(free)
    assert Vtree.of_kind(options.vtree, options.order) == vtree


def test_a_lesson_keeps_it(tmp_path):
    options = Options().on(Vtree.of_kind((1, 0), (2, 0, 1)), range(3), 3)
    lesson_file.save(replace(lesson_file.open_lesson("paper"), options=options), tmp_path / "a.lesson")
    assert lesson_file.open_lesson(tmp_path / "a.lesson").options == options == Options(vtree=(1, 0), order=(2, 0, 1))
