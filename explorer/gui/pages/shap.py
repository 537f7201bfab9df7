"""The page of the entity's scores, and of why it has them."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from PySide6.QtWidgets import QMenu

from explorer.gui.cards import menu_button
from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage
from explorer.gui.views.game import GameButton
from explorer.gui.views.shap import InteractionsView, ShapView
from explorer.gui.views.why import ReasonsView, WhyView

QUESTIONS = {
    "shap": ("Scores", ShapView),
    "keep": ("Show me why", WhyView),
    "reasons": ("Reasons", ReasonsView),
    "interactions": ("Interactions", InteractionsView),
}


class ShapPage(StagePage):
    def __init__(self, document: Document) -> None:
        self.chart_menu = menu_button("Chart", "Bars, a waterfall or a heat map", self._offer_charts)
        self.game = GameButton(document)
        super().__init__(document, "shap", self.chart_menu, self.game)
        self.view_of = cache(lambda key: QUESTIONS[key][1](document))

    def forms(self) -> list[tuple[str, str]]:
        if self.doc.lesson.open_derivation:  # whose own choices need the room
            return [("Result", self.form())]
        return [(title, key) for key, (title, _) in QUESTIONS.items()]

    def form(self) -> str:
        key = self.doc.lesson.layout.shap_view
        return "keep" if key == "coalitions" else key

    def layout_for(self, form: str) -> dict[str, Any]:
        return {"shap_view": form}

    def pictures(self) -> Sequence[str]:
        if self.doc.lesson.open_derivation:
            return super().pictures()
        key = self.doc.lesson.layout.shap_view
        return {"keep": ["keep", "orders"], "coalitions": ["coalitions", "keep"]}.get(key, [key])

    def show_result(self) -> None:
        self.chart_menu.setVisible(self.form() == "shap" and not self.doc.lesson.layout.presenting)
        self.canvas.display(self.view_of(self.form()))

    def _offer_charts(self, menu: QMenu) -> None:
        doc, layout = self.doc, self.doc.lesson.layout

        def offer(text: str, is_on: bool, **change: object) -> None:
            action = menu.addAction(text, partial(doc.arrange, **change))
            action.setCheckable(True)
            action.setChecked(is_on)

        for chart in ("bars", "waterfall", "heat map") if doc.lesson.grid else ("bars", "waterfall"):
            offer(chart.capitalize(), layout.chart == chart, chart=chart)
        if layout.chart != "heat map":
            menu.addSeparator()
            offer("Largest first", layout.by_size, by_size=not layout.by_size)
