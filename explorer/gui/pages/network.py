"""The page of the network."""

from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage
from explorer.gui.views.network import NetworkView


class NetworkPage(StagePage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "network", NetworkView(document))
