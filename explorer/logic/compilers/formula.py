"""Network → propositional formula.

A neuron with literals l1..ln is M(n, d), where M(k, t) says "the true ones among the first k weigh
at least t":  M(k, t) = M(k-1, t) ∨ (lk ∧ M(k-1, t - |wk|)).
"""

from collections.abc import Sequence
from itertools import accumulate

from explorer.logic.gates import GateBuilder, Gates
from explorer.logic.leaves import FALSE, TRUE, literal
from explorer.model.network import Network


def formula_of(network: Network) -> Gates:
    """The formula of a network with one output."""
    builder = GateBuilder(network.n_features, "formula")
    inputs = [literal(i) for i in range(network.n_features)]
    for layer in network.layers:
        outputs = []
        for neuron, d in enumerate(layer.quotas.tolist()):
            sources, weights = layer.inputs_of(neuron)
            m = m_table(builder, [inputs[i] for i in sources.tolist()], weights.tolist(), d)
            outputs.append(m[-1][d])
        inputs = outputs
    return Gates(network.n_features, builder.table(), inputs[0])


def m_table(builder: GateBuilder, inputs: Sequence[int], weights: Sequence[int], d: int) -> list[dict[int, int]]:
    """M[k][t] as gates, for just those t that M(n, d) depends on."""
    terms = [(node if w > 0 else builder.negate(node), abs(w)) for node, w in zip(inputs, weights, strict=True) if w]
    totals = [0, *accumulate(weight for _, weight in terms)]

    needed, cells = [{d}], 0
    for k in range(len(terms), 0, -1):
        undecided = {t for t in needed[-1] if 0 < t <= totals[k]}
        needed.append(undecided | {t - terms[k - 1][1] for t in undecided})
        cells += len(undecided)
        builder.expect(cells)

    m: list[dict[int, int]] = []
    for k, thresholds in enumerate(reversed(needed)):
        row = {}
        for t in sorted(thresholds):
            if 0 < t <= totals[k]:
                lk, weight = terms[k - 1]
                row[t] = builder.disjoin(m[k - 1][t], builder.conjoin(lk, m[k - 1][t - weight]))
            else:
                row[t] = TRUE if t <= 0 else FALSE
        m.append(row)
    return m
