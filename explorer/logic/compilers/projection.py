"""Quantify a CNF's auxiliary variables away: ∃y. φ(x, y), as a right-linear SDD over the features x.

Most auxiliary variables stand for a gate, as in Tseitin's encoding. Unit propagation on diagrams finds those, and puts
the gate's function in their place. The others go by bucket elimination.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.compilers import clause_order
from explorer.logic.compilers.obdd import sdd_of
from explorer.logic.compilers.order import KEEP_UP_TO
from explorer.logic.leaves import FALSE, TRUE
from explorer.logic.sdd import Sdd
from explorer.logic.store import Store
from explorer.model.cnf import MAX_CELLS

Clause = Sequence[int]
"""DIMACS literals."""


def project(clauses: Sequence[Clause], shown: Sequence[int]) -> Sdd:
    """Feature i is the variable shown[i]."""
    clauses = [list(clause) for clause in map(set, clauses) if not any(-x in clause for x in clause)]
    features = {variable: i for i, variable in enumerate(shown)}
    levels = {variable: level for level, variable in enumerate(_order(clauses, shown))}
    store = Store([2] * len(levels), "Quantifying the auxiliary variables away")
    functions = {variable: store.node(levels[variable], (FALSE, TRUE)) for variable in shown}

    constraints, left_over = _propagate(store, clauses, functions)
    free = {abs(x) for clause in left_over for x in clause} - functions.keys()
    if free - levels.keys():
        raise LimitError(f"{len(free):,} auxiliary variables are not defined by the features, too many to quantify")
    functions |= {variable: store.node(levels[variable], (FALSE, TRUE)) for variable in free}
    constraints += [_disjunction(store, clause, functions) for clause in left_over]
    root = _eliminate(store, constraints, {levels[variable] for variable in free})
    return sdd_of(store, root, {level: features[v] for v, level in levels.items() if v in features})


def _order(clauses: Sequence[Clause], shown: Sequence[int]) -> list[int]:
    """Of all variables, or of the features alone where there are too many."""
    variables = sorted({abs(x) for clause in clauses for x in clause} | set(shown))
    if len(variables) > budget.MAX_FEATURES or len(variables) * len(clauses) > MAX_CELLS:
        return list(shown)
    columns = {variable: column for column, variable in enumerate(variables)}
    present = np.zeros((len(clauses), len(variables)), dtype=bool)
    for row, clause in enumerate(clauses):
        present[row, [columns[abs(x)] for x in clause]] = True
    order = [variables[column] for column in clause_order.order_of(present)]
    if len(shown) > KEEP_UP_TO:
        return order
    own = iter(shown)  # a few features keep their own order, which is the one that readers expect
    return [next(own) if variable in shown else variable for variable in order]


def _disjunction(store: Store, literals: Clause, functions: dict[int, int]) -> int:
    parts = [functions[x] if x > 0 else store.negate(functions[-x]) for x in literals]
    return reduce(store.disjoin, sorted(parts, key=store.levels.__getitem__, reverse=True), FALSE)


def _propagate(store: Store, clauses: Sequence[Clause], functions: dict[int, int]) -> tuple[list[int], list[Clause]]:
    """Add to `functions` each variable that the others define. Returns constraints, and the clauses not used up.

    A clause with one unknown variable forces it wherever the rest of the clause is false. The variable is defined
    once it is forced for every entity. No entity may force it both ways.
    """
    unknown = [{x for x in clause if abs(x) not in functions} for clause in clauses]
    mentions = defaultdict(list)
    for index, literals in enumerate(unknown):
        for x in literals:
            mentions[abs(x)].append(index)
    unforced: dict[int, int] = defaultdict(lambda: TRUE)  # by literal: where no clause forces it to be true
    forcing = defaultdict(list)
    constraints: list[int] = []
    used: set[int] = set()
    queue = [index for index, literals in enumerate(unknown) if len(literals) == 1]
    for index in queue:
        store.watch.tick(len(used) / len(clauses))
        if not unknown[index]:
            continue
        (x,) = unknown[index]
        y = abs(x)
        rest = _disjunction(store, [other for other in clauses[index] if other != x], functions)
        unforced[x] = store.conjoin(unforced[x], rest)
        forcing[y].append(index)
        if store.conjoin(unforced[y], unforced[-y]) == FALSE:
            functions[y] = unforced[-y]
            constraints.append(store.disjoin(unforced[y], unforced[-y]))
            used.update(forcing[y])
            for other in mentions[y]:
                unknown[other] -= {y, -y}
                if len(unknown[other]) == 1:
                    queue.append(other)
    return constraints, [clause for index, clause in enumerate(clauses) if index not in used]


def _eliminate(store: Store, constraints: list[int], quantified: set[int]) -> int:
    """From the last quantified level up: conjoin all that mention it, and replace them by ∃ of that."""
    buckets = defaultdict(list)

    def file(f: int) -> None:
        mentioned = set(store.levels[store.below(f)].tolist()) if quantified else set()
        buckets[max(mentioned & quantified, default=None)].append(f)

    def conjunction(bucket: list[int]) -> int:
        return reduce(store.conjoin, sorted(bucket, key=store.levels.__getitem__, reverse=True), TRUE)

    for f in constraints:
        file(f)
    for level in sorted(quantified, reverse=True):
        file(store.exists(level, conjunction(buckets.pop(level, []))))
    return conjunction(buckets[None])
