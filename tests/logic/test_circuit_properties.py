"""Decomposable and deterministic, against their definitions on arbitrary circuits."""

import numpy as np
import pytest

from explorer.logic.gates import AND, NOT, OR, GateBuilder, Gates
from explorer.logic.leaves import literal
from explorer.logic.options import Options
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from tests import oracle


def random_gates(seed, n=4):
    rng = np.random.default_rng(seed)
    first, rows = 2 + 2 * n, []
    for _ in range(rng.integers(1, 5)):
        left, right = rng.integers(first + len(rows), size=2)
        kind = rng.choice([NOT, AND, OR, OR])
        rows.append((kind, left, left if kind == NOT else right))
    return Gates(n, np.array(rows, dtype=np.int32), first + len(rows) - 1)


def test_the_two_properties_are_their_definitions():
    seen = set()
    for seed in range(1000):
        gates, cube = random_gates(seed), set(oracle.cube(4))
        features = [set(), set(), *({i} for i in range(4) for _ in "01")]
        models = [set(), cube, *({row for row in cube if row[i] == bit} for i in range(4) for bit in (0, 1))]
        decomposable = deterministic = True
        for kind, a, b in gates.table.tolist():
            features.append(features[a] | features[b])
            models.append({NOT: cube - models[a], AND: models[a] & models[b], OR: models[a] | models[b]}[kind])
            decomposable &= kind != AND or not features[a] & features[b]
            deterministic &= kind != OR or not models[a] & models[b]
        expected = decomposable, deterministic
        assert (gates.sharing_gate() is None, gates.overlapping_gate() is None) == expected
        seen.add(expected)
    assert len(seen) == 4


@pytest.mark.parametrize("vtree", ["right-linear", "balanced", "left-linear"])
def test_an_sdds_circuit_has_both_and_is_smooth(vtree):
    circuit = Pipeline(Network.random((8, 3, 1), 1), Options(vtree=vtree)).circuit
    assert (circuit.sharing_gate(), circuit.overlapping_gate()) == (None, None)
    assert all(circuit.variables[a] == circuit.variables[b] for _, kind, a, b in circuit.gates() if kind == OR)


def test_determinism_over_many_features_is_proved_or_refuted():
    assert Pipeline(Network.random((40, 1), 0)).circuit.overlapping_gate() is None
    builder, every = GateBuilder(40, "circuit"), literal(0)
    for i in range(1, 40):
        every = builder.conjoin(every, literal(i))
    not_every = builder.negate(every)
    root = builder.disjoin(every, not_every)
    assert Gates(40, builder.table(), root).overlapping_gate() is None
    root = builder.disjoin(literal(0), not_every)
    assert Gates(40, builder.table(), root).overlapping_gate() == root
