"""Files that the training tools saved themselves."""

import csv
from pathlib import Path

import numpy as np
import pytest

from explorer.errors import InputError
from explorer.formats.models import AssumptionsNeeded, load
from explorer.model.entities import all_entities

FOLDER = Path(__file__).parents[2] / "fixtures" / "models"
MANIFEST = list(csv.DictReader((FOLDER / "MANIFEST.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
CAUSES = {
    "larq_e_bn_v3.weights.h5": "order of the layers.*model.save",
    "larq_e_ternary_weights_only.h5": "--assume-sign.*ternary",
    "larq_i_conv.h5": "'quant_conv2d'.*not supported",
    "larq_i_relu.h5": "'quant_dense'.*relu.*more than two values",
    "larq_i_residual.h5": "'add'.*skip connections",
    "torch_b_bn.pt": r"pickle.*torch\.onnx\.export",
    "torch_b_bn.safetensors": r"only weights.*torch\.onnx\.export",
    "torch_c_sign_zero_dynamo.onnx": "Sign gives 0.*torch.where",
    "torch_c_sign_zero_legacy.onnx": "Sign gives 0.*torch.where",
    "torch_relu.onnx": "Relu.*more than two values",
}


def files(*outcomes):
    return [row["file"] for row in MANIFEST if row["expected"] in outcomes]


def labels(model):
    return model.classifier.predict(all_entities(model.n_features))


def tool_labels(name):
    return np.loadtxt(FOLDER / f"{name}.labels.txt")


@pytest.mark.parametrize("name", [name for name in files("loads", "either") if name not in CAUSES])
def test_every_label_is_the_tools_own_and_no_near_tie_is_claimed(name):
    model = load(FOLDER / name)
    assert np.array_equal(labels(model), tool_labels(name))
    assert "float32 rounding" not in " ".join(model.notes)


@pytest.mark.parametrize("name", sorted({*files("refused"), *CAUSES}))
def test_a_refusal_names_the_file_and_the_cause(name):
    with pytest.raises(InputError, match=f"{name}: .*{CAUSES[name]}"):
        load(FOLDER / name)


@pytest.mark.parametrize("name", files("assume-sign"))
def test_weights_alone_load_only_once_the_assumptions_are_confirmed(name):
    with pytest.raises(AssumptionsNeeded, match="--assume-sign"):
        load(FOLDER / name)
    model = load(FOLDER / name, assume_sign=True)
    assert np.array_equal(labels(model), tool_labels(name))
    assert "assumed" in model.notes[0]


@pytest.mark.parametrize("name", files("near-tie"))
def test_a_near_tie_is_reported(name):
    assert "float32 rounding" in " ".join(load(FOLDER / name).notes)


@pytest.mark.parametrize("name", ["brevitas_bn_plain_dynamo.onnx", "torch_ste_detach_legacy.onnx"])
def test_scaled_and_noisy_binary_weights_become_plus_and_minus_one(name):
    assert all((abs(layer.weights) == 1).all() for layer in load(FOLDER / name).network.layers)


def test_the_papers_weights_give_4096_models(reference_data):
    found = labels(load(reference_data / "paper-weights.h5", assume_sign=True))
    assert found.sum() == 4096
