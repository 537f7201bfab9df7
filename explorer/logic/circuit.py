"""SDD → smooth, deterministic and decomposable Boolean circuit (dDBC) with fan-in 2."""

from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np

from explorer.logic.gates import GateBuilder, Gates
from explorer.logic.leaves import FALSE, TRUE, feature_of, literal
from explorer.logic.sdd import Sdd


@dataclass(frozen=True, eq=False)
class Circuit(Gates):
    smoothing: np.ndarray
    """For each gate, whether smoothing added it."""
    sources: np.ndarray
    """For each gate, the SDD node that it was first made for."""
    tops: np.ndarray
    """For each SDD node, the gate that computes it, or ⊥ if none is needed."""

    def is_smoothing(self, node: int) -> bool:
        return node >= self.first and bool(self.smoothing[node - self.first])

    def made_for(self, sdd: Sdd, node: int) -> set[int]:
        """The gates between an SDD node and its primes and subs, without the (x ∨ ¬x) that smoothing hung there."""
        below = {int(self.tops[child]) for element in sdd.elements_of(node) for child in element}
        gates, queue = set(), [self.root if node == sdd.root else int(self.tops[node])]
        for gate in queue:
            if gate >= self.first and gate not in below:
                gates.add(gate)
                queue += self.inputs(gate)[: 1 if self.is_smoothing(gate) else 2]
        return gates


def circuit_of(sdd: Sdd) -> Circuit:
    """An element becomes an ∧ and a decision node a chain of ∨s. Unless it is ⊥, the root has every feature."""
    builder = GateBuilder(sdd.n_features, "circuit")
    builder.expect(sdd.size + sdd.n_decisions)
    added: set[int] = set()
    tautologies = {0: TRUE}

    def tautology(features: int) -> int:
        """(x ∨ ¬x) ∧ (y ∨ ¬y) ∧ …"""
        pending = []
        while features not in tautologies:
            pending.append(features)
            features &= features - 1
        for more in reversed(pending):
            x = (more ^ features).bit_length() - 1
            either = builder.disjoin(literal(x), literal(x, False))
            tautologies[more] = builder.conjoin(either, tautologies[features])
            added.update((either, tautologies[more]))
            features = more
        return tautologies[features]

    def smooth(gate: int, missing: int) -> int:
        if missing and gate != FALSE:
            gate = builder.conjoin(gate, tautology(missing))
            added.add(gate)
        return gate

    gates = list(range(sdd.first))
    variables = [0, 0, *(1 << feature_of(leaf) for leaf in range(2, sdd.first))]
    made = []
    for terms in _live_elements(sdd):
        scope = 0
        for prime, sub in terms:
            scope |= variables[prime] | variables[sub]
        inputs = [
            smooth(builder.conjoin(gates[prime], gates[sub]), scope & ~(variables[prime] | variables[sub]))
            for prime, sub in terms
        ]
        gates.append(reduce(builder.disjoin, inputs, FALSE))
        variables.append(scope)
        made.append(len(builder.numbers))
    root = smooth(gates[sdd.root], (2**sdd.n_features - 1) & ~variables[sdd.root])

    numbers = np.arange(len(builder.numbers))
    sources = np.minimum(sdd.first + np.searchsorted(made, numbers, side="right"), sdd.root)
    smoothing = np.isin(sdd.first + numbers, list(added))
    return Circuit(
        sdd.n_features, builder.table(), root, smoothing, sources.astype(np.int32), np.array(gates, np.int32)
    )


def _live_elements(sdd: Sdd) -> list[list[list[int]]]:
    """For each decision node, the elements that can make the root true. A prime beside ⊥ is not needed."""
    elements, needed, live = sdd.elements.tolist(), {sdd.root}, []
    for node, (start, stop) in reversed(list(enumerate(pairwise(sdd.starts.tolist()), start=sdd.first))):
        live.append([pair for pair in elements[start:stop] if pair[1] != FALSE and node in needed])
        needed.update(*live[-1])
    return live[::-1]
