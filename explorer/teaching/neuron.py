"""One neuron, for people to read: its d, its formula and its M(k, t) table. What it computes is its layer's to say."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.errors import LimitError, counted
from explorer.logic.compilers.formula import m_table
from explorer.logic.gates import OR, SYMBOLS, GateBuilder, Gates
from explorer.logic.leaves import TRUE, holds, literal
from explorer.model.cnf import Cnf
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.teaching import notation
from explorer.teaching.blocks import Block, Table, paragraph, table
from explorer.teaching.spans import NBSP, Inline, bold, dim, joined, line, link, mark, name, sub, truth
from explorer.words import number

_MAX_CELLS = 2500
_MAX_COLUMNS = 24
_LISTED_CLAUSES = 12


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
    def symbol(self) -> Inline:
        """Its name, as it is set."""
        return name(self.name)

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

    def m(self, k: int | str, t: int | Inline) -> Inline:
        """M(k, t). Every neuron has its own M, so its name is the subscript."""
        return line("M", sub(self.name), f"({k},{NBSP}", number(t) if isinstance(t, int) else t, ")")

    def rule(self) -> str:
        if self.is_constant:
            return "always +1" if self.d <= 0 else "always −1"
        if self.has_unit_weights:
            return f"at least {self.d} of {self.reach}"
        return f"at least {self.d:,} of a total weight of {self.reach:,}"

    def convenient(self, bits: np.ndarray | None = None, most: int = 64) -> Inline:
        """Its literals, each with its weight where that is not 1."""
        texts = []
        for leaf, weight in zip(self.literals[:most], self.nonzero_weights, strict=False):
            text = notation.leaf(leaf, self.input_names, bits)
            texts.append(text if abs(weight) == 1 else line(text, f" ×{abs(weight):,}"))
        if len(self.literals) > most:
            texts.append("…")
        return joined(", ", texts)


def first_neurons(network: Network, names: Sequence[str], most: int) -> list[Neuron]:
    """The first few of each layer."""
    widths = enumerate(network.shape[1:])
    return [Neuron(network, names, layer, unit) for layer, width in widths for unit in range(min(width, most))]


def layer_inputs(network: Network, entity: np.ndarray) -> list[np.ndarray]:
    """The 0/1 values that each layer is given."""
    return [entity, *(outputs for _, outputs in network.trace(entity))]


def worked_d(neuron: Neuron) -> Inline:
    """The paper's equation for d, with the numbers put in. The neuron is not constant."""
    negative = -sum(w for w in neuron.weights if w < 0)
    which = "number of negative weights" if neuron.has_unit_weights else "total size of the negative weights"
    numbers = f"⌈({number(sum(neuron.weights))} − ({number(neuron.bias)})) / 2⌉ + {negative}"
    return line(f"d = ⌈(Σw − b) / 2⌉ + {which} = {numbers} = ", bold(number(neuron.d)))


def worked_output(neuron: Neuron, entity: np.ndarray) -> Inline:
    """w·x + b for the entity, term by term while they are few, and what the neuron then gives."""
    sums, outputs = neuron.network.trace(entity)[neuron.layer]
    total, fires = int(sums[neuron.unit]), bool(outputs[neuron.unit])
    products = number(total)
    if 0 < len(neuron.literals) <= 6:
        pairs = zip(neuron.weights, layer_inputs(neuron.network, entity)[neuron.layer][neuron.sources], strict=True)
        products = " + ".join(f"({number(w, sign=True)})({'+1' if bit else '−1'})" for w, bit in pairs if w)
    working = f"w·x + b = {products} + ({number(neuron.bias)}) = {number(total + neuron.bias)}"
    if neuron.is_score:
        return working
    return line(f"{working}, and ", truth(fires, neuron.symbol, f" = {'+1' if fires else '−1'}"), ".")


def rule(neuron: Neuron, entity: np.ndarray | None) -> Iterator[Block]:
    """From the weights to "at least d of n", and the entity's count."""
    bits = neuron.inputs(entity)
    if neuron.is_score:
        yield paragraph(bold(neuron.symbol), " is a class's score. The largest wins, and the first wins a tie.")
    elif neuron.is_constant:
        yield paragraph(bold(neuron.symbol, f" is {neuron.rule()}"), ": its weights can't move the sum across 0.")
    else:
        yield paragraph(bold(neuron.symbol, f": {neuron.rule()}"), " must hold among ", neuron.convenient(bits))
        yield paragraph(worked_d(neuron))
    if entity is None or bits is None:
        return
    count = ""
    if not neuron.is_score and not neuron.is_constant:
        weighed = zip(neuron.literals, neuron.nonzero_weights, strict=True)
        holding = sum(abs(weight) for leaf, weight in weighed if holds(leaf, bits))
        count = f"For this entity {holding:,} {'≥' if holding >= neuron.d else '<'} {neuron.d:,}. "
    yield paragraph(count, "A 0 enters as −1, so ", worked_output(neuron, entity))


def own_cnf(neuron: Neuron, cnf: Cnf, entity: np.ndarray | None) -> Iterator[Block]:
    yield paragraph(bold(neuron.symbol), f" alone takes {counted(len(cnf), 'clause')}.")
    yield paragraph(notation.clauses(cnf, neuron.input_names, neuron.inputs(entity), _LISTED_CLAUSES))


def written(
    neuron: Neuron, bits: np.ndarray | None = None, marked: Collection[str] = (), room: int = 9, gate: int | None = None
) -> Inline:
    """Its formula over its inputs, with about `room` parts written out and the rest folded into M(k, t).

    With `gate`, just that cell of its table.
    """
    if not neuron.formula:
        fires = None if bits is None else bool(neuron.alone.predict(bits[None])[0])
        return truth(fires, neuron.m(len(neuron.literals), neuron.d))
    gates, m = neuron.formula
    top = gates.root if gate is None else gate
    cells = {node: (k, t) for k in reversed(range(len(m))) for t, node in m[k].items()}
    known: dict[int, bool] = {}

    def parts(node: int, depth: int) -> int:
        """How many it has with `depth` rows of M unfolded."""
        if node < gates.first or (node in cells and depth == 0):
            return 1
        return sum(parts(each, depth - (node in cells)) for each in gates.gate(node)[1:])

    def unfolded(node: int, depth: int, outer: int | None) -> Inline:
        """With `depth` rows of M unfolded, as an input of a gate of the kind `outer`."""
        if node < gates.first:
            return notation.leaf(node, neuron.input_names, bits, marked)
        value = None if bits is None else gates.value(node, bits, known)
        if node in cells:
            if depth == 0:
                return truth(value, neuron.m(*cells[node]))
            depth -= 1
        kind, left, right = gates.gate(node)
        if kind == OR:  # the paper writes the ∧ with l_k first
            left, right = right, left
        text = line(unfolded(left, depth, kind), " ", truth(value, SYMBOLS[kind]), " ", unfolded(right, depth, kind))
        if outer not in (None, kind):
            text = line(truth(value, "("), text, truth(value, ")"))
        return text

    depth = 1
    while depth + 1 < min(room, len(m)) and parts(top, depth + 1) <= room:
        depth += 1
    return unfolded(top, depth, None)


def table_of_m(neuron: Neuron, entity: np.ndarray | None) -> Iterator[Block]:
    """A row per k. A cell is M(k, t)'s truth for the entity, or a question mark where there is no entity."""
    if neuron.is_score:
        yield paragraph("A class's score has no table.")
        return
    whole = bold(neuron.symbol, " = ", neuron.m(len(neuron.literals), neuron.d))
    count = "number" if neuron.has_unit_weights else "weigh"
    meaning = f" says that the true literals among the first k {count} at least t."
    yield paragraph(whole, ", where ", neuron.m("k", "t"), meaning, leads=True)
    columns = sorted({t for row in neuron.formula[1] for t in row}) if neuron.formula else []
    if not neuron.formula or len(columns) > _MAX_COLUMNS:
        yield paragraph(dim("This neuron's table is too large to show."))
        return
    (gates, m), bits = neuron.formula, neuron.inputs(entity)
    known: dict[int, bool] = {}

    def cell(gate: int | None) -> Inline:
        if gate is None:
            return ""
        if gate <= TRUE:
            return dim("⊥⊤"[gate])
        if bits is None:
            return "?"
        value = gates.value(gate, bits, known)
        return truth(value, str(int(value)))

    lks = ["", *(notation.leaf(node, neuron.input_names, bits) for node in neuron.literals)]
    rows = [[line(f"{k}{NBSP} ", lks[k]), *(cell(row.get(t)) for t in columns)] for k, row in enumerate(m)]
    first, *others = map(number, columns)
    yield table(["k, its literal", f"t={first}", *others], rows)
    yield paragraph(dim("⊤ and ⊥ hold for every entity, 1 and 0 for this one. Blank cells are never needed."))


def formulas(
    neurons: Sequence[Neuron], entity: np.ndarray | None, marked: Collection[str] = (), chosen: Neuron | None = None
) -> Table:
    """A line per neuron of one network, whose name links to 'layer.unit'."""
    inputs = None if entity is None or not neurons else layer_inputs(neurons[0].network, entity)
    room = 12 if len(neurons) <= 8 else 4
    rows = []
    for neuron in neurons:
        symbol = mark(bold(neuron.symbol)) if neuron is chosen else bold(neuron.symbol)
        row: list[Inline] = [link(f"{neuron.layer}.{neuron.unit}", symbol), "=", "the score of a class", "", ""]
        if not neuron.is_score:
            bits = None if inputs is None else inputs[neuron.layer][neuron.sources]
            row[2:4] = written(neuron, bits, marked, room), dim(neuron.rule())
            if inputs is not None:
                fires = bool(inputs[neuron.layer + 1][neuron.unit])
                row[4] = truth(fires, "true" if fires else "false")
        rows.append(row)
    return table((), rows, "llpll")
