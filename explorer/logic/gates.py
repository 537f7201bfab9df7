"""Shared DAGs of ¬, ∧ and ∨ gates with at most two inputs. Formulas and circuits are both of this kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.leaves import FALSE, TRUE, feature_of, holds, leaf_count, predict_bitwise
from explorer.model.entities import entity_range
from explorer.runtime import threads

NOT, AND, OR = 0, 1, 2
SYMBOLS = "¬∧∨"
MAX_GATES = 1_000_000
MAX_TRIED_FEATURES = 22
"""Up to this many features, a question that a circuit's shape leaves open is settled by trying every entity."""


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

    def is_decomposable(self) -> bool:
        """Whether the inputs of each ∧ have no feature in common."""
        var = self.variables
        return not any(var[left] & var[right] for _, kind, left, right in self.gates() if kind == AND)

    def is_smooth(self) -> bool:
        """Whether the inputs of each ∨ have the same features."""
        var = self.variables
        return all(var[left] == var[right] for _, kind, left, right in self.gates() if kind == OR)

    def is_deterministic(self) -> bool:
        """Whether no entity makes both inputs of an ∨ true.

        That is coNP-hard to decide in general. It raises LimitError rather than guess, if some ∨ is no decision on a
        literal, the features are too many to try every entity, and random entities show no overlap.
        """
        overlaps = self.overlaps()
        if overlaps.root == FALSE:
            return True
        features = features_in(overlaps.variables[overlaps.root])
        if len(features) <= MAX_TRIED_FEATURES:
            return not truth_table(overlaps.predict, self.n_features, features).any()
        some = np.random.default_rng(0).integers(2, size=(4096, self.n_features), dtype=np.uint8)
        if overlaps.predict(some).any():
            return False
        raise LimitError(
            f"telling whether the circuit is deterministic means trying all values of {len(features):,} features; "
            f"the limit is {MAX_TRIED_FEATURES}"
        )

    def overlaps(self) -> "Gates":
        """The formula that holds where both inputs of some ∨ do. It is unsatisfiable if this one is deterministic."""
        # The features that a node forces to 1 and to 0: whenever the node is true, they have those values.
        var = leaf_variables(self.n_features)
        ones = [mask if leaf % 2 else 0 for leaf, mask in enumerate(var)]
        zeros = [0 if leaf % 2 else mask for leaf, mask in enumerate(var)]
        rows, root = self.table.tolist(), FALSE
        for _, kind, left, right in self.gates():
            if kind == NOT:
                ones.append(0)
                zeros.append(0)
            elif kind == AND:
                ones.append(ones[left] | ones[right])
                zeros.append(zeros[left] | zeros[right])
            else:
                ones.append(ones[left] & ones[right])
                zeros.append(zeros[left] & zeros[right])
                is_decision = ones[left] & zeros[right] or zeros[left] & ones[right]
                if not is_decision and FALSE not in (left, right):
                    both = self.first + len(rows)
                    rows += [[AND, left, right], [OR, root, both]]
                    root = both + 1
        return Gates(self.n_features, np.array(rows, dtype=np.int32).reshape(-1, 3), root)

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
