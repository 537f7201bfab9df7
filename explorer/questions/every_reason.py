"""All the reasons for one decision, in terms of players.

The complete reason (Darwiche and Hirth, 2020) is a monotone function of which players keep their values: it holds
when those fix the label. Its minimal true sets are the sufficient reasons, or abductive explanations. The minimal sets
whose release makes it false are the contrastive explanations. A player is relevant if it is in some reason, and
necessary if it is in all.
"""

import heapq
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from typing import NamedTuple

import numpy as np

from explorer import budget
from explorer.errors import LimitError, counted
from explorer.logic.leaves import FALSE, TRUE
from explorer.questions.diagram import PlayerDiagram, player_order
from explorer.questions.reasons import changes_label, reasons

LISTED = 10_000
_RECURSION_LOCK = threading.Lock()


@dataclass(frozen=True, repr=False)
class EveryReason:
    """All the reasons for one entity's label, as lists of players' names. `facts` says what is true of each player."""

    shortest: list[str]
    """A sufficient reason with the fewest players."""
    necessary: list[str]
    """The players that are in every sufficient reason."""
    relevant: list[str]
    """The players that are in some sufficient reason."""
    all_sufficient: list[list[str]]
    """The least sets of players whose values fix the label, shortest first."""
    all_contrastive: list[list[str]]
    """The least sets of players whose change can give the other label, shortest first."""
    complete: bool
    """False if a limit cut the two lists short."""
    n_sufficient: int | None
    """How many there are, listed or not. If None, `shortest` and `relevant` too are only the best that was found."""
    n_contrastive: int | None
    """The same for the contrastive explanations."""
    focused: bool = False
    """Whether all this holds only with the features outside the focus at the entity's values."""
    facts: dict[str, str] = field(default_factory=dict, compare=False)
    """By relevant player: what is true of the entity, such as "age ≤ 35"."""

    def stated(self, names: Sequence[str]) -> str:
        """One of the lists as what is true of the entity, such as "age ≤ 35, housing = rent"."""
        return ", ".join(self.facts.get(name, name) for name in names)

    def __repr__(self) -> str:
        known = counted(self.n_sufficient or len(self.all_sufficient), "sufficient reason")
        total = f"at least {known}" if self.n_sufficient is None else known
        return f"<EveryReason: {total} · shortest: {self.stated(self.shortest) or 'nothing is needed'}>"


def every_reason(diagram: PlayerDiagram, entity: np.ndarray, limit: int = LISTED) -> EveryReason:
    """With up to `limit` reasons of each kind."""
    values, n, names = diagram.values(entity[None]), len(diagram.order), diagram.players.names

    def named(levels: list[int]) -> list[str]:
        return [names[player] for player in sorted(diagram.order[level] for level in levels)]

    necessary = named(np.flatnonzero(changes_label(diagram, values.repeat(n, axis=1), np.arange(n))).tolist())
    try:
        complete_reason = _complete_reason(diagram, values)
        with _deeper_recursion(2 * n):
            sufficient = _MinimalSets(complete_reason, inside=1)
            contrastive = _MinimalSets(complete_reason, inside=0)
    except LimitError:
        return _found_in_one_pass(diagram, entity, necessary)

    lists = []
    for family in (sufficient, contrastive):
        lists.append([named(levels) for levels in islice(family.smallest_first(), limit)])
    return EveryReason(
        shortest=lists[0][0],
        necessary=necessary,
        relevant=named(complete_reason.used_levels),
        all_sufficient=lists[0],
        all_contrastive=lists[1],
        complete=(len(lists[0]), len(lists[1])) == (sufficient.count, contrastive.count),
        n_sufficient=sufficient.count,
        n_contrastive=contrastive.count,
    )


def relevant_players(diagram: PlayerDiagram, entity: np.ndarray) -> set[int]:
    """Those that the complete reason depends on."""
    return {diagram.order[level] for level in _complete_reason(diagram, diagram.values(entity[None])).used_levels}


class _CompleteReason(NamedTuple):
    nodes: dict[int, tuple[int, int, int]]
    """Children first: each node's level, and its child where that player is freed and where it is kept."""
    root: int
    n_levels: int

    @property
    def used_levels(self) -> list[int]:
        return list({level for level, _, _ in self.nodes.values()})


def _complete_reason(diagram: PlayerDiagram, values: np.ndarray) -> _CompleteReason:
    """A kept player follows the entity's edge. A freed one may take any edge, so all of them must give the label."""
    from explorer.logic.store import Store

    store = Store([2] * len(diagram.order), "Finding every reason")
    reason = np.empty(len(diagram), dtype=np.int32)
    reason[[FALSE, TRUE]] = (FALSE, TRUE) if diagram.labels(values)[0] else (TRUE, FALSE)
    for level, nodes, table in diagram.upwards():
        below = reason[table]
        reason[nodes] = store.nodes(level, np.array([reduce(store.conjoin, below), below[values[level, 0]]]))

    root, found = int(reason[diagram.root]), {}
    for level, own, children in store.upwards(store.below(root)):
        store.watch.tick()
        for node, freed, kept in zip(own.tolist(), *children.tolist(), strict=True):
            found[node] = level, freed, kept
    return _CompleteReason(found, root, len(diagram.order))


@contextmanager
def _deeper_recursion(calls: int) -> Iterator[None]:
    with _RECURSION_LOCK:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + calls)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


def _found_in_one_pass(diagram: PlayerDiagram, entity: np.ndarray, necessary: list[str]) -> EveryReason:
    """What is known without the complete reason. Each necessary player is a contrastive explanation by itself."""
    found, names = reasons(diagram, entity[None])[0], diagram.players.names

    def named(features: tuple[int, ...]) -> list[str]:
        return [names[player] for player in sorted(player_order(diagram.players, features))]

    sufficient, contrastive = named(found.sufficient), [[name] for name in necessary]
    if found.flips and not necessary:
        contrastive = [named(found.flips)]
    seen = set(sufficient).union(*contrastive)
    relevant = [name for name in names if name in seen]
    return EveryReason(sufficient, necessary, relevant, [sufficient], contrastive, False, None, None)


class _MinimalSets:
    """The minimal sets of levels that give a monotone function the value `inside`, when just they have that value.

    Rauzy's algorithm (1993), into a zero-suppressed diagram (Minato, 1993): a node stands for the sets without its
    level, and those with it. Node 0 has no sets, and node 1 has the empty set.
    """

    def __init__(self, function: _CompleteReason, inside: int) -> None:
        self.function, self.inside = function.nodes, inside
        self.nodes = [(function.n_levels, 0, 0), (function.n_levels, 0, 0)]
        self.counts, self.shortest = [0, 1], [function.n_levels + 1, 0]
        self._watch = budget.Watch("Finding every reason")
        self._unique: dict[tuple[int, int, int], int] = {}
        self._filtered: dict[tuple[int, int], int] = {}
        minimal = {inside: 1, 1 - inside: 0}
        for f, (level, *children) in function.nodes.items():
            out, into = children[1 - inside], children[inside]
            minimal[f] = self._node(level, minimal[out], self._not_enough(minimal[into], out))
        self.root = minimal[function.root]
        self.count = self.counts[self.root]

    def _node(self, level: int, without: int, with_it: int) -> int:
        if with_it == 0:
            return without
        if (level, without, with_it) not in self._unique:
            self._unique[level, without, with_it] = len(self.nodes)
            self.nodes.append((level, without, with_it))
            self.counts.append(self.counts[without] + self.counts[with_it])
            self.shortest.append(min(self.shortest[without], self.shortest[with_it] + 1))
        return self._unique[level, without, with_it]

    def _not_enough(self, sets: int, f: int) -> int:
        """Those of the sets that don't give f the value."""
        level, without, with_it = self.nodes[sets]
        while f > TRUE and self.function[f][0] < level:  # no set has that level
            _, *children = self.function[f]
            f = children[1 - self.inside]
        if sets == 0 or f <= TRUE:
            return 0 if f == self.inside else sets
        if (sets, f) not in self._filtered:
            if len(self._filtered) % 1024 == 0:
                self._watch.tick()
            own_level, *children = self.function[f]
            cofactors = children if own_level == level else [f, f]
            without = self._not_enough(without, cofactors[1 - self.inside])
            with_it = self._not_enough(with_it, cofactors[self.inside])
            self._filtered[sets, f] = self._node(level, without, with_it)
        return self._filtered[sets, f]

    def smallest_first(self) -> Iterator[list[int]]:
        """Follow the cheapest way to the end, and put each way not taken aside by the size that it leads to."""
        aside: list[tuple[int, int, int, list[int]]] = [(0, 0, self.root, [])] if self.root else []
        for done in range(self.count):
            if done % 1024 == 1023:
                budget.tick("Listing the reasons")
            _, _, node, levels = heapq.heappop(aside)
            while node != 1:
                level, without, with_it = self.nodes[node]
                taken, other = (with_it, [*levels, level]), (without, levels)
                if self.shortest[without] <= self.shortest[with_it]:
                    taken, other = other, taken
                if other[0]:
                    heapq.heappush(aside, (len(other[1]) + self.shortest[other[0]], done, *other))
                node, levels = taken
            yield levels
