"""The page of the formula: each neuron's, with one neuron's M(k, t) table, or the model's own to type."""

from functools import cached_property

from PySide6.QtCore import QUrl

from explorer.export.views import details, texts
from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage, Words
from explorer.gui.views.own_formula import FormulaEditor
from explorer.gui.widgets import label
from explorer.words import subscripted
from explorer.workspace.lesson import Selection
from explorer.workspace.selection import selected
from explorer.workspace.stages import stepping

_LEGEND = "Blue parts are true for this entity, and orange, slanted ones false. Click a name for its M(k, t) table."
_TABLE_WIDTH = 510
_FEW_NEURONS, _FEW_LITERALS = 8, 6
_LARGE = (2.3, 2.0, 1.75, 1.5, 1.3, 1.15)
"""The sizes of type that the formulas may grow to."""


class FormulaPage(StagePage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "formula")
        self.legend = label(_LEGEND, dim=True)
        self.formulas = Words(document, "The formulas", details.formulas, self.legend)
        self.formulas.prose.anchorClicked.connect(self._choose)
        self.table = Words(document, "The M table", texts.m_table)

    @cached_property
    def editor(self) -> FormulaEditor:
        return FormulaEditor(self.doc, type_size=1.5)

    def show_result(self) -> None:
        results = self.doc.results
        neuron = results.ask(stepping.neuron).value
        self.legend.setVisible(neuron is not None and not self.doc.lesson.layout.presenting)
        are_few = neuron is None or sum(neuron.network.shape[1:]) <= _FEW_NEURONS
        self.formulas.prose.spacing, self.formulas.prose.sizes = (3, _LARGE) if are_few else (2, _LARGE[-2:])
        self.canvas.display(self.editor if self.doc.model.classifier.enters_at == "formula" else self.formulas)
        if neuron and selected(results, "neuron") is not None:
            self.table.prose.spacing = 2 if len(neuron.literals) <= _FEW_LITERALS else 0.4
            self.inspector.display(f"Neuron {subscripted(neuron.name)}", self.table, _TABLE_WIDTH)
        else:
            self.inspector.display("", None)

    def _choose(self, link: QUrl) -> None:
        layer, unit = map(int, link.toString().split("."))
        self.doc.select(Selection("neuron", unit, layer))
