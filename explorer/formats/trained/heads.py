"""Read a network's last layer as a label or a class."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from explorer.errors import InputError, located
from explorer.formats.trained import neurons, operators
from explorer.formats.trained.linear import EPSILON, NONE, spread
from explorer.formats.trained.signal import Signal, Tensor, apply
from explorer.formats.trained.steps import find_steps, probes
from explorer.formats.trained.sums import Sums, reaches, to_integers
from explorer.model.model import Model

SATURATION = {operators.sigmoid: 12.0, np.tanh: 6.0, operators.softsign: 1e3}
"""Increasing functions that pass their midpoint at 0, and the argument from which float32 blurs them."""
MAX_SEARCHED_PAIRS = 2016
"""Of classes. If more could tie, that is noted without the search for an input on which they do."""


def to_model(output: Tensor, name: str) -> Model:
    if isinstance(output, Signal) and output.stage.maxima:
        raise InputError(f"the output comes from {output.place}; end the network with a dense layer")
    if not isinstance(output, Signal) or output.stage.linear is None:
        raise InputError("no dense layer lies between the input and the output")
    with located(f"the output comes from {output.place}"):
        if (np.diff(output.order()) != 1).any():
            raise InputError("it reorders the classes, which is not supported")
        if output.stage.width == 1:
            _label(output)
        else:
            _scores(output)
    return output.stage.circuitry.model(name)


def _unsquashed(output: Signal) -> tuple[Signal, float]:
    """The signal before a closing sigmoid or the like, and where that saturates."""
    if not output.operations or output.operations[-1].function not in SATURATION:
        return output, np.inf
    return replace(output, operations=output.operations[:-1]), SATURATION[output.operations[-1].function]


def _label(output: Signal) -> None:
    """Add the neuron that fires for label 1."""
    logit, _ = _unsquashed(output)
    cut = 0.0 if logit is not output else _cut(output)
    label = apply("the label", lambda y: np.where(y >= cut, 1.0, -1.0), logit)
    if not neurons.takes_real_numbers(output):
        steps = find_steps(output.stage.sums, label)
        neurons.add_neurons(output, steps)
        output.stage.circuitry.units = _units(logit, bool(steps.falling[0]), int(steps.thresholds[0, 0]))
        return
    levels = neurons.real_neurons(label)
    off, on = levels.values[0].tolist()
    output.stage.circuitry.add_scores(levels.bits[0], np.array([[int(on - off) // 2]]), [Fraction(on + off) / 2])


def _units(logit: Signal, is_mirrored: bool, threshold: int) -> tuple[float | None, float]:
    """The scale and the shift from the label's neuron to the last value that is still linear in its sum."""
    sums = logit.stage.sums
    units: tuple[float | None, float] = None, 0.0
    for count in range(len(logit.operations) + 1):
        line = neurons.straight_line(replace(logit, operations=logit.operations[:count]))
        if line is None or abs(line[0][0]) < 1e-40:
            break
        slope, intercept = line[0][0], line[1][0]
        scale = slope * sums.scales[0] * (-1 if is_mirrored else 1)
        if scale > 0:  # a score rises towards label 1, unlike the -x in 1 / (1 + exp(-x))
            units = float(scale), float(slope * sums.offsets[0] + intercept + scale * threshold)
    return units


def _cut(output: Signal) -> float:
    """The least output that means label 1: ½ for a probability or a 0/1 step, and 0 for a signed value."""
    assert output.stage.linear
    far = 2.0**30 * (1 + output.stage.linear.sizes)
    low, high = np.sort(output(np.array([-far, far]))[:, 0])
    if low < 0 < high or (low == high and not 0 <= low < 0.5):
        return 0.0
    if np.allclose([low, high], [0, 1]):
        return 0.5
    raise InputError(
        "it is neither a signed score nor a probability, so it has no evident threshold; "
        "end the network with a linear output, a sigmoid or a sign"
    )


def _scores(output: Signal) -> None:
    """Add the layer of class scores, which must share one scale."""
    if neurons.takes_real_numbers(output):
        raise InputError("its class scores are linear in the real inputs, with no binary layer between them")
    stage, sums = output.stage, output.stage.sums
    scores, saturation = _unsquashed(output)
    products = sums.products(probes(sums))
    line = neurons.straight_line(scores)
    if line is None:
        raise InputError("class scores must be linear in their sums, up to a closing softmax, sigmoid or tanh")
    slopes, intercepts = line
    bits, rows = _on_shared_bits(sums)
    real = (slopes * sums.scales)[:, None] * rows
    weights, scale = to_integers(real)
    biases = slopes * sums.offsets + intercepts
    stage.circuitry.add_scores(bits, weights, [Fraction(bias) / Fraction(scale) for bias in biases])
    stage.circuitry.units = scale, 0.0

    sizes = np.abs(slopes * products).max(axis=0) + np.abs(intercepts)
    slack = np.abs(slopes) * sums.slack + np.abs(real - scale * weights).sum(axis=1)
    doubts = (slack + 2 * EPSILON * sizes) / scale
    reach, searched = np.abs(weights).sum(axis=1), 0
    for j in range(stage.width):
        leads, doubt = (biases - biases[j]) / scale, doubts + doubts[j]
        # The difference of two sums is an integer, so most pairs are settled by their biases alone.
        off = np.abs(leads - np.rint(leads))
        exact = (slack == 0) & (slack[j] == 0) & (slopes == slopes[j]) & (off == 0)
        possible = (off <= doubt) & (np.abs(leads) - doubt <= reach + reach[j]) & ~exact
        for k in (j + 1 + np.flatnonzero(possible[j + 1 :])).tolist():
            searched += 1
            span = leads[k] - doubt[k], leads[k] + doubt[k]
            if searched > MAX_SEARCHED_PAIRS or reaches(weights[j] - weights[k], *span) is not False:
                stage.circuitry.note_near_tie(stage.name, f"the score of class {j}", f"that of class {k}")
                return
    values = scores(products)
    if (values.max(axis=0) > saturation).sum() > 1 or values.min(axis=0).max() < -saturation:
        stage.circuitry.note_near_tie(stage.name, "one saturated output", "another")


def _on_shared_bits(sums: Sums) -> tuple[np.ndarray, np.ndarray]:
    """The bits that any unit reads, and the units' weights with a column for each."""
    bits = np.unique(sums.sources[sums.sources != NONE])
    columns = np.where(sums.sources == NONE, NONE, np.searchsorted(bits, sums.sources))
    return bits, spread(columns, sums.weights, len(bits))
