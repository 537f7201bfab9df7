"""The map of the SDD."""

from explorer.export.views import sdd
from explorer.gui.document import Document
from explorer.gui.views.base import FigureView
from explorer.gui.views.diagram import select_node
from explorer.workspace import selection


class MapPane(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The map of the SDD", sdd.sdd_map, offer_focus=True)
        self.canvas.chosen.connect(self._choose)

    def refresh(self) -> None:
        super().refresh()
        if (node := selection.selected_node(self.doc.results)) not in (None, self.canvas.current):
            self.canvas.current = node
            self.canvas.reveal(node)

    def _choose(self, target: int | str | None) -> None:
        if isinstance(target, str):
            self.doc.select_feature(target)
        else:
            select_node(self.doc, "node", target)
