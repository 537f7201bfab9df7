"""Exact scores by regions against a blank picture, beside shap.ExactExplainer on the same players."""

import time
from unittest.mock import patch

import numpy as np
import pytest
import shap

import explorer
from explorer import LimitError
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.model.regions import tiles
from explorer.model.switches import Switches

BLANK = np.zeros((1, 784), dtype=np.uint8)
pytestmark = pytest.mark.filterwarnings("ignore::explorer.errors.ModelNote")


def network(name, folder, seed=0):
    if name == "real inputs":
        rng = np.random.default_rng(seed)
        first = rng.choice([-1.0, 1.0], (64, 784)), rng.normal(size=64)
        return Model.of(RealNetwork(*first, Network.random((64, 64, 10), seed))).on_grid((28, 28))
    return explorer.load(folder / "networks" / name, inputs=(0, 1) if name.endswith(".h5") else None)


def picture(model, folder, count):
    """The first digit with ink in that many tiles of 4×4; or the fullest, with dots added. And those tiles."""
    members = [features for _, features in tiles(model, 4)]
    digits = np.loadtxt(folder / "networks" / "mnist-100.csv", delimiter=",").astype(np.uint8)
    inked = np.array([digits[:, features].any(axis=1) for features in members]).T
    row = np.abs(inked.sum(axis=1) - count).argmin()
    for tile in np.flatnonzero(~inked[row])[: count - inked[row].sum()]:
        digits[row, members[tile][0]], inked[row, tile] = 1, True
    assert inked[row].sum() == count
    return digits[row], np.flatnonzero(inked[row]), members


@pytest.mark.parametrize(
    ("name", "count", "lead"), [("TFC_1W1A.onnx", 20, 200), ("larq_mnist_conv.h5", 15, 100), ("real inputs", 18, 50)]
)
def test_regions_are_scored_faster_than_by_shap(name, count, lead, reference_data, seed, best, report):
    model = network(name, reference_data, seed)
    entity, players, members = picture(model, reference_data, count)
    ours = explorer.Explainer(model, background=BLANK, regions=4)
    ours(entity)
    our_time, found = best(lambda: ours(entity), 5)
    switches, k = Switches.between(entity, BLANK[0], [members[i] for i in players]), found.classes[0]
    small = model.classifier.switched(switches)

    def on_pictures(settings):
        parts = np.array_split(settings.astype(bool), -(-len(settings) // 2**15))
        return np.concatenate([model.classifier.predict(switches.entities(part)) == k for part in parts]).astype(float)

    def on_switches(settings):
        return (small.predict(settings.astype(np.uint8)) == k).astype(float)

    def by_shap():
        return peer(np.ones((1, count)), max_evals=2**count, silent=True)

    leads, prediction = [], [on_switches]
    peer = shap.ExactExplainer(lambda settings: prediction[0](settings), np.zeros((1, count)))
    by_shap()  # its first call builds tables, which later ones use again
    for how, predict, is_packed in (
        ("numpy on the pictures", on_pictures, False),
        ("numpy on the switches", on_switches, False),
        ("our evaluator on the switches", on_switches, True),
    ):
        prediction[0] = predict
        with patch.object(Network, "_is_worth_packing", return_value=is_packed):
            their_time, expected = best(by_shap, 1)
        assert np.abs(found.values[0, players] - expected.values[0]).max() < 1e-10
        leads.append(their_time / our_time)
        report(f"{name}, {count} regions: {1e3 * our_time:.1f} ms, {leads[-1]:.0f}× shap with {how}")
    assert leads[0] >= lead


@pytest.mark.parametrize(("count", "seconds"), [(24, 1), (28, 10)])
def test_many_regions_of_tfc_fit_the_budget(count, seconds, reference_data, best, report):
    model = network("TFC_1W1A.onnx", reference_data)
    explainer = explorer.Explainer(model, background=BLANK, regions=4)
    explainer(BLANK)
    entity = picture(model, reference_data, count)[0]
    spent, found = best(lambda: explainer(entity), 1)
    report(f"TFC, {count} regions: {spent:.2f} s")
    assert found.values.sum() + found.base_values[0] == pytest.approx(1, abs=1e-12)
    assert spent < seconds


@pytest.mark.parametrize("name", ["TFC_1W1A.onnx", "larq_mnist_conv.h5", "real inputs"])
@pytest.mark.parametrize("regions", [None, 2, 3])
def test_too_many_players_are_refused_at_once(name, regions, reference_data, report):
    model = network(name, reference_data)
    entity = picture(model, reference_data, 24)[0]
    explorer.Explainer(model, background=BLANK, regions=7).reasons(entity)  # loads the kernels
    start = time.perf_counter()
    with pytest.raises(LimitError, match=r"With --regions [45]"):
        explorer.Explainer(model, background=BLANK, regions=regions)(entity)
    report(f"{name}, regions of {regions}: refused in {(spent := time.perf_counter() - start):.2f} s")
    assert spent < 2


@pytest.mark.parametrize("name", ["TFC_1W1A.onnx", "larq_mnist_conv.h5"])
def test_large_batches_are_predicted_faster_than_by_numpy(name, reference_data, best, report):
    model = network(name, reference_data)
    rows = np.tile(np.loadtxt(reference_data / "networks" / "mnist-100.csv", delimiter=",").astype(np.uint8), (200, 1))
    times = []
    for is_packed in (True, False):
        with patch.object(Network, "_is_worth_packing", return_value=is_packed):
            times.append(best(lambda: model.network.predict(rows), 3 if is_packed else 1))
    (ours, labels), (theirs, expected) = times
    report(f"{name}: {1e9 * ours / len(rows):.0f} ns an entity, and {1e9 * theirs / len(rows):.0f} ns with numpy")
    assert np.array_equal(labels, expected) and theirs > 2 * ours


def test_estimates_on_a_convolution_and_interactions_on_a_picture(reference_data, best, report):
    model, mnist = network("larq_mnist_conv.h5", reference_data), explorer.load("mnist")
    sampler, exact = explorer.Explainer(model, method="sampling"), explorer.Explainer(mnist)
    estimates = best(lambda: sampler(picture(model, reference_data, 16)[0]), 2)[0]
    interactions = best(lambda: exact.interactions(mnist.entities.bits[0]), 2)[0]
    report(f"10,000 samples of larq_mnist_conv: {estimates:.2f} s; interactions on mnist: {interactions:.2f} s")
    assert estimates < 2 and interactions < 3
