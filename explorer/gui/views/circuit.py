"""The circuit, and what each of its gates means."""

from explorer import pipeline
from explorer.gui.document import Document
from explorer.gui.prose import Prose
from explorer.gui.views.base import View
from explorer.gui.views.diagram import CircuitDiagram
from explorer.gui.views.sdd import DiagramTools
from explorer.gui.widgets import above, boxed, button, column, label, row
from explorer.teaching import meanings
from explorer.teaching.derivations import to_score
from explorer.workspace import selection

_ABOUT = "The SDD as ∧ and ∨ gates with two inputs each."


class CircuitView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.diagram, self.meaning, self.caption = CircuitDiagram(document), Prose("What the gate means"), label(_ABOUT)
        self.work_out = button("Its γ and δ", self._work_out, "Step through the paper's algorithm from this gate")
        self.detail = boxed(row(self.meaning, column(self.work_out, None), grow=self.meaning))
        body = above((self.diagram, 76), (self.detail, 24))
        self.setLayout(column(self.caption, DiagramTools(document, self.diagram), body, grow=body))

    def refresh(self) -> None:
        doc, names = self.doc, self.doc.results.names
        circuit, gate = doc.results.ask(pipeline.circuit).value, selection.selected_gate(doc.results)
        self.detail.setVisible(gate is not None)
        if circuit is not None and gate is not None:
            self.meaning.display(self.once(meanings.of_gate, circuit, gate, names, doc.entity))

    def _work_out(self) -> None:
        circuit, gate = self.doc.results.ask(pipeline.circuit).value, selection.selected_gate(self.doc.results)
        if circuit is not None and gate is not None:
            self.doc.change(derivation="gamma-delta", step=to_score.step_of(circuit, gate) + 1)
