"""Sentential decision diagrams (Darwiche, 2011), as flat arrays.

An SDD is ⊥, ⊤, a literal, or a decision node (p1 ∧ s1) ∨ … ∨ (pk ∧ sk). Each pair (p, s) is an element, made of a
prime and a sub, which are SDDs again. A decision node respects a vtree node: its primes speak of the features on
that node's left, and its subs of those on its right. The primes form a partition: exactly one holds for any entity.

Our SDDs are compressed (a node's subs differ) and trimmed (no node is {(⊤, s)} or {(p, ⊤), (¬p, ⊥)}). That makes
them canonical: on a given vtree, each function has just one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from explorer.logic.counting import exact_counts
from explorer.logic.leaves import TRUE, feature_of, holds, leaf_count, leaf_values, predict_bitwise
from explorer.logic.vtree import Vtree
from explorer.runtime import threads

Times = Callable[[np.ndarray, np.ndarray], np.ndarray]
Decision = tuple[int, list[tuple[int, int]]]
"""A vtree node, and (prime, sub) pairs."""


@dataclass(frozen=True, eq=False)
class Sdd:
    vtree: Vtree
    bounds: np.ndarray
    """The decision nodes of the b-th inner vtree node are those from bounds[b] up to bounds[b + 1]."""
    starts: np.ndarray
    """uint32: decision node d, which is node `first + d`, has elements starts[d] up to starts[d + 1]."""
    elements: np.ndarray
    """uint32 (prime, sub) pairs. Where the primes are x and ¬x, x comes first."""
    root: int

    @classmethod
    def assemble(cls, vtree: Vtree, decisions: dict[int, Decision], root: int) -> "Sdd":
        """From decision nodes under any numbers that leaves don't have."""
        first = leaf_count(len(vtree.order))
        blocks: dict[int, list[int]] = {vtree_node: [] for vtree_node in vtree.children}
        for node, (vtree_node, _) in decisions.items():
            blocks[vtree_node].append(node)

        # Number the nodes from the bottom of the vtree up, and within a block by their elements.
        numbers = {leaf: leaf for leaf in range(first)}
        rows: list[list[tuple[int, int]]] = []
        for block in blocks.values():
            renumbered = {}
            for node in block:
                _, elements = decisions[node]
                renumbered[node] = sorted(((numbers[prime], numbers[sub]) for prime, sub in elements), reverse=True)
            for node in sorted(block, key=renumbered.__getitem__):
                numbers[node] = first + len(rows)
                rows.append(renumbered[node])
        return cls(
            vtree,
            bounds=np.cumsum([0, *map(len, blocks.values())]),
            starts=np.cumsum([0, *map(len, rows)]).astype(np.uint32),
            elements=np.array([pair for pairs in rows for pair in pairs], dtype=np.uint32).reshape(-1, 2),
            root=numbers[root],
        )

    @property
    def n_features(self) -> int:
        return len(self.vtree.order)

    @cached_property
    def first(self) -> int:
        """The number of the first decision node. Lower numbers are leaves."""
        return leaf_count(self.n_features)

    @property
    def n_decisions(self) -> int:
        return len(self.starts) - 1

    @property
    def size(self) -> int:
        """The literature's measure: the number of elements."""
        return len(self.elements)

    @cached_property
    def blocks(self) -> np.ndarray:
        """(start, stop, feature) per vtree node in use. The feature is -1 unless the primes are its literals."""
        rows = []
        for (start, stop), (left, _) in zip(pairwise(self.bounds.tolist()), self.vtree.children.values(), strict=True):
            feature = self.vtree.feature(left)
            if start < stop:
                rows.append((start, stop, -1 if feature is None else feature))
        return np.array(rows, dtype=np.int64).reshape(-1, 3)

    @cached_property
    def _inner(self) -> list[int]:
        return list(self.vtree.children)

    def vtree_node(self, node: int) -> int:
        """The vtree node that a decision node respects."""
        return self._inner[int(np.searchsorted(self.bounds, node - self.first, side="right")) - 1]

    def elements_of(self, node: int) -> list[list[int]]:
        """[prime, sub] pairs. A leaf has none."""
        if node < self.first:
            return []
        start, stop = self.starts[node - self.first : node - self.first + 2].tolist()
        return self.elements[start:stop].tolist()

    def fold(self, leaves: np.ndarray, plus: np.ufunc, times: Times, *, negated: bool = False) -> np.ndarray:
        """Every node's value in a semiring, from the leaves' values; or that of its negation.

        A decision node's value is the sum of prime × sub over its elements. With ∨ and ∧ this evaluates the SDD,
        and with + and × it is weighted model counting.
        """
        values = primes = np.empty((self.first + self.n_decisions, *leaves.shape[1:]), dtype=leaves.dtype)
        values[: self.first] = leaves
        if negated:  # ¬node has the same primes, with each sub negated
            primes = leaves if self.vtree.is_right_linear else self.fold(leaves, plus, times)
            values[: self.first] = leaves[np.arange(self.first) ^ 1]
        for start, stop, feature in self.blocks.tolist():
            starts = self.starts[start : stop + 1]
            prime, sub = self.elements[starts[0] : starts[-1]].T
            out = values[self.first + start : self.first + stop]
            if feature >= 0:  # every node is a Shannon decomposition, (x ∧ high) ∨ (¬x ∧ low)
                high = times(values.take(sub[0::2], axis=0), primes[prime[0]])
                low = times(values.take(sub[1::2], axis=0), primes[prime[1]])
                plus(high, low, out=out)
            else:
                plus.reduceat(times(values[sub], primes[prime]), starts[:-1] - starts[0], axis=0, out=out)
        return values

    def batch(self, itemsize: int) -> int:
        """How many values of that size to `fold` at once."""
        return max(1, min(2**16, 2**25 // (self.first + self.size)) // itemsize)

    def predict(self, entities: np.ndarray) -> np.ndarray:
        def evaluate(leaves: np.ndarray) -> np.ndarray:
            def words(start: int, stop: int) -> np.ndarray:
                return self.fold(leaves[:, start:stop], np.bitwise_or, np.bitwise_and)[self.root].copy()

            slices = threads.in_slices("Evaluating the SDD", words, leaves.shape[1], self.batch(8))
            return np.concatenate([np.empty(0, np.uint64), *slices])

        return predict_bitwise(entities, evaluate)

    def model_count(self, node: int | None = None) -> int:
        """How many of the 2ⁿ entities satisfy the root, or another node.

        That is 2ⁿ times the node's probability, when each literal has probability ½.
        """
        node = self.root if node is None else node
        return exact_counts(2**self.n_features, lambda moduli: self._probabilities(moduli)[[node]], self.batch(8))[0]

    def _probabilities(self, moduli: np.ndarray) -> np.ndarray:
        """Every node's probability modulo each odd m, where ½ is (m + 1) / 2."""
        halves = np.broadcast_to((moduli + 1) // 2, (self.n_features, len(moduli)))
        leaves = leaf_values(0, 1, halves, halves)
        if self.vtree.is_right_linear:  # sums of two residues still multiply within 64 bits
            return self.fold(leaves, np.add, lambda a, b: a * b % moduli)
        return self.fold(leaves, np.add, lambda a, b: (a % moduli) * (b % moduli) % moduli)

    def used_features(self, node: int | None = None) -> list[int]:
        """The features that the root, or another node, depends on."""
        if node is None and self.root >= self.first:  # every decision node lies below the root
            leaves = np.flatnonzero(np.bincount(self.elements[self.elements < self.first]))
        else:
            leaves = np.flatnonzero(self.marks_below([self.root if node is None else node])[: self.first])
        return sorted({feature_of(leaf) for leaf in leaves.tolist() if leaf > TRUE})

    def marks_below(self, nodes: Sequence[int]) -> np.ndarray:
        """For every node, a word whose bit k says that it is nodes[k] or lies below it."""
        marks = np.zeros(self.first + self.n_decisions, dtype=np.uint64)
        marks[list(nodes)] = [1 << bit for bit in range(len(nodes))]
        for start, stop, _ in self.blocks[::-1].tolist():
            starts = self.starts[start : stop + 1]
            above = np.repeat(marks[self.first + start : self.first + stop], 2 * np.diff(starts))
            marked = np.flatnonzero(above)
            np.bitwise_or.at(marks, self.elements[starts[0] : starts[-1]].ravel()[marked], above[marked])
        return marks

    def path(self, entity: np.ndarray) -> dict[int, int]:
        """The decision nodes that decide the entity's label, root first, each with the element it takes."""
        taken: dict[int, int] = {}
        if self.vtree.is_right_linear:
            node = self.root
            while node >= self.first:
                element = 2 * (node - self.first)  # each node has (x, high) and (¬x, low)
                taken[node] = 0 if holds(self.elements.item(element, 0), entity) else 1
                node = self.elements.item(element + taken[node], 1)
            return taken
        bits = entity.astype(bool)
        values = self.fold(leaf_values(False, True, ~bits, bits), np.logical_or, np.logical_and)
        queue = [self.root]
        for node in queue:
            if node >= self.first and node not in taken:
                elements = self.elements_of(node)
                taken[node] = next(k for k, (prime, _) in enumerate(elements) if values[prime])
                queue += elements[taken[node]]
        return taken

    def same_as(self, other: "Sdd") -> bool:
        """Whether the two are one diagram, apart from how their nodes are numbered.

        SDDs are canonical, so on one vtree this says whether they are equivalent.
        """
        numbers: dict[frozenset[tuple[int, int]], int] = {}

        def canonical_root(sdd: Sdd) -> int:
            names, elements = list(range(sdd.first)), sdd.elements.tolist()
            for start, stop in pairwise(sdd.starts.tolist()):
                key = frozenset((names[prime], names[sub]) for prime, sub in elements[start:stop])
                names.append(numbers.setdefault(key, sdd.first + len(numbers)))
            return names[sdd.root]

        alike = self.vtree == other.vtree and self.size == other.size
        return alike and canonical_root(self) == canonical_root(other)
