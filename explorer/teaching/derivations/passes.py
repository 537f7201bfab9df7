"""One pass up a circuit: add at ∨, and multiply at ∧. What it works out depends on what the literals start with.

Chances give a chance. With some players kept at the entity's values, they give v(S). A list (drawn, kept) at each
literal gives the sums of v(S) by the size of S, and with one player fixed those lists are γ and δ.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from itertools import accumulate, pairwise
from operator import add, mul
from typing import Any

import numpy as np

from explorer import budget
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, NOT, Gates
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.shap.gamma_delta import in_fractions
from explorer.teaching.derivations.to_circuit import Draft
from explorer.teaching.wording import UNNAMED, Labels
from explorer.words import number

Number = Any
"""A Fraction while the circuit is small, and else a float."""
_EXACT_CELLS = 40_000
"""Gates times variables."""


@dataclass(frozen=True, eq=False)
class Draw:
    """The players of the chart's game, drawn independently. A background is one such draw for each of its rows."""

    players: Players
    p: Sequence[Number]
    """Each variable's chance of being 1."""
    labels: Labels = UNNAMED
    distribution: str = "uniform"
    n_rows: int = 1
    """Of the background, of which this is one."""

    @classmethod
    def of(
        cls,
        circuit: Gates,
        players: Players,
        mixture: Mixture,
        labels: Labels = UNNAMED,
        distribution: str = "uniform",
        row: int = 0,
    ) -> "Draw":
        one = Mixture(mixture.rows[row : row + 1], np.ones(1))
        if len(circuit) * circuit.n_features <= _EXACT_CELLS:
            one = in_fractions(one)
        return cls(players, one.rows[0].tolist(), labels, distribution, len(mixture.rows))

    @cached_property
    def names(self) -> list[str]:
        """Of the variables."""
        nones = (f"no {group.column}" for group in self.players.groups if group.or_none)
        return [*self.players.feature_names, *nones]

    @cached_property
    def player_of(self) -> list[int]:
        return self.players.player_of.tolist()

    def values_of(self, player: int) -> list[tuple[str, dict[int, int], Number]]:
        """Each value that a player can have: its name, its variables' bits, and its chance."""
        members = self.players.members[player]
        if len(members) == 1:
            (x,) = members
            return [("0", {x: 0}, 1 - self.p[x]), ("1", {x: 1}, self.p[x])]
        return [(self.names[x], {y: int(x == y) for y in members}, self.p[x]) for x in members]

    def chances(self, kept: Collection[int] = (), e: Sequence[int] = ()) -> list[Number]:
        """For each leaf of the game's circuit, when the players in `kept` have their values in e.

        That circuit allows one category of a group at a time. So a category carries its chance, and its negation 1.
        """
        leaves = [0, 1]
        for x, drawn in enumerate(self.p):
            p = e[x] if self.player_of[x] in kept else drawn
            leaves += [1 if self.players.grouped[x] else 1 - p, p]
        return leaves

    def lists(self, e: Sequence[int], fixed: Mapping[int, Number] | None = None) -> list[np.ndarray]:
        """For each leaf: its chance when its player is drawn, and when it is kept. A `fixed` variable is neither."""
        fixed, dtype = fixed or {}, object if isinstance(self.p[0], Fraction) else float
        leaves: list[list[Number]] = [[0], [1]]
        for x, p in enumerate(self.p):
            positive = [fixed[x]] if x in fixed else [p, e[x]]
            leaves += [[1] if self.players.grouped[x] else [1 - each for each in positive], positive]
        return [np.array(leaf, dtype=dtype) for leaf in leaves]


def draft_of(gates: Gates) -> Draft:
    rows = gates.gates()
    wiring: dict[int, tuple[int, tuple[int, ...]]] = {
        gate: (kind, (a,) if kind == NOT else (a, b)) for gate, kind, a, b in rows
    }
    return Draft(gates.root, wiring, gates if isinstance(gates, Circuit) else None)


def under(draft: Draft, gate: int) -> Draft:
    return Draft(gate, draft.gates, draft.circuit).trimmed()


def one_pass(
    draft: Draft,
    leaves: Sequence[Any],
    plus: Callable[[Any, Any], Any] = add,
    times: Callable[[Any, Any], Any] = mul,
    negated: Callable[[Any], Any] = lambda value: 1 - value,
) -> dict[int, Any]:
    """Every node's value. A gate's number is higher than those of its inputs."""
    values = dict(enumerate(leaves))
    for done, gate in enumerate(sorted(draft.gates)):
        if done % 4096 == 0:
            budget.tick("Passing up the circuit", done / len(draft.gates))
        kind, inputs = draft.gates[gate]
        given = [values[node] for node in inputs]
        values[gate] = negated(*given) if kind == NOT else reduce(times if kind == AND else plus, given)
    return values


def lists_by_size(draft: Draft, leaves: Sequence[np.ndarray]) -> dict[int, np.ndarray]:
    """An ∨ adds its inputs' lists size by size. An ∧ shares each size out between them, which is a convolution."""
    return one_pass(draft, leaves, _added, np.convolve)


def _added(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    shorter, longer = sorted((a, b), key=len)
    total = longer.copy()
    total[: len(shorter)] += shorter
    return total


class Lists(Mapping[int, np.ndarray]):
    """Every node's list, in one array, since thousands of small ones are slow to come from a worker."""

    def __init__(self, lists: Mapping[int, np.ndarray]) -> None:
        self._entries = np.concatenate(list(lists.values()))
        self._spans = dict(zip(lists, pairwise(accumulate(map(len, lists.values()), initial=0)), strict=True))

    def __getitem__(self, node: int) -> np.ndarray:
        start, stop = self._spans[node]
        return self._entries[start:stop]

    def __iter__(self) -> Iterator[int]:
        return iter(self._spans)

    def __len__(self) -> int:
        return len(self._spans)


def gamma_and_delta(draft: Draft, draw: Draw, e: Sequence[int], player: int) -> tuple[int, list[Lists]]:
    """The variable x that stands for the player, and every node's list with x at 1 and at 0.

    For a group, x is the entity's category. With x at 0, the other categories share its chance.
    """
    members = draw.players.members[player]
    x = next((y for y in members if e[y]), members[0])
    rest = sum(draw.p[y] for y in members if y != x) or 1
    at_one = {y: int(y == x) for y in members}
    at_zero = {y: 0 if y == x else draw.p[y] / rest for y in members}
    return x, [Lists(lists_by_size(draft, draw.lists(e, fixed))) for fixed in (at_one, at_zero)]


def agree(a: Number, b: Number) -> bool:
    return math.isclose(a, b, rel_tol=1e-11)


def short(value: Number, digits: int = 3) -> str:
    """A fraction while that is short, and else a decimal of so many digits."""
    if isinstance(value, Fraction | int) and max(abs(value.numerator), value.denominator) < 10 ** (digits - 1):
        return number(value)
    return number(float(value), digits=digits) if abs(value) < 1e300 else "overflow"
