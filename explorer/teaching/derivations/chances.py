"""Why a circuit: one pass gives the chance of label 1, and the same pass goes wrong on the formula and on the CNF."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from operator import or_

import numpy as np

from explorer.errors import counted
from explorer.figures import working
from explorer.figures.scene import Figure
from explorer.figures.working import Card, Panel, Tone
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, NOT, OR, Gates, features_in
from explorer.logic.leaves import feature_of, is_positive, leaf_values
from explorer.model.cnf import Cnf
from explorer.teaching import notation
from explorer.teaching.blocks import paragraph
from explorer.teaching.derivations import expressions
from explorer.teaching.derivations.gate_pictures import Plan, equation, formula_of, game_note, name_of, picture
from explorer.teaching.derivations.passes import Draw, Number, agree, draft_of, one_pass, short, under
from explorer.teaching.derivations.step import Derivation, Listed, Step
from explorer.teaching.derivations.to_circuit import Draft, partly_smoothed, places_to_smooth
from explorer.teaching.spans import bold, line, listing
from explorer.words import elided, subscripted

MAX_CLAUSES = 20_000
_MOST_PLAYERS, _MOST_TRIED = 8, 300
"""A gate to blame is looked for among so many gates, of so many players at most."""
_TALLIED, _SHOWN_CLAUSES, _PAIRED_CLAUSES = 16, 3, 40
_BESIDE_UP_TO = 8
"""Gates of a formula that leave room for the circuit."""
_IN_ONE_LINE = 24
"""Characters."""
_ON_THE_CIRCUIT = "On the circuit"


def derive(circuit: Circuit, formula: Gates, cnf: Cnf | None, draw: Draw, base: float | None) -> Derivation:
    """`circuit` is the game's. `base` is the chance over all the rows of a background, if there is one."""
    right = _RightWay(circuit, draw)
    steps = [*right.steps(base), *_on_the_formula(formula, draw, right)]
    if cnf is None or len(cnf) > MAX_CLAUSES:
        why = "With so many features or clauses, the CNF is left out. Focus on a few features to try the pass on it."
        steps.append(Step(why, (picture(right.panel()),)))
    elif len(cnf):
        steps += _on_the_cnf(cnf, draw, right)
    return Listed([*steps, right.summary()])


class _RightWay:
    """The pass on the circuit. Smoothing only multiplies by 1 here, so it is left out."""

    def __init__(self, circuit: Circuit, draw: Draw) -> None:
        self.draw, self.first = draw, circuit.first
        self.draft = partly_smoothed(circuit, set(places_to_smooth(circuit)))
        self.values = one_pass(self.draft, draw.chances())
        self.chance = self.values[self.draft.root]
        self.plan = Plan.of(self.draft, draw.names, self.values)
        self.title = _ON_THE_CIRCUIT if self.plan.is_whole else f"The top of the circuit's {len(circuit):,} gates"

    def panel(self) -> Panel:
        figure = self.plan.figure(self.values, {self.draft.root: "right"})
        return Panel(self.title, [figure], f"Right: {short(self.chance)}", "right")

    def beside(self, has_room: bool = True) -> Panel:
        """To stand beside the wrong way."""
        if has_room and self.plan.is_whole:
            return self.panel()
        card = Card("the root", [["", short(self.chance)]], tone="right")
        return Panel(_ON_THE_CIRCUIT, [Figure(working.cards, [card])], f"Right: {short(self.chance)}", "right")

    def _part(self, gate: int, up_to: int, tones: dict[int, Tone], verdict: str) -> Panel:
        plan = Plan.of(self.draft, self.draw.names, self.values, top=gate)
        title = _ON_THE_CIRCUIT if plan.is_whole else "At the bottom of the circuit"
        return Panel(title, [plan.figure(self.values, tones, up_to)], verdict)

    def steps(self, base: float | None) -> Iterator[Step]:
        draft, names, label = self.draft, self.draw.names, self.draw.labels[1]
        caption = line(
            *("Draw an entity at random. What is the ", bold(f"chance that it gets {label}"), "? "),
            "Don't try every entity: start with the chance of each literal, and work upwards.",
        )
        start = self._part(min(draft.gates, default=draft.root), self.first - 1, {}, "A literal starts with its chance")
        yield Step(caption, (picture(start), *game_note(self.draw)))
        rules = {
            AND: line("At an ∧, ", bold("multiply"), ". Its inputs share no feature, so they are independent"),
            OR: line("At an ∨, ", bold("add"), ". Its inputs are never both true, so nothing is counted twice"),
        }
        for gate in sorted(filter(None, map(draft.lowest, rules))):
            kind, inputs = draft.gates[gate]
            sum_ = (" × " if kind == AND else " + ").join(short(self.values[node]) for node in inputs)
            verdict = f"{name_of(draft, gate, names)} gets {sum_} = {short(self.values[gate])}"
            yield Step(line(rules[kind], "."), (picture(self._part(gate, gate, {gate: "marked"}, verdict)),))
        caption = line(
            *("Go on to the root: the chance of ", label, " is ", bold(short(self.chance)), ". That took "),
            *(bold("one pass"), " over the gates, and no entity was tried."),
        )
        if base is not None:
            caption = line(caption, f" The mean over the background's rows is {short(base)}.")
        yield Step(caption, (picture(self.panel()),))

    def summary(self) -> Step:
        caption = line(
            *("So the pass needs a circuit that is ", bold("deterministic"), " (an ∨'s inputs are never both true) "),
            *("and ", bold("decomposable"), " (an ∧'s inputs share no feature). That is what compiling makes."),
        )
        known_as = paragraph("With ¬ on features only, it is known as a d-DNNF. Every SDD is one.")
        return Step(caption, (picture(self.panel()), known_as))


# The formula.


@dataclass(frozen=True, eq=False)
class Cases:
    """Every way to give values to some of the players."""

    players: Sequence[int]
    values: list[tuple[str, ...]]
    chances: list[Number]
    leaves: np.ndarray
    """Whether each leaf holds in each case."""

    @classmethod
    def of(cls, draw: Draw, players: Sequence[int]) -> "Cases":
        ways = list(product(*map(draw.values_of, players)))
        bits = np.zeros((len(draw.p), len(ways)), dtype=bool)
        for case, way in enumerate(ways):
            for _, own, _ in way:
                bits[list(own), case] = list(own.values())
        values = [tuple(name for name, _, _ in way) for way in ways]
        chances = [math.prod(chance for _, _, chance in way) for way in ways]
        return cls(players, values, chances, leaf_values(False, True, ~bits, bits))

    def truths(self, draft: Draft) -> dict[int, np.ndarray]:
        return one_pass(draft, list(self.leaves), np.logical_or, np.logical_and, np.logical_not)

    def chance(self, truth: np.ndarray) -> Number:
        return sum(chance for chance, holds in zip(self.chances, truth, strict=True) if holds)

    def tally(self, draw: Draw, counts: np.ndarray) -> Figure:
        """Of many cases, those that are counted most."""
        shown = sorted(np.argsort(-counts, kind="stable")[:_TALLIED].tolist())
        names = [subscripted(elided(draw.players.names[k], 28)) for k in self.players]
        values = [[elided(value, 10) for value in self.values[case]] for case in shown]
        return Figure(working.tally, names, values, counts[shown].tolist())


@dataclass(frozen=True, eq=False)
class Fault:
    """A gate whose inputs have the right numbers, and which gets a wrong one."""

    gate: int
    cases: Cases
    counts: np.ndarray
    """How many of its inputs hold in each case."""
    chance: Number
    """The true one."""
    shared: list[int]
    """The players that both inputs mention."""


def naive_pass(formula: Gates, draw: Draw) -> dict[int, Number]:
    """Shared gates square a fraction's size again and again, so a long formula is done in floats."""
    p = draw.p if expressions.is_writable(formula) else list(map(float, draw.p))
    leaves = [0, 1, *(chance for x in range(formula.n_features) for chance in (1 - p[x], p[x]))]
    return one_pass(draft_of(formula), leaves)


def _players_below(draft: Draft, draw: Draw, n_features: int) -> dict[int, int]:
    """As bit masks."""
    leaves = [0, 0, *(1 << draw.player_of[x] for x in range(n_features) for _ in "01")]
    return one_pass(draft, leaves, or_, or_, lambda mask: mask)


def _cases_for(draw: Draw, mask: int) -> Cases:
    """Of a very small model, whole entities."""
    return Cases.of(draw, range(len(draw.players)) if len(draw.p) <= 3 else features_in(mask))


def _are_few(draw: Draw, mask: int) -> bool:
    arities = draw.players.arities
    return math.prod(arities[k] for k in features_in(mask)) <= 2**_MOST_PLAYERS


def first_fault(formula: Gates, draw: Draw, values: dict[int, Number]) -> Fault | None:
    """The lowest wrong gate. Its true chance comes from trying every case of its players."""
    draft = draft_of(formula).trimmed()
    below = _players_below(draft, draw, formula.n_features)
    small = (gate for gate in sorted(draft.gates) if below[gate].bit_count() <= _MOST_PLAYERS)
    for gate in islice(small, _MOST_TRIED):
        kind, inputs = draft.gates[gate]
        if kind == NOT or not _are_few(draw, below[gate]):
            continue
        cases = _cases_for(draw, below[gate])
        truths = cases.truths(under(draft, gate))
        if not agree(chance := cases.chance(truths[gate]), values[gate]):
            counts = np.sum([truths[node] for node in inputs], axis=0)
            return Fault(gate, cases, counts, chance, features_in(below[inputs[0]] & below[inputs[1]]))
    return None


def _judged(title: str, figure: Figure, found: Number, chance: Number) -> Panel:
    if agree(found, chance):
        return Panel(title, [figure], f"Right this time: {short(found)}", "right")
    return Panel(title, [figure], f"Wrong: {short(found)}", "wrong")


def _on_the_formula(formula: Gates, draw: Draw, right: _RightWay) -> Iterator[Step]:
    draft, values = draft_of(formula).trimmed(), naive_pass(formula, draw)
    found, fault = values[draft.root], first_fault(formula, draw, values)
    caption = line("Why not skip the compiling, and make ", bold("the same pass on the formula"), "? ")
    tones: dict[int, Tone] = {draft.root: "wrong"}
    if agree(found, right.chance):
        tones = {draft.root: "right"}
        luck = "though some of its gates are wrong" if fault else "but nothing in a formula promises that"
        caption = line(caption, f"Here it happens to give the right number, {luck}.")
    else:
        caption = line(caption, f"It is the same function, but the pass gives {short(found)}, ")
        caption = line(caption, f"and the true chance is {short(right.chance)}.")
    plan = Plan.of(draft, draw.names, values)
    title = "On the formula" if plan.is_whole else f"The top of the formula's {len(draft.gates):,} gates"
    figure = plan.figure(values, {fault.gate: "wrong", **tones} if fault else tones)
    panels = [_judged(title, figure, found, right.chance), right.beside(len(draft.gates) <= _BESIDE_UP_TO)]
    if plan.is_whole and len(draft.gates) > _BESIDE_UP_TO:  # it needs all the width
        panels = [replace(panels[0], title=f"{title}. The circuit gave {short(right.chance)}")]
    yield Step(caption, (picture(*panels),))
    if fault is None:
        return

    kind, inputs = draft.gates[fault.gate]
    if kind == AND:
        texts = [_in_lines(formula_of(draft, node, draw.names)) for node in inputs]
        yield _shared_step("the formula", texts, [values[node] for node in inputs], fault.chance, fault.shared, draw)
        return
    twice, excess = int((fault.counts > 1).sum()), fault.cases.chance(fault.counts > 1)
    noun = ("entity", "entities") if len(fault.cases.players) == len(draw.players) else ("case", "cases")
    caption = line(
        *("The trouble starts at an ∨ whose inputs ", bold("can both be true"), ". Adding counts "),
        f"{counted(twice, *noun)} twice, so the sum is too large by the chance of that, {short(excess)}.",
    )
    verdict = f"Wrong: it is {short(values[fault.gate])} − {short(excess)} = {short(fault.chance)}"
    figures = [_sum_close_up(draft, fault.gate, draw, values, "wrong"), fault.cases.tally(draw, fault.counts)]
    yield Step(caption, (picture(Panel("An ∨ of the formula", figures, verdict, "wrong"), *_a_sound_or(right)),))


def _in_lines(formula: str) -> str:
    return formula if len(formula) <= _IN_ONE_LINE else re.sub(r" ([∧∨]) ", r" \1\n", formula)


def _sum_close_up(draft: Draft, gate: int, draw: Draw, values: dict[int, Number], tone: Tone) -> Figure:
    inputs = draft.gates[gate][1]
    sum_ = f"{' + '.join(short(values[node]) for node in inputs)} = {short(values[gate])}"
    cards = [Card(_in_lines(formula_of(draft, node, draw.names)), [["", short(values[node])]]) for node in inputs]
    title = equation(draft, gate, draw.names) if draft.circuit else "∨"
    return Figure(working.close_up, Card(title, [["", sum_]], tone=tone), cards)


def _a_sound_or(right: _RightWay) -> list[Panel]:
    """The circuit's lowest ∨, to stand beside one that overlaps. Within a group, its numbers are no chances yet."""
    draw, gate = right.draw, right.draft.lowest(OR)
    if gate is None:
        return []
    part = under(right.draft, gate)
    mask = _players_below(part, draw, len(draw.p))[gate]
    if mask.bit_count() > 4 or any(len(draw.players.members[k]) > 1 for k in features_in(mask)):
        return []
    cases = _cases_for(draw, mask)
    truths = cases.truths(part)
    counts = np.sum([truths[node] for node in part.gates[gate][1]], axis=0)
    figures = [_sum_close_up(part, gate, draw, right.values, "right"), cases.tally(draw, counts)]
    return [Panel("An ∨ of the circuit", figures, "Right: nothing is counted twice", "right")]


def _shared_step(
    where: str, texts: Sequence[str], values: Sequence[Number], chance: Number, shared: Sequence[int], draw: Draw
) -> Step:
    names = [draw.players.names[k] for k in shared]
    product_ = f"{' × '.join(map(short, values))} = {short(math.prod(values))}"
    caption = line(
        *("These two parts of ", where, " ", bold("share ", listing(names, 3)), ". When one holds, that tells you "),
        "something about the other: they are not independent, so their chances don't multiply.",
    )
    also = "has " + subscripted(elided(names[0], 28)) + (f" and {len(names) - 1} more" if len(names) > 1 else "")
    cards = [Card(f"{text}\n{also}", [["", short(value)]]) for text, value in zip(texts, values, strict=True)]
    figure = Figure(working.close_up, Card("∧", [["", product_]], tone="wrong"), cards)
    verdict = f"Wrong: the true chance that both hold is {short(chance)}"
    return Step(caption, (picture(Panel(f"An ∧ of {where}", [figure], verdict, "wrong")),))


# The CNF.


def chance_to_fail(leaves: Sequence[int], draw: Draw) -> Number:
    """That all these literals are false."""
    by_player: dict[int, list[int]] = {}
    for leaf in leaves:
        by_player.setdefault(draw.player_of[feature_of(leaf)], []).append(leaf)
    return math.prod(
        sum(p for _, bits, p in draw.values_of(k) if all(bits[feature_of(x)] != is_positive(x) for x in own))
        for k, own in by_player.items()
    )


def _on_the_cnf(cnf: Cnf, draw: Draw, right: _RightWay) -> Iterator[Step]:
    if len(cnf) > _PAIRED_CLAUSES:
        draw = Draw(draw.players, list(map(float, draw.p)))
    clauses = sorted(map(notation.leaves_of, cnf.clauses()), key=len)

    def text(place: int) -> str:
        written = " ∨ ".join(name_of(Draft(0), leaf, draw.names) for leaf in clauses[place]) or "⊥"
        return written if len(written) <= _IN_ONE_LINE else f"a clause of {len(clauses[place])}"

    def panel(title: str, values: Sequence[Number], how: Callable[[int], str]) -> Panel:
        cards = [Card(f"{text(k)}\n{how(k)}", [["", short(value)]]) for k, value in enumerate(values[:_SHOWN_CLAUSES])]
        factors = [short(value) for value in values[:_SHOWN_CLAUSES]]
        if len(values) > _SHOWN_CLAUSES:
            cards.append(Card(f"{len(values) - _SHOWN_CLAUSES:,} more", [["", "…"]]))
            factors.append("…")
        found = math.prod(values)
        tone: Tone = "right" if agree(found, right.chance) else "wrong"
        top = Card("∧", [["", f"{' × '.join(factors)} = {short(found)}"]], tone=tone)
        return _judged(title, Figure(working.close_up, top, cards), found, right.chance)

    terms = [[draw.p[feature_of(x)] if is_positive(x) else 1 - draw.p[feature_of(x)] for x in own] for own in clauses]

    def added(place: int) -> str:
        return " + ".join([*map(short, terms[place][:2]), *["…"] * (len(terms[place]) > 2)])

    sums, chances = list(map(sum, terms)), [1 - chance_to_fail(clause, draw) for clause in clauses]
    naive = panel("On the CNF", sums, added)
    outcome = "The literals of a clause can hold together, so adding counts entities twice again."
    if naive.tone == "right":
        outcome = "Here that happens to give the right number."
    elif all(map(agree, sums, chances)):
        outcome = "Here each sum is right, but their product is not."
    caption = line("Try ", bold("the CNF"), ": add within each clause, and multiply the clauses. ", outcome)
    yield Step(caption, (picture(naive, right.beside()),))

    mended = panel("On the CNF, with each clause's true chance", chances, lambda k: f"1 − {short(1 - chances[k])}")
    outcome = "But the product is still wrong." if mended.tone == "wrong" else "Here the product happens to be right."
    caption = line("A clause is easy to ", bold("mend"), ": it holds unless all its literals fail. ", outcome)
    yield Step(caption, (picture(mended, right.beside()),))

    for a, b in combinations(range(min(len(clauses), _PAIRED_CLAUSES)), 2):
        both = chances[a] + chances[b] - 1 + chance_to_fail(clauses[a] + clauses[b], draw)
        if abs(both - chances[a] * chances[b]) > 1e-12:
            first, second = ({draw.player_of[feature_of(leaf)] for leaf in clauses[k]} for k in (a, b))
            pair = [text(a), text(b)]
            yield _shared_step("the CNF", pair, [chances[a], chances[b]], both, sorted(first & second), draw)
            return
