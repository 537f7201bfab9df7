"""Lay a dense network out for `kernels/ripple.py`, which says what each array holds."""

from functools import lru_cache

import numpy as np

from explorer import budget
from explorer.model.layers import Neurons
from explorer.model.network import Network
from explorer.runtime.lanes import LINE_BYTES, lane_rows
from explorer.shap.kernels.ripple import Packed, State

ALIGN = 8
"""A layer's outputs start at a multiple of this many rows, which is a whole word of any type."""


@lru_cache(maxsize=2)  # a network, and its narrowed form
def pack(network: Network) -> Packed:
    reach = max(int(layer.reach.max()) for layer in network.layers)
    dtype = np.dtype(next(kind for kind in (np.int16, np.int32, np.int64) if reach < np.iinfo(kind).max))
    width, n = LINE_BYTES // dtype.itemsize, network.n_features
    heights = np.array([-(-len(layer) // width) for layer in network.layers])
    tops = np.cumsum([0, *(-(-heights // ALIGN) * ALIGN)])
    at_zero = lane_rows(int(tops[-1]), dtype)

    layers = [(0, int(heights[0]), 0, 0, 0, 0)]
    masks: list[np.ndarray] = []
    scales: list[int] = []
    for k, (layer, (sums, _)) in enumerate(zip(network.layers, network.trace(np.zeros(n, np.uint8)), strict=True)):
        budget.tick("Packing the network", k / len(network.layers))
        budget.reserve(64 * layer.weights.size, "packing the network")
        top, height = int(tops[k]), int(heights[k])
        if k > 0:
            own_masks, own_scales = _bit_planes(layer, height, dtype)
            n_words = own_masks.shape[2]
            layers.append((top, top + height, sum(map(len, masks)), n_words, len(scales), len(own_scales)))
            masks.append(own_masks.reshape(-1, width))
            scales += own_scales
        at_zero[top:].reshape(-1)[: len(layer)] = (sums + layer.reach) // 2 - layer.quotas

    quotas = lane_rows(len(at_zero), dtype)
    for top, layer in zip(tops, network.layers, strict=False):
        quotas[top:].reshape(-1)[: len(layer)] = layer.quotas
    first_weights = network.layers[0].weights.astype(dtype)
    weights = lane_rows(n * int(heights[0]), dtype)
    weights.reshape(n, -1)[:, : len(first_weights)] = first_weights.T
    return Packed(
        np.array(layers),
        at_zero,
        weights,
        _joined(masks, dtype),
        np.array(scales, dtype),
        quotas,
        np.ascontiguousarray(first_weights),
        np.abs(first_weights).max(axis=1),
    )


def state_for(packed: Packed) -> State:
    """The state when every feature is 0."""
    slack = lane_rows(len(packed.at_zero), packed.at_zero.dtype)
    slack[:] = packed.at_zero
    off = np.packbits(slack < 0, axis=1, bitorder="little").reshape(-1)
    return State(slack, off.view(f"u{slack.shape[1] // 8}"), off.view(slack.dtype))


def _bit_planes(layer: Neurons, height: int, dtype: np.dtype) -> tuple[np.ndarray, list[int]]:
    """The masks, by row, plane, word and (positive, present), and each plane's scale: |w| is a sum of powers of two."""
    width, bits = LINE_BYTES // dtype.itemsize, 8 * dtype.itemsize
    matrix = np.pad(layer.weights, ((0, height * width - len(layer)), (0, -layer.n_inputs % bits)))
    sizes = np.abs(matrix)
    used = int(np.bitwise_or.reduce(sizes, axis=None))
    scales = [1 << k for k in range(used.bit_length()) if used >> k & 1] or [1]

    def words(chosen: np.ndarray) -> np.ndarray:
        packed = np.packbits(chosen, axis=1, bitorder="little").view(dtype)
        return packed.reshape(height, width, -1).transpose(0, 2, 1)

    positive = words(matrix > 0)
    return np.stack([np.stack([positive, words(sizes & scale != 0)], axis=2) for scale in scales], axis=1), scales


def _joined(parts: list[np.ndarray], dtype: np.dtype) -> np.ndarray:
    rows = lane_rows(sum(map(len, parts)), dtype)
    if parts:
        np.concatenate(parts, out=rows)
    return rows
