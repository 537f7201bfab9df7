"""The page of the SDD."""

from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage
from explorer.gui.views.sdd import SddView


class SddPage(StagePage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "sdd", SddView(document))
