"""One neuron, for people to read: its d, its formula and its M(k, t) table. What it computes is its layer's to say."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape

import numpy as np

from explorer.errors import LimitError
from explorer.logic.compilers.formula import m_table
from explorer.logic.gates import OR, SYMBOLS, GateBuilder, Gates
from explorer.logic.leaves import TRUE, holds, literal
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.teaching import markup
from explorer.teaching.markup import paragraphs, span, truth
from explorer.words import number

_MAX_CELLS = 2500
_MAX_COLUMNS = 24


@dataclass(frozen=True, eq=False)
class Neuron:
    network: Network
    feature_names: Sequence[str]
    layer: int
    unit: int

    @property
    def name(self) -> str:
        return self.network.neuron_name(self.layer, self.unit)

    @property
    def name_html(self) -> str:
        return escape(self.name)

    @cached_property
    def sources(self) -> list[int]:
        """Its inputs among the features, or among the neurons of the layer before: all, or a convolution's patch."""
        return self.network.layers[self.layer].inputs_of(self.unit)[0].tolist()

    @cached_property
    def weights(self) -> list[int]:
        """One for each of its sources."""
        return self.network.layers[self.layer].inputs_of(self.unit)[1].tolist()

    @cached_property
    def input_names(self) -> Sequence[str]:
        if not self.layer:
            return [self.feature_names[i] for i in self.sources]
        return [self.network.neuron_name(self.layer - 1, j) for j in self.sources]

    @cached_property
    def alone(self) -> Network:
        """The network of just this neuron, over its own inputs. One that has none gets an idle one."""
        bias = self.network.layers[self.layer].biases[self.unit]
        return Network((Layer(np.array([self.weights or [0]], dtype=np.int64), (bias,)),))

    @property
    def bias(self) -> float:
        return float(self.network.layers[self.layer].biases[self.unit])

    @property
    def d(self) -> int:
        return int(self.network.layers[self.layer].quotas[self.unit])

    @property
    def reach(self) -> int:
        return int(self.network.layers[self.layer].reach[self.unit])

    @property
    def is_constant(self) -> bool:
        return not 0 < self.d <= self.reach

    @property
    def is_score(self) -> bool:
        """A class's score is compared with the other classes', not with 0."""
        return self.layer == len(self.network.layers) - 1 and self.network.n_outputs > 1

    @cached_property
    def literals(self) -> list[int]:
        """For each input with a weight, the literal that holds when the input is convenient."""
        return [literal(i, w > 0) for i, w in enumerate(self.weights) if w]

    @cached_property
    def nonzero_weights(self) -> list[int]:
        """One for each of its literals."""
        return [w for w in self.weights if w]

    @property
    def has_unit_weights(self) -> bool:
        return self.reach == len(self.literals)

    @property
    def ways(self) -> int:
        """To choose d of its literals."""
        return math.comb(len(self.literals), self.d)

    def inputs(self, entity: np.ndarray | None) -> np.ndarray | None:
        """The 0/1 values of its sources."""
        return None if entity is None else layer_inputs(self.network, entity)[self.layer][self.sources]

    @cached_property
    def formula(self) -> tuple[Gates, list[dict[int, int]]] | None:
        """The neuron's formula over its inputs with its M table, unless that is too large to read."""
        builder = GateBuilder(len(self.weights), "table", _MAX_CELLS)
        try:
            m = m_table(builder, [literal(i) for i in range(len(self.weights))], self.weights, self.d)
        except LimitError:
            return None
        return Gates(len(self.weights), builder.table(), m[-1][self.d]), m

    def m(self, k: int | str, t: int | str) -> str:
        """M(k, t) as HTML. Every neuron has its own M, so its name is the subscript."""
        return f"M<sub>{self.name_html}</sub>({k},&nbsp;{t if isinstance(t, str) else number(t)})"

    def rule(self) -> str:
        if self.is_constant:
            return "always +1" if self.d <= 0 else "always −1"
        if self.has_unit_weights:
            return f"at least {self.d} of {self.reach}"
        return f"at least {self.d:,} of a total weight of {self.reach:,}"

    def literals_html(self, bits: np.ndarray | None = None, most: int = 64) -> str:
        texts = []
        for leaf, weight in zip(self.literals[:most], self.nonzero_weights, strict=False):
            text = markup.leaf(leaf, self.input_names, bits)
            texts.append(text if abs(weight) == 1 else f"{text} ×{abs(weight):,}")
        if len(self.literals) > most:
            texts.append("…")
        return ", ".join(texts)


def layer_inputs(network: Network, entity: np.ndarray) -> list[np.ndarray]:
    """The 0/1 values that each layer is given."""
    return [entity, *(outputs for _, outputs in network.trace(entity))]


def d_html(neuron: Neuron) -> str:
    """The paper's equation for d, with the numbers put in. The neuron is not constant."""
    negative = -sum(w for w in neuron.weights if w < 0)
    which = "number of negative weights" if neuron.has_unit_weights else "total size of the negative weights"
    numbers = f"⌈({number(sum(neuron.weights))} − ({number(neuron.bias)})) / 2⌉ + {negative}"
    return f"d = ⌈(Σw − b) / 2⌉ + {which} = {numbers} = <b>{number(neuron.d)}</b>"


def _sum_html(neuron: Neuron, bits: np.ndarray, total: int) -> str:
    """w·x + b worked out, term by term while they are few."""
    products = number(total)
    if 0 < len(neuron.literals) <= 6:
        pairs = zip(neuron.weights, bits.tolist(), strict=True)
        products = " + ".join(f"({number(w, sign=True)})({'+1' if bit else '−1'})" for w, bit in pairs if w)
    return f"A 0 enters as −1, so w·x + b = {products} + ({number(neuron.bias)}) = {number(total + neuron.bias)}"


def rule_html(neuron: Neuron, entity: np.ndarray | None) -> str:
    """From the weights to "at least d of n", and the entity's count."""
    name, bits = neuron.name_html, neuron.inputs(entity)
    if neuron.is_score:
        lines = [f"<b>{name}</b> is a class's score. The largest wins, and the first wins a tie."]
    elif neuron.is_constant:
        lines = [f"<b>{name} is {neuron.rule()}</b>: its weights can't move the sum across 0."]
    else:
        lines = [f"<b>{name}: {neuron.rule()}</b> must hold among {neuron.literals_html(bits)}", d_html(neuron)]
    if entity is None or bits is None:
        return paragraphs(*lines)

    sums, outputs = neuron.network.trace(entity)[neuron.layer]
    working, fires = _sum_html(neuron, bits, int(sums[neuron.unit])), bool(outputs[neuron.unit])
    if neuron.is_score:
        return paragraphs(*lines, working)
    outcome = f"{working}, and " + truth(fires, f"{name} = {'+1' if fires else '−1'}") + "."
    if not neuron.is_constant:
        weighed = zip(neuron.literals, neuron.nonzero_weights, strict=True)
        holding = sum(abs(weight) for leaf, weight in weighed if holds(leaf, bits))
        outcome = f"For this entity {holding:,} {'≥' if fires else '&lt;'} {neuron.d:,}. {outcome}"
    return paragraphs(*lines, outcome)


def formula_html(
    neuron: Neuron, bits: np.ndarray | None, marked: Collection[str] = (), room: int = 9, gate: int | None = None
) -> str:
    """Over the neuron's inputs, with about `room` parts written out and the rest folded into M(k, t).

    With `gate`, just that cell of its table.
    """
    if not neuron.formula:
        fires = None if bits is None else bool(neuron.alone.predict(bits[None])[0])
        return truth(fires, neuron.m(len(neuron.literals), neuron.d))
    gates, m = neuron.formula
    top = gates.root if gate is None else gate
    cells = {node: (k, t) for k in reversed(range(len(m))) for t, node in m[k].items()}
    known: dict[int, bool] = {}

    def written(node: int, depth: int, outer: int | None) -> tuple[str, int]:
        """With `depth` rows of M unfolded, as an input of a gate of the kind `outer`. Also counts its parts."""
        if node < gates.first:
            return markup.leaf(node, neuron.input_names, bits, marked), 1
        value = None if bits is None else gates.value(node, bits, known)
        if node in cells:
            if depth == 0:
                return truth(value, neuron.m(*cells[node])), 1
            depth -= 1
        kind, left, right = gates.gate(node)
        if kind == OR:  # the paper writes the ∧ with l_k first
            left, right = right, left
        (a, parts_a), (b, parts_b) = written(left, depth, kind), written(right, depth, kind)
        text = f"{a} {truth(value, SYMBOLS[kind])} {b}"
        if outer not in (None, kind):
            text = truth(value, "(") + text + truth(value, ")")
        return text, parts_a + parts_b

    best, _ = written(top, 1, None)
    for depth in range(2, min(room, len(m))):
        deeper, parts = written(top, depth, None)
        if parts > room:
            break
        best = deeper
    return best


def m_table_html(neuron: Neuron, entity: np.ndarray | None) -> str:
    """A row per k. A cell is M(k, t)'s truth for the entity, or its name where there is no entity."""
    count = "number" if neuron.has_unit_weights else "weigh"
    intro = (
        f"<b>{neuron.name_html} = {neuron.m(len(neuron.literals), neuron.d)}</b>, where {neuron.m('k', 't')} says "
        f"that the true literals among the first k {count} at least t."
    )
    columns = sorted({t for row in neuron.formula[1] for t in row}) if neuron.formula else []
    if not neuron.formula or len(columns) > _MAX_COLUMNS:
        return paragraphs(intro, span("dim", "This neuron's table is too large to show."))
    (gates, m), bits = neuron.formula, neuron.inputs(entity)
    known: dict[int, bool] = {}

    def cell(gate: int | None) -> str:
        if gate is None:
            return ""
        if gate <= TRUE:
            return span("dim", "⊥⊤"[gate])
        if bits is None:
            return "?"
        value = gates.value(gate, bits, known)
        return truth(value, str(int(value)))

    lks = ["", *(markup.leaf(node, neuron.input_names, bits) for node in neuron.literals)]
    rows = [[f"{k}&nbsp; {lks[k]}", *(cell(row.get(t)) for t in columns)] for k, row in enumerate(m)]
    key = span("dim", "⊤ and ⊥ hold for every entity, 1 and 0 for this one. Blank cells are never needed.")
    return paragraphs(intro, markup.table(["k, its literal", *(f"t={number(t)}" for t in columns)], rows), key)


def formulas_html(
    neurons: Sequence[Neuron],
    entity: np.ndarray | None,
    marked: Collection[str],
    chosen: Neuron | None,
    linked: bool = True,
) -> str:
    """A line per neuron of one network, whose name links to 'layer.unit'."""
    inputs = None if entity is None or not neurons else layer_inputs(neurons[0].network, entity)
    room = 12 if len(neurons) <= 8 else 4
    rows = []
    for neuron in neurons:
        name = f"<b>{neuron.name_html}</b>"
        if neuron is chosen:
            name = markup.mark(name)
        if linked:
            name = f'<a href="{neuron.layer}.{neuron.unit}">{name}</a>'
        formula, rule, value = "the score of a class", "", ""
        if not neuron.is_score:
            bits = None if inputs is None else inputs[neuron.layer][neuron.sources]
            formula, rule = formula_html(neuron, bits, marked, room), span("dim", neuron.rule())
            if inputs is not None:
                fires = bool(inputs[neuron.layer + 1][neuron.unit])
                value = truth(fires, "true" if fires else "false")
        rows.append(
            f"<tr><td>{name}</td><td>=</td><td class='formula'>{formula}</td><td>{rule}</td><td>{value}</td></tr>"
        )
    return f'<table cellspacing="0" width="100%" class="formulas">{"".join(rows)}</table>'
