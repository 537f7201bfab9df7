"""State dicts, safetensors, .npz and Keras weights, against a forward pass in numpy."""

import io
import json
import os
import pickle
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest

from explorer.errors import InputError, LimitError
from explorer.formats.models import AssumptionsNeeded, load
from explorer.model.entities import all_entities

FOLDER = Path(__file__).parents[2] / "fixtures" / "models"
RNG = np.random.default_rng(1)
W1, W2, W3 = (RNG.normal(size=shape).astype("f4") for shape in [(5, 7), (5, 5), (3, 5)])
B1, GAMMA, BETA, MEAN = RNG.normal(size=(4, 5)).astype("f4")
NORM = {"weight": GAMMA, "bias": BETA, "running_mean": MEAN, "running_var": np.full(5, 2, "f4")}


def forward(norm_after=None, low=-1):
    x = np.where(all_entities(7), 1.0, low)
    for k, (weights, bias) in enumerate([(W1, B1), (W2, 0)], start=1):
        x = x @ np.sign(weights).T + bias
        x = np.where(((x - MEAN) / np.sqrt(2 + 1e-5) * GAMMA + BETA if k == norm_after else x) >= 0, 1, -1)
    return (x @ np.sign(W3).T).argmax(axis=1).tolist()


def labels(path, **options):
    return load(path, **{"assume_sign": True, **options}).classifier.predict(all_entities(7)).tolist()


def npz(folder, arrays):
    np.savez(folder / "weights.npz", **arrays)
    return folder / "weights.npz"


def norm(name):
    return {f"{name}.{role}": values for role, values in NORM.items()}


DENSE = {"fc1.weight": W1, "fc1.bias": B1, "fc2.weight": W2, "fc3.weight": W3}


@pytest.mark.parametrize(
    ("arrays", "norm_after"),
    [
        (DENSE, None),
        (DENSE | norm("bn1"), 1),
        (DENSE | norm("bn2"), 2),
        ({"a.weight": W1, "a.bias": B1, "b.weight": W2, **norm("n"), "c.weight": W3}, 2),
    ],
)
def test_named_arrays_make_a_chain(tmp_path, arrays, norm_after):
    assert labels(npz(tmp_path, arrays)) == forward(norm_after)


def test_the_assumed_chain_is_shown_and_the_inputs_may_differ(tmp_path):
    path = npz(tmp_path, DENSE | norm("bn2"))
    with pytest.raises(AssumptionsNeeded) as asked:
        load(path)
    assert pickle.loads(pickle.dumps(asked.value)).chain == [
        *("dense 'fc1' (7 to 5)", "sign", "dense 'fc2' (5 to 5)", "batch norm 'bn2'", "sign", "dense 'fc3' (5 to 3)")
    ]
    assert labels(path, inputs=(0, 1)) == forward(2, low=0) != forward(2)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (DENSE | norm("norm"), "don't tell where batch norm 'norm'"),
        (DENSE | {"fc1.scale": B1}, "'fc1' .*scale"),
        (DENSE | {"alpha": B1}, "'alpha' doesn't tell the array's layer and role"),
        ({"conv.weight": np.ones((2, 1, 3, 3))}, "'conv' is a convolution"),
        ({"fc1.weight": W3, "fc2.weight": W1}, "form no chain"),
        ({"W1": W1, "W2": W2, "W3": W3, "b1": B1}, r"'W1' doesn't tell .*fc1\.weight"),
        ({"arr_0": W1.T, "arr_1": B1}, "'arr_0' doesn't tell"),
        ({"fc1.weight": W1, "fc3.weight": W3, **norm("norm")}, "don't tell where batch norm 'norm'"),
        ({"fc1.weight": W1, "fc2.weight": W2, **norm("bn1"), "fc3.weight": W3}, "don't tell where batch norm 'bn1'"),
        ({"dense/kernel": np.triu(W1)}, r"are 0, which is \+1 to Larq"),
        ({"W": np.array([print], dtype=object)}, "pickled objects"),
    ],
)
def test_weights_that_are_not_accounted_for_are_refused(tmp_path, arrays, message):
    with pytest.raises(InputError, match=message):
        labels(npz(tmp_path, arrays))


def test_a_pruned_weight_stays_zero(tmp_path):
    model = load(FOLDER / "weights" / "zero-weights.npz", assume_sign=True)
    assert model.classifier.predict(all_entities(3)).tolist() == all_entities(3)[:, 0].tolist()
    first, last = W1 * (abs(W1) > 0.5), W3 * (abs(W3) > 0.2)
    hidden = np.sign((2.0 * all_entities(7) - 1) @ np.sign(first).T)
    assert (hidden == 0).any()
    expected = (hidden @ np.sign(last).T).argmax(axis=1).tolist()
    assert labels(npz(tmp_path, {"fc1.weight": first, "fc2.weight": last})) == expected


def numbered(folder, layers):
    """As Keras 3 saves weights."""
    with h5py.File(folder / "net.weights.h5", "w") as file:
        for name, variables in layers.items():
            file.create_group(f"layers/{name}/vars").update({str(k): values for k, values in enumerate(variables)})
    return folder / "net.weights.h5"


@pytest.mark.parametrize(
    ("layer", "variables", "message"),
    [
        ("batch_normalization", list(NORM.values()), "don't tell where batch norm"),
        ("re_lu", [], "'re_lu' is no part of a chain of signs"),
        ("subtract", [], "'subtract' is no part"),
        ("ste_tern_1", [], "'ste_tern_1' is no part"),
    ],
)
def test_keras_weights_that_leave_the_chain_open_or_belie_it_are_refused(tmp_path, layer, variables, message):
    dense = {"dense": [W1.T, B1], "dense_1": [W2.T], "dense_2": [W3.T]}
    assert labels(numbered(tmp_path, dense)) == forward()
    with pytest.raises(InputError, match=message):
        labels(numbered(tmp_path, dense | {layer: variables}))


def test_a_huge_declared_array_is_not_allocated(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (2**30, 2**10)})
    with zipfile.ZipFile(tmp_path / "big.npz", "w") as archive:
        archive.writestr("a.npy", header.getvalue())
    with pytest.raises(InputError, match="damaged"):
        labels(tmp_path / "big.npz")


class Planted:
    def __init__(self, folder):
        self.folder = folder

    def __reduce__(self):
        return os.mkdir, (str(self.folder),)


@pytest.mark.parametrize("protocol", [2, 4])
@pytest.mark.parametrize("zipped", [False, True])
def test_a_pickle_that_names_anything_else_is_refused_and_not_run(tmp_path, zipped, protocol):
    data, path = pickle.dumps({"weight": Planted(tmp_path / "made")}, protocol), tmp_path / "model.pt"
    path.write_bytes(data)
    if zipped:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("model/data.pkl", data)
    with pytest.raises(InputError, match=r"names \w+\.mkdir, which is not on the list"):
        labels(path)
    assert not (tmp_path / "made").exists()


def test_an_endless_pickle_passes_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("explorer.formats.trained.pickles.MAX_WORK", 100)
    (tmp_path / "long.pt").write_bytes(pickle.dumps(list(range(200)), 2))
    with pytest.raises(LimitError, match="steps in reading a pickle"):
        labels(tmp_path / "long.pt")


@pytest.mark.parametrize("name", ["larq_b_epsilon.h5", "larq_h_ternary.h5", "larq_f_bn.keras"])
@pytest.mark.parametrize("opened", ["net.json", "net.weights.h5"])
def test_an_architecture_beside_its_weights_needs_no_assumption(tmp_path, name, opened):
    if name.endswith(".keras"):
        with zipfile.ZipFile(FOLDER / name) as archive:
            config = json.loads(archive.read("config.json"))
            (tmp_path / "net.weights.h5").write_bytes(archive.read("model.weights.h5"))
    else:
        with h5py.File(FOLDER / name) as whole, h5py.File(tmp_path / "net.weights.h5", "w") as weights:
            config = json.loads(whole.attrs["model_config"])
            for layer in whole["model_weights"]:
                whole.copy(f"model_weights/{layer}", weights)
    (tmp_path / "net.json").write_text(json.dumps(config | {"keras_version": "2.15.0"}), encoding="utf-8")
    model = load(tmp_path / opened)
    expected = np.loadtxt(FOLDER / f"{name}.labels.txt")
    assert np.array_equal(model.classifier.predict(all_entities(model.n_features)), expected)
    assert not model.notes


def test_a_checkpoint_in_the_older_format_gives_its_state_dict():
    older, zipped = (load(FOLDER / name, assume_sign=True) for name in ("torch_older_format.pt", "torch_b_bn.pt"))
    assert older.classifier == zipped.classifier
