"""Each neuron's formula, and one neuron's M(k, t) table."""

from PySide6.QtCore import QUrl

from explorer.export.views import texts
from explorer.gui.document import Document
from explorer.gui.prose import Prose
from explorer.gui.views.base import ProseView
from explorer.gui.widgets import above, column, label
from explorer.workspace.lesson import Selection


class FormulaView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The formulas", texts.formula_list)
        self.prose.anchorClicked.connect(self._choose)
        self.table = Prose("The M table")
        self.caption = label(
            "Each neuron as a formula, folded into M(k, t) where it is long. Blue parts are true for this entity, "
            "and orange, slanted ones false. Click a neuron's name for its table."
        )
        self.body = above((self.prose, 45), (self.table, 55))
        self.setLayout(column(self.caption, self.body, grow=self.body))

    def refresh(self) -> None:
        super().refresh()
        network = None if self.cover.job else self.doc.model.network
        self.caption.setVisible(network is not None)
        self.table.setVisible(network is not None)
        self.table.display(texts.m_table(self.doc.results) if network else ())
        if network:
            self.once(self._share_the_page, sum(network.shape[1:]))

    def _share_the_page(self, neurons: int) -> None:
        share = min(45, 6 + 8 * neurons)
        self.body.setSizes([100 * share, 100 * (100 - share)])

    def _choose(self, link: QUrl) -> None:
        layer, unit = map(int, link.toString().split("."))
        self.doc.select(Selection("neuron", unit, layer))
