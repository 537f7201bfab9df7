"""Formulas and circuits → right-linear SDD, gate by gate. On such a vtree an SDD is an OBDD."""

from collections.abc import Sequence

from explorer.logic.gates import Gates
from explorer.logic.leaves import FALSE, TRUE, leaf_count, literal
from explorer.logic.sdd import Decision, Sdd
from explorer.logic.store import Store
from explorer.logic.vtree import Vtree


def compile_gates(gates: Gates, order: Sequence[int]) -> Sdd:
    store = Store([2] * len(order), "Compiling the gates")
    return sdd_of(store, gates.diagram(store, gates.root, store.leaves(order)), dict(enumerate(order)))


def sdd_of(store: Store, root: int, features: dict[int, int]) -> Sdd:
    """`features` has the feature at each level that the SDD keeps, from the top down."""
    vtree = Vtree.of_kind("right-linear", list(features.values()))
    vtree_nodes = {level: 2 * place + 1 for place, level in enumerate(features)}
    numbers = {FALSE: FALSE, TRUE: TRUE}
    decisions: dict[int, Decision] = {}
    for level, nodes, children in store.upwards(store.below(root)):
        x = features[level]
        for node, low, high in zip(nodes.tolist(), *children.tolist(), strict=True):
            if {low, high} == {FALSE, TRUE}:
                numbers[node] = literal(x, high == TRUE)
            else:
                numbers[node] = leaf_count(len(features)) + len(decisions)
                elements = [(literal(x), numbers[high]), (literal(x, False), numbers[low])]
                decisions[numbers[node]] = vtree_nodes[level], elements
    return Sdd.assemble(vtree, decisions, numbers[root])
