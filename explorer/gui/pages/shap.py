"""The page of the entity's scores, and of why it has them."""

from collections.abc import Sequence
from functools import cache, partial

from PySide6.QtWidgets import QMenu

from explorer.gui.cards import Segmented, menu_button
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.game import GameButton
from explorer.gui.views.shap import InteractionsView, ShapView
from explorer.gui.views.why import ReasonsView, WhyView

QUESTIONS = {
    "shap": ("Scores", ShapView),
    "keep": ("Show me why", WhyView),
    "reasons": ("Reasons", ReasonsView),
    "interactions": ("Interactions", InteractionsView),
}


class ShapPage(PageFrame):
    def __init__(self, document: Document) -> None:
        titles = [(title, key) for key, (title, _) in QUESTIONS.items()]
        self.questions = Segmented("The question", lambda key: document.arrange(shap_view=key), titles)
        self.chart_menu = menu_button("Chart", "Bars, a waterfall or a heat map", self._offer_charts)
        self.game = GameButton(document)
        super().__init__(document, "", self.questions, None, self.chart_menu, self.game)
        self.card.gloss.hide()
        self.card.title.hide()
        self.view_of = cache(lambda key: QUESTIONS[key][1](document))

    def pictures(self) -> Sequence[str]:
        key = self.doc.lesson.layout.shap_view
        return {"keep": ["keep", "orders"], "coalitions": ["coalitions", "keep"]}.get(key, [key])

    def refresh(self) -> None:
        super().refresh()
        layout = self.doc.lesson.layout
        key = "keep" if layout.shap_view == "coalitions" else layout.shap_view
        self.questions.display(key)
        self.chart_menu.setVisible(key == "shap")
        self.canvas.display(self.view_of(key))

    def _offer_charts(self, menu: QMenu) -> None:
        doc, layout = self.doc, self.doc.lesson.layout

        def offer(text: str, is_on: bool, **change: object) -> None:
            action = menu.addAction(text, partial(doc.arrange, **change))
            action.setCheckable(True)
            action.setChecked(is_on)

        for chart in ("bars", "waterfall", "heat map") if doc.model.grid else ("bars", "waterfall"):
            offer(chart.capitalize(), layout.chart == chart, chart=chart)
        if layout.chart != "heat map":
            menu.addSeparator()
            offer("Largest first", layout.by_size, by_size=not layout.by_size)
