"""What a clause, an SDD node or a gate means."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from string import ascii_uppercase

import numpy as np

from explorer.errors import counted
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, SYMBOLS
from explorer.logic.leaves import FALSE, TRUE
from explorer.logic.sdd import Sdd
from explorer.model.players import Players
from explorer.teaching import notation
from explorer.teaching.blocks import Block, paragraph
from explorer.teaching.spans import Inline, bold, joined, line, listing, name, truth
from explorer.teaching.wording import UNNAMED, Labels
from explorer.words import amount, percent

_WRITTEN_OUT_UP_TO = 4
"""Features under a decision node whose function is written out in full."""
_LISTED_ELEMENTS = 6
_COUNTED_UP_TO = 30
"""Features. Of more, a share says more than a count."""


def share_of(some: int, players: Players) -> str:
    """'526 of the 1,280 possible entities'. Where one-hot groups are players, only those that keep them count."""
    total = players.n_possible
    noun = "possible entities" if players.groups else "entities"
    if total > 2**_COUNTED_UP_TO:
        return f"{percent(Fraction(some, total))} of all {noun}"
    return f"{some:,} of the {total:,} {noun}"


def _falsifying(literals: Sequence[int], players: Players) -> int:
    """How many of the possible entities make every literal false."""
    forced, count = {abs(x) - 1: x < 0 for x in literals}, 1
    for members in players.members:
        if len(members) == 1:
            count *= 1 if members[0] in forced else 2
        else:
            count *= sum(all(forced.get(i, i == on) == (i == on) for i in members) for on in members)
    return count


def of_clause(
    literals: Sequence[int], players: Players, entity: np.ndarray | None, labels: Labels = UNNAMED
) -> list[Block]:
    names = players.feature_names
    values = [notation.leaf(node, names) for node in notation.leaves_of(-x for x in literals)] or ["any values"]
    ruled_out = _falsifying(literals, players)
    share = f"That is {share_of(ruled_out, players)}." if ruled_out else "No possible entity is like that."
    blocks: list[Block] = [
        paragraph(notation.clause(literals, names, entity)),
        paragraph("It ", bold("rules out"), " the entities with ", joined(" ∧ ", values), "."),
        paragraph(share),
    ]
    if entity is not None:
        holds = any(entity[abs(x) - 1] == (x > 0) for x in literals)
        words = "This entity satisfies it." if holds else f"This entity is one of them, so it gets {labels[0]}."
        blocks.append(paragraph(truth(holds, words)))
    return blocks


def letters(sdd: Sdd, node: int) -> dict[int, str]:
    """Names for the decision nodes just below this one, which its text and its drawing share."""
    if len(sdd.vtree.features(sdd.vtree_node(node))) <= _WRITTEN_OUT_UP_TO:
        return {}
    children = (child for element in _true_elements(sdd, node)[:_LISTED_ELEMENTS] for child in element)
    return dict(zip(dict.fromkeys(child for child in children if child >= sdd.first), ascii_uppercase, strict=False))


def _true_elements(sdd: Sdd, node: int) -> list[list[int]]:
    return [element for element in sdd.elements_of(node) if element[1] != FALSE]


def of_node(sdd: Sdd, node: int, names: Sequence[str], entity: np.ndarray | None) -> list[Block]:
    vtree_node = sdd.vtree_node(node)
    left = [names[i] for i in sdd.vtree.features(sdd.vtree.children[vtree_node][0])]
    named, where = letters(sdd, node), ""
    if len(named) == 1:
        where = ", where A is a node further down."
    elif named:
        *others, last = named.values()
        where = f", where {', '.join(others)} and {last} are different nodes further down."
    visited = ""
    if entity is not None:
        visited = (
            "This entity's path comes here." if node in sdd.path(entity) else "This entity's path doesn't come here."
        )
    return [
        paragraph(bold("This node means"), " ", _function(sdd, node, names, entity, named), where),
        paragraph(
            f"It sits at vtree node {vtree_node}, so its primes split the cases of ",
            listing(left, 6),
            f": exactly one holds, and the sub beside it decides. {visited}",
        ),
    ]


def extent_of_node(sdd: Sdd, node: int, names: Sequence[str], unfair: Collection[int]) -> Block:
    """Assignments are counted only if the game draws each of its features with a fair coin."""
    used = sdd.used_features(node)
    features = line(f"It depends on {counted(len(used), 'feature')} (", listing([names[i] for i in used], 6), ")")
    if any(i in unfair for i in used):
        return paragraph(features, ".")
    models, total = sdd.model_count(node) >> (sdd.n_features - len(used)), 2 ** len(used)
    share = line(bold(amount(models)), f" of their {amount(total)}")
    if len(used) > _COUNTED_UP_TO:
        share = line(bold(percent(Fraction(models, total))), " of their")
    return paragraph(features, ", and is true for ", share, " assignments.")


def _function(
    sdd: Sdd, node: int, names: Sequence[str], entity: np.ndarray | None, named: dict[int, str], nested: bool = False
) -> Inline:
    if node < sdd.first:
        return notation.leaf(node, names, entity)
    if node in named:
        return bold(named[node])
    elements = _true_elements(sdd, node)
    terms: list[Inline] = []
    for element in elements[:_LISTED_ELEMENTS]:
        parts = [_function(sdd, child, names, entity, named, nested=True) for child in element if child != TRUE]
        term = joined(" ∧ ", parts)
        terms.append(line("(", term, ")") if len(parts) > 1 and len(elements) > 1 else term)
    if len(elements) > _LISTED_ELEMENTS:
        terms.append("…")
    text = joined(" ∨ ", terms)
    return line("(", text, ")") if nested and len(terms) > 1 else text


def node_name(circuit: Circuit, node: int, names: Sequence[str]) -> Inline:
    return notation.leaf(node, names) if node < circuit.first else name(circuit.name(node))


def gate_equation(circuit: Circuit, gate: int, names: Sequence[str]) -> Inline:
    """g6 = x1 ∧ g1."""
    kind, *inputs = circuit.gate(gate)
    own, left, right = (node_name(circuit, node, names) for node in (gate, *inputs))
    return bold(own, " = ", left, f" {SYMBOLS[kind]} ", right)


def features_below(circuit: Circuit, node: int) -> list[int]:
    marks = circuit.marks_below([node])
    return np.flatnonzero(marks[2 : circuit.first : 2] | marks[3 : circuit.first : 2]).tolist()


def of_gate(circuit: Circuit, node: int, names: Sequence[str], entity: np.ndarray | None) -> list[Block]:
    kind, left, right = circuit.gate(node)
    title = gate_equation(circuit, node, names)
    if entity is not None:
        value = circuit.value(node, entity, {})
        title = line(title, ", ", truth(value, f"which is {int(value)} for this entity"))

    one, other = (listing([names[i] for i in features_below(circuit, child)], 6) for child in (left, right))
    if kind == AND:
        inputs = line("one input has ", one, ", the other has ", other)
        why = line("It is ", bold("decomposable"), ": ", inputs, ", and they share nothing.")
    else:
        cause = "elements of one SDD node, whose primes exclude each other"
        if circuit.is_smoothing(node):
            cause = "a literal and its negation"
        smooth = line("It is ", bold("smooth"), ": both have ", one, ".")
        why = line("It is ", bold("deterministic"), f": its inputs are {cause}. ", smooth)
    added = "Smoothing added it, to mention features that were missing. " if circuit.is_smoothing(node) else ""
    return [paragraph(title), paragraph(added, why)]
