"""Replay a Keras model's configuration: which layer feeds which, in models and in the models inside them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats.trained.inputs import Inputs
from explorer.formats.trained.keras_activations import LARQ_LAYERS, Dialect, Entry
from explorer.formats.trained.keras_layers import Call, numbers, run
from explorer.formats.trained.keras_store import Address, Store
from explorer.formats.trained.refusals import malformed
from explorer.formats.trained.signal import Signal, Tensor

MAX_ENTRIES = 2000
MAX_NESTING = 16
_MODELS = ("Sequential", "Functional", "Model")
_OPERAND_KEYWORDS = ("inputs", "condition", "x", "xs", "x1", "x2")


def replay(model: Entry, store: Store, dialect: Dialect, inputs: Inputs) -> Signal:
    """The model's output."""
    entries = [part for part in _parts(model) if isinstance(part, dict) and "class_name" in part]
    budget.at_most(len(entries), 10 * MAX_ENTRIES, "entries in the configuration")
    for entry in entries:
        if entry["class_name"] == "Sequential" and isinstance(entry["config"], list):  # before Keras 2.2.3
            entry["config"] = {"name": entry.get("name", "sequential"), "layers": entry["config"]}
    if dialect.class_of(model) not in _MODELS or "layers" not in model["config"]:
        raise InputError(
            f"the model is of the class {model['class_name']}, whose layers are joined by code that the file "
            "doesn't hold; save a Sequential or Functional model, or export it to ONNX"
        )
    dialect = replace(
        dialect,
        larq=any(dialect.class_of(entry) in LARQ_LAYERS for entry in entries),
        layouts=frozenset(filter(None, (part.get("data_format") for part in _parts(model) if isinstance(part, dict)))),
    )
    output = _run_model(model, Signal.input([1, *_input_shape(model)[1:]], inputs), (), store, dialect)
    store.check_all_read()
    return output


def _input_shape(model: Entry) -> list[int]:
    first = model["config"]["layers"][0]
    shape = (
        first["config"].get("batch_input_shape")
        or first["config"].get("batch_shape")
        or model["config"].get("build_input_shape")
        or model.get("build_config", {}).get("input_shape")
    )
    if not shape and "layers" in first["config"]:
        return _input_shape(first)
    if not shape or None in shape[1:]:
        raise InputError("the number of features is left open; give the model an Input with a fixed shape")
    return shape


def _run_model(model: Entry, x: Signal, address: Address, store: Store, dialect: Dialect) -> Signal:
    """Keras lists each layer after those that feed it."""
    layers, is_chain = model["config"]["layers"], model["class_name"] == "Sequential"
    budget.at_most(len(layers), MAX_ENTRIES, "Keras layers")
    budget.at_most(len(address), MAX_NESTING, "models inside one another")
    if not is_chain and sum(layer["class_name"] == "InputLayer" for layer in layers) != 1:
        raise InputError("the model must have exactly one input")
    outputs: dict[str, Signal] = {}
    seen: Counter[str] = Counter()
    last = x
    for layer in layers:
        kind, name = dialect.class_of(layer), layer["config"]["name"]
        filed_as = "functional" if kind == "Model" else layer["class_name"].lower()
        own = (*address, (name, filed_as, seen[filed_as]))
        seen[filed_as] += 1
        title = f"layer {name!r} ({kind.removeprefix('own ')})"
        with located(title), malformed("its configuration or weights don't fit"):
            operands: list[Tensor]
            if is_chain:
                operands = [last]
            elif kind == "InputLayer":
                operands = [x]
            else:
                operands = _operands(layer, outputs)
            call = Call(layer, kind, title, operands, dialect, store, own)
            last = _run_model(layer, call.x, own, store, dialect) if kind in _MODELS else run(call)
        outputs[name] = last
    if is_chain:
        return last
    results = list(_sources(model["config"]["output_layers"]))
    if len(results) != 1:
        raise InputError("the model must have exactly one output")
    return outputs[results[0]]


def _operands(layer: Entry, outputs: dict[str, Signal]) -> list[Tensor]:
    """All that the layer is called with, in order: other layers' outputs, and constants."""
    if len(layer["inbound_nodes"]) != 1:
        raise InputError("it is shared between several places, which is not supported")
    (call,) = layer["inbound_nodes"]
    if isinstance(call, dict):
        arguments, keywords = list(call["args"]), dict(call["kwargs"])
    else:  # Keras 2 repeats the keywords with each tensor
        arguments = [call]
        keywords = {key: value for part in _parts(call) if isinstance(part, dict) for key, value in part.items()}
    if keywords.pop("training", None):
        raise InputError("it is called with training=True, so an entity has no fixed label")
    arguments += [keywords.pop(key) for key in _OPERAND_KEYWORDS if key in keywords]
    for key, value in keywords.items():
        if any(part is not None and not isinstance(part, list) for part in _parts(value)):
            raise InputError(f"it is called with the argument {key!r}, which is not supported")
    return [tensor for argument in arguments for tensor in _tensors(argument, outputs)]


def _tensors(argument: Any, outputs: dict[str, Signal]) -> list[Tensor]:
    match argument:
        case ["_CONSTANT_VALUE", _, value, *_]:
            return [numbers(value)]
        case [str(layer), int(), int(), *_] | {"config": {"keras_history": [str(layer), *_]}}:
            return [outputs[layer]]
        case [*parts] | {"class_name": "__tuple__", "config": {"value": [*parts]}} if any(_sources(parts)):
            return [tensor for part in parts for tensor in _tensors(part, outputs)]
    return [numbers(argument)]


def _parts(tree: Any) -> Iterator[Any]:
    yield tree
    if isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _parts(branch)


def _sources(tree: Any) -> Iterator[str]:
    """Keras 2 and 3 nest their references to tensors differently, but each is [layer, call, output, …]."""
    for part in _parts(tree):
        match part:
            case [str(layer), int(), int(), *_]:
                yield layer
