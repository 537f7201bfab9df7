"""The pictures of a pass up a circuit: the circuit with its numbers, and a gate with its lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.figures import working
from explorer.figures.graph import Cell, Edge, Graph, Shape, leaf_cell
from explorer.figures.layout import Drawing, lay_out
from explorer.figures.scene import Figure
from explorer.figures.working import Card, Panel, Tone
from explorer.logic.gates import AND, NOT, SYMBOLS
from explorer.teaching.blocks import Block, Illustration, paragraph
from explorer.teaching.derivations.passes import Draw, Number, short
from explorer.teaching.derivations.to_circuit import Draft
from explorer.teaching.spans import dim
from explorer.words import subscripted

WHOLE_UP_TO = 16
"""Gates. Of a larger circuit, a picture shows one gate and those just below it."""
_NEARBY = 3
_LONGEST_NAME = 24
_LISTED = 5
"""Sizes on a card."""


def picture(*panels: Panel) -> Illustration:
    name = " and ".join(panel.title for panel in panels if panel.title) or "The picture of this step"
    return Illustration(Figure(working.panels, panels), name)


def name_of(draft: Draft, node: int, names: Sequence[str]) -> str:
    """x₁, g₅, or just ∨ for a gate that has no name."""
    if node not in draft.gates:
        return subscripted(leaf_cell(node, names, _LONGEST_NAME).text)
    return subscripted(draft.circuit.name(node)) if draft.circuit else SYMBOLS[draft.gates[node][0]]


def formula_of(draft: Draft, node: int, names: Sequence[str], depth: int = 2) -> str:
    """Written out so many gates deep."""
    if node not in draft.gates or (depth == 0 and draft.circuit):
        return name_of(draft, node, names)
    if depth == 0:
        return "…"
    kind, inputs = draft.gates[node]
    parts = [formula_of(draft, each, names, depth - 1) for each in inputs]
    parts = [
        f"({part})" if each in draft.gates and " " in part else part for each, part in zip(inputs, parts, strict=True)
    ]
    return f"¬{parts[0]}" if kind == NOT else f" {SYMBOLS[kind]} ".join(parts)


def equation(draft: Draft, node: int, names: Sequence[str], depth: int = 1) -> str:
    """g₆ = x₁ ∧ g₁, or a leaf's name."""
    own = name_of(draft, node, names)
    return f"{own} = {formula_of(draft, node, names, depth)}" if node in draft.gates else own


def _face(draft: Draft, node: int, names: Sequence[str]) -> str:
    own = name_of(draft, node, names)
    return f"{own} {SYMBOLS[draft.gates[node][0]]}" if node in draft.gates and draft.circuit else own


@dataclass(frozen=True, eq=False)
class Plan:
    """A circuit as Graphviz has laid it out, with room for its numbers, so that nothing moves as they come."""

    drawing: Drawing
    dashed: frozenset[int]
    is_whole: bool

    @classmethod
    def of(cls, draft: Draft, names: Sequence[str], *passes: Mapping[int, Number], top: int | None = None) -> "Plan":
        """All of a small circuit, and else the gates from `top` down: fewer for two passes side by side."""
        is_whole = len(draft.gates) <= WHOLE_UP_TO
        top = draft.root if is_whole or top is None else top
        opened = draft.below([top], None if is_whole else 1 if len(passes) > 1 else _NEARBY)

        def shape(node: int, parent: int, slot: int) -> Shape:
            room = working.room_for([written(values[node]) for values in passes])
            text = _face(draft, node, names)
            if node not in draft.gates:
                return Shape(parent, slot, (Cell(node, text),), room=room + len(text))
            return Shape(node, None, (Cell(node, text if node in opened else f"{text} …"),), room=room + 4)

        graph = Graph([shape(top, top, 0)])
        for parent in graph.shapes:
            if parent.slot is None and parent.node in opened:
                for slot, node in enumerate(draft.gates[parent.node][1]):
                    child = shape(node, parent.node, slot)
                    if child not in graph.shapes:
                        graph.shapes.append(child)
                    graph.edges.append(Edge(parent, child))
        added = frozenset(gate for gate in opened if draft.circuit and draft.circuit.is_smoothing(gate))
        return cls(lay_out(graph), added, is_whole)

    def figure(self, values: Mapping[int, Number], tones: Mapping[int, Tone], up_to: float = np.inf) -> Figure:
        """With the numbers of the nodes up to that one."""
        nodes = (shape.cells[0].node for shape in self.drawing.graph.shapes)
        numbers = {node: written(values[node]) for node in nodes if node in values and node <= up_to}
        return Figure(working.numbered, self.drawing, numbers, dict(tones), self.dashed)


def written(value: Number) -> str:
    """A number, or a list of them."""
    return ", ".join(_cut([short(each) for each in value])) if isinstance(value, np.ndarray) else short(value)


def _cut(texts: Sequence[str]) -> list[str]:
    return list(texts) if len(texts) <= _LISTED else [*texts[: _LISTED - 2], "…", texts[-1]]


def list_card(title: str, lists: Mapping[str, Sequence[Number]], tone: Tone = "plain") -> Card:
    """Lists by size, each under its label."""
    sizes = [str(k) for k in range(max(map(len, lists.values())))]
    rows = [[label, *_cut([short(value) for value in values])] for label, values in lists.items()]
    return Card(title, rows, ["k", *_cut(sizes)], tone)


def gate_close_up(
    draft: Draft, gate: int, names: Sequence[str], passes: Mapping[str, Mapping[int, np.ndarray]], tone: Tone = "marked"
) -> Figure:
    """The gate and its inputs, with their lists from each pass."""

    def lists(node: int) -> dict[str, Sequence[Number]]:
        return {label: values[node].tolist() for label, values in passes.items()}

    def title(node: int) -> str:
        is_added = draft.circuit is not None and draft.circuit.is_smoothing(node)
        text = equation(draft, node, names, 2 if is_added else 1)
        return text if len(text) <= _LONGEST_NAME else name_of(draft, node, names)

    inputs = [list_card(title(node), lists(node)) for node in draft.gates[gate][1]]
    return Figure(working.close_up, list_card(equation(draft, gate, names), lists(gate), tone), inputs)


def entry_worked(kind: int, a: np.ndarray, b: np.ndarray, k: int) -> str:
    """How entry k of a gate's list comes from the lists of its inputs."""
    if kind == AND:
        shares = range(max(0, k - len(b) + 1), min(k, len(a) - 1) + 1)
        terms = [f"{short(a[i])} × {short(b[k - i])}" for i in shares]
    else:
        terms = [short(each[k]) for each in (a, b) if k < len(each)]
    return " + ".join(terms if len(terms) <= 3 else [terms[0], "…", terms[-1]])


def game_note(draw: Draw) -> list[Block]:
    """What sets this game apart from fair coins, if anything does."""
    notes = []
    if draw.n_rows > 1:
        notes.append(f"A background takes a pass for each of its {draw.n_rows:,} distinct rows. This is one of them.")
    elif draw.distribution != "uniform":
        notes.append(f"Distribution: {draw.distribution}.")
    if draw.players.groups:
        notes.append(
            "A one-hot group is one player. The circuit allows it one category at a time, "
            "so a category counts its chance, and its negation counts 1."
        )
    return [paragraph(dim(" ".join(notes)))] if notes else []
