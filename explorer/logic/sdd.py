"""Sentential decision diagrams, as flat arrays.

A decision node is (p1 ∧ s1) ∨ … ∨ (pk ∧ sk). Exactly one of its primes p holds for any entity. Primes speak
of the features left of the node's vtree node, and subs s of those right of it.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import numpy as np

from explorer import budget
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
        blocks: dict[int, list[int]] = {node: [] for node in vtree.children}
        for key, (node, _) in decisions.items():
            blocks[node].append(key)
        numbers = {leaf: leaf for leaf in range(first)}
        rows: list[list[tuple[int, int]]] = []
        for block in blocks.values():
            renamed = {
                key: sorted(((numbers[p], numbers[s]) for p, s in decisions[key][1]), reverse=True) for key in block
            }
            for key in sorted(block, key=renamed.__getitem__):
                numbers[key] = first + len(rows)
                rows.append(renamed[key])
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

    @property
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
        lefts = [self.vtree.feature(left) for left, _ in self.vtree.children.values()]
        spans = zip(pairwise(self.bounds.tolist()), lefts, strict=True)
        rows = [(start, stop, -1 if left is None else left) for (start, stop), left in spans if start < stop]
        return np.array(rows, dtype=np.int64).reshape(-1, 3)

    @cached_property
    def _inner(self) -> list[int]:
        return list(self.vtree.children)

    def vtree_node(self, node: int) -> int:
        return self._inner[int(np.searchsorted(self.bounds, node - self.first, side="right")) - 1]

    def elements_of(self, node: int) -> list[list[int]]:
        if node < self.first:
            return []
        start, stop = self.starts[node - self.first : node - self.first + 2].tolist()
        return self.elements[start:stop].tolist()

    def fold(self, leaves: np.ndarray, plus: np.ufunc, times: Times, *, negated: bool = False) -> np.ndarray:
        """Every node's value in a semiring, from the leaves' values; or that of its negation."""
        values = primes = np.empty((self.first + self.n_decisions, *leaves.shape[1:]), dtype=leaves.dtype)
        values[: self.first] = leaves
        if negated:  # ¬node has the same primes, with each sub negated
            primes = leaves if self.vtree.is_right_linear else self.fold(leaves, plus, times)
            values[: self.first] = leaves[np.arange(self.first) ^ 1]
        for start, stop, feature in self.blocks.tolist():
            starts = self.starts[start : stop + 1]
            prime, sub = self.elements[starts[0] : starts[-1]].T
            out = values[self.first + start : self.first + stop]
            if feature >= 0:
                high, low = (times(values.take(sub[k::2], axis=0), primes[prime[k]]) for k in (0, 1))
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

        It is 2ⁿ times the node's probability, worked out modulo coprime numbers and then pieced together.
        """
        moduli = list(_coprime_moduli(2**self.n_features))
        residues: list[int] = []
        for start in range(0, len(moduli), step := self.batch(8)):
            budget.tick("Counting models", start / len(moduli))
            some = np.array(moduli[start : start + step], dtype=np.uint64)
            residues += self._probabilities(some)[self.root if node is None else node].tolist()
        product = math.prod(moduli)
        share = sum(r * (product // m) * pow(product // m, -1, m) for r, m in zip(residues, moduli, strict=True))
        return share * 2**self.n_features % product

    def _probabilities(self, moduli: np.ndarray) -> np.ndarray:
        halves = np.broadcast_to((moduli + 1) // 2, (self.n_features, len(moduli)))
        leaves = leaf_values(0, 1, halves, halves)
        if self.vtree.is_right_linear:  # sums of two residues still multiply within 64 bits
            return self.fold(leaves, np.add, lambda a, b: a * b % moduli)
        return self.fold(leaves, np.add, lambda a, b: (a % moduli) * (b % moduli) % moduli)

    def used_features(self, node: int | None = None) -> list[int]:
        """The features that the root, or another node, depends on."""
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
            while elements := self.elements_of(node):
                taken[node] = int(not holds(elements[0][0], entity))
                node = elements[taken[node]][1]
            return taken
        bits = entity.astype(bool)
        values = self.fold(leaf_values(False, True, ~bits, bits), np.logical_or, np.logical_and)
        queue = [self.root]
        for node in queue:
            if node not in taken and (elements := self.elements_of(node)):
                taken[node] = next(k for k, (prime, _) in enumerate(elements) if values[prime])
                queue += elements[taken[node]]
        return taken

    def same_as(self, other: "Sdd") -> bool:
        """Whether the two are one diagram, apart from how their nodes are numbered."""
        numbers: dict[frozenset[tuple[int, int]], int] = {}

        def canonical_root(sdd: Sdd) -> int:
            names, elements = list(range(sdd.first)), sdd.elements.tolist()
            for start, stop in pairwise(sdd.starts.tolist()):
                key = frozenset((names[prime], names[sub]) for prime, sub in elements[start:stop])
                names.append(numbers.setdefault(key, sdd.first + len(numbers)))
            return names[sdd.root]

        alike = self.vtree == other.vtree and self.size == other.size
        return alike and canonical_root(self) == canonical_root(other)


def _coprime_moduli(bound: int) -> Iterator[int]:
    """Odd numbers below 2³¹, pairwise coprime, whose product passes `bound`."""
    product = 1
    for modulus in count(2**31 - 1, -2):
        if math.gcd(modulus, product) == 1:
            product *= modulus
            yield modulus
            if product > bound:
                return
