"""The diagrams of the SDD and the circuit. A click selects a node or opens a stub, and a double click folds a node."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from explorer.export.views import sdd
from explorer.figures.diagram import Place
from explorer.figures.excerpt import SHOW_ALL_LIMIT, can_show_all
from explorer.figures.folding import Folding
from explorer.figures.scene import Figure
from explorer.gui.document import Document
from explorer.gui.views.base import FigureView, View
from explorer.gui.widgets import Choice, Tick, column
from explorer.logic.leaves import TRUE, feature_of, leaf_count
from explorer.runtime.graph import Node
from explorer.words import subscripted
from explorer.workspace import selection
from explorer.workspace.lesson import Selection
from explorer.workspace.results import Results


def select_node(document: Document, kind: Literal["node", "gate"], node: int | None) -> None:
    """A literal stands for its feature."""
    names = document.results.names
    if node is None or node <= TRUE:
        document.select(None)
    elif node < leaf_count(len(names)):
        document.select_feature(names[feature_of(node)])
    else:
        document.select(Selection(kind, node))


class DiagramView(FigureView):
    def __init__(
        self,
        document: Document,
        name: str,
        shows: Callable[[Results], Figure],
        folding_field: str,
        kind: Literal["node", "gate"] | None = None,
    ) -> None:
        """Without a `kind`, its nodes can't be selected."""
        super().__init__(document, name, shows, offer_focus=True)
        self.folding_field, self.kind = folding_field, kind
        self.canvas.chosen.connect(self._choose)
        self.canvas.activated.connect(self._toggle)

    def refresh(self) -> None:
        """A node that is opened or closed changes its shape, and the keyboard stays on it."""
        super().refresh()
        canvas = self.canvas
        if canvas.current and not canvas.scene.hotspot_of(canvas.current):
            places, node = (spot.target for spot in canvas.scene.hotspots), canvas.current.cell.node
            canvas.current = next((place for place in places if place.cell.node == node and place.cell.text), None)
            canvas.reveal(canvas.current)

    @property
    def folding(self) -> Folding:
        return getattr(self.doc.lesson, self.folding_field)

    def fold(self, folding: Folding) -> None:
        self.doc.change(**{self.folding_field: folding})

    def _choose(self, place: Place | None) -> None:
        if place and place.cell.stub and not self.canvas.by_keyboard:
            self._toggle(place)
        elif self.kind:
            select_node(self.doc, self.kind, place.cell.node if place else None)

    def _toggle(self, place: Place) -> None:
        node = place.cell.node
        if place.cell.stub:  # it may have been in sight only through the selection, so the way to it stays open
            folding = self.folding.toggled(node, is_open=False)
            folding = replace(folding, opened=folding.opened | place.graph.ancestors(node))
        elif place.shape.slot is None:
            folding = self.folding.toggled(node, is_open=True)
        else:
            return
        chosen = Selection(self.kind, node) if self.kind else self.doc.lesson.selection
        self.doc.change(**{self.folding_field: folding, "selection": chosen})


class DiagramOptions(View):
    """Find a feature, and choose how much of a large diagram is drawn."""

    def __init__(self, document: Document, diagram: DiagramView, built: Node[Any]) -> None:
        super().__init__(document)
        self.diagram, self.built = diagram, built
        self.find_feature = Choice("Find a feature", document.select_feature, width=12)
        self.find_feature.setPlaceholderText("Find a feature…")
        self.path_only, self.show_all = Tick("Only the entity's path, to its end"), Tick("Every node")
        self.path_only.clicked.connect(lambda on: diagram.fold(Folding(path_only=on)))
        self.show_all.clicked.connect(lambda on: diagram.fold(Folding(show_all=on)))
        self.show_all.setToolTip(f"Up to {SHOW_ALL_LIMIT:,} elements or gates. Graphviz can take seconds for that.")
        self.parts = column(self.find_feature, self.path_only, self.show_all, spacing=8)
        self.setLayout(self.parts)

    def refresh(self) -> None:
        results, folding = self.doc.results, self.diagram.folding
        feature, built = selection.selected(results, "feature"), results.ask(self.built).value
        self.find_feature.offer((subscripted(name), name) for name in results.names)
        self.find_feature.display(None if feature is None else self.doc.model.feature_names[feature])
        self.path_only.setChecked(folding.path_only)
        self.show_all.setChecked(folding.show_all)
        self.show_all.setEnabled(folding.show_all or (built is not None and can_show_all(built)))


class SddDiagram(DiagramView):
    def __init__(self, document: Document, brief: bool = False) -> None:
        name = "The SDD in brief" if brief else "The SDD"
        super().__init__(document, name, partial(sdd.sdd, brief=brief), "sdd_folding", "node")
