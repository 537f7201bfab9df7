"""Files that the training tools saved themselves."""

import csv
import json
from pathlib import Path

import h5py
import numpy as np
import onnx
import pytest
from click.testing import CliRunner

from explorer.cli import program
from explorer.errors import InputError
from explorer.formats.models import AssumptionsNeeded, InputsNeeded, load
from explorer.model.convolution import Convolution, Pooling
from explorer.model.entities import all_entities
from explorer.model.layers import Layer

FOLDER = Path(__file__).parents[2] / "fixtures" / "models"
MANIFEST = list(csv.DictReader((FOLDER / "MANIFEST.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
WIDER = list(csv.DictReader((FOLDER / "wider" / "MANIFEST.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
CAUSES = {
    "larq_e_bn_v3.weights.h5": "--assume-sign.*is β.*model.save",
    "larq_e_ternary_weights_only.h5": "--assume-sign.*ternary",
    "larq_i_relu.h5": "'quant_dense'.*relu.*more than two values",
    "torch_b_bn.pt": r"only weights.*torch\.onnx\.export",
    "torch_b_bn.safetensors": r"only weights.*torch\.onnx\.export",
    "torch_relu.onnx": "Relu.*more than two values",
    "keras3_own_function.keras": "'ste_sign' is your own code",
    "keras3_own_layer.h5": "QuantDense.*your own code",
    "keras3_own_sign.keras": "SteSign.*your own code",
    "onnx/multithreshold_rank3.onnx": "no data_layout, and qonnx's versions disagree",
    "onnx/sign_by_data.onnx": r"assigning to \.data.*write x = x\.sign\(\)",
    "onnx/sign_by_data_unclipped.onnx": r"no step lies between its layers.*write x = x\.sign\(\)",
    "weights/brevitas_names.pt": r"'0\.weight_quant' is Brevitas's.*export QONNX",
    "weights/input-norm.npz": "whether a sign follows batch norm 'bn0' on the input; export",
    "wider/torch_fed_0_1_a.onnx": "--inputs=0,1",
    "wider/torch_real_inputs_a.onnx": "--inputs=real",
}
OUTSIDE_THE_MANIFEST = [
    *("integer_division.onnx", "keras3_lora.h5"),
    *("keras3_normalization.keras", "keras3_ops_sign.keras", "keras3_rescaling.keras"),
]


def files(*outcomes):
    return [row["file"] for row in MANIFEST if row["expected"] in outcomes]


def labels(model):
    return model.classifier.predict(all_entities(model.n_features))


def tool_labels(name):
    return np.loadtxt(FOLDER / f"{name}.labels.txt")


@pytest.mark.parametrize(
    "name", [name for name in files("loads", "either") if name not in CAUSES] + OUTSIDE_THE_MANIFEST
)
def test_every_label_is_the_tools_own_and_no_near_tie_is_claimed(name):
    try:
        model = load(FOLDER / name)
    except InputsNeeded:
        model = load(FOLDER / name, inputs=(-1, 1))
    assert np.array_equal(labels(model), tool_labels(name))
    assert "float32 rounding" not in " ".join(model.notes)


@pytest.mark.parametrize("name", sorted({*files("refused"), *CAUSES}))
def test_a_refusal_names_the_file_and_the_cause(name):
    with pytest.raises(InputError, match=f"{name}: .*{CAUSES[name]}"):
        load(FOLDER / name)


@pytest.mark.parametrize(
    "name", [*files("assume-sign"), "larq_e_bn_v3.weights.h5", "torch_b_bn.pt", "torch_b_bn.safetensors"]
)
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
    assert all((abs(layer.weights) == 1).all() for layer in load(FOLDER / name, inputs=(-1, 1)).network.layers)


def test_the_papers_weights_give_4096_models(reference_data):
    found = labels(load(reference_data / "paper-weights.h5", assume_sign=True))
    assert found.sum() == 4096


def predicted(path, entities, *options):
    result = CliRunner().invoke(program, ["predict", str(path), "--entities", str(entities), "--json", *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["labels"]


@pytest.mark.parametrize("row", [row for row in WIDER if "real" not in row["option"]], ids=lambda row: row["file"])
def test_the_command_line_gives_the_tools_labels_for_wider_networks(row):
    folder = FOLDER / "wider"
    found = predicted(folder / row["file"], folder / row["entities"], *row["option"].split())
    assert found == tool_labels(f"wider/{row['file']}").tolist()


@pytest.mark.parametrize(
    ("name", "kinds", "grid"),
    [
        ("torch_conv_pad_pool_legacy.onnx", [Convolution, Pooling, Layer], (6, 6)),
        ("torch_conv_1d_legacy.onnx", [Convolution, Pooling, Layer], None),
        ("torch_conv_depthwise_dynamo.onnx", [Convolution, Layer], None),
        ("larq_conv_pad_ones.keras", [Convolution, Layer], None),
        ("larq_conv_stride.h5", [Convolution, Convolution, Layer], (8, 8)),
    ],
)
def test_convolutions_stay_convolutions_and_a_picture_has_its_grid(name, kinds, grid):
    model = load(FOLDER / "wider" / name)
    assert ([type(layer) for layer in model.network.layers], model.grid) == (kinds, grid)


def test_a_unit_with_several_levels_is_marked_as_one():
    assert load(FOLDER / "wider" / "torch_levels_two_bit_legacy.onnx").network.layers[0].levels == (4,) * 5


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("TFC_1W1A.onnx", ""),
        ("TFC_1W2A.onnx", "--inputs=0,1"),
        ("finn_tfc.onnx", ""),
        ("larq_mnist_conv.h5", "--inputs=0,1"),
        ("npaq_mnist-16-bnn_16_2blk_2.pt", "--assume-sign"),
        ("npaq_mnist-16-bnn_16_4blk_1.pt", "--assume-sign"),
    ],
)
def test_published_networks_give_their_labels(reference_data, name, option):
    folder = reference_data / "networks"
    entities = FOLDER / "wider" / "rows-16.csv" if "npaq" in name else folder / "mnist-100.csv"
    assert predicted(folder / name, entities, *option.split()) == np.loadtxt(folder / f"{name}.labels.txt").tolist()


def test_a_published_pruned_network_gives_its_labels(reference_data):
    path = reference_data / "networks" / "npaq_sparse_20.pt"
    assert predicted(path, f"{path}.rows.csv", "--assume-sign") == np.loadtxt(f"{path}.labels.txt").tolist()


@pytest.mark.parametrize(
    ("name", "cause"), [("brevitas_TFC_1W1A.tar", "export QONNX"), ("input_norm_mnist.pt", "on the input")]
)
def test_published_weights_that_belie_the_assumptions_are_refused(reference_data, name, cause):
    with pytest.raises(InputError, match=cause):
        load(reference_data / "networks" / name, assume_sign=True)


@pytest.mark.parametrize(
    "path",
    sorted(path for folder in ("keras", "onnx", "weights") for path in (FOLDER / folder).glob("*.txt")),
    ids=lambda path: path.stem,
)
def test_further_layers_operators_and_checkpoints_give_their_labels(path):
    rows, classes = np.loadtxt(path, dtype=str).T
    entities = np.array([list(row) for row in rows]).astype(np.uint8)
    model = load(path.with_suffix(""), inputs=(-1, 1), assume_sign=path.parent.name == "weights")
    assert np.array_equal(model.classifier.predict(entities), classes.astype(int))


def test_a_sequential_model_of_early_keras_loads():
    with h5py.File(FOLDER / "keras" / "old-keras.h5") as file:
        scores = (2.0 * all_entities(2) - 1) @ file["out/out/kernel:0"][:, 0]
    assert np.array_equal(labels(load(FOLDER / "keras" / "old-keras.json", inputs=(-1, 1))), scores >= 0)


def test_finns_first_domain_loads():
    path = FOLDER / "onnx" / "old-finn-domain.onnx"
    threshold, weights = map(onnx.numpy_helper.to_array, onnx.load(path).graph.initializer)
    scores = np.where(2.0 * all_entities(3) - 1 >= threshold, 1, -1) @ weights[:, 0]
    assert np.array_equal(labels(load(path, inputs=(-1, 1))), scores >= 0)
