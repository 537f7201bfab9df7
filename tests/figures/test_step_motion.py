"""A step of a derivation moves from its Before to its After."""

from collections import Counter

import pytest

from explorer import load
from explorer.figures.matching import counterparts
from explorer.figures.motion import between
from explorer.figures.scene import Scene, Size, texts_in
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.teaching.derivations import to_circuit, to_sdd_by_tree
from explorer.teaching.derivations.pictures import illustration


def frames(step, *times):
    scene = illustration(step.diagrams).figure(Size(1200, 500))
    return [list(texts_in(between(Scene(0, 0), scene, t).marks)) for t in times]


def places(texts, wanted):
    return {(round(text.x), round(text.y)) for text in texts if text.text == wanted and text.size > 3}


@pytest.mark.parametrize("seed", range(4))
def test_equal_subtrees_slide_together_and_nothing_else_does(seed):
    model = Model.of(Network.random((5, 3, 1), seed))
    built = Pipeline(model.classifier)
    steps = to_sdd_by_tree.derive(model.classifier, built.sdd, model.feature_names)
    merges = [step for step in steps if str(step.caption).startswith("Merge")]
    assert merges
    for step in merges:
        before, after = (each.graph for each in step.diagrams)
        tests = {old: new for old, new in counterparts(before, after).items() if old.slot is None}
        assert len(tests) == sum(shape.slot is None for shape in before.shapes)
        assert set(tests.values()) == {shape for shape in after.shapes if shape.slot is None}
        marked = {shape for (shape, _), look in step.diagrams[0].looks.items() if look.marked}
        sharers = Counter(tests.values())
        assert {old for old, new in tests.items() if sharers[new] > 1} == marked


def test_the_after_picture_starts_as_the_before_picture_and_new_gates_grow():
    model = load("paper")
    built = Pipeline(model.classifier)
    step = next(
        s for s in to_circuit.derive(built.sdd, built.circuit, model.feature_names) if "Smooth" in str(s.caption)
    )
    before, after = (
        {shape.cells[0].text for shape in each.graph.shapes if shape.slot is None} for each in step.diagrams
    )
    start, middle, end = frames(step, 0, 0.5, 1)
    subscripts = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
    assert after - before
    for gate in (name.translate(subscripts) for name in before & after):
        assert [len(places(frame, gate)) for frame in (start, middle, end)] == [1, 2, 2]
    for gate in (name.translate(subscripts) for name in after - before):
        sizes = [next(text.size for text in frame if text.text == gate) for frame in (start, middle, end)]
        assert sizes == pytest.approx([0, sizes[2] / 2, sizes[2]], abs=0.5)
