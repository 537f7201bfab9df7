"""Why an entity has its label: a sufficient reason, and the fewest flips that change it.

Both ask about the rivals, the entities with the other label. With one-hot groups only possible entities are rivals.
"""

from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.logic.leaves import TRUE, feature_of, is_positive, leaf_values
from explorer.logic.sdd import Sdd
from explorer.model.players import Players

_NEVER = 2**29


@dataclass(frozen=True)
class Rivals:
    sdd: Sdd
    negated: bool = False


@dataclass(frozen=True)
class Reasons:
    sufficient: tuple[int, ...]
    """Features whose values fix the label. None of them can be dropped."""
    flips: tuple[int, ...] | None
    """The fewest features to flip for the other label, counting a change of category once. None if there is no way."""


def reasons(rivals: Rivals, players: Players, entities: np.ndarray) -> list[Reasons]:
    """For entities over the variables, which all have one label."""
    n, found = len(players.feature_names), []
    for start in range(0, len(entities), step := rivals.sdd.batch(4)):
        bits = entities[start : start + step].T.astype(bool)
        kept = _sufficient(rivals, players, bits, (start / len(entities), bits.shape[1] / len(entities)))
        for column, flips in zip(kept.T, _flips(rivals, players, bits), strict=True):
            sufficient = tuple(np.flatnonzero(column).tolist())
            found.append(Reasons(sufficient, flips and tuple(i for i in flips if i < n)))
    return found


def _sufficient(rivals: Rivals, players: Players, bits: np.ndarray, progress: tuple[float, float]) -> np.ndarray:
    """Let go of each feature in turn, and take it back if a rival then agrees with all that are kept."""
    n = len(players.feature_names)
    kept = np.zeros_like(bits)
    kept[:n] = True
    # A group's 0s go first: its 1 says more.
    turns = [(i, ~bits[i]) for i in range(n) if players.grouped[i]] + [(i, np.True_) for i in range(n)]
    for turn, (i, where) in enumerate(turns):
        budget.tick("Finding reasons", progress[0] + progress[1] * turn / len(turns))
        before = kept[i].copy()
        kept[i] &= ~where
        leaves = leaf_values(False, True, ~(kept & bits), ~kept | bits)
        agrees = rivals.sdd.fold(leaves, np.logical_or, np.logical_and, negated=rivals.negated)[rivals.sdd.root]
        kept[i] = np.where(agrees, before, kept[i])
    return kept


def _flips(rivals: Rivals, players: Players, bits: np.ndarray) -> list[tuple[int, ...] | None]:
    """The cheapest rival, where a player's change costs `unit`, and each feature's flip 1 more to settle ties."""
    sdd, unit = rivals.sdd, len(bits) + 1
    flip = (np.arange(len(bits)) < len(players.feature_names)).astype(np.int32)[:, None]
    turn_on = flip + unit * ~players.grouped[:, None]  # a group pays when its category turns off
    leaves = leaf_values(_NEVER, 0, (bits * (flip + unit)), (~bits * turn_on).astype(np.int32))

    def costs(negated: bool) -> np.ndarray:
        return sdd.fold(leaves, np.minimum, lambda a, b: np.minimum(a + b, _NEVER), negated=negated)

    cost = {False: leaves if rivals.negated and sdd.vtree.is_right_linear else costs(False)}
    if rivals.negated:
        cost[True] = costs(True)

    def cheapest(j: int) -> tuple[int, ...] | None:
        if cost[rivals.negated][sdd.root, j] == _NEVER:
            return None
        flips, queue = [], [(sdd.root, rivals.negated)]
        for node, negated in queue:
            if elements := sdd.elements_of(node):
                prime, sub = min(elements, key=lambda pair: cost[False][pair[0], j] + cost[negated][pair[1], j])
                queue += [(prime, False), (sub, negated)]
            elif node > TRUE and bits[feature_of(node), j] != (is_positive(node) != negated):
                flips.append(feature_of(node))
        return tuple(sorted(flips))

    return [cheapest(j) for j in range(bits.shape[1])]
