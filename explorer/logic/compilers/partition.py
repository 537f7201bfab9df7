"""Truth table → SDD on any vtree, straight from the definition.

Lay the table out with a row for each assignment to the left features. The distinct rows are the subs, and a
sub's prime says which rows equal it. This serves vtrees that lean left, on which PySDD's apply takes minutes
even at 13 features.
"""

import numpy as np

from explorer import budget
from explorer.logic.leaves import FALSE, TRUE, leaf_count, literal
from explorer.logic.sdd import Decision, Sdd
from explorer.logic.vtree import Vtree
from explorer.model.entities import all_entities

MAX_FEATURES = 20


def on_vtree(sdd: Sdd, vtree: Vtree) -> Sdd:
    budget.at_most(sdd.n_features, MAX_FEATURES, "features on a left-linear vtree")
    watch = budget.Watch("Moving the SDD to its vtree")
    widths = {node: 2 ** len(vtree.features(right)) for node, (_, right) in vtree.children.items()}
    decisions: dict[int, Decision] = {}
    known: dict[tuple[int, bytes], int] = {}

    def build(node: int, table: bytes) -> int:
        if b"\0" not in table or b"\1" not in table:
            return table[0]
        if (feature := vtree.feature(node)) is not None:
            return literal(feature, bool(table[1]))
        if (node, table) not in known:
            watch.tick()
            left, right = vtree.children[node]
            rows = np.frombuffer(table, dtype=f"V{widths[node]}")
            subs = {build(right, sub): sub for sub in sorted(set(rows.tolist()))}
            primes = {number: (rows == np.void(sub)).tobytes() for number, sub in subs.items()}
            if len(subs) == 1:  # (⊤, s) is s
                known[node, table] = next(iter(subs))
            elif subs.keys() == {FALSE, TRUE}:  # (p, ⊤), (¬p, ⊥) is p
                known[node, table] = build(left, primes[TRUE])
            else:
                elements = [(build(left, prime), sub) for sub, prime in primes.items()]
                known[node, table] = leaf_count(sdd.n_features) + len(decisions)
                decisions[known[node, table]] = node, elements
        return known[node, table]

    labels = sdd.predict(all_entities(sdd.n_features)[:, np.argsort(vtree.order)])
    root = build(vtree.root, labels.tobytes())
    return Sdd.assemble(vtree, decisions, root)
