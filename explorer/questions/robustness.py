"""Questions about the whole classifier: how robust its labels are, and which turn on a protected player."""

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from explorer.errors import LimitError
from explorer.logic.leaves import FALSE, TRUE
from explorer.model.distribution import Mixture
from explorer.model.entities import EntityTable
from explorer.questions import tabulated
from explorer.questions.diagram import Chances, PlayerDiagram
from explorer.questions.influence import Influences
from explorer.questions.reasons import changes_label, flips_needed

if TYPE_CHECKING:
    from explorer.logic.store import Store

_UNKNOWN = -1


@dataclass(frozen=True)
class Robustness:
    counts: list[int]
    """How many possible entities need 1, 2, … changes for the other label."""
    shares: list[float]
    """The same as probabilities under the distribution."""
    complete: bool
    """False if a limit cut the lists short, so that the other entities need more changes."""


@dataclass(frozen=True)
class Protected:
    """The decisions that turn on one player alone."""

    name: str
    """The player's."""
    decisions: int
    """How many entities get the other label from a change of that player alone."""
    probability: float
    """The same as a probability under the distribution."""
    rows: int | None
    """The same for the rows of the table, if there is one."""
    example: list[int] | None
    """One such entity: a row of the table, where one will do."""


def robustness(diagram: PlayerDiagram, mixture: Mixture) -> Robustness:
    """An entity needs at most k changes if it lies within k of a 1 and within k of a 0 (Shi et al., 2020)."""
    if tabulated.is_quicker(diagram):
        return _robustness_by_table(diagram, mixture)
    store = diagram.new_store("Finding how many flips are needed")
    counts: list[int] = []
    shares: list[float] = []
    with suppress(LimitError):
        ones = diagram.root_in(store)
        if ones <= TRUE:
            return Robustness([], [], True)
        zeros = store.negate(ones)
        dilated = np.array([FALSE, TRUE], dtype=np.int32)
        while (ones, zeros) != (TRUE, TRUE):
            dilated = np.pad(dilated, (0, len(store) - len(dilated)), constant_values=_UNKNOWN)
            ones, zeros = _dilate(store, ones, dilated), _dilate(store, zeros, dilated)
            count, share = _near_both(*diagram.like(store, np.array([ones, zeros])), mixture)
            counts.append(count - sum(counts))
            shares.append(max(0.0, share - sum(shares)))
    return Robustness(counts, shares, complete=sum(counts) == diagram.total)


def _near_both(diagram: PlayerDiagram, roots: np.ndarray, mixture: Mixture) -> tuple[int, float]:
    """How many entities are in both sets, and how probable they are. Every entity is in at least one."""

    def measure(chances: Chances) -> np.ndarray:
        return diagram.probabilities(chances)[roots]

    return sum(diagram.counts(measure)) - diagram.total, min(1.0, float(diagram.expected(measure, mixture).sum()) - 1)


def _robustness_by_table(diagram: PlayerDiagram, mixture: Mixture) -> Robustness:
    table, counts, shares = tabulated.Table(diagram, mixture), [], []
    ones, zeros = table.labels, ~table.labels
    while ones.any() and zeros.any() and not (before := ones & zeros).all():
        ones, zeros = table.within_one(ones), table.within_one(zeros)
        count, share = table.measure(ones & zeros & ~before)
        counts.append(count)
        shares.append(share)
    return Robustness(counts, shares, True)


def _dilate(store: "Store", f: int, dilated: np.ndarray) -> int:
    """The entities within one change of f: the change is either at a node's own level, or further down.

    `dilated` has that for each node, as far as it is known. Later rounds meet many of the same nodes again.
    """
    below = store.below(f)
    for level, nodes, children in store.upwards(below[dilated[below] == _UNKNOWN]):
        changed_here = reduce(store.disjoin, children)
        dilated[nodes] = store.nodes(level, store.disjoin(changed_here, dilated[children]))
    return int(dilated[f])


def table_robustness(diagram: PlayerDiagram, table: EntityTable) -> list[int]:
    """How many of the table's rows need 1, 2, … changes."""
    rows = table.condensed()
    return np.bincount(flips_needed(diagram, rows.bits), rows.counts)[1:].astype(np.int64).tolist()


def protected(diagram: PlayerDiagram, found: Influences, table: EntityTable | None, player: int) -> Protected:
    name = diagram.players.names[player]
    rows, example = None, found.witnesses[name][0][0] if found.witnesses[name] else None
    if table is not None:
        turning = changes_label(diagram, diagram.values(table.bits), np.full(len(table), diagram.order.index(player)))
        rows = int(table.counts[turning].sum())
        if rows:
            example = table.bits[turning.argmax()].tolist()
    return Protected(name, found.decisions[name], found.influence[name], rows, example)
