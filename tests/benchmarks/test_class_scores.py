"""A class's score for every pixel."""

import numpy as np
import pytest

import explorer


@pytest.mark.parametrize("distribution", ["uniform", "marginals"])
def test_every_pixel_of_784_100_10_is_scored_within_half_a_second(distribution, seed, best, report):
    """Every weight is ±1 and every neuron is in doubt, which is the most work."""
    rng = np.random.default_rng(seed)
    weights = [rng.choice([-1, 1], (100, 784)), rng.normal(size=(10, 100))]
    model = explorer.from_arrays(weights, [rng.normal(size=100), rng.normal(size=10)])
    rows = (rng.random((200, 784)) < rng.random(784)).astype(np.uint8)
    game = {"marginals": rows} if distribution == "marginals" else {}
    seconds, found = best(lambda: explorer.Explainer(model, model_output="score", **game)(rows[:1]), 3)
    report(f"784-100-10, a class's score, {distribution}: {seconds:.3f} s")
    assert found.values.sum() + found.base_values[0] == pytest.approx(found.outputs[0], abs=1e-10)
    assert seconds < 0.5
