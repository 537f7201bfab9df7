"""The inner loops of `packed.py`. A *row* has one bit for each of 1,024 entities, so one instruction serves them all.

Row 0 is false and row 1 is true. Signal s, which is an input or a neuron, has row 2 + 2s, and its negation the next.
After those come the carries.
"""

from typing import NamedTuple

import numpy as np

from explorer.runtime.jit import helper, in_place_kernel, kernel
from explorer.runtime.lanes import double_lanes, lanes, negatives

INNER = 10
"""The coalitions of one row differ in this many switches."""
BLOCK = 2**INNER
EVERYTHING = -1
_ONE, _TWO = np.uint64(1), np.uint64(2)


class Adders(NamedTuple):
    """Neurons as sums in binary. Each adds up its convenient inputs' weights and 2^B − d, a column of digits at a time.

    It fires if the last column carries, since the sum has then reached 2^B.
    """

    columns: np.ndarray
    """Neuron j has the columns from columns[j] up to columns[j + 1]."""
    starts: np.ndarray
    """Column c has the operands from starts[c] up to starts[c + 1]."""
    operands: np.ndarray
    """Rows. A column starts from its digit of −d, and a full adder adds each further pair to that."""
    n_inputs: int
    first_carry: int


@kernel
def lay_out(wires: np.ndarray, sources: np.ndarray, weights: np.ndarray, quotas: np.ndarray, adders: Adders) -> None:
    """Fill the adders. Neuron j has the sources and weights from wires[j] up to wires[j + 1]."""
    columns, starts, operands, _, first_carry = adders
    left = np.abs(weights)  # what the columns so far have not taken of each weight
    column = at = columns[0] = starts[0] = 0
    for j in range(len(quotas)):
        d, reach = quotas[j], 0
        for wire in range(wires[j], wires[j + 1]):
            reach += left[wire]
        if d <= 0 or d > reach:  # a constant
            for k in range(3):
                operands[at + k] = d <= 0
            at, column = at + 3, column + 1
            starts[column], columns[j + 1] = at, column
            continue
        place, carries, has_digits = 0, 0, True
        while has_digits or carries > 1 or d > 1 << place:
            for k in range(carries):
                operands[at + 1 + k] = first_carry + k
            count = carries
            if has_digits:
                has_digits = False
                for wire in range(wires[j], wires[j + 1]):
                    if left[wire] & 1:
                        # Digits may be −1, as in 7 = 8 − 1, which makes them fewer. And −x is ¬x − 1.
                        is_minus = left[wire] >> 1 & 1
                        operands[at + 1 + count] = 2 + 2 * sources[wire] + (is_minus ^ (weights[wire] < 0))
                        count, d = count + 1, d + (is_minus << place)
                        left[wire] += is_minus
                    left[wire] >>= 1
                    has_digits |= left[wire] > 0
            carries = (count + 1) // 2
            if count:
                operands[at], operands[at + 1 + count] = -d >> place & 1, 0
                at, column = at + 1 + 2 * carries, column + 1
                starts[column] = at
            place += 1
        columns[j + 1] = column


@helper
def _set(table: np.ndarray, signal: int, row: np.ndarray) -> None:
    rows = double_lanes(table)
    rows[2 + 2 * signal], rows[3 + 2 * signal] = row, row ^ -1


@helper
def _add(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A full adder: the carry, which is the majority, and the sum."""
    return y ^ ((y ^ z) & (y ^ x)), x ^ (y ^ z)


@helper
def _fire(adders: Adders, table: np.ndarray, depends: np.ndarray, changed: int) -> None:
    """Work out the neurons that depend on something that has changed."""
    columns, starts, operands, n_inputs, first_carry = adders
    rows, carries = double_lanes(table), double_lanes(table)[first_carry:]
    for j in range(len(columns) - 1):
        if depends[n_inputs + j] & changed:
            at = np.uint64(starts[columns[j]])  # with unsigned indices, numba doesn't test for negative ones
            for column in range(np.uint64(columns[j]), np.uint64(columns[j + 1])):
                total, carry, at, stop = rows[operands[at]], carries, at + _ONE, np.uint64(starts[column + _ONE])
                while at + _TWO < stop:  # two adders at a time, of which only one waits for the total
                    carry[0], some = _add(rows[operands[at]], rows[operands[at + _ONE]], rows[operands[at + _TWO]])
                    carry[1], total = _add(total, some, rows[operands[at + _TWO + _ONE]])
                    carry, at = carry[2:], at + _TWO + _TWO
                if at < stop:
                    carry[0], total = _add(total, rows[operands[at]], rows[operands[at + _ONE]])
                    at += _TWO
            _set(table, n_inputs + j, carries[0])


@helper
def _spread(adders: Adders, depends: np.ndarray) -> None:
    """From the bits that say what each input depends on, those of each neuron. Bit 0 is always set."""
    columns, starts, operands, n_inputs, first_carry = adders
    for j in range(len(columns) - 1):
        seen = 1
        for row in operands[starts[columns[j]] : starts[columns[j + 1]]]:
            if 2 <= row < first_carry:
                seen |= depends[row // 2 - 1]
        depends[n_inputs + j] = seen


@in_place_kernel
def spread(adders: Adders, depends: np.ndarray) -> None:
    _spread(adders, depends)


@helper
def _copy_outputs(adders: Adders, table: np.ndarray, out: np.ndarray) -> None:
    """The rows of the last neurons."""
    for k in range(len(out)):
        double_lanes(out)[k] = double_lanes(table)[adders.first_carry - 2 * (len(out) - k)]


@in_place_kernel
def run_rows(adders: Adders, table: np.ndarray, depends: np.ndarray, inputs: np.ndarray, out: np.ndarray) -> None:
    """For each block, from a row for each input to a row for each output."""
    for block in range(len(inputs)):
        for i in range(adders.n_inputs):
            _set(table, i, double_lanes(inputs[block])[i])
        _fire(adders, table, depends, EVERYTHING)
        _copy_outputs(adders, table, out[block])


@in_place_kernel
def run_flips(adders: Adders, table: np.ndarray, depends: np.ndarray, inputs: np.ndarray, out: np.ndarray) -> None:
    """For one block, out[i] has the outputs with input i flipped. The last entry has them with none flipped."""
    for i in range(adders.n_inputs):
        _set(table, i, double_lanes(inputs)[i])
    changed = EVERYTHING
    for i in range(adders.n_inputs + 1):
        own = depends[i] & ~1 if i < adders.n_inputs else 0
        if own:
            _set(table, i, double_lanes(inputs)[i] ^ -1)
        _fire(adders, table, depends, changed | own)
        _copy_outputs(adders, table, out[i])
        if own:
            _set(table, i, double_lanes(inputs)[i])
        changed = own


@kernel
def transpose(bits: np.ndarray, out: np.ndarray) -> None:
    """From a byte for each entity and feature, to the bytes of each block's row for each feature."""
    octets = np.empty(bits.shape[1], dtype=np.uint8)
    for first in range(0, len(bits), 8):
        for i in range(len(octets)):
            octets[i] = 0
        for k in range(min(8, len(bits) - first)):
            entity, bit = bits[first + k], np.uint8(1 << k)
            for i in range(len(octets)):
                octets[i] |= bit if entity[i] else np.uint8(0)
        rows, place = out[first // BLOCK], first % BLOCK // 8
        for i in range(len(octets)):
            rows[i, place] = octets[i]


class Sums(NamedTuple):
    """Room for the first layer's sums over the inner switches."""

    n_inner: int
    """The switches of a block that are no mere dummies, but at least enough for one word."""
    values: np.ndarray
    """A row has one neuron's sum for each inner coalition."""
    row_of: np.ndarray
    """By neuron. Most neurons of a convolution hear no switch, and get no row, so their memory is never touched."""
    bounds: np.ndarray
    """Each neuron's least and largest sum. One that hears an inner switch has two different ones."""
    pieces: np.ndarray
    """The table of rows, in words with a bit for each lane of `values`."""
    digits: np.ndarray
    """Row k has bit k of each lane's number."""


@in_place_kernel
def run_coalitions(
    adders: Adders,
    table: np.ndarray,
    depends: np.ndarray,
    sums: Sums,
    gains: np.ndarray,
    needs: np.ndarray,
    start: int,
    out: np.ndarray,
) -> None:
    """For each game, the outputs in the blocks from `start` on. The adders' inputs are the first layer's neurons."""
    for game in range(len(gains)):
        n_rows = 0
        for j in range(adders.n_inputs):
            depends[j] = _survey_neuron(sums, j, gains[game, j])
            if sums.bounds[j, 0] < sums.bounds[j, 1]:
                sums.row_of[j] = n_rows
                _subset_sums(sums, gains[game, j], sums.values[n_rows])
                n_rows += 1
        if out.shape[1] > 2:
            _spread(adders, depends)
        for block in range(start, start + out.shape[1]):
            changed = EVERYTHING if block == start else (block ^ (block - 1)) << INNER
            for j in range(adders.n_inputs):
                if depends[j] & changed:
                    need, outer = needs[game, j], gains[game, j, INNER:]
                    for k in range(len(outer)):
                        need -= outer[k] * (block >> k & 1)
                    _compare(sums, j, need, table)
            _fire(adders, table, depends, changed)
            _copy_outputs(adders, table, out[game, block - start])


@in_place_kernel
def run_needs(
    adders: Adders, table: np.ndarray, depends: np.ndarray, sums: Sums, needs: np.ndarray, out: np.ndarray
) -> None:
    """The outputs for one block of the first layer's sums, which are given, with each row of needs."""
    for row in range(len(needs)):
        for j in range(adders.n_inputs):
            _compare(sums, j, needs[row, j], table)
        _fire(adders, table, depends, EVERYTHING)
        _copy_outputs(adders, table, out[row])


@helper
def _survey_neuron(sums: Sums, j: int, gains: np.ndarray) -> int:
    """Note its bounds. The result has a bit for each outer switch that it hears, and bit 0."""
    least, largest, hears = 0, 0, 1
    for k in range(min(INNER, len(gains))):
        least, largest = least + min(gains[k], 0), largest + max(gains[k], 0)
    sums.bounds[j, 0], sums.bounds[j, 1] = least, largest
    for k in range(INNER, len(gains)):
        hears |= int(gains[k] != 0) << k
    return hears


@helper
def _subset_sums(sums: Sums, gains: np.ndarray, values: np.ndarray) -> None:
    """Add up each subset of the inner gains. The first few switches differ from lane to lane, and the rest by row."""
    rows, digits, in_lanes = lanes(values), lanes(sums.digits), len(sums.digits)
    first = digits[0] * gains[0]
    for k in range(1, min(in_lanes, len(gains))):
        first += digits[k] * gains[k]
    rows[0] = first
    for k in range(in_lanes, sums.n_inner):
        gain, size = gains[k] if k < len(gains) else 0, 1 << (k - in_lanes)
        for r in range(size):
            rows[size + r] = rows[r] + gain


@helper
def _compare(sums: Sums, j: int, need: float, table: np.ndarray) -> None:
    rows = double_lanes(table)
    if need <= sums.bounds[j, 0] or need > sums.bounds[j, 1]:  # it is settled throughout the block
        rows[3 + 2 * j] = rows[np.int64(need > sums.bounds[j, 1])]
    else:
        values, silent = lanes(sums.values[sums.row_of[j]]), sums.pieces[3 + 2 * j]
        for r in range((1 << sums.n_inner) // (8 * silent.itemsize)):
            silent[r] = negatives(values[r] - need)
        words, n_words = table[3 + 2 * j], (1 << sums.n_inner) // 64
        for w in range(np.uint64(n_words), np.uint64(BLOCK // 64)):
            words[w] = words[w & np.uint64(n_words - 1)]
    rows[2 + 2 * j] = rows[3 + 2 * j] ^ -1
