"""Damaged files either load as a usable model or raise one of our own errors."""

import io
import json
import os
import random
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest

from explorer.errors import ExplorerError
from explorer.formats import json_model, json_text
from explorer.formats.models import load
from explorer.formats.trained.onnx_operators import OPERATORS

FOLDER = Path(__file__).parents[1] / "fixtures" / "models"
ROUNDS = int(os.environ.get("BNN_EXPLORER_FUZZ_ROUNDS", "90"))
ODD = [
    None,
    True,
    0,
    -1,
    3,
    2**70,
    1e308,
    1e-320,
    float("nan"),
    "",
    "1",
    "\ud800",
    "relu",
    [],
    [[]],
    [0, 1],
    {},
]
JSON = json.dumps(
    {
        "format": 1,
        "classes": ["no", "yes"],
        "grid": [1, 3],
        "target": {"column": "y", "above": 1},
        "features": ["a", {"name": "b", "column": "c", "above": 2.5}, {"column": "d", "equals": "e"}],
        "layers": [{"weights": [[1, -1, 1], [0.5, 1, 2]], "biases": [0.25, -1]}, {"weights": [[1, 1]]}],
        "entities": {"rows": ["010", "111"], "counts": [1, 2], "classes": [0, 1], "raw": {"c": [1, 3]}},
    }
).encode()
DIMACS = b"c var 1 age\np cnf 4 3\n1 -2 0\n2 3 -4 0\n-1 4 0\n"
REAL = json.dumps(
    {
        "format": 2,
        "real": {"weights": [[1, 2.5], [0, -1]], "thresholds": [0, 1], "entity": [1, 2], "reference": [0, 3]},
        "layers": [{"weights": [[1, 1]]}],
    }
).encode()
_arrays = io.BytesIO()
np.savez(_arrays, W1=np.ones((3, 4)), b1=np.ones(3), W2=np.ones((1, 3)))
NPZ = _arrays.getvalue()


def damage_bytes(data, rng, path):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(data)), rng.randrange(len(data))
        data[at : at + rng.choice([0, 1, 1, 1, 4])] = rng.choice([rng.randbytes(1), data[other : other + 1], b"9"])
    path.write_bytes(data)


def damaged_json(data, rng):
    document = json.loads(data)
    places, branches = [], [document]
    for branch in branches:
        for key in list(branch) if isinstance(branch, dict) else range(len(branch)):
            places.append((branch, key))
            branches += [branch[key]] if isinstance(branch[key], dict | list) else []
    branch, key = rng.choice(places)
    if rng.random() < 0.2:
        del branch[key]
    else:
        branch[key] = rng.choice(ODD)
    return json.dumps(document)


def damage_values(data, rng, path):
    path.write_text(damaged_json(data, rng), encoding="utf-8")


def damage_config(data, rng, path):
    path.write_bytes(data)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, damaged_json(member, rng) if name == "config.json" else member)


def damage_members(data, rng, path):
    """Inside a sound archive, whose checksums would otherwise catch it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice([name for name in members if name.endswith((".pkl", ".npy"))])
    damage_bytes(members[name], rng, path)
    members[name] = path.read_bytes()
    with zipfile.ZipFile(path, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)


def damage_graph(data, rng, path):
    proto = onnx.ModelProto.FromString(data)
    node, other = rng.choices(proto.graph.node, k=2)
    if rng.random() < 0.6:
        node.op_type = rng.choice(sorted(OPERATORS))
    else:
        node.input.insert(rng.randrange(3), rng.choice(["", *other.input]))
        del node.input[rng.randrange(1, 5) :]
    path.write_bytes(proto.SerializeToString())


@pytest.mark.parametrize(
    ("source", "damage"),
    [
        (JSON, damage_bytes),
        (JSON, damage_values),
        (DIMACS, damage_bytes),
        ("larq_f_bn.keras", damage_config),
        ("larq_f_bn.keras", damage_bytes),
        ("brevitas_int_qonnx_legacy.onnx", damage_bytes),
        ("torch_where_gt_3class_legacy.onnx", damage_graph),
        ("torch_ste_detach_legacy.onnx", damage_graph),
        ("wider/torch_conv_pad_pool_legacy.onnx", damage_graph),
        ("wider/torch_conv_pad_pool_legacy.onnx", damage_bytes),
        ("wider/torch_own_thresholds_a.onnx", damage_bytes),
        ("wider/torch_real_inputs_a.onnx", damage_graph),
        ("keras/keras3_first.keras", damage_config),
        ("keras/larq_nested.keras", damage_config),
        ("keras/qkeras_ternary.keras", damage_config),
        ("torch_b_bn.pt", damage_members),
        ("torch_older_format.pt", damage_bytes),
        ("torch_b_bn.safetensors", damage_bytes),
        (NPZ, damage_members),
        (REAL, damage_values),
    ],
    ids=lambda value: "text" if isinstance(value, bytes) else None,
)
def test_damage_gives_only_our_own_errors(tmp_path, source, damage):
    data = source if isinstance(source, bytes) else (FOLDER / source).read_bytes()
    path, refused = tmp_path / "model", 0
    for seed in range(ROUNDS):
        damage(data, random.Random(seed), path)
        try:
            model = load(path, assume_sign=True, inputs=[(-1, 1), None, "real"][seed % 3])
        except ExplorerError as error:
            assert str(error).startswith(str(path))
            refused += 1
            continue
        assert model.classifier.predict(np.ones((1, model.n_features), dtype=np.uint8))[0] < model.n_classes
        if model.network:
            saved = json_text.parse(json_model.to_text(model).encode())
            assert json_model.from_document(saved, "model").classifier == model.classifier
    assert refused
