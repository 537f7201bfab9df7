"""Classifiers that enter the pipeline further down: a formula, an SDD or a circuit.

They predict without numba or PySDD, since the window's own process asks them for labels.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from explorer import budget
from explorer.logic.compilers.circuit import circuit_of
from explorer.logic.gates import AND, NOT, GateBuilder, Gates
from explorer.logic.leaves import FALSE, TRUE, from_dimacs, literal, predict_bitwise
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier, Entry
from explorer.model.cnf import Cnf
from explorer.model.players import Players
from explorer.model.switches import Switches


@dataclass(frozen=True, eq=False)
class GivenGates:
    gates: Gates
    order: tuple[int, ...]
    """A good order of the features."""
    n_outputs: ClassVar[int] = 1
    enters_at: ClassVar[Entry]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, GivenGates) or self.enters_at != other.enters_at:
            return False
        alike = (self.order, self.gates.root) == (other.order, other.gates.root)
        return alike and np.array_equal(self.gates.table, other.gates.table)

    @property
    def n_features(self) -> int:
        return self.gates.n_features

    def predict(self, entities: np.ndarray) -> np.ndarray:
        batch = max(64, 2**30 // (self.gates.first + len(self.gates)))
        labels = np.empty(len(entities), dtype=np.uint8)
        for start in range(0, len(entities), batch):
            budget.tick("Evaluating gates", start / len(entities))
            labels[start : start + batch] = predict_bitwise(entities[start : start + batch], self._evaluate)
        return labels

    def _evaluate(self, leaves: np.ndarray) -> np.ndarray:
        """Each node's value is one long integer, with a bit per entity."""
        values = [int.from_bytes(words.tobytes()) for words in leaves]
        for _, kind, left, right in self.gates.gates():
            if kind == NOT:
                values.append(values[TRUE] ^ values[left])
            elif kind == AND:
                values.append(values[left] & values[right])
            else:
                values.append(values[left] | values[right])
        return np.frombuffer(values[self.gates.root].to_bytes(leaves[0].nbytes), dtype=np.uint64)

    def for_class(self, k: int) -> "GivenGates":
        if k == 1:
            return self
        builder = GateBuilder(self.n_features, "formula")
        root = builder.negate(copy_into(builder, self.gates, range(self.gates.first)))
        return Formula(Gates(self.n_features, builder.table(), root), self.order)

    def switched(self, switches: Switches) -> "GivenGates":
        """A circuit stays deterministic and decomposable, unless some of its features share a switch."""
        switch_of, leaves = switches.switch_of.tolist(), [FALSE, TRUE]
        for switch, on, off in zip(switch_of, switches.on.tolist(), switches.off.tolist(), strict=True):
            if on != off:
                leaves += [literal(switch, not on), literal(switch, bool(on))]
            else:
                leaves += [FALSE, TRUE] if on else [TRUE, FALSE]
        kind = type(self) if switches.are_single else Formula
        builder = GateBuilder(len(switches), kind.enters_at)
        root = copy_into(builder, self.gates, leaves)
        order = tuple(dict.fromkeys(switch_of[feature] for feature in self.order if switch_of[feature] >= 0))
        return kind(Gates(len(switches), builder.table(), root), order)


@dataclass(frozen=True, eq=False)
class Formula(GivenGates):
    text: str = ""
    """As the user wrote it."""
    names: tuple[str, ...] = ()
    """What the text calls each feature."""
    enters_at: ClassVar[Entry] = "formula"

    def __eq__(self, other: object) -> bool:
        same_words = isinstance(other, Formula) and (self.text, self.names) == (other.text, other.names)
        return same_words and super().__eq__(other)


@dataclass(frozen=True, eq=False)
class GivenCircuit(GivenGates):
    """Checked to be deterministic and decomposable. It need not be smooth."""

    enters_at: ClassVar[Entry] = "circuit"


@dataclass(frozen=True, eq=False)
class GivenSdd:
    sdd: Sdd
    n_outputs: ClassVar[int] = 1
    enters_at: ClassVar[Entry] = "sdd"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, GivenSdd) or (self.sdd.vtree, self.sdd.root) != (other.sdd.vtree, other.sdd.root):
            return False
        return np.array_equal(self.sdd.starts, other.sdd.starts) and np.array_equal(
            self.sdd.elements, other.sdd.elements
        )

    @property
    def n_features(self) -> int:
        return self.sdd.n_features

    @property
    def order(self) -> tuple[int, ...]:
        return self.sdd.vtree.order

    @cached_property
    def gates(self) -> Gates:
        return circuit_of(self.sdd)

    def predict(self, entities: np.ndarray) -> np.ndarray:
        return self.sdd.predict(entities)

    def for_class(self, k: int) -> "GivenSdd | GivenGates":
        return self if k == 1 else GivenCircuit(self.gates, self.order).for_class(k)

    def switched(self, switches: Switches) -> GivenGates:
        return GivenCircuit(self.gates, self.order).switched(switches)


def copy_into(builder: GateBuilder, gates: Gates, leaves: Sequence[int]) -> int:
    """Build the gates again, with these nodes in place of their leaves. Returns the new root."""
    nodes = list(leaves)
    for _, kind, left, right in gates.gates():
        if kind == NOT:
            nodes.append(builder.negate(nodes[left]))
        elif kind == AND:
            nodes.append(builder.conjoin(nodes[left], nodes[right]))
        else:
            nodes.append(builder.disjoin(nodes[left], nodes[right]))
    return nodes[gates.root]


def in_pairs(join: Callable[[int, int], int], nodes: Sequence[int], neutral: int) -> int:
    """Join many nodes in a balanced tree, which stays shallow and compiles in fewer steps than a chain."""
    if len(nodes) <= 1:
        return nodes[0] if nodes else neutral
    middle = len(nodes) // 2
    return join(in_pairs(join, nodes[:middle], neutral), in_pairs(join, nodes[middle:], neutral))


def gates_of(classifier: Classifier) -> Gates:
    """Of any classifier but a network, whose gates are its formula."""
    if isinstance(classifier, GivenGates | GivenSdd):
        return classifier.gates
    assert isinstance(classifier, Cnf)
    builder = GateBuilder(classifier.n_features, "formula")
    clauses = [in_pairs(builder.disjoin, list(map(from_dimacs, clause)), FALSE) for clause in classifier.clauses()]
    root = in_pairs(builder.conjoin, clauses, TRUE)
    return Gates(classifier.n_features, builder.table(), root)


def with_one_category(gates: Gates, players: Players) -> Formula:
    """The formula over the players' variables for label 1, and exactly one category in each group."""
    builder = GateBuilder(players.n_variables, "formula")
    parts = [copy_into(builder, gates, range(gates.first))]
    for variables in players.categories:
        none, one = TRUE, FALSE  # of the categories so far
        for x in reversed(variables):
            is_set, is_clear = literal(x), literal(x, False)
            one = builder.disjoin(builder.conjoin(is_set, none), builder.conjoin(is_clear, one))
            none = builder.conjoin(is_clear, none)
        parts.append(one)
    root = in_pairs(builder.conjoin, parts, TRUE)
    return Formula(Gates(players.n_variables, builder.table(), root), tuple(range(players.n_variables)))


def without_idle_gates(gates: Gates) -> Gates:
    """Only the gates that the root depends on."""
    needed = gates.marks_below([gates.root]) > 0
    needed[: gates.first] = True
    numbers = np.cumsum(needed) - 1
    table = gates.table[needed[gates.first :]]
    table[:, 1:] = numbers[table[:, 1:]]
    return replace(gates, table=table, root=int(numbers[gates.root]))
