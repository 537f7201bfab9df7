"""The network, the CNF and the SDD together."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from explorer import pipeline
from explorer.figures.first_sight import WHOLE
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.views.cnf import ClauseList
from explorer.gui.views.companions import MapPane
from explorer.gui.views.diagram import SddDiagram
from explorer.gui.views.network import LayersPane
from explorer.gui.views.own_formula import FormulaEditor
from explorer.gui.widgets import ShortLabel, above, beside, boxed, column, label, row
from explorer.workspace.stages import mapping


def _titled(title: str, gloss: str, view: QWidget) -> QWidget:
    aside = ShortLabel(gloss)
    return boxed(column(row(label(title, bold=True, wrap=False), aside, grow=aside), view, grow=view, spacing=3))


class Overview(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.layers, self.clauses, self.diagram = (
            LayersPane(document),
            ClauseList(document),
            SddDiagram(document, brief=True),
        )
        self.caption = label()
        self.formula = FormulaEditor(document)
        self.source = QStackedWidget()
        self.source.addWidget(_titled("Network", "solid neurons fire", self.layers))
        self.source.addWidget(_titled("Formula", "type it, or click a label", self.formula))
        left = above(
            (self.source, 56),
            (_titled("CNF", "the same, as clauses", self.clauses), 44),
        )
        self.map = MapPane(document, brief=True)
        self.map.hide()
        self.decisions = above((self.map, 58), (self.diagram, 42))
        self.body = beside((left, 53), (_titled("SDD", "the same, as decisions", self.decisions), 47))
        self.setLayout(column(self.caption, self.body, grow=self.body))

    def refresh(self) -> None:
        model = self.doc.model
        self.source.setCurrentIndex(1 if model.classifier.enters_at == "formula" else 0)
        if sdd := self.doc.results.ask(pipeline.sdd).value:
            self.map.setVisible(sdd.size > WHOLE)
            if sdd.size > WHOLE:
                self.doc.results.ask(mapping.sdd_map)  # ahead of the diagram, which has the same worker
        elif self.doc.results.ask(pipeline.sdd).error:
            self.map.hide()
        about = (
            model.description or "One classifier in three forms. Flip a feature, and watch each reach the same label."
        )
        self.caption.setText(" ".join([about[:400], *(note[:400] for note in model.notes[:4])]))
