"""Counts of entities, which may have thousands of bits, from arithmetic in machine words.

A count is a probability under the uniform distribution, times the number of entities. We work that probability out
modulo several small numbers, and put the residues together by the Chinese remainder theorem.
"""

import math
from collections.abc import Callable

import numpy as np

from explorer import budget


def exact_counts(total: int, probabilities: Callable[[np.ndarray], np.ndarray], batch: int) -> list[int]:
    """How many of `total` entities each of some events has.

    `probabilities` is given up to `batch` moduli, and returns a row per event with a residue per modulus.
    """
    moduli = _coprime_moduli(total)
    parts = []
    for start in range(0, len(moduli), batch):
        budget.tick("Counting models", start / len(moduli))
        parts.append(probabilities(np.array(moduli[start : start + batch], dtype=np.uint64)))
    product = math.prod(moduli)
    units = [product // modulus * pow(product // modulus, -1, modulus) for modulus in moduli]
    return [
        sum(residue * unit for residue, unit in zip(residues, units, strict=True)) * total % product
        for residues in np.hstack(parts).tolist()
    ]


def _coprime_moduli(total: int) -> list[int]:
    """Numbers below 2³¹ whose product passes `total`, coprime to each other and to it, so that we can divide by it."""
    moduli, product, candidate = [], 1, 2**31 - 1
    while product <= total:
        if math.gcd(candidate, product * total) == 1:
            moduli.append(candidate)
            product *= candidate
        candidate -= 2
    return moduli
