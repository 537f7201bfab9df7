"""What a clause, an SDD node or a gate means."""

from collections.abc import Sequence
from html import escape
from string import ascii_uppercase

import numpy as np

from explorer.errors import counted
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, SYMBOLS
from explorer.logic.leaves import FALSE, TRUE
from explorer.logic.sdd import Sdd
from explorer.model.cnf import Cnf
from explorer.teaching import markup
from explorer.teaching.markup import listing, paragraphs, truth
from explorer.words import amount

_WRITTEN_OUT_UP_TO = 4
"""Features under a decision node whose function is written out in full."""
_LISTED_ELEMENTS = 6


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
        f"It rules out the entities with {values}. "
        f"That is {amount(2 ** (n - len(literals)))} of all {amount(2**n)}. {verdict}",
    )


def letters(sdd: Sdd, node: int) -> dict[int, str]:
    """Names for the decision nodes just below this one, which its text and its drawing share."""
    if len(sdd.vtree.features(sdd.vtree_node(node))) <= _WRITTEN_OUT_UP_TO:
        return {}
    children = (child for element in _true_elements(sdd, node)[:_LISTED_ELEMENTS] for child in element)
    return dict(zip(dict.fromkeys(child for child in children if child >= sdd.first), ascii_uppercase, strict=False))


def _true_elements(sdd: Sdd, node: int) -> list[list[int]]:
    return [element for element in sdd.elements_of(node) if element[1] != FALSE]


def node_html(sdd: Sdd, node: int, names: Sequence[str], entity: np.ndarray | None) -> str:
    used = sdd.used_features(node)
    models = sdd.model_count(node) >> (sdd.n_features - len(used))
    vtree_node = sdd.vtree_node(node)
    left = [names[i] for i in sdd.vtree.features(sdd.vtree.children[vtree_node][0])]
    named = letters(sdd, node)
    meaning = _function(sdd, node, names, entity, named)
    if len(named) == 1:
        meaning += ", where A is a node further down."
    elif named:
        *others, last = named.values()
        meaning += f", where {', '.join(others)} and {last} are different nodes further down."
    visited = ""
    if entity is not None:
        visited = (
            "This entity's path comes here." if node in sdd.path(entity) else "This entity's path doesn't come here."
        )
    return paragraphs(
        f"<b>This node means</b> {meaning}",
        f"It sits at vtree node {vtree_node}, so its primes split the cases of {listing(left)}: exactly one holds, and "
        f"the sub beside it decides. {visited}",
        f"It depends on {counted(len(used), 'feature')} ({listing([names[i] for i in used])}), and is true for "
        f"<b>{amount(models)}</b> of their {amount(2 ** len(used))} assignments.",
    )


def _function(
    sdd: Sdd, node: int, names: Sequence[str], entity: np.ndarray | None, named: dict[int, str], nested: bool = False
) -> str:
    if node < sdd.first:
        return markup.leaf(node, names, entity)
    if node in named:
        return f"<b>{named[node]}</b>"
    elements = _true_elements(sdd, node)
    terms = []
    for element in elements[:_LISTED_ELEMENTS]:
        parts = [_function(sdd, child, names, entity, named, nested=True) for child in element if child != TRUE]
        term = " ∧ ".join(parts)
        terms.append(f"({term})" if len(parts) > 1 and len(elements) > 1 else term)
    if len(elements) > _LISTED_ELEMENTS:
        terms.append("…")
    text = " ∨ ".join(terms)
    return f"({text})" if nested and len(terms) > 1 else text


def node_name(circuit: Circuit, node: int, names: Sequence[str]) -> str:
    return markup.leaf(node, names) if node < circuit.first else circuit.name(node)


def features_below(circuit: Circuit, node: int) -> list[int]:
    marks = circuit.marks_below([node])
    return np.flatnonzero(marks[2 : circuit.first : 2] | marks[3 : circuit.first : 2]).tolist()


def gate_html(circuit: Circuit, node: int, names: Sequence[str], entity: np.ndarray | None) -> str:
    kind, left, right = circuit.gate(node)
    title = f"<b>{circuit.name(node)}</b> = {node_name(circuit, left, names)} {SYMBOLS[kind]} "
    title += node_name(circuit, right, names)
    if entity is not None:
        value = circuit.value(node, entity, {})
        title += ", " + truth(value, f"which is {int(value)} for this entity")

    one, other = (listing([names[i] for i in features_below(circuit, child)], 6) for child in (left, right))
    if kind == AND:
        why = f"It is <b>decomposable</b>: one input has {one}, the other has {other}, and they share nothing."
    else:
        cause = "elements of one SDD node, whose primes exclude each other"
        if circuit.is_smoothing(node):
            cause = "a literal and its negation"
        why = f"It is <b>deterministic</b>: its inputs are {cause}. It is <b>smooth</b>: both have {one}."
    if circuit.is_smoothing(node):
        why = f"Smoothing added it, to mention features that were missing. {why}"
    return paragraphs(title, why)
