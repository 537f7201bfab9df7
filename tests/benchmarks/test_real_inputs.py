"""Exact scores for real inputs, beside shap.ExactExplainer, which gets our own batched forward pass."""

from pathlib import Path

import numpy as np
import pytest
import shap

import explorer
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork

WIDER = Path(__file__).parents[1] / "fixtures" / "models" / "wider"


def from_pytorch(seed):
    rows = np.loadtxt(WIDER / "raw-a.csv", delimiter=",", skiprows=1)
    return explorer.load(WIDER / "torch_real_inputs_a.onnx", inputs="real"), rows[:100], rows[100:200]


def random(features, neurons, *later):
    def make(seed):
        rng = np.random.default_rng(seed)
        first = rng.choice([-1.0, 1.0], size=(neurons, features)), rng.normal(size=neurons)
        rows = rng.normal(size=(110, features))
        return Model.of(RealNetwork(*first, Network.random([neurons, *later, 1], seed))), rows[:100], rows[100:]

    return make


@pytest.mark.parametrize(
    ("make", "lead"),
    [
        (from_pytorch, 10),
        (random(12, 13), 10),
        (random(14, 7), 10),
        (random(12, 13, 8), 10),
        (random(12, 33), 10),
        # Two wide layers are a full matrix product for each coalition, as they are for shap.
        (random(12, 32, 16), 2),
    ],
)
def test_real_inputs_are_scored_faster_than_by_shap(make, lead, seed, best, report):
    model, background, entities = make(seed)
    masker = shap.maskers.Independent(background, max_samples=len(background))
    theirs = shap.ExactExplainer(lambda rows: model.classifier.predict(rows).astype(np.float64), masker)
    ours = explorer.Explainer(model, background=background)
    ours(entities[:1]), theirs(entities[:1], silent=True)
    our_time, found = best(lambda: ours(entities))
    their_time, expected = best(lambda: theirs(entities, silent=True))
    error = np.abs(found.values - expected.values).max()
    report(
        f"real inputs, {'-'.join(map(str, [model.n_features, *model.classifier.later.shape]))}: "
        f"{1e3 * our_time / len(entities):.2f} ms an entity, {their_time / our_time:.0f}× shap, within {error:.0e}"
    )
    assert error < 1e-9
    assert their_time >= lead * our_time
