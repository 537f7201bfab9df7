"""What each player adds to the first layer's sums, in the games between pairs of rows."""

from typing import NamedTuple, Self

import numpy as np

from explorer import budget
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.runtime.jit import kernel


class Listeners(NamedTuple):
    """The first layer's wires by feature, so that a game costs only those of the features that differ."""

    starts: np.ndarray
    """Feature i has the wires from starts[i] up to starts[i + 1]."""
    neurons: np.ndarray
    gains: np.ndarray
    """What a wire adds when its feature rises by 1."""

    @classmethod
    def of(cls, network: Network | RealNetwork) -> Self:
        n_wires = network.weights.size if isinstance(network, RealNetwork) else network.layers[0].n_wires
        budget.reserve(64 * n_wires, "listing the first layer's connections")
        if isinstance(network, RealNetwork):
            neurons, places = np.indices(network.weights.shape).reshape(2, -1)
            features = places if network.sources is None else network.sources.ravel()
            gains = network.weights.ravel().astype(float)
        else:
            neurons, features, weights = network.layers[0].wiring
            gains = 2 * weights.astype(np.int64)  # from -1 to +1
        order = np.argsort(features.astype(np.uint16), kind="stable")
        starts = np.searchsorted(features[order], np.arange(network.n_features + 1))
        return cls(starts.astype(np.uint64), neurons[order].astype(np.uint32), gains[order])


@kernel
def gains_of(
    listeners: Listeners, width: int, player_of: np.ndarray, players: np.ndarray, changes: np.ndarray
) -> np.ndarray:
    """By game, neuron and place in players[game]. Those include the player of each feature that changes in it."""
    starts, neurons, gains = listeners
    result = np.zeros((len(changes), width, players.shape[1]), dtype=gains.dtype)
    place_of = np.empty(len(player_of), dtype=np.uint32)
    for game in range(len(changes)):
        for place in range(players.shape[1]):
            place_of[players[game, place]] = place
        for feature in range(len(player_of)):
            change = changes[game, feature]
            if change:
                own = place_of[player_of[feature]]
                for wire in range(starts[feature], starts[feature + 1]):
                    result[game, neurons[wire], own] += gains[wire] * change
    return result
