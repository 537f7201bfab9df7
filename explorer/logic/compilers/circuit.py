"""SDD → smooth, deterministic and decomposable Boolean circuit (dDBC) with fan-in 2."""

from dataclasses import dataclass

import numpy as np

from explorer.logic.gates import AND, GateBuilder, Gates, leaf_variables
from explorer.logic.leaves import FALSE, TRUE, literal
from explorer.logic.sdd import Sdd


@dataclass(frozen=True, eq=False)
class Circuit(Gates):
    smoothing: np.ndarray
    """For each gate, whether smoothing added it."""
    sources: np.ndarray
    """For each gate, the SDD node that it was first made for."""
    tops: np.ndarray
    """For each SDD node, the gate that computes it, or ⊥ if none is needed."""

    def name(self, gate: int) -> str:
        """What drawings and texts call it."""
        return f"g{gate - self.first + 1}"

    def is_smoothing(self, node: int) -> bool:
        return node >= self.first and bool(self.smoothing[node - self.first])

    def made_for(self, sdd: Sdd, node: int) -> set[int]:
        """The gates between an SDD node and its primes and subs, without the (x ∨ ¬x) that smoothing hung there."""
        below = {int(self.tops[child]) for element in sdd.elements_of(node) for child in element}
        gates, queue = set(), [self.root if node == sdd.root else int(self.tops[node])]
        for gate in queue:
            if gate >= self.first and gate not in below:
                gates.add(gate)
                _, left, right = self.gate(gate)
                queue += [left] if self.is_smoothing(gate) else [left, right]
        return gates


def circuit_of(sdd: Sdd) -> Circuit:
    """An element (p, s) becomes p ∧ s, and a decision node a chain of ∨s over its elements.

    The ∧s are decomposable, because a prime and its sub lie on different sides of the vtree. The ∨s are deterministic,
    because primes exclude each other. Smoothing then gives both inputs of each ∨ the same features, and gives the
    root, unless it is ⊥, all of them.
    """
    builder = GateBuilder(sdd.n_features, "circuit")
    builder.expect(sdd.size + sdd.n_decisions)
    smoother = _Smoother(builder)

    # By SDD node: its gate, and the features below it as a bit mask. A leaf is its own gate.
    gate_of = list(range(sdd.first))
    var = leaf_variables(sdd.n_features)
    gates_so_far = []
    for elements in live_elements(sdd):
        features = 0
        for prime, sub in elements:
            features |= var[prime] | var[sub]
        terms = []
        for prime, sub in elements:
            term = builder.conjoin(gate_of[prime], gate_of[sub])
            terms.append(smoother.mention(term, features & ~(var[prime] | var[sub])))
        gate = FALSE
        for term in terms:
            gate = builder.disjoin(gate, term)
        gate_of.append(gate)
        var.append(features)
        gates_so_far.append(len(builder.numbers))

    all_features = 2**sdd.n_features - 1
    root = smoother.mention(gate_of[sdd.root], all_features & ~var[sdd.root])

    places = np.arange(len(builder.numbers))
    sources = np.minimum(sdd.first + np.searchsorted(gates_so_far, places, side="right"), sdd.root)
    smoothing = np.isin(sdd.first + places, list(smoother.added))
    return Circuit(
        sdd.n_features, builder.table(), root, smoothing, sources.astype(np.int32), np.array(gate_of, np.int32)
    )


def smoothed(gates: Gates) -> Circuit:
    """A deterministic and decomposable circuit that no SDD stands behind, made smooth in the same way."""
    builder = GateBuilder(gates.n_features, "circuit")
    smoother, var, gate_of = _Smoother(builder), gates.variables, list(range(gates.first))
    for gate, kind, left, right in gates.gates():
        if kind == AND:
            gate_of.append(builder.conjoin(gate_of[left], gate_of[right]))
        else:
            inputs = [smoother.mention(gate_of[each], var[gate] & ~var[each]) for each in (left, right)]
            gate_of.append(builder.disjoin(*inputs))
    root = smoother.mention(gate_of[gates.root], (2**gates.n_features - 1) & ~var[gates.root])
    smoothing = np.isin(gates.first + np.arange(len(builder.numbers)), list(smoother.added))
    no_nodes = np.empty(0, dtype=np.int32)
    return Circuit(gates.n_features, builder.table(), root, smoothing, no_nodes, no_nodes)


class _Smoother:
    """Makes a gate mention more features without changing its value: g becomes g ∧ (x ∨ ¬x) ∧ (y ∨ ¬y) ∧ …"""

    def __init__(self, builder: GateBuilder) -> None:
        self.builder = builder
        self.added: set[int] = set()
        self._tautologies = {0: TRUE}

    def mention(self, gate: int, missing: int) -> int:
        if not missing or gate == FALSE:
            return gate
        gate = self.builder.conjoin(gate, self._tautology(missing))
        self.added.add(gate)
        return gate

    def _tautology(self, features: int) -> int:
        """Built on the tautology over all but the first of the features, so that gates share the ends of theirs."""
        unbuilt = []
        while features not in self._tautologies:
            unbuilt.append(features)
            features &= features - 1  # without its first feature
        for one_more in reversed(unbuilt):
            x = (one_more ^ features).bit_length() - 1
            either = self.builder.disjoin(literal(x), literal(x, False))
            self._tautologies[one_more] = self.builder.conjoin(either, self._tautologies[features])
            self.added.update((either, self._tautologies[one_more]))
            features = one_more
        return self._tautologies[features]


def live_elements(sdd: Sdd) -> list[list[list[int]]]:
    """For each decision node, the elements that can make the root true. A prime beside ⊥ is not needed."""
    elements, starts = sdd.elements.tolist(), sdd.starts.tolist()
    live: list[list[list[int]]] = [[] for _ in range(sdd.n_decisions)]
    needed = {sdd.root}
    for decision in reversed(range(sdd.n_decisions)):  # parents before their children
        if sdd.first + decision in needed:
            own = elements[starts[decision] : starts[decision + 1]]
            live[decision] = [element for element in own if element[1] != FALSE]
            needed.update(*live[decision])
    return live
