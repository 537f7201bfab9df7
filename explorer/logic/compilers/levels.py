"""Levels of states, and their reduction to an SDD on a right-linear vtree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer import budget
from explorer.logic.compilers import kernels
from explorer.logic.leaves import FALSE, TRUE, leaf_count
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree


class Levels(NamedTuple):
    """Some levels in a row. Each decides one feature."""

    edges: np.ndarray
    """uint32, two per state, for the feature at 1 and at 0: FALSE, TRUE, or 2 + a state of the next level."""
    bounds: np.ndarray
    """Level k has the edges from bounds[k] up to bounds[k + 1]."""

    @classmethod
    def of(cls, levels: Sequence[np.ndarray]) -> "Levels":
        return cls(np.concatenate(levels), np.cumsum([0, *map(len, levels)]))


def reduce(runs: list[Levels], features: Sequence[int], order: Sequence[int]) -> Sdd:
    """From the last level up, make one node of the states with the same two children. This empties `runs`."""
    elements = np.empty((sum(int(run.bounds[-1]) for run in runs), 2), dtype=np.uint32)  # at most a node per state
    counts = np.zeros(len(order), dtype=np.int64)  # of decision nodes, by feature
    below = np.array([FALSE, TRUE], dtype=np.uint32)
    waiting = np.array(features, dtype=np.int64)
    slots = kernels.slots_for(max(int(np.diff(run.bounds).max(initial=0)) for run in runs) // 2)
    first = leaf_count(len(order))
    while runs:
        budget.tick("Merging equal nodes", 1 - len(waiting) / len(features))
        edges, bounds = runs.pop()
        split = len(waiting) - (len(bounds) - 1)
        below = kernels.merge(edges, bounds, waiting[split:], below, elements, counts, first, slots)
        waiting = waiting[:split]
    elements.resize((2 * counts.sum(), 2), refcheck=False)
    return _sdd(order, counts, elements, root=int(below[2]))


def constant(label: bool, order: Sequence[int]) -> Sdd:
    return _sdd(
        order, np.zeros(len(order), dtype=np.int64), np.empty((0, 2), dtype=np.uint32), TRUE if label else FALSE
    )


def _sdd(order: Sequence[int], counts: np.ndarray, elements: np.ndarray, root: int) -> Sdd:
    upwards = np.fromiter(order, np.intp)[::-1]
    bounds = np.cumsum(counts[upwards])  # the last feature has only literals, so this starts at 0
    starts = np.arange(0, len(elements) + 1, 2, dtype=np.uint32)
    return Sdd(Vtree.of_kind("right-linear", order), bounds, starts, elements, root)
