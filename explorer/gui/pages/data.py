"""The page of the table, and of what holds over all entities."""

from collections.abc import Sequence

from explorer.gui.cards import Segmented
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.analysis import DataView
from explorer.gui.views.classifier import CountView, InfluenceView, RobustnessView
from explorer.gui.views.game import GameButton
from explorer.gui.views.rows import RowsView

TABS = {
    "rows": ("Table", RowsView),
    "data": ("Scores", DataView),
    "influence": ("Influence", InfluenceView),
    "robustness": ("Flips needed", RobustnessView),
    "count": ("Count", CountView),
}


class DataPage(PageFrame):
    def __init__(self, document: Document) -> None:
        titles = [(title, tab) for tab, (title, _) in TABS.items()]
        self.switch = Segmented("The question", lambda tab: document.arrange(data_view=tab), titles)
        super().__init__(document, "Data", self.switch, GameButton(document))
        self.views = {tab: view(document) for tab, (_, view) in TABS.items()}

    def pictures(self) -> Sequence[str]:
        tab = self.doc.lesson.layout.data_view
        return ["window" if tab == "rows" else tab]

    def refresh(self) -> None:
        super().refresh()
        self.switch.display(self.doc.lesson.layout.data_view)
        self.canvas.display(self.views[self.doc.lesson.layout.data_view])
