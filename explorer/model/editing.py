"""Changes to a model's network. Each gives a new model, or says in an InputError why it can't.

One that changes the features or the classes leaves the entities behind, for `workspace/editing.py` to carry over.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count
from typing import TypeVar

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.model.classifier import Classifier
from explorer.model.convolution import Convolution
from explorer.model.features import Feature
from explorer.model.layers import Layer, Neurons
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.scaling import WEIGHT_GRID, Real

T = TypeVar("T")
_MAX_PRODUCT = 2**21
"""The multiplications that removing a layer may take, as they are exact and happen on a click."""


def is_reshapable(network: Network) -> bool:
    """Inputs, neurons and layers can be added and removed where all layers are dense."""
    return all(isinstance(layer, Layer) for layer in network.layers)


# Inputs.


def add_input(model: Model) -> Model:
    first, *later = _layers(model)
    taken = {*model.feature_names, *(name for layer in (first, *later) for name in layer.names)}
    name = next(name for i in count(model.n_features + 1) if (name := f"x{i}") not in taken)
    layers = _with_new_input(first, is_last=not later), *later
    return with_inputs(model, Network(tuple(layers)), [*model.feature_names, name])


def remove_input(model: Model, index: int) -> Model:
    first, *later = _layers(model)
    if model.n_features == 1:
        raise InputError("a network needs at least one input")
    layers = replace(first, weights=np.delete(first.weights, index, axis=1)), *later
    return with_inputs(model, Network(tuple(layers)), _without(model.feature_names, index))


def with_inputs(model: Model, classifier: Classifier, names: Sequence[str]) -> Model:
    """Another classifier, such as a retyped formula, on features of these names. Those that stay keep their rules."""
    if tuple(names) == model.feature_names:
        return replace(model, classifier=classifier)
    known = {feature.name: feature for feature in model.features}
    for group in model.groups:
        members = [model.feature_names[i] for i in group.members]
        if not set(members) <= set(names):  # a row of a removed category is now in none
            known |= {name: replace(known[name], or_none=True) for name in members}
    features = tuple(known.get(name, Feature(name)) for name in names)
    return replace(model, classifier=classifier, features=features, grid=None, colour=(), entities=None, weights=())


# Neurons. In the last layer, they stand for classes.


def add_neuron(model: Model, number: int) -> Model:
    """A majority vote of the layer's inputs, which the next layer counts in favour."""
    layers = _layers(model)
    if number == len(layers) - 1:
        return _add_class(model, layers)
    layers[number] = _with_new_row(layers[number], 1)
    layers[number + 1] = _with_new_input(layers[number + 1], is_last=number + 2 == len(layers))
    return _with_layers(model, layers)


def remove_neuron(model: Model, number: int, neuron: int) -> Model:
    """A unit with several levels goes as a whole."""
    layers = _layers(model)
    layer = layers[number]
    is_last = number == len(layers) - 1
    if is_last and len(layer) <= 2:
        raise InputError("a classifier needs two classes")
    if len(layer.units) == 1:
        raise InputError("a layer needs at least one neuron; remove the layer instead")
    unit = layer.unit_of[neuron]
    rows = layer.units[unit]
    layers[number] = replace(
        layer,
        weights=np.delete(layer.weights, rows, axis=0),
        biases=(*layer.biases[: rows.start], *layer.biases[rows.stop :]),
        levels=_without(layer.levels, unit),
        names=_without(layer.names, unit),
    )
    if not is_last:
        layers[number + 1] = replace(layers[number + 1], weights=np.delete(layers[number + 1].weights, rows, axis=1))
        return _with_layers(model, layers)
    classes = _without([model.class_name(k) for k in range(model.n_classes)], neuron)  # the others keep their names
    if classes == tuple(f"class {k}" for k in range(len(classes))):
        classes = ()
    return replace(model, classifier=Network(tuple(layers)), classes=classes, target=None, entities=None)


def _add_class(model: Model, layers: list[Layer]) -> Model:
    scores = layers[-1]
    if len(scores) == 1:  # class 0 gets a score of its own, which loses just where the one neuron fired
        bias = Fraction(1, 2) - int(scores.thresholds[0])
        weights = np.vstack([np.zeros_like(scores.weights), scores.weights])
        names = ("", *scores.names) if scores.names else ()
        shift = scores.shift + float(Fraction(scores.scale or 0) * (scores.biases[0] - bias))  # class 1 keeps its score
        scores = replace(scores, weights=weights, biases=(Fraction(0), bias), names=names, shift=shift)
    layers[-1] = _with_new_row(scores, int(_typical(scores.weights.ravel(), scores.n_inputs)))
    classes = model.classes
    if classes:
        classes += (next(name for k in count(len(classes)) if (name := f"class {k}") not in classes),)
    return replace(model, classifier=Network(tuple(layers)), classes=classes)


# Layers.


def add_layer(model: Model, number: int) -> Model:
    """A layer before this one. Each of its neurons passes one input on, so no label changes."""
    layers = _layers(model)
    width = layers[number].n_inputs
    layers.insert(number, Layer.from_thresholds(np.eye(width, dtype=np.int64), [0] * width))
    return _with_layers(model, layers)


def remove_layer(model: Model, number: int) -> Model:
    """The next layer takes its inputs, by the product of the two layers' weights. That undoes `add_layer`."""
    layers = _layers(model)
    if number == len(layers) - 1:
        raise InputError("the output layer can't be removed")
    removed, following = layers[number], layers[number + 1]
    budget.at_most(removed.weights.size * len(following), _MAX_PRODUCT, "products of weights")
    # Python's integers can't overflow, and each removed neuron counts by its largest weight.
    largest = np.maximum(np.abs(removed.weights).max(axis=1), 1).astype(object)
    common = np.lcm.reduce(largest) if largest.max() < 2**10 else largest.max() * 2**10
    product = (following.weights.astype(object) * (common // largest)) @ removed.weights.astype(object)
    joined = Layer.from_real(
        product.tolist(),
        [bias * common for bias in following.biases],
        one_scale=number + 2 == len(layers),
        levels=following.levels,
        names=following.names,
    )
    if number + 2 == len(layers):
        joined = joined.in_units_of(following, common)
    return _with_layers(model, [*layers[:number], joined, *layers[number + 2 :]])


# Weights and names.


def set_weights(model: Model, number: int, neuron: int, changes: dict[int, Real], bias: Real | None = None) -> Model:
    """`changes` has new weights, by their place among the neuron's `inputs_of`."""
    network = _network(model)
    layer = network.layers[number]
    weights = [changes.get(place, old) for place, old in enumerate(layer.inputs_of(neuron)[1].tolist())]
    edited = network.with_neuron(number, neuron, weights, layer.biases[neuron] if bias is None else bias)
    return _with_layers(model, edited.layers)


def flip_weight(model: Model, number: int, neuron: int, source: int) -> Model:
    """Give the weight the other sign; for a source with several levels, the weights of them all."""
    network = _network(model)
    flipped: Sequence[int] = [source]
    if number and not isinstance(before := network.layers[number - 1], Convolution):
        flipped = before.units[before.unit_of[source]]
    sources, weights = (column.tolist() for column in network.layers[number].inputs_of(neuron))
    changes = {place: -weights[place] for place, i in enumerate(sources) if i in flipped}
    return set_weights(model, number, neuron, changes)


def name_model(model: Model, name: str) -> Model:
    if not name.strip():
        raise InputError("the model needs a name")
    return replace(model, name=name.strip())


def name_class(model: Model, k: int, name: str) -> Model:
    """An empty name brings back the default."""
    defaults = [f"class {j}" for j in range(model.n_classes)]
    classes = list(model.classes or defaults)
    classes[k] = name.strip() or defaults[k]
    if classes.count(classes[k]) > 1:
        raise InputError(f"another class is named {classes[k]!r}")
    return replace(model, classes=() if classes == defaults else tuple(classes))


def name_unit(model: Model, number: int, unit: int, name: str) -> Model:
    """An empty name brings back the default."""
    network = _network(model)
    layer = network.layers[number]
    names = list(layer.names or [""] * len(layer.units))
    names[unit] = name = name.strip()
    if name == network.unit_name(number, unit):
        return model
    others = (network.unit_name(k, j) for k, each in enumerate(network.layers) for j in range(len(each.units)))
    if name in model.feature_names or name in others:
        raise InputError(f"a feature or another neuron is named {name!r}")
    if re.fullmatch(r"h[0-9.]+|o[0-9]*", name):
        raise InputError(f"names like {name!r} are kept for the neurons that have none of their own")
    return _with_layers(model, network.with_layer(number, replace(layer, names=tuple(names))).layers)


def _network(model: Model) -> Network:
    if not model.network:
        raise InputError(f"{model.name} has no network to edit")
    return model.network


def _layers(model: Model) -> list[Layer]:
    network = _network(model)
    if not is_reshapable(network):
        raise InputError("inputs, neurons and layers can be added and removed only where all layers are dense")
    return [layer for layer in network.layers if isinstance(layer, Layer)]


def _with_layers(model: Model, layers: Sequence[Neurons]) -> Model:
    return replace(model, classifier=Network(tuple(layers)))


def _without(items: Sequence[T], index: int) -> tuple[T, ...]:
    return (*items[:index], *items[index + 1 :])


def _typical(weights: np.ndarray, inputs: int) -> np.ndarray:
    """The mean size of a weight along the last axis, at least 1, and small enough to keep sums within 64 bits."""
    return np.clip(np.abs(weights).mean(axis=-1), 1, WEIGHT_GRID // (2 * inputs)).astype(np.int64)


def _with_new_row(layer: Layer, weight: int) -> Layer:
    return replace(
        layer,
        weights=np.vstack([layer.weights, np.full(layer.n_inputs, weight)]),
        biases=(*layer.biases, Fraction(0)),
        levels=(*layer.levels, 2) if layer.levels else (),
        names=(*layer.names, "") if layer.names else (),
    )


def _with_new_input(layer: Layer, is_last: bool) -> Layer:
    weights = np.column_stack([layer.weights, _typical(layer.weights, layer.n_inputs)])
    if np.abs(weights).sum(axis=1).max() <= WEIGHT_GRID:
        return replace(layer, weights=weights)
    smaller = Layer.from_real(weights.tolist(), layer.biases, one_scale=is_last, levels=layer.levels, names=layer.names)
    return smaller.in_units_of(layer)
