"""Circuit → one player's score, by the paper's algorithm: γ and δ at each gate, from the literals up."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from explorer import budget
from explorer.figures import working
from explorer.figures.scene import Figure
from explorer.figures.working import Card, Panel, Tone
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import OR
from explorer.logic.leaves import literal
from explorer.shap.definition import coalition_weights
from explorer.teaching import notation, wording
from explorer.teaching.blocks import Block, paragraph
from explorer.teaching.derivations import gate_pictures, passes
from explorer.teaching.derivations.gate_pictures import Plan, entry_worked, game_note, list_card, name_of, picture
from explorer.teaching.derivations.passes import Draw, short
from explorer.teaching.derivations.step import Derivation, Step
from explorer.teaching.scores import in_full
from explorer.teaching.spans import Inline, bold, dim, line, name, sup
from explorer.words import signed

MAX_GATES = 100_000
_FIRST_GATE_STEP = 2


def step_of(circuit: Circuit, gate: int) -> int:
    """The index of the step that works out this gate of the game's circuit."""
    return _FIRST_GATE_STEP + gate - circuit.first


class GammaDelta(Derivation):
    def __init__(
        self, circuit: Circuit, draw: Draw, e: Sequence[int], player: int, index: str = "shap", mean: float = 0
    ) -> None:
        """`e` has the entity's value for each variable. `mean` is the score over all the rows of a background."""
        budget.at_most(len(circuit), MAX_GATES, "gates to step through")
        budget.reserve(16 * len(circuit) * len(draw.players), "the γ and δ tables")
        self.circuit, self.draw, self.e, self.player, self.index, self.mean = circuit, draw, e, player, index, mean
        self.draft = passes.draft_of(circuit)
        self.x, (self.gamma, self.delta) = passes.gamma_and_delta(self.draft, draw, e, player)
        self.plan = Plan.of(self.draft, draw.names) if len(circuit) <= gate_pictures.WHOLE_UP_TO else None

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
        return notation.leaf(literal(self.x), self.draw.names)

    def _card(self, node: int, tone: Tone = "plain") -> Card:
        lists = {"γ": self.gamma[node].tolist(), "δ": self.delta[node].tolist()}
        return list_card(name_of(self.draft, node, self.draw.names), lists, tone)

    @cached_property
    def _dots(self) -> tuple[np.ndarray, np.ndarray]:
        """Each gate's place, by its height above the literals, and the wires between gates."""
        first = self.circuit.first
        heights = np.zeros(first + len(self.circuit), dtype=int)
        for gate, _, left, right in self.circuit.gates():
            heights[gate] = 1 + max(heights[left], heights[right])
        heights, across = heights[first:], np.zeros(len(self.circuit))
        for height, count in enumerate(counts := np.bincount(heights)):
            across[heights == height] = 0.5 + (np.arange(count) - (count - 1) / 2) / counts.max()
        wires = np.column_stack([np.arange(2 * len(heights)) // 2, self.circuit.table[:, 1:].ravel() - first])
        return np.column_stack([across, 1 - heights / heights.max()]), wires[wires[:, 1] >= 0]

    def _whole(self, *marked: int) -> Panel:
        if self.plan:
            small = Figure(working.shrunk, self.plan.figure({}, dict.fromkeys(marked, "marked")))
            return Panel("", [small])
        gate = max(marked[0] - self.circuit.first, 0)
        return Panel(f"The circuit's {len(self.circuit):,} gates", [Figure(working.outline, *self._dots, gate)])

    def _definitions(self) -> Step:
        x, own = self._x, name_of(self.draft, literal(self.x), self.draw.names)
        caption = line(
            "To score ", bold(self._scored), ", make the pass with lists twice. ", wording.gamma_and_delta(x)
        )
        cards = [Card(letter, [["", f"{own} = {value}"]], tone="marked") for letter, value in (("γ", 1), ("δ", 0))]
        values = [["e, its value here", str(self.e[self.x])], ["p, its chance of 1", short(self.draw.p[self.x])]]
        figures = [Figure(working.cards, cards), Figure(working.cards, [Card(own, values)])]
        notes = game_note(self.draw)
        if self.draw.players.grouped[self.x]:
            notes.append(paragraph(dim(x, " is the entity's category. With it at 0, one of the others is drawn.")))
        return Step(caption, (picture(Panel("", figures), self._whole(self.circuit.root)), *notes))

    @property
    def _scored(self) -> Inline:
        return name(self.draw.players.names[self.player])

    def _literals(self) -> Step:
        own = [literal(self.x), literal(self.x, False)]
        other = next((y for y, player in enumerate(self.draw.player_of) if player != self.player), None)
        rows = [own] if other is None else [own, [literal(other), literal(other, False)]]
        figures = [
            Figure(working.cards, [self._card(n, "marked" if n in own else "plain") for n in row]) for row in rows
        ]
        caption = line(
            *(
                "Start at the ",
                bold("literals"),
                ". ",
                self._x,
                " is 1 in γ and 0 in δ. Any other feature is drawn at ",
            ),
            "k = 0, which gives its chance, and kept at k = 1, which gives its value in the entity.",
        )
        return Step(caption, (picture(Panel("", figures), self._whole(*own)),))

    def _gate(self, gate: int) -> Step:
        (kind, left, right), names = self.circuit.gate(gate), self.draw.names
        if kind == OR:
            rule = line("never both hold, so their numbers ", bold("add"), ", for each k.")
        else:
            split = ", for each way to share k between them."
            rule = line("share no feature, so their numbers ", bold("multiply"), split)
        if not any(self.circuit.variables[gate] >> y & 1 for y in self.draw.players.members[self.player]):
            rule = line(rule, dim(" Neither mentions ", self._scored, ", so γ and δ agree."))

        both, k = {"γ": self.gamma, "δ": self.delta}, min(1, len(self.gamma[gate]) - 1)
        example = "\n".join(
            f"{letter}[{k}] = {entry_worked(kind, own[left], own[right], k)} = {short(own[gate][k])}"
            for letter, own in both.items()
        )
        close_up = Panel("", [gate_pictures.gate_close_up(self.draft, gate, names, both)], example)
        caption = line(bold(gate_pictures.equation(self.draft, gate, names)), ". Its inputs ", rule)
        return Step(caption, (picture(close_up, self._whole(gate)),))

    def _final_sum(self) -> Step:
        root, n = self.circuit.root, len(self.draw.players)
        gamma, delta = self.gamma[root].tolist(), self.delta[root].tolist()
        weights = coalition_weights(n, self.index)[: len(gamma)]
        terms = [w * (one - zero) for w, one, zero in zip(weights, gamma, delta, strict=True)]
        e, p = self.e[self.x], self.draw.p[self.x]
        card = list_card("the root", {"γ": gamma, "δ": delta, "w": weights, "w × (γ − δ)": terms}, "marked")
        weight = f"k! ({n - 1} − k)! / {n}!" if self.index == "shap" else line("1 / 2", sup(str(n - 1)))
        caption = line(
            *("At the root, each size k gets its weight, w = ", weight, "\n"),
            bold(f"{self.index.capitalize()}(", self._scored, ")"),
            f" = (e − p) × Σ w × (γ − δ) = ({e} − {short(p, 5)}) × ({short(sum(terms), 5)}) = ",
            bold(in_full((e - p) * sum(terms))),
        )
        notes: list[Block] = []
        if self.draw.n_rows > 1:
            mean = f"That is for one row. The score is the mean over the background, {signed(self.mean)}."
            notes.append(paragraph(mean))
        return Step(caption, (picture(Panel("", [Figure(working.cards, [card])]), self._whole(root)), *notes))
