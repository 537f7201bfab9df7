"""Circuit → one feature's Shap score, by the paper's algorithm: γ and δ at each gate, from the literals up."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from explorer.figures.graph import NOTE_INSET, NOTE_SIZE, Cell, Edge, Graph, Shape, leaf_cell
from explorer.figures.looks import Look
from explorer.figures.style import text_width
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import OR, SYMBOLS
from explorer.logic.leaves import literal
from explorer.shap.definition import coalition_weights
from explorer.teaching import wording
from explorer.teaching.blocks import Block, paragraph, table
from explorer.teaching.derivations.pictures import Drawn
from explorer.teaching.derivations.step import Derivation, Step
from explorer.teaching.meanings import gate_equation, node_name
from explorer.teaching.scores import Steps, in_full
from explorer.teaching.spans import Inline, bold, dim, line, mark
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
    def _x(self) -> Inline:
        return self._name(literal(self.worked.feature))

    def _name(self, node: int) -> Inline:
        return node_name(self.circuit, node, self.names)

    def _game(self) -> Block:
        if self.to_match:
            how = ", ".join(self.to_match)
            return paragraph(f"This is the paper's game, and the chart's is another. To match: {how}.")
        return paragraph(dim(f"Shap of single features, under the distribution: {self.worked.distribution}."))

    def _definitions(self) -> Step:
        x = self._x
        caption = line(
            *("To score ", bold(x), ", every gate gets two short lists, ", bold("γ"), " and ", bold("δ")),
            ", with a number for each coalition size k = 0, 1, 2, …",
        )
        e_and_p = paragraph(
            *(bold("e"), " is a feature's value in this entity, and ", bold("p"), " its probability of being 1. "),
            *("For ", x, f", e = {_value(self.worked.e)} and p = {_value(self.worked.p)}."),
        )
        picture = self._picture(self.circuit.root, known_below=0)
        return Step(caption, (picture, paragraph(wording.gamma_and_delta(x)), e_and_p, self._game()))

    def _literals(self) -> Step:
        x, not_x = self._x, self._name(literal(self.worked.feature, False))
        rows: list[list[Inline]] = [
            [x, "1", "0"],
            [not_x, "0", "1"],
            ["another feature", "p, e", "p, e"],
            ["its negation", "1 − p, 1 − e", "1 − p, 1 − e"],
        ]
        first = self.circuit.first
        rule = " is 1 in γ and 0 in δ. Any other feature is drawn with p at k = 0, and kept at e at k = 1."
        picture = self._picture(min(first, self.circuit.root), known_below=first, marked=range(first))
        return Step(
            line("Start at the ", bold("literals"), ". ", x, rule), (picture, table(["literal", "γ", "δ"], rows))
        )

    def _gate(self, gate: int) -> Step:
        kind, left, right = self.circuit.gate(gate)
        tables = self.worked.tables

        def working(k: int, side: int) -> Inline:
            a, b = tables[left][:, side], tables[right][:, side]
            if kind == OR:
                terms = [_value(a[k]), _value(b[k])]
            else:
                shares = range(max(0, k - len(b) + 1), min(k, len(a) - 1) + 1)
                terms = [f"{_value(a[i])} × {_value(b[k - i])}" for i in shares]
            if len(terms) > 3:
                terms = [terms[0], "…", terms[-1]]
            return line(dim(" + ".join(terms), " = "), mark(_value(tables[gate][k, side])))

        if kind == OR:
            rule = line("never both hold, so their numbers ", bold("add"), ", for each k.")
        else:
            split = ", for each way to split k between them."
            rule = line("share no feature, so their numbers ", bold("multiply"), split)
        if not self.circuit.variables[gate] >> self.worked.feature & 1:
            rule = line(rule, dim(" Neither mentions ", self._x, ", so γ and δ agree."))
        rows = [[k, working(k, GAMMA), working(k, DELTA)] for k in range(min(len(tables[gate]), _LISTED_SIZES))]
        picture = self._picture(gate, known_below=gate + 1, marked={gate}, read={left, right})
        return Step(
            line(gate_equation(self.circuit, gate, self.names), ". Its inputs ", rule),
            (picture, *self._by_size(gate, rows)),
        )

    def _by_size(self, gate: int, rows: Sequence[Sequence[object]], *more_columns: str) -> Iterator[Block]:
        name, sizes = self._name(gate), len(self.worked.tables[gate])
        yield table(["k", line("γ of ", name), line("δ of ", name), *more_columns], rows[:_LISTED_SIZES])
        if sizes > _LISTED_SIZES:
            yield paragraph(dim(f"… and so on, up to k = {sizes - 1:,}"))

    def _final_sum(self) -> Step:
        root, worked = self.circuit.root, self.worked
        top, n = worked.tables[root], self.circuit.n_features
        rows, total = [], 0
        for k, (weight, (gamma, delta)) in enumerate(zip(coalition_weights(n), top, strict=False)):
            term = weight * (gamma - delta)
            total += term
            rows.append([k, _value(gamma), _value(delta), _value(weight), mark(_value(term))])
        factors = f"({_value(worked.e)} − {_value(worked.p)}) × ({_value(total)})"
        caption = line(
            f"At the root, each size k gets Shap's weight, w = k! ({n - 1} − k)! / {n}!\n",
            bold("Shap(", self._x, ")"),
            f" = (e − p) × Σ w × (γ − δ) = {factors} = ",
            bold(in_full((worked.e - worked.p) * total)),
        )
        picture = self._picture(root, known_below=root + 1, marked={root})
        game = [self._game()] if self.to_match else []
        return Step(caption, (picture, *game, *self._by_size(root, rows, "w", "w × (γ − δ)")))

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


def _value(value: Any, digits: int = 5) -> str:
    """A fraction while that is short, and else a decimal of so many digits."""
    if isinstance(value, Fraction | int) and len(exact := number(value)) <= 2 * digits + 1:
        return exact
    return number(float(value), digits=digits)
