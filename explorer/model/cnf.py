"""Formulas in conjunctive normal form, over the input features only."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import ClassVar, Self

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.model.classifier import Entry
from explorer.model.switches import Switches

MAX_CELLS = 2**28
_CELLS_AT_ONCE = 2**20


def _blocks(n_clauses: int, n_features: int, doing: str) -> Iterator[slice]:
    """The clauses, some at a time, so that no step copies a large table or goes long without a tick."""
    step = max(1, _CELLS_AT_ONCE // max(n_features, 64))
    for start in range(0, n_clauses, step):
        if start:
            budget.tick(doing, start / n_clauses)
        yield slice(start, start + step)


@dataclass(frozen=True, eq=False)
class Cnf:
    signs: np.ndarray
    """int8, a row per clause and a column per feature: +1 for x, -1 for ¬x, 0 where it is absent."""
    enters_at: ClassVar[Entry] = "cnf"
    n_outputs: ClassVar[int] = 1

    @classmethod
    def from_clauses(cls, n_features: int, clauses: Iterable[Sequence[int]]) -> Self:
        """From DIMACS literals. A clause with both x and ¬x always holds, and is dropped."""
        listed = list(clauses)
        budget.at_most(len(listed), MAX_CELLS // n_features, f"clauses over {n_features:,} variables")
        budget.reserve(len(listed) * n_features, "the table of clauses")
        signs, count = np.zeros((len(listed), n_features), dtype=np.int8), 0
        for block in _blocks(len(listed), n_features, "Reading clauses"):
            kept = [clause for clause in map(set, listed[block]) if len(set(map(abs, clause))) == len(clause)]
            literals = np.fromiter(chain.from_iterable(kept), dtype=np.int64)
            rows = np.repeat(np.arange(len(kept)), np.fromiter(map(len, kept), dtype=np.int64))
            signs[count + rows, np.abs(literals) - 1] = np.sign(literals)
            count += len(kept)
        return cls(signs[:count])

    def __len__(self) -> int:
        return len(self.signs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cnf) and np.array_equal(self.signs, other.signs)

    @property
    def n_features(self) -> int:
        return self.signs.shape[1]

    @cached_property
    def lengths(self) -> np.ndarray:
        lengths = np.empty(len(self), dtype=np.int64)
        for block in _blocks(len(self), self.n_features, "Counting literals"):
            lengths[block] = np.bitwise_count(np.packbits(self.signs[block], axis=1)).sum(axis=1)
        return lengths

    def clause(self, index: int) -> list[int]:
        """As DIMACS literals."""
        return [(i + 1) * sign for i, sign in enumerate(self.signs[index].tolist()) if sign]

    def clauses(self) -> list[list[int]]:
        budget.reserve(100 * len(self) + 40 * int(np.count_nonzero(self.signs)), "listing the clauses")
        clauses: list[list[int]] = []
        for block in _blocks(len(self), self.n_features, "Listing the clauses"):
            signs = self.signs[block]
            rows, features = np.divmod(np.flatnonzero(signs != 0), self.n_features)
            literals = ((features + 1) * signs[rows, features]).tolist()
            starts = np.searchsorted(rows, np.arange(len(signs) + 1)).tolist()
            clauses += [literals[start:stop] for start, stop in pairwise(starts)]
        return clauses

    def falsified(self, entities: np.ndarray) -> np.ndarray:
        """For each entity and clause, whether every literal is false."""
        falsified, values = np.empty((len(entities), len(self)), dtype=bool), 2 * entities.astype(np.int8) - 1
        for block in _blocks(len(self), self.n_features, "Evaluating clauses"):
            signs = self.signs[block]
            if len(entities) == 1:  # a click in the window, which shouldn't wait for a copy of the clauses in floats
                falsified[0, block] = ~(signs == values).any(axis=1)
            else:
                falsified[:, block] = values.astype(np.float32) @ signs.T.astype(np.float32) == -self.lengths[block]
        return falsified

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
            with budget.part(start / len(entities), min(1, (start + step) / len(entities))):
                labels[start : start + step] = ~self.falsified(entities[start : start + step]).any(axis=1)
        return labels

    def truth_table(self) -> np.ndarray:
        """The label of every entity, in counting order. Each clause rules out one subcube."""
        table = np.ones((2,) * self.n_features, dtype=np.uint8)
        ruled_out: dict[int, int | slice] = {1: 0, -1: 1, 0: slice(None)}
        for index, row in enumerate(self.signs):
            if index % 256 == 255:
                budget.tick("Evaluating clauses", index / len(self))
            table[tuple(map(ruled_out.__getitem__, row.tolist()))] = 0
        return table.reshape(-1)

    def for_class(self, k: int) -> "Cnf":
        if k == 0:
            raise InputError("a CNF describes class 1 only; class 0 has the same scores, negated")
        return self

    def switched(self, switches: Switches) -> "Cnf":
        """Without the clauses that a fixed feature satisfies, or that have a switch with both signs."""
        left = np.empty(len(self), dtype=bool)
        for block in _blocks(len(self), self.n_features, "Fixing features"):
            left[block] = ~(self.signs[block] * switches.fixed > 0).any(axis=1)
        literals = self.signs[:, switches.features][left] * switches.follows[switches.features]
        if switches.are_single:
            return Cnf(literals)
        plain, negated = switches.totals(literals > 0) > 0, switches.totals(literals < 0) > 0
        return Cnf((plain.astype(np.int8) - negated)[~(plain & negated).any(axis=1)])
