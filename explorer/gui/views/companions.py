"""What stands beside the SDD's diagram: its map, its vtree, or the map's steps in other orders."""

import math
import random
from dataclasses import replace

from PySide6.QtWidgets import QPushButton

from explorer import pipeline
from explorer.export.data import finished
from explorer.figures.first_sight import sdd_excerpt
from explorer.figures.map.places import Walk, walk_of
from explorer.figures.map.scene import Notes
from explorer.gui.document import Document
from explorer.gui.figures.orders import OrdersFigure
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.sdd_map import MapFigure
from explorer.gui.figures.vtree import VtreeFigure
from explorer.gui.views.base import Cover, View
from explorer.gui.views.diagram import SddDiagram
from explorer.gui.views.shap import marked_players
from explorer.gui.widgets import Choice, button, column, label, row, scrolled
from explorer.logic.leaves import TRUE, feature_of
from explorer.logic.options import Options
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import KINDS
from explorer.workspace.lesson import Selection
from explorer.workspace.stages import mapping

STEPS = "Each sideways step is one feature's contribution in this order. Shap is the mean step over all orders."
_KINDS = [(kind, kind) for kind in KINDS]
_MOST_RINGS = 150
"""More rings than this would hide the nodes that they mark."""


def players_in_order(doc: Document) -> list[list[int]]:
    """The model's features in the SDD's order, with those of one player together. Empty until the order is known."""
    free = doc.lesson.game.focus or range(doc.model.n_features)
    player_of = {variable: k for k, members in enumerate(doc.results.players.members) for variable in members}
    players: dict[int, list[int]] = {}
    sdd = doc.results.ask(pipeline.sdd).value
    for i in sdd.vtree.order if sdd else doc.results.ask(pipeline.order).value or ():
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


class MapPane(View):
    """A `brief` one is the picture alone. It rings the nodes that its `diagram` shows."""

    def __init__(self, document: Document, diagram: SddDiagram | None = None, brief: bool = False) -> None:
        super().__init__(document)
        self.diagram, self.brief = diagram, brief
        self.figure = MapFigure(brief)
        self.figure.chosen.connect(self._choose)
        self.figure.feature_chosen.connect(document.select_feature)
        self.caption, self.shuffle = label(dim=True), shuffle_button(document)
        self.setLayout(column(self.figure, row(self.caption, self.shuffle, grow=self.caption), grow=self.figure))
        self.caption.setVisible(not brief)
        self.shuffle.setVisible(not brief)
        self.cover = Cover(document, self.figure, offer_focus=True)
        self._walk: Walk | None = None

    def refresh(self) -> None:
        doc, job = self.doc, self.doc.results.ask(mapping.sdd_map)
        if not self.cover.lifted_by(job):
            return
        sdd, places = doc.results.ask(pipeline.sdd).result, job.result
        if self.differs("walk", places, doc.entity_key):
            self._walk = None if doc.entity is None else walk_of(sdd, places, doc.entity)
        scored = doc.results.ask(mapping.shap_scores).value if self._has_steps() else None
        scores = dict(enumerate(scored.explanation.values[0].tolist())) if scored else {}
        ringed = self._in_diagram(sdd)
        chosen = doc.selected_node()
        marked = doc.marked() if chosen is None else frozenset()
        notes = Notes(self._walk, scores, ringed, chosen, marked)
        if self.differs("figure", places, notes):
            self.figure.display(places, notes)
            self.caption.setText(self._caption())
        if self.differs("selection", chosen) and chosen is not None:
            self.figure.reveal(chosen)

    def _has_steps(self) -> bool:
        return bool(self._walk and self._walk.steps) and not self.brief

    def _in_diagram(self, sdd: Sdd) -> frozenset[int]:
        if self.diagram is None:
            return frozenset()
        wanted = self.diagram.wanted(self.doc.selected_node())
        if self.differs("diagram", sdd, self.diagram.folding, self.doc.entity_key, wanted):
            self._part = sdd_excerpt(sdd, self.diagram.folding, self.doc.entity, wanted, self.diagram.compact)
        return frozenset(self._part.slots if len(self._part.slots) <= _MOST_RINGS else ())

    def _caption(self) -> str:
        places = self.figure.places
        assert places
        if not places.vtree.is_right_linear:
            return "This vtree has no single order of features, so each row is a vtree node and the path branches."
        if not places.turns:
            return "This order pulls a one-hot group apart, so its steps are not contributions to Shap."
        return STEPS

    def _choose(self, node: int | None) -> None:
        places = self.figure.places
        if places is None or node is None or node <= TRUE:
            self.doc.select(None)
        elif node < places.first:
            self.doc.select_feature(self.doc.results.names[feature_of(node)])
        else:
            self.doc.select(Selection("node", node))

    def picture(self) -> Picture:
        self.cover.require()
        if self._has_steps() and (scoring := self.doc.results.ask(mapping.shap_scores)).working:
            finished(scoring)
        return self.figure.picture(self._caption())


class OrdersPane(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.figure, self.caption = OrdersFigure(), label(dim=True)
        self.figure.chosen.connect(document.select_feature)
        self.shuffle, area = shuffle_button(document), scrolled(self.figure)
        self.setLayout(column(area, row(self.caption, self.shuffle, grow=self.caption), grow=area))
        self.cover = Cover(document, area, offer_focus=True)

    def refresh(self) -> None:
        doc, results = self.doc, self.doc.results
        if hidden := self.unless_hidden():
            needed = [hidden]
        else:
            needed = [results.ask(node) for node in (mapping.other_orders, mapping.sdd_map, mapping.shap_scores)]
        if not self.cover.lifted_by(next((job for job in needed if not job.done), needed[0])):
            self.caption.setText(STEPS)
            return
        orders, places, scored = (job.result for job in needed)
        if self.differs("figure", orders, places, scored, marked := marked_players(doc)):
            own = walk_of(results.ask(pipeline.sdd).result, places, results.entity).steps
            self.figure.display(results.players.names, orders, own, scored.explanation.values[0], marked)
        count, n = orders.steps.shape
        if orders.complete:
            self.caption.setText(f"The dots are the steps in all {count} orders. Their mean is Shap, the upright line.")
        else:
            every = f"{math.factorial(n):,}" if n <= 12 else f"{n}!"
            self.caption.setText(
                f"The dots are the steps in {count} random orders. The mean of all {every} is Shap, the upright line."
            )

    def picture(self) -> Picture:
        self.cover.require()
        return self.figure.picture(self.caption.text())


class VtreePane(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.figure = VtreeFigure()
        self.figure.chosen.connect(document.select_feature)
        self.kind = Choice("Vtree", self._set_kind, _KINDS, width=7)
        self.earlier = button("◂ Earlier", lambda: self._move(-1), "Put the selected feature earlier in the vtree")
        self.later = button("Later ▸", lambda: self._move(1), "Put the selected feature later in the vtree")
        for mover in (self.earlier, self.later):
            mover.setMinimumWidth(30)
        area = scrolled(self.figure)
        self.setLayout(column(area, self.kind, row(self.earlier, self.later), grow=area))
        self.cover = Cover(document, area)

    def refresh(self) -> None:
        doc, job = self.doc, self.doc.results.ask(pipeline.sdd)
        self.kind.offer([("the file's own", "own"), *_KINDS] if doc.model.classifier.enters_at == "sdd" else _KINDS)
        self.kind.display(doc.lesson.options.vtree)
        for mover in (self.earlier, self.later):
            mover.setEnabled(doc.selected("feature") is not None and doc.lesson.options.vtree != "minimised")
        if self.cover.lifted_by(job):
            sdd, node = job.result, doc.selected_node()
            inputs = (sdd.vtree, doc.results.names, doc.marked(), None if node is None else sdd.vtree_node(node))
            if self.differs("figure", *inputs):
                self.figure.display(*inputs)

    def _set_kind(self, kind: str) -> None:
        self.doc.change(options=Options(vtree=kind) if kind == "own" else replace(self.doc.lesson.options, vtree=kind))

    def _move(self, step: int) -> None:
        """A one-hot group that is one player moves whole."""
        players, feature = players_in_order(self.doc), self.doc.selected("feature")
        place = next((k for k, features in enumerate(players) if feature in features), None)
        if place is not None and 0 <= place + step < len(players):
            players.insert(place + step, players.pop(place))
            reorder(self.doc, players)

    def picture(self) -> Picture:
        self.cover.require()
        return self.figure.picture()
