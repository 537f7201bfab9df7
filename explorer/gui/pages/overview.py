"""The first screen."""

from explorer.gui.cards import GAP, PADDING, Panel
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageView
from explorer.gui.views.entity import EntityStrip
from explorer.gui.views.overview import Overview
from explorer.gui.views.shap import ShapView
from explorer.gui.views.timing import TimingPane
from explorer.gui.widgets import column, row


class OverviewPage(PageView):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.strip, self.result = EntityStrip(document), Overview(document)
        self.shap, self.timing = ShapView(document), TimingPane(document)
        self.formula = self.result.formula
        stages = Panel(column(self.result, margin=PADDING))
        body = row(stages, Panel(column(self.shap, self.timing, margin=PADDING)), grow=stages, spacing=GAP)
        self.setLayout(column(self.strip, body, grow=body, spacing=GAP))
