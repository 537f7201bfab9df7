"""Formulas in conjunctive normal form, over the input features only."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.model.classifier import Entry
from explorer.model.switches import Switches

MAX_CELLS = 2**28


@dataclass(frozen=True, eq=False)
class Cnf:
    signs: np.ndarray
    """int8, a row per clause and a column per feature: +1 for x, -1 for ¬x, 0 where it is absent."""
    enters_at: ClassVar[Entry] = "cnf"
    n_outputs: ClassVar[int] = 1

    @classmethod
    def from_clauses(cls, n_features: int, clauses: Iterable[Sequence[int]]) -> Self:
        """From DIMACS literals. A clause with both x and ¬x always holds, and is dropped."""
        kept = [clause for clause in map(set, clauses) if not any(-literal in clause for literal in clause)]
        budget.at_most(len(kept), MAX_CELLS // n_features, f"clauses over {n_features:,} variables")
        literals = np.array([literal for clause in kept for literal in clause], dtype=np.int64)
        rows = np.repeat(np.arange(len(kept)), np.array([len(clause) for clause in kept], dtype=np.int64))
        signs = np.zeros((len(kept), n_features), dtype=np.int8)
        signs[rows, np.abs(literals) - 1] = np.sign(literals)
        return cls(signs)

    def __len__(self) -> int:
        return len(self.signs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cnf) and np.array_equal(self.signs, other.signs)

    @property
    def n_features(self) -> int:
        return self.signs.shape[1]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.count_nonzero(self.signs, axis=1)

    def clause(self, index: int) -> list[int]:
        """As DIMACS literals."""
        return [(i + 1) * sign for i, sign in enumerate(self.signs[index].tolist()) if sign]

    def clauses(self) -> list[list[int]]:
        return [self.clause(index) for index in range(len(self))]

    def falsified(self, entities: np.ndarray) -> np.ndarray:
        """For each entity and clause, whether every literal is false."""
        if len(entities) == 1:  # a click in the window, which shouldn't wait for a copy of the clauses in floats
            true_signs = 2 * entities[0].astype(np.int8) - 1
            return ~(self.signs == true_signs).any(axis=1)[None]
        return (2 * entities.astype(np.float32) - 1) @ self.signs.T.astype(np.float32) == -self.lengths

    def predict(self, entities: np.ndarray) -> np.ndarray:
        n = self.n_features
        if len(entities) >= 256:
            # A batch that fills much of a subcube is quicker to look up in that subcube's table.
            free = np.flatnonzero((entities != entities[0]).any(axis=0)).tolist()
            if 0 < len(free) <= 26 and len(entities) * 64 >= 2 ** len(free):
                table = self.switched(Switches.of_focus(free, entities[0])).truth_table()
                return table[np.ravel_multi_index(tuple(entities[:, free].T), (2,) * len(free))]
        labels = np.empty(len(entities), dtype=np.uint8)
        step = max(16, 2**23 // max(len(self), n))
        for start in range(0, len(entities), step):
            budget.tick("Evaluating clauses", start / len(entities))
            labels[start : start + step] = ~self.falsified(entities[start : start + step]).any(axis=1)
        return labels

    def truth_table(self) -> np.ndarray:
        """The label of every entity, in counting order. Each clause rules out one subcube."""
        table = np.ones((2,) * self.n_features, dtype=np.uint8)
        ruled_out: dict[int, int | slice] = {1: 0, -1: 1, 0: slice(None)}
        for index, row in enumerate(self.signs.tolist()):
            if index % 4096 == 4095:
                budget.tick("Evaluating clauses", index / len(self))
            table[tuple(map(ruled_out.__getitem__, row))] = 0
        return table.reshape(-1)

    def for_class(self, k: int) -> "Cnf":
        if k == 0:
            raise InputError("a CNF describes class 1 only; class 0 has the same scores, negated")
        return self

    def switched(self, switches: Switches) -> "Cnf":
        """Without the clauses that a fixed feature satisfies, or that have a switch with both signs."""
        left = self.signs[~(self.signs * switches.fixed > 0).any(axis=1)]
        literals = left[:, switches.features] * switches.follows[switches.features]
        if switches.are_single:
            return Cnf(literals)
        plain, negated = switches.totals(literals > 0) > 0, switches.totals(literals < 0) > 0
        return Cnf((plain.astype(np.int8) - negated)[~(plain & negated).any(axis=1)])
