"""A network as the direct compiler reads it: just the neurons and weights that can change the label."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from explorer import budget
from explorer.model.layers import Wiring
from explorer.model.network import Network

_BYTES_PER_WIRE = 80
_MAX_REMAINDERS = 256
"""The search for dummies ends when a vote can stand in more ways than this. It would hardly find one."""
_LARGE_WEIGHTS, _FEW_WEIGHTS = 2**31, 26
"""Real weights become integers this large. So few of them have subset sums that can be listed, half at a time."""


@dataclass(frozen=True, eq=False)
class Pruned:
    """The *signals* are the features, and then the neurons layer by layer. The last neuron is the output."""

    n_features: int
    wiring: Wiring
    """Its neurons are counted from 0 through all layers, and its sources are signals."""
    needs: np.ndarray
    """needs[j, 1] is neuron j's d: the weight that must agree for it to fire. needs[j, 0] must disagree to stop it."""
    layers: list[range]
    """Each layer's neurons."""

    def __len__(self) -> int:
        return len(self.needs)

    @cached_property
    def starts(self) -> np.ndarray:
        """Neuron j's wires are those from starts[j] up to starts[j + 1]. Every neuron has one."""
        return np.searchsorted(self.wiring.neurons, np.arange(len(self) + 1))

    @cached_property
    def used(self) -> np.ndarray:
        """Whether each feature has a wire."""
        return np.bincount(self.wiring.sources[: self.starts[self.layers[0].stop]], minlength=self.n_features) > 0

    def over_inputs(self, combine: np.ufunc, values: np.ndarray) -> np.ndarray:
        """For each neuron, combine the values of the features that reach it, as with `np.minimum`."""
        signals = np.concatenate([values, np.empty((len(self), *values.shape[1:]), dtype=values.dtype)])
        for layer in self.layers:
            starts = self.starts[layer.start : layer.stop + 1]
            gathered = signals[self.wiring.sources[starts[0] : starts[-1]]]
            own = signals[self.n_features + layer.start : self.n_features + layer.stop]
            combine.reduceat(gathered, starts[:-1] - starts[0], axis=0, out=own)
        return signals[self.n_features :]


def prune(network: Network) -> Pruned | bool:
    """A network with one output, without its constant neurons and those that nothing hears; or its one label."""
    budget.reserve(
        _BYTES_PER_WIRE * sum(layer.n_wires for layer in network.layers), "listing the network's connections"
    )
    folded = _without_constants(network)
    if isinstance(folded, bool):
        return folded
    folded[-1] = _with_smaller_weights(*_without_dummies(*folded[-1]))

    for k in reversed(range(len(folded) - 1)):
        (neurons, sources, weights), needs = folded[k]
        listeners, listeners_needs = folded[k + 1]
        heard = np.bincount(listeners.sources, minlength=len(needs)) > 0
        if not heard.all():
            numbers, kept = np.cumsum(heard) - 1, heard[neurons]
            folded[k] = Wiring(numbers[neurons[kept]], sources[kept], weights[kept]), needs[heard]
            folded[k + 1] = listeners._replace(sources=numbers[listeners.sources]), listeners_needs

    bounds, parts, first_source = [0], [], 0
    for (neurons, sources, weights), needs in folded:
        parts.append((neurons + bounds[-1], sources + first_source, weights, needs))
        first_source = network.n_features + bounds[-1]
        bounds.append(bounds[-1] + len(needs))
    neurons, sources, weights, needs = map(np.concatenate, zip(*parts, strict=True))
    layers = [range(start, stop) for start, stop in pairwise(bounds)]
    return Pruned(network.n_features, Wiring(neurons, sources, weights), needs, layers)


def _without_constants(network: Network) -> list[tuple[Wiring, np.ndarray]] | bool:
    """Each layer's wiring and needs, once the neurons that never change have been counted by their listeners."""
    folded = []
    constant = fires = np.zeros(network.n_features, dtype=bool)
    for layer in network.layers:
        neurons, sources, weights = layer.wiring
        needs = np.empty((len(layer), 2), dtype=np.int64)
        needs[:, 0], needs[:, 1] = layer.reach - layer.quotas + 1, layer.quotas
        if constant.any():
            known = constant[sources]
            agrees = fires[sources[known]] == (weights[known] > 0)
            np.subtract.at(needs, (neurons[known], agrees.astype(np.intp)), np.abs(weights[known]))
            neurons, sources, weights = neurons[~known], sources[~known], weights[~known]
        folded.append((Wiring(neurons, sources, weights), needs))
        constant, fires = needs.min(axis=1) <= 0, needs[:, 1] <= 0
    return bool(fires[0]) if constant[0] else folded


def _without_dummies(wiring: Wiring, needs: np.ndarray) -> tuple[Wiring, np.ndarray]:
    """The output neuron without the inputs that never tip its vote. Among real weights, the smallest often don't."""
    sizes, d = np.abs(wiring.weights), int(needs[0, 1])
    if sizes.min() == sizes.max():
        return wiring, needs
    heaviest_first = np.argsort(-sizes, kind="stable")
    remainders, rest = {d}, int(sizes.sum())  # the weight that may still have to agree, while the vote is open
    for count, size in enumerate(sizes[heaviest_first].tolist(), start=1):
        rest -= size
        remainders = {left for left in remainders if left <= rest} | {left - size for left in remainders if left > size}
        if not remainders:
            kept = np.sort(heaviest_first[:count])
            return Wiring(*(column[kept] for column in wiring)), needs - (rest, 0)
        if len(remainders) > _MAX_REMAINDERS:
            break
    return wiring, needs


def _with_smaller_weights(wiring: Wiring, needs: np.ndarray) -> tuple[Wiring, np.ndarray]:
    """The same vote with fewer digits, so that a state of the sweep takes fewer words.

    No vote falls between the highest that loses and the lowest that wins. So digits can go, as long as
    all that is cut off adds up to less than that gap.
    """
    sizes, d = np.abs(wiring.weights), int(needs[0, 1])
    if sizes.max() < _LARGE_WEIGHTS or len(sizes) > _FEW_WEIGHTS:
        return wiring, needs
    some, others = _subset_sums(sizes[::2]), np.sort(_subset_sums(sizes[1::2]))
    enough = np.searchsorted(others, d - some)  # for each of some, the first of the others that wins with it
    votes = np.concatenate([some + others.take(place, mode="clip") for place in (enough - 1, enough)])
    highest_lost, lowest_won = int(votes[votes < d].max()), int(votes[votes >= d].min())
    unit = max(1, min((lowest_won - highest_lost) // len(sizes), int(sizes.min())))
    smaller, quota = sizes // unit, highest_lost // unit + 1
    weights = np.sign(wiring.weights) * smaller
    return wiring._replace(weights=weights), np.array([[smaller.sum() - quota + 1, quota]])


def _subset_sums(sizes: np.ndarray) -> np.ndarray:
    sums = np.zeros(1, dtype=np.int64)
    for size in sizes:
        sums = np.concatenate([sums, sums + size])
    return sums
