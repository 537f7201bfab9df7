"""A circuit laid out for γ/δ: its gates in order, and where each one's tables are kept."""

from typing import NamedTuple

import numpy as np

from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, OR
from explorer.logic.leaves import FALSE, TRUE
from explorer.runtime.jit import kernel

DECISION = 3
"""A further kind of gate: (y ∧ left) ∨ (¬y ∧ right)."""
NO_FEATURE = 2**32 - 1


class Plan(NamedTuple):
    gates: np.ndarray
    """uint32 (kind, left, right, y) per gate. Only a decision has a feature y."""
    root: int
    grouped: np.ndarray
    size: np.ndarray
    """How many variables each node has."""
    home: np.ndarray
    """Where each node's table starts in `common`."""
    place: np.ndarray
    """Where each node's tables start in `gamma` and in `delta`."""

    def entries(self) -> tuple[int, int]:
        """How many `common` needs, and how many `gamma` and `delta` each do."""
        return int(self.home[-1] + self.size[-1]) + 1, int((self.place + self.size).max()) + 1


def compact(circuit: Circuit, grouped: np.ndarray) -> Plan:
    """For the root's tables alone: each decision is one gate, and tables that are done with are overwritten."""
    first = circuit.first
    gates, root = _join_decisions(_gates_of(circuit), first, circuit.root)
    place = np.concatenate([np.arange(first), first + circuit.n_features * _shared_slots(gates, first)])
    return _plan(gates, first, root, grouped)._replace(place=place)


def _gates_of(circuit: Circuit) -> np.ndarray:
    gates = np.full((len(circuit), 4), NO_FEATURE, dtype=np.uint32)
    gates[:, :3] = circuit.table
    return gates


def _plan(gates: np.ndarray, first: int, root: int, grouped: np.ndarray) -> Plan:
    size = _sizes(gates, first)
    home = np.cumsum(size + 1) - size - 1
    return Plan(gates, root, grouped, size, home, home)


@kernel
def _sizes(gates: np.ndarray, first: int) -> np.ndarray:
    size = np.ones(first + len(gates), dtype=np.int64)
    size[FALSE] = size[TRUE] = 0
    for g in range(len(gates)):
        kind, left, right = gates[g, 0], gates[g, 1], gates[g, 2]
        if kind == OR:
            size[first + g] = size[left]
        elif kind == AND:
            size[first + g] = size[left] + size[right]
        else:
            size[first + g] = size[left] + 1
    return size


@kernel
def _join_decisions(gates: np.ndarray, first: int, root: int) -> tuple[np.ndarray, int]:
    """The gates that the root still needs once each decision is one gate, numbered afresh, and the root's number."""
    needed = np.zeros(first + len(gates), dtype=np.bool_)
    needed[root] = True
    for g in range(len(gates) - 1, -1, -1):
        if not needed[first + g]:
            continue
        left, right = gates[g, 1] - first, gates[g, 2] - first
        if gates[g, 0] == OR and min(left, right) >= 0 and gates[left, 0] == gates[right, 0] == AND:
            yes, no = gates[left, 1], gates[right, 1]
            if TRUE < no < first and no % 2 == 0 and yes == no + 1:
                gates[g, 0], gates[g, 1], gates[g, 2], gates[g, 3] = (
                    DECISION,
                    gates[left, 2],
                    gates[right, 2],
                    no // 2 - 1,
                )
        needed[gates[g, 1]] = needed[gates[g, 2]] = True

    number, count = np.arange(len(needed)), 0
    for g in range(len(gates)):
        if needed[first + g]:
            number[first + g] = first + count
            gates[count, 0], gates[count, 3] = gates[g, 0], gates[g, 3]
            gates[count, 1], gates[count, 2] = number[gates[g, 1]], number[gates[g, 2]]
            count += 1
    return gates[:count], number[root]


@kernel
def _shared_slots(gates: np.ndarray, first: int) -> np.ndarray:
    """A slot for each gate's γ and δ. A slot is used again once its last reader is done, so that few are needed."""
    last_reader = np.zeros(first + len(gates), dtype=np.int64)
    for g in range(len(gates)):
        last_reader[gates[g, 1]] = g
        last_reader[gates[g, 2]] = g
    slots, free = np.empty(len(gates), dtype=np.int64), np.empty(len(gates), dtype=np.int64)
    n_slots = n_free = 0
    for g in range(len(gates)):
        if n_free:
            n_free -= 1
            slots[g] = free[n_free]
        else:
            slots[g] = n_slots
            n_slots += 1
        for node in (gates[g, 1], gates[g, 2]):
            if node >= first and last_reader[node] == g:
                last_reader[node] = -1
                free[n_free] = slots[node - first]
                n_free += 1
    return slots
