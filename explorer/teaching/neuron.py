"""One neuron: its d, its formula and its M(k, t) table."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape

import numpy as np

from explorer.errors import LimitError
from explorer.logic.formula import m_table
from explorer.logic.gates import AND, SYMBOLS, GateBuilder, Gates
from explorer.logic.leaves import literal
from explorer.model.network import Layer, Network
from explorer.teaching import markup
from explorer.teaching.markup import number, paragraphs, span, truth

_MAX_CELLS = 1500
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

    @cached_property
    def input_names(self) -> Sequence[str]:
        if not self.layer:
            return self.feature_names
        return [self.network.neuron_name(self.layer - 1, j) for j in range(self.network.shape[self.layer])]

    @cached_property
    def alone(self) -> Network:
        """The network of just this neuron, over its own inputs."""
        layer, only = self.network.layers[self.layer], slice(self.unit, self.unit + 1)
        return Network((Layer(layer.weights[only], layer.biases[only]),))

    @cached_property
    def weights(self) -> list[int]:
        return self.alone.layers[0].weights[0].tolist()

    @property
    def bias(self) -> float:
        return float(self.alone.layers[0].biases[0])

    @property
    def d(self) -> int:
        return int(self.alone.layers[0].quotas[0])

    @property
    def is_score(self) -> bool:
        """A class's score is compared with the other classes', not with 0."""
        return self.layer == len(self.network.layers) - 1 and self.network.n_outputs > 1

    @cached_property
    def literals(self) -> list[int]:
        return [literal(i, w > 0) for i, w in enumerate(self.weights) if w]

    def inputs(self, entity: np.ndarray | None) -> np.ndarray | None:
        return entity if entity is None or not self.layer else self.network.trace(entity)[self.layer - 1][1]

    @cached_property
    def formula(self) -> tuple[Gates, list[dict[int, int]]] | None:
        """The neuron's formula over its inputs with its M table, unless that is too large to read."""
        builder = GateBuilder(len(self.weights), "table", _MAX_CELLS)
        try:
            m = m_table(builder, [literal(i) for i in range(len(self.weights))], self.weights, self.d)
        except LimitError:
            return None
        return Gates(len(self.weights), builder.table(), m[-1][self.d]), m

    def rule(self) -> str:
        reach = sum(map(abs, self.weights))
        if not 0 < self.d <= reach:
            return "always +1" if self.d <= 0 else "always −1"
        if reach == len(self.literals):
            return f"at least {self.d} of {reach}"
        return f"at least {self.d:,} of a total weight of {reach:,}"


def rule_html(neuron: Neuron, entity: np.ndarray | None) -> str:
    """From the weights to "at least d of n", and the entity's count."""
    weights, bits = neuron.weights, neuron.inputs(entity)
    total = None if bits is None else int(neuron.alone.trace(bits)[0][0][0])
    sums = (
        "" if total is None else f"w·x + b = {number(total)} + ({number(neuron.bias)}) = {number(total + neuron.bias)}"
    )
    if neuron.is_score:
        return paragraphs(f"<b>{neuron.name}</b> is a class's score. The largest wins, and the first wins a tie.", sums)
    negative = -sum(w for w in weights if w < 0)
    d = math.ceil((sum(weights) - neuron.alone.layers[0].biases[0]) / 2) + negative
    which = "number of negative weights" if max(map(abs, weights)) <= 1 else "total size of the negative weights"
    shown = [
        markup.leaf(node, neuron.input_names, bits) + f" ×{abs(w):,}" * (abs(w) > 1)
        for node, w in zip(neuron.literals[:64], filter(None, weights), strict=False)
    ]
    outcome = ""
    if bits is not None:
        agreeing = sum(abs(w) for w, bit in zip(weights, bits, strict=True) if (w > 0) == bit)
        fires = agreeing >= d
        outcome = f"For this entity {agreeing:,} {'≥' if fires else '&lt;'} {number(d)} and {sums}, so "
        outcome += truth(fires, f"{neuron.name} = {'+1' if fires else '−1'}") + "."
    return paragraphs(
        f"<b>{neuron.name}: {neuron.rule()}</b> must hold among "
        + ", ".join(shown)
        + ", …" * (len(neuron.literals) > 64)
        if 0 < d <= sum(map(abs, weights))
        else f"<b>{neuron.name} is {neuron.rule()}.</b>",
        f"d = ⌈(Σw − b) / 2⌉ + {which} = ⌈({number(sum(weights))} − ({number(neuron.bias)})) / 2⌉ + "
        f"{negative} = <b>{number(d)}</b>",
        outcome,
    )


def formula_html(neuron: Neuron, bits: np.ndarray | None, marked: Collection[str] = (), room: int = 9) -> str:
    """Over the neuron's inputs, with about `room` parts written out and the rest folded into M(k, t)."""
    if not neuron.formula:
        fires = None if bits is None else bool(neuron.alone.predict(bits[None])[0])
        return truth(fires, f"M({len(neuron.literals)}, {neuron.d})")
    gates, m = neuron.formula
    cells = {gate: f"M({k}, {t})" for k in reversed(range(len(m))) for t, gate in m[k].items()}
    known: dict[int, bool] = {}

    def text(node: int, depth: int, outer: int | None) -> tuple[str, int]:
        if node < gates.first:
            return markup.leaf(node, neuron.input_names, bits, marked), 1
        value = None if bits is None else gates.value(node, bits, known)
        if depth <= 0 and node in cells:
            return truth(value, cells[node]), 1
        kind, left, right = gates.gate(node)
        (a, count_a), (b, count_b) = (text(child, depth - (node in cells), kind) for child in (left, right))
        opening, closing = ("", "") if outer in (None, kind) else (truth(value, "("), truth(value, ")"))
        first, second = (b, a) if kind == AND else (a, b)
        return f"{opening}{first} {truth(value, SYMBOLS[kind])} {second}{closing}", count_a + count_b

    best = text(gates.root, 1, None)[0]
    for depth in range(2, room):
        candidate, parts = text(gates.root, depth, None)
        if parts > room:
            break
        best = candidate
    return best


def m_table_html(neuron: Neuron, entity: np.ndarray | None) -> str:
    """A row per k. A cell is M(k, t)'s truth for the entity, or its name where there is no entity."""
    count = "number" if max(map(abs, neuron.weights)) <= 1 else "weigh"
    intro = (
        f"<b>{neuron.name} = M({len(neuron.literals)}, {neuron.d})</b>, where M(k, t) says that the "
        "true literals among "
        f"the first k {count} at least t: M(k, t) = M(k−1, t) ∨ (M(k−1, t−|w<sub>k</sub>|) ∧ l<sub>k</sub>)."
    )
    columns = sorted({t for row in neuron.formula[1] for t in row}) if neuron.formula else []
    if not neuron.formula or len(columns) > _MAX_COLUMNS:
        return paragraphs(intro, span("dim", "This neuron's table is too large to show."))
    (gates, m), bits = neuron.formula, neuron.inputs(entity)
    known: dict[int, bool] = {}

    def cell(gate: int | None) -> str:
        if gate is None or gate <= 1:
            return "" if gate is None else span("dim", "⊥⊤"[gate])
        if bits is None:
            return "?"
        return truth(value := gates.value(gate, bits, known), str(int(value)))

    lks = ["", *(markup.leaf(node, neuron.input_names, bits) for node in neuron.literals)]
    rows = [[f"{k}&nbsp; {lks[k]}", *(cell(row.get(t)) for t in columns)] for k, row in enumerate(m)]
    key = span("dim", "⊤ and ⊥ hold for every entity, 1 and 0 for this one. Blank cells are never needed.")
    return paragraphs(intro, markup.table(["k, l<sub>k</sub>", *(f"t={number(t)}" for t in columns)], rows), key)


def formulas_html(
    neurons: Sequence[Neuron],
    entity: np.ndarray | None,
    marked: Collection[str],
    chosen: Neuron | None,
    linked: bool = True,
) -> str:
    """A line per neuron, whose name links to 'layer.unit'."""
    inputs = {layer: neuron.inputs(entity) for layer, neuron in {n.layer: n for n in neurons}.items()}
    rows = []
    for neuron in neurons:
        name = span("mark" * (neuron is chosen), f"<b>{escape(neuron.name)}</b>")
        bits, room = inputs[neuron.layer], 12 if len(neurons) <= 8 else 4
        formula = "the score of a class" if neuron.is_score else formula_html(neuron, bits, marked, room)
        value = ""
        if bits is not None and not neuron.is_score:
            value = truth(fires := bool(neuron.alone.predict(bits[None])[0]), "true" if fires else "false")
        link = f'<a href="{neuron.layer}.{neuron.unit}">{name}</a>' if linked else name
        rule = "" if neuron.is_score else span("dim", neuron.rule())
        rows.append(
            f"<tr><td>{link}</td><td>=</td><td class='formula'>{formula}</td><td>{rule}</td><td>{value}</td></tr>"
        )
    return f'<table cellspacing="0" width="100%" class="formulas">{"".join(rows)}</table>'
