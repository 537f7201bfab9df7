"""Formula → simplified CNF, with no auxiliary variables.

The clauses are the negated cubes of Minato and Morreale's irredundant prime cover of the complement:
no clause can lose a literal, and none can be dropped.
"""

from collections.abc import Callable

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.gates import Gates
from explorer.model.cnf import Cnf
from explorer.model.entities import entity_range

MAX_VARIABLES = 24
MAX_CLAUSES = 250_000


def cnf_of(formula: Gates) -> Cnf:
    mask = formula.variables[formula.root]
    used = [i for i in range(formula.n_features) if mask >> i & 1]
    if len(used) > MAX_VARIABLES:
        raise LimitError(f"a CNF over {len(used)} features is too large to list; the limit is {MAX_VARIABLES}")
    return _prime_cnf(formula.predict, formula.n_features, used)


def simplify(cnf: Cnf) -> Cnf:
    """An equivalent prime and irredundant CNF, or the same clauses where that is out of reach."""
    used = np.flatnonzero(cnf.signs.any(axis=0)).tolist()
    if len(used) > MAX_VARIABLES:
        return cnf
    try:
        return _prime_cnf(cnf.predict, cnf.n_features, used)
    except LimitError:
        return cnf


def _prime_cnf(predict: Callable[[np.ndarray], np.ndarray], n_features: int, used: list[int]) -> Cnf:
    n = len(used)
    step = min(2**n, 2 ** (24 - n_features.bit_length()))
    entities = np.zeros((step, n_features), dtype=np.uint8)
    labels = []
    for start in range(0, 2**n, step):
        budget.tick("Tabulating the formula", start / 2**n)
        if used:
            entities[:, used] = entity_range(n, start, start + step)
        labels.append(predict(entities))
    zeros = int.from_bytes(np.packbits(np.concatenate(labels) == 0, bitorder="little").tobytes(), "little")

    cubes = np.array(_cover(zeros, n), dtype=np.int64)
    fields = cubes[:, None] >> 2 * np.arange(n - 1, -1, -1) & 3
    signs = np.zeros((len(cubes), n_features), dtype=np.int8)
    signs[:, used] = np.array([0, 1, -1], dtype=np.int8)[fields]
    absent = signs == 0
    return Cnf(signs[np.lexsort([*(signs + 2 * absent).T[::-1], -absent.sum(axis=1)])])


def _cover(table: int, n: int) -> list[int]:
    """Cubes with two bits a variable (1: false, 2: true) whose union is the truth table, bit i for entity i."""
    watch = budget.Watch("Deriving the CNF")
    ones = [(1 << (1 << k)) - 1 for k in range(n + 1)]
    memo: dict[tuple[int, int, int], tuple[list[int], int]] = {}

    def isop(lower: int, upper: int, k: int) -> tuple[list[int], int]:
        """A cover over the last k variables that includes `lower` and lies in `upper`, and its table."""
        if not lower:
            return [], 0
        if upper == ones[k]:
            return [0], upper
        if found := memo.get((lower, upper, k)):
            return found
        half, low = 1 << (k - 1), ones[k - 1]
        lower0, lower1, upper0, upper1 = lower & low, lower >> half, upper & low, upper >> half
        cubes0, table0 = isop(lower0 & ~upper1, upper0, k - 1)
        cubes1, table1 = isop(lower1 & ~upper0, upper1, k - 1)
        cubes, both = isop(lower0 & ~table0 | lower1 & ~table1, upper0 & upper1, k - 1)
        false, true = 1 << 2 * (k - 1), 2 << 2 * (k - 1)
        cubes = [cube | false for cube in cubes0] + [cube | true for cube in cubes1] + cubes
        if k > 8:
            watch.tick()
            if len(cubes) > MAX_CLAUSES:
                raise LimitError(f"the CNF has more than {MAX_CLAUSES:,} clauses, too many to list")
        found = memo[lower, upper, k] = cubes, table0 | both | (table1 | both) << half
        return found

    return isop(table, table, n)[0]
