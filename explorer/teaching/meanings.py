"""What a clause, an SDD node or a gate means."""

from collections.abc import Sequence
from html import escape

import numpy as np

from explorer.errors import counted
from explorer.logic.circuit import Circuit
from explorer.logic.gates import AND, SYMBOLS
from explorer.logic.leaves import FALSE, TRUE
from explorer.logic.sdd import Sdd
from explorer.model.cnf import Cnf
from explorer.teaching import markup
from explorer.teaching.markup import listing, paragraphs, truth


def clause_html(cnf: Cnf, index: int, names: Sequence[str], entity: np.ndarray | None) -> str:
    literals, n = cnf.clause(index), cnf.n_features
    values = ", ".join(f"{escape(names[abs(x) - 1])}: {int(x < 0)}" for x in literals) or "any values"
    verdict = ""
    if entity is not None:
        broken = bool(cnf.falsified(entity[None])[0, index])
        verdict = truth(
            not broken,
            "This entity is one of them, so its label is 0." if broken else "This entity satisfies it.",
        )
    return paragraphs(
        f"<b>Clause {index + 1:,}</b> {markup.clause(literals, names, entity)}",
        f"It rules out the entities with {values}. That is {2 ** (n - len(literals)):,} of all {2**n:,}. {verdict}",
    )


def node_html(sdd: Sdd, node: int, names: Sequence[str], entity: np.ndarray | None) -> str:
    used = sdd.used_features(node)
    models = sdd.model_count(node) >> (sdd.n_features - len(used))
    vtree_node = sdd.vtree_node(node)
    left = [names[i] for i in sdd.vtree.features(sdd.vtree.children[vtree_node][0])]
    visited = ""
    if entity is not None:
        taken = sdd.path(entity).get(node)
        visited = (
            "This entity's path doesn't come here." if taken is None else f"This entity takes element {taken + 1}."
        )
    return paragraphs(
        f"<b>This node means</b> {_function(sdd, node, names, entity, 3 if len(used) <= 4 else 1)}",
        f"It sits at vtree node {vtree_node}, so its primes split the cases of {listing(left)}: exactly one holds, and "
        f"the sub beside it decides. {visited}",
        f"It depends on {counted(len(used), 'feature')} ({listing([names[i] for i in used])}), and is true for "
        f"<b>{models:,}</b> of their {2 ** len(used):,} assignments.",
    )


def _function(
    sdd: Sdd, node: int, names: Sequence[str], entity: np.ndarray | None, depth: int, nested: bool = False
) -> str:
    if node < sdd.first:
        return markup.leaf(node, names, entity)
    if not depth:
        return markup.span("dim", f"a decision at vtree node {sdd.vtree_node(node)}")
    elements = [(prime, sub) for prime, sub in sdd.elements_of(node) if sub != FALSE]
    terms = []
    for element in elements[:6]:
        parts = [_function(sdd, child, names, entity, depth - 1, True) for child in element if child != TRUE]
        terms.append(f"({' ∧ '.join(parts)})" if len(parts) > 1 and len(elements) > 1 else " ∧ ".join(parts))
    text = " ∨ ".join(terms) + " ∨ …" * (len(elements) > 6)
    return f"({text})" if nested and len(terms) > 1 else text


def gate_name(circuit: Circuit, node: int, names: Sequence[str]) -> str:
    return markup.leaf(node, names) if node < circuit.first else f"gate {node - circuit.first + 1:,}"


def features_below(circuit: Circuit, node: int) -> list[int]:
    marks = circuit.marks_below([node])
    return np.flatnonzero(marks[2 : circuit.first : 2] | marks[3 : circuit.first : 2]).tolist()


def gate_html(circuit: Circuit, node: int, names: Sequence[str], entity: np.ndarray | None) -> str:
    kind, left, right = circuit.gate(node)
    sides = [listing([names[i] for i in features_below(circuit, child)], 6) for child in (left, right)]
    title = f" {SYMBOLS[kind]} ".join(gate_name(circuit, child, names) for child in (left, right))
    value = (
        "" if entity is None else truth(holds := circuit.value(node, entity, {}), f"is {int(holds)} for this entity")
    )
    if kind == AND:
        why = f"It is <b>decomposable</b>: one input has {sides[0]}, the other has {sides[1]}, and they share nothing."
    else:
        cause = (
            "a literal and its negation"
            if circuit.is_smoothing(node)
            else "elements of one SDD node, whose primes exclude each other"
        )
        why = f"It is <b>deterministic</b>: its inputs are {cause}. It is <b>smooth</b>: both have {sides[0]}."
    added = "Smoothing added it, to mention features that one side of an ∨ lacked. " * circuit.is_smoothing(node)
    return paragraphs(f"<b>{gate_name(circuit, node, names).capitalize()}</b> = {title} {value}", added + why)
