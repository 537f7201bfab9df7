"""What the pictures of a network share: the entity's way through it, its numbers, and what can be pointed at."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from explorer.model.convolution import Convolution
from explorer.model.network import Network
from explorer.words import number, subscripted

_LARGEST_PLAIN_WEIGHT = 1000


@dataclass(frozen=True)
class Node:
    """A neuron, or in layer -1 a feature."""

    layer: int
    index: int


@dataclass(frozen=True)
class Weight:
    layer: int
    unit: int
    source: int


@dataclass(frozen=True)
class Handle:
    """One of the editor's buttons."""

    action: Literal["add", "remove", "add layer", "remove layer"]
    layer: int
    """-1 for the inputs. A new layer goes before this one."""


@dataclass(frozen=True)
class NetworkState:
    network: Network
    names: Sequence[str]
    entity: tuple[int, ...] | None = None
    hidden: bool = False
    """Whether the neurons' sums and outputs are kept back."""
    chosen: Node | None = None
    marked: Collection[str] = ()
    as_matrices: bool = False
    editing: bool = False
    detailed: bool = True
    """Whether edges have their numbers, and inputs their ±1, where there is room."""
    grid: tuple[int, int] | None = None
    """The shape of the entity, if it is a picture."""

    @cached_property
    def columns(self) -> list[list[range]]:
        """The features, and then each layer's units, each with its rows."""
        return [[range(i, i + 1) for i in range(len(self.names))], *(layer.units for layer in self.network.layers)]

    @cached_property
    def bits(self) -> np.ndarray | None:
        return None if self.entity is None else np.array(self.entity, dtype=np.uint8)

    @cached_property
    def trace(self) -> list[tuple[np.ndarray, np.ndarray]] | None:
        return None if self.hidden or self.bits is None else self.network.trace(self.bits)

    @cached_property
    def _levels(self) -> list[np.ndarray] | None:
        if self.trace is None or self.bits is None:
            return None
        shares = [fires.astype(float) for _, fires in self.trace]
        for layer, own in zip(self.network.layers, shares, strict=True):
            for rows in layer.units if layer.levels else ():
                neurons = layer.maps[rows.start : rows.stop] if isinstance(layer, Convolution) else list(rows)
                own[neurons] = own[neurons].mean(axis=0)
        if self.network.n_outputs > 1:
            winner = self.network.predict(self.bits[None])[0]
            shares[-1] = (np.arange(self.network.n_outputs) == winner).astype(float)
        return shares

    def levels(self, layer: int) -> np.ndarray | None:
        """For each neuron, the share of its unit's rows that fire. Of class scores, the winner has 1."""
        if layer < 0:
            return self.bits
        return None if self._levels is None else self._levels[layer]

    def level(self, node: Node) -> float | None:
        levels = self.levels(node.layer)
        return None if levels is None else float(levels[node.index])

    def is_chosen(self, layer: int, rows: range) -> bool:
        return self.chosen is not None and self.chosen.layer == layer and self.chosen.index in rows

    def name(self, node: Node) -> str:
        own = self.names[node.index] if node.layer < 0 else self.network.neuron_name(node.layer, node.index)
        return subscripted(own)

    def scale(self, node: Node) -> int:
        """What a neuron's numbers are divided by. Real weights became huge integers, so the largest is shown as ±1."""
        if node.layer == len(self.network.layers) - 1:  # class scores are compared, so they share one scale
            largest = self._largest_of_last
        else:
            largest = int(np.abs(self.network.layers[node.layer].inputs_of(node.index)[1]).max(initial=0))
        return largest if largest > _LARGEST_PLAIN_WEIGHT else 1

    @cached_property
    def _largest_of_last(self) -> int:
        return int(np.abs(self.network.layers[-1].wiring.weights).max(initial=0))

    def bias_text(self, node: Node) -> str:
        return scaled(float(self.network.layers[node.layer].biases[node.index]), self.scale(node))

    def sum_text(self, node: Node) -> str:
        """w·x + b, or the bias alone while the sum is not known."""
        if self.trace is None:
            return f"b = {self.bias_text(node)}"
        bias = self.network.layers[node.layer].biases[node.index]
        return scaled(float(bias + int(self.trace[node.layer][0][node.index])), self.scale(node))

    def tag(self, layer: int, rows: range) -> str:
        """What stands beside a unit: its sum, or its level if it has several."""
        if len(rows) == 1:
            return self.sum_text(Node(layer, rows.start))
        level = self.level(Node(layer, rows.start))
        return f"{len(rows) + 1} levels" if level is None else f"{round(level * len(rows))} of {len(rows)}"

    def node_tip(self, node: Node) -> str:
        if node.layer < 0:
            value = {None: "an input", 0: "0, which enters as −1", 1: "1, which enters as +1"}
            bit = None if self.entity is None else int(self.entity[node.index])
            return f"{self.name(node)}\nis {value[bit]}. Double-click to flip it."
        own, tip = self.network.layers[node.layer], f"{self.name(node)}, with bias {self.bias_text(node)}"
        if self.trace is not None:
            tip += f"\nw·x + b = {self.sum_text(node)}"
            if node.layer == len(self.network.layers) - 1 and self.network.n_outputs > 1:
                tip += ", the score of its class. The largest wins."
            else:
                tip += ", so it gives +1." if self.trace[node.layer][1][node.index] else ", so it gives −1."
        if (thresholds := len(own.units[own.unit_of[own.row_of(node.index)]])) > 1:
            tip += f"\nOne of {thresholds} thresholds on the same sum. The unit's level is how many are met."
        return tip

    def weight_tip(self, weight: Weight) -> str:
        """Empty if the two are not connected."""
        source, neuron = Node(weight.layer - 1, weight.source), Node(weight.layer, weight.unit)
        sources, weights = self.network.layers[weight.layer].inputs_of(weight.unit)
        if weight.source not in sources:
            return ""
        whole, scale = int(weights[sources == weight.source][0]), self.scale(neuron)
        stored = f", stored as {number(whole, sign=True)}" if scale > 1 else ""
        return (
            f"{self.name(source)} → {self.name(neuron)}\n"
            f"has weight {scaled(whole, scale)}{stored}. Double-click to flip it."
        )


@lru_cache(maxsize=1024, typed=True)
def scaled(value: int | float, scale: int) -> str:
    """A weight, a bias or a sum, with its sign. What is not 0 never shows as 0, since its sign decides."""
    value = value if scale == 1 and isinstance(value, int) else value / scale
    return number(round(value, 2) or value, sign=True, digits=5 if abs(value) >= 0.005 else 1)
