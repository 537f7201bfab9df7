"""Read a network's last layer as a label or a class."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np

from explorer.errors import InputError, located
from explorer.formats.trained import operators
from explorer.formats.trained.signal import Signal, Tensor
from explorer.formats.trained.steps import find_steps, probes
from explorer.formats.trained.sums import EPSILON, Sums, reaches, to_integers
from explorer.model.model import Model
from explorer.model.network import Layer, Network

SATURATION = {operators.sigmoid: 12.0, np.tanh: 6.0, operators.softsign: 1e3}
"""Increasing functions that pass their midpoint at 0, and the argument from which float32 blurs them."""
MAX_COMPARED_CLASSES = 64


def to_model(output: Tensor, name: str) -> Model:
    if not isinstance(output, Signal) or not output.stage.sums:
        raise InputError("no dense layer lies between the input and the output")
    stage, sums = output.stage, output.stage.sums
    with located(f"the output comes from {output.place}"):
        layer, notes = (_label if stage.width == 1 else _scores)(output, sums)
    return Model.of(Network((*stage.layers, layer)), name, notes)


def _unsquashed(output: Signal) -> tuple[Signal, float]:
    """The signal before a closing sigmoid or the like, and where that saturates."""
    if not output.operations or output.operations[-1].function not in SATURATION:
        return output, np.inf
    return replace(output, operations=output.operations[:-1]), SATURATION[output.operations[-1].function]


def _label(output: Signal, sums: Sums) -> tuple[Layer, tuple[str, ...]]:
    logit, _ = _unsquashed(output)
    cut = 0.0 if logit is not output else _cut(output, sums)
    steps = find_steps(sums, lambda products: np.where(logit(products) >= cut, 1.0, -1.0))
    return steps.layer, output.stage.notes_with(steps)


def _cut(output: Signal, sums: Sums) -> float:
    """The least output that means label 1: ½ for a probability or a 0/1 step, and 0 for a signed value."""
    far = 2.0**30 * (1 + sums.reach * sums.scales)
    low, high = np.sort(output(np.array([-far, far]))[:, 0])
    if low < 0 < high or (low == high and not 0 <= low < 0.5):
        return 0.0
    if np.allclose([low, high], [0, 1]):
        return 0.5
    raise InputError(
        "it is neither a signed score nor a probability, so it has no evident threshold; "
        "end the network with a linear output, a sigmoid or a sign"
    )


def _scores(output: Signal, sums: Sums) -> tuple[Layer, tuple[str, ...]]:
    stage = output.stage
    scores, saturation = _unsquashed(output)
    # So far out the intercept is lost in rounding, and equal slopes come out exactly equal.
    intercepts, far = scores(np.repeat([[0.0], [2.0**200]], stage.width, axis=1))
    slopes = far / 2.0**200
    products = probes(sums) * sums.scales + sums.offsets
    values = scores(products)
    sizes = np.abs(slopes * products).max(axis=0) + np.abs(intercepts)
    if not (np.isfinite(sizes) & (np.abs(values - (slopes * products + intercepts)) <= 1e-9 * sizes)).all():
        raise InputError("class scores must be linear in their sums, up to a closing softmax, sigmoid or tanh")
    real = (slopes * sums.scales)[:, None] * sums.weights
    weights, scale = to_integers(real)
    biases = slopes * sums.offsets + intercepts
    layer = Layer.from_real(weights.tolist(), [Fraction(b) / Fraction(scale) for b in biases], one_scale=True)

    slack = np.abs(slopes) * sums.slack + np.abs(real - scale * weights).sum(axis=1)
    doubts = (slack + 2 * EPSILON * sizes) / scale
    for j, k in combinations(range(min(stage.width, MAX_COMPARED_CLASSES)), 2):
        lead, doubt = (biases[k] - biases[j]) / scale, doubts[j] + doubts[k]
        exact = slack[j] == slack[k] == 0 and slopes[j] == slopes[k] and lead.is_integer()
        if not exact and reaches(weights[j] - weights[k], lead - doubt, lead + doubt) is not False:
            return layer, (*stage.notes, stage.near_tie(f"the score of class {j}", f"that of class {k}"))
    if (values.max(axis=0) > saturation).sum() > 1 or values.min(axis=0).max() < -saturation:
        return layer, (*stage.notes, stage.near_tie("one saturated output", "another"))
    return layer, stage.notes
