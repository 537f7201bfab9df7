"""What stands beside the SDD's diagram: its map, its vtree, or the map's steps in other orders."""

import random
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QPushButton

from explorer import pipeline
from explorer.export.views import sdd
from explorer.gui.document import Document
from explorer.gui.views.base import FigureView
from explorer.gui.views.diagram import select_node
from explorer.gui.widgets import Choice, button, row
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.workspace.selection import selected, selected_node

_KINDS = [(kind, kind) for kind in KINDS]


def players_in_order(doc: Document) -> list[list[int]]:
    """The model's features in the SDD's order, with those of one player together. Empty until the order is known."""
    free = doc.lesson.game.focus or range(doc.model.n_features)
    player_of = {variable: k for k, members in enumerate(doc.results.players.members) for variable in members}
    players: dict[int, list[int]] = {}
    built = doc.results.ask(pipeline.sdd).value
    for i in built.vtree.order if built else doc.results.ask(pipeline.order).value or ():
        players.setdefault(player_of[i], []).append(free[i])
    return list(players.values())


def reorder(doc: Document, players: list[list[int]]) -> None:
    order = [feature for features in players for feature in features]
    held = sorted(set(range(doc.model.n_features)) - set(order))
    options = doc.lesson.options
    kind = "right-linear" if options.vtree == "own" else options.vtree  # a file's own vtree has its own order
    doc.change(options=replace(options, vtree=kind, order=(*order, *held)))


def shuffle_button(doc: Document) -> QPushButton:
    def shuffle() -> None:
        before = players_in_order(doc)
        after = before
        while after == before and len(before) > 1:
            after = random.sample(before, len(before))
        if after != before:
            reorder(doc, after)

    return button(
        "Shuffle", shuffle, "Compile in a random order. The steps change and the scores stay. Undo goes back."
    )


class MapPane(FigureView):
    def __init__(self, document: Document, brief: bool = False) -> None:
        super().__init__(document, "The map of the SDD", partial(sdd.sdd_map, brief=brief), offer_focus=True)
        self.canvas.chosen.connect(self._choose)

    def refresh(self) -> None:
        super().refresh()
        if (node := selected_node(self.doc.results)) not in (None, self.canvas.current):
            self.canvas.current = node
            self.canvas.reveal(node)

    def _choose(self, target: int | str | None) -> None:
        if isinstance(target, str):
            self.doc.select_feature(target)
        else:
            select_node(self.doc, "node", target)


class OrdersPane(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The steps in other orders", sdd.orders, offer_focus=True)
        self.canvas.chosen.connect(document.select_feature)


class VtreePane(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The vtree", sdd.vtree)
        self.canvas.chosen.connect(document.select_feature)
        self.kind = Choice("Vtree", self._set_kind, _KINDS, width=7)
        self.earlier = button("◂ Earlier", lambda: self._move(-1), "Put the selected feature earlier in the vtree")
        self.later = button("Later ▸", lambda: self._move(1), "Put the selected feature later in the vtree")
        for mover in (self.earlier, self.later):
            mover.setMinimumWidth(30)
        self.parts.addWidget(self.kind)
        self.parts.addLayout(row(self.earlier, self.later))

    def refresh(self) -> None:
        super().refresh()
        doc, kind = self.doc, self.doc.lesson.options.vtree
        self.kind.offer([("the file's own", "own"), *_KINDS] if doc.model.classifier.enters_at == "sdd" else _KINDS)
        self.kind.display(kind)
        for mover in (self.earlier, self.later):
            mover.setEnabled(selected(doc.results, "feature") is not None and kind != "minimised")

    def _set_kind(self, kind: str) -> None:
        self.doc.change(options=Options(vtree=kind) if kind == "own" else replace(self.doc.lesson.options, vtree=kind))

    def _move(self, step: int) -> None:
        """A one-hot group that is one player moves whole."""
        players, feature = players_in_order(self.doc), selected(self.doc.results, "feature")
        place = next((k for k, features in enumerate(players) if feature in features), None)
        if place is not None and 0 <= place + step < len(players):
            players.insert(place + step, players.pop(place))
            reorder(self.doc, players)
