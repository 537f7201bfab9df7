"""The paper's way from formula to CNF, for tiny networks: substitute, distribute ∨ over ∧, and simplify."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

from explorer.logic.gates import AND, Gates
from explorer.logic.leaves import TRUE, to_dimacs
from explorer.model.network import Network
from explorer.teaching import markup
from explorer.teaching.neuron import Neuron

Clauses = list[frozenset[int]]
MAX_WIDTH = 5
MAX_CLAUSES = 4000


class _TooMany(Exception):
    pass


@dataclass(frozen=True)
class Derivation:
    """The steps for one neuron. All but `own` are over the features."""

    neuron: Neuron
    own: Clauses
    """Over the neuron's inputs."""
    distributed: Clauses
    without_tautologies: Clauses
    absorbed: Clauses
    resolved: Clauses


def derive(network: Network, names: Sequence[str]) -> list[Derivation] | None:
    """None if the network is too large to work through by hand."""
    if max(network.shape) > MAX_WIDTH or len(network.layers) > 3:
        return None
    meaning = {sign * i: [frozenset([sign * i])] for i in range(1, network.n_features + 1) for sign in (1, -1)}
    steps = []
    try:
        for layer, width in enumerate(network.shape[1:]):
            above = {}
            for unit in range(width):
                neuron = Neuron(network, names, layer, unit)
                assert neuron.formula
                gates = neuron.formula[0]
                for sign in (1, -1) if layer < len(network.layers) - 1 else (1,):
                    own = _absorb(_own_clauses(gates, gates.root, sign))
                    distributed = [c for clause in own for c in _disjoin([meaning[x] for x in sorted(clause, key=abs)])]
                    proper = [clause for clause in distributed if not _is_tautology(clause)]
                    above[sign * (unit + 1)] = resolved = _resolve(absorbed := _absorb(proper))
                    if sign > 0:
                        steps.append(Derivation(neuron, own, distributed, proper, absorbed, resolved))
            meaning = above
    except _TooMany:
        return None
    return steps


def _own_clauses(gates: Gates, node: int, sign: int) -> Clauses:
    """Of a node, or of its negation by De Morgan's laws."""
    if node <= TRUE:
        return [] if (node == TRUE) == (sign > 0) else [frozenset()]
    if node < gates.first:
        return [frozenset([sign * to_dimacs(node)])]
    kind, left, right = gates.gate(node)
    parts = [_absorb(_own_clauses(gates, child, sign)) for child in (left, right)]
    return parts[0] + parts[1] if (kind == AND) == (sign > 0) else _disjoin(parts)


def _disjoin(parts: Sequence[Clauses]) -> Clauses:
    """(a ∧ b) ∨ c = (a ∨ c) ∧ (b ∨ c)"""
    if prod(map(len, parts)) > MAX_CLAUSES:
        raise _TooMany
    return [frozenset().union(*choice) for choice in product(*parts)]


def _is_tautology(clause: frozenset[int]) -> bool:
    return any(-x in clause for x in clause)


def _absorb(clauses: Clauses) -> Clauses:
    """a ∧ (a ∨ b) = a"""
    unique = set(clauses)
    kept = (clause for clause in unique if not any(other < clause for other in unique))
    return sorted(kept, key=lambda clause: (len(clause), sorted(map(abs, clause)), sorted(clause)))


def _resolve(clauses: Clauses) -> Clauses:
    """(a ∨ x) ∧ (b ∨ ¬x) implies (a ∨ b). Add such clauses and absorb, until nothing changes."""
    while True:
        resolvents = [(a - {x}) | (b - {-x}) for a, b in combinations(clauses, 2) for x in a if -x in b]
        after = _absorb(clauses + [clause for clause in resolvents if not _is_tautology(clause)])
        if after == clauses:
            return clauses
        clauses = after


def derivation_html(steps: Sequence[Derivation]) -> str:
    parts = []
    for step in steps:
        neuron = step.neuron

        def line(title: str, clauses: Clauses, names: Sequence[str] = neuron.feature_names) -> str:
            return f"{title} {markup.clauses(clauses[:4], len(clauses), names)}"

        parts.append(
            line(f"<b>{neuron.name}</b>, by distributing ∨ over ∧ and absorbing:", step.own, neuron.input_names)
        )
        if neuron.layer:
            parts.append(
                line(
                    f"Put in each input's CNF and distribute, for {len(step.distributed):,} clauses:",
                    step.distributed,
                )
            )
            stages = [
                ("Drop those with both x and ¬x", step.distributed, step.without_tautologies),
                ("Absorb those that contain another", step.without_tautologies, step.absorbed),
                ("Resolve and absorb", step.absorbed, step.resolved),
            ]
            parts += [
                line(f"{what}, leaving {len(after):,}:", after) for what, before, after in stages if before != after
            ]
    return markup.paragraphs(*parts)
