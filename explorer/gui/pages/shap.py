"""The page of the entity's scores, and of why it has its label."""

from collections.abc import Sequence

from explorer.gui.cards import Segmented
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.analysis import CoalitionsView, InteractionsView
from explorer.gui.views.decision import KeepView, ReasonsView
from explorer.gui.views.game import GameButton
from explorer.gui.views.shap import ShapView

TABS = {
    "shap": ("Scores", ShapView),
    "keep": ("Keep some values", KeepView),
    "coalitions": ("Coalitions", CoalitionsView),
    "reasons": ("Reasons", ReasonsView),
    "interactions": ("Interactions", InteractionsView),
}


class ShapPage(PageFrame):
    def __init__(self, document: Document) -> None:
        titles = [(title, tab) for tab, (title, _) in TABS.items()]
        self.switch = Segmented("The question", lambda tab: document.arrange(shap_view=tab), titles)
        super().__init__(document, "Shap", self.switch, GameButton(document))
        self.views = {tab: view(document) for tab, (_, view) in TABS.items()}

    def pictures(self) -> Sequence[str]:
        return [self.doc.lesson.layout.shap_view]

    def refresh(self) -> None:
        super().refresh()
        self.switch.display(self.doc.lesson.layout.shap_view)
        self.canvas.display(self.views[self.doc.lesson.layout.shap_view])
