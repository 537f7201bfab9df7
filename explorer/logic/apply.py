"""CNF → SDD by PySDD's apply (the paper's route), and moving an SDD to another vtree.

PySDD ends the process on a bad argument and holds the GIL, so its objects stay in this file.
"""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from pysdd import sdd as pysdd

from explorer import budget
from explorer.logic import partition
from explorer.logic.leaves import FALSE, TRUE, from_dimacs, leaf_count
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree
from explorer.model.cnf import Cnf

_SAFE_PRODUCT = 4 * 10**6
"""An apply can't be interrupted, and costs up to the product of its operands' sizes."""
_SAFE_OVERLAP = 8
"""It costs far less where the operands share only so long a stretch of the order."""
_BYTES_PER_ELEMENT = 4000
"""Far more than PySDD takes, since at this share of the budget a single apply already lasts seconds."""


@budget.uninterruptible()
def compile_cnf(cnf: Cnf, kind: str, order: Sequence[int]) -> Sdd:
    """Conjoin the clauses in a balanced tree, sorted so that neighbours share their first literals."""
    if kind == "left-linear":
        return on_vtree(compile_cnf(cnf, "right-linear", order), kind, order)
    manager, leaves = _manager(kind, order)
    watch = budget.Watch("Conjoining the clauses")
    signs = cnf.signs[np.lexsort(np.where(cnf.signs == 0, 2, cnf.signs)[:, list(order)].T[::-1])]
    last_first = np.array(order[::-1])
    present = signs[:, list(order)] != 0
    begins, ends = present.argmax(axis=1), len(order) - present[:, ::-1].argmax(axis=1)

    def overlap(one: slice, other: slice) -> int:
        return min(ends[one].max(), ends[other].max()) - max(begins[one].min(), begins[other].min())

    def size(node: Any) -> int:
        elements = node.size()
        budget.reserve(elements * _BYTES_PER_ELEMENT, "conjoining the clauses")
        return elements

    def clause(index: int) -> Any:
        watch.tick(index / len(signs))
        features = last_first[signs[index, last_first] != 0]
        literals = 2 + 2 * features + (signs[index, features] > 0)
        return reduce(operator.or_, map(leaves.__getitem__, literals.tolist()), leaves[FALSE])

    def conjoin(start: int, stop: int) -> Any:
        if stop - start == 1:
            return clause(start)
        middle = (start + stop) // 2
        left, right = conjoin(start, middle), conjoin(middle, stop)
        is_safe = len(order) <= 24 or overlap(slice(start, middle), slice(middle, stop)) <= _SAFE_OVERLAP
        if is_safe or size(left) * size(right) <= _SAFE_PRODUCT:
            return left & right
        for index in range(middle, stop):
            left &= clause(index)
            size(left)
            if manager.dead_count() > 10**5 + manager.live_count():
                manager.garbage_collect()
        return left

    return _read(manager, conjoin(0, len(signs)) if len(signs) else leaves[TRUE])


@budget.uninterruptible()
def on_vtree(sdd: Sdd, kind: str, order: Sequence[int]) -> Sdd:
    """The same function on another vtree."""
    if kind == "left-linear":
        return partition.on_vtree(sdd, Vtree.of_kind(kind, order))
    manager, leaves = _manager(kind, order)
    return _read(manager, _rebuild(sdd, leaves))


@budget.uninterruptible()
def minimised(sdd: Sdd) -> Sdd:
    """Search from a right-linear vtree for one with a smaller SDD, for half the time limit at most."""
    manager, leaves = _manager("right-linear", sdd.vtree.order)
    root = _rebuild(sdd, leaves)
    budget.tick("Searching for a better vtree")
    manager.garbage_collect()
    manager.set_vtree_search_time_limit(max(1.0, budget.current().seconds / 2))  # below 1 s means no limit
    manager.minimize_limited()
    return _read(manager, root)


def _manager(kind: str, order: Sequence[int]) -> tuple[Any, list[Any]]:
    vtree = pysdd.Vtree(len(order), [i + 1 for i in order], kind.removesuffix("-linear"))
    manager = pysdd.SddManager.from_vtree(vtree)
    literals = [manager.literal(sign * (i + 1)) for i in range(len(order)) for sign in (-1, 1)]
    return manager, [manager.false(), manager.true(), *literals]


def _rebuild(sdd: Sdd, leaves: list[Any]) -> Any:
    watch = budget.Watch("Moving the SDD to its vtree")
    nodes = list(leaves)
    for node in range(sdd.first, sdd.first + sdd.n_decisions):
        watch.tick((node - sdd.first) / sdd.n_decisions)
        nodes.append(reduce(operator.or_, (nodes[prime] & nodes[sub] for prime, sub in sdd.elements_of(node))))
    return nodes[sdd.root]


def _read_vtree(manager: Any) -> Vtree:
    features, children, queue = {}, {}, [manager.vtree()]
    for node in queue:
        if node.is_leaf():
            features[node.position()] = node.var() - 1
        else:
            children[node.position()] = node.left().position(), node.right().position()
            queue += [node.left(), node.right()]
    return Vtree(tuple(features[position] for position in sorted(features)), dict(reversed(children.items())))


def _read(manager: Any, root: Any) -> Sdd:
    vtree = _read_vtree(manager)
    numbers: dict[int, int] = {}
    queue: list[Any] = []

    def number(node: Any) -> int:
        if node.id not in numbers:
            if node.is_decision():
                numbers[node.id] = leaf_count(len(vtree.order)) + len(queue)
                queue.append(node)
            elif node.is_literal():
                numbers[node.id] = from_dimacs(node.literal)
            else:
                numbers[node.id] = TRUE if node.is_true() else FALSE
        return numbers[node.id]

    top, decisions = number(root), {}
    for done, node in enumerate(queue):
        if done % 8192 == 8191:
            budget.tick("Reading the SDD")
        decisions[number(node)] = (
            node.vtree().position(),
            [(number(p), number(s)) for p, s in node.elements()],
        )
    return Sdd.assemble(vtree, decisions, top)
