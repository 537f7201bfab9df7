"""Formula → simplified CNF, with no auxiliary variables.

The clauses are the negated cubes of Minato and Morreale's irredundant prime cover of the complement:
no clause can lose a literal, and none can be dropped.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.gates import Gates, features_in, truth_table
from explorer.model.cnf import Cnf

MAX_VARIABLES = 24
MAX_CLAUSES = 250_000
_ABSENT, _NEGATIVE, _POSITIVE = 0, 1, 2
"""What a cube says of a variable, in two bits."""


def cnf_of(formula: Gates) -> Cnf:
    used = features_in(formula.variables[formula.root])
    if len(used) > MAX_VARIABLES:
        raise LimitError(f"a CNF over {len(used)} features is too large to list; the limit is {MAX_VARIABLES}")
    return _prime_cnf(formula.predict, formula.n_features, used)


def simplify(cnf: Cnf) -> Cnf:
    """An equivalent prime and irredundant CNF, or the same clauses where that is out of reach."""
    used = np.flatnonzero(cnf.signs.any(axis=0)).tolist()
    if len(used) > MAX_VARIABLES:
        return cnf
    limits = budget.current()
    try:  # the SDD can do without this, so it gets only half of the time that is left
        with budget.within(replace(limits, total_seconds=(limits.spent + limits.total_seconds) / 2)):
            return _prime_cnf(cnf.predict, cnf.n_features, used)
    except LimitError:
        return cnf


def _prime_cnf(predict: Callable[[np.ndarray], np.ndarray], n_features: int, used: list[int]) -> Cnf:
    """Cover the entities of label 0 with cubes. Each cube's negation is a clause that rules those entities out."""
    n = len(used)
    with budget.watched("Deriving the CNF", budget.current().seconds):
        is_zero = truth_table(predict, n_features, used) == 0
        zeros = int.from_bytes(np.packbits(is_zero, bitorder="little").tobytes(), "little")
        cubes = np.array(_cover(zeros, n), dtype=np.int64)

    signs = np.zeros((len(cubes), n_features), dtype=np.int8)
    for place, feature in enumerate(reversed(used)):
        in_cube = (cubes >> 2 * place) & 0b11
        signs[in_cube == _NEGATIVE, feature] = +1
        signs[in_cube == _POSITIVE, feature] = -1
    return in_reading_order(Cnf(signs))


def in_reading_order(cnf: Cnf) -> Cnf:
    """Short clauses first. Among those of one length, feature by feature: ¬x, then x, then a clause without it."""
    rank = np.where(cnf.signs == 0, np.int8(2), cnf.signs)
    return Cnf(cnf.signs[np.lexsort([*rank.T[::-1], cnf.lengths])])  # lexsort's last key counts most


def _cover(table: int, n: int) -> list[int]:
    """Cubes whose union is a set of entities. Such a set is a truth table in one integer: bit i for entity i."""
    everything = [(1 << 2**k) - 1 for k in range(n + 1)]
    memo: dict[tuple[int, int, int], tuple[list[int], int]] = {}

    def isop(lower: int, upper: int, k: int) -> tuple[list[int], int]:
        """Minato and Morreale's irredundant sum of products, over the last k variables.

        The cubes cover all of `lower` and nothing outside `upper`. Returns them, and the set that they cover.
        """
        if not lower:
            return [], 0
        if upper == everything[k]:
            return [_ABSENT], upper
        if found := memo.get((lower, upper, k)):
            return found

        # Split on the first variable x: the low half of a table has x = 0, and the high half x = 1.
        half, low_half = 1 << (k - 1), everything[k - 1]
        lower0, lower1 = lower & low_half, lower >> half
        upper0, upper1 = upper & low_half, upper >> half
        # What can only be covered with ¬x in the cube, what only with x, and the rest, which needs neither.
        cubes0, covered0 = isop(lower0 & ~upper1, upper0, k - 1)
        cubes1, covered1 = isop(lower1 & ~upper0, upper1, k - 1)
        rest = (lower0 & ~covered0) | (lower1 & ~covered1)
        cubes_either, covered_either = isop(rest, upper0 & upper1, k - 1)

        not_x, x = _NEGATIVE << 2 * (k - 1), _POSITIVE << 2 * (k - 1)
        cubes = [cube | not_x for cube in cubes0] + [cube | x for cube in cubes1] + cubes_either
        covered = (covered0 | covered_either) | (covered1 | covered_either) << half
        if k > 8:
            budget.tick("Deriving the CNF")
            if len(cubes) > MAX_CLAUSES:
                raise LimitError(f"the CNF has more than {MAX_CLAUSES:,} clauses, too many to list")
        found = memo[lower, upper, k] = cubes, covered
        return found

    return isop(table, table, n)[0]
