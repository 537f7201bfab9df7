"""A class's score, taken apart. Shap is linear, so it is the weighted sum of the last hidden neurons' own Shap scores.

A neuron that reads the features with small whole weights is scored from the distribution of its sum. Any other is
compiled alone, with just the features and the neurons that it rests on. Those of a filter then share one SDD.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.sdd import Sdd
from explorer.model.features import Group
from explorer.model.layers import Neurons, Sparse, Wiring
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.score import ClassScore

SMALL_REACH = 2**17
"""Up to this Σ|w|, a neuron's weights count as small."""


class Summed(NamedTuple):
    """Neuron j fires when its `values` for the variables that are 1 add up to needs[j]. It then adds weights[j]."""

    weights: np.ndarray
    needs: np.ndarray
    wires: np.ndarray
    """Where each neuron's `variables` and `values` start."""
    variables: np.ndarray
    values: np.ndarray
    seats: np.ndarray
    """Where each neuron's `players` start."""
    players: np.ndarray


@dataclass(frozen=True, eq=False)
class Compiled:
    """Neurons that are one function of different features. The arrays have a row for each."""

    sdd: Sdd
    players: Players
    weights: np.ndarray
    variables: np.ndarray
    """The whole game's numbers for the SDD's variables."""
    seats: np.ndarray
    """And for its players."""


@dataclass(frozen=True, eq=False)
class NeuronSum:
    constant: float
    summed: Summed
    compiled: tuple[Compiled, ...]

    @property
    def size(self) -> int:
        """The work of one pass, in elements of an SDD."""
        return 20 * len(self.summed.players) + sum(part.sdd.size * len(part.weights) for part in self.compiled)

    def used_features(self) -> np.ndarray:
        return np.concatenate([self.summed.variables, *(part.variables.ravel() for part in self.compiled)])


def are_summed(score: ClassScore) -> np.ndarray:
    """For each last hidden neuron, whether it needs no compiling. With few inputs, a diagram is the smaller."""
    if not isinstance(score.network, Network) or len(score.hidden) > 1:
        return np.zeros(len(score.weights), dtype=bool)
    layer = score.hidden[0]
    inputs = np.bincount(layer.wiring.neurons, minlength=len(layer))
    return layer.reach <= np.minimum(256 + 2 ** np.minimum(inputs, 20), SMALL_REACH)


def neuron_sum(score: ClassScore, players: Players, sdd_of: Callable[[Network, Players], Sdd]) -> NeuronSum:
    player_of, is_summed, counts = players.player_of, are_summed(score), score.weights != 0
    summed = _summed(score.hidden[-1], np.flatnonzero(is_summed & counts), score.weights, player_of)
    sdds: dict[tuple[Network, Players], Sdd] = {}
    sharing: dict[tuple[Network, Players], list[tuple[float, list[int], np.ndarray]]] = {}
    others, watch = np.flatnonzero(~is_summed & counts).tolist(), budget.Watch("Compiling the last hidden neurons")
    for done, neuron in enumerate(others):
        watch.tick(done / len(others))
        network, own, variables = _alone(score.hidden, neuron, players)
        if (network, own) not in sdds:
            try:
                with budget.part(done / len(others), (done + 1) / len(others)):
                    sdds[network, own] = sdd_of(network, own)
            except LimitError as error:
                cause = f"a class's score needs each last hidden neuron's circuit, and one sees {len(own):,} players"
                raise LimitError(f"{cause}: {error}") from error
        seats = player_of[[variables[members[0]] for members in own.members]]
        sharing.setdefault((network, own), []).append((score.weights[neuron], variables, seats))
    parts = (Compiled(sdds[key], key[1], *map(np.array, zip(*rows, strict=True))) for key, rows in sharing.items())
    return NeuronSum(score.constant, summed, tuple(parts))


def _summed(layer: Neurons, neurons: np.ndarray, weights: np.ndarray, player_of: np.ndarray) -> Summed:
    own, variables, values = _wiring_of(layer, neurons)
    totals = np.bincount(own, values, len(neurons)).astype(np.int64)
    needs = (layer.thresholds[neurons] + totals + 1) // 2  # from inputs of ±1 to 0 and 1
    listeners, players = np.divmod(np.unique(own * len(player_of) + player_of[variables]), len(player_of))
    wires, seats = (np.searchsorted(owners, np.arange(len(neurons) + 1)) for owners in (own, listeners))
    return Summed(weights[neurons], needs, wires, variables, values, seats, players)


def _wiring_of(layer: Neurons, neurons: np.ndarray) -> Wiring:
    """Of some neurons, which are numbered anew."""
    starts, stops = (np.searchsorted(layer.wiring.neurons, neurons, side) for side in ("left", "right"))
    own = np.repeat(np.arange(len(neurons)), stops - starts)
    wires = np.arange(len(own)) + (stops - np.cumsum(stops - starts))[own]
    return Wiring(own, layer.wiring.sources[wires], layer.wiring.weights[wires])


def _alone(layers: Sequence[Neurons], neuron: int, players: Players) -> tuple[Network, Players, list[int]]:
    """One neuron of the last layer as a network, its players, and their variables among those of all the `players`."""
    kept, own_layers = np.array([neuron]), list[Neurons]()
    for number, layer in reversed(list(enumerate(layers))):
        own, sources, weights = _wiring_of(layer, kept)
        read = np.unique(sources) if len(sources) else np.zeros(1, dtype=np.int64)
        if number == 0 and players.groups:
            read = np.flatnonzero(np.isin(players.player_of, players.player_of[read])[: layer.n_inputs])
        wiring = Wiring(own, np.searchsorted(read, sources), weights)
        own_layers.insert(0, Sparse.from_thresholds(len(read), wiring, layer.thresholds[kept]))
        kept = read
    features, groups, nones = kept.tolist(), [], list[int]()
    for group, categories in zip(players.groups, players.categories, strict=True):
        if group.members[0] in features:
            groups.append(Group("", tuple(map(features.index, group.members)), group.or_none))
            nones += categories[len(group.members) :]
    return Network(tuple(own_layers)), Players(("",) * len(features), tuple(groups)), features + nones
