"""Several thresholds on one column.

A network is trained on the thermometer code, which has a bit "above t" per threshold t, and so knows the order of
the bins. It is then rewritten over the bins as a one-hot group, which is one player with no impossible values.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from explorer.errors import InputError
from explorer.model.features import Feature, Group, one_hot_groups
from explorer.model.layers import Layer
from explorer.model.network import Network

MAX_BINS = 32


def check_count(n_bins: int) -> None:
    if n_bins not in range(2, MAX_BINS + 1):
        raise InputError(f"a column can have from 2 to {MAX_BINS} bins")


def cuts(quantiles: Sequence[float], n_bins: int) -> list[float]:
    """Round thresholds that put about as many of these rising values in each bin. Equal values stay together."""
    values, found = np.array(quantiles), []
    for remaining in range(n_bins, 1, -1):
        place, slack = max(len(values) // remaining - 1, 0), len(values) // (10 * remaining)
        place = min(place, int(np.searchsorted(values, values[-1])) - 1)  # something must be left above
        if place < 0:
            break
        above = min(int(np.searchsorted(values, values[place], "right")), len(values) - 1)
        high = min(values[min(max(place + slack, above), len(values) - 1)], values[-1])
        found.append(_roundest(float(values[max(place - slack, 0)]), float(values[place]), float(high)))
        values = values[values > found[-1]]
    return found


def _roundest(low: float, value: float, high: float) -> float:
    """`value` with as few digits as keep it from `low` up to, but not at, `high`."""
    size = math.floor(math.log10(abs(value))) if value else 0
    for digits in range(-size, 16 - size) if size < 300 else ():
        if low <= round(value, digits) < high:
            return round(value, digits)
    return value


def binned_groups(features: Sequence[Feature]) -> list[Group]:
    """A plan lists each one's bins from the lowest up."""
    return [group for group in one_hot_groups(features) if group.ranks]


def over_bins(network: Network, groups: Sequence[Group]) -> Network:
    """The same classifier over one-hot bins, from one over their thermometer code with no weight on the lowest.

    With steps w₁, w₂, … and cₖ = w₁ + … + wₖ, bin k gives the sum 2cₖ − Σw. Weights cₖ on the ±1 inputs of the
    one-hot code give 2cₖ − Σc, and the bias makes up the difference.
    """
    if not groups:
        return network
    first = network.layers[0]
    weights, shifts = first.weights.copy(), np.zeros(len(first), dtype=np.int64)
    for group in groups:
        members = list(group.members)
        steps = weights[:, members]
        heights = np.cumsum(steps, axis=1)
        # Exactly one bin is on, so any amount can be taken off them all. The median leaves the smallest weights.
        level = 0 * shifts if group.or_none else np.sort(heights, axis=1)[:, len(members) // 2]
        weights[:, members] = heights - level[:, None]
        shifts += weights[:, members].sum(axis=1) + 2 * level - steps.sum(axis=1)
    biases = tuple(bias + Fraction(shift) for bias, shift in zip(first.biases, shifts.tolist(), strict=True))
    return Network((Layer(weights, biases), *network.layers[1:]))
