"""The page of the circuit."""

from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage
from explorer.gui.views.circuit import CircuitView


class CircuitPage(StagePage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "circuit", CircuitView(document))
