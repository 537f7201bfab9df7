"""Why the order matters: a diagram needs a node for each different function that is left at a cut of the order."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer import budget
from explorer.errors import counted
from explorer.figures import cuts as figure
from explorer.figures.scene import Figure
from explorer.figures.working import Panel
from explorer.logic.obdd import Obdd
from explorer.logic.options import Options
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.entities import all_entities
from explorer.model.players import Players
from explorer.pipeline import Pipeline, game_sdd
from explorer.teaching.blocks import paragraph
from explorer.teaching.derivations import small_functions
from explorer.teaching.derivations.gate_pictures import picture
from explorer.teaching.derivations.step import Derivation, Listed, Step
from explorer.teaching.spans import Inline, bold, line, listing
from explorer.words import amount, shortened, subscripted

SEARCHED_UP_TO = 16
"""Features. With more, a bad order may not compile, so none is tried unasked."""
_EVERY_CUT_UP_TO, _WRITTEN, _IN_A_BOX, _IN_A_LINE = 5, 3, 20, 30


@dataclass(frozen=True, eq=False)
class Cuts:
    """Equal functions are one node of an OBDD, so the nodes that are reached at a cut are the different ones."""

    sdd: Sdd
    players: Players
    order: list[int]
    """Of the players."""
    nodes: list[np.ndarray]
    leads_to: list[np.ndarray]
    """For each value of the next player and each node, the place at the next cut of what is left."""

    @classmethod
    def of(cls, sdd: Sdd, players: Players) -> "Cuts":
        """Of the game's right-linear SDD, which asks a group's variables one after another."""
        player_of = players.player_of.tolist()
        asked: dict[int, list[int]] = {}
        for x in sdd.vtree.order:
            asked.setdefault(player_of[x], []).append(x)
        obdd, nodes = Obdd(sdd), [np.array([sdd.root])]
        leads_to: list[np.ndarray] = []
        for variables in asked.values():
            budget.tick("Cutting the order", len(leads_to) / len(asked))
            answers = np.eye(len(variables), dtype=int).tolist() if len(variables) > 1 else [[0], [1]]
            left = np.array([obdd.follow(nodes[-1], variables, bits)[-1] for bits in answers])
            distinct, first_seen = np.unique(left.T, return_index=True)
            by_sight = np.argsort(first_seen)  # so that few wires cross
            nodes.append(distinct[by_sight])
            leads_to.append(np.argsort(by_sight)[np.searchsorted(distinct, left)])
        return cls(sdd, players, list(asked), nodes, leads_to)

    @cached_property
    def widths(self) -> list[int]:
        return list(map(len, self.nodes))

    @property
    def names(self) -> list[str]:
        return [self.players.names[k] for k in self.order]

    def written(self, cut: int, most: int) -> list[str]:
        """The first functions at a cut, if they are over few features and no groups."""
        rest = self.order[cut:]
        if self.players.groups or len(rest) > small_functions.MAX_FEATURES:
            return []
        obdd, settings, texts = Obdd(self.sdd), all_entities(len(rest)) if rest else np.zeros((1, 0), np.uint8), []
        for node in self.nodes[cut][:most]:
            places = np.full(len(settings), node)
            for x, bits in zip(rest, settings.T, strict=True):
                places = np.where(obdd.feature[places] == x, obdd.branch[bits, places], places)
            texts.append(small_functions.written(places.reshape((2,) * len(rest)), rest, self.players.names))
        return texts

    @cached_property
    def rows(self) -> figure.Rows:
        texts = []
        if len(self.order) <= _EVERY_CUT_UP_TO and max(self.widths) <= 4:
            texts = [self.written(cut, 4) for cut in range(len(self.nodes))]
        fit = all(texts) and all(len(text) <= _IN_A_BOX for row in texts[1:] for text in row)
        if texts and fit:
            texts[0] = ["the model"]
        names = [subscripted(name) for name in shortened(self.names, 24)]
        return figure.Rows(names, self.widths, self.leads_to, texts if fit else ())


def contrasting(own: Cuts, classifier: Classifier) -> Cuts:
    """Of a few other orders, the one whose size differs most."""
    order, half, n = own.order, (len(own.order) + 1) // 2, classifier.n_features
    riffled = [order[k // 2 + half * (k % 2)] for k in range(len(order))]
    found = []
    for players in (order[::-1], order[::2] + order[1::2], riffled):
        features = tuple(x for k in players for x in own.players.members[k] if x < n)
        found.append(Cuts.of(Pipeline(classifier, Options(order=features), own.players).value(game_sdd), own.players))
    return max(found, key=lambda other: abs(np.log(sum(other.widths) / sum(own.widths))))


def derive(sdd: Sdd, usual: Sdd | None, classifier: Classifier, players: Players) -> Derivation:
    """Both SDDs are the game's, and right-linear. `usual` is in the order that the program would choose."""
    orders = [Cuts.of(sdd, players)]
    if usual is not None and usual.vtree != sdd.vtree:
        orders.append(Cuts.of(usual, players))
    elif classifier.n_features <= SEARCHED_UP_TO and len(players) > 1:
        orders.append(contrasting(orders[0], classifier))
    return Listed(list(_steps(orders)))


def _steps(orders: Sequence[Cuts]) -> Iterator[Step]:
    own, n = orders[0], len(orders[0].order)
    widest = max(max(each.widths) for each in orders)
    is_written = not own.players.groups and n <= small_functions.MAX_FEATURES + 1
    differ = own.widths != orders[-1].widths

    def panel(cuts: Cuts, cut: int, verdict: str = "") -> Panel:
        figures = [Figure(figure.cuts, cuts.rows, cut, widest)]
        if is_written and not cuts.rows.texts and not verdict:
            texts, more = _abridged(cuts.written(cut, _WRITTEN)), cuts.widths[cut] - _WRITTEN + 1
            if more > 1:
                texts[-1] = f"and {more:,} more"
            figures.append(Figure(figure.listed, texts, _WRITTEN))
        title = "In this order" if cuts is own else "In another order"
        return Panel(title, figures, verdict or f"{counted(cuts.widths[cut], 'function')} left")

    peaks = (int(np.argmax(each.widths)) for each in orders)
    chosen = range(1, n + 1) if n <= _EVERY_CUT_UP_TO else sorted({1, 2, *peaks, n} - {0})
    for cut in chosen:
        sentence = _caption(own, cut)
        if own.widths[cut] != orders[-1].widths[cut]:
            sentence = line(sentence, " The other order leaves ", bold(amount(orders[-1].widths[cut])), ".")
        yield Step(sentence, (picture(*(panel(each, cut) for each in (orders if differ else [own]))),))

    caption: Inline = line(
        *("A diagram needs a node for each function that is left, so ", bold("the order decides its size"), ". "),
        "An order is good if little has to be remembered across each cut.",
    )
    if len(orders) == 1:
        note = "Change the order, and the two will stand side by side."
    elif not differ:
        note = "Here the other order happens to leave just as many. In the example “Pairs”, the gap is exponential."
    else:
        note = "Both diagrams are the same function, and give the same scores."
    sizes = [f"At most {amount(max(each.widths))} at a cut. SDD size {each.sdd.size:,}" for each in orders]
    panels = [panel(each, n, size) for each, size in zip(orders, sizes, strict=True)]
    yield Step(caption, (picture(*panels), paragraph(note)))


def _abridged(texts: list[str]) -> list[str]:
    """Long formulas lose their middle brackets, which leaves room for larger type, unless two would then look alike."""
    middle = re.compile(r"\) ([∧∨]) \(.+\) \1 \(")
    shorter = [text if len(text) <= _IN_A_LINE else middle.sub(r") \1 … \1 (", text) for text in texts]
    return shorter if len(set(shorter)) == len(texts) else texts


def _caption(cuts: Cuts, cut: int) -> Inline:
    asked, width = listing(cuts.names[:cut], 5 if len(cuts.names[0]) < 4 else 2), cuts.widths[cut]
    ways = math.prod(map(len, cuts.leads_to[:cut]))
    if cut == len(cuts.order):
        return line(
            *("After the last feature, only the label is left: ⊤ or ⊥. Drop each test that changes nothing, and this "),
            *("is an ", bold("ordered binary decision diagram"), " (OBDD)."),
        )
    left = bold(counted(width, "different function"))
    if cut == 1:
        dashed = " A dashed line is the answer 0." if ways == 2 and max(cuts.widths) <= 40 else ""
        return line(
            "Ask ", asked, ", and ", bold("cut"), ". The answers leave ", left, " of the other features.", dashed
        )
    merged = "Answers that leave the same function share a node." if width < ways else "Each must be remembered."
    return line("Cut after ", asked, f". The {amount(ways)} ways to answer leave ", left, ". ", merged)
