"""The page of the circuit: its diagram, and what one of its gates means."""

from explorer import pipeline
from explorer.export.views import details, sdd
from explorer.gui.cards import PopoverButton
from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage, Words
from explorer.gui.views.diagram import DiagramOptions, DiagramView
from explorer.gui.widgets import button, row
from explorer.teaching.derivations import to_score
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.words import subscripted
from explorer.workspace.selection import selected_gate


class CircuitPage(StagePage):
    def __init__(self, document: Document) -> None:
        self.diagram = DiagramView(document, "The circuit", sdd.circuit, "circuit_folding", "gate")
        self.options = PopoverButton(
            "Show", "What the diagram shows", lambda: DiagramOptions(document, self.diagram, pipeline.circuit)
        )
        super().__init__(document, "circuit", self.options)
        self.work_out = button("Its γ and δ ▸", self._work_out, "Step through the paper's algorithm from this gate")
        self.meaning = Words(document, "What the gate means", details.gate, row(self.work_out, None))

    def show_result(self) -> None:
        self.options.setVisible(not self.doc.lesson.layout.presenting)
        self.work_out.setVisible(self.doc.entity is not None)
        self.canvas.display(self.diagram)
        if (gate := selected_gate(self.doc.results)) is None:
            self.inspector.display("", None)
        else:
            name = self.doc.results.value(pipeline.circuit).name(gate)
            self.inspector.display(f"Gate {subscripted(name)}", self.meaning)

    def _work_out(self) -> None:
        if (gate := selected_gate(self.doc.results)) is not None:
            step = to_score.step_of(self.doc.results.value(pipeline.circuit), gate) + 1
            is_scored = not self.doc.results.players.groups  # with groups, the game has a circuit of its own
            self.doc.change(derivation="gamma-delta", step=step if is_scored else 1)
            self.doc.arrange(page=DERIVATIONS["gamma-delta"].page)
