"""Why this entity has its scores and its label: its values told one at a time, a score's sum, and its reasons."""

import math
import random
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from explorer.export.views import scores, texts, why
from explorer.figures.scene import Figure
from explorer.gui import theme
from explorer.gui.cards import GAP
from explorer.gui.document import Document
from explorer.gui.figures.controls import ButtonScene
from explorer.gui.views.base import FigureView, ProseView, View
from explorer.gui.widgets import Choice, boxed, button, column, heading, row
from explorer.teaching.scores import MAX_PLAYERS
from explorer.workspace.lesson import ShapView
from explorer.workspace.results import Results
from explorer.workspace.stages import question_pages

_SHUFFLING_MS, _GROWTH = 220, 1.4
"""While it shuffles by itself: the time for each frame, and by how much the number of orders grows in it."""


def show_why(document: Document, view: ShapView = "keep") -> None:
    """Even if the page Shap was left on its steps."""
    document.change(derivation=None, layout=replace(document.lesson.layout, page="shap", shap_view=view))


class SumView(ProseView):
    """One score from its definition."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "The coalitions", texts.coalitions)
        self.player = Choice("The player", document.select_feature, width=14)
        self.setLayout(column(row(heading("The score of"), self.player, None), self.prose, grow=self.prose, margin=4))

    def refresh(self) -> None:
        super().refresh()
        names = self.doc.results.players.names
        self.player.offer((name, name) for name in names)
        self.player.display(names[texts.subject_player(self.doc.results)])


def _table(results: Results) -> Figure:
    return why.one_order(results) if results.lesson.layout.shap_view == "coalitions" else why.keep(results)


class WhyView(View):
    """Show me why. A score's sum over the coalitions can take the place of the other orders."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.chart = FigureView(document, ButtonScene("The values, told one at a time"), _table, offer_focus=True)
        self.chart.canvas.activated.connect(self._choose)
        self.sum = SumView(document)
        self.tell = button("Tell the next value", self._tell, "Make one more value known", look="primary")
        self.again = button("Start again", self._forget, "Forget every value, and the orders that were tried")
        self.shuffle = button("Shuffle", self._shuffle, "Tell every value in another order")
        self.many = button("Shuffle many times", self._shuffle_many, "Watch each mean step settle on its score")
        self.as_sum = button("", self._toggle_sum, "The same mean as a sum over coalitions", look="link")
        self._shuffling = QTimer(self, interval=_SHUFFLING_MS)
        self._shuffling.timeout.connect(self._try_more)
        self.body = row(self.chart, self.sum, spacing=GAP)
        for place in (0, 1):
            self.body.setStretch(place, 1)
        self.buttons = boxed(row(self.tell, self.again, self.shuffle, self.many, None, self.as_sum, margin=4))
        self.setLayout(column(self.body, self.buttons, grow=self.body))
        self.sum.hide()

    def refresh(self) -> None:
        lesson, results = self.doc.lesson, self.doc.results
        told, is_sum = len(why.told_players(results)), lesson.layout.shap_view == "coalitions"
        self.sum.setVisible(is_sum)
        self.buttons.setVisible(not self.doc.is_slide)
        self.as_sum.setVisible(is_sum or len(results.players) <= MAX_PLAYERS)
        self.as_sum.setText("◂ The other orders" if is_sum else "As a sum of coalitions ▸")
        self.tell.setText("Tell more pixels" if why.stride(results) > 1 else "Tell the next value")
        self.tell.setEnabled(not lesson.hidden and told < len(results.players))
        self.again.setEnabled(not lesson.hidden and bool(told or lesson.inquiry.orders))
        self.shuffle.setEnabled(not lesson.hidden)
        orders = results.ask(question_pages.orders)
        self.many.setVisible(not is_sum)
        self.many.setEnabled(orders.value is not None and lesson.inquiry.orders < len(orders.value.steps))

    def hideEvent(self, event: QHideEvent) -> None:
        self._shuffling.stop()

    def _choose(self, name: str) -> None:
        """Beside a score's sum, a click chooses the score. Otherwise it tells a value, or forgets it."""
        told = why.told_players(self.doc.results)
        if self.sum.isVisible():
            self.doc.select_feature(name)
        else:
            self.doc.inquire(kept=tuple(other for other in told if other != name) if name in told else (*told, name))

    def _tell(self) -> None:
        results = self.doc.results
        self.doc.inquire(kept=tuple(why.telling_order(results)[: len(why.told_players(results)) + why.stride(results)]))

    def _forget(self) -> None:
        self._shuffling.stop()
        self.doc.inquire(kept=(), orders=0)

    def _shuffle(self) -> None:
        """The features' own order counts as the first. Past the orders that were worked out, any other will do."""
        results, tried = self.doc.results, max(self.doc.lesson.inquiry.orders, 1)
        names, orders = results.players.names, results.ask(question_pages.orders).value
        if orders and tried < len(orders.steps):
            self.doc.inquire(kept=tuple(names[k] for k in orders.players[tried]), orders=tried + 1)
        else:
            self.doc.inquire(kept=tuple(random.sample(names, len(names))), orders=tried)

    def _shuffle_many(self) -> None:
        self._shuffling.start()
        self._try_more()

    def _try_more(self) -> None:
        results, tried = self.doc.results, self.doc.lesson.inquiry.orders
        orders = results.ask(question_pages.orders).value
        most = len(orders.steps) if orders else tried
        tried = min(max(math.ceil(_GROWTH * tried), 2), most) if theme.motion else most
        if tried == most:
            self._shuffling.stop()
        self.doc.inquire(kept=tuple(why.telling_order(results)), orders=tried)

    def _toggle_sum(self) -> None:
        self.doc.arrange(shap_view="keep" if self.sum.isVisible() else "coalitions")


class ReasonsView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The reasons", why.reasons, offer_focus=True)
        self.canvas.chosen.connect(document.select_feature)
        self.flips: list[int] = []
        self.apply = button("Make the fewest flips", lambda: document.flip(*self.flips), "Go to the other label")
        self.another = button("Show other reasons", lambda: document.inquire(reason=document.lesson.inquiry.reason + 1))
        self.parts.addLayout(row(self.apply, self.another, None, margin=4))

    def refresh(self) -> None:
        super().refresh()
        results, found = self.doc.results, self.doc.results.ask(question_pages.why).value
        self.flips = self.doc.model.indices([results.names[i] for i in found.found.flips or ()]) if found else []
        self.apply.setEnabled(bool(self.flips))
        self.another.setVisible(scores.is_picture(results))
        self.another.setEnabled(bool(self.flips))
