"""A model from the arrays that a program has at hand."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from explorer.errors import InputError, counted, located
from explorer.model.model import Model
from explorer.model.network import Network, check_shape


def from_arrays(weights: Sequence[Any], biases: Sequence[Any], names: Sequence[str] | None = None) -> Model:
    """A matrix and a vector for each layer, with a row per neuron. A neuron gives +1 if w·x + b ≥ 0, for x of ±1.

    A float counts as the decimal that it prints as, so 0.1 + 0.2 - 0.3 is a tie, as it is in a model file.
    """
    if len(weights) != len(biases):
        raise InputError(f"there are weights for {counted(len(weights), 'layer')}, and biases for {len(biases):,}")
    layers = []
    for number, (matrix, vector) in enumerate(zip(weights, biases, strict=True), start=1):
        with located(f"layer {number}"):
            matrix, vector = _numbers(matrix, "weights", 2), _numbers(np.atleast_1d(vector), "biases", 1)
            check_shape(matrix.shape[::-1])
            if len(vector) != len(matrix):
                raise InputError(
                    f"{counted(len(vector), 'bias', 'biases')} for {counted(len(matrix), 'row')} of weights; "
                    "the matrix needs a row per neuron"
                )
            layers.append((_exact(matrix), _exact(vector)))
    model = Model.of(Network.from_real(layers), "From arrays")
    return model if names is None else model.renamed([str(name) for name in names])


def _numbers(values: Any, what: str, dimensions: int) -> np.ndarray:
    form = "a matrix of numbers with a row per neuron" if dimensions == 2 else "a vector of numbers"
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the {what} must be {form}, but the rows differ in length") from None
    if array.ndim != dimensions or array.dtype.kind not in "iuf":
        raise InputError(f"the {what} must be {form}, not an array of {array.dtype} with shape {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"the {what} hold {array[~np.isfinite(array)][0]}, which is not a finite number")
    return array


def _exact(array: np.ndarray) -> Any:
    distinct, places = np.unique(array, return_inverse=True)
    numbers = [int(value) if value == math.floor(value) else Decimal(str(value)) for value in distinct]
    return np.array(numbers, dtype=object)[places].reshape(array.shape).tolist()
