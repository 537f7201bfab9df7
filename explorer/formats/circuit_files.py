"""Write SDDs and vtrees in the SDD package's formats, and circuits in c2d's. Variable i is feature i."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from explorer import budget
from explorer.formats.comments import name_comments
from explorer.logic.gates import AND, Gates
from explorer.logic.leaves import TRUE, feature_of, to_dimacs
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree


def _numbering(diagram: Sdd | Gates) -> tuple[list[int], np.ndarray]:
    """The nodes below the root, which comes last, and each node's place among them."""
    used = diagram.marks_below([diagram.root]) > 0
    return np.flatnonzero(used).tolist(), np.cumsum(used) - 1


def vtree_text(vtree: Vtree, names: Sequence[str]) -> str:
    return "\n".join([*name_comments(names), *vtree.lines(), ""])


def sdd_text(sdd: Sdd, names: Sequence[str], comments: Sequence[str] = ()) -> str:
    budget.reserve(150 * sdd.size, "writing the SDD")
    nodes, places = _numbering(sdd)
    positions = {feature: 2 * k for k, feature in enumerate(sdd.vtree.order)}
    lines = []
    for place, leaf in enumerate(nodes[: len(nodes) - sdd.n_decisions]):
        if leaf <= TRUE:
            lines.append(f"T {place}" if leaf == TRUE else f"F {place}")
        else:
            lines.append(f"L {place} {positions[feature_of(leaf)]} {to_dimacs(leaf)}")
    for vtree_node, (begin, end) in zip(sdd.vtree.children, pairwise(sdd.bounds.tolist()), strict=True):
        budget.tick("Writing the SDD", begin / max(sdd.n_decisions, 1))
        starts = sdd.starts[begin : end + 1]
        words = list(map(str, places[sdd.elements[starts[0] : starts[-1]]].ravel().tolist()))
        for start, stop in pairwise((starts - starts[0]).tolist()):
            lines.append(f"D {len(lines)} {vtree_node} {stop - start} {' '.join(words[2 * start : 2 * stop])}")
    return "\n".join([*name_comments(names), *comments, f"sdd {len(lines)}", *lines, ""])


def nnf_text(circuit: Gates, names: Sequence[str] = (), comments: Sequence[str] = ()) -> str:
    """The comments come last, since c2d's own files have none and some readers expect the header first."""
    nodes, places = _numbering(circuit)

    def line(node: int) -> str:
        if node <= TRUE:
            return "A 0" if node == TRUE else "O 0 0"
        if node < circuit.first:
            return f"L {to_dimacs(node)}"
        kind, left, right = circuit.gate(node)
        return f"{'A' if kind == AND else 'O 0'} 2 {places[left]} {places[right]}"

    edges = 2 * sum(node >= circuit.first for node in nodes)
    header = f"nnf {len(nodes)} {edges} {circuit.n_features}"
    return "\n".join([header, *map(line, nodes), *name_comments(names), *comments, ""])
