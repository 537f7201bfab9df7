"""The page of the SDD: its diagram, alone or beside its vtree, or its map."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from explorer import pipeline
from explorer.export.views import details, sdd
from explorer.gui.cards import GAP, PopoverButton
from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage, Words
from explorer.gui.views.base import FigureView
from explorer.gui.views.diagram import DiagramOptions, DiagramView, SddDiagram
from explorer.gui.views.sdd_map import MapPane
from explorer.gui.widgets import Choice, boxed, button, label, row
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.workspace import ordering
from explorer.workspace.lesson import Selection
from explorer.workspace.selection import selected, selected_node

_BY_HAND = "by hand"
_ROUTES = [("straight from the model", "direct"), ("through the CNF, as in the paper", "cnf")]


class SddOptions(DiagramOptions):
    """Also how the SDD is compiled."""

    def __init__(self, document: Document, diagram: DiagramView) -> None:
        super().__init__(document, diagram, pipeline.sdd)
        self.kind, self.route = Choice("The vtree", self._set_kind), Choice("The route", self._set_route, _ROUTES)
        for title, choice in (("Vtree", self.kind), ("Compile it", self.route)):
            self.parts.addWidget(label(title, dim=True))
            self.parts.addWidget(choice)

    def refresh(self) -> None:
        super().refresh()
        own = [("the file's own", "own")] if self.doc.model.classifier.enters_at == "sdd" else []
        kind = self.doc.lesson.options.vtree
        own += [("made by hand", _BY_HAND)] if isinstance(kind, tuple) else []
        self.kind.offer([*own, *zip(KINDS, KINDS, strict=True)])
        self.kind.display(_BY_HAND if isinstance(kind, tuple) else kind)
        self.route.display(self.doc.results.value(pipeline.route_taken))
        self.route.setEnabled(self.doc.model.classifier.enters_at != "cnf" and self.kind.value != "own")

    def _set_kind(self, kind: str) -> None:
        if kind == _BY_HAND:
            return
        self.doc.change(options=Options(vtree=kind) if kind == "own" else replace(self.doc.lesson.options, vtree=kind))

    def _set_route(self, route: str) -> None:
        self.doc.change(options=replace(self.doc.lesson.options, route=route))


class SddPage(StagePage):
    def __init__(self, document: Document) -> None:
        self.diagram = SddDiagram(document)
        self.options = PopoverButton(
            "Options", "What is shown, the vtree and the route", lambda: SddOptions(document, self.diagram)
        )
        about = "Compile in a random order. The steps change and the scores stay. Undo goes back."
        self.shuffle = button("Shuffle", lambda: ordering.shuffle(document), about)
        super().__init__(document, "sdd", self.shuffle, self.options)

        self.vtree = FigureView(document, "The vtree", sdd.vtree)
        self.vtree.canvas.chosen.connect(self._choose_in_vtree)
        self.earlier = button("◂ Earlier", lambda: ordering.move_selected(document, -1), "Move the selected feature")
        self.later = button("Later ▸", lambda: ordering.move_selected(document, 1), "Move the selected feature")
        self.rotate = button("Rotate up", lambda: ordering.rotate_selected(document), "Lift the selected circle")
        self.swap = button("Swap sides", lambda: ordering.swap_selected(document), "Swap the selected circle's sides")
        self.movers = boxed(row(None, self.earlier, self.later, self.rotate, self.swap, None))
        self.vtree.parts.addWidget(self.movers)
        self.vtree.hide()
        both = row(self.vtree, self.diagram, spacing=GAP)
        both.setStretch(0, 2)
        both.setStretch(1, 3)
        self.drawn, self.meaning = boxed(both), Words(document, "What the node means", details.node)

    @cached_property
    def map(self) -> MapPane:
        return MapPane(self.doc)

    def _choose_in_vtree(self, target: int | str | None) -> None:
        if isinstance(target, int):
            self.doc.select(Selection("vtree", target))
        else:
            self.doc.select_feature(target)

    def forms(self) -> list[tuple[str, str]]:
        return [("Diagram", "auto"), ("Vtree", "vtree"), ("Map", "map")]

    def form(self) -> str:
        return self.doc.lesson.layout.companion

    def layout_for(self, form: str) -> dict[str, Any]:
        return {"companion": form}

    def pictures(self) -> Sequence[str]:
        if self.doc.lesson.open_derivation:
            return super().pictures()
        return {"auto": ["sdd"], "vtree": ["sdd", "vtree"], "map": ["map"]}[self.form()]

    def show_result(self) -> None:
        results, lesson, form = self.doc.results, self.doc.lesson, self.form()
        self.shuffle.setVisible(form != "auto")
        self.options.setVisible(form == "vtree" or not lesson.layout.presenting)
        self.vtree.setVisible(form == "vtree")
        self.movers.setVisible(not self.doc.is_slide)
        for mover in (self.earlier, self.later):
            mover.setEnabled(selected(results, "feature") is not None and lesson.options.vtree != "minimised")
        chosen = ordering.selected_vtree_node(self.doc)
        self.swap.setEnabled(chosen is not None)
        self.rotate.setEnabled(chosen is not None and chosen[1] != chosen[0].root)
        self.canvas.display(self.map if form == "map" else self.drawn)
        self.inspector.display("Decision node", None if selected_node(results) is None else self.meaning)
