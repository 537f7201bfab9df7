"""Circuit → one feature's Shap score, by the paper's algorithm: γ and δ at each gate, from the literals up."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from html import escape
from typing import Any

from explorer.figures.graph import NOTE_INSET, NOTE_SIZE, Cell, Edge, Graph, Shape, leaf_cell
from explorer.figures.looks import Look
from explorer.figures.style import text_width
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import OR, SYMBOLS
from explorer.logic.leaves import literal
from explorer.shap.definition import coalition_weights
from explorer.teaching import markup
from explorer.teaching.derivations.step import Derivation, Drawn, Step, Text
from explorer.teaching.markup import mark, paragraphs, span
from explorer.teaching.meanings import node_name
from explorer.teaching.scores import Steps, in_full
from explorer.words import number

WHOLE_UP_TO = 12
"""Gates. Of a larger circuit, each picture shows one gate and those just below it."""
GAMMA, DELTA = 0, 1
_NOTED = 4
"""How many of γ's values the drawing has room for. The table has more."""
_LISTED_SIZES = 70
_FIRST_GATE_STEP = 2


def step_of(circuit: Circuit, gate: int) -> int:
    """The index of the step that works out this gate."""
    return _FIRST_GATE_STEP + gate - circuit.first


@dataclass(frozen=True, eq=False)
class GammaDelta(Derivation):
    circuit: Circuit
    worked: Steps
    names: Sequence[str]
    to_match: Sequence[str] = ()
    """What to change above the chart so that it plays this game: it may have groups, a background or Banzhaf."""

    def __len__(self) -> int:
        return _FIRST_GATE_STEP + len(self.circuit) + 1

    def step(self, index: int) -> Step:
        if index == 0:
            return self._definitions()
        if index == 1:
            return self._literals()
        if index < len(self) - 1:
            return self._gate(self.circuit.first + index - _FIRST_GATE_STEP)
        return self._final_sum()

    @property
    def _x(self) -> str:
        return escape(self.names[self.worked.feature])

    def _name(self, node: int) -> str:
        return node_name(self.circuit, node, self.names)

    def _game(self) -> str:
        game = f"Shap of single features, under the distribution: {escape(self.worked.distribution)}."
        if self.to_match:
            return f"This is the paper's game, and the chart's is another. To match: {', '.join(self.to_match)}."
        return span("dim", game)

    def _definitions(self) -> Step:
        x = self._x
        lines = [
            f"<b>e</b> is a feature's value in this entity, and <b>p</b> its probability of being 1. "
            f"For {x}, e = {_value(self.worked.e)} and p = {_value(self.worked.p)}.",
            f"Keep <b>k</b> of a gate's other features at e, and draw the rest with p. <b>γ[k]</b> is the gate's "
            f"chance of being true with {x} = 1, summed over all ways to choose those k. "
            f"<b>δ[k]</b> is the same with {x} = 0.",
            self._game(),
        ]
        return Step(
            f"To score <b>{x}</b>, every gate gets two short lists, <b>γ</b> and <b>δ</b>, with a number for each "
            "coalition size k = 0, 1, 2, …",
            (self._picture(self.circuit.root, known_below=0), Text("", paragraphs(*lines))),
        )

    def _literals(self) -> Step:
        x, not_x = self._x, self._name(literal(self.worked.feature, False))
        rows = [
            [x, "1", "0"],
            [not_x, "0", "1"],
            ["another feature", "p, e", "p, e"],
            ["its negation", "1 − p, 1 − e", "1 − p, 1 − e"],
        ]
        first = self.circuit.first
        return Step(
            f"Start at the <b>literals</b>. {x} is 1 in γ and 0 in δ. Any other feature is drawn with p at k = 0, "
            "and kept at e at k = 1.",
            (
                self._picture(min(first, self.circuit.root), known_below=first, marked=range(first)),
                Text("", markup.table(["literal", "γ", "δ"], rows)),
            ),
        )

    def _gate(self, gate: int) -> Step:
        kind, left, right = self.circuit.gate(gate)
        tables = self.worked.tables

        def working(k: int, side: int) -> str:
            a, b = tables[left][:, side], tables[right][:, side]
            if kind == OR:
                terms = [_value(a[k]), _value(b[k])]
            else:
                shares = range(max(0, k - len(b) + 1), min(k, len(a) - 1) + 1)
                terms = [f"{_value(a[i])} × {_value(b[k - i])}" for i in shares]
            if len(terms) > 3:
                terms = [terms[0], "…", terms[-1]]
            return f"{span('dim', ' + '.join(terms) + ' =')} {mark(_value(tables[gate][k, side]))}"

        name, inputs = self._name(gate), f"{self._name(left)} {SYMBOLS[kind]} {self._name(right)}"
        if kind == OR:
            rule = "never both hold, so their numbers <b>add</b>, for each k."
        else:
            rule = "share no feature, so their numbers <b>multiply</b>, for each way to split k between them."
        if not self.circuit.variables[gate] >> self.worked.feature & 1:
            rule += span("dim", f" Neither mentions {self._x}, so γ and δ agree.")
        rows = [[k, working(k, GAMMA), working(k, DELTA)] for k in range(min(len(tables[gate]), _LISTED_SIZES))]
        return Step(
            f"<b>{name} = {inputs}</b>. Its inputs {rule}",
            (
                self._picture(gate, known_below=gate + 1, marked={gate}, read={left, right}),
                Text("", _by_size(["k", f"γ of {name}", f"δ of {name}"], rows, len(tables[gate]))),
            ),
        )

    def _final_sum(self) -> Step:
        root, worked = self.circuit.root, self.worked
        table, n = worked.tables[root], self.circuit.n_features
        rows, total = [], 0
        for k, (weight, (gamma, delta)) in enumerate(zip(coalition_weights(n), table, strict=False)):
            term = weight * (gamma - delta)
            total += term
            rows.append([k, _value(gamma), _value(delta), _value(weight), mark(_value(term))])
        name = self._name(root)
        header = ["k", f"γ of {name}", f"δ of {name}", "w", "w × (γ − δ)"]
        factors = f"({_value(worked.e)} − {_value(worked.p)}) × ({_value(total)})"
        score = in_full((worked.e - worked.p) * total)
        text = _by_size(header, rows[:_LISTED_SIZES], len(rows))
        return Step(
            f"At the root, each size k gets Shap's weight, w = k! ({n - 1} − k)! / {n}!<br>"
            f"<b>Shap({self._x})</b> = (e − p) × Σ w × (γ − δ) = {factors} = <b>{score}</b>",
            (
                self._picture(root, known_below=root + 1, marked={root}),
                Text("", paragraphs(self._game(), text) if self.to_match else text),
            ),
        )

    def _notes(self, node: int) -> tuple[str, ...]:
        notes = []
        for side, letter in enumerate("γδ"):
            values = [_value(value, digits=3) for value in self.worked.tables[node][: _NOTED + 1, side]]
            if len(values) > _NOTED:
                values[_NOTED - 1 :] = ["…"]
            notes.append(f"{letter} {', '.join(values)}")
        return tuple(notes)

    def _picture(self, place: int, known_below: int, marked: Collection[int] = (), read: Collection[int] = ()) -> Drawn:
        """Nodes numbered below `known_below` have their γ and δ. All keep room for them, so that nothing moves."""
        circuit = self.circuit
        if len(circuit) <= WHOLE_UP_TO:
            place, opened = circuit.root, set(range(circuit.first, circuit.first + len(circuit)))
        else:
            opened = {place}

        def shape(node: int, parent: int, slot: int) -> Shape:
            room = max(round(text_width(note, NOTE_SIZE)) for note in self._notes(node)) + 3 * NOTE_INSET
            if node < circuit.first:
                return Shape(parent, slot, (leaf_cell(node, self.names),), room=room)
            face = f"{circuit.name(node)} {SYMBOLS[circuit.gate(node)[0]]}"
            return Shape(node, None, (Cell(node, face),), room=room)

        graph = Graph([shape(place, place, 0)])
        for parent in graph.shapes:
            if parent.slot is None and parent.node in opened:
                for slot, node in enumerate(circuit.inputs(parent.node)):
                    child = shape(node, parent.node, slot)
                    if child not in graph.shapes:
                        graph.shapes.append(child)
                    graph.edges.append(Edge(parent, child))

        def look(shape: Shape, cell: Cell) -> Look:
            is_read = cell.node in read and (shape.slot is None or shape.node in marked)
            return Look(
                marked=cell.node in marked,
                dashed=circuit.is_smoothing(cell.node),
                faint=bool(read) and not is_read and cell.node not in marked,
                notes=self._notes(cell.node) if cell.node < known_below else ("γ", "δ"),
            )

        return Drawn.of("", graph, look)


def _by_size(header: Sequence[str], rows: Sequence[Sequence[object]], sizes: int) -> str:
    more = span("dim", f"… and so on, up to k = {sizes - 1:,}") if sizes > len(rows) else ""
    return paragraphs(markup.table(header, rows), more)


def _value(value: Any, digits: int = 5) -> str:
    """A fraction while that is short, and else a decimal of so many digits."""
    if isinstance(value, Fraction | int) and len(exact := number(value)) <= 2 * digits + 1:
        return exact
    return number(float(f"{float(value):.{digits}g}"))
