"""The fast evaluator: layers of any kind, on blocks of 1,024 entities whose bits lie side by side.

A block is 16 uint64 words, and entity k of it is bit k % 64 of word k // 64. Importing this loads numba.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TypeVar

import numpy as np

from explorer import budget
from explorer.model import packed_kernels as kernels
from explorer.model.layers import Neurons, Wiring
from explorer.model.packed_kernels import BLOCK, EVERYTHING, INNER, Adders, Sums
from explorer.runtime import threads
from explorer.runtime.lanes import LINE_BYTES, lane_rows

T = TypeVar("T")
WORDS, ROW_BYTES = BLOCK // 64, BLOCK // 8
MAX_SWITCHES = 48
STEPS_PER_SECOND = 5e8
"""A step is a full adder on one block. The rate is cautious, so that what is refused doesn't depend on the load."""
_STEPS_PER_CALL = 2**20


class Packed:
    """Neurons that read the `n_inputs` inputs and earlier neurons, numbered in that order. The last are the outputs."""

    def __init__(self, n_inputs: int, wiring: Wiring, quotas: np.ndarray, n_outputs: int) -> None:
        self.n_inputs, self.n_signals, self.n_outputs = n_inputs, n_inputs + len(quotas), n_outputs
        wires = np.searchsorted(wiring.neurons, np.arange(len(quotas) + 1))
        sources, weights, quotas = (np.ascontiguousarray(array, dtype=np.int64) for array in (*wiring[1:], quotas))
        sizes, widest = np.abs(weights), int(np.diff(wires).max(initial=0))
        digits = int(np.bitwise_count(sizes ^ 3 * sizes).sum())
        columns = len(quotas) * (int(sizes.max(initial=0)).bit_length() + widest.bit_length() + 4)
        budget.reserve(8 * digits + 20 * columns + 2 * ROW_BYTES * self.n_signals, "packing the network")
        self.adders = Adders(
            np.empty(len(quotas) + 1, dtype=np.int64),
            np.empty(columns + 1, dtype=np.int64),
            np.empty(2 * digits + 3 * columns + 1, dtype=np.uint32),
            n_inputs,
            2 + 2 * self.n_signals,
        )
        kernels.lay_out(wires, sources, weights, quotas, self.adders)
        self._n_rows = self.adders.first_carry + widest + 2
        self._steps = np.diff(self.adders.starts[self.adders.columns]) // 2 + 8
        """For each neuron."""

    def _room(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows, and for each signal the bits that say what it depends on."""
        table = lane_rows(self._n_rows * ROW_BYTES // LINE_BYTES, np.uint64).reshape(-1, WORDS)
        table[1] = ~table[0]
        return table, np.full(self.n_signals, EVERYTHING)

    # Given entities.

    def fires(self, bits: np.ndarray) -> np.ndarray:
        """The outputs, for each row of 0/1 inputs."""
        inputs = _blocks_of(bits)
        out = np.empty((len(inputs), self.n_outputs, WORDS), dtype=np.uint64)
        kernels.run_rows(self.adders, *self._room(), inputs, out)
        return unpacked(out.swapaxes(0, 1).reshape(self.n_outputs, -1))[:, : len(bits)].T

    def after_each_flip(self, bits: np.ndarray) -> np.ndarray:
        """The last output for each row of inputs: a column with each input flipped, and then one with none."""
        out = np.array(list(self.flipped(bits, 1)))
        return unpacked(out.swapaxes(0, 1).reshape(self.n_inputs + 1, -1))[:, : len(bits)].T

    def flipped(self, bits: np.ndarray, n_outputs: int) -> Iterator[np.ndarray]:
        """For each block, words by flipped input and by each of the last outputs. After the inputs comes no flip."""
        table, depends = self._room()
        depends[: self.n_inputs] = 1 | 2 << np.arange(self.n_inputs) * 62 // self.n_inputs  # neighbours share a bit
        kernels.spread(self.adders, depends)
        for block in _blocks_of(bits):
            out = np.empty((self.n_inputs + 1, n_outputs, WORDS), dtype=np.uint64)
            kernels.run_flips(self.adders, table, depends, block, out)
            yield out

    # All the coalitions of some switches, which a first layer hears. Its neurons are the inputs.

    def coalitions(
        self, doing: str, gains: np.ndarray, needs: np.ndarray, use: Callable[[slice, int, np.ndarray], T]
    ) -> Iterator[T]:
        """Go through the coalitions of several games, on all cores, and yield what `use` makes of each part.

        In game g, first-layer neuron j fires when its gains[g, j, k] over the switches k that are on reach needs[g, j].
        Both are integers, or both floats. Coalition c has switch k on if bit k of c is set, and fewer than INNER
        switches are filled up with dummies. `use` gets some games, a first block, and words by game, block and output.
        """
        n_inner = min(max(gains.shape[2], 6), INNER)
        gains, needs = np.ascontiguousarray(gains, dtype=_sum_type(gains)), np.ascontiguousarray(needs)
        n_blocks = 2 ** max(gains.shape[2] - INNER, 0)
        at_once = 2 ** max(_STEPS_PER_CALL // self._steps_per_block(gains.itemsize), 8).bit_length()

        def work(start: int, stop: int) -> T:
            games, first = slice(start // n_blocks, -(-stop // n_blocks)), start % n_blocks
            shape = (games.stop - games.start, min(n_blocks, at_once), self.n_outputs, WORDS)
            out = np.empty(shape, dtype=np.uint64)
            with spares.borrow() as room:
                kernels.run_coalitions(self.adders, *room, gains[games], needs[games], first, out)
            return use(games, first, out)

        spares = threads.Spares(lambda: self._room_for_sums(gains.dtype, needs.dtype, n_inner))
        memory = self.n_inputs * BLOCK * gains.itemsize + ROW_BYTES * (self._n_rows + at_once * self.n_outputs)
        return threads.in_slices(doing, work, len(gains) * n_blocks, at_once, memory)

    def crossed(self, needs: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """The last output for each row of the first layer's needs, with each of up to BLOCK rows of its gains."""
        table, depends, sums = self._room_for_sums(_sum_type(2 * gains[..., None]), needs.dtype, INNER)
        sums.values[:, : len(gains)] = gains.T
        sums.bounds[:, 0], sums.bounds[:, 1] = sums.values.min(axis=1), sums.values.max(axis=1)
        out = np.empty((len(needs), self.n_outputs, WORDS), dtype=np.uint64)
        kernels.run_needs(self.adders, table, depends, sums, np.ascontiguousarray(needs), out)
        return unpacked(out[:, -1]).view(bool)[:, : len(gains)]

    def _room_for_sums(
        self, sum_type: np.dtype, need_type: np.dtype, n_inner: int
    ) -> tuple[np.ndarray, np.ndarray, Sums]:
        table, depends = self._room()
        values = lane_rows(self.n_inputs * BLOCK * sum_type.itemsize // LINE_BYTES, sum_type).reshape(-1, BLOCK)
        pieces = table.view(f"u{LINE_BYTES // sum_type.itemsize // 8}")
        bounds, row_of = np.empty((self.n_inputs, 2), dtype=need_type), np.arange(self.n_inputs, dtype=np.uint32)
        return table, depends, Sums(n_inner, values, row_of, bounds, pieces, _lane_digits(sum_type))

    def _steps_per_block(self, sum_bytes: int) -> int:
        return self.n_inputs * 8 * sum_bytes + int(self._steps.sum()) + 256

    def most_seconds(self, n_switches: np.ndarray) -> np.ndarray:
        """For the coalitions of games with so many switches, if every neuron hears them all."""
        return 2.0 ** np.clip(n_switches - INNER, 0, 100) * self._steps_per_block(8) / STEPS_PER_SECOND

    def seconds(self, gains: np.ndarray) -> float:
        """For the coalitions of one game. A neuron is worked out again only when a switch that it hears changes."""
        n_outer = max(gains.shape[1] - INNER, 0)
        depends = np.empty(self.n_signals, dtype=np.int64)
        depends[: self.n_inputs] = (gains[:, INNER:] != 0) @ (2 << np.arange(n_outer))
        kernels.spread(self.adders, depends)
        outer = depends >> 1 | 1 << n_outer
        steps = np.append(np.full(self.n_inputs, 8 * _sum_type(gains).itemsize), self._steps)
        return 2.0**n_outer * float(steps @ (1 / (outer & -outer)) + self.n_signals / 2 + 256) / STEPS_PER_SECOND


@lru_cache(maxsize=4)
def pack(layers: Sequence[Neurons], n_inputs: int) -> Packed:
    """The outputs are the last layer's neurons, or with no layers the inputs."""
    budget.reserve(64 * sum(layer.n_wires for layer in layers), "packing the network")
    parts, first_source, first_neuron = [np.empty((3, 0), dtype=np.int64)], 0, 0
    for layer in layers:
        neurons, sources, weights = layer.wiring
        parts.append(np.array([neurons + first_neuron, sources + first_source, weights]))
        first_source, first_neuron = n_inputs + first_neuron, first_neuron + len(layer)
    quotas = np.concatenate([np.empty(0, dtype=np.int64), *(layer.quotas for layer in layers)])
    return Packed(n_inputs, Wiring(*np.hstack(parts)), quotas, len(layers[-1]) if layers else n_inputs)


def unpacked(words: np.ndarray) -> np.ndarray:
    """A byte for each bit of the last axis."""
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, bitorder="little")


def _blocks_of(bits: np.ndarray) -> np.ndarray:
    """The words, by block and input."""
    octets = np.zeros((-(-len(bits) // BLOCK), bits.shape[1], ROW_BYTES), dtype=np.uint8)
    kernels.transpose(np.require(bits, np.uint8, ("C", "W")), octets)
    return octets.view(np.uint64)


@cache
def _lane_digits(sum_type: np.dtype) -> np.ndarray:
    width = LINE_BYTES // sum_type.itemsize
    return (np.arange(width) >> np.arange(width.bit_length() - 1)[:, None] & 1).astype(sum_type)


def _sum_type(gains: np.ndarray) -> np.dtype:
    """Four times as many sums fit a vector in 16 bits."""
    if gains.dtype.kind == "f":
        return np.dtype(np.float64)
    return np.dtype(np.int16 if np.abs(gains).sum(axis=-1).max(initial=0) < 2**15 else np.int64)
