"""Shared DAGs of ¬, ∧ and ∨ gates with at most two inputs. Formulas and circuits are both of this kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.leaves import FALSE, TRUE, feature_of, holds, leaf_count, predict_bitwise
from explorer.runtime import threads

NOT, AND, OR = 0, 1, 2
SYMBOLS = "¬∧∨"
MAX_GATES = 1_000_000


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

    def inputs(self, node: int) -> tuple[int, ...]:
        return () if node < self.first else tuple(dict.fromkeys(self.gate(node)[1:]))

    @cached_property
    def variables(self) -> list[int]:
        """For each node, the features below it as a bit mask."""
        masks = [0, 0, *(1 << feature_of(leaf) for leaf in range(2, self.first))]
        for _, left, right in self.table.tolist():
            masks.append(masks[left] | masks[right])
        return masks

    def marks_below(self, nodes: Sequence[int]) -> np.ndarray:
        """For every node, a word whose bit k says that it is nodes[k] or lies below it."""
        marks = [0] * (self.first + len(self))
        for bit, node in enumerate(nodes):
            marks[node] = 1 << bit
        for node, (_, left, right) in zip(range(len(marks) - 1, 0, -1), self.table[::-1].tolist(), strict=False):
            marks[left] |= marks[node]
            marks[right] |= marks[node]
        return np.array(marks, dtype=np.uint64)

    def predict(self, entities: np.ndarray) -> np.ndarray:
        from explorer.logic.kernels import WORDS, evaluate_gates

        def evaluate(leaves: np.ndarray) -> np.ndarray:
            slices = threads.in_slices(
                "Evaluating gates",
                lambda start, stop: evaluate_gates(self.table, self.root, leaves, start, stop),
                leaves.shape[1],
                WORDS * max(4, 2**21 // (len(self) + 1)),
            )
            return np.concatenate([np.empty(0, np.uint64), *slices])

        return predict_bitwise(entities, evaluate)

    def value(self, node: int, entity: np.ndarray, known: dict[int, bool]) -> bool:
        """One node's value, from as few gates as decide it. `known` carries values from call to call."""
        stack = [node]
        while stack:
            top = stack[-1]
            if top < self.first:
                known[top] = holds(top, entity)
            if top in known:
                stack.pop()
                continue
            kind, left, right = self.gate(top)
            if left not in known:
                stack.append(left)
            elif kind == NOT:
                known[top] = not known[left]
            elif known[left] == (kind == OR):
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
        return node ^ 1 if node < self.first else self._add(NOT, node, node)

    def conjoin(self, left: int, right: int) -> int:
        if FALSE in (left, right):
            return FALSE
        return right if left in (TRUE, right) else left if right == TRUE else self._add(AND, left, right)

    def disjoin(self, left: int, right: int) -> int:
        if TRUE in (left, right):
            return TRUE
        return right if left in (FALSE, right) else left if right == FALSE else self._add(OR, left, right)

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
