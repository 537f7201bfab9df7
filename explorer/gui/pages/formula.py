"""The page of the formula."""

from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage
from explorer.gui.views.formula import FormulaView


class FormulaPage(StagePage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "formula", FormulaView(document))
