"""The page of the table, and of what holds over all entities."""

from collections.abc import Sequence
from functools import cache

from explorer.gui.cards import Segmented
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.game import GameButton
from explorer.gui.views.overall import CountView, DotsView, InfluenceView, RobustnessView, TurningView
from explorer.gui.views.rows import RowsView
from explorer.workspace.selection import selected

QUESTIONS = {
    "rows": ("Table", RowsView),
    "data": ("Every row's scores", DotsView),
    "influence": ("Influence", InfluenceView),
    "robustness": ("Flips needed", RobustnessView),
    "count": ("Count", CountView),
}


class DataPage(PageFrame):
    def __init__(self, document: Document) -> None:
        titles = [(title, key) for key, (title, _) in QUESTIONS.items()]
        self.switch = Segmented("The question", lambda key: document.arrange(data_view=key), titles)
        self.game, self.turning = GameButton(document), TurningView(document)
        super().__init__(document, "Data", self.game, self.switch)
        self.view_of = cache(lambda key: QUESTIONS[key][1](document))

    def pictures(self) -> Sequence[str]:
        key = self.doc.lesson.layout.data_view
        return ["window" if key == "rows" else key]

    def refresh(self) -> None:
        super().refresh()
        key = self.doc.lesson.layout.data_view
        self.switch.display(key)
        self.game.setVisible(key != "rows")
        self.canvas.display(self.view_of(key))
        is_chosen = key == "influence" and selected(self.doc.results, "feature") is not None
        self.inspector.display("What turns on it", self.turning if is_chosen else None)
