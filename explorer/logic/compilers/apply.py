"""Bottom-up compilation with PySDD's `apply`, which conjoins or disjoins two SDDs on one vtree (Darwiche, 2011).

This is the paper's route from a CNF to an SDD. It also moves an SDD to another vtree.
PySDD ends the process on a bad argument and holds the GIL, so only this file calls it, and only with checked input.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pysdd import sdd as pysdd

from explorer import budget
from explorer.logic.compilers import partition
from explorer.logic.leaves import FALSE, TRUE, from_dimacs, leaf_count
from explorer.logic.sdd import Decision, Sdd
from explorer.logic.vtree import Kind, Vtree
from explorer.model.cnf import Cnf

Node = Any
"""An SDD inside PySDD. Its operators &, | and ~ call apply."""

_SAFE_PRODUCT = 4 * 10**6
"""An apply can't be interrupted, and costs up to the product of its operands' sizes."""
_SAFE_OVERLAP = 8
"""It costs far less where the operands share only so long a stretch of the order."""
_SAFE_FEATURES = 24
"""And with so few features, no SDD is large."""
_BYTES_PER_ELEMENT = 4000
"""Far more than PySDD takes, since at this share of the budget a single apply already lasts seconds."""


def _pysdd_vtree(kind: Kind, order: Sequence[int]) -> Any:
    if isinstance(kind, str):
        return pysdd.Vtree(len(order), [feature + 1 for feature in order], kind.removesuffix("-linear"))
    with TemporaryDirectory() as folder:  # PySDD takes any other shape from a file only
        path = Path(folder, "shape.vtree")
        path.write_text("\n".join(Vtree.of_kind(kind, order).lines()) + "\n", encoding="ascii")
        return pysdd.Vtree.from_file(bytes(path))


def _is_by_table(kind: Kind, order: Sequence[int]) -> bool:
    """On a vtree that leans left, apply takes minutes even at 13 features."""
    return kind == "left-linear" or (isinstance(kind, tuple) and len(order) <= partition.MAX_FEATURES)


class Manager:
    """Makes SDDs on one vtree. They are compressed and trimmed, so equivalent ones are the same node."""

    def __init__(self, kind: Kind, order: Sequence[int], doing: str) -> None:
        self._manager = pysdd.SddManager.from_vtree(_pysdd_vtree(kind, order))
        self.watch = budget.Watch(doing)
        self.false, self.true = self._manager.false(), self._manager.true()
        self.leaves = [self.false, self.true]
        for variable in range(1, len(order) + 1):
            self.leaves += [self._manager.literal(-variable), self._manager.literal(variable)]

    def disjunction(self, nodes: Iterable[Node]) -> Node:
        result = self.false
        for node in nodes:
            result |= node
        return result

    def checked_size(self, node: Node) -> int:
        """The node's size, unless it is too large to go on with."""
        size = node.size()
        budget.reserve(size * _BYTES_PER_ELEMENT, self.watch.doing.lower())
        return size

    def collect_garbage(self) -> None:
        if self._manager.dead_count() > 10**5 + self._manager.live_count():
            self._manager.garbage_collect()

    def minimise(self, seconds: float) -> None:
        """Search for a vtree on which the nodes that are still in use are smaller (Choi and Darwiche, 2013)."""
        self._manager.garbage_collect()
        self._manager.set_vtree_search_time_limit(max(1.0, seconds))  # below 1 s means no limit
        self._manager.minimize_limited()

    def rebuild(self, sdd: Sdd) -> Node:
        """An SDD's function on this vtree: each decision node is the ∨ of its p ∧ s."""
        nodes = list(self.leaves)
        for decision in range(sdd.n_decisions):
            self.watch.tick(decision / sdd.n_decisions)
            elements = sdd.elements_of(sdd.first + decision)
            nodes.append(self.disjunction(nodes[prime] & nodes[sub] for prime, sub in elements))
        return nodes[sdd.root]

    def read(self, root: Node) -> Sdd:
        """Copy a node, and all below it, out of PySDD."""
        vtree = self._read_vtree()
        numbers: dict[int, int] = {}
        queue: list[Node] = []

        def number(node: Node) -> int:
            if node.id not in numbers:
                if node.is_decision():
                    numbers[node.id] = leaf_count(len(vtree.order)) + len(queue)
                    queue.append(node)
                elif node.is_literal():
                    numbers[node.id] = from_dimacs(node.literal)
                else:
                    numbers[node.id] = TRUE if node.is_true() else FALSE
            return numbers[node.id]

        top = number(root)
        decisions: dict[int, Decision] = {}
        for done, node in enumerate(queue):
            if done % 8192 == 8191:
                budget.tick("Reading the SDD")
            elements = [(number(prime), number(sub)) for prime, sub in node.elements()]
            decisions[number(node)] = node.vtree().position(), elements
        return Sdd.assemble(vtree, decisions, top)

    def _read_vtree(self) -> Vtree:
        features, children, queue = {}, {}, [self._manager.vtree()]
        for node in queue:
            if node.is_leaf():
                features[node.position()] = node.var() - 1
            else:
                children[node.position()] = node.left().position(), node.right().position()
                queue += [node.left(), node.right()]
        return Vtree(tuple(features[position] for position in sorted(features)), dict(reversed(children.items())))


class _Clauses:
    """A CNF's clauses, sorted so that neighbours share their first literals."""

    def __init__(self, cnf: Cnf, manager: Manager, order: Sequence[int]) -> None:
        self.manager, self.order, self.done = manager, order, 0
        # A literal's rank follows the order, with ¬x before x. One more rank ends each clause, and sorts last.
        ranks = {sign * (x + 1): 2 * place + (sign > 0) for place, x in enumerate(order) for sign in (-1, 1)}
        self.leaves = [manager.leaves[from_dimacs(x)] for x in ranks]
        self.clauses = cnf.clauses()
        for clause in self.clauses:
            manager.watch.tick(0)
            clause[:] = *sorted(map(ranks.__getitem__, clause)), len(ranks)
        self.clauses.sort()
        # The stretch of the order that each clause spans. An empty one spans it all.
        self.begins = np.array([clause[0] // 2 if len(clause) > 1 else 0 for clause in self.clauses])
        self.ends = np.array([clause[-2] // 2 + 1 if len(clause) > 1 else len(order) for clause in self.clauses])

    def sdd(self, index: int) -> Node:
        """One clause, from its last literal up, so that each apply only adds a node on top."""
        self.manager.watch.tick(self.done / len(self.clauses))
        self.done = min(self.done + 1, len(self.clauses))
        return self.manager.disjunction(self.leaves[rank] for rank in reversed(self.clauses[index][:-1]))

    def conjunction(self) -> Node:
        """Over many features, go up the order: a clause that starts above the SDD so far changes only its top."""
        if len(self.order) <= _SAFE_FEATURES:
            return self._by_halves(0, len(self.clauses))
        cuts = [0, *(np.flatnonzero(np.diff(self.begins)) + 1).tolist(), len(self.clauses)]
        result = self.manager.true
        for start, stop in reversed(list(pairwise(cuts))):
            result = self._with_care(result, self._by_halves(start, stop), range(start, stop))
        return result

    def _by_halves(self, start: int, stop: int) -> Node:
        if start == stop:
            return self.manager.true
        if stop - start == 1:
            return self.sdd(start)
        middle = (start + stop) // 2
        left, right = self._by_halves(start, middle), self._by_halves(middle, stop)
        if len(self.order) <= _SAFE_FEATURES or self._overlap(start, middle, stop) <= _SAFE_OVERLAP:
            return left & right
        return self._with_care(left, right, range(middle, stop))

    def _with_care(self, left: Node, right: Node, clauses_of_right: range) -> Node:
        """left ∧ right, clause by clause where that one apply might take too long."""
        if self.manager.checked_size(left) * self.manager.checked_size(right) <= _SAFE_PRODUCT:
            return left & right
        for index in clauses_of_right:
            left &= self.sdd(index)
            self.manager.checked_size(left)
            self.manager.collect_garbage()
        return left

    def _overlap(self, start: int, middle: int, stop: int) -> int:
        begin = max(self.begins[start:middle].min(), self.begins[middle:stop].min())
        end = min(self.ends[start:middle].max(), self.ends[middle:stop].max())
        return end - begin


@budget.uninterruptible()
def compile_cnf(cnf: Cnf, kind: Kind, order: Sequence[int]) -> Sdd:
    """Make an SDD of each clause, and conjoin them all."""
    if _is_by_table(kind, order):
        return on_vtree(compile_cnf(cnf, "right-linear", order), kind, order)
    manager = Manager(kind, order, "Conjoining the clauses")
    return manager.read(_Clauses(cnf, manager, order).conjunction())


@budget.uninterruptible()
def on_vtree(sdd: Sdd, kind: Kind, order: Sequence[int]) -> Sdd:
    """The same function on another vtree."""
    if _is_by_table(kind, order):
        return partition.on_vtree(sdd, Vtree.of_kind(kind, order))
    manager = Manager(kind, order, "Moving the SDD to its vtree")
    return manager.read(manager.rebuild(sdd))


@budget.uninterruptible()
def minimised(sdd: Sdd) -> Sdd:
    """Search from a right-linear vtree for one with a smaller SDD, for half the time limit at most."""
    manager = Manager("right-linear", sdd.vtree.order, "Moving the SDD to its vtree")
    root = manager.rebuild(sdd)
    budget.tick("Searching for a better vtree")
    manager.minimise(budget.current().seconds / 2)
    return manager.read(root)
