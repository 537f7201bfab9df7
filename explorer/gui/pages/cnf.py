"""The page of the CNF."""

from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage
from explorer.gui.views.cnf import CnfView


class CnfPage(StagePage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "cnf", CnfView(document))
