"""Why lists: one pass gives one coalition, there are 2ⁿ of them, and only their sizes matter. And what that cost."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from explorer.errors import counted
from explorer.figures import working
from explorer.figures.scene import Figure
from explorer.figures.working import Card, Panel, Tone
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import AND, OR
from explorer.logic.leaves import literal
from explorer.teaching.blocks import paragraph
from explorer.teaching.derivations.gate_pictures import (
    WHOLE_UP_TO,
    Plan,
    entry_worked,
    game_note,
    gate_close_up,
    list_card,
    name_of,
    picture,
)
from explorer.teaching.derivations.passes import Draw, Number, agree, draft_of, lists_by_size, one_pass, short, under
from explorer.teaching.derivations.step import Derivation, Listed, Step
from explorer.teaching.derivations.to_circuit import Draft, partly_smoothed, places_to_smooth
from explorer.teaching.spans import bold, line, name
from explorer.words import amount, elided, score, subscripted

_MOST_CELLS = 2_000_000
"""Gates times players. Of a larger circuit, only the lowest gates get their lists."""
_LISTED_PLAYERS, _SUMMED = 4, 3


def derive(circuit: Circuit, draw: Draw, e: Sequence[int], shap: Sequence[float], base: float) -> Derivation:
    """`e` has the entity's value for each variable. `shap` and `base` are over all the rows of a background."""
    steps = _Steps(circuit, draw, e)
    strongest = int(np.argmax(np.abs(shap)))
    return Listed(
        [
            steps.one_coalition(strongest),
            *steps.all_coalitions(),
            *steps.lists(),
            *steps.without_smoothing(),
            *_the_cost(len(steps.rough.gates), draw, shap, base),
        ]
    )


class _Steps:
    def __init__(self, circuit: Circuit, draw: Draw, e: Sequence[int]) -> None:
        self.draw, self.e, self.n = draw, e, len(draw.players)
        self.places = places_to_smooth(circuit)
        self.rough = partly_smoothed(circuit, set(self.places))
        self.smooth = draft_of(circuit)
        self.leaves = draw.lists(e)
        self.by_size = self._lists(self.smooth)

    def _lists(self, draft: Draft) -> dict[int, np.ndarray] | None:
        return lists_by_size(draft, self.leaves) if len(draft.gates) * self.n <= _MOST_CELLS else None

    def _pass(self, coalition: Sequence[int]) -> dict[int, Number]:
        return one_pass(self.rough, self.draw.chances(coalition, self.e))

    def _set(self, coalition: Sequence[int]) -> str:
        return "{" + ", ".join(subscripted(elided(self.draw.players.names[k], 18)) for k in coalition) + "}"

    def one_coalition(self, player: int) -> Step:
        draw, root = self.draw, self.rough.root
        none, one = self._pass(()), self._pass([player])
        plan = Plan.of(self.rough, draw.names, none, one)
        kept: dict[int, Tone] = {
            literal(x, sign): "marked" for x in draw.players.members[player] for sign in (False, True)
        }
        caption = line(
            *("A ", bold("coalition"), " S is a set of features that keep the entity's values. Keep "),
            *(name(draw.players.names[player]), ": its literals become 1 or 0, and ", bold("the same pass gives v(S)")),
            f", the chance of {draw.labels[1]} with the rest drawn.",
        )
        before = Panel("Nothing is kept", [plan.figure(none, {})], f"v({{}}) = {short(none[root])}")
        verdict = f"v({self._set([player])}) = {short(one[root])}"
        after = Panel(f"{self._set([player])} is kept", [plan.figure(one, kept)], verdict)
        return Step(caption, (picture(before, after), *game_note(draw)))

    def _columns(self, summed: bool) -> Figure:
        """A card for each size: its coalitions, or how many there are."""
        n, cards = self.n, []
        for k in range(n + 1) if n <= _LISTED_PLAYERS else dict.fromkeys([0, 1, 2, n // 2, n]):
            rows = [["", amount(math.comb(n, k))], ["", "coalitions" if 0 < k < n else "coalition"]]
            if n <= _LISTED_PLAYERS:
                rows = [[self._set(s), short(self._pass(s)[self.rough.root])] for s in combinations(range(n), k)]
            title = f"size {k}"
            if summed and self.by_size:
                title += f"\nsum {short(self._root_list(self.smooth, self.by_size)[k])}"
            cards.append(Card(title, rows, tone="marked" if summed else "plain"))
        return Figure(working.cards, cards)

    def _root_list(self, draft: Draft, lists: dict[int, np.ndarray]) -> list[Number]:
        found = lists[draft.root].tolist()
        return found + [0] * (self.n + 1 - len(found))

    def all_coalitions(self) -> Iterator[Step]:
        n = self.n
        caption = line(
            *(bold("One pass is not enough."), " A score is what a feature adds to v(S), averaged over all S. "),
            f"That would take a pass for each of the 2ⁿ = {amount(2**n)} coalitions, ",
            "and twice as many with each further feature.",
        )
        title = "v(S) for every coalition S" if n <= _LISTED_PLAYERS else f"Some of the {n + 1} sizes"
        yield Step(caption, (picture(Panel(title, [self._columns(False)], f"{amount(2**n)} passes", "wrong")),))
        caption = line(
            *(
                "But in that average, a coalition's weight depends ",
                bold("only on its size"),
                ". So we need no single ",
            ),
            *("v(S), just their ", bold("sum for each size"), f": a list of {n + 1} numbers."),
        )
        yield Step(caption, (picture(Panel(title, [self._columns(True)], f"{n + 1} sums", "right")),))

    def lists(self) -> Iterator[Step]:
        smooth, names = self.smooth, self.draw.names
        rules = {
            AND: line(
                *(
                    "So let ",
                    bold("each gate keep a list"),
                    " by size k. A literal has two entries: drawn (k = 0) and ",
                ),
                *("kept (k = 1). An ∧ ", bold("multiplies"), ", for each way to share k between its inputs."),
            ),
            OR: line("An ∨ ", bold("adds"), " the lists of its inputs, size by size."),
        }
        for kind, rule in rules.items():
            gate = self.rough.lowest(kind)
            if gate is not None and (lists := self._lists(under(smooth, gate))):
                a, b = (lists[node] for node in smooth.gates[gate][1])
                k = min(1, len(lists[gate]) - 1)
                caption = line(rule, f" For k = {k}: ", entry_worked(kind, a, b, k), f" = {short(lists[gate][k])}.")
                yield Step(caption, (picture(Panel("", [gate_close_up(smooth, gate, names, {"": lists})])),))
        if self.by_size:
            if len(smooth.gates) <= WHOLE_UP_TO:
                figure = Plan.of(smooth, names, self.by_size).figure(self.by_size, {smooth.root: "right"})
            else:
                figure = gate_close_up(smooth, smooth.root, names, {"": self.by_size}, "right")
            caption = line(
                *(
                    "The root's list has the sum for each size: ",
                    bold(f"all {amount(2**self.n)} coalitions in one pass"),
                    ". ",
                ),
                "To score a feature, make that pass with it fixed at 1, and again at 0. Those two lists are ",
                *(bold("γ and δ"), "."),
            )
            yield Step(caption, (picture(Panel("", [figure])),))
        else:
            caption = line(
                f"Go on so through all {len(smooth.gates):,} gates, too many to show, and the root's list has those ",
                *("sums. With a feature fixed at 1, and again at 0, the lists are its ", bold("γ and δ"), "."),
            )
            yield Step(caption, (picture(Panel("", [self._columns(False)], "All in one pass", "right")),))

    def without_smoothing(self) -> Iterator[Step]:
        smooth, rough, names = self.smooth, self.rough, self.draw.names
        places = set(self.places)
        lacking = (gate for gate in rough.gates if smooth.gates[gate][0] == OR and places & set(smooth.gates[gate][1]))
        gate = min(lacking, default=None)
        if gate is not None and (right := self._lists(under(smooth, gate))):
            wrong = lists_by_size(under(rough, gate), self.leaves)
            place = next(slot for slot, node in enumerate(smooth.gates[gate][1]) if node in places)
            caption = line(
                *(
                    "Lists need ",
                    bold("smoothing"),
                    f". Without it, {name_of(rough, rough.gates[gate][1][place], names)} ",
                ),
                "mentions fewer features than the ∨ above it, so its list leaves out the coalitions that have one of ",
                "the others. Conjoining x ∨ ¬x puts them in.",
            )
            is_same = _same(wrong[gate].tolist(), right[gate].tolist())
            figure = gate_close_up(rough, gate, names, {"": wrong}, "right" if is_same else "wrong")
            mended = gate_close_up(smooth, gate, names, {"": right}, "right")
            yield Step(caption, (picture(*_compared(figure, mended, is_same)),))
        if self.by_size:
            found = self._root_list(rough, lists_by_size(rough, self.leaves))
            sums = self._root_list(smooth, self.by_size)
            is_same = _same(found, sums)
            caption = line("Without smoothing, ", bold("the root's sums are wrong"), ", and scores are made of them.")
            if is_same:
                why = "no gate lacks a feature" if not places else "what is left out comes to 0 for this entity"
                caption = line("Here the root's sums ", bold("happen to be right"), f" without smoothing: {why}.")
            cards = [list_card("the root", {"": found}, "right" if is_same else "wrong")]
            figures = Figure(working.cards, cards), Figure(working.cards, [list_card("the root", {"": sums}, "right")])
            yield Step(caption, (picture(*_compared(*figures, is_same)),))


def _same(a: Sequence[Number], b: Sequence[Number]) -> bool:
    return all(agree(x, y) for x, y in zip([*a, *[0] * len(b)], [*b, *[0] * len(a)], strict=True))


def _compared(rough: Figure, smooth: Figure, is_same: bool) -> tuple[Panel, Panel]:
    without = Panel("Without smoothing", [rough], "Wrong: coalitions are missing", "wrong")
    if is_same:
        without = Panel(without.title, [rough], "Right this time", "right")
    return without, Panel("With smoothing", [smooth], "Right", "right")


def _the_cost(n_gates: int, draw: Draw, shap: Sequence[float], base: float) -> Iterator[Step]:
    """The gates are counted before smoothing, as the passes have shown them."""
    total, label, n = math.fsum(shap), draw.labels[1], len(shap)
    own = round(base + total)
    largest = sorted(np.argsort(-np.abs(shap), kind="stable")[: n if n <= _SUMMED + 2 else _SUMMED].tolist())
    rows = [[subscripted(elided(draw.players.names[k], 24)), score(shap[k], True)] for k in largest]
    if n > len(largest):
        rows.append([f"{n - len(largest):,} others", score(total - math.fsum(shap[k] for k in largest), True)])
    chance = score(base, True, sign=False)
    share = [["the label", str(own)], ["less their sum", score(total, True)], ["leaves", chance]]
    cards = [Card("Shap scores", rows), Card(f"The chance of {label}", share, tone="marked")]
    entities = draw.players.n_possible
    verdict = "That is a count of entities, each weighted by its chance"
    if draw.distribution == "uniform" and entities < 2**40:
        verdict = f"{chance} of {entities:,} entities: {round(base * entities):,} get {label}"
    caption = line(
        *("Why can't the network give its scores quickly? They add up to the label less the chance of ", label, ". "),
        *("So ", bold("whoever has the scores has counted"), " the entities that get it."),
    )
    yield Step(caption, (picture(Panel("", [Figure(working.cards, cards)], verdict)),))

    caption = line(
        *("Counting for a network or a CNF is ", bold("#P-hard"), ": no method is known that avoids exponential time "),
        *("on all of them. On the circuit it is easy, so ", bold("the cost went into compiling"), "."),
    )
    once = f"Compiling\nmay take exponential time\nhere it made {counted(n_gates, 'gate')}"
    each = "Scoring\npolynomial in the circuit's size\ntwo passes for each feature"
    cards = [
        Card(once, [["", "once for the model"]], tone="wrong"),
        Card(each, [["", "for each entity"]], tone="right"),
    ]
    note = paragraph("The circuit itself can be exponentially large. Compiling pays where it turns out small.")
    yield Step(caption, (picture(Panel("", [Figure(working.cards, cards)])), note))
