"""The other questions that the circuit answers."""

from explorer.export.views import texts
from explorer.export.views.scores import data_set, interactions
from explorer.gui.document import Document
from explorer.gui.views.base import FigureView, ProseView
from explorer.gui.widgets import Choice, column, label, row


class DataView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The whole data set", data_set)
        self.canvas.chosen.connect(self._choose)

    def _choose(self, target: int | str | None) -> None:
        if isinstance(target, int):
            self.doc.pick(target)
        elif target:
            self.doc.select_feature(target)


class InteractionsView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The interaction values", interactions)
        self.canvas.chosen.connect(document.select_feature)


class CoalitionsView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The coalitions", texts.coalitions)
        self.player = Choice("The player", document.select_feature, width=14)
        caption = label("One score from its definition, in exact fractions.")
        self.setLayout(column(row(caption, self.player, grow=caption), self.prose, grow=self.prose, margin=4))

    def refresh(self) -> None:
        super().refresh()
        names = self.doc.results.players.names
        self.player.offer((name, name) for name in names)
        self.player.display(names[texts.subject_player(self.doc.results)])
