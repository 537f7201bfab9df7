"""Shared DAGs of ¬, ∧ and ∨ gates with at most two inputs. Formulas and circuits are both of this kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.leaves import FALSE, TRUE, feature_of, holds, leaf_count, predict_bitwise
from explorer.model.entities import entity_range
from explorer.runtime import threads

if TYPE_CHECKING:
    from explorer.logic.store import Store

NOT, AND, OR = 0, 1, 2
SYMBOLS = "¬∧∨"
MAX_GATES = 1_000_000


def leaf_variables(n_features: int) -> list[int]:
    """Each leaf's feature as a bit mask. ⊥ and ⊤ have none."""
    return [0, 0, *(1 << feature_of(leaf) for leaf in range(2, leaf_count(n_features)))]


def features_in(mask: int) -> list[int]:
    return [i for i in range(mask.bit_length()) if mask >> i & 1]


def truth_table(predict: Callable[[np.ndarray], np.ndarray], n_features: int, features: Sequence[int]) -> np.ndarray:
    """The label for each assignment to these features, in counting order, with all other features at 0."""
    n = len(features)
    batch = min(2**n, 2 ** (24 - n_features.bit_length()))
    entities = np.zeros((batch, n_features), dtype=np.uint8)
    labels = []
    for start in range(0, 2**n, batch):
        budget.tick("Tabulating the formula", start / 2**n)
        if features:
            entities[:, features] = entity_range(n, start, start + batch)
        labels.append(predict(entities))
    return np.concatenate(labels)


@dataclass(frozen=True, eq=False)
class Gates:
    n_features: int
    table: np.ndarray
    """int32 (kind, left, right) per gate, inputs before their gate. A ¬ has its one input twice."""
    root: int

    def __len__(self) -> int:
        return len(self.table)

    @property
    def first(self) -> int:
        """The number of the first gate. Lower numbers are leaves."""
        return leaf_count(self.n_features)

    def gate(self, node: int) -> tuple[int, int, int]:
        kind, left, right = self.table[node - self.first].tolist()
        return kind, left, right

    def gates(self) -> Iterator[tuple[int, int, int, int]]:
        """(node, kind, left, right) for every gate, inputs before their gate."""
        for node, (kind, left, right) in enumerate(self.table.tolist(), start=self.first):
            yield node, kind, left, right

    def inputs(self, node: int) -> tuple[int, ...]:
        if node < self.first:
            return ()
        _, left, right = self.gate(node)
        return (left,) if left == right else (left, right)

    @cached_property
    def variables(self) -> list[int]:
        """The literature's var(g) for each node g: the features below it, as a bit mask."""
        masks = leaf_variables(self.n_features)
        for _, left, right in self.table.tolist():
            masks.append(masks[left] | masks[right])
        return masks

    def sharing_gate(self) -> int | None:
        """The first ∧ whose inputs have a feature in common. A decomposable circuit has none."""
        var = self.variables
        return next((g for g, kind, left, right in self.gates() if kind == AND and var[left] & var[right]), None)

    def overlapping_gate(self) -> int | None:
        """The first ∨ whose inputs can both be true. A deterministic circuit has none.

        That is coNP-hard to find in general. An ∨ that is no plain decision on a literal has its inputs compiled and
        conjoined, which may end in a LimitError but never in a guess.
        """
        doubtful = self._undecided_ors()
        if not doubtful:
            return None
        from explorer.logic.store import Store

        store = Store([2] * self.n_features, "Checking that the circuit is deterministic")
        nodes = store.leaves(self.own_order())
        for gate in doubtful:
            _, left, right = self.gate(gate)
            if store.conjoin(self.diagram(store, left, nodes), self.diagram(store, right, nodes)) != FALSE:
                return gate
        return None

    def _undecided_ors(self) -> list[int]:
        """The ∨s of which one input doesn't plainly force some feature to 1 while the other forces it to 0."""
        var = leaf_variables(self.n_features)
        ones = [mask if leaf % 2 else 0 for leaf, mask in enumerate(var)]
        zeros = [0 if leaf % 2 else mask for leaf, mask in enumerate(var)]
        found = []
        for gate, kind, left, right in self.gates():
            if kind == NOT:
                ones.append(0)
                zeros.append(0)
            elif kind == AND:
                ones.append(ones[left] | ones[right])
                zeros.append(zeros[left] | zeros[right])
            else:
                ones.append(ones[left] & ones[right])
                zeros.append(zeros[left] & zeros[right])
                if not (ones[left] & zeros[right] or zeros[left] & ones[right]):
                    found.append(gate)
        return found

    def diagram(self, store: "Store", node: int, known: dict[int, int]) -> int:
        """A node's decision diagram. `known` has each leaf's, and carries the gates' from call to call."""
        stack = [node]
        while stack:
            gate = stack.pop()
            if gate in known:
                continue
            kind, left, right = self.gate(gate)
            if left not in known or right not in known:
                stack += [gate, right, left]
            elif kind == NOT:
                known[gate] = store.negate(known[left])
            elif kind == AND:
                known[gate] = store.conjoin(known[left], known[right])
            else:
                known[gate] = store.disjoin(known[left], known[right])
        return known[node]

    def own_order(self) -> tuple[int, ...]:
        """The features as a walk from the root meets them, except that x goes before all of g in an x ∧ g.

        So a circuit that was written from an ordered diagram gives that diagram's order back.
        """
        rows, met, seen, stack = self.table.tolist(), {}, set(), [self.root]
        later = [0] * self.n_features
        while stack:
            node = stack.pop()
            if TRUE < node < self.first:
                met[feature_of(node)] = True
            elif node >= self.first and node not in seen:
                seen.add(node)
                kind, left, right = rows[node - self.first]
                stack += [right, left]
                if kind == AND and TRUE < left < self.first:
                    later[feature_of(left)] |= self.variables[right]
        earlier = [0] * self.n_features
        for x, mask in enumerate(later):
            for y in features_in(mask):
                earlier[y] |= 1 << x
        waiting, order, unplaced = list(met), [], self.variables[self.root]
        while waiting:
            x = next((x for x in waiting if not earlier[x] & unplaced), waiting[0])
            waiting.remove(x)
            order.append(x)
            unplaced ^= 1 << x
        return (*order, *(x for x in range(self.n_features) if x not in met))

    def marks_below(self, nodes: Sequence[int]) -> np.ndarray:
        """For every node, a word whose bit k says that it is nodes[k] or lies below it."""
        marks = [0] * (self.first + len(self))
        for bit, node in enumerate(nodes):
            marks[node] = 1 << bit
        node = len(marks)
        for _, left, right in reversed(self.table.tolist()):
            node -= 1
            marks[left] |= marks[node]
            marks[right] |= marks[node]
        return np.array(marks, dtype=np.uint64)

    def predict(self, entities: np.ndarray) -> np.ndarray:
        from explorer.logic.gates_kernel import WORDS, evaluate_gates

        def evaluate(leaves: np.ndarray) -> np.ndarray:
            slices = threads.in_slices(
                "Evaluating gates",
                lambda start, stop: evaluate_gates(self.table, self.root, leaves, start, stop, (AND, OR)),
                leaves.shape[1],
                WORDS * max(4, 2**21 // (len(self) + 1)),
            )
            return np.concatenate([np.empty(0, np.uint64), *slices])

        return predict_bitwise(entities, evaluate)

    def value(self, node: int, entity: np.ndarray, known: dict[int, bool]) -> bool:
        """One node's value, from as few gates as decide it. `known` carries values from call to call."""
        stack, first = [node], self.first
        while stack:
            top = stack[-1]
            if top < first:
                known[top] = holds(top, entity)
            if top in known:
                stack.pop()
                continue
            kind, left, right = self.table[top - first].tolist()
            if left not in known:
                stack.append(left)
            elif kind == NOT:
                known[top] = not known[left]
            elif known[left] == (kind == OR):  # a true input decides an ∨, and a false one an ∧
                known[top] = known[left]
            elif right in known:
                known[top] = known[right]
            else:
                stack.append(right)
        return known[node]


class GateBuilder:
    """Adds gates, folding constants and duplicates as they come."""

    def __init__(self, n_features: int, what: str, limit: int = MAX_GATES) -> None:
        self.first = leaf_count(n_features)
        self.numbers: dict[tuple[int, int, int], int] = {}
        self._what, self._limit = what, limit

    def negate(self, node: int) -> int:
        if node < self.first:
            return node ^ 1  # a leaf and its negation are neighbours
        return self._add(NOT, node, node)

    def conjoin(self, left: int, right: int) -> int:
        if FALSE in (left, right):
            return FALSE
        if left in (TRUE, right):
            return right
        if right == TRUE:
            return left
        return self._add(AND, left, right)

    def disjoin(self, left: int, right: int) -> int:
        if TRUE in (left, right):
            return TRUE
        if left in (FALSE, right):
            return right
        if right == FALSE:
            return left
        return self._add(OR, left, right)

    def expect(self, more: int) -> None:
        """Refuse now if that many more gates would be too many."""
        if len(self.numbers) + more > self._limit:
            raise LimitError(f"the {self._what} would have more than {self._limit:,} gates")

    def _add(self, kind: int, left: int, right: int) -> int:
        count = len(self.numbers)
        if count % 8192 == 8191:
            self.expect(0)
            budget.tick(f"Building the {self._what}")
        return self.numbers.setdefault((kind, left, right), self.first + count)

    def table(self) -> np.ndarray:
        return np.array(list(self.numbers), dtype=np.int32).reshape(-1, 3)
