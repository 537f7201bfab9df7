import numpy as np
import pytest

from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.shap.kernels.gains import Listeners, gains_of
from tests.model.shapes import convolutional


@pytest.mark.parametrize("seed", range(3))
def test_the_wires_give_the_gains_of_the_first_layers_own_products(seed):
    rng, n = np.random.default_rng(seed), 36
    later, thresholds = Network.random((5, 1), seed), np.zeros(5)
    networks = [
        Network.random((n, 5, 1), seed),
        convolutional((6, 6), [(2, 3, 1)], seed, (-1, 0, 1)),
        RealNetwork(rng.normal(size=(5, n)), thresholds, later),
        RealNetwork(rng.normal(size=(5, 9)), thresholds, later, sources=rng.integers(n, size=(5, 9)), n_inputs=n),
    ]
    player_of = rng.integers(-1, 7, n)
    players = np.array([rng.permutation(7)[:4] for _ in range(10)])
    by_player = (player_of == players[:, :, None]) * rng.integers(-1, 2, (10, 1, n))
    for network in networks:
        listeners, expected = Listeners.of(network), network.gains(by_player.reshape(-1, n))
        changes = by_player.sum(axis=1).astype(listeners.gains.dtype)
        found = gains_of(listeners, expected.shape[1], player_of, players, changes)
        assert found.swapaxes(1, 2).reshape(expected.shape) == pytest.approx(expected, abs=1e-12)
