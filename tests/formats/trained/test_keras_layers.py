"""The rarer Keras layers and activations, by class scores, against their libraries' definitions."""

import numpy as np
import pytest

from explorer.formats.models import load
from explorer.model.entities import all_entities
from tests.formats.trained.graphs import scores_of
from tests.formats.trained.test_keras import functional, layer, save_hdf5, sequential

SCALES = np.linspace(-7, 6, 8)
X = (2.0 * all_entities(8) - 1) * SCALES + 0.25
KERNEL = np.random.default_rng(0).normal(size=(8, 3)).astype("f4")
START = [
    layer("InputLayer", "input", batch_shape=[None, 8]),
    layer("Rescaling", "scale", scale=SCALES.tolist(), offset=0.25),
]
HEAD = layer("Dense", "head", units=3, use_bias=False)


def check(folder, config, expected, version="2.15.0", **variables):
    """`expected` is what the last layer should be given."""
    kernel = KERNEL[: expected.shape[1]]
    held = {name: (name, own) for name, own in {"head": {"kernel": kernel}, **variables}.items()}
    model = load(save_hdf5(folder, config, held, version), inputs=(-1, 1))
    assert scores_of(model, all_entities(8)) == pytest.approx(expected @ kernel, abs=1e-4)


def ramp(end):
    """From 0 at -end to 1 at end."""
    return np.interp(X, [-end, end], [0, 1])


def function(name, module):
    return {"class_name": "function", "config": name, "module": module}


@pytest.mark.parametrize(
    ("version", "kind", "activation", "expected"),
    [
        ("2.15.0", "Activation", "hard_sigmoid", ramp(2.5)),
        ("2.15.0", "Activation", function("hard_sigmoid", "builtins"), ramp(2.5)),
        ("3.8.0", "Activation", "hard_sigmoid", ramp(3)),
        ("2.15.0", "QActivation", "hard_sigmoid", ramp(1)),
        ("2.15.0", "QActivation", function("hard_sigmoid", "builtins"), ramp(1)),
        ("2.15.0", "QActivation", function("hard_sigmoid", "keras.activations"), ramp(2.5)),
        ("2.15.0", "Activation", function("hard_sigmoid", "qkeras.quantizers"), ramp(1)),
        ("2.15.0", "QActivation", "binary_sigmoid", X > 0),
        ("2.15.0", "QActivation", "quantized_bits(1)", np.sign(X)),
        ("2.15.0", "Activation", function("leaky_tanh", "larq.activations"), 0.2 * X + 0.8 * X.clip(-1, 1)),
        ("3.8.0", "Activation", "hard_tanh", 2 * ramp(1) - 1),
        ("3.8.0", "Activation", "softsign", X / (abs(X) + 1)),
        ("3.8.0", "Activation", "relu6", np.interp(X, [0, 6], [0, 6])),
        ("3.8.0", "Activation", "tanh", np.tanh(X)),
    ],
)
def test_an_activation_is_that_of_the_library_that_ran_it(tmp_path, version, kind, activation, expected):
    check(tmp_path, sequential([*START, layer(kind, "f", activation=activation), HEAD]), expected, version)


def test_a_dense_layer_of_qkeras_has_its_hard_sigmoid(tmp_path):
    dense = layer("QDense", "f", units=8, use_bias=False, bias_quantizer=None, activation="hard_sigmoid")
    config = sequential([*START, dense, layer("QActivation", "step", activation="quantized_relu(2)"), HEAD])
    check(tmp_path, config, np.rint(4 * ramp(1)).clip(0, 3) / 4, f={"kernel": np.eye(8)})


def test_a_normalization_may_be_inverted(tmp_path):
    undo = layer("Normalization", "f", axis=[-1], mean=list(range(8)), variance=4, invert=True)
    check(tmp_path, sequential([*START, undo, HEAD]), 2 * X + np.arange(8))


def test_prelu_has_a_slope_for_each_unit(tmp_path):
    slopes = np.linspace(-0.5, 0.9, 8)
    config = sequential([*START, layer("PReLU", "f"), HEAD])
    check(tmp_path, config, np.maximum(X, 0) + slopes * np.minimum(X, 0), f={"alpha": slopes})


def test_a_mask_of_none_is_passed_over(tmp_path):
    check(tmp_path, functional([*START, HEAD], mask=None), X)


def test_the_input_may_lie_in_an_inner_model(tmp_path):
    check(tmp_path, sequential([layer("Sequential", "inner", layers=START), HEAD]), X)


@pytest.mark.parametrize("module", ["keras.layers", "keras.src.ops.numpy"])
@pytest.mark.parametrize("kind", ["Maximum", "Minimum", "Multiply", "Subtract"])
def test_two_functions_of_the_same_units_are_merged(tmp_path, kind, module):
    entries = [*START, layer("Activation", "f", activation="tanh"), layer(kind, "merged") | {"module": module}, HEAD]
    config = functional(entries, keras_3=False)
    config["config"]["layers"][3]["inbound_nodes"][0].append(["scale", 0, 0, {}])
    check(tmp_path, config, getattr(np, kind.lower())(np.tanh(X), X))


PICTURE = X.reshape(-1, 4, 2)


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        (layer("GlobalAveragePooling1D", "f"), PICTURE.mean(axis=1)),
        (layer("GlobalAveragePooling1D", "f", data_format="channels_first"), PICTURE.mean(axis=2)),
        (
            layer("AveragePooling1D", "f", pool_size=[3], strides=[2], padding="same"),
            np.hstack([PICTURE[:, :3].mean(axis=1), PICTURE[:, 2:].mean(axis=1)]),
        ),
        (
            layer("MaxPooling1D", "f", pool_size=[3], padding="same"),
            np.hstack([PICTURE[:, :2].max(axis=1), PICTURE[:, 2:].max(axis=1)]),
        ),
    ],
)
def test_pooling_leaves_out_its_padding(tmp_path, pooling, expected):
    entries = [*START, layer("Reshape", "picture", target_shape=[4, 2]), pooling, layer("Flatten", "flat"), HEAD]
    check(tmp_path, sequential(entries), expected)
