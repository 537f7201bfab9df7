"""The store's diagrams, against truth tables."""

from unittest.mock import patch

import numpy as np
import pytest

from explorer.errors import LimitError
from explorer.logic.store import Store

RULES = {"conjoin": np.logical_and, "disjoin": np.logical_or, "without": np.greater}


def diagram(store, table):
    nodes = table.astype(np.int32).ravel()
    for level in reversed(range(table.ndim)):
        nodes = store.nodes(level, nodes.reshape(-1, table.shape[level]).T)
    return int(nodes[0])


def table_of(store, root):
    nodes = np.array([root])
    for level, m in enumerate(store.values):
        is_here, following = store.levels[nodes] == level, np.tile(nodes, (m, 1))
        following[:, is_here] = store.children(level, nodes[is_here])
        nodes = following.T.ravel()
    return nodes.reshape(store.values) == 1


def random_table(rng, shape):
    """It ignores some variables, so that edges skip levels."""
    heard = [m if rng.random() < 0.8 else 1 for m in shape]
    return np.broadcast_to(rng.random(heard) < rng.random(), shape)


@pytest.mark.parametrize("seed", range(12))
def test_apply_gives_the_one_node_of_the_right_function(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([2, 2, 2, 3, 7], 1 + seed).tolist()
    store, tables = Store(shape, "Testing"), [random_table(rng, shape) for _ in range(4)]
    roots = np.array([diagram(store, table) for table in tables])
    for name, rule in RULES.items():
        for (i, j), found in np.ndenumerate(getattr(store, name)(roots[:, None], roots)):
            assert np.array_equal(table_of(store, found), rule(tables[i], tables[j]))
            assert found == diagram(store, rule(tables[i], tables[j]))


def test_a_long_apply_can_be_stopped_at_any_pause_and_asked_again():
    first, second = np.random.default_rng(0).random((2, *[2] * 18)) < 0.5
    for pause in range(1, 100):
        store = Store([2] * 18, "Testing")
        f, g = diagram(store, first), diagram(store, second)
        with patch.object(store.watch, "tick", side_effect=[None] * (pause - 1) + [LimitError("stop")]):
            try:
                store.without(f, g)
                break
            except LimitError:
                pass
        assert store.without(f, g) == diagram(store, first > second)
    assert 5 < pause < 99
