"""Generated Keras files, checked against a forward pass in numpy."""

import io
import json
import struct
import zipfile

import h5py
import numpy as np
import pytest

from explorer import budget
from explorer.errors import InputError, LimitError
from explorer.formats.models import load
from explorer.model.entities import all_entities

RNG = np.random.default_rng(0)
FIRST, SECOND = RNG.normal(size=(8, 7)).astype("f4"), RNG.normal(size=(7, 3)).astype("f4")
BIAS, BETA, MEAN = RNG.normal(size=(3, 7)).astype("f4")
VARIANCE = RNG.uniform(0.5, 2, 7).astype("f4")
VARIABLES = {
    "hidden": ("quant_dense", {"kernel": FIRST, "bias": BIAS}),
    "norm": ("batch_normalization", {"beta": BETA, "moving_mean": MEAN, "moving_variance": VARIANCE}),
    "head": ("quant_dense_1", {"kernel": SECOND}),
}


def layer(kind, name, **config):
    return {"class_name": kind, "config": {"name": name, **config}}


def layers(*extra, weights="ste_sign", step="ste_sign"):
    policy = {"class_name": "DTypePolicy", "config": {"name": "float32"}}
    return [
        layer("InputLayer", "input", batch_shape=[None, 2, 4]),
        layer("Flatten", "flat", dtype=policy),
        layer("QuantDense", "hidden", units=7, input_quantizer=None, kernel_quantizer=weights),
        layer("BatchNormalization", "norm", axis=-1, scale=False, epsilon=0.5),
        *extra,
        layer("Dropout", "drop", rate=0.5),
        layer("QuantDense", "head", units=3, use_bias=False, input_quantizer=step, activation="softmax"),
    ]


def sequential(entries):
    return {"class_name": "Sequential", "config": {"layers": entries}}


def functional(entries, keras_3=True, **keywords):
    def call(source):
        tensor = {"config": {"shape": [None, 7], "keras_history": [source, 0, 0]}}
        return {"args": [tensor], "kwargs": keywords} if keras_3 else [[source, 0, 0, keywords]]

    names = [entry["config"]["name"] for entry in entries]
    linked = [entry | {"inbound_nodes": [call(names[k - 1])] if k else []} for k, entry in enumerate(entries)]
    output = [names[-1], 0, 0]
    return {
        "class_name": "Functional",
        "config": {"layers": linked, "output_layers": output if keras_3 else [output]},
    }


def save_hdf5(folder, config, held=VARIABLES, version=None):
    with h5py.File(folder / "model.h5", "w") as file:
        file.attrs["model_config"] = json.dumps(config)
        if version:
            file.attrs["keras_version"] = version
        for name, (_, variables) in held.items():
            group = file.create_group(f"model_weights/{name}")
            group.attrs["weight_names"] = list(variables)
            group.update(variables)
    return folder / "model.h5"


def save_archive(folder, config, separator="/"):
    weights = io.BytesIO()
    with h5py.File(weights, "w") as file:
        for kind, variables in VARIABLES.values():
            file.update({f"layers{separator}{kind}/vars/{k}": v for k, v in enumerate(variables.values())})
    with zipfile.ZipFile(folder / "model.keras", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("metadata.json", json.dumps({"keras_version": "3.8.0"}))
        archive.writestr("config.json", json.dumps(config))
        archive.writestr("model.weights.h5", weights.getvalue())
    return folder / "model.keras"


def save_on_windows(folder, config):
    return save_archive(folder, config, "\\")


def forward(kernel, step=np.sign):
    sums = (2.0 * all_entities(8) - 1) @ kernel + BIAS
    return (step((sums - MEAN) / np.sqrt(VARIANCE + 0.5) + BETA) @ SECOND).argmax(axis=1).tolist()


def labels(path):
    return load(path, inputs=(-1, 1)).classifier.predict(all_entities(8)).tolist()


@pytest.mark.parametrize("save", [save_hdf5, save_archive, save_on_windows])
@pytest.mark.parametrize("join", [sequential, functional, lambda entries: functional(entries, keras_3=False)])
def test_a_chain_loads_from_every_layout(tmp_path, save, join):
    assert labels(save(tmp_path, join(layers()))) == forward(np.sign(FIRST))


@pytest.mark.parametrize(
    ("quantizer", "kernel"),
    [
        (None, FIRST),
        (layer("NoOp", "q", precision=1), FIRST),
        ("magnitude_aware_sign", np.sign(FIRST) * abs(FIRST).mean(axis=0)),
        (layer("SteTern", "q", threshold_value=0.6), np.sign(FIRST) * (abs(FIRST) >= 0.6)),
        (layer("DoReFa", "q", k_bit=1, mode="weights"), np.sign(FIRST)),
    ],
)
def test_a_kernel_quantizer_is_applied(tmp_path, quantizer, kernel):
    assert labels(save_hdf5(tmp_path, sequential(layers(weights=quantizer)))) == forward(kernel)


@pytest.mark.parametrize(
    ("before", "quantizer", "step"),
    [
        (layer("ReLU", "relu", threshold=0.7), "ste_heaviside", lambda z: z > 0.7),
        (layer("LeakyReLU", "relu", alpha=0.3), layer("DoReFa", "q", k_bit=1), lambda z: z > 0.5),
        (layer("Identity", "same"), "ste_tern", lambda z: np.sign(z) * (abs(z) >= 0.05)),
        (layer("Identity", "same"), layer("DoReFa", "q", k_bit=2), lambda z: np.rint(3 * z.clip(0, 1)) / 3),
        (layer("Rescaling", "scale", scale=-2, offset=1), "swish_sign", lambda z: np.sign(1 - 2 * z)),
    ],
)
def test_all_that_lies_between_two_dense_layers_is_one_step(tmp_path, before, quantizer, step):
    assert labels(save_hdf5(tmp_path, sequential(layers(before, step=quantizer)))) == forward(np.sign(FIRST), step)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (sequential(layers(layer("Lambda", "mine", function="…"))), "'mine' .*never run"),
        (sequential(layers(layer("Activation", "act", activation="my_sign"))), "'act' .*'my_sign'"),
        (
            sequential(layers(layer("SteSign", "own", clip_value=1) | {"module": "mine"})),
            r"mine\.SteSign.*not supported",
        ),
        (sequential(layers(layer("Dropout", "half", dtype="mixed_float16"))), "'half' .*mixed_float16"),
        (sequential(layers(layer("Dense", "bare", units=7, use_bias=True))), "'bare' .*kernel is missing"),
        (sequential(layers(layer("Dropout", "x") | {"module": None})), "'x' .*your own code"),
        (sequential(layers(layer("ReLU", "odd", mirrored=True))), "'odd' .*'mirrored' is not supported"),
        (sequential(layers(layer("LSTM", "memory"))), "'memory' .*not supported"),
        (sequential([entry for entry in layers() if entry["config"]["name"] != "norm"]), "norm/beta.*no known part"),
        (sequential(layers(step="magnitude_aware_sign")), "'head' .*whole batch"),
        (sequential(layers(step="hard_tanh", weights=None)), "more than two values"),
        (functional(layers(), training=True), "training=True"),
        (functional(layers(), mask=[0.5]), "the argument 'mask'"),
        (layer("MyModel", "model"), "class MyModel"),
    ],
)
def test_what_cannot_be_represented_is_refused_by_name(tmp_path, config, message):
    with pytest.raises(InputError, match=message):
        load(save_hdf5(tmp_path, config))


@pytest.mark.parametrize("kind", ["Dense", "QuantDense", "QDense", "SteSign"])
def test_a_class_without_the_settings_of_its_namesake_is_the_users_own(tmp_path, kind):
    entries = layers()
    entries[2] = layer(kind, "hidden", units=7)
    with pytest.raises(InputError, match=rf"'hidden' \({kind}\).* is your own code"):
        labels(save_hdf5(tmp_path, sequential(entries)))


@pytest.mark.parametrize("kind", ["link", "virtual", "storage"])
def test_weights_in_another_file_are_not_followed(tmp_path, kind):
    other, raw = str(tmp_path / "other.h5"), tmp_path / "other.raw"
    with h5py.File(other, "w") as file:
        file["bias"] = BIAS
    raw.write_bytes(BIAS.tobytes())
    path = save_hdf5(tmp_path, sequential(layers()))
    with h5py.File(path, "r+") as file:
        group = file["model_weights/hidden"]
        del group["bias"]
        if kind == "link":
            group["bias"] = h5py.ExternalLink(other, "bias")
        elif kind == "storage":
            group.create_dataset("bias", (7,), "f4", external=[(str(raw), 0, 28)])
        else:
            layout = h5py.VirtualLayout((7,), "f4")
            layout[:] = h5py.VirtualSource(other, "bias", (7,))
            group.create_virtual_dataset("bias", layout)
    with pytest.raises(InputError, match="links to other files are not followed"):
        load(path)


def test_a_zeroed_string_heap_is_refused_instead_of_hanging_the_library(tmp_path):
    path = save_hdf5(tmp_path, sequential(layers()))
    data = bytearray(path.read_bytes())
    first_entry = data.index(b"GCOL") + 16
    data[first_entry : first_entry + 16] = bytes(16)
    path.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        load(path)


@pytest.mark.parametrize("version", ["earliest", "latest"])
@pytest.mark.parametrize("attribute", ["model_config", "keras_version", "layer_names", "weight_names"])
def test_a_string_that_claims_gigabytes_is_refused_before_the_library_allocates_them(tmp_path, attribute, version):
    path = tmp_path / "model.h5"
    with h5py.File(path, "w", libver=version) as file:
        file.attrs[attribute] = ["short", "x" * 0xABC] if attribute.endswith("names") else "x" * 0xABC
    data = path.read_bytes()
    reference = struct.pack("<IQ", 0xABC, data.index(b"GCOL"))
    path.write_bytes(data.replace(reference, b"\xf0\xff\xff\xff" + reference[4:]))
    with pytest.raises(InputError, match="longer than the file"):
        load(path)


def test_a_string_of_an_unknown_kind_is_refused_instead_of_crashing_the_library(tmp_path):
    path = save_hdf5(tmp_path, sequential(layers()))
    data = bytearray(path.read_bytes())
    data[data.index(b"model_config") + 17] = 0x7F
    path.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        load(path)


def test_scales_that_could_run_along_either_axis_are_refused(tmp_path):
    entries = layers()
    entries[:1] = [
        layer("InputLayer", "input", batch_shape=[None, 2, 2, 2]),
        layer("Rescaling", "scale", scale=[1, 4], offset=0),
    ]
    with pytest.raises(InputError, match="along the first axis or the last"):
        load(save_hdf5(tmp_path, sequential(entries)))


@pytest.mark.parametrize("setting", ["scale_axis", "qnoise_factor"])
def test_a_qkeras_setting_of_zero_is_not_passed_over(tmp_path, setting):
    quantizer = {"class_name": "binary", "config": {"alpha": "auto", setting: 0}}
    with pytest.raises(InputError, match=f"{setting}=0"):
        load(save_hdf5(tmp_path, sequential(layers(weights=quantizer))))


def test_a_huge_declared_kernel_passes_a_limit(tmp_path):
    path = save_hdf5(tmp_path, sequential(layers()))
    with h5py.File(path, "r+") as file:
        del file["model_weights/head/kernel"]
        file.create_dataset("model_weights/head/kernel", (2**20, 2**20), "f4", chunks=(8, 8))
    with pytest.raises(LimitError, match=r"'head'.*unpacked"):
        load(path)


def test_an_archive_that_unpacks_past_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    path = save_archive(tmp_path, sequential(layers()))
    monkeypatch.setattr(budget, "MAX_MODEL_BYTES", path.stat().st_size)
    with pytest.raises(LimitError, match="unpacked"):
        load(path)
